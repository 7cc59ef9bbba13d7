"""A line of even width, of which a stretch may be drawn."""

import math
from typing import NamedTuple

import numpy as np

from inkreel.actors.lib.drawing.model import Cap
from inkreel.actors.lib.drawing.paths import CUBIC, LINE, MOVE, Path
from inkreel.actors.lib.jit.compiled import Array
from inkreel.actors.lib.motion.outlines import Outline, Polygon, outline_of_loops
from inkreel.actors.lib.tracing.rebuild import outline as loops
from inkreel.actors.lib.tracing.rebuild.curves import segments
from inkreel.actors.lib.tracing.rebuild.curves.polygons import resampled
from inkreel.actors.lib.tracing.rebuild.forms.nearest import feet_on
from inkreel.actors.lib.tracing.rebuild.forms.strokes import best_stroke

_SPACING_PX, _FIT_SPACING_PX = 1.0, 0.7
_MISS_PX, _PRICE, _PRICE_A_POINT = 0.2, 60.0, 0.4  # an outline is a stroke if its misses, in this unit, cost less
_REACH_PX = 1.5
_CAP_SIDES = 8
_ON_LINE_PX, _LEAST_ON_LINE = 0.9, 0.9


class Line(NamedTuple):
    controls: Array  # complex: the four of each segment
    straight: Array
    width: float
    cap: Cap
    vertices: Array  # complex
    lengths: Array  # from the start to each vertex

    def path(self, scale: int) -> Path:
        taken = [self.controls[0, 0]]
        for controls, is_straight in zip(self.controls, self.straight, strict=True):
            taken += list(controls[3 if is_straight else 1 :])
        verbs = [MOVE, *(LINE if is_straight else CUBIC for is_straight in self.straight)]
        return Path.of(verbs, np.rint(np.array(taken).view(np.float64).reshape(-1, 2) * scale))

    def reversed(self) -> "Line":
        lengths = self.lengths[-1] - self.lengths[::-1]
        return Line(self.controls[::-1, ::-1], self.straight[::-1], self.width, self.cap, self.vertices[::-1], lengths)

    def covering(self, places: Array) -> "Stretch | None":
        """The stretch whose outline these places are, unless they stray from the line."""
        feet = feet_on(self.vertices, False, places, self.width + 2)
        if feet is None:
            return None
        is_on = np.abs(feet.places - places) < self.width / 2 + _ON_LINE_PX
        if is_on.mean() < _LEAST_ON_LINE:
            return None
        along = np.interp(feet.positions[is_on], np.arange(len(self.lengths)), self.lengths)
        cap, total = self.width / 2 * (self.cap == "round"), float(self.lengths[-1])
        start = 0.0 if along.min() < _ON_LINE_PX / 2 else float(along.min()) + cap
        end = total if along.max() > total - _ON_LINE_PX / 2 else float(along.max()) - cap
        return Stretch(self, min(start, end) / total, max(start, end) / total)


class Stretch(NamedTuple):
    line: Line
    start: float  # shares of its length
    end: float

    def outline(self) -> Outline:
        """As a polygon, with round joins."""
        line = self.line
        start, end = self.start * line.lengths[-1], max(self.end, self.start + 1e-4) * line.lengths[-1]
        along = np.concatenate(
            [[start], line.lengths[(line.lengths > start + 1e-6) & (line.lengths < end - 1e-6)], [end]]
        )
        spine = np.interp(along, line.lengths, line.vertices)
        sides = [self._side(each) for each in (spine, spine[::-1])]
        corners = np.repeat(np.concatenate(sides), 3).view(np.float64).reshape(-1, 2)
        return outline_of_loops([(corners, np.ones(len(corners) // 3, bool))])

    def _side(self, spine: Array) -> Array:
        """The left side, and the cap at its end."""
        ways = np.diff(spine) + 1e-12
        lefts = -0.5j * self.line.width * ways / np.abs(ways)
        turns = np.append(np.angle(ways[1:] / ways[:-1]), math.pi if self.line.cap == "round" else 0)
        places = [spine[0] + lefts[0]]
        for vertex, left, turn in zip(spine[1:].tolist(), lefts.tolist(), turns.tolist(), strict=True):
            steps = 1 + int(abs(turn) / math.pi * _CAP_SIDES)
            angles = [turn / 2] if steps == 1 else [turn * step / steps for step in range(steps + 1)]
            places += [vertex + left * complex(math.cos(angle), math.sin(angle)) for angle in angles]
        return np.array(places)


def line_of(polygon: Polygon) -> Line | None:
    """The open line that this polygon is the outline of, if any."""
    if len(polygon.starts) != 2:
        return None
    places = resampled(polygon.sides[:, 0] + 1j * polygon.sides[:, 1], _FIT_SPACING_PX)
    points = segments.Points(places, np.full(len(places), _FIT_SPACING_PX / _MISS_PX**2))
    outline = loops.Outline(border=places, polygon=places, points=points, is_visible=np.ones(len(places), bool))
    found = best_stroke([outline], _REACH_PX, _PRICE + _PRICE_A_POINT * len(places))
    if found is None:
        return None
    vertices = np.append(segments.flattened(found.path.copy(), _SPACING_PX), found.path["start"][-1])
    lengths = np.concatenate([[0], np.cumsum(np.abs(np.diff(vertices)))])
    straight = found.path["kind"][:-1] == segments.LINE
    return Line(segments.controls_of(found.path)[:-1], straight, found.width, found.cap, vertices, lengths)
