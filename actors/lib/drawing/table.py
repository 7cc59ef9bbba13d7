"""Shapes kept column by column. A photograph has thousands, and is stored and written without an object for each."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from itertools import chain, groupby, repeat
from operator import attrgetter
from typing import Annotated, Any, overload

import numpy as np
from msgspec import Meta, Struct
from numpy.typing import ArrayLike, NDArray

from inkreel.actors.lib.drawing.model import Geometry, Gradient, Groups, Paint, Primitive, Shape, Stroke
from inkreel.actors.lib.drawing.paths import NO_PATH, Path, Paths

_LOOK = attrgetter("stroke", "groups")


class Run(Struct, frozen=True, array_like=True, gc=False):
    """Consecutive shapes with one stroke, in the same groups."""

    count: Annotated[int, Meta(ge=1)]
    stroke: Stroke | None = None
    groups: Groups = ()


class ShapeTable(Sequence[Shape]):
    """It equals the tuple of its shapes, which is made when one is first asked for. Don't change its columns."""

    def __init__(
        self,
        paths: Paths,
        colors: ArrayLike,
        gradients: Mapping[int, Gradient],
        runs: Sequence[Run] = (),
        primitives: Mapping[int, Primitive] | None = None,
    ) -> None:
        """`gradients` and `primitives` go by shape, and a primitive's path is empty. No `runs` means plain fills."""
        self.paths = paths
        self.colors = np.array(colors, np.uint32)
        self.gradients = dict(sorted(gradients.items()))
        self.colors[list(gradients)] = 0
        self.runs = tuple(runs or ([Run(len(self))] if self else []))
        self.primitives = dict(sorted((primitives or {}).items()))

    @classmethod
    def of(cls, shapes: Sequence[Shape]) -> "ShapeTable":
        if isinstance(shapes, ShapeTable):
            return shapes
        geometries = [shape.geometry for shape in shapes]
        return cls(
            Paths.of([geometry if isinstance(geometry, Path) else NO_PATH for geometry in geometries]),
            [shape.paint if isinstance(shape.paint, int) else 0 for shape in shapes],
            {index: shape.paint for index, shape in enumerate(shapes) if not isinstance(shape.paint, int)},
            [Run(len(list(run)), *look) for look, run in groupby(shapes, _LOOK)],
            {index: geometry for index, geometry in enumerate(geometries) if not isinstance(geometry, Path)},
        )

    @classmethod
    def stacked(cls, *layers: Sequence[Shape]) -> "ShapeTable":
        """Each layer's shapes above those of the one before."""
        tables = [cls.of(layer) for layer in layers]
        gradients, primitives, below = dict[int, Gradient](), dict[int, Primitive](), 0
        for table in tables:
            gradients |= {below + index: gradient for index, gradient in table.gradients.items()}
            primitives |= {below + index: primitive for index, primitive in table.primitives.items()}
            below += len(table)
        looks = groupby((run for table in tables for run in table.runs), _LOOK)
        return cls(
            Paths.concatenated([table.paths for table in tables]),
            np.concatenate([table.colors for table in tables]),
            gradients,
            [Run(sum(run.count for run in runs), *look) for look, runs in looks],
            primitives,
        )

    def paint(self, index: int) -> Paint:
        return self.gradients.get(index) or int(self.colors[index])

    def for_each_shape(self, by_run: ArrayLike, dtype: type) -> NDArray[Any]:
        """Spreads a value for each run over the run's shapes."""
        return np.repeat(np.array(by_run, dtype), [run.count for run in self.runs], axis=0)

    @cached_property
    def _shapes(self) -> tuple[Shape, ...]:
        geometries: list[Geometry] = [*self.paths.each()]
        for index, primitive in self.primitives.items():
            geometries[index] = primitive
        paints: list[Paint] = self.colors.tolist()
        for index, gradient in self.gradients.items():
            paints[index] = gradient
        strokes = chain.from_iterable(repeat(run.stroke, run.count) for run in self.runs)
        groups = chain.from_iterable(repeat(run.groups, run.count) for run in self.runs)
        return tuple(map(Shape, geometries, paints, strokes, groups))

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
