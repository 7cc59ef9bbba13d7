"""Shapes kept column by column. A photograph has thousands, and is stored and written without an object for each."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from itertools import chain, groupby, repeat
from operator import attrgetter
from typing import Annotated, overload

import numpy as np
from msgspec import Meta, Struct
from numpy.typing import ArrayLike

from inkreel.actors.lib.drawing.model import Gradient, Paint, Shape, StrokeWidth


class Run(Struct, frozen=True, array_like=True, gc=False):
    """Consecutive shapes with one stroke width and one group."""

    count: Annotated[int, Meta(ge=1)]
    stroke_width: StrokeWidth = 0.0
    group: str = ""


class ShapeTable(Sequence[Shape]):
    """It equals the tuple of its shapes, which is made when one is first asked for. Don't change its columns."""

    def __init__(
        self, paths: bytes, colors: ArrayLike, gradients: Mapping[int, Gradient], runs: Sequence[Run] = ()
    ) -> None:
        """`paths` are joined with nothing between, as each opens with its only M. No `runs` means plain fills."""
        self.paths = paths
        self.colors = np.array(colors, np.uint32)
        self.gradients = dict(sorted(gradients.items()))  # by shape
        self.colors[list(gradients)] = 0
        self.runs = tuple(runs or ([Run(len(self))] if self else []))

    @classmethod
    def of(cls, shapes: Sequence[Shape]) -> "ShapeTable":
        if isinstance(shapes, ShapeTable):
            return shapes
        looks = groupby(shapes, attrgetter("stroke_width", "group"))
        return cls(
            "".join([shape.path for shape in shapes]).encode(),
            [shape.paint if isinstance(shape.paint, int) else 0 for shape in shapes],
            {index: shape.paint for index, shape in enumerate(shapes) if not isinstance(shape.paint, int)},
            [Run(len(list(run)), float(width), group) for (width, group), run in looks],
        )

    @classmethod
    def stacked(cls, *layers: Sequence[Shape]) -> "ShapeTable":
        """Each layer's shapes above those of the one before."""
        tables = [cls.of(layer) for layer in layers]
        gradients, below = dict[int, Gradient](), 0
        for table in tables:
            gradients |= {below + index: gradient for index, gradient in table.gradients.items()}
            below += len(table)
        looks = groupby((run for table in tables for run in table.runs), attrgetter("stroke_width", "group"))
        return cls(
            b"".join([table.paths for table in tables]),
            np.concatenate([table.colors for table in tables]),
            gradients,
            [Run(sum(run.count for run in runs), *look) for look, runs in looks],
        )

    def paint(self, index: int) -> Paint:
        return self.gradients.get(index) or int(self.colors[index])

    @cached_property
    def _shapes(self) -> tuple[Shape, ...]:
        paints: list[Paint] = self.colors.tolist()
        for index, gradient in self.gradients.items():
            paints[index] = gradient
        widths = chain.from_iterable(repeat(run.stroke_width, run.count) for run in self.runs)
        groups = chain.from_iterable(repeat(run.group, run.count) for run in self.runs)
        return tuple(map(Shape, self.paths.decode().replace("M", "\0M").split("\0")[1:], paints, widths, groups))

    @overload
    def __getitem__(self, index: int) -> Shape: ...

    @overload
    def __getitem__(self, index: slice) -> tuple[Shape, ...]: ...

    def __getitem__(self, index: int | slice) -> Shape | tuple[Shape, ...]:
        return self._shapes[index]

    def __iter__(self) -> Iterator[Shape]:
        return iter(self._shapes)

    def __len__(self) -> int:
        return len(self.colors)

    def __eq__(self, other: object) -> bool:
        return self._shapes == other

    def __hash__(self) -> int:
        return hash(self._shapes)

    def __repr__(self) -> str:
        return f"ShapeTable.of({self._shapes})"
