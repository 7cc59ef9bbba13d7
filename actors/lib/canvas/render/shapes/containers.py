"""Swimlanes and tables: a title bar along the top, or along the left when `horizontal=0`."""

from inkreel.actors.lib.canvas.render.geometry import clamp
from inkreel.actors.lib.canvas.render.pen import Part, line
from inkreel.actors.lib.canvas.render.scene import Cell
from inkreel.actors.lib.canvas.render.shapes.paths import polygon, polyline, rectangle
from inkreel.actors.lib.canvas.render.style import Style


def title_size(w: float, h: float, style: Style) -> float:
    return clamp(style.number("startSize", 40), 0, h if style.flag("horizontal", True) else w)


def swimlane(w: float, h: float, style: Style) -> list[Part]:
    level, title = style.flag("horizontal", True), title_size(w, h, style)
    span, depth = (w, h) if level else (h, w)
    radius = 0.0
    if style.flag("rounded"):
        arc = style.number("arcSize", 20) / 2 if style.flag("absoluteArcSize") else None
        radius = min(title * style.number("arcSize", 15) * 0.03 if arc is None else arc, title, span / 2)

    def at(along: float, down: float) -> str:
        return f"{along} {down}" if level else f"{down} {along}"

    def cup(floor: float, r: float) -> str:
        """From the title's lower line around one end of the lane."""
        wall = floor + r if floor < title else floor - r
        return (
            f"M{at(0, title)}L{at(0, wall)}Q{at(0, floor)} {at(r, floor)}"
            f"L{at(span - r, floor)}Q{at(span, floor)} {at(span, wall)}L{at(span, title)}"
        )

    body = style.but(fillColor=style.get("swimlaneFillColor", ""), gradientColor="")
    parts = [
        Part(cup(depth, min(radius, depth - title)), stroke=style.flag("swimlaneBody", True), style=body),
        Part(cup(0, radius), stroke=style.flag("swimlaneHead", True)),
    ]
    if style.flag("swimlaneLine", True):
        parts.append(line(f"M{at(0, title)}L{at(span, title)}"))
    return parts


def table(w: float, h: float, style: Style) -> list[Part]:
    return swimlane(w, h, style) if title_size(w, h, style) else [Part(rectangle(0, 0, w, h))]


def table_row(w: float, h: float, style: Style) -> list[Part]:
    title = title_size(w, h, style)
    return [Part(rectangle(0, 0, title or w, h), stroke=False)]


def table_lines(cell: Cell) -> list[Part]:
    """The rules between a table's rows and columns, in page units. They go over the cells' own fills."""
    rows = [] if cell.collapsed else [row for row in cell.children if row.visible and row.is_vertex]
    rules = []
    for row in rows:
        for item in row.children:
            box = item.box
            if not item.visible:  # covered by a merged cell
                continue
            if cell.style.flag("rowLines", True) and row is not rows[0]:
                rules.append(polyline([(box.x, box.y), (box.right, box.y)]))
            if cell.style.flag("columnLines", True) and item is not row.children[0]:
                rules.append(polyline([(box.x, box.y), (box.x, box.bottom)]))
    return [line("".join(rules) + polygon(cell.box.corners()))]
