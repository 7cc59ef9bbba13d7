"""Seeded drawings with everything that the model has: holes, arcs, primitives, strokes, gradients, alpha and groups."""

from fractions import Fraction
from itertools import accumulate, pairwise

import numpy as np

from inkreel.actors.lib.drawing import affine
from inkreel.actors.lib.drawing.clip import Clip, Showing
from inkreel.actors.lib.drawing.grid import Grid
from inkreel.actors.lib.drawing.model import Drawing, Shape, Stop, in_group

SIZE = (320, 240)
COLORS = (0xD02020FF, 0x2040C0FF, 0x101010FF, 0xF0C020FF, 0x20A060FF)  # few, so that writers have shapes to merge
# A frame of the uneven ones starts between the ticks of any rate that Lottie is given.
EVEN, UNEVEN = [Fraction(1, 10)], [Fraction(71, 1000), Fraction(1, 3), Fraction(53, 1000)]


class Scene:
    def __init__(self, seed, scale=100):
        self.random, self.grid = np.random.default_rng(seed), Grid(scale)

    def still(self, count):
        return self._clip([[shape for _ in range(count) for shape in self._thing()]], [Fraction(0)])

    def clip(self, count, frames, durations):
        """Things stay, go, come back and change their order. Some frames have an opaque ground and some have none."""
        things = [self._thing() for _ in range(count)]
        ground = [Shape(self.grid.rectangle(np.divide(SIZE, 2), SIZE), 0xF4F0E8FF)]
        lists = []
        for number in range(frames):
            things.insert(self.random.integers(count), things.pop())
            things[self.random.integers(count)] = self._thing()
            shown = [thing for index, thing in enumerate(things) if index % 3 or self.random.random() < 0.5]
            lists.append(ground * (number % 3 == 1) + [shape for thing in shown for shape in thing])
        return self._clip(lists, (durations * frames)[:frames])

    def _clip(self, lists, durations):
        drawings = [Drawing(*SIZE, self.grid.scale, tuple(shapes)) for shapes in lists]
        spans = pairwise(accumulate(durations, initial=Fraction(0)))
        return Clip([Showing((str(at),), *span) for at, span in enumerate(spans)], lambda name: drawings[int(name)])

    def _thing(self, centre=None, depth=0):
        """A shape, or a group of things."""
        centre = self.random.uniform(0, SIZE) if centre is None else centre
        if depth == 2 or self.random.random() > 0.2:
            return [self._shape(centre)]
        across, down = self._one_of((1, 1), (1.3, 1.3), (1.4, 0.7), (-1, 1))
        matrix = affine.frame(centre, self._degrees(), across, down) @ affine.frame((0, 0), self._degrees())
        has_transform = self.random.random() < 0.7
        places = self.random.uniform(-20, 20, (3, 2)) + (0 if has_transform else centre)
        members = [shape for place in places for shape in self._thing(place, depth + 1)]
        return in_group(self.grid.group(self._one_of("word", "mark"), matrix if has_transform else None), members)

    def _shape(self, centre):
        grid, radii = self.grid, self.random.uniform(8, 26, 2)
        stroke = None
        if self.random.random() < 0.35:
            cap, join = self._one_of("round", "butt", "square"), self._one_of("round", "miter")
            stroke = grid.stroke(self.random.uniform(3, 7), cap, join)
        figures = [
            grid.circle(centre, radii[0]),
            grid.ellipse(centre, radii, self._degrees()),
            grid.rectangle(centre, 2 * radii, self._one_of(0, 6, 99), self._degrees()),
            self._outline(centre, radii.max(), is_closed=not stroke),
            self._outline(centre, radii.max() + 6, has_hole=True),
        ]
        large_arc = grid.pen().move(centre).arc(centre + radii, radii.max(), True, self._one_of(True, False))
        figures.append((large_arc if stroke else large_arc.close()).path())
        return Shape(self._one_of(*figures), self._paint(centre, radii), stroke)

    def _outline(self, centre, radius, is_closed=True, has_hole=False):
        """Five lines, cubics or arcs round the centre, drawn either way."""
        pen, way = self.grid.pen(), self._one_of(1, -1)
        for size, turning in [(radius, way), (radius / 3, -way)][: 1 + has_hole]:
            angles = self.random.uniform(0, 7) + turning * np.linspace(0, 2 * np.pi, 16)
            places = centre + size * np.column_stack([np.cos(angles), np.sin(angles)])
            pen.move(places[0])
            for first, second, end in places[1:].reshape(5, 3, 2)[: 5 if is_closed else 3]:
                match self._one_of("line", "cubic", "arc"):
                    case "line":
                        pen.line(end)
                    case "cubic":
                        pen.cubic(first + self.random.uniform(-0.1, 0.1, 2) * size, second, end)
                    case "arc":
                        pen.arc(end, 1.2 * size, clockwise=turning > 0)
            if is_closed:
                pen.close()
        return pen.path()

    def _paint(self, centre, radii):
        first, second = self.random.choice(COLORS, 2, replace=False).tolist()
        ramp = [Stop(0, first), Stop(0.4, second), Stop(1, second - self._one_of(0, 0x50, 0xFF))]
        return self._one_of(
            *[first] * 4,
            first - 0x50,
            self.grid.linear(centre - radii, centre + radii * (1, -0.5), ramp),
            self.grid.radial(centre, [1.3 * radii[0]] * 2, ramp),
            self.grid.radial(centre + 3, radii * (1.6, 0.9), ramp, self._degrees()),
        )

    def _degrees(self):
        return self._one_of(0, self.random.uniform(-180, 180))

    def _one_of(self, *choices):
        return choices[self.random.integers(len(choices))]
