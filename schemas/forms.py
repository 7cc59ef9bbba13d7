"""How a setting is described to people, and the loose forms in which they may give its value."""

import re
from collections.abc import Callable, Iterable, Mapping
from fractions import Fraction
from typing import Any, Literal, NamedTuple

from inkreel.schemas import limits


class Form(NamedTuple):
    """A way of writing values. Plain numbers, choices and flags need none, because their type says it all."""

    read: Callable[[Any], object]  # gives the exact form, or raises an error of a built-in kind
    wanted: str  # completes "Give …"
    metavar: str
    json_type: object = str  # what a program is told to send
    example: str = ""  # shows in an empty control
    repeatable: bool = False  # on the command line, where the values are then joined with commas


class Setting(NamedTuple):
    """Annotates a field in `schemas.settings`. Every front end builds its option from this and the field's type."""

    title: str  # labels the page's control
    help: str
    group: Literal["Look", "Pixels", "Clip", "Output"]
    form: Form | None = None
    metavar: str = "N"  # of a plain number
    unset: str = ""  # what leaving it out means, where the default value does not say
    titles: Mapping[str, str] = {}  # of the choices whose names don't read well
    bare: str | None = None  # the choice that True, or the option without a value, stands for
    formats: tuple[str, ...] = ()  # the only output formats that take it
    per_file: bool = False  # its value makes sense for one input only


def _exact(value: object) -> str:
    """From 1.5, "2s", "30000/1001" or "1:05.2"."""
    text = str(value).strip().removesuffix("s")
    if len(text) > 40 or text.startswith("-") or re.search(r"[eE][-+]?\d{3}", text):
        raise ValueError
    seconds = Fraction(0)
    for part in text.split(":"):
        seconds = 60 * seconds + Fraction(part)
    return str(seconds.limit_denominator(10**9))


def _rate(value: object) -> str:
    if (rate := _exact(value)) == "0":
        raise ValueError
    return rate


def _items(value: object) -> list[Any]:
    if isinstance(value, str):
        return re.findall(r"[^\s,;]+", value)
    return list(value) if isinstance(value, Iterable) else [value]


def _palette(value: str | Iterable[str | Iterable[int]]) -> tuple[str, ...]:
    from inkreel.schemas.palettes import color_of, typed_colors

    if not isinstance(value, str):
        colors = [color_of(one) if isinstance(one, str) else "#" + bytes(list(one)[:3]).hex() for one in value]
    elif not (colors := typed_colors(value)):
        raise ValueError
    return tuple(dict.fromkeys(colors))


def _length(value: object) -> str:
    text = str(value).replace(" ", "").lower()
    return text if text[-1:].isalpha() else f"{text}px"


def _feature(value: object) -> float | str:
    """Pixels are stored as a number."""
    length = _length(value)
    return float(length.removesuffix("px")) if length.endswith("px") else length


def _color_changes(value: str | Iterable[str] | Mapping[str, str | None]) -> list[str]:
    """From "red=#08f, white=none", a list of such pairs, or a mapping. A colour may be given only one new one."""
    from inkreel.schemas.palettes import color_of

    if isinstance(value, Mapping):
        value = [f"{old}={new}" for old, new in value.items()]
    text = re.sub(r"\s*=\s*", "=", value if isinstance(value, str) else ",".join(value))
    changes: dict[str, str] = {}
    for old, new in (pair.split("=") for pair in re.findall(r"(?:\([^()]*\)|[^\s,;])+", text)):
        new = "none" if new.lower() in ("none", "transparent") else color_of(new)
        if changes.setdefault(color_of(old), new) != new:
            raise ValueError
    return [f"{old}={new}" for old, new in changes.items()]


def _pixel_size(value: object) -> object:
    """From 1920, "1920x1080" or a standard's name, such as "1080p"."""
    if not isinstance(value, str):
        return value
    text = value.strip().lower().removesuffix("px")
    if text.endswith(("p", "k")):
        return text
    sides = [int(side) for side in re.split("[x×]", text, maxsplit=1)]
    return sides if len(sides) == 2 else sides[0]


def _byte_count(value: object) -> int:
    """A kB is 1,000 bytes, and a KiB 1,024."""
    match = re.fullmatch(r"([\d.]+) ?(?:([kmg])(i?))?b?", str(value).strip().lower())
    if not match:
        raise ValueError
    number, prefix, binary = match.groups()
    return int(Fraction(number) * (1024 if binary else 1000) ** " kmg".index(prefix or " "))


TIME = Form(_exact, "seconds, such as 1.5 or 1:05.2", "S", float | str)
RATE = Form(_rate, "a rate above 0, such as 12, 29.97 or 30000/1001", "F", float | str)
TIMES = Form(
    lambda value: [_exact(item) for item in _items(value)],
    "up to 10,000 times, such as 0,1.5,1:05",
    "T,T…",
    float | list[float | str],
    "0, 1.5, 1:05",
    repeatable=True,
)
RECTANGLE = Form(
    lambda value: [int(item) for item in _items(value)],
    "X,Y,W,H in whole pixels, such as 0,0,640,480",
    "X,Y,W,H",
    tuple[int, int, int, int],
    "x, y, w, h",
)
COLORS = Form(
    _palette, f"up to {limits.MAX_COLORS} CSS colours, such as '#fff,navy'", "COLORS", list[str], "#fff, navy"
)
LENGTH = Form(_length, "a length in px, mm, cm, in or pt, such as 80mm or 8.5cm", "LENGTH", example="80mm")
FEATURE = Form(
    _feature,
    f"up to {limits.MAX_FEATURE_PX:,} pixels, or a length such as 1mm or 0.04in",
    "LENGTH",
    float | str,
    "3, 1mm",
)
COLOR_CHANGES = Form(
    _color_changes,
    "FROM=TO in CSS colours, with one TO for each FROM, such as '#d02020=navy' or white=none",
    "FROM=TO",
    list[str],
    "red=navy, white=none",
    repeatable=True,
)
PIXEL_SIZE = Form(
    _pixel_size,
    "the longer side, a box or a standard, such as 1280, 1920x1080, 1080p or 4k",
    "SIZE",
    int | str,
    "1080p",
)
BYTE_COUNT = Form(_byte_count, "a size of at most 2GB, such as 800kB or 1.5MB", "SIZE", int | str, "500kB")
