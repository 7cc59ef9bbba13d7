"""PDF: a page for each picture, with shadings, transparency, layers, and a cut line as a spot colour."""

import math
import zlib
from collections.abc import Callable, Iterable, Iterator
from typing import BinaryIO

import numpy as np
import pydyf

from inkreel.actors.lib.drawing import affine
from inkreel.actors.lib.drawing.model import Gradient, Group
from inkreel.actors.lib.drawing.table import ShapeTable
from inkreel.actors.lib.finishing.colors import colors_in
from inkreel.actors.lib.finishing.page import CUT_LINE, Page
from inkreel.actors.lib.stills import operators
from inkreel.actors.lib.stills.operators import Stretch, numbers, six_numbers

_LONGEST_PAGE = 14_400  # units. A longer page needs a unit that is larger than a point.
_COMPRESSION_LEVEL = 3  # higher levels take three times as long, and save a tenth
_CUT_CONTOUR = b"[/Separation/CutContour/DeviceCMYK<</FunctionType 2/Domain[0 1]/N 1/C0[0 0 0 0]/C1[0 1 0 0]>>]"
_OVERPRINT = b"<</OP true/op true/OPM 1>>"  # or the cut line would leave an unprinted hairline


def write_pdf(pages: Iterable[Page], file: BinaryIO, check: Callable[[], None]) -> None:
    document, layers = pydyf.PDF(), dict[str, bytes]()
    for page in pages:
        document.add_page(_PageWriter(document, layers, page).written(check))
    if layers:
        listed = b" ".join(layers.values())
        document.catalog["OCProperties"] = b"<</OCGs[%b]/D<</Order[%b]>>>>" % (listed, listed)
    document.info["Producer"] = pydyf.String("Inkreel")
    document.write(file, version=b"1.6")


def _without_shaded_strokes(table: ShapeTable) -> ShapeTable:
    """A stroke with a gradient becomes a fill. PDFium, which Chrome uses, loses one that has large coordinates."""
    is_stroked = table.for_each_shape([run.stroke is not None for run in table.runs], bool)
    if not is_stroked[list(table.gradients)].any():
        return table
    from inkreel.actors.lib.finishing.booleans import united

    return ShapeTable.of([united([one]) if one.stroke and not isinstance(one.paint, int) else one for one in table])


class _PageWriter:
    def __init__(self, document: pydyf.PDF, layers: dict[str, bytes], page: Page) -> None:
        """`layers` are the document's optional content groups, by name."""
        self._document, self._layers, self._page = document, layers, page
        self._table = _without_shaded_strokes(ShapeTable.of(page.drawing.shapes))
        self._unit_pt = math.ceil(page.size_in("pt").max() / _LONGEST_PAGE)
        self._matrix = operators.page_matrix(page, self._unit_pt)
        self._resources: dict[str, dict[bytes, str]] = {}

    def written(self, check: Callable[[], None]) -> pydyf.Dictionary:
        pieces = [b"%b cm\n" % six_numbers(self._matrix)]
        for stretch in operators.stretches(self._table, check):
            pieces += self._stretch(stretch)
        content = pydyf.Stream([zlib.compress(b"".join(pieces), _COMPRESSION_LEVEL)], {"Filter": "/FlateDecode"})
        resources = {
            kind: pydyf.Dictionary({name: value for value, name in named.items()})
            for kind, named in self._resources.items()
        }
        entries = {
            "Type": "/Page",
            "Parent": self._document.pages.reference,
            "MediaBox": b"[0 0 %b]" % numbers(*self._page.size_in("pt") / self._unit_pt),
            "Contents": self._added(content),
            "Resources": pydyf.Dictionary(resources),
        }
        if self._unit_pt > 1:
            entries["UserUnit"] = self._unit_pt
        if any(state != _OVERPRINT for state in self._resources.get("ExtGState", ())):
            entries["Group"] = b"<</S/Transparency/CS/DeviceRGB>>"  # or Acrobat blends in CMYK, and colours shift
        return pydyf.Dictionary(entries)

    def _stretch(self, stretch: Stretch) -> Iterator[bytes]:
        stroke, layer = stretch.run.stroke, next((group for group in stretch.run.groups if group.by_color), None)
        if layer:
            yield b"/OC %b BDC\n" % self._layer(layer)
        yield b"q %b cm\n" % six_numbers(stretch.matrix)
        yield operators.stroke_style(stroke)
        set_color, paint = (b"RG", b"S") if stroke else (b"rg", b"f")
        colors = self._table.colors
        for index, path in stretch.paths:
            color = int(colors[index])
            if layer == CUT_LINE:
                spot, state = self._named("ColorSpace", _CUT_CONTOUR), self._named("ExtGState", _OVERPRINT)
                yield b"%b CS 1 SCN %b gs\n%bS\n" % (spot, state, path)
            elif gradient := self._table.gradients.get(index):
                fading, pattern = self._fading(gradient, stretch.matrix), self._pattern(gradient, stretch.matrix)
                yield b"q %b/Pattern cs %b scn\n%bf Q\n" % (fading, pattern, path)
            elif color & 255 == 255:
                yield b"%b %b\n%b%b\n" % (operators.rgb(color), set_color, path, paint)
            else:
                yield b"q %b%b %b\n%b%b Q\n" % (self._opacity(color), operators.rgb(color), set_color, path, paint)
        yield b"Q\nEMC\n" if layer else b"Q\n"

    def _layer(self, group: Group) -> bytes:
        if group.name not in self._layers:
            self._layers[group.name] = self._added(pydyf.Dictionary({"Type": "/OCG", "Name": pydyf.String(group.name)}))
        return self._named("Properties", self._layers[group.name])

    def _pattern(self, gradient: Gradient, placement: affine.Matrix) -> bytes:
        """A pattern is placed on the page, whatever the transform is where it is used."""
        matrix = six_numbers(self._matrix @ placement @ operators.gradient_matrix(gradient))
        shading = operators.shading(gradient, b"DeviceRGB", operators.rgb)
        return self._named("Pattern", b"<</PatternType 2/Matrix[%b]/Shading%b>>" % (matrix, shading))

    def _opacity(self, color: int) -> bytes:
        alpha = operators.grey_of_alpha(color)
        return b"%b gs " % self._named("ExtGState", b"<</ca %b/CA %b>>" % (alpha, alpha))

    def _fading(self, gradient: Gradient, placement: affine.Matrix) -> bytes:
        """A shading has no alpha, so a second one in greys masks it."""
        alphas = {color & 255 for color in colors_in(gradient)}
        if len(alphas) == 1:
            return b"" if alphas == {255} else self._opacity(alphas.pop())
        width, height = self._page.size_in("pt") / self._unit_pt
        corners = affine.applied(
            affine.inverse(self._matrix @ placement), [(0, 0), (width, 0), (width, height), (0, height)]
        )
        form = {
            "Subtype": "/Form",
            "BBox": b"[%b]" % numbers(*np.floor(corners.min(axis=0)), *np.ceil(corners.max(axis=0))),
            "Group": b"<</S/Transparency/CS/DeviceGray>>",
            "Resources": b"<</Shading<</S%b>>>>" % operators.shading(gradient, b"DeviceGray", operators.grey_of_alpha),
        }
        mask = self._added(pydyf.Stream([b"%b cm /S sh" % six_numbers(operators.gradient_matrix(gradient))], form))
        return b"%b gs " % self._named("ExtGState", b"<</SMask<</S/Luminosity/G %b>>>>" % mask)

    def _named(self, kind: str, value: bytes) -> bytes:
        named = self._resources.setdefault(kind, {})
        return b"/" + named.setdefault(value, f"{kind[:2]}{len(named)}").encode()

    def _added(self, item: pydyf.Object) -> bytes:
        self._document.add_object(item)
        return bytes(item.reference)
