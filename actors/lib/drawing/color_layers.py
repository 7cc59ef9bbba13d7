"""Sorts shapes into a layer for each pen or sheet."""

from collections.abc import Iterable

from inkreel.actors.lib.drawing.model import Group, Paint, Shape


def by_paint(shapes: Iterable[Shape]) -> dict[Paint, list[Shape]]:
    sorted_out: dict[Paint, list[Shape]] = {}
    for shape in shapes:
        sorted_out.setdefault(shape.paint, []).append(shape)
    return sorted_out


def layer_of(paint: Paint) -> Group:
    color = paint if isinstance(paint, int) else paint.stops[0].color
    return Group(f"color-{color:08x}".removesuffix("ff"), by_color=True)
