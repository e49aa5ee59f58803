import pytest
from tests.examples import values_of

from tagengine.formats import inline


def values(markup):
    example = inline.read_typed(markup)
    return values_of("posting", example)


@pytest.mark.parametrize(
    ("markup", "low", "high", "currency", "period"),
    [
        ("[$140k-$175k]", 140_000, 175_000, "USD", None),
        ("[£45-52.5K p.a.]", 45_000, 52_500, "GBP", "year"),
        ("[$90,000 - 120k]", 90_000, 120_000, "USD", None),
        ("[55.000 - 68.000 € per year]", 55_000, 68_000, "EUR", "year"),
        ("[3.200,50 EUR] gross per month", 3200.5, 3200.5, "EUR", "month"),
        ("[45\u202f000 – 52\u00a0000 zł]", 45_000, 52_000, "PLN", None),
        ("[CHF 110'000]", 110_000, 110_000, "CHF", None),
        ("[€14,50/h]", 14.5, 14.5, "EUR", "hour"),
        ("[₹6,00,000 to ₹12,00,000]", 600_000, 1_200_000, "INR", None),
        ("[9-14 LPA]", 900_000, 1_400_000, "INR", "year"),
        ("[between $1,200.75 and $1,400 a week]", 1200.75, 1400, "USD", "week"),
        ("[$80,000] CAD", 80_000, 80_000, "CAD", None),
        ("[US$70k]", 70_000, 70_000, "USD", None),
        ("Hourly rate: [A$40]", 40, 40, "AUD", "hour"),
        ("[£30,000 + £5,000] car", 30_000, 30_000, "GBP", None),
        ("up to [£400 per day]", None, 400, "GBP", "day"),
        ("[£24,000 paid monthly]", 24_000, 24_000, "GBP", None),
        ("[$3,000 semi-monthly]", 3000, 3000, "USD", None),
        ("[$25 an hour, paid weekly]", 25, 25, "USD", "hour"),
        ("Under [$50,000]", None, 50_000, "USD", None),
        ("not less than [$50,000]", 50_000, None, "USD", None),
        ("no more than [$50,000]", None, 50_000, "USD", None),
        ("[from €50k]", 50_000, None, "EUR", None),
        ("[$100k]+", 100_000, None, "USD", None),
        ("[$100k]+equity", 100_000, 100_000, "USD", None),
        ("[40 000 kr]", 40_000, 40_000, None, None),
        ("<location>Sydney, Australia</location> [$90k]", 90_000, 90_000, "AUD", None),
        ("<location>Toronto, ON</location> [$90k]", 90_000, 90_000, "CAD", None),
    ],
)
def test_salary(markup, low, high, currency, period):
    wanted = {"min": low, "max": high, "currency": currency, "period": period}
    found = values(markup.replace("[", "<salary>").replace("]", "</salary>"))["salary"]
    assert found == {name: value for name, value in wanted.items() if value}


@pytest.mark.parametrize(
    "pay", ["competitive", "£****", "$90k-$60k", "£1,2,3", "10% bonus", "$0", "9" * 5000]
)
def test_unreadable_pay_is_left_out(pay):
    assert "salary" not in values(f"<salary>{pay}</salary>")


@pytest.mark.parametrize(
    ("words", "years"),
    [
        ("5+ years of experience", 5),
        ("At least Three (3) years", 3),
        ("2 (two) years", 2),
        ("0-2 yrs", 0),
        ("one or two years", 1),
        ("18 months", 1.5),
        ("up to 2 years", None),
        ("twenty-five years", None),
        ("170 years of history", None),
        ("several years", None),
    ],
)
def test_experience(words, years):
    assert values(f"<experience>{words}</experience>").get("experience_years") == years


def test_the_most_confident_span_gives_a_single_value():
    example = inline.read_typed(
        "<title>Boss</title> <title>Head\nCook</title> <skill>C</skill> <skill>C</skill>"
    )
    example.spans[0].confidence = 0.4
    found = values_of("posting", example)
    assert (found["title"], found["skills"], found["sources"]) == ("Head Cook", ["C"], {"title": "model"})


def test_line_break_hyphens_are_mended():
    found = values("<title>Warehouse Super-\nvisor</title>, <employment_type>full-\ntime</employment_type>")
    assert (found["title"], found["employment_type"]) == ("Warehouse Supervisor", "full-time")


@pytest.mark.parametrize(
    ("lead", "years"),
    [
        *((lead, 2) for lead in ("We have over", "Our team has", "Up to", "Less than", "No more than")),
        *((lead, 5) for lead in ("You have over", "No less than", "We need")),
    ],
)
def test_a_ceiling_or_the_employers_experience_is_no_requirement(lead, years):
    markup = f"{lead} <experience>5 years</experience>. You need <experience>2 years</experience>."
    assert values(markup)["experience_years"] == years
