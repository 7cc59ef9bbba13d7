"""Every known shape by its draw.io name, and the room that some keep clear of their label."""

from collections.abc import Callable

from inkreel.actors.lib.canvas.render.geometry import Insets, Point
from inkreel.actors.lib.canvas.render.pen import Part, line
from inkreel.actors.lib.canvas.render.shapes import containers, figures, general, paths, polygons
from inkreel.actors.lib.canvas.render.style import Style

Shape = Callable[[float, float, Style], list[Part]]


def _polygon(corners: Callable[[float, float, Style], list[Point]]) -> Shape:
    return lambda w, h, style: [Part(paths.polygon(corners(w, h, style), paths.bend_radius(style)))]


def _figure(outline: str, lines: str) -> Shape:
    def draw(w: float, h: float, style: Style) -> list[Part]:
        parts = Part(paths.stretched(outline, w, h)), line(paths.stretched(lines, w, h))
        return [part for part in parts if part.path]

    return draw


SHAPES: dict[str, Shape] = {
    **dict.fromkeys(("label", "rect", "rectangle", "ext", "mxgraph.basic.rect"), general.box),
    **{name: _figure(*figure) for name, figure in figures.GENERAL.items()},
    **{f"mxgraph.flowchart.{name}": _figure(*figure) for name, figure in figures.FLOWCHART.items()},
    "callout": _polygon(polygons.callout),
    "card": _polygon(polygons.card),
    "component": general.component,
    "corner": _polygon(polygons.corner),
    "cross": _polygon(polygons.cross),
    "cube": general.cube,
    "curlyBracket": general.curly_bracket,
    "cylinder": general.cylinder,
    "cylinder2": general.round_cylinder,
    "cylinder3": general.round_cylinder,
    "dataStorage": general.data_storage,
    "datastore": general.datastore,
    "delay": general.delay,
    "dimension": general.dimension,
    "display": general.display,
    "document": general.document,
    "doubleArrow": _polygon(polygons.double_arrow),
    "doubleEllipse": general.double_ellipse,
    "ellipse": general.ellipse,
    "endState": general.state,
    "folder": general.folder,
    "hexagon": _polygon(polygons.hexagon),
    "internalStorage": general.internal_storage,
    "lineEllipse": general.line_ellipse,
    "loopLimit": _polygon(polygons.loop_limit),
    "manualInput": _polygon(polygons.manual_input),
    "module": general.component,
    "note": general.note,
    "note2": general.note,
    "offPageConnector": _polygon(polygons.off_page),
    "parallelogram": _polygon(polygons.parallelogram),
    "partialRectangle": general.partial_rectangle,
    "plus": general.plus,
    "process": general.process,
    "rhombus": _polygon(polygons.rhombus),
    "singleArrow": _polygon(polygons.single_arrow),
    "startState": general.state,
    "step": _polygon(polygons.step),
    "swimlane": containers.swimlane,
    "table": containers.table,
    "tableRow": containers.table_row,
    "tape": general.tape,
    "tee": _polygon(polygons.tee),
    "text": lambda w, h, style: [],
    "trapezoid": _polygon(polygons.trapezoid),
    "triangle": _polygon(polygons.triangle),
    "umlActor": general.stick_figure,
    "umlFrame": general.uml_frame,
    "umlLifeline": general.lifeline,
    "waypoint": general.waypoint,
}


def label_insets(w: float, h: float, style: Style) -> Insets:
    """Measured on the shape before `direction` turns it."""
    match style.shape, style.flag("boundedLbl"):
        case ("swimlane" | "table" | "tableRow", _) if title := containers.title_size(w, h, style):
            return (0, 0, 0, h - title) if style.flag("horizontal", True) else (0, 0, w - title, 0)
        case "process", _:
            bar = general.process_bar(w, h, style)
            return bar, 0, bar, 0
        case "callout", _:
            return 0, 0, 0, style.number("size", 30)
        case "datastore", _:
            return 0, 2.5 * general.datastore_cap(h, style), 0, 0
        case "umlLifeline", _:
            return 0, 0, 0, h - min(h, style.number("size", 40))
        case "umlFrame", _:
            return 0, 0, w - style.number("width", 60), h - style.number("height", 30)
        case "cylinder", True:
            return 0, min(40, 2 * general.cylinder_cap(h, style)), 0, 0
        case "cylinder2" | "cylinder3", True:
            cap = style.number("size", 15)
            return 0, min(h, cap * (2 if style.flag("lid", True) else 1)), 0, cap * 0.3
        case "document", True:
            return 0, 0, 0, h * style.number("size", 0.3)
        case "tape", True:
            wave = h * style.number("size", 0.4)
            return 0, wave, 0, wave
        case "cube", True:
            return style.number("size", 20), style.number("size", 20), 0, 0
        case "folder", True:
            return 0, style.number("tabHeight", 20), 0, 0
    return 0, 0, 0, 0
