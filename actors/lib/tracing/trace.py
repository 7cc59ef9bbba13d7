"""Pixels to regions to outlines to a drawing."""

import msgspec
import numpy as np

from inkreel.actors.lib.drawing.model import Drawing
from inkreel.actors.lib.tracing import version
from inkreel.actors.lib.tracing.color import premultiplied
from inkreel.actors.lib.tracing.compiled import Array, Check
from inkreel.actors.lib.tracing.modes import MODES, Subject, trace_in_mode
from inkreel.actors.lib.tracing.palette import choose_colors, limited, most_used, parse_colors
from inkreel.actors.lib.tracing.parts import Parts, without_small
from inkreel.actors.lib.tracing.regions import arrange
from inkreel.actors.lib.tracing.segmenting import segment
from inkreel.actors.lib.tracing.shapes import shapes_of
from inkreel.actors.lib.tracing.steady import Palette, Steadier
from inkreel.actors.lib.tracing.style import Look, Style, look_of, style_of
from inkreel.eventlog.files import locked
from inkreel.schemas.settings import Tracing

_OPAQUE = np.array([0, 0, 0, 255], np.uint8)


def trace(pixels: Array, settings: Tracing, palette: bytes = b"", check: Check = lambda: None) -> Drawing:
    """`pixels` are H×W×4 straight RGBA. `palette` comes from a clip's `Steadier`; a still chooses its own."""
    height, width = pixels.shape[:2]
    packed = premultiplied(pixels)
    scene = Palette.unpack(palette) if palette else Palette(look_of(packed))
    if settings.preset in MODES:
        return trace_in_mode(Subject(pixels, settings, scene, bool(palette), check))
    style = style_of(settings, scene.look, width * height, clip=bool(palette))
    parts = recolored(foreground(packed, style, settings, scene, check), settings, scene)
    if settings.min_feature:
        from inkreel.actors.lib.tracing.modes.necks import opened  # its kernels are compiled on first use

        parts, packed = opened(parts, packed, settings.min_feature, check)
        parts = without_small(parts, settings.min_feature, check)
    check()
    shapes = shapes_of(packed, arrange(parts), style, settings.layering == "stacked", check)
    return Drawing(width, height, style.scale, shapes)


def foreground(pixels: Array, style: Style, settings: Tracing, scene: Palette, check: Check) -> Parts:
    parts = segment(pixels, style, check)
    if settings.remove_background == "none":
        return parts
    from inkreel.actors.lib.tracing.modes.background import without_background  # loads SciPy

    return without_background(parts, pixels, settings.remove_background == "all", scene.look.noisy, check)


def recolored(parts: Parts, settings: Tracing, scene: Palette) -> Parts:
    """In the colours that the settings allow."""
    if settings.palette:
        parts = limited(parts, parse_colors(settings.palette))
        if settings.colors:
            parts = limited(parts, most_used(parts, settings.colors))
    elif settings.colors:
        colors = np.array(scene.colors, np.uint32)
        parts = limited(
            parts, colors if scene.colors else choose_colors(parts.colors, np.sqrt(parts.areas), settings.colors)
        )
    return parts


def warm_up() -> None:
    """Loads every kernel, compiling those that are not on disk. One process compiles while the others wait."""
    with locked(version.writable_folder("warming"), shared=version.is_compiled()):
        sample = np.zeros((48, 48, 4), np.uint8)
        sample[4:44, 4:44] = 255
        sample[4:44, 4:44, 0] = np.arange(40) * 6
        sample[8:16, 8:16, 1] = 0
        sample[:, :2] = 160
        steadier = Steadier(Tracing(colors=2))
        for frame in (sample, sample[::-1].copy()):
            pixels, palette = steadier.step(frame)
            trace(pixels, Tracing(), palette)
        trace(sample, Tracing(), msgspec.msgpack.encode(Palette(Look(photographic=False, noisy=True))))
        speckled = premultiplied(np.random.default_rng(0).integers(0, 256, sample.shape, np.uint8) | _OPAQUE)
        style = style_of(Tracing(), Look(photographic=True, noisy=True), 1_000_000, clip=True)
        shapes_of(speckled, arrange(segment(speckled, style, lambda: None)), style, True, lambda: None)
        if not version.is_compiled():  # a full cache may be read-only
            version.compiled_mark().touch()
