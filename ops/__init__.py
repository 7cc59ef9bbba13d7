"""What programs import. Each name is loaded on first use, so that the command line starts quickly."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from inkreel.actors.worker.handlers import handler as handler
    from inkreel.actors.worker.work import Work as Work
    from inkreel.ops.client import Client as Client
    from inkreel.ops.in_process import vectorize as vectorize
    from inkreel.schemas.errors import InkreelError as InkreelError

    __version__: str

_HOMES = {
    "Client": "ops.client",
    "InkreelError": "schemas.errors",
    "Work": "actors.worker.work",
    "handler": "actors.worker.handlers",
    "vectorize": "ops.in_process",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> object:
    if name == "__version__":
        return import_module("importlib.metadata").version("inkreel")
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"inkreel.{_HOMES[name]}"), name)
