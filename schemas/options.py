"""Settings as people give them, by name and in loose forms, turned into the exact forms that are stored."""

import os
import re
from collections.abc import Iterable, Mapping
from types import UnionType
from typing import Annotated, Any, Literal, NamedTuple, TypeVar, Union, get_args, get_origin

import msgspec
from msgspec import Meta

from inkreel.schemas.errors import InkreelError
from inkreel.schemas.fields import checked
from inkreel.schemas.forms import Setting
from inkreel.schemas.settings import EXTENSIONS, Format, OutputSettings, Sampling, Settings, Tracing

Value = str | float | bool | Iterable[Any] | None  # of a setting, in any of its forms. None stands for the default.
Kind = TypeVar("Kind", bound=Settings)

_WRAPPERS: tuple[object, ...] = (Annotated, Union, UnionType)
_NO_REAL_LIMIT = 2**31  # a bound this high only keeps a number storable, and is not worth telling anyone


class Option(NamedTuple):
    """One field of the settings, with all that its declaration says."""

    name: str
    kind: type[Settings]
    annotation: Any
    default: object
    setting: Setting
    plain_type: Any  # without its annotations, and without None
    bounds: Meta

    @property
    def choices(self) -> tuple[str, ...]:
        return get_args(self.plain_type) if get_origin(self.plain_type) is Literal else ()

    @property
    def least(self) -> float | None:
        return self.bounds.gt if self.bounds.ge is None else self.bounds.ge

    @property
    def most(self) -> float | None:
        return self.bounds.le if self.bounds.le is not None and self.bounds.le < _NO_REAL_LIMIT else None

    @property
    def unset(self) -> str:
        """What leaving it out means, if that is worth saying."""
        return self.setting.unset or str(self.default or "")

    @property
    def wanted(self) -> str:
        """Completes "Give …"."""
        if self.setting.form:
            return self.setting.form.wanted
        if self.choices:
            return f"one of {', '.join(self.choices)}"
        if self.plain_type is bool:
            return "true or false"
        number = "a whole number" if self.plain_type is int else "a number"
        if self.bounds.gt is not None:
            return f"{number} above {self.least:,}" + (f", up to {self.most:,}" if self.most else "")
        return f"{number} from {self.least:,}" + (f" to {self.most:,}" if self.most else "")

    def exact(self, value: object) -> Any:
        if hasattr(value, "tolist"):  # from NumPy
            value = value.tolist()
        try:
            return checked(self._read(value), self.annotation)
        except (InkreelError, ValueError, TypeError, AttributeError, ZeroDivisionError):
            message = f"{value!r:.200} is not a value for `{self.name}`."
            raise InkreelError("invalid", message, f"Give {self.wanted}.", self.name) from None

    def _read(self, value: object) -> object:
        if self.setting.form:
            return self.setting.form.read(value)
        if self.setting.bare and isinstance(value, bool):
            return self.setting.bare if value else self.default
        return self.plain_type(value) if isinstance(value, str) and self.plain_type in (int, float) else value


def _options_in(kind: type[Settings]) -> Iterable[Option]:
    defaults = msgspec.structs.asdict(kind())
    for name, annotation in kind.__annotations__.items():
        plain_type, notes = annotation, []
        while get_origin(plain_type) in _WRAPPERS:
            plain_type, *rest = get_args(plain_type)
            notes += rest
        setting = next(note for note in notes if isinstance(note, Setting))
        bounds = next((note for note in notes if isinstance(note, Meta)), Meta())
        yield Option(name, kind, annotation, defaults[name], setting, plain_type, bounds)


OPTIONS = {option.name: option for kind in (Sampling, Tracing, OutputSettings) for option in _options_in(kind)}


def options_of(*kinds: type[Settings]) -> list[Option]:
    return [option for kind in kinds for option in OPTIONS.values() if option.kind is kind]


def settings_of(kind: type[Kind], given: Mapping[str, object]) -> Kind:
    """Refuses any name that is not a field of `kind`."""
    _check_names(given, options_of(kind))
    return _taken(kind, given)


class Options(NamedTuple):
    sampling: Sampling
    tracing: Tracing
    writing: OutputSettings

    @classmethod
    def of(cls, /, **given: Value) -> "Options":
        """Each name is a field of one of the three."""
        _check_names(given, OPTIONS.values())
        return cls(_taken(Sampling, given), _taken(Tracing, given), _taken(OutputSettings, given))


def _check_names(given: Iterable[str], options: Iterable[Option]) -> None:
    known = [option.name for option in options]
    if (name := next((name for name in given if name not in known), None)) is not None:
        raise InkreelError("invalid", f"There is no setting named {name!r} here.", f"Use {', '.join(known)}.")


def _taken(kind: type[Kind], given: Mapping[str, object]) -> Kind:
    options = [OPTIONS[name] for name, value in given.items() if OPTIONS[name].kind is kind and value is not None]
    if not options:
        return kind()
    exact = {option.name: option.exact(given[option.name]) for option in options}
    try:
        settings = kind(**exact)
    except ValueError as error:
        raise _at_odds(str(error), exact) from None
    if isinstance(settings, OutputSettings):
        _check_format_takes(settings, options)
    return settings


def _at_odds(rule: str, given: Mapping[str, object]) -> InkreelError:
    """For a rule that a struct checks itself. The first setting that it mentions and that was given is at fault."""
    field = next((name for name in re.findall(r"`(\w+)`", rule) if name in given), None)
    return InkreelError("invalid", f"{rule[0].upper()}{rule[1:]}.", field=field)


def _check_format_takes(settings: OutputSettings, options: Iterable[Option]) -> None:
    for option in options:
        formats = option.setting.formats
        if formats and settings.format not in formats and getattr(settings, option.name) != option.default:
            others = (one for one in options_of(OutputSettings) if settings.format in one.setting.formats)
            instead = ", ".join(f"`{one.name}`" for one in others)
            message = f"`{option.name}` is for {', '.join(formats)}, and not for {settings.format}."
            remedy = f"Leave it out. That format takes {instead}." if instead else "Leave it out."
            raise InkreelError("invalid", message, remedy, option.name)


def format_of(path: str | os.PathLike[str]) -> Format:
    extension = os.path.splitext(path)[1].lower()  # noqa: PTH122
    formats = {known: name for name, known in EXTENSIONS.items()} | {"": "svg", ".htm": "html"}
    if extension not in formats:
        known = ", ".join(filter(None, EXTENSIONS.values()))
        remedy = f"Use one of {known}, or give `format`."
        raise InkreelError("invalid", f"No output format ends in {extension}.", remedy, "output")
    return formats[extension]
