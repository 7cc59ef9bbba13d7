"""Turning, cropping and scaling."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from inkreel.schemas.errors import InkreelError
from inkreel.schemas.settings import Sampling

Pixels = NDArray[np.uint8]  # height × width × RGBA; sRGB, straight alpha
Size = tuple[int, int]  # width, height
Blocks = NDArray[np.bool_]  # one for each square of BLOCK_PX

BLOCK_PX = 16


@dataclass(frozen=True)
class Orientation:
    """How stored pixels become upright: swap the axes first, then mirror."""

    swap: bool = False
    mirror_x: bool = False
    mirror_y: bool = False

    @classmethod
    def of_exif(cls, value: object) -> "Orientation":
        return cls(value in (5, 6, 7, 8), value in (2, 3, 6, 7), value in (3, 4, 7, 8))

    @classmethod
    def of_matrix(cls, a: int, b: int, c: int, d: int) -> "Orientation":
        """The nearest quarter turn to a display matrix, which shows (x, y) at (ax + cy, bx + dy)."""
        return cls(True, c < 0, b < 0) if abs(b) > abs(a) else cls(False, a < 0, d < 0)

    def turn(self, size: Size) -> Size:
        return (size[1], size[0]) if self.swap else size

    def stored_view(self, upright: Pixels) -> NDArray[np.uint32]:
        """`upright`, addressed as the file stores it. Whole pixels copy several times faster than bytes."""
        view = upright.view(np.uint32)[:: -1 if self.mirror_y else 1, :: -1 if self.mirror_x else 1, 0]
        return view.T if self.swap else view

    def apply(self, stored: Pixels) -> Pixels:
        if self == Orientation():
            return np.ascontiguousarray(stored)
        upright = blank(self.turn(size_of(stored)))
        self.stored_view(upright)[:] = stored.view(np.uint32)[..., 0]
        return upright


@dataclass(frozen=True)
class Window:
    """The part of the displayed picture that is wanted, and the size to give it."""

    display: Size
    box: tuple[int, int, int, int]  # left, top, right, bottom
    size: Size

    @classmethod
    def of(cls, display: Size, sampling: Sampling) -> "Window":
        left, top, width, height = sampling.crop or (0, 0, *display)
        if left + width > display[0] or top + height > display[1]:
            raise InkreelError(
                "crop_outside",
                f"The crop of {width}×{height} at {left},{top} reaches outside the {display[0]}×{display[1]} picture.",
                "Give a `crop` that lies inside it.",
            )
        longer = max(width, height)
        size = scaled((width, height), min(longer, sampling.max_size or longer))
        return cls(display, (left, top, left + width, top + height), size)

    @property
    def is_cropped(self) -> bool:
        return self.box != (0, 0, *self.display)

    def cut(self, displayed: Pixels) -> Pixels:
        left, top, right, bottom = self.box
        return resized(np.ascontiguousarray(displayed[top:bottom, left:right]), self.size)


def resized(pixels: Pixels, size: Size) -> Pixels:
    if size_of(pixels) == size:
        return pixels
    # Pillow weighs by alpha, so hidden colour stays hidden. Hamming has no halos for the tracer to outline.
    return np.array(Image.fromarray(pixels).resize(size, Image.Resampling.HAMMING))


def scaled(size: Size, longer_side: int) -> Size:
    factor = longer_side / max(size)
    return max(1, round(size[0] * factor)), max(1, round(size[1] * factor))


def size_of(pixels: Pixels) -> Size:
    return pixels.shape[1], pixels.shape[0]


def blank(size: Size) -> Pixels:
    return np.zeros((size[1], size[0], 4), np.uint8)


def all_blocks(size: Size) -> Blocks:
    return np.ones((-(-size[1] // BLOCK_PX), -(-size[0] // BLOCK_PX)), bool)
