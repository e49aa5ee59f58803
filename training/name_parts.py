"""Real names of people and organisations, from which lists are printed."""

from __future__ import annotations

import gzip
import json
import re
from collections.abc import Iterable, Iterator
from importlib import import_module
from pathlib import Path
from typing import Any, NamedTuple

from lxml import etree

_LATIN = (
    "de_DE", "de_DE", "de_AT", "de_CH", "en_US", "en_US", "en_GB", "fr_FR", "es_ES", "pt_BR", "it_IT",
    "nl_NL", "sv_SE", "pl_PL", "tr_TR", "fi_FI",
)  # fmt: skip
# Faker knows few Japanese family names, and no Chinese ones of two characters.
_MORE_FAMILIES = {
    "ja_JP": (
        "吉田 山口 松本 井上 木村 清水 山崎 池田 阿部 石井 小川 藤田 岡田 後藤 長谷川 村上 "
        "近藤 坂本 遠藤 青木 西村 福田 太田 三浦 藤原 岡本 松田 中川 原田 小野 竹内 和田 中山 "
        "石田 上田 柴田 酒井 工藤 横山 宮崎 内田 高木 高田 安藤 谷口 大野 丸山 今井 河野 武田 "
        "杉山 増田 小島 平野 大塚 千葉 久保 松井 岩崎 野口 菊地 木下 佐野 野村 新井 渡部 市川 "
        "水野 金井 金田 黒田 服部 吉川 北村 川口 本田 五十嵐 大久保 森 原 "
    ),
    "zh_CN": "欧阳 司马 诸葛 上官",
}
_WORD = r"[^\W\d_]{2,}(?:[-'’ ][^\W\d_]{2,}){0,3}"


class People(NamedTuple):
    families: list[str]
    givens: list[str]


class Parts(NamedTuple):
    cited: People
    """Family names in references, and the full given names of articles' authors and references."""
    latin: list[People]
    scripts: dict[str, People]
    groups: list[str]
    institutions: list[str]
    brands: list[str]
    """The institutions that have one word."""


def read(reference: Path) -> Parts:
    """Names that occur in the hard cases are left out, so that those still test something."""
    cases = " ".join(each["text"] for path in (reference / "cases").glob("*.jsonl") for each in _lines(path))
    words = set(re.findall(r"\w+", cases.lower()))

    def unseen(names: Iterable[str]) -> list[str]:
        return [
            name
            for name in names
            if len(name) == 1
            or (name.lower() not in words and ((name.isascii() and " " not in name) or name not in cases))
        ]

    def local(locale: str) -> People:
        own = import_module(f"faker.providers.person.{locale}").Provider
        return People(
            unseen([*sorted(own.last_names), *_MORE_FAMILIES.get(locale, "").split()]),
            unseen(sorted(own.first_names)),
        )

    found: dict[str, list[str]] = {"surname": [], "given-names": [], "collab": []}
    for path in sorted((reference / "corpora/articles").glob("*.gz")):
        for article in _lines(path):
            for element in etree.fromstring(article["jats"].encode()).iter(*found):
                if not len(element) and element.text:
                    found[element.tag].append(" ".join(element.text.split()).strip(".,;: "))
    families = [name for name in found["surname"] if re.fullmatch(f"(?:[OD]['’])?{_WORD}", name)]
    givens = [name for name in found["given-names"] if re.fullmatch(_WORD, name) and name[-1].islower()]
    groups = [name for name in found["collab"] if 2 < len(name) < 110 and not _has_people(name)]
    listed = _lines(reference / "corpora/lists/organisations.jsonl.gz")
    institutions = unseen(re.sub(r" \(.*\)$", "", name) for each in listed for name in each["names"])
    return Parts(
        People(unseen(name for name in families if not name.isupper()), unseen(givens)),
        list(map(local, _LATIN)),
        {locale[:2]: local(locale) for locale in ("ru_RU", "zh_CN", "ja_JP", "ko_KR")},
        unseen(sorted(set(groups))),
        institutions,
        [name for name in institutions if name.isascii() and name.isalpha()],
    )


def _has_people(group: str) -> bool:
    """Publishers put lists that they could not parse in `collab`."""
    return bool(re.search(r"et al|.\b[A-Z]\b|[a-z],? [A-Z]{2}(?:,|$)|\d{4}|http|www", group))


def _lines(path: Path) -> Iterator[Any]:
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8") as file:
        yield from map(json.loads, file)
