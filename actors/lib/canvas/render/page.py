"""A page of a canvas as SVG: read its cells, lay them out, draw them back to front, and frame the result."""

import json
import math
from collections.abc import Callable

from inkreel.actors.lib.canvas.document import Document, Page
from inkreel.actors.lib.canvas.render import colors
from inkreel.actors.lib.canvas.render.colors import Color
from inkreel.actors.lib.canvas.render.edges import draw_edge
from inkreel.actors.lib.canvas.render.geometry import Box, number
from inkreel.actors.lib.canvas.render.images import picture
from inkreel.actors.lib.canvas.render.jumps import Crossings
from inkreel.actors.lib.canvas.render.layout import lay_out
from inkreel.actors.lib.canvas.render.pen import Pen, escape, frame, num, paint
from inkreel.actors.lib.canvas.render.scene import Cell, Scene
from inkreel.actors.lib.canvas.render.shapes.containers import table_lines
from inkreel.actors.lib.canvas.render.style import VERTEX, Style
from inkreel.actors.lib.canvas.render.text.labels import draw_label
from inkreel.actors.lib.canvas.render.vertices import draw_vertex
from inkreel.schemas.render import Bounds, Rendered, RenderOptions

_SHAPE_NAME = Style.parse("fontSize=9;fontColor=#666666;whiteSpace=wrap;overflow=hidden;spacing=0", VERTEX)
_PAGE_LINK = "data:page/id,"


def render(
    document: Document, options: RenderOptions, check: Callable[[], None] = lambda: None
) -> tuple[str, Rendered]:
    """The SVG's user units are page units, and each cell is a group with `data-cell`."""
    page, pen = document.page(options.page), Pen(options.theme, check)
    background = _background(page, options, pen)
    scene = _scene(document, page)
    cells = lay_out(scene, options.layers, options.select)
    backdrop = "" if options.select else _backdrop(document, page, pen)
    body = "".join(
        f'<g data-cell="{escape(cell.id)}">{svg}</g>' if cell else svg for cell, svg in _draw(scene, cells, pen)
    )
    view, scale, width, height = _view(pen, options)
    svg = (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
        f'viewBox="{" ".join(map(num, view))}" stroke-miterlimit="10"><defs>{"".join(pen.definitions.values())}</defs>'
        + (f"<rect {frame(view)} {paint('fill', background)}/>" if background else "")
        + f"{backdrop}{body}</svg>"
    )
    return svg, Rendered(
        page=page.id,
        page_name=page.name,
        width=width,
        height=height,
        origin=(view.x, view.y),
        scale=scale,
        unknown_shapes=tuple(sorted(pen.unknown_shapes)),
        missing_fonts=tuple(sorted(pen.missing_fonts)),
        skipped_images=tuple(sorted(pen.skipped_images)),
        bounds={cell.id: _rounded(cell.box) for cell in cells},
        routes={cell.id: [(round(x, 2), round(y, 2)) for x, y in cell.route] for cell in cells if cell.is_edge},
    )


def _scene(document: Document, page: Page) -> Scene:
    position, count = document.pages.index(page) + 1, len(document.pages)
    return Scene(page.model, {"page": page.name, "pagenumber": str(position), "pagecount": str(count)})


def _draw(scene: Scene, cells: list[Cell], pen: Pen) -> list[tuple[Cell | None, str]]:
    crossings = Crossings() if any("jumpStyle" in cell.style for cell in cells) else None
    drawn: list[tuple[Cell | None, str]] = []
    rules_after: dict[Cell, str] = {}
    shown = set(cells)
    for cell in cells:
        pen.check()
        label, label_style = scene.label(cell), cell.style
        if cell.is_edge:
            svg = draw_edge(cell, pen, crossings)
            if crossings and not cell.style.flag("curved"):
                crossings.add(cell.route)
        else:
            svg, unknown = draw_vertex(cell, pen)
            if unknown and not label:
                label, label_style = unknown.rpartition(".")[2].replace("_", " "), _SHAPE_NAME
            if cell.style.shape == "table":
                last = [member for member in cell.family() if member in shown][-1]
                rules_after[last] = pen.draw(table_lines(cell), cell.style) + rules_after.get(last, "")
        drawn.append((cell, svg + draw_label(cell, label, label_style, pen)))
        if cell in rules_after:
            drawn.append((None, rules_after[cell]))
    return drawn


def _background(page: Page, options: RenderOptions, pen: Pen) -> Color | None:
    if options.background is None:
        return pen.paper(page.model.get("background")) or pen.paper("default")
    return colors.background(options.background)


def _backdrop(document: Document, page: Page, pen: Pen) -> str:
    """The picture, or the other page, that is set as this page's background."""
    try:
        setting = json.loads(page.model.get("backgroundImage", ""))
        source = str(setting["src"])
    except (ValueError, TypeError, KeyError):
        return ""
    if source.startswith(_PAGE_LINK):
        other = next((p for p in document.pages if p.id == source.removeprefix(_PAGE_LINK) and p is not page), None)
        if other is None:
            return ""
        scene = _scene(document, other)
        return "".join(svg for _, svg in _draw(scene, lay_out(scene), pen))
    box = Box(*(number(str(setting.get(key))) for key in ("x", "y", "width", "height")))
    if (shown := picture(source, box, keep_aspect=False)) is None:
        pen.skipped_images.add("background")
        return ""
    pen.cover(box)
    return shown


def _view(pen: Pen, options: RenderOptions) -> tuple[Box, float, int, int]:
    """The part of the page to show, the scale, and the size in pixels."""
    content = Box.around(pen.corners or [(0, 0)]).grown(options.padding)
    # Starting on a half unit puts one-unit lines on whole pixels.
    x, y = (math.floor(round(value, 3) + 0.5) - 0.5 for value in content[:2])
    w, h = max(math.ceil(round(content.right - x, 3)), 1), max(math.ceil(round(content.bottom - y, 3)), 1)
    scale = min(options.scale, options.max_size / max(w, h)) if options.max_size else options.scale
    width, height = (max(math.ceil(round(side * scale, 6)), 1) for side in (w, h))
    return Box(x, y, width / scale, height / scale), scale, width, height


def _rounded(box: Box) -> Bounds:
    return round(box.x, 2), round(box.y, 2), round(box.w, 2), round(box.h, 2)
