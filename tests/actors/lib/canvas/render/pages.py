"""Small canvases, written out and rendered."""

import io
from html import escape

from lxml import etree
from PIL import Image

from inkreel.actors.lib.canvas.document import Document
from inkreel.actors.lib.canvas.render.page import render
from inkreel.actors.lib.canvas.render.raster import to_png
from inkreel.schemas.render import RenderOptions

WHITE, BLACK, RED, BLUE = (255, 255, 255, 255), (0, 0, 0, 255), (255, 0, 0, 255), (0, 0, 255, 255)


def node(id_, box=(0, 0, 100, 60), style="", label="", parent="1", extra="", geometry=""):
    x, y, w, h = box
    value = escape(label).replace("\n", "&#10;")
    return (
        f'<mxCell id="{escape(id_)}" vertex="1" parent="{parent}" style="{escape(style)}" value="{value}" {extra}>'
        f'<mxGeometry x="{x}" y="{y}" width="{w}" height="{h}" as="geometry" {geometry}/></mxCell>'
    )


def edge(id_, source, target, style="", points=(), label="", parent="1"):
    ends, loose = "", ""
    for name, end in (("source", source), ("target", target)):
        if isinstance(end, str):
            ends += f' {name}="{end}"'
        else:
            loose += f'<mxPoint x="{end[0]}" y="{end[1]}" as="{name}Point"/>'
    waypoints = "".join(f'<mxPoint x="{x}" y="{y}"/>' for x, y in points)
    return (
        f'<mxCell id="{id_}" edge="1" parent="{parent}"{ends} style="{escape(style)}" value="{escape(label)}">'
        f'<mxGeometry relative="1" as="geometry">{loose}<Array as="points">{waypoints}</Array></mxGeometry></mxCell>'
    )


def model(*cells, attributes=""):
    root = '<mxCell id="0"/><mxCell id="1" parent="0"/>'
    return f"<mxGraphModel {attributes}><root>{root}{''.join(cells)}</root></mxGraphModel>"


class Picture:
    def __init__(self, xml, **options):
        document = Document.parse(xml if isinstance(xml, bytes) else xml.encode())
        self.svg, self.info = render(document, RenderOptions(**options))
        self.tree = etree.fromstring(self.svg)
        self._image = None

    @property
    def image(self):
        if self._image is None:
            self._image = Image.open(io.BytesIO(to_png(self.svg, self.info.width, self.info.height))).convert("RGBA")
        return self._image

    def at(self, x, y):
        """The pixel at a point of the page."""
        (left, top), scale = self.info.origin, self.info.scale
        return self.image.getpixel((int((x - left) * scale), int((y - top) * scale)))

    def find(self, cell, tag):
        (group,) = self.tree.xpath("*[@data-cell=$id]", id=cell)
        return list(group.iter(f"{{*}}{tag}"))

    def lines(self, cell):
        return ["".join(text.itertext()) for text in self.find(cell, "text")]


def draw(*cells, **options):
    return Picture(model(*cells), **options)
