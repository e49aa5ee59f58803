import json
import tomllib
import weakref

import msgspec
import pytest
from lxml import etree
from msgspec.structs import replace
from tests import cvs
from tests.examples import marked, triples, values_of

import tagengine
from tagengine import Document, InputError, Span, Task, values
from tagengine.core.layout import Stretch
from tagengine.features.decision_list import ALL
from tagengine.formats import inline, jsonl
from tagengine.formats.writing import schema


@pytest.fixture(scope="module")
def models():
    tasks = {
        name: msgspec.convert({"name": name} | tomllib.loads(toml), Task) for name, toml in cvs.TOML.items()
    }
    return [
        tagengine.train(examples, tasks[name], features=ALL) for name, examples in cvs.examples(40).items()
    ]


@pytest.fixture(scope="module")
def pipeline(models):
    return tagengine.load(models[0], stages=models[1:])


def changed(model, **keys):
    return type(model)(replace(model.task, **keys), model.decision_list, model.arrays)


def message(pipeline, document):
    return json.loads(jsonl.write(pipeline.results([document])[0]))


def test_stages_nest_in_xml_and_in_values(pipeline):
    found = message(pipeline, Document(cvs.CV, "ines"))
    assert found["xml"] == cvs.XML
    etree.XMLSchema(etree.XML(schema.write(pipeline.task, pipeline.tasks))).assertValid(etree.XML(cvs.XML))
    assert [span["label"] for span in found["spans"]] == ["name", "jobs"]
    assert found["values"]["name"] == ["Ines Costa"]
    assert found["values"]["jobs"][0]["job"][1] == {
        "years": ["2004-2009"],
        "role": ["Driver"],
        "employer": ["City Hospital"],
    }
    assert [(each["task"], each["part_of"]) for each in found["stages"]] == [
        (task, "ines") for task in ("job-list", "job", "job")
    ]
    assert all(cvs.CV[each["start"] : each["end"]] == each["text"] for each in found["stages"])


def test_nested_xml_trains_its_outer_task(pipeline):
    assert triples(pipeline.task.adapt(inline.read(cvs.XML)).spans)[1][2] == "jobs"
    assert tagengine.train([inline.read(cvs.XML)], pipeline.task).tag([cvs.CV])[0][1].label == "jobs"


def test_listed_items_stand_in_for_the_spans(models):
    found = message(tagengine.load(changed(models[0], items=("job",)), models[1:]), Document(cvs.CV))
    assert [span["text"] for span in found["spans"]][:3] == ["2001-2004", "Nurse", "Elm School"]
    assert [item["values"]["role"] for item in found["items"]] == [["Nurse"], ["Driver"]]
    assert [stage["task"] for stage in found["stages"]] == ["cv", "job-list"]


def test_each_model_is_called_once_a_batch(pipeline, monkeypatch):
    calls, tag = [], tagengine.Model.tag
    monkeypatch.setattr(
        tagengine.Model, "tag", lambda self, texts: calls.append(len(texts)) or tag(self, texts)
    )
    pipeline.results([Document(cvs.CV)] * 5)
    assert calls == [5, 5, 10]


def test_corrected_spans_are_taken_as_given_and_their_stages_are_tagged(pipeline):
    start = cvs.CV.index("2004-2009")
    found = message(pipeline, Document(cvs.CV, corrected=[Span(start, cvs.CV.index("\n\nHobbies"), "jobs")]))
    assert found["values"] == {"jobs": [{"job": [message(pipeline, cvs.CV)["values"]["jobs"][0]["job"][1]]}]}


def test_a_stage_gets_its_share_of_the_layout_and_its_line_unwrapped(models):
    text = "2001-2004  Nurse,\n  Elm School"
    bold = Stretch(text.index("Elm"), len(text), bold=True)
    document = Document(text, layout=[bold], corrected=[Span(5, len(text), "job")])
    [stage] = message(tagengine.load(models[1], models[2:]), document)["stages"]
    assert (stage["text"], stage["text_layout"]) == (
        "2004 Nurse, Elm School",
        [{"start": 12, "end": 22, "bold": True}],
    )


def test_cycles_and_missing_stages_are_refused(models):
    cv, job_list, job = models
    with pytest.raises(InputError, match="cycle: cv → job-list → job → cv"):
        tagengine.load(cv, [job_list, changed(job, stages={"role": "cv"})])
    with pytest.raises(InputError, match="job-list has a stage called job, for which there is no model"):
        tagengine.load(cv, [job_list])
    with pytest.raises(InputError, match="job has no stage called cv"):
        tagengine.load(job, [cv])
    with pytest.raises(TypeError, match=r"stages=\[model\]"):
        tagengine.load(cv, "job.model")


def test_a_label_that_the_domain_does_not_know_is_among_the_values():
    example = marked("[date|2001], [shelf|B 12], [year|spring] and [shelf|C\n4]")
    assert values_of("citation", example) == {
        "year": 2001,
        "shelf": ["B 12", "C 4"],
        "year_spans": ["spring"],
    }


def test_values_are_made_once():
    [result] = tagengine.load("citations").results([Document("Ito K. Tides. 2020")])
    assert values.interpreted(result) is values.interpreted(result)
    assert values.interpreted(result).year == 2020


def test_a_model_is_freed_as_soon_as_it_is_dropped():
    tagengine.load_model("citations").results(["Ng A. Tides. 2001."])  # compiling makes cycles of its own
    model = tagengine.load_model("citations")
    model.results(["Ng A. Tides. 2001."])
    dropped = weakref.ref(model)
    del model
    assert dropped() is None
