import pytest
from lxml import etree


@pytest.fixture(scope="session")
def dtd(reference):
    return etree.DTD(reference / "jats/JATS-journalpublishing1-3.dtd")
