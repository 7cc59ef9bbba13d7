"""Settings as people give them, by name and in loose forms, turned into the exact forms that are stored."""

import os
import re
from collections.abc import Callable, Iterable
from fractions import Fraction
from typing import Any, NamedTuple, get_args

from inkreel.schemas.errors import InkreelError
from inkreel.schemas.fields import checked, invalid
from inkreel.schemas.settings import EXTENSIONS, Format, Sampling, Standard, Tracing, Writing


class Options(NamedTuple):
    sampling: Sampling
    tracing: Tracing
    writing: Writing

    @classmethod
    def of(cls, /, **named: Any) -> "Options":
        """Each name is a field of one of the three. None stands for the default."""
        given = {}
        for name, value in named.items():
            if not any(name in kind.__struct_fields__ for kind in (Sampling, Tracing, Writing)):
                raise invalid(f"there is no setting named {name!r}")
            try:
                if value is not None:
                    given[name] = _LOOSE[name](value) if name in _LOOSE else value
            except (ValueError, TypeError, ZeroDivisionError):
                raise invalid(f"{value!r} is not a value for {name}") from None

        def take(kind: Any) -> Any:
            fields = {name: given[name] for name in kind.__struct_fields__ if name in given}
            return checked(fields, kind) if fields else kind()

        return cls(take(Sampling), take(Tracing), take(Writing))


def format_of(path: str | os.PathLike[str]) -> Format:
    extension = os.path.splitext(path)[1].lower()  # noqa: PTH122
    formats: dict[str, Format] = {known: name for name, known in EXTENSIONS.items()} | {"": "svg", ".htm": "html"}
    if extension not in formats:
        known = ", ".join(filter(None, EXTENSIONS.values()))
        raise InkreelError("invalid", f"No output format ends in {extension}.", f"Use one of {known}, or --format.")
    return formats[extension]


def _exact(value: object) -> str:
    """From 1.5, "30000/1001" or "1:05.2"."""
    text = str(value).strip()
    if len(text) > 40 or text.startswith("-") or re.search(r"[eE][-+]?\d{3}", text):
        raise ValueError
    seconds = Fraction(0)
    for part in text.split(":"):
        seconds = 60 * seconds + Fraction(part)
    return str(seconds.limit_denominator(10**9))


def _items(value: str | Iterable[Any]) -> list[Any]:
    return re.findall(r"[^\s,;]+", value) if isinstance(value, str) else list(value)


def _palette(value: str | Iterable[str]) -> tuple[str, ...]:
    from PIL.ImageColor import getrgb

    names = re.findall(r"\w+\([^)]*\)|[^\s,;]+", value) if isinstance(value, str) else value
    if isinstance(value, str) and not names:
        raise ValueError
    colors = (getrgb(f"#{name}" if re.fullmatch(r"([0-9a-fA-F]{3}){1,2}", name) else name) for name in names)
    return tuple(dict.fromkeys("#" + bytes(color[:3]).hex() for color in colors))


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


_LOOSE: dict[str, Callable[[Any], object]] = {
    "start": _exact,
    "end": _exact,
    "fps": _exact,
    "at": lambda value: [_exact(item) for item in _items(value)],
    "crop": lambda value: [int(item) for item in _items(value)],
    "palette": _palette,
    "remove_background": lambda value: {True: "border", False: "none"}.get(value, value),
    "width": _length,
    "size": _video_size,
    "max_bytes": _byte_count,
}
