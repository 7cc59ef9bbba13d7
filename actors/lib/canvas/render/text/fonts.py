"""The installed fonts: which one draws a character, and how wide its text is."""

import os
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import groupby
from pathlib import Path

import uharfbuzz as hb

FOLDERS = (
    "/usr/share/fonts",
    "/usr/local/share/fonts",
    "~/.fonts",
    "~/.local/share/fonts",
    "/System/Library/Fonts",
    "/Library/Fonts",
    "~/Library/Fonts",
)
# Families within a group have the same letter widths, so any of them lays a label out as the author saw it.
_EQUIVALENTS = (
    ("helvetica", "arial", "liberation sans", "arimo", "nimbus sans"),
    ("times new roman", "times", "liberation serif", "tinos", "nimbus roman"),
    ("courier new", "courier", "liberation mono", "cousine", "nimbus mono ps"),
    ("calibri", "carlito"),
    ("cambria", "caladea"),
)
_GENERIC = {
    "sans-serif": (*_EQUIVALENTS[0], "noto sans", "dejavu sans"),
    "serif": (*_EQUIVALENTS[1], "noto serif", "dejavu serif"),
    "monospace": (*_EQUIVALENTS[2], "menlo", "dejavu sans mono"),
}
_NEAREST = {"verdana": "dejavu sans", "georgia": "serif", "garamond": "serif"}
_MONOSPACED = ("mono", "courier", "consol", "code", "menlo")
_GUESSED_ADVANCE = 0.55  # em, for a character that no font has


@dataclass(frozen=True, eq=False)
class Face:
    family: str
    font: hb.Font
    weight: float
    italic: bool
    stretch: float

    def has(self, character: str) -> bool:
        return bool(self.font.get_nominal_glyph(ord(character)))


@dataclass(frozen=True, eq=False)
class Choice:
    """What a CSS list of families comes to on this machine."""

    face: Face | None
    names: tuple[str, ...]  # for the SVG, which may be shown on a machine with other fonts
    missing: str | None
    bold: bool
    italic: bool
    ascent: float  # em, from the top of a line that is 1.2 em high


def font_folders() -> list[str]:
    return [folder for folder in map(os.path.expanduser, FOLDERS) if Path(folder).is_dir()]


@cache
def installed() -> dict[str, list[Face]]:
    families: dict[str, list[Face]] = {}
    for folder in font_folders():
        for path in sorted(Path(folder).rglob("*.[oOtT][tT][fFcC]")):
            for face in _faces(path):
                families.setdefault(face.family.lower(), []).append(face)
    return families


def _faces(path: Path) -> Iterator[Face]:
    try:
        blob = hb.Blob.from_file_path(path)
    except hb.HarfBuzzError:  # a broken link, or a file that isn't ours to read
        return
    for index in range(hb.Face(blob).count):
        face, names, tags = hb.Face(blob, index), hb.OTNameIdPredefined, hb.StyleTag
        if family := face.get_name(names.TYPOGRAPHIC_FAMILY) or face.get_name(names.FONT_FAMILY):
            font = hb.Font(face)
            weight, italic, stretch = map(font.get_style_value, (tags.WEIGHT, tags.ITALIC, tags.WIDTH))
            yield Face(family, font, weight, bool(italic), stretch)


def _face(family: str, bold: bool, italic: bool) -> Face | None:
    def distance(face: Face) -> tuple[float, bool, float]:
        return abs(face.stretch - 100), face.italic != italic, abs(face.weight - (700 if bold else 400))

    return min(installed().get(family, ()), key=distance, default=None)


def _first(families: tuple[str, ...], bold: bool, italic: bool) -> Face | None:
    return next((face for family in families if (face := _face(family, bold, italic))), None)


def _alike(name: str) -> tuple[str, ...]:
    return name, *_GENERIC.get(name, ()), *(other for group in _EQUIVALENTS if name in group for other in group)


@lru_cache(maxsize=1024)
def choose(families: str, bold: bool, italic: bool) -> Choice:
    asked = [name for part in families.split(",") if (name := part.strip(" '\"").replace("\\", ""))] or ["Helvetica"]
    first = asked[0].lower()
    generic = "monospace" if any(word in first for word in _MONOSPACED) else "sans-serif"
    generic = "serif" if "serif" in (first, _NEAREST.get(first)) or first in _EQUIVALENTS[1] else generic
    face = _first(tuple(other for name in asked for other in _alike(name.lower())), bold, italic)
    missing = None if face else asked[0]
    face = face or _first((*_alike(_NEAREST.get(first, generic)), *_alike(generic), *installed()), bold, italic)
    names = (*([face.family] if face else []), *(name for name in asked[:1] if name not in _GENERIC), generic)
    ascent = 0.95
    if face:
        extents = face.font.get_font_extents("ltr")
        ascent = 0.6 + (extents.ascender + extents.descender) / 2 / face.font.face.upem
    return Choice(face, tuple(dict.fromkeys(names)), missing, bold, italic, ascent)


@cache
def _fallback_order() -> list[str]:
    """Plain sans-serif families first, since a label's other letters most likely come from one."""
    unusual = ("mono", "serif", "display", "math", "symbols", "last resort")
    return sorted(installed(), key=lambda name: (any(w in name for w in unusual), "noto sans" not in name, name))


@lru_cache(maxsize=65536)
def _fallback(character: str, bold: bool, italic: bool) -> Face | None:
    script = unicodedata.name(character, "?").split()[0].lower()
    order = sorted(_fallback_order(), key=lambda name: name != f"noto sans {script}")
    family = next((name for name in order if installed()[name][0].has(character)), "")
    return _face(family, bold, italic)


def by_face(text: str, choice: Choice) -> list[tuple[str, Face | None]]:
    """Splits text wherever another font has to take over. None marks characters that no font has."""
    if text.isascii():
        return [(text, choice.face)]
    previous = choice.face

    def face_for(character: str) -> Face | None:
        nonlocal previous
        attached = unicodedata.category(character) in ("Mn", "Mc", "Me", "Cf")
        same_script = character == " " or (character.isalpha() and not character.isascii())
        if not attached and not (same_script and previous and previous.has(character)):
            own = choice.face and choice.face.has(character)
            previous = choice.face if own else _fallback(character, choice.bold, choice.italic)
        return previous

    return [("".join(characters), face) for face, characters in groupby(text, face_for)]


@lru_cache(maxsize=65536)
def advance(text: str, face: Face | None) -> float:
    """The width of shaped text, in em."""
    if face is None:
        return len(text) * _GUESSED_ADVANCE
    buffer = hb.Buffer()
    buffer.add_str(text)
    buffer.guess_segment_properties()
    hb.shape(face.font, buffer)
    return float(sum(position.x_advance for position in buffer.glyph_positions or ()) / face.font.face.upem)
