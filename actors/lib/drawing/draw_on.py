"""A still as an SVG that replays its drawing once, without script.

The file holds the picture twice. The replay is hidden except while it runs, so what stays, and what a viewer
without animation shows, is the still itself.
"""

from itertools import pairwise

import numpy as np

from inkreel.actors.lib.drawing import affine, svg
from inkreel.actors.lib.drawing.curves import bounds_of
from inkreel.actors.lib.drawing.model import Drawing, Shape

DURATION_S = 4.0
_TURN_S = 1.0  # for one shape
_MOST_OUTLINED, _MOST_BATCHES = 60, 60  # browsers slow down with the number of animations
_MOST_IN_ARTWORK = 1500  # more shapes are a photograph, whose outlines mean nothing
_PENS_ACROSS = 300


def draw_on_svg(drawing: Drawing, width: str | None = None) -> bytes:
    markup = svg.markup_for(drawing)
    still = svg.still_elements(drawing, markup).decode()
    pen = max(drawing.width, drawing.height) * drawing.scale / _PENS_ACROSS
    replay = []
    for shapes, start in _turns(tuple(drawing.shapes)):
        elements = markup.elements(shapes).decode()
        if elements.count("/>") == 1:
            replay.append(_outlined(shapes[0], elements, start, pen))
        else:
            replay.append(f"<g>{_hidden_until(start)}{_animate('opacity', '0;1', start)}{elements}</g>")
    body = (
        f"<g>{_set('display', 'none', DURATION_S)}{still}</g>"
        f'<g display="none">{_set("display", "inline", DURATION_S)}{"".join(replay)}</g>'
    )
    return svg.opening_tag(drawing, width) + markup.definitions() + body.encode() + svg.CLOSING_TAG


def _turns(shapes: tuple[Shape, ...]) -> list[tuple[tuple[Shape, ...], float]]:
    """Batches in paint order, each with its start. The largest shapes have a turn each, and go first."""
    if not shapes:
        return []
    left, top, right, bottom = bounds_of(shapes).T
    sizes = (right - left) * (bottom - top) + (right - left) + (bottom - top)
    largest = np.argsort(-sizes, kind="stable")[: _MOST_OUTLINED * (len(shapes) <= _MOST_IN_ARTWORK)]
    cuts = np.unique([*largest, *(largest + 1), *np.linspace(0, len(shapes), _MOST_BATCHES + 1, dtype=int)])
    ranks = np.argsort(-np.maximum.reduceat(sizes, cuts[:-1]), kind="stable").argsort()
    starts = (DURATION_S - _TURN_S) * (ranks / max(len(ranks) - 1, 1)) ** 0.8
    return [(shapes[first:end], start) for (first, end), start in zip(pairwise(cuts), starts.tolist(), strict=True)]


def _outlined(shape: Shape, element: str, start: float, pen: float) -> str:
    """A pen runs along the outline, and then its fill fades in. `element` is inside the tags of the shape's groups."""
    opening, closing = element.split("/>")
    tag = opening.rpartition("<")[2].partition(" ")[0]
    moves = _hidden_until(start)
    if shape.stroke:
        moves += _animate("stroke-dasharray", "0 2;1 2", start)
    else:
        color = shape.paint if isinstance(shape.paint, int) else shape.paint.stops[0].color
        opacity = round((color & 255) / 255, 3) if isinstance(shape.paint, int) else 1
        enlargement = affine.turns_and_scales(affine.placement(shape.groups))[1] or 1
        opening += f' stroke-width="{pen / enlargement:.4g}" stroke-linejoin="round"'
        moves += _set("stroke", f"#{color >> 8:06x}", start + _TURN_S)
        moves += _animate("stroke-dasharray", "0 2;0.5 2;1 2;1 2", start)
        moves += _animate("stroke-opacity", "1;1;1;0", start)
        moves += _animate("fill-opacity", f"0;0;{opacity:g}", start)
    return f'{opening} pathLength="1">{moves}</{tag}>{closing}'


def _hidden_until(start: float) -> str:
    return _set("visibility", "hidden", start) if start else ""


def _set(attribute: str, value: str, until: float) -> str:
    return f'<set attributeName="{attribute}" to="{value}" dur="{until:.3f}s"/>'


def _animate(attribute: str, values: str, start: float) -> str:
    return f'<animate attributeName="{attribute}" values="{values}" begin="{start:.3f}s" dur="{_TURN_S:g}s"/>'
