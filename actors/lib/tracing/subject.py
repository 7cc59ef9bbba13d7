"""A picture together with all that decides how it is traced."""

from typing import NamedTuple

from inkreel.actors.lib.jit.compiled import Array, Check
from inkreel.actors.lib.tracing.dither.removing import DitherRemover
from inkreel.actors.lib.tracing.look import look_of
from inkreel.actors.lib.tracing.scene import Scene
from inkreel.actors.lib.tracing.tones import premultiplied
from inkreel.actors.lib.tracing.tuning import Style, slack_of, style_of
from inkreel.schemas.settings import Tracing


class Subject(NamedTuple):
    pixels: Array  # H×W×4 bytes of straight RGBA
    premultiplied: Array  # the same as H×W 32-bit pixels, which is how kernels take them
    settings: Tracing
    scene: Scene
    clip: bool  # whether the picture is a frame of a clip
    check: Check

    @property
    def size(self) -> tuple[int, int]:
        """The width and height in pixels."""
        return self.pixels.shape[1], self.pixels.shape[0]

    @property
    def slack(self) -> float:
        return slack_of(self.settings)

    def style(self) -> Style:
        return style_of(self.settings, self.scene.look, self.size[0] * self.size[1], self.clip)


def subject_of(pixels: Array, settings: Tracing, packed_scene: bytes, check: Check) -> Subject:
    """A frame of a clip comes with its scene. A still has none, and is a scene of its own."""
    dither = DitherRemover(settings)
    pixels = pixels if packed_scene else dither.step(pixels)  # a clip's frames have been through the steadier's
    packed = premultiplied(pixels)
    scene = Scene.unpack(packed_scene) if packed_scene else Scene(dither.judged(look_of(packed)))
    return Subject(pixels, packed, settings, scene, bool(packed_scene), check)
