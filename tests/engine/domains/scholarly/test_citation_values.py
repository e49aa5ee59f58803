import json

import pytest
from tests.examples import marked, values_of

import tagengine
from tagengine import Example, Span
from tagengine.domains.scholarly.values import citations, identifiers
from tagengine.values.places import country_code
from tagengine.values.text import mended


def names(text):
    found = values_of("citation", Example(text, [Span(0, len(text), "author")])).get("authors", [])
    return ["/".join(name.values()) if "family" in name else f"[{name['literal']}]" for name in found]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Weiss AB, Tan K", ["Weiss/AB", "Tan/K"]),
        (
            "van der Meer, J., de la Cruz, M. A., & O’Neill, S.",
            ["van der Meer/J.", "de la Cruz/M. A.", "O’Neill/S."],
        ),
        ("T. Brandt and J.-P. van Dijk, et al.", ["Brandt/T.", "van Dijk/J.-P."]),
        ("Lind, Maja K., and Piet de Wit", ["Lind/Maja K.", "de Wit/Piet"]),
        ("García Márquez, Gabriel", ["García Márquez/Gabriel"]),
        ("Keith Tudor, Mike R. Worrall", ["Tudor/Keith", "Worrall/Mike R."]),
        ("Hall, R. T., Jr., Board, J.; Cole MA 3rd", ["Hall/R. T./Jr.", "Board/J.", "Cole/MA/3rd"]),
        ("C. K. LEE et E. ROSE", ["LEE/C. K.", "ROSE/E."]),
        ("Петров А. В., Сидорова Н. И.", ["Петров/А. В.", "Сидорова/Н. И."]),
        ("王明, 李华", ["王/明", "李/华"]),
        ("Lind-\nqvist P", ["Lindqvist/P"]),
        ("Vries H de, Berg J van den, de Wit P", ["de Vries/H", "van den Berg/J", "de Wit/P"]),
        ("Kleist, H. von", ["Kleist/H. von"]),
        ("MOTA NETO, J. da; LIMA, P.", ["MOTA NETO/J. da", "LIMA/P."]),
        ("Eisen, Samuel Noah", ["Eisen/Samuel Noah"]),
        ("Kessler, Birgit/Thalmann, Urs", ["Kessler/Birgit", "Thalmann/Urs"]),
        ("Smith, Jones and Brown", ["Smith", "Jones", "Brown"]),
        ("김민수, 이영희", ["김/민수", "이/영희"]),
        ("山田太郎, 鈴木花子", ["山田/太郎", "鈴木/花子"]),
        ("Qiao, Lin, Ting Xu, Ronghua Dai, et al.", ["Qiao/Lin", "Xu/Ting", "Dai/Ronghua"]),
        ("Eurostat", ["[Eurostat]"]),
        ("Welsh Government", ["[Welsh Government]"]),
        ("Smith JAB, Jones MCDE, Park JH", ["Smith/JAB", "Jones/MCDE", "Park/JH"]),
        ("G. 't Hooft", ["'t Hooft/G."]),
        ("Marie ROUX and Paul Blanc", ["ROUX/Marie", "Blanc/Paul"]),
        ("World Health Organization", ["[World Health Organization]"]),
        ("U.S. Food and Drug Administration", ["[U.S. Food and Drug Administration]"]),
        ("Centers for Disease Control and Prevention", ["[Centers for Disease Control and Prevention]"]),
        ("Ode P, Ray S; Tidal Study Group", ["Ode/P", "Ray/S", "[Tidal Study Group]"]),
        ("European Central Bank", ["[European Central Bank]"]),
        ("Human Rights Watch", ["[Human Rights Watch]"]),
        ("Public Health England", ["[Public Health England]"]),
        ("World Health Organization (WHO)", ["[World Health Organization (WHO)]"]),
        ("UNHCR", ["[UNHCR]"]),
        ("OECD", ["[OECD]"]),
        ("WHO", ["[WHO]"]),
    ],
)
def test_names(text, expected):
    assert names(text) == expected


def test_family_names_of_real_references(reference):
    records = list(
        map(json.loads, (reference / "corpora/citations/person-names.jsonl").read_text().splitlines())
    )
    right = wanted = 0
    for record, spans in zip(
        records, tagengine.load("citations").tag([r["text"] for r in records]), strict=True
    ):
        values = values_of("citation", Example(record["text"], spans))
        found = [name.get("family") for name in values.get("authors", []) + values.get("editors", [])]
        families = [
            record["text"][s["start"] : s["end"]].strip(",.:; ")
            for s in record["spans"]
            if s["label"] == "person-last"
        ]
        right, wanted = right + sum(family in found for family in families), wanted + len(families)
    print(f"{right} of {wanted}")
    assert right >= 0.9 * wanted


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("1203-9", ["1203", "1209"]),
        ("269-\n276", ["269", "276"]),
        ("S12–15", ["S12", "S15"]),
        ("98 -102", ["98", "102"]),
        ("e1004", ["e1004"]),
        ("xi-xv", ["xi", "xv"]),
        ("458-3", ["458"]),
        ("passim", []),
    ],
)
def test_pages(text, expected):
    assert list(citations.pages(text).values()) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("doi: 10.1016/j.x.2010.09.\n004 PMID: 20887752", ["10.1016/j.x.2010.09.004", "20887752"]),
        ("doi:10.1016/j.\r\nneuron.2010.1. Epub 2010", ["10.1016/j.neuron.2010.1"]),
        ("(https://doi.org/10.1016/S0140-6736(99)04123-7).", ["10.1016/S0140-6736(99)04123-7"]),
        ("10.1038/\nnature123.\nPMID: 2088\n7752", ["10.1038/nature123", "20887752"]),
        ("10.1038/nature123.\nAccessed 2020", ["10.1038/nature123"]),
        (
            "10.1002/(SICI)1097(199)17:8<857::AID-SIM7>3.0.CO;2-E.",
            ["10.1002/(SICI)1097(199)17:8<857::AID-SIM7>3.0.CO;2-E"],
        ),
        ("arXiv preprint arXiv:2104.\n01234v2, 2021", ["2104.01234v2"]),
        ("[hep-ph/9711363].", ["hep-ph/9711363"]),
        (
            "https://link.example.com/content/pdf/10.1007/s11192-020-03690-4.pdf",
            ["10.1007/s11192-020-03690-4"],
        ),
        ("https://example.com/doi/10.1111/jan.12345/abstract.", ["10.1111/jan.12345"]),
        ("https://example.org/content/10.1101/2020.01.02.123456v3.full.pdf", ["10.1101/2020.01.02.123456"]),
        ("https://doi.org/10.1111/jan.12345#sec2", ["10.1111/jan.12345"]),
        (
            "https://example.org/article?id=10.1371/journal.pone.0012345&type=a",
            ["10.1371/journal.pone.0012345"],
        ),
        ("https://doi.org/10.1002/(SICI)1097<8::AID>3.0.CO;2-#", ["10.1002/(SICI)1097<8::AID>3.0.CO;2-#"]),
        ("doi:10.1000/report.pdf", ["10.1000/report.pdf"]),
        ("pp. 10.5/7, 2114.01234", []),
    ],
)
def test_identifiers(text, expected):
    assert [identifier.value for identifier in identifiers.find(text)] == expected


@pytest.mark.parametrize("markup", ["1987. [pages|248] с.", "Oslo; 2001. [pages|312] p."])
def test_the_length_of_a_book_is_no_first_page(markup):
    example = marked(markup)
    assert values_of("citation", example) == {}


def test_a_link_is_mended_but_ends_before_its_date():
    example = marked("[url|https://example.org/a/\npoverty Accessed 3] May 2022.")
    assert values_of("citation", example) == {
        "type": "webpage",
        "url": "https://example.org/a/poverty",
        "accessed": "2022-05-03",
    }


def test_mending():
    text = "neigh-\nbourhood of COVID-\n19, Anglo-\r\nSaxon state-of-the-\nart 1-\n2"
    assert mended(text) == "neighbourhood of COVID-19, Anglo-Saxon state-of-the-art 1-2"


def test_mending_keeps_the_hyphen_before_a_usual_second_half():
    text = "Energy-\nefficient evidence-\nbased co-\nefficient in-\ndependent"
    assert mended(text) == "Energy-efficient evidence-based coefficient independent"


@pytest.mark.parametrize(
    ("markup", "code"),
    [
        ("[institution|A], [city|Atlanta], [country|Georgia]", None),
        ("[institution|A], [country|Georgia]; Tbilisi", None),
        ("[institution|A], [city|Kinshasa], [country|Congo]", "CD"),
        ("[institution|A], [city|Brazzaville], [country|Congo]", "CG"),
        ("[institution|A], [country|Korea], Democratic People's Republic of", "KP"),
        ("[institution|A], [city|Hamhung], [country|Korea]", "KP"),
        ("[institution|A], [country|Korea]", "KR"),
        ("[institution|A], [country|Congo]", None),
        ("[institution|Brazzaville Clinic], [city|Lubumbashi], [country|Congo]", "CD"),
        ("[institution|Brazzaville and Kinshasa Clinic], [country|Congo]", None),
        ("[institution|A], [city|Pointe Noire], [country|Congo]", "CG"),
        ("[institution|A], [city|Gori], [region|Georgia]", "GE"),
        ("[institution|A], [city|Macon], [region|Georgia]", None),
        ("[institution|A], [city|Tai Po], [region|Hong Kong SAR]", "HK"),
        ("[institution|A], [city|Seoul], [country|Korea]", "KR"),
        ("[institution|A], [country|Georgia] [postcode|30322]", None),
        ("[institution|Tbilisi State University], [country|Georgia]", "GE"),
        ("[institution|A], [postcode|4400] [city|Poti], [country|Georgia]", "GE"),
    ],
)
def test_a_shared_name_is_a_country_only_on_evidence(markup, code):
    example = marked(markup)
    [found] = values_of("affiliation", example)["affiliations"]
    assert found.get("country_code") == code


def test_country_codes():
    spellings = [
        "P. R. China",
        "the Netherlands",
        "U.S.A.",
        "Deutschland",
        "México",
        "Viet Nam",
        "中国",
        "CA",
        "USSR",
    ]
    assert list(map(country_code, spellings)) == ["CN", "NL", "US", "DE", "MX", "VN", "CN", None, None]


@pytest.mark.parametrize(
    ("markup", "count"),
    [
        ("[marker|1] [institution|A], [city|B]; [marker|2] [institution|C]", 2),
        ("[institution|A], [country|Peru] and [department|C], [institution|D]", 2),
        ("[institution|A], [city|B], [department|C], [country|Peru]", 1),
        ("[institution|A]; [institution|B]; [institution|C]", 3),
        ("[department|A], [institution|B] and [department|C], [institution|D]", 2),
        ("[department|A], [institution|B] and [institution|C], [city|D]", 1),
        ("[department|A]; [institution|B]; [city|C]", 1),
        ("[marker|*] Deceased", 0),
    ],
)
def test_affiliations_in_a_string(markup, count):
    example = marked(markup)
    assert len(values_of("affiliation", example)["affiliations"]) == count
