"""Pixels to regions to outlines to a drawing."""

from collections.abc import Callable
from importlib import import_module

from inkreel.actors.lib.drawing.model import Drawing
from inkreel.actors.lib.jit.compiled import Array, Check
from inkreel.actors.lib.tracing import presets
from inkreel.actors.lib.tracing.emit.shapes import shapes_of
from inkreel.actors.lib.tracing.look import look_of
from inkreel.actors.lib.tracing.paint.painting import foreground
from inkreel.actors.lib.tracing.paint.palette import recolored
from inkreel.actors.lib.tracing.presets import SPECIAL_PRESETS
from inkreel.actors.lib.tracing.scene import Scene
from inkreel.actors.lib.tracing.segment.segmentation import without_small
from inkreel.actors.lib.tracing.segment.stacking import arrange
from inkreel.actors.lib.tracing.subject import Subject
from inkreel.actors.lib.tracing.tones import premultiplied
from inkreel.actors.lib.tracing.tuning import style_of
from inkreel.schemas.settings import Tracing


def trace(pixels: Array, settings: Tracing, palette: bytes = b"", check: Check = lambda: None) -> Drawing:
    """`pixels` are H×W×4 straight RGBA. `palette` comes from a clip's `Steadier`; a still chooses its own."""
    height, width = pixels.shape[:2]
    packed = premultiplied(pixels)
    scene = Scene.unpack(palette) if palette else Scene(look_of(packed))
    if settings.preset in SPECIAL_PRESETS:
        draw: Callable[[Subject], Drawing] = import_module(f"{presets.__name__}.{settings.preset}").draw
        return draw(Subject(pixels, settings, scene, bool(palette), check))
    style = style_of(settings, scene.look, width * height, clip=bool(palette))
    parts = recolored(foreground(packed, style, settings, scene, check), settings, scene)
    if settings.min_feature:
        from inkreel.actors.lib.tracing.segment.necks import opened  # its kernels are compiled on first use

        parts, packed = opened(parts, packed, settings.min_feature, check)
        parts = without_small(parts, settings.min_feature, check)
    check()
    shapes = shapes_of(packed, arrange(parts), style, settings.layering == "stacked", check)
    return Drawing(width, height, style.scale, shapes)
