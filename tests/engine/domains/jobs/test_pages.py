"""Whole pages, and the values that a page or its sender states."""

import json

import pytest
from tests.pages import BOILERPLATE, PAGES, page

import tagengine
from tagengine import Document, Example, Span, values
from tagengine.domains.jobs.values import KINDS
from tagengine.domains.jobs.values.sources import stated
from tagengine.formats.html import visible
from tagengine.formats.html.boilerplate import legible
from tagengine.pipeline.interruptions import within_blocks
from tagengine.pipeline.steps import as_learned

BODY = (
    "<p>We are looking for a Pastry Chef to bake bread and cakes in our busy kitchen, from six until two.</p>"
    "<h3>Related experience</h3><ul><li>Two years in a bakery</li><li>You have baked cookies</li></ul>"
    "<p>Salary: £28,000 per year. Write to <a href='mailto:a@b.example'>a@b.example</a>.</p>"
)
OWN = ("Pastry Chef", "Crumb Ltd", "Leeds")
POSTING = {
    "@type": "JobPosting",
    "title": "Pastry Chef",
    "hiringOrganization": {"@type": "Organization", "name": "Crumb &amp; Co"},
    "jobLocation": [
        {"address": {"addressLocality": "Leeds", "postalCode": "LS1 4AP", "addressCountry": {"name": "GB"}}}
    ],
    "datePosted": "2026-03-01",
    "validThrough": "2026-04-01T00:00",
    "employmentType": ["FULL_TIME", "TEMPORARY"],
    "baseSalary": {
        "currency": "GBP",
        "value": {"minValue": 50000.0, "maxValue": "60000", "unitText": "YEAR"},
    },
}
OTHER = {"@type": "JobPosting", "title": "Dental Nurse", "hiringOrganization": "Molar Group"}


@pytest.fixture(scope="module")
def model():
    return tagengine.load("postings")


def script(data):
    return (
        f"<script type='application/ld+json'>{data if isinstance(data, str) else json.dumps(data)}</script>"
    )


def texts(html):
    return {key: text for key, (text, _) in stated(visible(Document(html), KINDS["posting"])).items()}


@pytest.mark.parametrize("manner", PAGES)
def test_boilerplate_stays_in_the_text_and_gets_no_spans(model, manner):
    [result] = model.results([page(manner, *OWN, BODY)])
    text, seen = result.document.text, legible(result.document)
    body = visible(Document(BODY)).text
    assert all(part in seen for part in (*OWN, body))
    assert not [word for word in BOILERPLATE if word in seen.replace(body, "")]
    assert any(word in text.replace(body, "") for word in BOILERPLATE)
    assert result.spans and all(
        s.text == text[s.start : s.end] == seen[s.start : s.end] for s in result.spans
    )


def test_boilerplate_sways_nothing(model):
    bare = f"<h1>Pastry Chef</h1><div>Crumb Ltd</div><div>Leeds</div>{BODY}"
    results = model.results([bare, page("roles", *OWN, BODY)])
    alone, whole = ([(s.label, s.text, s.confidence) for s in each.spans] for each in results)
    assert alone == whole and values.of(results[0]) == values.of(results[1])


def test_a_span_is_divided_between_blocks_and_cells(model):
    pieces = within_blocks([Span(5, 20, "x", "Leeds\tHull\n-\nAy")])
    assert [(span.start, span.end, span.text) for span in pieces] == [
        (5, 10, "Leeds"),
        (11, 15, "Hull"),
        (18, 20, "Ay"),
    ]
    [result] = model.results(
        ["<table><tr><td>Senior Software<td>Engineer<tr><td>£40,000 -<td>£50,000</table>"]
    )
    assert result.spans and not any({"\t", "\n"} & set(span.text) for span in result.spans)


@pytest.mark.parametrize("marked", ["Crumb Ltd\nLeeds", "Workfinder"])
def test_a_corrected_page_comes_out_as_corrected(model, marked):
    html = page("roles", *OWN, BODY)
    shown = model.results([html])[0].document
    start = shown.text.index(marked)
    spans = [Span(start, start + len(marked), "company", marked)]
    example = Example(shown.text, spans, layout=shown.layout)
    again = [html, Document(shown.text, layout=shown.layout), shown.text]
    assert [each.spans for each in model.remembering([example]).results(again)] == [spans] * 3
    assert model.results([Document(shown.text, layout=shown.layout, corrected=spans)])[0].spans == spans
    learned = as_learned(example, model.task)
    assert [learned.text[span.start : span.end] for span in learned.spans] == [marked]
    assert ("Workfinder" in learned.text) == (marked == "Workfinder")


@pytest.mark.parametrize(
    "scripts",
    [
        script(POSTING),
        script([OTHER, POSTING]),
        script("{broken") + script({"@type": "ItemList", "itemListElement": [OTHER]}) + script(POSTING),
        script(
            {
                "@graph": [
                    POSTING | {"hiringOrganization": {"@id": "#o"}},
                    {"@id": "#o", "@type": "Organization", "name": "Crumb & Co"},
                ]
            }
        ),
        script(
            "//<![CDATA[\n" + json.dumps(POSTING)[:-1] + ', "a": "it\\\'s\nhere", /* c */ "b": [1,],};\n//]]>'
        ),
        script(json.dumps(POSTING).replace('"', "&quot;")),
    ],
)
def test_a_page_states_its_own_posting(scripts):
    assert texts(page("headings", *OWN, BODY + scripts)) == {
        "title": "Pastry Chef",
        "company": "Crumb & Co",
        "location": "Leeds, LS1 4AP, GB",
        "date_posted": "2026-03-01",
        "valid_through": "2026-04-01T00:00",
        "employment_type": "FULL_TIME, TEMPORARY",
        "salary": "50000-60000 GBP per year",
    }


@pytest.mark.parametrize(
    "data",
    [
        OTHER,
        {"itemListElement": [OTHER | {"title": "Welder"}]},
        [OTHER | {"title": "Welder"}, OTHER | {"title": "Vet"}],
        "[" * 5000 + "{}",
    ],
)
def test_another_job_is_not_taken_for_the_pages_own(data):
    assert texts(page("headings", *OWN, BODY + script(data))) == {}


@pytest.mark.parametrize(
    ("more", "key", "text"),
    [
        ({"jobLocationType": "TELECOMMUTE", "jobLocation": None}, "location", "Remote"),
        ({"jobLocation": {"address": "Hull"}}, "location", "Hull"),
        ({"baseSalary": {"currency": "GBP", "value": {"value": 0}}}, "salary", None),
        (
            {"baseSalary": {"currency": "EUR", "value": 14.5, "unitText": "HOUR"}},
            "salary",
            "14.50 EUR per hour",
        ),
        ({"baseSalary": 30000, "salaryCurrency": "GBP"}, "salary", "30000 GBP"),
        ({"hiringOrganization": {"name": "N/A"}}, "company", None),
    ],
)
def test_the_shapes_of_a_property(more, key, text):
    assert texts(page("roles", *OWN, BODY + script(POSTING | more))).get(key) == text


def test_microdata():
    job = "<div itemscope itemtype='https://schema.org/JobPosting'>"
    html = (
        f"<aside class=similar>{job}<b itemprop=title>Vet</b></div></aside>{job}<h1 itemprop=title>Cook</h1>"
        "<p itemprop=hiringOrganization itemscope><b itemprop=name>Crumb</b></p>"
        f"<meta itemprop=datePosted content=2026-03-01>{BODY}</div>"
    )
    assert texts(html) == {"title": "Cook", "company": "Crumb", "date_posted": "2026-03-01"}


def test_a_field_wins_over_the_page(model):
    document = Document(page("roles", *OWN, BODY + script(POSTING)), fields={"title": "Baker"})
    [result] = model.results([document])
    found = stated(result.document)
    assert (found["title"], found["company"]) == (("Baker", "field"), ("Crumb & Co", "page"))


@pytest.mark.parametrize("body", ["", BODY])
def test_a_description_that_only_the_data_has_is_tagged(model, body):
    data = script(POSTING | {"description": BODY.replace("<", "&lt;").replace(">", "&gt;")})
    [result] = model.results([f"<html><head>{data}</head><body><nav>Workfinder</nav>{body}</body></html>"])
    assert result.document.text == "Workfinder\n" + visible(Document(BODY)).text
    assert any("£28,000" in span.text for span in result.spans)
