"""A picture together with all that decides how it is traced."""

from typing import NamedTuple

from inkreel.actors.lib.jit.compiled import Array, Check
from inkreel.actors.lib.tracing.scene import Scene
from inkreel.actors.lib.tracing.tuning import Style, style_of
from inkreel.schemas.settings import Tracing


class Subject(NamedTuple):
    pixels: Array  # H×W×4 straight RGBA
    settings: Tracing
    scene: Scene
    clip: bool
    check: Check

    @property
    def size(self) -> tuple[int, int]:
        return self.pixels.shape[1], self.pixels.shape[0]

    @property
    def slack(self) -> float:
        """From 2 at the least detail to a half at the most."""
        return float(2 ** (1 - 2 * self.settings.detail))

    def style(self) -> Style:
        """That of flat artwork, whatever the picture looks like."""
        return style_of(self.settings, self.scene.look, self.size[0] * self.size[1], self.clip)
