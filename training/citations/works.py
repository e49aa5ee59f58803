"""Works of every type, as CSL-JSON, put together from the fields of real references."""

from __future__ import annotations

import gzip
import json
import re
import tomllib
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from random import Random
from typing import Any

from training.citations import publishers

from tagengine import Example

LANGUAGES = tomllib.loads(Path(__file__).with_name("languages.toml").read_text("utf-8"))
TYPES = {
    "article-journal": 40, "book": 19, "chapter": 14, "paper-conference": 5, "thesis": 4, "report": 5,
    "webpage": 6, "article-newspaper": 1, "software": 2, "dataset": 2, "legislation": 1, "article": 2,
}  # fmt: skip
_BY_GROUPS = {"book": 0.2, "report": 0.7, "webpage": 0.5, "dataset": 0.5, "software": 0.5}
_FROM_JATS = {
    "article-title": "title",
    "publisher-name": "publisher",
    "publisher-loc": "location",
    "collab": "group",
}
_THESES = ["PhD thesis", "Doctoral dissertation", "Master's thesis", "Ph.D. dissertation", "MSc thesis"]
_REPORTS = ["Technical report", "Working paper", "Discussion Paper", "Research Report", "Policy brief"]
_ADORNMENTS = [
    "{0} {year}", "{0} in {year}", "{0}, {year}-{later}", "{0} ({year}–{later})", "{0} since {year}", "“{0}”",
    "{0}, {1} and {2}", "{0}, {1}, and {2}", "{0}, {1}, {2}", "{0} ({1})", "{0}, with {1}", "‘{0} {1}’",
]  # fmt: skip
_ARCHIVES = ["Zenodo", "figshare", "Harvard Dataverse", "PANGAEA", "GitHub", "OSF", "Mendeley Data"]


class Works:
    def __init__(self, reference: Path, real: Sequence[Example]) -> None:
        self.chance, found = Random(0), defaultdict(list)
        for example in real:  # damage from PDF extraction would be carried into every style
            if not re.search(r" [,.]|[a-z]-[a-z]{2,4}\b|[a-z][A-Z]", example.text):
                for span in example.spans:
                    found[span.label].append(span.text)
        found["title"] *= 3  # these cover more disciplines than the publishers'
        self.people, self.given = [], []
        for publisher, article in publishers.articles(reference):
            if publisher not in publishers.HELD_OUT:
                self._gather(article, found)
        lines = gzip.decompress(
            (reference / "corpora/lists/organisations.jsonl.gz").read_bytes()
        ).splitlines()
        for record in map(json.loads, lines):
            found["university" if "education" in record["types"] else "organisation"] += record["names"][:1]
        self.fields = {
            label: [
                text.strip(" .,;:") if label != "journal" else text for text in texts if 1 < len(text) < 220
            ]
            for label, texts in found.items()
        }
        # Journals whose names hold what elsewhere announces another field.
        tricky = [name for name in self.fields["journal"] if re.search(r"\b(?:Ed|Ser|Suppl|USA)\b", name)]
        self.fields["journal"] += tricky * 4
        books = self.fields["booktitle"]
        self.fields["meeting"] = [title for title in books if re.search("Conf|Sympos|Workshop", title)]
        self.fields["booktitle"] = [t for t in books if not re.search(r"Conf|Sympos|Proc|Journal|\d|\.|“", t)]
        # A short list would be learned by heart, so real titles and names lend their nouns.
        printed = "\n".join(text for texts in self.fields.values() for text in texts)
        self.nouns = {name: words["words"].split() for name, words in LANGUAGES.items()}
        self.nouns["de"] += sorted(
            set(re.findall(r"\b(?:und|der|für|zur) ([A-ZÄÖÜ][a-zäöüß]{4,})\b", printed))
        )
        self.nouns["en"] = sorted(set(re.findall(r"\band ([A-Z][a-z]{4,})\b", " ".join(books))))

    def _gather(self, article: Any, found: defaultdict[str, list[str]]) -> None:
        self.given += [name.text for name in article.iterfind(".//contrib//given-names") if name.text]
        for citation in article.iter("element-citation", "mixed-citation"):
            names = (
                (each.findtext("surname"), each.findtext("given-names")) for each in citation.iter("name")
            )
            self.people += [(family, given) for family, given in names if family and given][:2]
            source = {"journal": "journal", "book": "booktitle"}.get(citation.get("publication-type"))
            for element in citation.iter("source", *_FROM_JATS):
                if label := _FROM_JATS.get(element.tag, source):
                    found[label].append(" ".join("".join(element.itertext()).split()))
            found["doi"] += [
                each.text for each in citation.iterfind("pub-id[@pub-id-type='doi']") if each.text
            ]
            found["link"] += [each.text for each in citation.iter("ext-link") if _is_link(each.text or "")]

    def one(self, language: str) -> dict[str, Any]:
        chance, words = self.chance, LANGUAGES.get(language)
        [kind] = chance.choices(list(TYPES), list(TYPES.values()))
        if language == "de" and chance.random() < 0.3:
            kind = chance.choice(["book", "chapter"])
        year = chance.randint(1945, 2026)
        work = {"type": kind, "title": self.title(language, kind), "issued": {"date-parts": [[year]]}}
        by_group = chance.random() < _BY_GROUPS.get(kind, 0.05)
        work["author"] = (
            [{"literal": self._any(chance.choice(["group", "organisation"]))}]
            if by_group
            else self._names(words)
        )
        work |= self._particulars(kind, language, year)
        if kind == "book" and chance.random() < 0.25:
            work["editor"] = work.pop("author")
        if kind == "legislation" or (kind == "webpage" and chance.random() < 0.25):
            del work["author"]
        return {key: value for key, value in work.items() if value}

    def _particulars(self, kind: str, language: str, year: int) -> dict[str, Any]:
        chance, sometimes, words = self.chance, self._sometimes, LANGUAGES.get(language)
        place = chance.choice(words["places"]) if words else self._any("location")
        publisher = chance.choice(words["publishers"]) if words else self._any("publisher")
        day = {"date-parts": [[year, chance.randint(1, 12), chance.randint(1, 28)]]}
        seen = {"date-parts": [[chance.randint(2005, 2026), chance.randint(1, 12), chance.randint(1, 28)]]}
        online = {"URL": self._any("link"), "accessed": sometimes(0.75, seen)}
        series = self._phrase(words, "series") if words and "series" in words else self._any("series")
        book = {
            "publisher": sometimes(0.6 if words else 0.85, publisher),
            "publisher-place": sometimes(0.95 if words else 0.8, place),
            "edition": sometimes(0.12, str(chance.randint(2, 9))),
            **sometimes(0.15, {"collection-title": series, "collection-number": str(chance.randint(1, 300))}),
        }
        match kind:
            case "article-journal" | "article-newspaper":
                return {
                    "container-title": self._phrase(words, "journals") if words else self._any("journal"),
                    **self._numbering(0.5 if language in ("ru", "zh", "ko") else 0.95),
                    "page": self._pages(),
                    "DOI": sometimes(0.25, self._any("doi")),
                    "publisher-place": sometimes(0.6, place)
                    if words and "theses" in words and "series" not in words
                    else None,
                    **sometimes(0.9 if kind == "article-newspaper" else 0.15, {"issued": day}),
                }
            case "book":
                return book | {"number-of-pages": sometimes(0.3, str(chance.randint(60, 900)))}
            case "chapter":
                return book | {
                    "container-title": self.title(language, "book"),
                    "editor": self._names(words, 3),
                    "page": self._pages(),
                }
            case "paper-conference":
                return {
                    "container-title": self._any("meeting"),
                    "page": sometimes(0.8, self._pages()),
                } | sometimes(0.5, book)
            case "thesis":
                school = (
                    chance.choice(words["universities"]).format(place) if words else self._any("university")
                )
                genre = chance.choice(words["theses"] if words else _THESES)
                return {
                    "genre": genre,
                    "publisher": school,
                    "publisher-place": sometimes(0.6, place),
                    "number-of-pages": sometimes(0.5, str(chance.randint(60, 400))),
                }
            case "report" if chance.random() < 0.5:
                papers = self._phrase(words, "papers") if words and "papers" in words else None
                papers = papers or f"{self._acronym()} {chance.choice(_REPORTS).title()}"
                numbered = {"collection-title": papers, "collection-number": str(chance.randint(1, 400))}
                return (
                    book | numbered | {"type": "book", "publisher": sometimes(0.5, self._any("organisation"))}
                )
            case "report":
                numbered = sometimes(
                    0.6, {"genre": chance.choice(_REPORTS), "number": str(chance.randint(1, 9999))}
                )
                return (
                    {"publisher": self._any("organisation"), "publisher-place": sometimes(0.7, place)}
                    | numbered
                    | sometimes(0.35, online)
                )
            case "webpage":
                dated = chance.choice([{}, {"issued": day}, {"issued": None}])
                return online | dated | {"container-title": sometimes(0.6, self._any("organisation"))}
            case "software" | "dataset":
                where = online if chance.random() < 0.5 else {"DOI": self._any("doi")}
                version = sometimes(0.6, f"{chance.randint(0, 9)}.{chance.randint(0, 20)}")
                return where | {"publisher": chance.choice(_ARCHIVES), "version": version}
            case "legislation":
                return {
                    "issued": day,
                    "authority": self._any("organisation"),
                    "number": f"{chance.randint(1, 999)}/{year}",
                } | sometimes(0.4, online)
        return {"number": f"arXiv:{arxiv_id(chance)}", "publisher": sometimes(0.3, "arXiv")}

    def _sometimes(self, share: float, value: Any) -> Any:
        return value if self.chance.random() < share else type(value)()

    def _any(self, label: str) -> str:
        return self.chance.choice(self.fields[label])

    def _numbering(self, with_volume: float) -> dict[str, str]:
        chance = self.chance
        month = str(chance.randint(1, 12))
        if chance.random() > with_volume:
            return {"issue": month}
        [issue] = chance.choices(["", month, self._any("issue")], [35, 45, 20])
        return {"volume": str(chance.randint(1, chance.choice([30, 90, 600]))), "issue": issue}

    def _acronym(self) -> str:
        return "".join(filter(str.isupper, self._any("organisation")))[:5]

    def _pages(self) -> str:
        chance = self.chance
        first = chance.choice(
            [
                *(chance.randint(1, most) for most in (40, 300, 300, 600, 1500, 9000)),
                chance.randint(1900, 2030),
            ]
        )
        if chance.random() < 0.12:  # an article's number
            return chance.choice(
                [f"e{chance.randint(100, 999999)}", f"{chance.randint(10000, 9999999):06}", str(first)]
            )
        return f"{first}-{first + chance.randint(1, 35)}"

    def _names(self, words: dict[str, Any] | None, most: int = 9) -> list[dict[str, str]]:
        chance, count = self.chance, min(self.chance.choice([1, 1, 1, 2, 2, 2, 3, 3, 4, 5, 9]), most)
        if words and "joints" in words:  # styles know no rules for these, so the list is one name
            space = chance.choice(["", "", " "])
            names = (
                space.join(chance.choice(words[part]) for part in ("family", "given"))
                for _ in range(min(count, 3))
            )
            return [
                {
                    "literal": chance.choice(words["joints"]).join(names)
                    + chance.choice(words["others"]) * (count > 3)
                }
            ]
        names, in_full = [], chance.random() < 0.75
        for family, given in chance.sample(self.people, count):
            given = chance.choice(self.given) if in_full else " ".join(f"{c}." for c in given if c.isupper())
            if words and "family" in words and (not words["family"][0][0].isascii() or chance.random() < 0.5):
                family, given = chance.choice(words["family"]), chance.choice(words["given"])
            names.append({"family": family, "given": given})
        return names

    def title(self, language: str, kind: str) -> str:
        """Often with what could be taken for a field's end: a subtitle, a list, a year or a quotation."""
        chance, words = self.chance, LANGUAGES.get(language)
        subtitled = (0.5 if language == "de" else 0.14) * (0.6 if kind == "article-journal" else 1)
        parts = 1 + (chance.random() < subtitled) * chance.choice([1, 1, 1, 1, 1, 2])
        source = "booktitle" if (kind == "book" or parts > 1) and chance.random() < 0.7 else "title"
        titles = [self._invented(language) if words else self._any(source) for _ in range(parts)]
        if not words or "joints" not in words:
            titles = [self._adorned(title, language) for title in titles]
        return chance.choice([". ", ". ", ". ", ". ", ". ", ": ", " – ", "? "]).join(titles)

    def _adorned(self, title: str, language: str) -> str:
        chance, words = self.chance, title.split()
        at, year = chance.randrange(len(words)), chance.randint(1800, 2020)
        adornments = LANGUAGES.get(language, {}).get("adornments", _ADORNMENTS)
        if chance.random() < (0.35 if language == "de" else 0.15):
            at = chance.choice([at, len(words) - 1])
            others = chance.sample(self.nouns.get(language, self.nouns["en"]), 2)
            words[at] = chance.choice(adornments).format(words[at], *others, year=year, later=year + 12)
        return " ".join(words)

    def _invented(self, language: str) -> str:
        chance, words = self.chance, LANGUAGES[language]
        nouns = chance.sample(self.nouns[language], chance.randint(1, 4) + 3 * ("joints" in words))
        if "joints" in words:
            return (" " * ("spaced" in words)).join(nouns)
        linked = [part for noun in nouns for part in (chance.choice(words["links"]), noun)][1:]
        title = " ".join(filter(None, [chance.choice(words.get("openings", [""])), *linked]))
        return title[0].upper() + title[1:]

    def _phrase(self, words: dict[str, Any], kind: str) -> str:
        return self.chance.choice(words[kind]).format(
            *map(str.capitalize, self.chance.sample(words["words"].split(), 2))
        )


def arxiv_id(chance: Random) -> str:
    year = chance.randint(8, 26)
    return f"{year:02}{chance.randint(1, 12):02}.{chance.randint(1, 9999):0{4 + (year > 14)}}"


def _is_link(text: str) -> bool:
    return text.startswith(("http", "www.")) and "doi" not in text and " " not in text
