"""Which tracer this is. Imports neither Numba nor NumPy."""

from inkreel.actors.lib.jit.remembered import remembered_digest

ALGORITHM = "1." + remembered_digest("inkreel.actors.lib.tracing")
