"""A draw.io file as a list of pages. Writing it copies the bytes of every page that was not edited."""

import re
from collections.abc import Iterator
from typing import Literal

from lxml import etree
from lxml.etree import _Element as Element

from inkreel.actors.lib.canvas import encoding
from inkreel.schemas.errors import InkreelError
from inkreel.schemas.limits import MAX_CANVAS_BYTES

Container = Literal["drawio", "svg", "png"]

BLANK_MODEL = (
    b'<mxGraphModel grid="1" gridSize="10" page="1" pageWidth="850" pageHeight="1100">\n'
    b'      <root>\n        <mxCell id="0"/>\n        <mxCell id="1" parent="0"/>\n      </root>\n    </mxGraphModel>'
)
BLANK_PAGE = b'<diagram name="Page-1">\n    %s\n  </diagram>' % BLANK_MODEL

# In well-formed XML a "<" is always markup, except inside the three forms that this skips.
_DIAGRAM_TAG = re.compile(
    rb"""<(?:!--.*?-->|!\[CDATA\[.*?]]>|\?.*?\?>|(/?)diagram(?=[\s/>])(?:[^>"']|"[^"]*"|'[^']*')*>)""", re.DOTALL
)
_LEADING_SPACE = re.compile(rb"\A((?:\xef\xbb\xbf)?)\s+")
_PAGE_COUNT = re.compile(rb'(<mxfile\b[^<]*?\spages=")\d+')


class Page:
    """One `diagram` element. Whoever changes `model` or `element` calls `touch`."""

    def __init__(self, element: Element, page_id: str, source: bytes | None, room_bytes: int) -> None:
        self.element = element
        self.id = page_id
        self.source = source
        self.inflated_bytes = 0
        model = element.find("mxGraphModel")
        self.compressed = model is None and bool((element.text or "").strip())
        if self.compressed:
            quoted = encoding.inflate_page(element.text or "", room_bytes)
            self.inflated_bytes = len(quoted)
            model = encoding.parse_xml(encoding.unquote(quoted))
        elif model is None:
            model = encoding.parse_xml(BLANK_MODEL)
            element.append(model)
        if model.tag != "mxGraphModel":
            raise encoding.unreadable(f"has a page, {page_id!r}, that holds no diagram")
        self.model: Element = model

    @classmethod
    def parse(cls, xml: bytes, page_id: str) -> "Page":
        return cls(encoding.parse_xml(xml), page_id, None, MAX_CANVAS_BYTES)

    @property
    def name(self) -> str:
        return self.element.get("name") or "Page"

    def touch(self) -> None:
        self.source = None

    @property
    def is_unnamed(self) -> bool:
        return not self.element.get("name")

    def rename(self, name: str) -> None:
        if name != self.name:
            self.element.set("name", name)
            self.touch()

    def to_xml(self, charset: str = "utf-8") -> bytes:
        self.element.set("id", self.id)
        if self.compressed:
            quoted = encoding.quote(etree.tostring(self.model, encoding="utf-8"))
            self.element.text, self.inflated_bytes = encoding.deflate_page(quoted), len(quoted)
        return etree.tostring(self.element, encoding=charset, xml_declaration=False, with_tail=False)


class Document:
    """Edit `pages` freely; `serialise` writes what it then holds."""

    def __init__(self, xml: bytes, root: Element, container: Container, wide_codec: str) -> None:
        self.container = container
        self.root = root
        self._wide_codec = wide_codec
        self._charset = root.getroottree().docinfo.encoding or "utf-8"
        self.pages: list[Page] = []
        self._gaps: list[bytes] = []  # what stands before, between and after the pages
        at, room_bytes, taken = 0, MAX_CANVAS_BYTES, set[str]()
        for element, (start, end) in zip(root.iterchildren("diagram"), _page_spans(xml), strict=False):
            page_id = element.get("id") or str(len(self.pages))  # as draw.io numbers pages that lack an id
            while page_id in taken:
                page_id += f"-{len(self.pages)}"
            taken.add(page_id)
            self.pages.append(Page(element, page_id, xml[start:end], room_bytes))
            room_bytes -= self.pages[-1].inflated_bytes
            self._gaps.append(xml[at:start])
            at = end
        self._gaps.append(xml[at:])
        if not self.pages:
            raise encoding.unreadable("has no pages")

    @classmethod
    def parse(cls, data: bytes) -> "Document":
        """Reads a .drawio file, plain or compressed, or the diagram inside a .drawio.svg or .drawio.png."""
        if len(data) > MAX_CANVAS_BYTES:
            raise encoding.too_large()
        container: Container = "drawio"
        if data.startswith(encoding.PNG_SIGNATURE):
            container, data = "png", encoding.diagram_in_png(data)
        xml, wide_codec = encoding.narrow(data)
        if not xml or xml.isspace():
            raise encoding.unreadable("is empty")
        if gap := _LEADING_SPACE.match(xml):  # XML allows none before its declaration
            xml = gap[1] + xml[gap.end() :]
        root = encoding.parse_xml(xml)
        if etree.QName(root).localname == "svg":
            container, root = "svg", encoding.parse_xml(xml := encoding.diagram_in_svg(root))
        if root.tag == "mxGraphModel":
            xml = b'<mxfile><diagram name="Page-1">%s</diagram></mxfile>' % etree.tostring(root, encoding="utf-8")
            root = encoding.parse_xml(xml)
        if root.tag != "mxfile":
            raise InkreelError(
                "not_a_canvas", f"The file is XML with the root <{root.tag!s}>, not a diagram.", "Use a .drawio file."
            )
        return cls(xml, root, container, wide_codec)

    @classmethod
    def blank(cls, page_id: str) -> "Document":
        document = cls.parse(b'<mxfile host="Inkreel">\n  %s\n</mxfile>\n' % BLANK_PAGE)
        document.pages = [Page.parse(BLANK_PAGE, page_id)]
        return document

    def page(self, wanted: str | None = None) -> Page:
        """The page with this id, else the only one with this name. Without either, the first."""
        if wanted is None:
            return self.pages[0]
        found = [page for page in self.pages if page.id == wanted] or [p for p in self.pages if p.name == wanted]
        if len(found) != 1:
            known = ", ".join(f"{page.id} ({page.name})" for page in self.pages[:20])
            cause = "Several pages are named" if found else "The canvas has no page"
            raise InkreelError("page_missing", f"{cause} {wanted!r}.", f"Use one of these ids: {known}.")
        return found[0]

    def require_writable(self) -> None:
        if self.container != "drawio":
            raise InkreelError(
                "canvas_read_only",
                f"The canvas is a diagram inside a picture ({self.container.upper()}). Only draw.io can redraw "
                "the picture, so writing the diagram alone would leave the two different.",
                "Save it as a .drawio file, in draw.io or with `ops canvas save-as`, and use that.",
            )

    def serialise(self) -> bytes:
        """The diagram as a .drawio file."""
        head, *between, tail = self._gaps
        if len(self.pages) != len(between) + 1:
            head = _PAGE_COUNT.sub(rb"\g<1>%d" % len(self.pages), head, count=1)
        indent = head[len(head.rstrip()) :]
        gaps = [head, *between, *[indent] * (len(self.pages) - len(between) - 1)]
        newline = b"\r\n" if b"\r\n" in indent else b"\n"
        parts = []
        for gap, page in zip(gaps, self.pages, strict=False):
            parts += [gap, page.source or page.to_xml(self._charset).replace(b"\n", newline)]
        data = b"".join([*parts, *(gap for gap in gaps[len(self.pages) :] if gap.strip()), tail])
        data = data.decode().encode(self._wide_codec) if self._wide_codec else data
        # These are the limits of reading, so whatever is written can be opened again.
        if max(len(data), sum(page.inflated_bytes for page in self.pages)) > MAX_CANVAS_BYTES:
            raise encoding.too_large()
        return data


def _page_spans(xml: bytes) -> Iterator[tuple[int, int]]:
    depth = start = 0
    for tag in _DIAGRAM_TAG.finditer(xml):
        if tag[1] is None:
            continue
        if depth == 0:
            start = tag.start()
        depth += -1 if tag[1] else 0 if tag[0].endswith(b"/>") else 1
        if depth == 0:
            yield start, tag.end()
