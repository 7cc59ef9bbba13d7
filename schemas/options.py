"""Settings as people give them, by name and in loose forms, turned into the exact forms that are stored."""

import os
import re
from collections.abc import Callable, Iterable
from fractions import Fraction
from typing import Any, NamedTuple, get_args

from inkreel.schemas import limits
from inkreel.schemas.errors import InkreelError
from inkreel.schemas.fields import checked
from inkreel.schemas.settings import EXTENSIONS, Format, OutputSettings, Preset, Sampling, Standard, Tracing


class Options(NamedTuple):
    sampling: Sampling
    tracing: Tracing
    writing: OutputSettings

    @classmethod
    def of(cls, /, **named: Any) -> "Options":
        """Each name is a field of one of the three. None stands for the default."""
        given = {}
        for name, value in named.items():
            if name not in _TYPES:
                raise InkreelError("invalid", f"There is no setting named {name!r}.", f"Use {', '.join(_TYPES)}.")
            if value is not None:
                given[name] = _stored_form(name, value)

        def take(kind: Any) -> Any:
            fields = {name: given[name] for name in kind.__struct_fields__ if name in given}
            return checked(fields, kind) if fields else kind()

        return cls(take(Sampling), take(Tracing), take(OutputSettings))


_TYPES = {name: hint for kind in (Sampling, Tracing, OutputSettings) for name, hint in kind.__annotations__.items()}


def _stored_form(name: str, value: object) -> object:
    if hasattr(value, "tolist"):  # from NumPy
        value = value.tolist()
    if name not in _FORMS:
        return value
    read, wanted = _FORMS[name]
    try:
        return checked(read(value), _TYPES[name])
    except (InkreelError, ValueError, TypeError, AttributeError, ZeroDivisionError):
        raise InkreelError("invalid", f"{value!r:.200} is not a value for {name}.", f"Give {wanted}.") from None


def format_of(path: str | os.PathLike[str]) -> Format:
    extension = os.path.splitext(path)[1].lower()  # noqa: PTH122
    formats: dict[str, Format] = {known: name for name, known in EXTENSIONS.items()} | {"": "svg", ".htm": "html"}
    if extension not in formats:
        known = ", ".join(filter(None, EXTENSIONS.values()))
        raise InkreelError("invalid", f"No output format ends in {extension}.", f"Use one of {known}, or --format.")
    return formats[extension]


def _exact(value: object) -> str:
    """From 1.5, "2s", "30000/1001" or "1:05.2"."""
    text = str(value).strip().removesuffix("s")
    if len(text) > 40 or text.startswith("-") or re.search(r"[eE][-+]?\d{3}", text):
        raise ValueError
    seconds = Fraction(0)
    for part in text.split(":"):
        seconds = 60 * seconds + Fraction(part)
    return str(seconds.limit_denominator(10**9))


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


def _video_size(value: object) -> object:
    """From 1920, "1920x1080" or "1080p"."""
    if not isinstance(value, str):
        return value
    text = value.strip().lower().removesuffix("px")
    if text in get_args(Standard):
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


_TIME = "seconds, such as 1.5 or 1:05.2"
# How each is read, and what to tell someone whose value can't be.
_FORMS: dict[str, tuple[Callable[[Any], object], str]] = {
    "start": (_exact, _TIME),
    "end": (_exact, _TIME),
    "fps": (_exact, "a rate, such as 12, 29.97 or 30000/1001"),
    "at": (lambda value: [_exact(item) for item in _items(value)], "up to 10,000 times, such as 0,1.5,1:05"),
    "crop": (lambda value: [int(item) for item in _items(value)], "X,Y,W,H in whole pixels, such as 0,0,640,480"),
    "palette": (_palette, f"up to {limits.MAX_COLORS} CSS colours, such as '#fff,navy'"),
    "preset": (lambda value: value, f"one of {', '.join(get_args(Preset))}"),
    "format": (lambda value: value, f"one of {', '.join(EXTENSIONS)}"),
    "detail": (lambda value: value, "a number from 0 to 1"),
    "remove_background": (lambda value: {True: "border", False: "none"}.get(value, value), "border, all or none"),
    "width": (_length, "a length in px, mm, cm, in or pt, such as 80mm or 8.5cm"),
    "size": (_video_size, "the longer side, a box or a standard, such as 1280, 1920x1080, 1080p or 4k"),
    "max_bytes": (_byte_count, "a size of at most 2GB, such as 800kB or 1.5MB"),
}
