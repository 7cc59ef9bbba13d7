"""Pixels to regions to outlines to a drawing."""

import fcntl

import numpy as np

from inkreel.actors.lib.drawing.model import Drawing, Shape
from inkreel.actors.lib.tracing import version
from inkreel.actors.lib.tracing.color import colors_of, premultiplied
from inkreel.actors.lib.tracing.compiled import Array, Check
from inkreel.actors.lib.tracing.graph import graph_of
from inkreel.actors.lib.tracing.links import link_pixels
from inkreel.actors.lib.tracing.merging import merge
from inkreel.actors.lib.tracing.outlines import outline
from inkreel.actors.lib.tracing.paths import write_paths
from inkreel.actors.lib.tracing.regions import Regions, arrange
from inkreel.actors.lib.tracing.runs import renamed, runs_of_links
from inkreel.actors.lib.tracing.steady import Steadier
from inkreel.actors.lib.tracing.style import Style, style_of
from inkreel.schemas.settings import Tracing


def trace(pixels: Array, settings: Tracing, palette: bytes = b"", check: Check = lambda: None) -> Drawing:
    """`pixels` are H×W×4 straight RGBA. `palette` comes from a clip's `Steadier`; a still chooses its own."""
    height, width = pixels.shape[:2]
    packed = premultiplied(pixels)
    style = style_of(settings, width, height)
    regions = segment(packed, style, check)
    return Drawing(width, height, style.scale, shapes_of(packed, regions, style, settings.layering == "stacked", check))


def segment(pixels: Array, style: Style, check: Check) -> Regions:
    links = link_pixels(pixels, style.step, (style.price * 12) ** 0.5)
    runs, count = runs_of_links(links, pixels.shape[1])
    graph, names = merge(graph_of(pixels, links, runs, count), style.price, style.masking, check)
    return arrange(renamed(runs, names), colors_of(graph.parts[:, :4]))


def shapes_of(pixels: Array, regions: Regions, style: Style, stacked: bool, check: Check) -> tuple[Shape, ...]:
    shapes: list[Shape] = []
    for batch in outline(pixels, regions, style.tolerance, stacked, check):
        paths = write_paths(batch.pieces, batch.ends, style.scale)
        shapes += [shape for shape in map(Shape, paths, regions.colors[batch.regions].tolist()) if shape.path]
    return tuple(shapes)


def warm_up() -> None:
    """Loads every kernel, compiling those that are not on disk. One process compiles while the others wait."""
    version.cache_folder().mkdir(parents=True, exist_ok=True)
    with (version.cache_folder() / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_SH if version.is_compiled() else fcntl.LOCK_EX)
        sample = np.zeros((48, 48, 4), np.uint8)
        sample[4:44, 4:44] = 255
        sample[4:44, 4:44, 0] = np.arange(40) * 6
        steadier = Steadier(Tracing())
        for frame in (sample, sample[::-1].copy()):
            pixels, palette = steadier.step(frame)
            trace(pixels, Tracing(), palette)
        version.compiled_mark().touch()
