"""Shapes as the items of a Lottie shape layer. Lottie lists the top item first, and a style after its geometry."""

import math
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import groupby, pairwise

from msgspec import Raw, json

from inkreel.actors.lib.drawing import affine
from inkreel.actors.lib.drawing.curves import curves_of
from inkreel.actors.lib.drawing.lottie_paths import path_items
from inkreel.actors.lib.drawing.model import MITER_LIMIT, Ellipse, Linear, Paint, Primitive, Radial, Shape, Stroke
from inkreel.actors.lib.drawing.paths import ARC, Path
from inkreel.actors.lib.drawing.polygons import polygons_of
from inkreel.actors.lib.drawing.table import ShapeTable

Json = dict[str, object]
Item = Json | Raw  # one that is already JSON may be several, with commas between them

NONZERO, CLOCKWISE = 1, 1
CAPS, JOINS = {"butt": 1, "round": 2, "square": 3}, {"miter": 1, "round": 2}
_REMEMBERED_FILLS = 1 << 15
_OUTLINE_FLATNESS_PX = 0.02
_EVEN_SCALES = 1e-3  # the relative difference up to which a transform keeps a stroke's width even


def items_of(
    shapes: Sequence[Shape], scale: int, own: Mapping[int, Json] | None = None, has_gradient_strokes: bool = True
) -> list[Item]:
    """In grid units, of which a pixel has `scale`. Some shapes, by their index, may have their `own` item already."""
    table = ShapeTable.of(shapes)
    items = [
        own[index] if own and index in own else _item(shape, paths, scale, has_gradient_strokes)
        for index, (shape, paths) in enumerate(zip(shapes, _paths_of(table), strict=True))
    ]
    return _nested(list(zip(shapes, items, strict=True)), 0) if any(run.groups for run in table.runs) else items[::-1]


def figures_of(shape: Shape) -> list[Item]:
    """Its geometry, without a style."""
    return _figures(shape, *_paths_of(ShapeTable.of([shape])))


def _paths_of(table: ShapeTable) -> list[Raw]:
    """Whole units are too coarse for an arc's controls, and for what a group enlarges."""
    is_transformed = any(group.transform for run in table.runs for group in run.groups)
    return path_items(curves_of(table), is_fine=is_transformed or ARC in table.paths.verbs)


def transform(origin: Sequence[float] = (0, 0), degrees: float = 0, across: float = 1, down: float = 1) -> Json:
    """Scales, then turns, then moves to `origin`."""
    scales = [_short(100 * across), _short(100 * down)]
    placed = {"p": fixed(list(map(_short, origin))), "s": fixed(scales), "r": fixed(_short(degrees))}
    return {"a": fixed([0, 0])} | placed | {"o": fixed(100)}


def fixed(value: object) -> Json:
    return {"a": 0, "k": value}


def _nested(items: list[tuple[Shape, Item]], depth: int) -> list[Item]:
    nested: list[Item] = []
    for groups, run in groupby(items, lambda pair: pair[0].groups[depth : depth + 1]):
        if groups:
            inside = _nested(list(run), depth + 1)
            nested.append(_transformed(inside, affine.placement(groups)) | {"nm": groups[0].name})
        else:
            nested += [item for _, item in run]
    return nested[::-1]


def _transformed(items: list[Item], matrix: affine.Matrix) -> Json:
    """rlottie has no skew, so a transform that needs it becomes two groups, one inside the other."""
    first, across, down, last = affine.turns_and_scales(matrix)
    if _short(first):
        items = [group_of(items, (0, 0), first)]
    return group_of(items, tuple(matrix[:2, 2].tolist()), last, across, down)


def group_of(items: list[Item], origin: tuple[float, ...] = (0, 0), *turn_and_scales: float) -> Json:
    return {"ty": "gr", "it": [*items, _transform_item(origin, *turn_and_scales)]}


@lru_cache(maxsize=16)
def _transform_item(origin: tuple[float, ...], *turn_and_scales: float) -> Json:
    """Nearly every group has the same one, which leaves it in place."""
    return {"ty": "tr"} | transform(origin, *turn_and_scales)


def _item(shape: Shape, paths: Raw, scale: int, has_gradient_strokes: bool) -> Item:
    """Lottie's radial gradients are round, so an elliptical one is drawn in a group that squeezes it."""
    paint, stroke = shape.paint, shape.stroke
    if isinstance(paint, int) and not stroke and isinstance(shape.geometry, Path) and len(paths):
        return Raw(b'{"ty":"gr","it":[%b,%b' % (paths, _flat_fill_ending(paint)))  # as nearly all of a film's are
    figures: list[Item]
    is_squeezed = isinstance(paint, Radial) and paint.is_elliptical
    can_stroke = isinstance(paint, int) or (has_gradient_strokes and not is_squeezed)
    if stroke and not (can_stroke and _keeps_strokes_even(shape)):
        figures, stroke = list(_stroke_outline(shape, scale)), None
    else:
        figures = _figures(shape, paths)
    if isinstance(paint, Radial) and paint.ry and is_squeezed:
        squeeze = affine.frame((paint.cx, paint.cy), paint.degrees, 1, paint.ry / paint.r)
        style = style_of(Radial(0, 0, paint.r, paint.stops), None)
        return _transformed([_transformed(figures, affine.inverse(squeeze)), style], squeeze)
    return group_of([*figures, style_of(paint, stroke)])


def _figures(shape: Shape, paths: Raw) -> list[Item]:
    return [paths] * bool(len(paths)) if isinstance(shape.geometry, Path) else [_primitive(shape.geometry)]


def _keeps_strokes_even(shape: Shape) -> bool:
    """Where the groups don't, players disagree about a stroke's width, and get its outline instead."""
    if not shape.groups:
        return True
    _, across, down, _ = affine.turns_and_scales(affine.placement(shape.groups))
    return math.isclose(across, abs(down), rel_tol=_EVEN_SCALES)


def _stroke_outline(shape: Shape, scale: int) -> Iterator[Json]:
    enlargement = max(1.0, affine.turns_and_scales(affine.placement(shape.groups))[1])
    polygons = polygons_of([Shape(shape.geometry, 0, shape.stroke)], _OUTLINE_FLATNESS_PX * scale / enlargement)
    for start, end in pairwise(polygons.starts.tolist()):
        straight = [[0, 0]] * (end - start)
        corners = polygons.points[start:end].round(2).tolist()
        yield {"ty": "sh", "ks": fixed({"c": True, "v": corners, "o": straight, "i": straight})}


def _primitive(primitive: Primitive) -> Json:
    centre = [0, 0] if primitive.degrees else list(map(_short, primitive.centre))
    item: Json = {"d": CLOCKWISE, "p": fixed(centre)}
    if isinstance(primitive, Ellipse):
        item = {"ty": "el", "s": fixed([2 * primitive.rx, 2 * primitive.ry])} | item
    else:
        item = {"ty": "rc", "s": fixed([primitive.width, primitive.height]), "r": fixed(primitive.corner_radius)} | item
    return group_of([item], primitive.centre, primitive.degrees) if primitive.degrees else item


@lru_cache(maxsize=_REMEMBERED_FILLS)
def _flat_fill_ending(color: int) -> bytes:
    """What follows the paths in their group, as JSON."""
    return json.encode([style_of(color, None), _transform_item((0, 0))])[1:] + b"}"


def style_of(paint: Paint, stroke: Stroke | None) -> Json:
    is_flat = isinstance(paint, int)
    if stroke:
        line = {"w": fixed(stroke.width), "lc": CAPS[stroke.cap], "lj": JOINS[stroke.join], "ml": MITER_LIMIT}
        return {"ty": "st" if is_flat else "gs"} | line | _paint(paint)
    return {"ty": "fl" if is_flat else "gf", "r": NONZERO} | _paint(paint)


def _paint(paint: Paint) -> Json:
    if isinstance(paint, int):
        return {"c": fixed([*channels_of(paint), 1]), "o": fixed(round((paint & 255) / 2.55, 1))}
    ramp = [number for stop in paint.stops for number in (stop.offset, *channels_of(stop.color))]
    if any(stop.color & 255 < 255 for stop in paint.stops):
        ramp += [number for stop in paint.stops for number in (stop.offset, round((stop.color & 255) / 255, 3))]
    if isinstance(paint, Linear):
        place = {"t": 1, "s": fixed([paint.x1, paint.y1]), "e": fixed([paint.x2, paint.y2])}
    else:
        place = {"t": 2, "s": fixed([paint.cx, paint.cy]), "e": fixed([paint.cx + paint.r, paint.cy])}
    return place | {"h": fixed(0), "a": fixed(0), "o": fixed(100), "g": {"p": len(paint.stops), "k": fixed(ramp)}}


def channels_of(color: int) -> list[float]:
    """Rounded up, because lottie-web rounds down on the way back to 8 bits."""
    return [math.ceil((color >> shift & 255) * 1000 / 255) / 1000 for shift in (24, 16, 8)]


def _short(number: float) -> float:
    rounded = round(number, 6)
    return int(rounded) if rounded % 1 == 0 else rounded
