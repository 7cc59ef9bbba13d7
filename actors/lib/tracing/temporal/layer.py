"""Pixels that are traced in one go, under a key that stands for all that the trace depends on."""

from typing import NamedTuple

import msgspec
import numpy as np
from blake3 import blake3
from numpy.typing import NDArray

from inkreel.actors.lib.media.geometry import Pixels
from inkreel.actors.lib.tracing.version import ALGORITHM
from inkreel.schemas.settings import Tracing

Probes = tuple[NDArray[np.float64], NDArray[np.float64]]  # see `Backdrop.matched`


class Place(NamedTuple):
    """Where a patch lies, and the size of its frame."""

    left: int
    top: int
    width: int
    height: int


class Layer(NamedTuple):
    key: str
    pixels: Pixels
    palette: bytes
    place: Place | None = None  # of a patch
    probes: Probes | None = None  # of one that is to be matched to its backdrop


def key_of(pixels: Pixels, palette: bytes, tracing: Tracing, place: Place | None = None) -> str:
    settings = msgspec.msgpack.encode((ALGORITHM, tracing, pixels.shape, palette, place))
    return blake3(settings).update(pixels.data.cast("B")).hexdigest()
