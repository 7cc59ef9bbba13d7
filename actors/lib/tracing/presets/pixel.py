"""`pixel`: every pixel keeps its exact colour and its square edges."""

import numpy as np
from skimage.segmentation import flood

from inkreel.actors.lib.drawing.model import Drawing, Shape
from inkreel.actors.lib.drawing.paths import Path
from inkreel.actors.lib.jit.compiled import Array, Check, u32
from inkreel.actors.lib.tracing.emit.paths import paths_on_grid
from inkreel.actors.lib.tracing.emit.shapes import grouped
from inkreel.actors.lib.tracing.outline.pieces import END_PIECE, FIRST_PIECE, REGION
from inkreel.actors.lib.tracing.paint.background import LEAST_RIM_SHARE
from inkreel.actors.lib.tracing.paint.palette import recolored
from inkreel.actors.lib.tracing.presets.pixel_grid import restored
from inkreel.actors.lib.tracing.presets.squares import square_outlines
from inkreel.actors.lib.tracing.segment.runs import label_map, rim_lengths, runs_of_labels
from inkreel.actors.lib.tracing.segment.segmentation import Segmentation, segmentation_of_runs
from inkreel.actors.lib.tracing.segment.slivers import without_slivers
from inkreel.actors.lib.tracing.segment.stacking import Stack, arrange
from inkreel.actors.lib.tracing.subject import Subject
from inkreel.schemas import limits
from inkreel.schemas.errors import InkreelError


def draw(subject: Subject) -> Drawing:
    settings, check = subject.settings, subject.check
    regions = _regions_of(restored(subject.pixels, subject.slack, check))
    check()
    if settings.remove_background != "none":
        regions = _without_background(regions, enclosed=settings.remove_background == "all")
    regions = recolored(regions, settings, subject.scene)
    if settings.min_feature_px:
        regions = without_slivers(regions, settings.min_feature_px, check)
    stack = arrange(regions)
    check()
    stacked = settings.layering == "stacked"
    shapes = _shapes_of(stack, subject.size if stacked and not stack.first_opaque else None, check)
    return Drawing(*subject.size, 1, shapes if stacked else grouped(shapes), crisp=True)


def _shapes_of(stack: Stack, ground_size: tuple[int, int] | None, check: Check) -> tuple[Shape, ...]:
    """The shapes, sorted by colour. With a `ground_size`, one rectangle beneath stands for the costliest colour."""
    pieces, loops = square_outlines(stack)
    colors, shapes = stack.colors[loops[:, REGION]], []
    if ground_size:
        paints, names = np.unique(colors, return_inverse=True)
        ground = paints[np.bincount(names, loops[:, END_PIECE] - loops[:, FIRST_PIECE]).argmax()]
        shapes.append(Shape(Path.box(0, 0, *ground_size), int(ground)))
        loops, colors = loops[colors != ground], colors[colors != ground]
    loops = loops[np.lexsort((loops[:, REGION], colors))]
    check()
    owners = loops[np.flatnonzero(np.diff(loops[:, REGION], prepend=-1)), REGION]
    return (*shapes, *map(Shape, paths_on_grid(pieces, loops, 1).each(), stack.colors[owners].tolist()))


def _regions_of(pixels: Array) -> Segmentation:
    """One region for each colour."""
    colors = np.where(pixels[..., 3] > 0, np.ascontiguousarray(pixels).view(">u4")[..., 0], u32(0))
    if np.count_nonzero(colors[:, 1:] != colors[:, :-1]) > limits.MAX_PIXEL_ART_RUNS:
        message = f"The picture changes colour over {limits.MAX_PIXEL_ART_RUNS:,} times, which is not pixel art."
        raise InkreelError("not_pixel_art", message, "Choose another preset, or add `max_size`.")
    runs = runs_of_labels(colors)
    colors, owners = np.unique(runs.owners, return_inverse=True)
    return segmentation_of_runs(runs._replace(owners=owners.astype(np.uint32)), colors)


def _without_background(regions: Segmentation, enclosed: bool) -> Segmentation:
    """Clears the rim's commonest colour only, and never passes between pixels that touch at a corner."""
    rims = rim_lengths(regions.runs, len(regions.colors))
    if rims[ground := rims.argmax()] < LEAST_RIM_SHARE * rims.sum():
        return regions
    labels = label_map(regions.runs)[1:-1, 1:-1] - 1
    cleared = labels == ground
    if not enclosed:
        cleared = flood(np.pad(cleared, 1, constant_values=True), (0, 0), connectivity=1)[1:-1, 1:-1]
    labels[cleared] = len(regions.colors)
    return segmentation_of_runs(runs_of_labels(labels), np.append(regions.colors, u32(0)))
