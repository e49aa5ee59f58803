import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import tagengine
from tagengine import Document, InputError
from tagengine.formats.html import visible_text


@pytest.mark.parametrize(
    ("html", "text"),
    [
        (
            "<h1>Cook</h1><p>Soups &amp;\r\n  <b>st</b>ews<br>&pound;9&nbsp;net</p>",
            "Cook\nSoups & stews\n£9 net",
        ),
        (
            "\ufeff<!DOCTYPE html><title>Jobs</title><style>p {}</style><P>Cook<script>'<p>x</p>'</script>",
            "Cook",
        ),
        ("<ul><li>One<li>Two</ul>", "One\nTwo"),
        ("<table><tr><th>Pay:</th><td>£9</td></tr><tr><td>Leeds</table>", "Pay: £9\nLeeds"),
        ("<p>a <i hidden>x<br>y</i>b<!-- z --></p><div style='DISPLAY: none'><p>x</p></div>c", "a b\nc"),
        ("<p hidden>x<p>shown", "shown"),
        ("<pre>one\ntwo</pre>", "one\ntwo"),
        ("<b>Cook</b>\nLeeds", "Cook\nLeeds"),
        ('<?xml version="1.0" encoding="latin-1"?><meta charset="latin-1"><p>Zürich</p>', "Zürich"),
        ("<html><body><p>in</p></body></html><p>after</p>", "in\nafter"),
        ("<!doctype html>", ""),
    ],
)
def test_html_gives_what_a_browser_shows(html, text):
    assert visible_text(html) == text


@pytest.mark.parametrize(
    "text",
    [
        "<ORGANIZATION> at <ADDRESS>\n\n hires",
        "a < b and c > d &amp; e",
        "Ann <a@b.example>",
        "a <div> or <span>",
    ],
)
def test_plain_text_is_left_alone(text):
    assert visible_text(text) == text


def test_deep_nesting_is_refused_rather_than_cut_short():
    with pytest.raises(InputError, match="nested"):
        visible_text("<div>" * 5000 + "Cook</div>")


@settings(derandomize=True, max_examples=200)
@given(
    st.lists(
        st.sampled_from(["<p>", "</p>", "</html>", "<td>", "<br>", "<", "</", "\0", "\ud800", "&#", "x"])
    )
)
def test_broken_markup_keeps_the_text_before_it(parts):
    assert visible_text("<p>Cook</p>" + "".join(parts)).startswith("Cook")


def test_only_a_task_that_asks_for_it_is_tagged_by_visible_text():
    page = Document("<h1>Pastry Chef</h1><p>Location: <b>Leeds</b></p>", "a1", meta={"n": 1})
    [result] = tagengine.load("postings").results([page])
    assert result.document == Document("Pastry Chef\nLocation: Leeds", "a1", meta={"n": 1})
    assert [(span.label, span.start, span.end) for span in result.spans] == [
        ("title", 0, 11),
        ("location", 22, 27),
    ]
    assert tagengine.load("affiliations").results([page])[0].document == page
