"""`pixel`: every pixel keeps its exact colour and its square edges."""

import numpy as np
from skimage.segmentation import flood

from inkreel.actors.lib.drawing.model import Drawing, Shape
from inkreel.actors.lib.drawing.paths import Path
from inkreel.actors.lib.jit.compiled import Array, u32
from inkreel.actors.lib.tracing.emit.paths import paths_on_grid
from inkreel.actors.lib.tracing.emit.shapes import grouped
from inkreel.actors.lib.tracing.paint.background import LEAST_RIM_SHARE
from inkreel.actors.lib.tracing.paint.palette import recolored
from inkreel.actors.lib.tracing.paint.ramps import no_ramps
from inkreel.actors.lib.tracing.presets.pixel_grid import restored
from inkreel.actors.lib.tracing.presets.squares import square_outlines
from inkreel.actors.lib.tracing.segment.runs import Runs, extents, label_map, rim_lengths, runs_of_labels
from inkreel.actors.lib.tracing.segment.segmentation import Segmentation
from inkreel.actors.lib.tracing.segment.slivers import without_slivers
from inkreel.actors.lib.tracing.segment.stacking import arrange
from inkreel.actors.lib.tracing.subject import Subject
from inkreel.actors.lib.tracing.tones import tones_of
from inkreel.schemas import limits
from inkreel.schemas.errors import InkreelError


def draw(subject: Subject) -> Drawing:
    settings, check = subject.settings, subject.check
    parts = _parts_of(restored(subject.pixels, subject.slack, check))
    check()
    if settings.remove_background != "none":
        parts = _without_background(parts, enclosed=settings.remove_background == "all")
    parts = recolored(parts, settings, subject.scene)
    if settings.min_feature_px:
        parts = without_slivers(parts, settings.min_feature_px, check)
    regions = arrange(parts)
    check()
    pieces, loops = square_outlines(regions)
    colors, shapes = regions.colors[loops[:, 0]], []
    if settings.layering == "stacked" and not regions.first_opaque:
        # The colour with the longest paths needs none, if it lies beneath all the others.
        paints, names = np.unique(colors, return_inverse=True)
        ground = paints[np.bincount(names, loops[:, 2] - loops[:, 1]).argmax()]
        width, height = subject.size
        shapes.append(Shape(Path.box(0, 0, width, height), int(ground)))
        loops, colors = loops[colors != ground], colors[colors != ground]
    loops = loops[np.lexsort((loops[:, 0], colors))]
    check()
    owners = loops[np.flatnonzero(np.diff(loops[:, 0], prepend=-1)), 0]
    shapes += map(Shape, paths_on_grid(pieces, loops, 1).each(), regions.colors[owners].tolist())
    return Drawing(*subject.size, 1, grouped(tuple(shapes)) if settings.layering == "cutout" else tuple(shapes), True)


def _parts_of(pixels: Array) -> Segmentation:
    colors = np.where(pixels[..., 3] > 0, np.ascontiguousarray(pixels).view(">u4")[..., 0], u32(0))
    if np.count_nonzero(colors[:, 1:] != colors[:, :-1]) > limits.MAX_PIXEL_ART_RUNS:
        message = f"The picture changes colour over {limits.MAX_PIXEL_ART_RUNS:,} times, which is not pixel art."
        raise InkreelError("not_pixel_art", message, "Choose another preset, or add `max_size`.")
    runs = runs_of_labels(colors)
    colors, owners = np.unique(runs.owners, return_inverse=True)
    return _painted(runs._replace(owners=owners.astype(np.uint32)), colors)


def _painted(runs: Runs, colors: Array) -> Segmentation:
    areas = extents(runs, len(colors))[:, 4]
    return Segmentation(runs, areas, tones_of(colors), colors, np.zeros(len(colors), np.int64), no_ramps())


def _without_background(parts: Segmentation, enclosed: bool) -> Segmentation:
    """Only the border's commonest colour goes. It never passes between pixels that touch at a corner."""
    rims = rim_lengths(parts.runs, len(parts.colors))
    if rims[ground := rims.argmax()] < LEAST_RIM_SHARE * rims.sum():
        return parts
    labels = label_map(parts.runs)[1:-1, 1:-1] - 1
    cleared = labels == ground
    if not enclosed:
        cleared = flood(np.pad(cleared, 1, constant_values=True), (0, 0), connectivity=1)[1:-1, 1:-1]
    labels[cleared] = len(parts.colors)
    return _painted(runs_of_labels(labels), np.append(parts.colors, u32(0)))
