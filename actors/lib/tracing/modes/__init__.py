"""The presets that take a road of their own. Each is the module of its name, loaded and compiled on first use."""

from collections.abc import Callable
from importlib import import_module
from typing import NamedTuple

from inkreel.actors.lib.drawing.model import Drawing
from inkreel.actors.lib.tracing.compiled import Array, Check
from inkreel.actors.lib.tracing.steady import Palette
from inkreel.actors.lib.tracing.style import Style, style_of
from inkreel.schemas.settings import Tracing

MODES = ("lineart", "pixel", "centerline", "cut")


class Subject(NamedTuple):
    pixels: Array  # H×W×4 straight RGBA
    settings: Tracing
    scene: Palette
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


def trace_in_mode(subject: Subject) -> Drawing:
    draw: Callable[[Subject], Drawing] = import_module(f"{__name__}.{subject.settings.preset}").draw
    return draw(subject)
