"""Labels as other tools and the classic corpora save them."""

import json

import pytest

from tagengine.core.errors import InputError
from tagengine.domains.scholarly.formats import anystyle
from tagengine.formats import Hints, read_documents, read_examples

TEI = """<?xml version="1.0"?>
<TEI xmlns="http://www.tei-c.org/ns/1.0"><teiHeader><fileDesc xml:id="0"><bibl>About this file</bibl>
<affiliation>
  <marker>1</marker><orgName type="laboratory">Ice<lb/>Lab </orgName>,
  <address><settlement>Tromsø</settlement></address>
</affiliation></fileDesc></teiHeader><listBibl>
<bibl> <author>Ng, A.</author> <title level="j">Ice <hi>Age</hi></title> <biblScope type="vol">3</biblScope>
<idno type="DOI">10.1/x</idno></bibl>
</listBibl></TEI>
"""
ANYSTYLE = """<dataset>
<sequence><citation-number>1.</citation-number><author>Ng, A.,</author>
  <container-title>In Ice,</container-title><volume>3(2),</volume><pages>pp. 1-9.</pages></sequence>
</dataset>
"""
JATS = """<?xml version="1.0"?>
<!DOCTYPE article PUBLIC "-//NLM//DTD JATS (Z39.96)//EN" "JATS-journalpublishing1.dtd">
<article><front>
<aff id="a1"><sup>a</sup><institution content-type="dept">Physics</institution><break/><addr-line
><named-content content-type="city">Troms&oslash;</named-content></addr-line></aff></front><back><ref-list>
<ref id="r1"><label>1</label><element-citation><year>2020</year></element-citation>
<mixed-citation publication-type="journal">
  <string-name><surname>Ng</surname> A</string-name> and <string-name>Li B</string-name>, <etal>et al.</etal>
  <article-title>&agr; in <italic>E. coli</italic></article-title>.<!-- sic -->
  <italic><source>Ice</source></italic>
  <year>2020</year> <month>Mar</month>:<fpage>1</fpage>&ndash;<lpage>9</lpage>.
  doi:<pub-id pub-id-type="doi">10.1/x</pub-id>
</mixed-citation></ref>
<ref><mixed-citation publication-type="book">
<person-group person-group-type="editor"><string-name>Oz C</string-name
></person-group>. <source>Snow</source>. <comment>At <uri>x.example</uri></comment></mixed-citation></ref>
</ref-list></back></article>
"""
MAIL = """<1.2.ab+@host.example.0>
From: <kim> & co, p < 3
Who: <speaker>Ana Ng
<paragraph><sentence>At <stime>3 <location>pm</stime> Hall</sentence></location>.</etime></paragraph>
"""
CORA = "<NEWREFERENCE>0\n<author> A. Ng. </author> <title> Ice &amp; snow. </title>\n"
CONLL = "-DOCSTART- -X- O\n\nAna NNP B-who\nin IN O\nNew NNP B-city\nYork NNP I-city\n\n# SYM O\n"

EXPECTED = {
    TEI: [
        ("1Ice Lab , Tromsø", "marker=1|laboratory=Ice Lab|city=Tromsø"),
        ("Ng, A. Ice Age 3 10.1/x", "author=Ng, A.|journal=Ice Age|volume=3|doi=10.1/x"),
    ],
    ANYSTYLE: [
        ("1. Ng, A., In Ice, 3(2), pp. 1-9.", "author=Ng, A.|booktitle=Ice|volume=3|issue=2|pages=1-9")
    ],
    JATS: [
        ("aPhysics Tromsø", "marker=a|department=Physics|city=Tromsø"),
        (
            "Ng A and Li B, et al. α in E. coli. Ice 2020 Mar:1–9. doi:10.1/x",
            "author=Ng A and Li B, et al.|title=α in E. coli|journal=Ice|date=2020 Mar"
            "|pages=1–9|doi=doi:10.1/x",
        ),
        ("Oz C. Snow. At x.example", "editor=Oz C|booktitle=Snow|url=x.example"),
    ],
    MAIL: [
        (
            "<1.2.ab+@host.example.0>\nFrom: <kim> & co, p < 3\nWho: Ana Ng\nAt 3 pm Hall.\n",
            "speaker=Ana Ng|stime=3 pm|location=pm Hall",
        )
    ],
    CORA: [("A. Ng. Ice & snow.", "author=A. Ng.|title=Ice & snow.")],
    CONLL: [("Ana in New York", "who=Ana|city=New York"), ("#", "")],
}


@pytest.fixture
def read(tmp_path):
    def read(content, reader=read_examples, **hints):
        (tmp_path / "input").write_bytes(
            (content if isinstance(content, str) else json.dumps(content)).encode()
        )
        return list(reader([tmp_path / "input"], hints=Hints(**hints)))

    return read


def shown(examples):
    return [
        (each.text, "|".join(f"{s.label}={each.text[s.start : s.end]}" for s in each.spans))
        for each in examples
    ]


@pytest.mark.parametrize("content", EXPECTED, ids=["TEI", "AnyStyle", "JATS", "e-mail", "Cora", "CoNLL"])
@pytest.mark.parametrize(
    "vary", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n")], ids=["clean", "Windows"]
)
def test_each_format_is_recognised_and_read(read, content, vary):
    assert shown(read(vary(content))) == EXPECTED[content]


@pytest.mark.parametrize("content", [TEI, JATS], ids=["TEI", "JATS"])
def test_a_task_takes_its_own_kind_of_item(read, content):
    assert shown(read(content, kind="affiliation")) == EXPECTED[content][:1]
    assert shown(read(content, kind="citation")) == EXPECTED[content][1:]


def test_jats_items_are_documents_with_their_ids(read):
    assert [document.id for document in read(JATS, read_documents)] == ["a1", "r1", None]


@pytest.mark.parametrize(
    "tags", ["I-a I-a B-a O I-b", "B-a I-a B-a O B-b", "B-a E-a S-a O S-b", "B-a L-a U-a O U-b"]
)
@pytest.mark.parametrize("separator", [" ", "\t"])
def test_conll_tag_schemes_agree(read, tags, separator):
    rows = "".join(f"{token}{separator}{tag}\n" for token, tag in zip("vwxyz", tags.split(), strict=True))
    assert shown(read(rows)) == [("v w x y z", "a=v w|a=x|b=z")]


def region(start, label="city", **more):
    return {"start": start, "end": start + 4, "text": "Oslo", "labels": [label]} | more


def annotation(*regions, **more):
    return {"result": [{"type": "relation"}, *({"value": each} for each in regions)], **more}


@pytest.mark.parametrize("start", [2, 3], ids=["code points", "UTF-16"])
def test_label_studio_offsets_count_either_way(read, start):
    full = {"id": 7, "data": {"advert": "😀 Oslo!"}, "annotations": [annotation(region(start))]}
    minimal = {"id": 7, "advert": "😀 Oslo!", "label": [region(start)], "annotation_id": 1}
    assert read([full]) == read([minimal])
    assert shown(read([full])) == [("😀 Oslo!", "city=Oslo")]


def test_label_studio_gives_the_latest_annotation_that_was_not_cancelled(read):
    old, new = (annotation(region(0, year), updated_at=year) for year in ("2020", "2021"))
    cancelled = annotation(was_cancelled=True, updated_at="2022")
    tasks = [
        {
            "data": {"text": "Oslo"},
            "annotations": [new, old, cancelled],
            "predictions": [annotation(region(0))],
        },
        {"data": {"text": "skipped"}, "annotations": [cancelled]},
        {"data": {"text": "nothing here"}, "annotations": [annotation()]},
    ]
    assert shown(read(tasks)) == [("Oslo", "2021=Oslo"), ("nothing here", "")]
    assert shown(read(tasks, predictions=True))[0] == ("Oslo", "city=Oslo")
    assert len(read(tasks, read_documents)) == 3


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (
            "<ref-list>\n<ref><element-citation/></ref></ref-list>",
            "line 2: <element-citation> has no running",
        ),
        ("<ref-list>\n<aff>&ndash;</aff></ref-list>", "line 2: malformed XML.*ndash"),
        ("<listBibl>\n<biblStruct/></listBibl>", "line 2: .*no running text"),
        ("<dataset>\n<sequence>\n</dataset>", "line 3: malformed XML"),
        ("a O\nb O\nc O\nd city\n", "line 4: expected a token and"),
        ('[{"text": "a", "spans": []},\n{"text": ', "line 2: broken JSON"),
        ('[{"text": "a", "spans": []}\n', "line 1: broken JSON"),
        ('[{"text": ' + "[" * 5000, "line 1: .*nested too deeply"),
        ([{"text": "in Oslo", "label": [region(1)]}], "line 1: .*not at its offsets"),
        ([{"text": "😀 Oslo!", "label": [region(2, text=None)]}], "line 1: .*could count either way"),
        ([{"a": "Oslo", "b": "x", "label": [region(0)]}], "line 1: .*--text-column"),
    ],
    ids=lambda value: str(value)[:25],
)
def test_errors_name_the_file_line_and_cause(read, content, message):
    with pytest.raises(InputError, match=f"input, {message}"):
        read(content)


@pytest.mark.parametrize("doctype", ['[<!ENTITY e SYSTEM "{}/text">]', 'SYSTEM "{}/dtd"'])
def test_nothing_that_the_xml_names_is_opened(read, tmp_path, doctype):
    (tmp_path / "text").write_text("private")
    (tmp_path / "dtd").write_text('<!ENTITY e "private">')
    with pytest.raises(InputError, match="'e' not defined"):
        read(f"<!DOCTYPE aff {doctype.format(tmp_path)}><aff>&e;</aff>")


def test_entities_cannot_multiply(read):
    entities = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))
    with pytest.raises(InputError, match="malformed XML"):
        read(f'<!DOCTYPE aff [<!ENTITY e0 "ha">{entities}]><aff>&e9;</aff>')


def test_a_format_can_be_named(read):
    assert shown(read("<a>x <b>y</a> z</b>", format="sgml")) == [("x y z", "a=x y|b=y z")]
    with pytest.raises(InputError, match="--input-format sgml"):
        read("<a>x <b>y</a> z</b>")


@pytest.mark.parametrize(
    ("sample", "corpus", "count"),
    [
        ("grobid-citations.tei.xml", "citations/[td]*.jsonl", 21),
        ("grobid-affiliations.tei.xml", "affiliations/[td]*.jsonl", 10),
        ("anystyle.xml", "citations/more-styles.jsonl", 30),
    ],
)
def test_real_files_equal_their_records_in_the_corpora(reference, sample, corpus, count):
    records = read_examples(sorted((reference / "corpora").glob(corpus)))
    known = shown(map(anystyle.aligned, records) if "anystyle" in sample else records)
    examples = shown(read_examples([reference / "samples" / sample]))
    assert len(examples) == count
    assert [example for example in examples if example not in known] == []


def test_real_conll(reference):
    examples = list(read_examples([reference / "samples" / "postings.conll"]))
    assert len(examples) == 40
    assert shown(examples)[1][1] == "Occupation=social worker"


def test_a_message_id_makes_the_file_one_example(read):
    mail = "<1.2.ab+@host.example (Ana Ng).0>\nPlace: <location>Ice\nHall</location>\n"
    assert [fields for _, fields in shown(read(mail))] == ["location=Ice\nHall"]
