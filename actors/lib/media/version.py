"""Which code and libraries decode a clip. Imports none of them."""

from functools import cache
from importlib.metadata import version

from blake3 import blake3

from inkreel.actors.lib.jit.remembered import remembered_digest


@cache
def decoding_version() -> str:
    """While it stays the same, so do the pixels of every frame."""
    parts = remembered_digest("inkreel.actors.lib.media"), version("av"), version("pillow")
    return blake3(" ".join(parts).encode()).hexdigest()
