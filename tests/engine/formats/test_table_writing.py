"""CSV and Parquet as output."""

import csv
import io
from datetime import date
from typing import Literal

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import tagengine
from tagengine import Document, Span, Task
from tagengine.core import bundled
from tagengine.core.results import Result, Values
from tagengine.formats import WRITERS
from tagengine.formats.reading.tables import OtherColumns
from tagengine.pipeline.loading import load_pipeline
from tagengine.values import KINDS, Kind

CARS = Task(name="cars", labels=("make", "model"))


def as_csv(results, **options):
    text = WRITERS["csv"].document(results, **options).decode()
    assert text.startswith("\ufeff")
    return list(csv.DictReader(io.StringIO(text[1:], newline=""), strict=True))


def as_parquet(results, **options):
    return pq.ParquetFile(io.BytesIO(WRITERS["parquet"].document(results, **options))).read()


def car(text, meta=None):
    return Result(Document(text, text, meta=meta), CARS, "v1", [Span(0, len(text), "model", text)])


@pytest.mark.parametrize("name", bundled.folders())
def test_a_task_has_the_same_columns_whatever_the_data(name):
    model = load_pipeline(name)
    results = model.results(bundled.samples(name) or ["Ng, A. (2019). Ice."])
    table = as_parquet(results)
    assert table.schema == as_parquet([], task=model.task, stages=model.tasks).schema
    assert table.schema == as_parquet(model.results(["?"])).schema
    assert table["id"].to_pylist() == [part.id for result in results for part in result.parts]
    assert list(as_csv(results)[0]) == table.column_names


def test_an_item_has_its_document_and_its_own_values():
    text = bundled.samples("manuscript")[0]
    rows = as_parquet(tagengine.load("manuscript").results([Document(text, "paper")])).to_pylist()
    for row in rows:
        assert (row["document_id"], row["text"]) == ("paper", text[row["start"] : row["end"]])
        assert (row["affiliations_city"] is None) == (row["task"] == "citations")
    assert rows[0]["affiliations_country_code"] == ["GB"]
    assert any(row["authors_family"] == ["Okafor", "Lindqvist"] and row["year"] == 2019 for row in rows)


class Price(Values):
    low: int | float | None = None
    currency: str | None = None


class Offer(Values):
    price: Price | None = None
    earlier: list[Price] = []
    until: date | None = None
    is_new: bool = False
    kinds: list[Literal["van", "bus"]] = []
    sources: dict[str, str] = {}


def test_columns_follow_the_types_of_values(monkeypatch):
    offer = Offer(
        price=Price(low=-(10**17) - 1),
        earlier=[Price(low=1.5), Price(low=2, currency="EUR")],
        until=date(2030, 1, 2),
        kinds=["van", "bus"],
        sources={"price": "page"},
    )
    monkeypatch.setitem(KINDS.added, CARS.kind, Kind(Offer, lambda _: offer, frozenset({"make"})))
    table = as_parquet([car("Ka")])
    assert table.schema.field("price_currency").type == pa.string()
    expected = {
        "price_low": (-1e17, "-100000000000000001"),
        "price_currency": (None, ""),
        "earlier_low": ([1.5, 2], "1.5; 2"),
        "earlier_currency": ([None, "EUR"], "; EUR"),
        "until": (date(2030, 1, 2), "2030-01-02"),
        "is_new": (False, "False"),
        "kinds": (["van", "bus"], "van; bus"),
        "sources": ([("price", "page")], "price: page"),
        "model": ("v1", "v1"),
        "values_model": (["Ka"], "Ka"),
    }
    typed, written = table.to_pylist()[0], as_csv([car("Ka")])[0]
    assert {name: (typed[name], written[name]) for name in expected} == expected


@pytest.mark.parametrize(
    "text", ["=1+1", "+A1", "-2+3", "-1\n+2", "@SUM(A1)", "\tx", "\rx", "  =1", "\n\xa0=1", "＝1", "－A1"]
)
def test_no_cell_is_a_formula(text):
    result = car(text, OtherColumns({text: text}))
    [row] = as_csv([result])
    assert row["id"] == row["text"] == row[f"meta_{text}"] == f"'{text}"
    assert row["values_model"].startswith(("'", "x"))
    assert as_parquet([result])["text"].to_pylist() == [text]


@pytest.mark.parametrize("text", ["-5", "-0.25", "a=b", 'a "b",\r\nc', "Łódź"])
def test_other_cells_are_unchanged(text):
    assert as_csv([car(text)])[0]["text"] == text


@pytest.mark.parametrize("text", ["=" * 32_767, "😀" * 20_000, "a" + "😀" * 20_000], ids=range(3))
def test_a_cell_fits_excel(text):
    cell = as_csv([car(text)])[0]["text"]
    assert cell.endswith(" [cut]") and len(cell.encode("utf-16-le")) // 2 in (32_766, 32_767)


def test_no_meta_is_lost():
    metas = [OtherColumns(Site="a"), OtherColumns(Site="b", Page="2"), {"Site": [1]}, 0]
    assert [(row["meta_Site"], row["meta"]) for row in as_csv([car("x", each) for each in metas])] == [
        ("a", ""),
        ("b", '{"Page":"2"}'),
        ("", '{"Site":[1]}'),
        ("", "0"),
    ]
