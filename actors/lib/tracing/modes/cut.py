"""`cut`: opaque shapes that do not overlap, in few colours, with nothing too narrow to cut and weed."""

import numpy as np
from msgspec.structs import replace
from PIL import Image, ImageFilter

from inkreel.actors.lib.drawing.model import Drawing
from inkreel.actors.lib.tracing.color import colors_of, packed_view, premultiplied
from inkreel.actors.lib.tracing.compiled import Array, Check, u32
from inkreel.actors.lib.tracing.modes import Subject
from inkreel.actors.lib.tracing.modes.colors import leading_colors
from inkreel.actors.lib.tracing.modes.distance import UNIT, spread
from inkreel.actors.lib.tracing.palette import choose_colors, limited
from inkreel.actors.lib.tracing.parts import Parts, by_paint, without_small
from inkreel.actors.lib.tracing.regions import arrange
from inkreel.actors.lib.tracing.runs import connected, extents, label_map, runs_of_labels
from inkreel.actors.lib.tracing.shapes import shapes_of
from inkreel.actors.lib.tracing.trace import foreground, recolored
from inkreel.schemas import limits

_FEATURES_ACROSS, _LEAST_FEATURE_PX = 300, 1.0
_NARROWEST_OPENING_PX = 2.5  # pixels are too coarse to find narrower stretches within a shape
_LARGEST_TIP = 1.0  # in squares of the smallest feature
_SAME_SHEET = 26.0  # a distance between tones


def draw(subject: Subject) -> Drawing:
    subject = subject._replace(settings=replace(subject.settings, preset="logo", layering="cutout"))
    settings, style, check = subject.settings, subject.style(), subject.check
    usual_width = max(max(subject.size) / _FEATURES_ACROSS, _LEAST_FEATURE_PX) * (1 + subject.scene.look.photographic)
    least_width = settings.min_feature or usual_width * subject.slack
    pixels = premultiplied(subject.pixels)
    parts = foreground(pixels, style, settings, subject.scene, check)
    parts = _in_sheets(parts, subject)
    if least_width >= _NARROWEST_OPENING_PX:
        parts, pixels = _opened(by_paint(parts), pixels, least_width, check)
    parts = without_small(parts, 0.9 * least_width, check)
    return Drawing(*subject.size, style.scale, shapes_of(pixels, arrange(parts), style, False, check))


def _in_sheets(parts: Parts, subject: Subject) -> Parts:
    settings = subject.settings
    parts = parts._replace(colors=np.where(parts.colors & 255 < 128, u32(0), parts.colors | 255))
    if settings.palette:
        return recolored(parts, settings, subject.scene)
    shared = np.array([color | 255 for color in subject.scene.colors if color & 255 >= 128], np.uint32)
    count = settings.colors or limits.CUT_COLORS
    parts = limited(parts, shared if len(shared) else choose_colors(parts.colors, parts.areas**0.75, count))
    reach = 0.0 if settings.colors else _SAME_SHEET * subject.slack
    return limited(parts, leading_colors(parts.colors, parts.areas, reach, count))


def _opened(parts: Parts, pixels: Array, least_width: float, check: Check) -> tuple[Parts, Array]:
    """Gives away each stretch through which a disc of that width can't pass, but keeps the tips of corners."""
    labels = label_map(parts.runs)[1:-1, 1:-1] - 1
    radius = (least_width / 2 - 0.75) * UNIT  # from the centre of a pixel on the rim
    cores = spread(_rims(labels)) >= radius
    if not cores.any():
        return parts, pixels
    check()
    nearest = labels.copy()
    narrow = spread(cores, nearest) > radius + UNIT
    check()
    runs, origins, _ = connected(runs_of_labels(np.where(narrow, labels + 1, 0)), np.append(np.inf, parts.areas))
    large = (extents(runs, len(origins))[:, 4] > _LARGEST_TIP * least_width**2) & (origins > 0)
    given = np.append(False, large)[label_map(runs)[1:-1, 1:-1]]
    given = (spread(given) <= 1.5 * UNIT) & (nearest != labels)
    if not given.any():
        return parts, pixels
    check()
    labels[given] = nearest[given]
    runs = runs_of_labels(labels)
    parts = parts._replace(runs=runs, areas=extents(runs, len(parts.areas))[:, 4])
    return parts, _repainted(pixels, labels, parts.tones, spread(given) <= 1.5 * UNIT)


def _rims(labels: Array) -> Array:
    rims = np.zeros(labels.shape, bool)
    for marks, owners in ((rims, labels), (rims.T, labels.T)):
        differs = owners[:-1] != owners[1:]
        marks[:-1] |= differs
        marks[1:] |= differs
    return rims


def _repainted(pixels: Array, labels: Array, tones: Array, changed: Array) -> Array:
    """The source says nothing of where the new edges run, so there it shows the new parts, a little blurred."""
    inks = premultiplied(colors_of(tones).astype(">u4").view(np.uint8).reshape(1, -1, 4))[0]
    flat = Image.frombytes("RGBa", labels.shape[::-1], inks[labels].tobytes())
    blurred = packed_view(np.asarray(flat.filter(ImageFilter.BoxBlur(1))))
    return packed_view(np.where(changed, blurred, pixels)[..., None].view(np.uint8))
