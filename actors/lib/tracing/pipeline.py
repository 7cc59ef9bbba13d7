"""The tracer's stages in order, and the function that draws each preset."""

from collections.abc import Callable
from importlib import import_module

from inkreel.actors.lib.drawing.model import Drawing
from inkreel.actors.lib.jit.compiled import Array, Check
from inkreel.actors.lib.tracing.adjusting import background_removed, narrow_removed
from inkreel.actors.lib.tracing.emit.shapes import shapes_of
from inkreel.actors.lib.tracing.outline.outlines import outline
from inkreel.actors.lib.tracing.paint.painting import paint
from inkreel.actors.lib.tracing.paint.palette import recolored
from inkreel.actors.lib.tracing.rebuild.restoring import in_palette, restored
from inkreel.actors.lib.tracing.rebuild.stage import rebuilt
from inkreel.actors.lib.tracing.segment.merging import segment
from inkreel.actors.lib.tracing.segment.stacking import arrange
from inkreel.actors.lib.tracing.subject import Subject, subject_of
from inkreel.schemas.settings import Preset, Tracing

Draw = Callable[[Subject], Drawing]


def trace(pixels: Array, settings: Tracing, palette: bytes = b"", check: Check = lambda: None) -> Drawing:
    """Draws an H×W×4 array of straight RGBA bytes.

    For a frame of a clip, `palette` is the packed `Scene` from its `Steadier`. `check` may raise to cancel.
    """
    return PRESETS[settings.preset](subject_of(pixels, settings, palette, check))


def draw_artwork(subject: Subject) -> Drawing:
    """Rebuilds a still of flat artwork. Whatever that declines is drawn region by region."""
    settings = subject.settings
    if subject.clip or subject.style().photographic:
        return draw_regions(subject)
    is_free = settings.layering == "stacked" and not settings.min_feature
    drawing = rebuilt(subject) if is_free else None
    if drawing and settings.palette:
        drawing = in_palette(drawing, settings.palette)
    is_restricted = not is_free or settings.colors or settings.palette
    return drawing or draw_regions(restored(subject) if is_restricted else subject)


def draw_regions(subject: Subject) -> Drawing:
    """Draws artwork or a photograph as filled shapes."""
    pixels, settings, style, check = subject.premultiplied, subject.settings, subject.style(), subject.check
    partition = segment(pixels, style, check)
    regions = paint(pixels, partition, style, check)
    regions = background_removed(regions, subject)
    regions = recolored(regions, settings, subject.scene)
    regions, pixels = narrow_removed(regions, subject)
    stack = arrange(regions)
    outlines = outline(pixels, stack, style, check)
    shapes = shapes_of(outlines, stack, style, check)
    return Drawing(*subject.size, style.scale, shapes)


def _on_first_use(module: str) -> Draw:
    """The `draw` of a module in `presets`. Importing them all would load SciPy into every tracer."""

    def draw(subject: Subject) -> Drawing:
        drawing: Drawing = import_module(f"inkreel.actors.lib.tracing.presets.{module}").draw(subject)
        return drawing

    return draw


PRESETS: dict[Preset, Draw] = {
    "auto": draw_artwork,
    "illustration": draw_artwork,
    "logo": draw_artwork,
    "photo": draw_regions,
    "lineart": _on_first_use("lineart"),
    "centerline": _on_first_use("centerline"),
    "pixel": _on_first_use("pixel"),
    "cut": _on_first_use("cut"),
}
