"""Whatever is wrong with a canvas or a pack, the answer is a result or an error of ours, soon and in little memory."""

import io
import os
from contextlib import suppress

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from lxml import etree

from inkreel.actors.lib.canvas.document import Document
from inkreel.actors.lib.canvas.outline import outline
from inkreel.actors.lib.canvas.pack import pack, unpack
from inkreel.actors.lib.canvas.render.page import render
from inkreel.schemas.errors import InkreelError
from inkreel.schemas.render import RenderOptions
from tests.canvases import SAMPLE, Board, compress_page, op
from tests.caps import memory_cap

pytestmark = pytest.mark.timeout(120, func_only=True)
GENERATED = settings(derandomize=True, max_examples=int(os.environ.get("INKREEL_EXAMPLES", 120)), deadline=None)

MODEL = etree.tostring(etree.fromstring(SAMPLE)[0][0])
COMPRESSED = f'<mxfile><diagram id="p">{compress_page(MODEL)}</diagram></mxfile>'.encode()
FORMS = [SAMPLE, COMPRESSED, SAMPLE.decode().encode("utf-16"), b'<?xml version="1.0" encoding="UTF-8"?>' + SAMPLE]
NAMES = "id parent source target vertex edge x y width height relative style as visible collapsed backgroundImage"
VALUES = ["", "0", "1", "a", "ab", "g", "inner", "-1e308", "1e308", "NaN", "٣", "{}", "image=data:image/png,!", None]
VALUES += ["swimlane;childLayout=stackLayout", "shape=table;childLayout=tableLayout", "container=1;rotation=30"]
TAGS = ["mxCell", "mxGeometry", "mxPoint", "Array", "object", "root", "diagram", "mxGraphModel"]
PLACE = st.integers(0, 30)
CHANGES = st.one_of(
    st.tuples(st.just("set"), PLACE, st.sampled_from(NAMES.split()), st.sampled_from(VALUES)),
    st.tuples(st.just("rename"), PLACE, st.sampled_from(TAGS)),
    st.tuples(st.sampled_from(["move", "copy"]), PLACE, PLACE),
    st.tuples(st.sampled_from(["drop", "comment"]), PLACE),
)
OPERATIONS = [
    op("add_node"),
    op("add_edge", source="a", target="b"),
    op("remove", "a"),
    op("duplicate", "g"),
    op("move", "inner", parent="1"),
    op("resize", "g", width=10),
    op("move", ids=["a", "b"], dx=400, dy=100, reparent=True),
    op("reconnect", "ab", source=[1, 2], target="inner"),
    op("resize", "inner", height=300, anchor="bottom_right"),
    op("set_properties", "a", properties={"owner": "me"}),
    op("reorder", "a", to="front"),
    op("layout_tree"),
    op("layout_grid"),
    op("add_page", name="copy", copy_of="p"),
]


def changed(changes):
    root = etree.fromstring(SAMPLE)
    for kind, place, *rest in changes:
        elements = list(root.iterdescendants("*")) or [etree.SubElement(root, "diagram")]
        element = elements[place % len(elements)]
        if kind == "set":
            element.attrib.pop(rest[0], None) if rest[1] is None else element.set(*rest)
        elif kind == "rename":
            element.tag = rest[0]
        elif kind == "comment":
            element.insert(0, etree.Comment("</diagram>"))
        elif kind == "drop":
            element.getparent().remove(element)
        else:
            with suppress(ValueError):  # into itself
                elements[rest[0] % len(elements)].append(element if kind == "move" else element.__deepcopy__({}))
    return etree.tostring(root)


def use(data, operation):
    with memory_cap():
        with suppress(InkreelError):
            document = Document.parse(data)
            assert b"null" not in msgspec.json.encode([(n.x, n.y) for p in document.pages for n in outline(p).nodes])
            etree.fromstring(render(document, RenderOptions())[0])
        board = Board(data)
        with suppress(InkreelError):
            board.apply(operation)
        if board.data != data:
            board.page()


@GENERATED
@given(st.lists(CHANGES, min_size=1, max_size=8), st.sampled_from(OPERATIONS))
def test_a_canvas_of_the_wrong_structure(changes, operation):
    use(changed(changes), operation)


@GENERATED
@given(st.sampled_from(FORMS), st.integers(0, len(SAMPLE)), st.integers(0, 40), st.binary(max_size=3))
def test_a_canvas_with_damaged_bytes(whole, at, lost, junk):
    use(whole[: at % len(whole)] + junk + whole[at % len(whole) + lost :], op("add_node"))


def test_a_damaged_pack(tmp_path_factory):
    (canvas := tmp_path_factory.mktemp("packed") / "board.drawio").write_bytes(SAMPLE)
    pack(canvas, file := io.BytesIO(), lambda *_: None)
    whole, damaged = file.getvalue(), canvas.with_suffix(".zip")

    @GENERATED
    @given(st.integers(0, len(whole) - 1), st.integers(0, 255))
    def check(at, byte):
        damaged.write_bytes(whole[:at] + bytes([byte]) + whole[at + 1 :])
        canvas.unlink(missing_ok=True)
        with memory_cap(), suppress(InkreelError):
            assert unpack(damaged, canvas.parent, lambda *_: None)[0].read_bytes() == SAMPLE

    check()
