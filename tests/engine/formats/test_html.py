import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import tagengine
from tagengine import Document, InputError
from tagengine.core.layout import Stretch
from tagengine.formats.html import visible


def visible_text(html):
    return visible(Document(html)).text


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
        ("<table><tr><th>Pay:</th><td>£9</td></tr><tr><td>Leeds</table>", "Pay:\t£9\nLeeds"),
        ("<p>a <i hidden>x<br>y</i>b<!-- z --></p><div style='DISPLAY: none'><p>x</p></div>c", "a b\nc"),
        ("<p hidden>x<p>shown", "shown"),
        ("<pre>one\ntwo</pre>", "one\ntwo"),
        ("<b>Cook</b>\nLeeds", "Cook\nLeeds"),
        ('<?xml version="1.0" encoding="latin-1"?><meta charset="latin-1"><p>Zürich</p>', "Zürich"),
        ("<html><body><p>in</p></body></html><p>after</p>", "in\nafter"),
        ("<!doctype html>", ""),
        ("<p>Use <select> and <title> daily</p><p>£9</p>", "Use <select> and <title> daily\n£9"),
        ("<p>Use <script> or <!-- here</p><p>£9</p>", "Use <script> or <!-- here\n£9"),
        ("<p>Ask <ann@b.example> about List<String></p>", "Ask <ann@b.example> about List<String>"),
        ("<p>In <select><option>Hull<option selected>Leeds</select> now</p>", "In Leeds now"),
        ("<h1><img alt='Head Cook'></h1><p>Soups</p>", "Head Cook\nSoups"),
        ("&lt;p&gt;Soups &amp;amp; stews&lt;/p&gt;&lt;p&gt;£9&lt;/p&gt;", "Soups & stews\n£9"),
        ("# Cook\n\nLeeds<br>£9<br>\n- soups if x<y\n- stews", "# Cook\nLeeds\n£9\n- soups if x<y\n- stews"),
        ("<p>if a<b then</p><p>£9</p>", "if a<b then\n£9"),
        ("Cook <br> Leeds <br> £9", "Cook\nLeeds\n£9"),
        ("Cook\nLeeds\n<p>Soups<o:p></o:p></p>", "Cook\nLeeds\nSoups"),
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
        "Web Developer\nYou will use <p> and <select> tags daily.\n£9",
        "Know <br>, <li> and <title>.\n£9",
        "Close each <p> with </p>, and open a comment with <!-- too.\n£9",
        "Stop <script>alert(1)</script> attacks\n£9",
        "Write `<b>bold</b>` by hand\n£9",
        "Begin with <!DOCTYPE html> always\n£9",
        "Tags:\n- <p> for text\n- <li>\n- <textarea>\n£9",
        "<p> and <select> are your tools\n£9",
        "<select> menus and <p> tags\n£9",
        "From <!-- comments --> to <li>s and <p>s\n£9",
        "Write &lt;p&gt; for a paragraph",
    ],
)
def test_plain_text_is_left_alone(text):
    assert visible_text(text) == text


def test_a_stated_type_is_believed():
    assert visible(Document("<p>Cook</p>", type="plain")).text == "<p>Cook</p>"
    assert visible(Document("Soups &amp; <div>stews", type="html")).text == "Soups &\nstews"


def test_a_text_that_was_read_is_not_read_again():
    page = visible(Document("<li>&lt;b&gt;bold&lt;/b&gt;</li>"))
    assert visible(Document(page.text, layout=page.layout)).text == "<b>bold</b>"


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
    assert result.document == Document(
        "Pastry Chef\nLocation: Leeds", "a1", meta={"n": 1}, layout=visible(page).layout, type="plain"
    )
    assert [(span.label, span.start, span.end) for span in result.spans] == [
        ("title", 0, 11),
        ("location", 22, 27),
    ]
    assert tagengine.load("affiliations").results([page])[0].document == page


def test_the_layout_says_how_each_stretch_was_marked_up():
    html = "<nav><li>Jobs</li><li>Help</li></nav><h2> Head <i>cook</i></h2><li><b>20</b> m<sup>2</sup></li>"
    page = visible(Document(html))
    assert page.text == "Jobs\nHelp\nHead cook\n20 m2"
    assert page.layout == [
        Stretch(0, 9, role="boilerplate"),
        Stretch(10, 14, role="h2"),
        Stretch(15, 19, role="h2", italic=True),
        Stretch(20, 22, role="li", bold=True),
        Stretch(23, 24, role="li"),
        Stretch(24, 25, role="li", raised=True),
    ]


def test_neighbouring_headings_are_separate_lines():
    assert visible_text("<h1>Cook</h1><h6>Leeds</h6>") == "Cook\nLeeds"
