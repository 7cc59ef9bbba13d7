"""Benchmarks. A case is a function that takes a `Bench` and yields `Figure`s."""

from collections.abc import Callable, Iterable
from importlib import import_module
from typing import TYPE_CHECKING, cast

if TYPE_CHECKING:
    from inkreel.ops.bench.bench import Bench
    from inkreel.ops.bench.figures import Figure

    Case = Callable[[Bench], Iterable[Figure]]

# A case's name, and the module in this package that defines it under that name, with _ for -.
CASES = {
    "animations": "exports",
    "print-formats": "exports",
    "still-area": "exports",
    "rebuilding": "features",
    "cut-and-plot": "features",
    "workshop": "features",
    "recolouring": "features",
    "native-shapes": "features",
    "selections": "features",
    "lottie": "features",
    "commit": "commits",
    "throughput": "tasks",
    "latency": "tasks",
    "cancel": "control",
    "status": "control",
    "icon": "start_up",
    "first-trace": "start_up",
    "long-log": "start_up",
    "lineart": "ink",
    "memory": "sizes",
    "photo": "sizes",
    "noise": "sizes",
    "film": "sizes",
    "large-cut": "sizes",
    "long-clip": "sizes",
    "interfaces": "interfaces",
    "subscribers": "bridge",
    "upload": "bridge",
    "preview": "page",
    "panel": "page",
    "dask": "scale",
    "serial": "scale",
}


def case(name: str) -> "Case":
    return cast("Case", getattr(import_module(f"{__name__}.{CASES[name]}"), name.replace("-", "_")))
