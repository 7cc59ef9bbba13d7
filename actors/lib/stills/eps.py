"""Encapsulated PostScript. It has shadings from language level 3, and no transparency.

So a translucent shape is flattened: within its outline, what lies beneath is painted again in blended colours.
"""

import base64
import math
from collections.abc import Iterator
from functools import cached_property
from typing import Any, BinaryIO

import numpy as np
from msgspec.structs import replace

from inkreel.actors.lib.drawing import affine
from inkreel.actors.lib.drawing.curves import bounds_of
from inkreel.actors.lib.drawing.model import Stop
from inkreel.actors.lib.drawing.table import ShapeTable
from inkreel.actors.lib.finishing.colors import WHITE, channels_at, channels_of, color_of, colors_in
from inkreel.actors.lib.finishing.page import CUT_LINE, Page
from inkreel.actors.lib.jit.compiled import Array, Check
from inkreel.actors.lib.stills import operators
from inkreel.actors.lib.stills.operators import numbers, rgb, six_numbers

# PDF's names for the operators, so that both formats are written from the same paths.
_PROLOG = b"""%%EndComments
%%BeginProlog
/Inkreel 16 dict def Inkreel begin
/m/moveto load def /l/lineto load def /c/curveto load def /h/closepath load def /rg/setrgbcolor load def
/w/setlinewidth load def /J/setlinecap load def /j/setlinejoin load def /M/setmiterlimit load def
/f/fill load def /S/stroke load def /cm{page setmatrix concat}bind def
end
%%EndProlog
%%Page: 1 1
Inkreel begin gsave
"""
_SPOT_COMMENTS = b"%%DocumentCustomColors: (CutContour)\n%%CMYKCustomColor: 0 1 0 0 (CutContour)\n"
_CUT_CONTOUR = b"[/Separation (CutContour) /DeviceCMYK {0 exch 0 0}] setcolorspace 1 setcolor true setoverprint\n"
_SAMPLED_SHADING = b"""[%b] cm <</ShadingType 1/ColorSpace/DeviceRGB/Function
<</FunctionType 0/Domain[0 1 0 1]/Range[0 1 0 1 0 1]/BitsPerSample 8/Size[%d %d]/DataSource
%b >> >> shfill
"""
_SAMPLE_PX, _MOST_SAMPLES_ACROSS = 2, 96  # a PostScript string holds 65,535 bytes
_MOST_VEILS = 3  # translucent shapes over one another. Below those, others are left out of the blend.
# Repaints are rationed, so that the file grows no faster than the drawing. Translucent shapes share them evenly.
_BASE_REPAINTS, _REPAINTS_A_SHAPE, _LEAST_RATION = 16_384, 4, 64
_BLEND_OFFSETS = np.linspace(0, 1, 9).tolist()  # where colour and alpha both change, their blend is not linear


def write_eps(page: Page, file: BinaryIO, check: Check) -> list[str]:
    """Returns what the user should be told."""
    table, (width, height) = ShapeTable.of(page.drawing.shapes), page.size_in("pt").round(4)
    file.write(b"%!PS-Adobe-3.0 EPSF-3.0\n%%Creator: Inkreel\n%%Pages: 1\n")
    file.write(b"%%%%BoundingBox: 0 0 %d %d\n" % (math.ceil(width), math.ceil(height)))
    file.write(b"%%%%HiResBoundingBox: 0 0 %b\n" % numbers(width, height))
    file.write(b"%%%%LanguageLevel: %d\n" % (3 if table.gradients else 2))
    file.write(_SPOT_COMMENTS * any(CUT_LINE in run.groups for run in table.runs) + _PROLOG)
    file.write(b"0 0 %b rectclip [%b] concat\n" % (numbers(width, height), six_numbers(operators.page_matrix(page))))
    file.write(b"/page matrix currentmatrix def\n")
    painter = _Painter(table, page.drawing.scale, check)
    file.writelines(painter.all_shapes())
    file.write(b"grestore end showpage\n%%EOF\n")
    note = "EPS has no transparency, so translucent paint was blended with what is under it, or white. PDF keeps it."
    return [note] * bool(painter.is_translucent.any())


class _Painter:
    def __init__(self, table: ShapeTable, scale: int, check: Check) -> None:
        self._table, self._scale, self._check, self._repaints_left = table, scale, check, 0
        self._paths: list[bytes] = []
        self._styles: list[bytes] = []  # by run
        for run, matrix, paths in operators.stretches(table, check):
            self._paths += [path for _, path in paths]
            self._styles.append(b"[%b] cm\n" % six_numbers(matrix) + operators.stroke_style(run.stroke))
        self._runs = table.for_each_shape(range(len(table.runs)), int).tolist()
        self.is_translucent = table.colors & 255 < 255
        for index, gradient in table.gradients.items():
            self.is_translucent[index] = any(color & 255 < 255 for color in colors_in(gradient))

    def all_shapes(self) -> Iterator[bytes]:
        table, styled = self._table, None
        repaints = _BASE_REPAINTS + _REPAINTS_A_SHAPE * len(table)
        ration = max(_LEAST_RATION, repaints // max(1, int(self.is_translucent.sum())))
        for index, (run, color) in enumerate(zip(self._runs, table.colors.tolist(), strict=True)):
            if run != styled:
                yield self._styles[styled := run]
            if CUT_LINE in table.runs[run].groups:
                yield _CUT_CONTOUR + self._paths[index] + b"S\n"
            elif color & 255 == 255:
                yield b"%b rg\n%b%b\n" % (rgb(color), self._paths[index], b"S" if table.runs[run].stroke else b"f")
            else:
                self._check()
                self._repaints_left = ration
                yield from self._through([index], self._boxes[index])

    def _through(self, shapes: list[int], box: Array) -> Iterator[bytes]:
        """Paints the last of the shapes as it shows through those before it, which all touch `box`."""
        index, run = shapes[-1], self._runs[shapes[-1]]
        clip = b"strokepath clip" if self._table.runs[run].stroke else b"clip"
        yield b"gsave %b%b%b newpath\n%b" % (self._styles[run], self._paths[index], clip, self._flood(shapes, box))
        if self.is_translucent[index]:
            repainted = []  # from the top down, so that a ration runs out on the shapes that show least
            for lower in reversed(self._beneath(index, box, may_be_translucent=len(shapes) < _MOST_VEILS)):
                other = self._boxes[lower]
                shared = np.append(np.maximum(box[:2], other[:2]), np.minimum(box[2:], other[2:]))
                repainted.append(b"".join(self._through([*shapes, lower], shared)))
            yield from reversed(repainted)
        yield b"grestore\n"

    def _beneath(self, index: int, box: Array, may_be_translucent: bool) -> list[int]:
        """The largest, if there are too many."""
        import shapely

        found = self._tree.query(shapely.box(*box))
        found = found[(found < index) & (may_be_translucent | ~self.is_translucent[found])]
        areas = (self._boxes[found, 2:] - self._boxes[found, :2]).prod(axis=1)
        found = found[np.argsort(-areas, kind="stable")[: self._repaints_left]]
        self._repaints_left -= len(found)
        return sorted(found.tolist())

    def _flood(self, shapes: list[int], box: Array) -> bytes:
        """Fills the clip with the blend of their paints over white."""
        table = self._table
        shaded = [index for index in shapes if index in table.gradients]
        if not shaded:
            return b"%b rg clippath f\n" % rgb(color_of(self._blend(shapes, {})))
        if shaded[1:]:
            return self._sampled_shading(shapes, shaded, box)
        gradient = table.gradients[index := shaded[0]]
        if self.is_translucent[shapes].any():
            offsets = sorted({*_BLEND_OFFSETS, *(stop.offset for stop in gradient.stops)})
            colors = map(color_of, self._blend(shapes, {index: np.array(offsets)}))
            gradient = replace(gradient, stops=tuple(map(Stop, offsets, colors)))
        matrix = operators.placement(table.runs[self._runs[index]]) @ operators.gradient_matrix(gradient)
        return b"[%b] cm\n%b shfill\n" % (six_numbers(matrix), operators.shading(gradient, b"DeviceRGB", rgb))

    def _sampled_shading(self, shapes: list[int], shaded: list[int], box: Array) -> bytes:
        """A glow over a sky is no longer linear or radial, so its colours are given on a grid, and interpolated."""
        corner, size = box[:2] - self._scale, box[2:] - box[:2] + 2 * self._scale
        counts = (size / (_SAMPLE_PX * self._scale)).astype(int).clip(2, _MOST_SAMPLES_ACROSS)
        places = corner + np.indices(counts[::-1]).reshape(2, -1).T[:, ::-1] * size / (counts - 1)
        offsets = {}
        for index in shaded:
            to_groups = affine.inverse(affine.placement(self._table.runs[self._runs[index]].groups))
            offsets[index] = affine.offsets_at(self._table.gradients[index], affine.applied(to_groups, places))
        samples = np.rint(self._blend(shapes, offsets)[:, :3]).astype(np.uint8).tobytes()
        matrix = six_numbers(operators.in_path_units(affine.frame(tuple(corner), 0, *size)))
        return _SAMPLED_SHADING % (matrix, *counts.tolist(), base64.a85encode(samples, wrapcol=120, adobe=True))

    def _blend(self, shapes: list[int], offsets: dict[int, Array]) -> Array:
        """Channels, for each of the gradients' offsets."""
        blend = channels_of(WHITE)
        for index in reversed(shapes):
            channels = channels_at(self._table.paint(index), offsets.get(index, 0))
            blend = blend + (channels - blend) * channels[..., 3:] / 255
        return np.maximum(blend, (0, 0, 0, 255))

    @cached_property
    def _boxes(self) -> Array:
        return bounds_of(self._table)

    @cached_property
    def _tree(self) -> Any:
        import shapely

        return shapely.STRtree(shapely.box(*self._boxes.T))
