"""The characters of the Symbol and Wingdings fonts, which files store by their byte, or from U+F020 on."""

from __future__ import annotations

_PRIVATE = 0xF000


def _from(first: int, characters: str) -> dict[int, str]:
    return dict(enumerate(characters, _PRIVATE + first))


SYMBOL = (
    _from(
        0x20,
        " !∀#∃%&∋()*+,−./0123456789:;<=>?≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_‾αβχδεφγηιϕκλμνοπθρστυϖωξψζ{|}∼",
    )
    | _from(0xA0, "€ϒ′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…⏐⎯↵ℵℑℜ℘⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉∠∇®©™∏√⋅¬∧∨⇔⇐⇑⇒⇓◊⟨®©™∑⎛⎜⎝⎡⎢⎣⎧⎨⎩⎪")
    | _from(0xF1, "⟩∫⌠⎮⌡⎞⎟⎠⎤⎥⎦⎫⎬⎭")
)
_WINGDINGS = (
    _from(0x28, "☎✆✉✉")
    | _from(0x4A, "☺")
    | _from(0x6C, "●❍■□")
    | _from(0x75, "◆❖")
    | _from(0x81, "①②③④⑤⑥⑦⑧⑨⑩")
    | _from(0x9F, "•")
    | _from(0xA7, "▪")
    | _from(0xA8, "◻")
    | _from(0xAB, "★")
    | _from(0xD8, "➢")
    | _from(0xDF, "←→↑↓")
    | _from(0xE7, "←→↑↓")
    | _from(0xFB, "✗✓☒☑")
)
"""Those that serve as marks, bullets and arrows."""
_FONTS = {
    name: table | {code - _PRIVATE: character for code, character in table.items()}
    for name, table in (("symbol", SYMBOL), ("wingdings", _WINGDINGS))
}


def decoded(text: str, font: str | None) -> str:
    table = _FONTS.get((font or "").lower())
    return text.translate(table) if table else text
