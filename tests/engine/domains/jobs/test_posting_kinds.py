"""Each table has a row for a way of writing. [Brackets] mark a span, and {braces} the location."""

import random
import re

import pytest
from tests.examples import values_of

from tagengine.domains.jobs.values import sources
from tagengine.formats import inline


def values(label, marked):
    markup = marked.replace("&", "&amp;").replace("¶", "\n")
    markup = re.sub(r"\[(.*?)\]", rf"<{label}>\1</{label}>", markup, flags=re.S)
    return values_of("posting", inline.read_typed(re.sub(r"\{(.*?)\}", r"<location>\1</location>", markup)))


def rows(table):
    cases = [[cell.strip() for cell in line.split("=>")] for line in table.strip().splitlines()]
    return pytest.mark.parametrize(("marked", "wanted"), cases)


def shown(found, keys, between=" "):
    return between.join(str(found.get(key, "-")) for key in keys.split()) if found else "none"


@rows("""
    {Pune} CTC: [6-9 Lacs] P.A. => 600000 900000 INR year
    [Rs. 4.5 lakh to Rs. 6 lakh per annum] {Chennai} => 450000 600000 INR year
    [INR 80 lakhs - 1.2 crore] => 8000000 12000000 INR -
    [₹12L – ₹18L] a year => 1200000 1800000 INR year
    Package: [3.6LPA] => 360000 360000 INR year
    [₹ 1-1.5 Cr.] => 10000000 15000000 INR -
    [₹1.125 crore] => 11250000 11250000 INR -
    Salary: [Rs 25,000/- to Rs 30,000/-] p.m. {Jaipur} => 25000 30000 INR month
    CTC: [8 to 12] lakhs per annum => 800000 1200000 - year
    {Lahore} [Rs. 90,000 per month] => 90000 90000 PKR month
    {Calgary} [$30/hr] => 30 30 CAD hour
    {Halifax} [$30/hr] => 30 30 CAD hour
    {Perth, WA} [$95,000] + super => 95000 95000 AUD -
    {Geelong VIC 3220} [$38 ph] => 38 38 AUD hour
    {Melbourne, FL} [$20] => 20 20 USD -
    {London, ON} [$20] => 20 20 CAD -
    {Ontario, CA} [$20] => 20 20 USD -
    {Birmingham} [$20] => 20 20 USD -
    {Christchurch} [$70k] => 70000 70000 NZD -
    {Singapore} [$5,000 monthly] => 5000 5000 SGD month
    {Toronto} [$90,000] USD => 90000 90000 USD -
    {Berlin} [$90,000] => 90000 90000 - -
    {Remote (US or Canada)} [$90,000] => 90000 90000 - -
    {Remote} (Australia) [$90,000] => 90000 90000 AUD -
    {Hamilton}, New Zealand¶[$30] => 30 30 NZD -
    {Oslo} [650 000 kr] => 650000 650000 NOK -
    {Tokyo} [¥6,000,000] => 6000000 6000000 JPY -
    {Leeds} Salary: [32,000 - 36,000] per annum => 32000 36000 GBP year
    {Cape Town} [R25 000 - R30 000] per month => 25000 30000 ZAR month
    Min: [$20.00]¶Midpoint: [$25.00]¶Max: [$30.00] => 20 30 USD -
    Salary from: [£24,000]¶Salary to: [£28,000] => 24000 28000 GBP -
    Minimum Hourly Rate¶[$18]¶Maximum Hourly Rate¶$24 => 18 24 USD hour
    Maximum pay: [€60.000]¶Minimum pay: [€50.000] => 50000 60000 EUR -
    Salary Min: 52000Salary Max: [61000] => 52000 61000 - -
    Pay starts at [$21] an hour, with a maximum of [$27] => 21 27 USD hour
    [$50,000] (minimum) to [$65,000] (maximum) => 50000 65000 USD -
    [£25,000] rising to [£27,500] after a year => 25000 27500 GBP -
    [$80,000/year] - [$120,000/year] => 80000 120000 USD year
    Pay: [$95,000.00 - $155,000].00 per yearHousing => 95000 155000 USD year
    Salary: $65k to [$75kEmployment] type => 65000 75000 USD -
    [$40-45,000] => 40000 45000 USD -
    [$33.774 - $38.000 hourly] => 33.774 38 USD hour
    Minimum salary: [$70,000]¶Maximum bonus: [$9,000] => 70000 - USD -
    The annual base salary range for this role in Denver is [$90,000-$110,000]. => 90000 110000 USD year
    Salary (per month): [€2.800 – €3.400] => 2800 3400 EUR month
    Hourly pay¶[£12.60] => 12.6 12.6 GBP hour
    Our day rate for this contract is [£450] => 450 450 GBP day
    Per week, drivers earn [$1,400] => 1400 1400 USD week
    Pay per hour: [18.50] => 18.5 18.5 - hour
    For 40 hours per week we pay [£480] => 480 480 GBP -
    Weekly pay, at [$19] => 19 19 USD -
    We meet weekly. The pay is [$900] => 900 900 USD -
    With 25 days of annual leave and a salary of [£30,000] => 30000 30000 GBP -
    The bi-weekly pay is [$2,000] => 2000 2000 USD -
    Salary: [Band 5 - £28,407 to £34,581] a year => 28407 34581 GBP year
    [Grade 7, SCP 19-23 (£29,777 - £32,076)] => 29777 32076 GBP -
    [M1 £30,000] - M6 £41,333 => 30000 41333 GBP -
    [Level 3 - $31.20 per hour] => 31.2 31.2 USD hour
    [£12 - 40 hours] a week => 12 12 GBP -
    [£55k OTE], [£30k] basic => 30000 30000 GBP -
    [£28,000 OTE £45,000] => 28000 28000 GBP -
    [$180-230k] OTE Base: [$90k-115k] => 90000 115000 USD -
    [$10,000] Sign-On Bonus¶[$41 an hour] => 41 41 USD hour
    Salary (plus bonus): [$70,000] => 70000 70000 USD -
    [$60,000] plus commission => 60000 60000 USD -
    Paying £41k a year (OTE [£53k]) => 41000 41000 GBP year
    Insurance Agent - [$50,000 per year] => 50000 50000 USD year
    The annual salary, excluding bonus and equity, is [$150,000] => 150000 150000 USD year
    Overtime available, [£14 per hour] => 14 14 GBP hour
    Point 17 ([£28,770]) to point 22 (£31,364) => 28770 31364 GBP -
    Lower bound: [$100,000]¶Upper bound: [$120,000] => 100000 120000 USD -
    Rate: [$17.50]¶Pay type: Hourly => 17.5 17.5 USD hour
    Budget: [7.5 to 10 L.P.A.] => 750000 1000000 INR year
    Salary: [Pay Grade 114] => none
    Salary: [2024/25 rates] => none
    [£30,000] annual bonus => none
    On-target earnings of [$120,000] => none
    Tuition reimbursement [up to $5,250] a year => none
    Expected hours: [36 – 40 per week] => none
    Salary: competitive¶Hours per week: [37.5] => none
    Pay scale: [Band 6] => none
    Dental, [401k] => none
    We manage [$40 million] => none
""")
def test_pay(marked, wanted):
    assert shown(values("salary", marked).get("salary"), "min max currency period") == wanted


@rows("""
    Be [18 years] or older, with [2 years] in retail => 2
    Age: [21-35 years]¶Experience: [3-5 years] => 3
    Aged [19 years] and above => None
    Care for children [2-5 years] old => None
    With over [20 years of experience], Ost Ltd leads the way. You have [3 years]. => 3
    With [5 years of experience], you will lead the team => 5
    For more than [15 years] we have built homes => None
    Ost is a family firm with [12 years of experience] => None
    Ost has been trading for [10 years] => None
    Our founders have [20 years of experience] => None
    The ideal candidate has [6 years of experience] => 6
    We are a firm seeking a welder with [4 years of experience] => 4
    A [12 month] contract. Needs 3-[5 years] => 3
    Ost is proud of its [22 years of experience] => None
    Ost, with [20 years of experience] in care, needs a nurse => None
    Age requirement: minimum [21 years] => None
    We have an opening for a cook with [5 years of experience] => 5
    No accidents in the past [3 years] => None
    Requirements:Degree[2+ years of experience] => 2
""")
def test_experience(marked, wanted):
    assert str(values("experience", marked).get("experience_years")) == wanted


@rows("""
    Austin, TX 78701 => Austin|TX|78701|US
    7055 S Kirkman Rd, Orlando FL => Orlando|FL|-|US
    Finksburg, Maryland => Finksburg|Maryland|-|US
    Brooklyn, New York => Brooklyn|New York|-|US
    New York => New York|-|-|US
    Washington, DC => Washington|DC|-|US
    Florida => -|Florida|-|US
    Northern Colorado => -|Colorado|-|US
    Indiana, PA => Indiana|PA|-|US
    Plano, TX and Reston, VA => Plano|TX|-|US
    Macon, Georgia => Macon|Georgia|-|US
    Tbilisi, Georgia => Tbilisi|-|-|GE
    Georgia => -|Georgia|-|-
    Toronto, ON M5V 2T6 => Toronto|ON|M5V 2T6|CA
    Toronto, ON, CA => Toronto|ON|-|CA
    Royal Infirmary, Leeds, LS1 3EX => Leeds|-|LS1 3EX|GB
    Maidstone, Kent => Maidstone|Kent|-|GB
    Leeds (UK) => Leeds|-|-|GB
    Sydney NSW 2000 => Sydney|NSW|2000|AU
    Bangalore, Karnataka 560001 => Bangalore|Karnataka|560001|IN
    10115 Berlin, DE => Berlin|-|10115|DE
    Jakarta, ID => Jakarta|-|-|ID
    Boise, ID => Boise|ID|-|US
    Munich, Germany => Munich|-|-|DE
    Greater Boston Area => Boston|-|-|US
    Cambridge => Cambridge|-|-|-
    Remote - US => -|-|-|US
    Remote => none
    Our new office => none
""")
def test_address(marked, wanted):
    found = values("location", f"[{marked}]")
    assert shown(found.get("address"), "town region postcode country", "|") == wanted
    assert found.get("country_code") == found.get("address", {}).get("country")


@rows("""
    Posted: [March 3, 2027]¶Closing date: [Friday 2nd April 2027] => 2027-03-03 2027-04-02 -
    Job Posting¶¶[Apr 5, 2027] => 2027-04-05 - -
    Start: [2027-05-01] => - - 2027-05-01
    {Leeds, UK} Closing date¶[03/04/2027] => - 2027-04-03 -
    {Austin, TX} Apply by [03/04/27] => - 2027-03-04 -
    {Pune} Last date to apply: [03-04-2027] => - 2027-04-03 -
    {Munich} Starting [01.09.2027] => - - 2027-09-01
    {Toronto} Deadline: [03/04/2027] => - - -
    Deadline: [03/04/2027] => - - -
    Deadline: [23/04/2027] => - 2027-04-23 -
    Deadline: [31/02/2027] => - - -
    Deadline: [12 March] => - - -
    Starts [September 2027] => - - -
    Applications must be received by 5pm on [12 March] 2027 => - 2027-03-12 -
    Closes [15-Jan-2027], interviews [22 January 2027] => - 2027-01-15 -
    Advertised until [2027-02-01] => - 2027-02-01 -
    A fixed term contract until [31 March 2028] => - - -
""")
def test_dates(marked, wanted):
    assert shown(values("date", marked), "date_posted valid_through start_date") == wanted


@rows("""
    {Remote} => remote
    {Leeds} (Hybrid) => hybrid
    Hybrid: 2 days at home => hybrid
    This is a full-time on-site role. => on_site
    Work Location: In person => on_site
    The team is fully remote. => remote
    This is not a remote position. => None
    Remote monitoring of hybrid cloud, with on-site parking. => None
""")
def test_workplace(marked, wanted):
    assert str(values("title", marked).get("workplace")) == wanted


@rows("""
    [Full-time], [Contract] => full_time contractor
    [Fixed-term contract] => temporary
    [Permanent contract], [PART_TIME] => part_time permanent
    No [part-time] applicants. This is not a [permanent] post. No weekends [Full-time] => full_time
    [PRN] or [internship] => intern per_diem
""")
def test_employment_types(marked, wanted):
    assert values("employment_type", marked)["employment_types"] == wanted.split()


def test_stated_texts_win_and_are_read_like_spans(monkeypatch):
    stated = {
        "location": ("Regina", "field"),
        "salary": ("50000-60000 per year", "page"),
        "date_posted": ("2027-01-05T09:00:00Z", "page"),
    }
    monkeypatch.setattr(sources, "stated", lambda _: stated)
    found = values("title", "[Cook] {Leeds}")
    assert found["salary"] == {"min": 50000, "max": 60000, "currency": "CAD", "period": "year"}
    assert found["date_posted"] == "2027-01-05"
    assert found["sources"] == {
        "title": "model",
        "location": "field",
        "salary": "page",
        "date_posted": "page",
    }
    assert found["missing_properties"] == ["hiringOrganization"]


@rows("""
    [Cook] => jobLocation
    [Cook] {Cambridge} => addressCountry
    [Cook] {Remote} => applicantLocationRequirements
""")
def test_missing_properties(marked, wanted):
    assert values("title", marked)["missing_properties"] == ["hiringOrganization", "datePosted", wanted]


def test_any_mixture_of_words_is_read_without_an_error():
    pieces = "$ £ Rs. 0 5 18.50 1,200 ٣ ² k lakh - to min max / hr years ſix İ OTE ( ) , ¶ May 3/4/27 CA"
    draw = random.Random(0)
    for label in ("salary", "experience", "date", "location") * 150:
        words = [draw.choice(("", " ")).join(draw.choices(pieces.split(), k=5)) for _ in range(3)]
        pay = values(label, "Pay closes {}[{}x]{}".format(*words)).get("salary", {})
        assert pay.get("min", 0) <= pay.get("max", float("inf"))
