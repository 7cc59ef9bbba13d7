"""Which tracer this is, and whether its kernels are compiled. Imports neither Numba nor NumPy."""

from pathlib import Path

from inkreel.actors.lib.jit.cache import cache_folder
from inkreel.actors.lib.jit.remembered import remembered_digest

ALGORITHM = "1." + remembered_digest("inkreel.actors.lib.tracing")


def compiled_mark() -> Path:
    """The file that `warm_up` leaves once it has compiled this tracer's kernels."""
    return cache_folder() / f"compiled-{ALGORITHM}"


def is_compiled() -> bool:
    """False when the next `warm_up` may spend tens of seconds compiling."""
    return compiled_mark().exists()
