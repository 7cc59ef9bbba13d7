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


def write_dxf(page: Page, file: BinaryIO, check: Check) -> list[str]:
    """Returns what the user should be told."""
    found, (width, height) = tool_paths_of(page, check), page.size_in("mm").tolist()
    document = ezdxf.new("R2004", units=ezdxf.units.MM)  # the first version with true colours
    space, paths, unit = document.modelspace(), found.cuts + found.strokes, page.unit_in("mm")
    space.reset_extents((0, 0, 0), (width, height, 0))
    document.set_modelspace_vport(height, (width / 2, height / 2))
    starts = np.cumsum([0, *(len(path.points) for path in paths)])
    points = np.concatenate([np.empty((0, 2)), *(path.points for path in paths)]) * (unit, -unit) + (0, height)
    tolerance = _MISS_FLATNESSES * flatness_of(page.drawing) * unit
    vertices, firsts = arcs_along(points, starts, tolerance)
    vertices = np.insert(vertices, [2, 2], 0, axis=1).round(_DECIMALS + 2)  # the line has no width at either end
    for index, path in enumerate(paths):
        check()
        attributes = {"layer": _layer(document, path)}
        if path.is_closed and (circle := _circle(points[starts[index] : starts[index + 1]], tolerance)):
            space.add_circle(circle[:2], circle[2], dxfattribs=attributes)
        else:
            line = space.add_lwpolyline([], close=path.is_closed, dxfattribs=attributes)
            line.lwpoints.extend(vertices[firsts[index] : firsts[index + 1] - path.is_closed])
    text = io.TextIOWrapper(file, document.output_encoding, newline="\r\n")
    document.write(text)
    text.detach()
    has_gradients = bool(ShapeTable.of(page.drawing.shapes).gradients)
    is_open = not all(cut.is_closed for cut in found.cuts)
    notes = {
        "DXF has no gradients, so each is on the layer of its middle colour.": has_gradients,
        f"DXF has no transparency, so {found.faint_count:,} faint shapes were left out.": found.faint_count,
        "Where two colours meet, the edge is cut once, so one of the two outlines is open there.": is_open,
    }
    return [note for note, applies in notes.items() if applies]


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
