"""The bundled model on model-labelled affiliations that are not among its examples."""

import pytest

import tagengine
from tagengine.domains.scholarly.values.affiliations import read
from tagengine.values.places import country_code


def affiliations(text):
    [result] = tagengine.load("affiliations").results([text])
    return read(result).affiliations


@pytest.mark.parametrize(
    ("department", "institution"),
    [
        ("School of Art, Music, and Theatre", "Wexford University"),
        ("Faculty of Tourism, Leisure and Hospitality", "Wexford University"),
        ("Department of Botany", "Ministry of Agriculture, Livestock and Irrigation"),
    ],
)
def test_a_name_keeps_its_commas(department, institution):
    [found] = affiliations(f"{department}, {institution}, Accra, Ghana")
    assert (found.department, found.institution, found.city) == ([department], [institution], "Accra")


@pytest.mark.parametrize("who", ["(P.Q.)", "(K.L.M., J.-P.R., S.T.)", "(GH, IJK)", "(Dr Patel)"])
def test_authors_in_brackets_belong_to_no_field(who):
    found = affiliations(f"Marden Institute {who}, Omaha, NE; Pell Medical Center (E.O.), Leeds, UK.")
    assert [(each.institution, each.city) for each in found] == [
        (["Marden Institute"], "Omaha"),
        (["Pell Medical Center"], "Leeds"),
    ]


@pytest.mark.parametrize(
    ("address", "code"),
    [
        ("Tabriz, Iran, Islamic Republic of", "IR"),
        ("Goma, Congo, The Democratic Republic of the", "CD"),
        ("Wuxi, Peoples R China", "CN"),
        ("Kowloon Tong, Hong Kong SAR", "HK"),
        ("Macao SAR", "MO"),
        ("Clear Water Bay, Hong Kong SAR, P.R. China", "CN"),
    ],
)
def test_official_forms_of_countries(address, code):
    [found] = affiliations(f"Department of Botany, Tolland University, {address}")
    assert (found.institution, found.country_code) == (["Tolland University"], code)


def test_similar_official_names_are_told_apart():
    names = ["Rep. of Korea", "DPR Korea", "D.R. Congo", "Congo, Republic of", "Republic of China"]
    assert list(map(country_code, names)) == ["KR", "KP", "CD", "CG", "TW"]
