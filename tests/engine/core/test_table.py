import numpy as np
from lxml import etree
from tests import weka

from tagengine.core.table import MISSING, Table

TABLE = Table(["colour", "class"], [["red", "it's"], ["no", "yes"]], np.array([[1, 0], [MISSING, 1]]))


def test_arff_declares_columns_then_lists_rows():
    assert TABLE.to_arff("paint").splitlines() == [
        "@relation 'paint'",
        "",
        r"@attribute 'colour' {'red','it\'s'}",
        "@attribute 'class' {'no','yes'}",
        "",
        "@data",
        r"'it\'s','no'",
        "?,'yes'",
    ]


def test_take_keeps_the_columns():
    taken = TABLE.take(np.array([1, 1]))
    assert (taken.names, taken.values) == (TABLE.names, TABLE.values)
    assert taken.codes.tolist() == [[MISSING, 1], [MISSING, 1]]


def test_weka_reads_any_text_back(tmp_path):
    texts = [
        "?",
        "",
        "a b",
        "a,b",
        "'",
        '"',
        "\\",
        "\\n",
        "\n",
        "\r",
        "\t",
        "% no",
        "{0 x}",
        "@data",
        "é日😀",
    ]
    codes = np.array([[MISSING, code] for code in [*range(len(texts)), MISSING]])
    table = Table(["no values", "it's {a}\n%"], [[], texts], codes)
    (tmp_path / "in.arff").write_text(table.to_arff("a 'b'"), encoding="utf-8")
    as_xml = etree.fromstring(weka.run("weka.core.converters.XRFFSaver", "-i", tmp_path / "in.arff").encode())
    assert as_xml.xpath("//@name") == ["a 'b'", *table.names]
    assert [cell.text or "" for cell in as_xml.xpath("//value[not(@missing)]")] == texts
    assert len(as_xml.xpath("//value[@missing]")) == np.count_nonzero(codes == MISSING)
