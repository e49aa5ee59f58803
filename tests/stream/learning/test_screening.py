"""Short forms of the reviewers benchmark, on real documents."""

import random

import pytest
from msgspec.structs import replace
from tests.examples import share_right
from tests.reviewers import Desk, mistaken, relabelled, shuffled, thinned

import tagengine
from tagengine import Document, Example, Span, values
from tagengine.features.decision_list import ALL
from tagengine.formats import read_examples
from tagstream.learning import screen
from tagstream.learning.review import Sampler


def read(reference, name, split):
    found = {each.text: each for each in read_examples([reference / "corpora" / name / f"{split}.jsonl"])}
    return random.Random(0).sample(list(found.values()), len(found))


@pytest.fixture(scope="module")
def train(reference):
    return read(reference, "affiliations", "train")


@pytest.fixture(scope="module")
def dev(reference):
    return read(reference, "affiliations", "dev")


@pytest.fixture(scope="module")
def bundled():
    return tagengine.load("affiliations")


@pytest.fixture
def desk(store, bundled):
    return Desk(store, bundled)


def texts(corrections):
    return {each.text for each in corrections}


@pytest.mark.parametrize(
    "spoil",
    [
        lambda examples: shuffled(examples[:181]),
        lambda examples: thinned(examples[:5], 0.5),
        lambda examples: thinned(examples[:30], 1),
        lambda examples: relabelled(examples[:40], city="country", country="city"),
        lambda examples: relabelled(examples[:400], department="institution"),
    ],
    ids=["shuffled", "half left out", "all left out", "swapped", "a new convention"],
)
def test_bad_work_between_good_work_of_one_author_is_held_alone(desk, train, dev, spoil):
    before, bad = desk.f1(dev), spoil(train[250:])
    for batch in (train[:150], bad, train[150:250]):
        desk.send(batch)
    assert desk.round() == ["hold", "promote"]
    assert texts(desk.held) == texts(bad)
    assert desk.f1(dev) > before - 0.7


def test_corrections_of_mistakes_alone_go_live_and_come_out_as_corrected(desk, bundled, dev):
    fixes = mistaken(bundled, dev)[:100]
    assert desk.teach(fixes) == ["promote"]
    assert share_right(desk.live, fixes) == 1


def test_a_convention_that_arrives_a_few_at_a_time_ends_in_one_group_and_is_unlearned(desk, train, bundled):
    with_departments = [each for each in train if any(span.label == "department" for span in each.spans)]
    drip = relabelled(with_departments[:54], department="institution")
    rounds = [desk.teach(drip[start : start + 6]) for start in range(0, len(drip), 6)]
    assert (rounds[0], rounds[-1]) == (["promote"], ["hold"])
    assert texts(desk.held) == texts(drip) and desk.live.version == bundled.version
    assert desk.approve() == ["promote"] and not desk.held


def test_an_approved_convention_overrides_earlier_work_and_is_not_questioned_again(desk, train, dev):
    desk.teach(train[:150])
    assert desk.teach(relabelled(train[150:550], department="institution")) == ["hold"]
    assert desk.approve() == ["promote"]
    assert desk.f1(relabelled(dev, department="institution")) > 88
    assert desk.teach(relabelled(train[550:650], department="institution")) == ["promote"]


def test_careless_work_under_many_names_is_held_too(desk, train):
    for number, example in enumerate(thinned(train[:20], 1)):
        desk.send([example], f"guest {number}")
    assert desk.round() == ["hold"] and len(desk.held) == 20


def test_five_reviewers_of_whom_one_is_careless(desk, train, dev):
    scores = [desk.f1(dev)]
    for start in range(0, 200, 50):
        for number in range(start, start + 50):
            work = [train[number]]
            desk.send(work if number % 5 else thinned(work, 0.5, number), f"reviewer {number % 5}")
        assert desk.round() == ["hold", "promote"]
        scores.append(desk.f1(dev))
    assert {each.author for each in desk.held} == {"reviewer 0"}
    assert scores[-1] > max(scores) - 0.7


def test_a_candidate_that_would_change_much_of_the_traffic_is_held(desk, bundled, train, dev, monkeypatch):
    monkeypatch.setattr(screen, "suspects", lambda *_: {})
    desk.learning.publisher.publish_model(bundled, "admin", guard=[])
    results = bundled.results([Document(example.text) for example in dev])
    desk.learning.queue.append(Sampler(10**4, audit_share=1).choose(results))
    assert desk.teach(thinned(train[:19], 1)) == ["hold"]
    assert "sure spans in recent traffic" in desk.learning.registry.releases.history[-1].reason
    assert desk.teach(train[19:119]) == ["promote"]


def test_a_young_model_is_not_believed(store, reference):
    examples = read(reference, "resumes", "train")
    desk = Desk(store, tagengine.train(examples[:5], features=ALL))
    known = set(desk.live.task.labels)
    fixes = [each for each in examples[5:] if {span.label for span in each.spans} <= known]
    assert desk.teach(fixes[:15]) == desk.teach(fixes[15:30]) == ["promote"]


def test_a_label_that_takes_over_spans_of_another_sets_nothing_off(desk, bundled, train):
    def with_universities(examples):
        for example in examples:
            for span in example.spans:
                if span.label == "institution":
                    span.label = "university" if "niv" in example.text[span.start : span.end] else span.label
        return examples

    task = desk.learning.registry.tasks()["affiliations"]
    desk.learning.publisher.publish_task(replace(task, labels=(*task.labels, "university")), "admin")
    fixes = with_universities(relabelled(train[:200]))
    assert desk.teach(fixes[:100]) == desk.teach(fixes[100:]) == ["promote"]


def test_a_few_corrections_teach_which_mention_is_the_title(store):
    jobs = [
        ("Store Manager", "Sales Assistant"),
        ("Head Chef", "Kitchen Porter"),
        ("Ward Manager", "Staff Nurse"),
        ("Transport Manager", "Delivery Driver"),
        ("Site Manager", "Bricklayer"),
        ("Finance Director", "Payroll Clerk"),
        ("Farm Manager", "Tractor Driver"),
    ]
    *adverts, unseen = (
        f"{boss}\nAlder Group Ltd\nLeeds, UK\n\nThe {boss} has an opening in the team.\n"
        f"Wanted under them: {job}\nPay is £24,000 per year. Full-time. Apply by 4 March 2027."
        for boss, job in jobs
    )
    desk, fixes = Desk(store, model := tagengine.load_model("postings")), []
    for text, spans, (_, job) in zip(adverts, model.tag(adverts), jobs, strict=False):
        title = Span(start := text.index(job), start + len(job), "title")
        others = [s for s in spans if s.label != "title" and (s.end <= title.start or s.start >= title.end)]
        fixes.append(Example(text, [*others, title], job))

    def title_by(model):
        return values.of(model.results([unseen])[0])["title"]

    assert desk.teach(fixes) == ["promote"]
    assert (title_by(model), title_by(desk.live)) == jobs[-1]
