"""Small canvases, and ways to look at them that don't go through the product."""

import base64
import os
import time
import zlib
from pathlib import Path
from urllib.parse import quote, unquote
from xml.etree import ElementTree

import pytest
from PIL import Image, ImageDraw

from inkreel.actors.lib.canvas import operations
from inkreel.actors.lib.canvas.document import Document
from inkreel.actors.lib.canvas.editor import Editor
from inkreel.actors.lib.canvas.inverse import Inverse
from inkreel.actors.lib.canvas.outline import outline
from inkreel.actors.lib.canvas.undo import undo
from inkreel.schemas.canvas import check_operations
from inkreel.schemas.errors import InkreelError
from inkreel.schemas.events import WriteBegun
from tests.hosts import until


def node(name, x=0, y=0, parent="1", style="", size=(100, 50)):
    return (
        f'<mxCell id="{name}" value="{name}" style="{style}" vertex="1" parent="{parent}">'
        f'<mxGeometry x="{x}" y="{y}" width="{size[0]}" height="{size[1]}" as="geometry"/></mxCell>'
    )


def edge(name, source, target):
    return (
        f'<mxCell id="{name}" edge="1" parent="1" source="{source}" target="{target}">'
        '<mxGeometry relative="1" as="geometry"/></mxCell>'
    )


def page(name, *cells):
    return (
        f'<diagram id="{name}" name="Page {name}"><mxGraphModel><root><mxCell id="0"/><mxCell id="1" parent="0"/>'
        f"{''.join(cells)}</root></mxGraphModel></diagram>"
    )


def compress_page(xml):
    return base64.b64encode(zlib.compress(quote(xml).encode(), wbits=-15)).decode()


def drawio(*pages):
    return "\n".join(["<mxfile>", *pages, "</mxfile>"]).encode()


SAMPLE = drawio(
    page(
        "p",
        node("a"),
        node("b", 200, style="html=1;"),
        edge("ab", "a", "b"),
        node("g", 400, 100, style="group", size=(200, 100)),
        node("inner", 10, 20, parent="g"),
    ),
    page("q", node("z")),
)


def picture(path, color="red", size=(48, 32)):
    image = Image.new("RGB", size, "white")
    ImageDraw.Draw(image).rectangle((8, 8, size[0] - 9, size[1] - 9), fill=color)
    image.save(path)
    return path


def models(data):
    """Each page's id and model, read with the standard library."""
    for index, diagram in enumerate(ElementTree.fromstring(data).iter("diagram")):
        model = diagram.find("mxGraphModel")
        if model is None:
            model = ElementTree.fromstring(unquote(zlib.decompress(base64.b64decode(diagram.text), -15).decode()))
        yield diagram.get("id", str(index)), diagram.get("name"), model


def ids_in(path):
    """The ids of each page's cells, repeats included."""
    return {page_id: [cell.get("id") for cell in model.find("root")] for page_id, _, model in models(path.read_bytes())}


def content(data):
    """Everything that a canvas says, with each parent's children in order."""
    pages = []
    for page_id, name, model in models(data):
        tree = {}
        for cell in model.find("root"):
            text = ElementTree.canonicalize(ElementTree.tostring(cell), strip_text=True)
            tree.setdefault(next(cell.iter("mxCell")).get("parent"), []).append(text)
        pages.append((page_id, name, model.attrib, tree))
    return pages


class Board:
    """A canvas in memory, parsed anew for each commit."""

    def __init__(self, data=SAMPLE, path=Path("board.drawio")):
        self.data, self.path = data, path
        self.revisions = {"first": data}

    def commit(self, change):
        self.editor = Editor(
            Document.parse(self.data), self.path, earlier=lambda name: Document.parse(self.revisions[name])
        )
        inverse = change(self.editor)
        self.data = self.editor.document.serialise()
        return Inverse.decode(inverse.encode())

    def apply(self, *ops, base=None, own=()):
        return self.commit(
            lambda editor: operations.apply(editor, check_operations(ops), base and Document.parse(base), own)
        )

    def undo(self, inverse):
        return self.commit(lambda editor: undo(editor, inverse))

    def page(self, wanted=None):
        return outline(Document.parse(self.data).page(wanted))

    def __getitem__(self, name):
        page = self.page()
        return next(cell for cell in (*page.nodes, *page.edges, *page.layers) if cell.id == name)

    def box(self, name):
        cell = self[name]
        return cell.x, cell.y, cell.width, cell.height


def op(kind, name=None, /, **fields):
    return {"op": kind, **({} if name is None else {"id": name}), **fields}


def nodes_of(path, task_id):
    """The pages that hold a task's result, once for each copy."""
    return [page_id for page_id, ids in ids_in(path).items() for name in ids if name == f"ink-{task_id}"]


def open_draft(path):
    """What draw.io's desktop app leaves while it has unsaved edits."""
    draft = path.with_name(f".${path.name}.dtmp")
    draft.write_bytes(path.read_bytes())
    os.utime(draft, (time.time() + 3600,) * 2)
    return draft


def delivered(client, task_id, delivery="applied"):
    return until(lambda: (task := client.task(task_id)).delivery == delivery and task.settled and task)


def writes_to(client, path):
    """The writes that the log has seen begun on a canvas."""
    events = (entry.event for entry in client.log.read())
    return [event.write for event in events if isinstance(event, WriteBegun) and event.write.canvas == str(path)]


def refusal(action, *arguments, **keywords):
    with pytest.raises(InkreelError) as raised:
        action(*arguments, **keywords)
    return raised.value.code
