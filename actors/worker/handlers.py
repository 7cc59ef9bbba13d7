"""A kind of work, and the function that does it."""

import importlib
import inspect
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, get_type_hints

import msgspec

from inkreel.schemas import limits
from inkreel.schemas.errors import InkreelError
from inkreel.schemas.fields import Name, checked
from inkreel.schemas.kinds import CATALOGUE

if TYPE_CHECKING:
    from inkreel.actors.worker.work import Work

Function = Callable[["Work", Any], object]


@dataclass(frozen=True)
class Handler:
    kind: str
    function: Function
    decoder: "msgspec.msgpack.Decoder[Any]"
    idempotent: bool
    stall_s: float | None

    def __call__(self, work: "Work", args: Any) -> object:
        return self.function(work, args)


def handler(kind: str, *, idempotent: bool = False, stall_s: float | None = None) -> Callable[[Function], Handler]:
    """Makes `function(work, args)` a task kind. If `args` is annotated, it is validated as that type.

    Only an idempotent kind is run again after a crash. With `stall_s`, a unit that goes that long without calling
    `work.check` or `work.progress` counts as wedged, and its worker is replaced.
    """

    def make(function: Function) -> Handler:
        _, args = inspect.signature(function).parameters
        decoder = msgspec.msgpack.Decoder(get_type_hints(function, include_extras=True).get(args, Any))
        return Handler(checked(kind, Name), function, decoder, idempotent, stall_s)

    return make


def built_in(kind: str) -> Callable[[Function], Handler]:
    return handler(kind, idempotent=True, stall_s=limits.STALL_S)


def load_handlers(name: str, folder: str | None) -> list[Handler]:
    """The handlers in a user's module, given by its name or its file's path as they were typed in `folder`."""
    base = Path(folder or ".").resolve()
    file = (base / name).resolve() if name.endswith(".py") else None
    sys.path.append(str(file.parent if file else base))  # last, so that the user's files shadow nothing
    try:
        module = importlib.import_module(file.stem if file else name)
    except Exception as error:
        raise _bad(name, f"can't be imported: {type(error).__name__}: {error}") from error
    if file and Path(module.__file__ or "") != file:
        raise _bad(name, "has the name of an installed module")
    handlers = [found for found in vars(module).values() if isinstance(found, Handler)]
    if not handlers:
        raise _bad(name, "defines no handler")
    if taken := [found.kind for found in handlers if found.kind in CATALOGUE]:
        raise _bad(name, f"redefines the built-in kind {taken[0]!r}")
    return handlers


def _bad(name: str, fault: str) -> InkreelError:
    return InkreelError("bad_handlers", f"The handlers module {name} {fault}.", "Correct the module or its name.")
