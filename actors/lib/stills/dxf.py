"""DXF for cutters and plotters: millimetres, a layer for each colour, and only lines, arcs and circles."""

import io
from typing import BinaryIO

import ezdxf
import numpy as np
from ezdxf.colors import DXF_DEFAULT_COLORS
from ezdxf.document import Drawing as Document

from inkreel.actors.lib.drawing.table import ShapeTable
from inkreel.actors.lib.finishing.arcs import arcs_along
from inkreel.actors.lib.finishing.colors import channels_of
from inkreel.actors.lib.finishing.page import CUT_LINE, Page
from inkreel.actors.lib.jit.compiled import Array, Check
from inkreel.actors.lib.stills.tool_paths import ToolPath, flatness_of, tool_paths_of

ezdxf.options.write_fixed_meta_data_for_testing = True  # without dates and random ids, one drawing gives one file

_MISS_FLATNESSES = 4  # how far an arc may lie from the flattened path
_CUBIC_CIRCLE_MISS = 3e-4  # of the radius: how far four cubics lie from the circle that they stand for
_FEWEST_CIRCLE_POINTS = 12
_DECIMALS = 4
_INDEXED = channels_of(np.array(DXF_DEFAULT_COLORS[1:]) << 8)[:, :3]
_INK = 7  # the index that shows black on white, and white on black

# ezdxf writes the header and the tables. An object for each of a photograph's entities would take longer than all the
# rest, so those are written here. Each has its handle, its owner's and its layer.
_ENTITIES = "  0\nSECTION\n  2\nENTITIES\n"
_COMMON = "  5\n%s\n330\n%s\n100\nAcDbEntity\n  8\n%s\n"
_CIRCLE = f"  0\nCIRCLE\n{_COMMON}100\nAcDbCircle\n 10\n%s\n 20\n%s\n 30\n0.0\n 40\n%s\n"
_POLYLINE = f"  0\nLWPOLYLINE\n{_COMMON}100\nAcDbPolyline\n 90\n%d\n 70\n%d\n"


def write_dxf(page: Page, file: BinaryIO, check: Check) -> list[str]:
    """Returns what the user should be told."""
    found, (width, height) = tool_paths_of(page, check), page.size_in("mm").tolist()
    document = ezdxf.new("R2004", units=ezdxf.units.MM)  # the first version with true colours
    space, paths, unit = document.modelspace(), found.cuts + found.strokes, page.unit_in("mm")
    space.reset_extents((0, 0, 0), (width, height, 0))
    # ezdxf copies those to the header only if neither corner is the origin.
    document.header["$EXTMIN"], document.header["$EXTMAX"] = space.dxf.extmin, space.dxf.extmax
    document.set_modelspace_vport(height, (width / 2, height / 2))
    starts = np.cumsum([0, *(len(path.points) for path in paths)])
    points = np.concatenate([np.empty((0, 2)), *(path.points for path in paths)]) * (unit, -unit) + (0, height)
    tolerance = _MISS_FLATNESSES * flatness_of(page.drawing) * unit
    vertices, firsts = arcs_along(points, starts, tolerance)
    vertices, layers, entities = vertices.round(_DECIMALS + 2), dict[tuple[int, bool], str](), []
    for index, path in enumerate(paths):
        check()
        if (pen := (path.color, path.is_cut_line)) not in layers:
            layers[pen] = _layer(document, path)
        common = document.entitydb.next_handle(), space.block_record_handle, layers[pen]
        if path.is_closed and (circle := _circle(points[starts[index] : starts[index + 1]], tolerance)):
            entities.append(_CIRCLE % (*common, *circle))
        else:
            rows = vertices[firsts[index] : firsts[index + 1] - path.is_closed].tolist()
            entities.append(_POLYLINE % (*common, len(rows), path.is_closed) + "".join(map(_vertex, rows)))
    for name in sorted(document.entitydb.dxf_types_in_use()):
        document.classes.add_class(name)  # ezdxf would list them in a set's order, which differs between processes
    document.write(frame := io.StringIO())
    before, after = frame.getvalue().split(_ENTITIES)
    text = io.TextIOWrapper(file, document.output_encoding, newline="\r\n")
    text.writelines([before, _ENTITIES, *entities, after])
    text.detach()
    has_gradients = bool(ShapeTable.of(page.drawing.shapes).gradients)
    is_open = not all(cut.is_closed for cut in found.cuts)
    notes = {
        "DXF has no gradients, so each is on the layer of its middle colour.": has_gradients,
        f"DXF has no transparency, so {found.faint_count:,} faint shapes were left out.": found.faint_count,
        "Where two colours meet, the edge is cut once, so one of the two outlines is open there.": is_open,
    }
    return [note for note, applies in notes.items() if applies]


def _vertex(row: list[float]) -> str:
    x, y, bulge = row
    return f" 10\n{x}\n 20\n{y}\n 42\n{bulge}\n" if bulge else f" 10\n{x}\n 20\n{y}\n"


def _layer(document: Document, path: ToolPath) -> str:
    """Some programs read only the nearest of AutoCAD's 255 colours."""
    name = CUT_LINE.name if path.is_cut_line else f"color-{path.color >> 8:06x}"
    if name not in document.layers:
        rgb = channels_of(path.color)[:3]
        nearest = 1 + int(np.square(_INDEXED - rgb).sum(axis=1).argmin()) if rgb.max() > 25 else _INK
        document.layers.add(name, color=nearest, true_color=path.color >> 8)
    return name


def _circle(points: Array, tolerance: float) -> list[float] | None:
    """Its centre and radius, if the closed polyline is one."""
    if len(points) < _FEWEST_CIRCLE_POINTS:
        return None
    low, high = points.min(axis=0), points.max(axis=0)
    centre, radius = (low + high) / 2, float((high - low).mean()) / 2
    along = np.vstack([points, (points[1:] + points[:-1]) / 2])
    if np.abs(np.hypot(*(along - centre).T) - radius).max() > tolerance + _CUBIC_CIRCLE_MISS * radius:
        return None
    return [round(number, _DECIMALS) for number in (*centre.tolist(), radius)]
