import json

from tagengine import Document, load
from tagengine.core import bundled as tasks
from tagengine.core.results import Result
from tagengine.formats import WRITERS, inline


def result(markup):
    example = inline.read_typed(markup)
    return Result(Document(example.text, "a1"), tasks.find("postings"), "0", example.spans)


def written(markup):
    return json.loads(WRITERS["jsonld"].document([result(markup)], alone=True))


def test_the_description_leaves_out_a_pages_menus():
    page = "<body><nav><a href='/'>Home</a></nav><main><h1>Cook</h1><p>Bake bread.</p></main></body>"
    [posting] = json.loads(WRITERS["jsonld"].document(load("postings").results([page])))
    assert posting["description"] == "Cook\nBake bread."


def test_a_whole_posting():
    posting = written(
        "<title>Cook</title> <company>Ost</company> <location>Oslo, Norway</location> "
        "<salary>€20-25/hr</salary> "
        "<employment_type>Part time</employment_type> <experience>2 years</experience> <skill>baking</skill>"
    )
    assert posting == {
        "@context": "https://schema.org",
        "@type": "JobPosting",
        "identifier": "a1",
        "title": "Cook",
        "description": "Cook Ost Oslo, Norway €20-25/hr Part time 2 years baking",
        "hiringOrganization": {"@type": "Organization", "name": "Ost"},
        "jobLocation": {
            "@type": "Place",
            "address": {
                "@type": "PostalAddress",
                "name": "Oslo, Norway",
                "addressLocality": "Oslo",
                "addressCountry": "NO",
            },
        },
        "employmentType": "PART_TIME",
        "baseSalary": {
            "@type": "MonetaryAmount",
            "currency": "EUR",
            "value": {"@type": "QuantitativeValue", "minValue": 20, "maxValue": 25, "unitText": "HOUR"},
        },
        "experienceRequirements": {"@type": "OccupationalExperienceRequirements", "monthsOfExperience": 24},
        "skills": ["baking"],
    }


def test_what_is_unknown_is_left_out():
    posting = written("Work <location>Remote</location>")
    assert posting.keys() == {"@context", "@type", "identifier", "description", "jobLocationType"}


def test_many_postings_are_one_array_that_cannot_close_a_script():
    document = WRITERS["jsonld"].document([result("<title>a &lt;/script&gt;</title>"), result("b")])
    assert b"<" not in document
    assert [posting["description"] for posting in json.loads(document)] == ["a &lt;/script&gt;", "b"]


def test_a_remote_job_has_what_google_requires():
    markup = (
        "<title>Clerk</title> <company>Ost</company> <location>Remote (Canada)</location>\n"
        "<employment_type>Permanent, full or part time</employment_type>\n"
        "Posted <date>2 May 2027</date>. Apply by <date>May 30, 2027</date>"
    )
    posting = written(markup)
    assert posting["applicantLocationRequirements"] == {"@type": "Country", "name": "Canada"}
    assert (posting["datePosted"], posting["validThrough"]) == ("2027-05-02", "2027-05-30")
    assert posting["employmentType"] == ["FULL_TIME", "PART_TIME"]
    assert posting["jobLocationType"] == "TELECOMMUTE"
    assert "jobLocation" not in posting


def test_a_hybrid_job_is_not_telecommuting():
    posting = written("<location>Hybrid remote in Austin, TX 78701</location>")
    assert "jobLocationType" not in posting
    assert posting["jobLocation"]["address"]["postalCode"] == "78701"
