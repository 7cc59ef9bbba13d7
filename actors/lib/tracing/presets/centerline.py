"""`centerline`: each stroke of the pen as one path with a width, for plotters and engravers."""

import math

import numpy as np
from scipy import ndimage

from inkreel.actors.lib.drawing.grid import Grid
from inkreel.actors.lib.drawing.model import Drawing, Shape
from inkreel.actors.lib.drawing.paths import LINE, MOVE, Path
from inkreel.actors.lib.jit.compiled import Array
from inkreel.actors.lib.tracing.emit.paths import paths_on_grid
from inkreel.actors.lib.tracing.emit.shapes import grouped
from inkreel.actors.lib.tracing.outline.points import X
from inkreel.actors.lib.tracing.presets.ink.cover import inked
from inkreel.actors.lib.tracing.presets.ink.pens import Pens, pens_of
from inkreel.actors.lib.tracing.presets.ink.separation import Ink, ink_of
from inkreel.actors.lib.tracing.presets.strokes.dots import Dot, dots_in
from inkreel.actors.lib.tracing.presets.strokes.fitting import fit_stroke
from inkreel.actors.lib.tracing.presets.strokes.gauging import RADIUS, samples_of
from inkreel.actors.lib.tracing.presets.strokes.joining import Stroke, strokes_of
from inkreel.actors.lib.tracing.presets.strokes.levelling import levelled
from inkreel.actors.lib.tracing.presets.strokes.network import nodes_of
from inkreel.actors.lib.tracing.presets.strokes.skeleton import Chains, chains_of
from inkreel.actors.lib.tracing.segment.distance import UNIT, spread
from inkreel.actors.lib.tracing.subject import Subject

# Ink is an area, and is outlined, if it is wider than so many usual strokes, than the longer side over the second
# number, and than the third.
_SOLID_WIDTHS, _SOLIDS_ACROSS, _NARROWEST_SOLID_PX = 5, 40, 12
# It is a broad stroke after all if it covers so many squares of half its width, and so many fit across the picture.
_LONG_STROKE_SQUARES, _STROKES_ACROSS = 18, 14
_OUTLINES_ACROSS, _FINEST_PEN_PX = 150, 2  # an area's outline is no wider than the longer side over the first
_WIDTH_RATIO = 1.12  # between one width and the next; finer steps would give one pen several widths
_PINHOLE_SPECKS = 6.0  # holes up to so many specks are filled, since each would become a loop of the pen
_GRAINY_SLACK = 2  # grain roughens a stroke's edges, and with them its middle
# A stroke's miss: so many times an outline's, a share of its width, and more for a hairline, whose middle is uncertain.
_OUTLINE_MISSES, _MISS_WIDTH_SHARE, _HAIRLINE_MISS_PX, _HAIRLINE_PX = 1.2, 0.03, 0.2, 2
_BANDS = 16  # the plotter goes to and fro in so many, down the page


def draw(subject: Subject) -> Drawing:
    ink = ink_of(subject, _PINHOLE_SPECKS)
    pens, style = pens_of(ink, subject.settings, subject.scene.colors), subject.style()
    cover, chains, samples = _skeleton(ink, subject)
    slack = subject.slack * (_GRAINY_SLACK if ink.grainy else 1)
    strokes = list(strokes_of(nodes_of(chains, samples, slack, subject.check), cover, subject.check))
    shapes = []
    for stroke, width in sorted(zip(strokes, _widths(strokes), strict=True), key=lambda one: _turn(one[0], len(cover))):
        subject.check()
        doubt_px = _MISS_WIDTH_SHARE * width + _HAIRLINE_MISS_PX * (width < _HAIRLINE_PX)
        miss = _OUTLINE_MISSES * style.tolerance.least_miss_px + doubt_px * slack
        pieces = levelled(fit_stroke(stroke.places, width, stroke.closed, miss), stroke.places, width, stroke.closed)
        paint = _color(stroke, pens, cover.shape)
        shapes.append(Shape(_path(pieces, stroke.closed, style.scale), paint, Grid(style.scale).stroke(width)))
    for dot in dots_in(cover, samples, pen_width / 2) if (pen_width := _usual_width(strokes)) else ():
        paint = _color(Stroke(dot.centre[None], pen_width, True), pens, cover.shape)
        shapes.append(Shape(_filling(dot, pen_width, style.scale), paint, Grid(style.scale).stroke(pen_width)))
    return Drawing(*subject.size, style.scale, grouped(shapes))


def _skeleton(ink: Ink, subject: Subject) -> tuple[Array, Chains, Array]:
    """The cover, its chains and their samples. An area has no middle line worth drawing, so it is outlined."""
    mask = np.repeat(ink.runs.owners.astype(bool), _run_lengths(ink)).reshape(ink.cover.shape)
    cover = np.where(mask == inked(ink.cover), ink.cover, mask * np.uint8(255))
    chains = chains_of(mask)
    subject.check()
    samples = samples_of(cover, chains)
    if not len(samples):
        return cover, chains, samples
    widths, longer = 2 * samples[:, RADIUS], max(subject.size)
    usual = min(float(np.median(widths)), max(longer / _SOLIDS_ACROSS, _FINEST_PEN_PX))
    solid = max(_SOLID_WIDTHS * usual, longer / _SOLIDS_ACROSS, _NARROWEST_SOLID_PX)
    if widths.max() < solid:
        return cover, chains, samples
    subject.check()
    pen = max(min(usual, longer / _OUTLINES_ACROSS), _FINEST_PEN_PX)
    depths = spread(~np.pad(mask, 1))[1:-1, 1:-1]
    insides, count = ndimage.label(depths > (pen + 0.5) * UNIT)
    radii, deep = np.zeros(count + 1), depths >= solid / 2 * UNIT
    np.maximum.at(radii, insides[deep], depths[deep] / UNIT)
    compact = np.bincount(insides[mask], minlength=count + 1) < _LONG_STROKE_SQUARES * radii**2
    hollow = (compact | (2 * radii > longer / _STROKES_ACROSS))[insides]
    cover[hollow], mask[hollow] = 0, False
    subject.check()
    return cover, (chains := chains_of(mask)), samples_of(cover, chains)


def _run_lengths(ink: Ink) -> Array:
    return np.asarray((np.diff(ink.runs.ends, prepend=0) - 1) % ink.cover.shape[1] + 1)


def _usual_width(strokes: list[Stroke]) -> float:
    if not strokes:
        return 0.0
    widths, lengths = np.array([(stroke.width, len(stroke.places)) for stroke in strokes]).T
    return max(round(float(np.percentile(widths, 50, weights=lengths, method="inverted_cdf")), 1), 0.1)


def _widths(strokes: list[Stroke]) -> list[float]:
    """The strokes' widths, rounded to steps from the commonest, so that one pen has one width."""
    widths, usual = np.array([stroke.width for stroke in strokes]), _usual_width(strokes)
    return list(map(float, usual * _WIDTH_RATIO ** np.rint(np.log(widths / usual) / np.log(_WIDTH_RATIO))))


def _turn(stroke: Stroke, height: int) -> tuple[int, float]:
    """A stroke's place in an order that goes to and fro down the page, which keeps a plotter's travel short."""
    x, y = stroke.places[0]
    band = int(y * _BANDS / height)
    return band, -x if band % 2 else x


def _color(stroke: Stroke, pens: Pens, shape: tuple[int, ...]) -> int:
    x, y = stroke.places.astype(np.int64).clip(0, (shape[1] - 1, shape[0] - 1)).T
    return int(pens.colors[np.bincount(pens.at(y, x)).argmax()])


def _filling(dot: Dot, width: float, scale: int) -> Path:
    """Rings from the outside in, without a lift. A plotter's pen has one width, so a wide stroke would not do."""
    outermost, pen = dot.radius - width / 2, Grid(scale).pen()
    for ring, radius in enumerate(np.linspace(outermost, 0, math.ceil(outermost / width + 0.5), endpoint=False)):
        left, right = dot.centre - (radius, 0), dot.centre + np.array([radius, 0])
        (pen.line if ring else pen.move)(right).arc(left, radius).arc(right, radius)
    return (pen.line(dot.centre) if radius > width / 2 else pen).path()


def _path(pieces: Array, closed: bool, scale: int) -> Path:
    """A dot is the shortest line, since plotters skip one of no length."""
    (path,) = paths_on_grid(pieces.astype(np.float32), np.array([[0, 0, len(pieces)]]), scale, closed).each()
    x, y = np.rint(pieces[0, X : X + 2] * scale)
    return path if path.verbs else Path.of([MOVE, LINE], [(x, y), (x + 1, y)])
