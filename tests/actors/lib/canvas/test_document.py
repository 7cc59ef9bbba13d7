import base64
import os
import zlib

import pytest

from inkreel.actors.lib.canvas import document, files
from inkreel.actors.lib.canvas.document import Document
from inkreel.eventlog.files import real_path
from tests.canvases import SAMPLE, Board, compress_page, content, drawio, node, op, page, refusal
from tests.corpus import CORPUS, needs_corpus

CANVASES = sorted((CORPUS / "drawio").glob("*.drawio"))


@pytest.mark.parametrize("path", CANVASES, ids=lambda path: path.stem)
def test_an_edit_leaves_other_pages_their_bytes_and_other_cells_their_meaning(path):
    data = path.read_bytes()
    original = Document.parse(data)
    assert original.serialise() == data
    board = Board(data)
    board.apply(op("add_layer", "L", name="new", page=original.pages[-1].id), op("add_node", "n", parent="L"))
    edited = Document.parse(board.data)
    assert [page.source for page in edited.pages[:-1]] == [page.source for page in original.pages[:-1]]
    assert edited.pages[-1].compressed == original.pages[-1].compressed
    after = content(board.data)
    tree = after[-1][3]
    assert 'id="n"' in tree.pop("L")[0]
    next(cells for cells in tree.values() if 'id="L"' in cells[-1]).pop()
    assert after == content(data)


@needs_corpus
@pytest.mark.parametrize(
    ("name", "cells"), [("flowchart.drawio.svg", [13]), ("infographic-rockpool.drawio.png", [488, 228])]
)
def test_a_diagram_in_a_picture_is_read_but_not_written(name, cells):
    data = (CORPUS / "drawio" / name).read_bytes()
    assert [len(page.model.find("root")) for page in Document.parse(data).pages] == cells
    assert refusal(Board(data).apply, op("add_node")) == "canvas_read_only"


TEXT = drawio(page("p", node("é")), page("q", node("z"))).decode()
DECLARED = '<?xml version="1.0" encoding="%s"?>\n' + TEXT


@pytest.mark.parametrize(
    "data",
    [
        TEXT.encode("utf-8-sig"),
        TEXT.encode("utf-16"),
        TEXT.replace("\n", "\r\n").encode(),
        (DECLARED % "UTF-8").encode("utf-16"),
        (DECLARED % "windows-1252").encode("cp1252"),
        ("\n\n" + DECLARED % "UTF-8").encode(),
        ("\n" + DECLARED % "UTF-8").encode("utf-8-sig"),
        TEXT.replace("<mxfile>", "<mxfile><!-- <diagram> -->").encode(),
        TEXT.replace('name="Page p"', "name='a > \"b\"'").encode(),
    ],
)
def test_a_file_saved_another_way_is_edited_alike(data):
    board = Board(data)
    board.apply(op("label", "é", label="画 ü"))
    assert board["é"].label == "画 ü"
    assert board.page("q").nodes[0].id == "z"


def test_pages_without_ids_keep_their_identity_when_reordered():
    board = Board(SAMPLE.replace(b'<diagram id="p"', b"<diagram").replace(b'<diagram id="q"', b"<diagram"))
    board.apply(op("move_page", page="1", index=0))
    assert (board.page().id, board.page().name) == ("1", "Page q")


def test_a_bare_model_and_an_empty_page_can_be_edited():
    for data in (b"<mxGraphModel><root/></mxGraphModel>", b'<mxfile><diagram id="x"/></mxfile>'):
        board = Board(data)
        board.apply(op("add_node", "n"))
        assert board["n"].layer == "1"


def test_entities_are_refused_and_an_external_dtd_is_not_read(tmp_path):
    (secret := tmp_path / "secret.dtd").write_text("not a DTD")
    entity = f'<!DOCTYPE mxfile [<!ENTITY x SYSTEM "{secret.as_uri()}">]><mxfile>&x;</mxfile>'
    for codec in ("utf-8", "utf-16"):
        assert refusal(Document.parse, entity.encode(codec)) == "canvas_unsafe"
    assert Document.parse(f'<!DOCTYPE mxfile SYSTEM "{secret}">'.encode() + SAMPLE).pages[0].id == "p"


def test_inflation_is_bounded_over_all_pages(monkeypatch):
    monkeypatch.setattr(document, "MAX_CANVAS_BYTES", 15_000)
    packed = base64.b64encode(zlib.compress(b"<mxGraphModel>%s</mxGraphModel>" % (b" " * 10_000), wbits=-15))
    one = f"<diagram>{packed.decode()}</diagram>"
    assert len(Document.parse(drawio(one)).pages) == 1
    assert refusal(Document.parse, drawio(one, one)) == "canvas_too_large"


@pytest.mark.parametrize(
    ("data", "age_s", "code"),
    [
        (b"", 3600, "canvas_half_written"),
        (SAMPLE[:3], 0, "canvas_half_written"),
        (SAMPLE[:-30], 0, "canvas_half_written"),
        (SAMPLE[:-30], 3600, "canvas_unreadable"),
        (SAMPLE.replace(b"<root>", b"<<<<<<< HEAD"), 0, "canvas_unreadable"),
        (b"hello", 0, "canvas_unreadable"),
        (b"<html/>", 0, "not_a_canvas"),
    ],
)
def test_a_save_in_progress_is_told_from_a_broken_file(tmp_path, data, age_s, code):
    (path := tmp_path / "a.drawio").write_bytes(data)
    os.utime(path, (path.stat().st_mtime - age_s,) * 2)
    assert refusal(files.read(path).parse) == code


def test_a_swap_keeps_permissions_and_links_and_yields_to_a_newer_write(tmp_path):
    (real := tmp_path / "a.drawio").write_bytes(b"old")
    real.chmod(0o640)
    (link := tmp_path / "link.drawio").symlink_to(real)
    path = real_path(link)
    staged = files.stage(path, b"new", replacing=True)
    assert not files.swap(staged, path, b"older") and not files.swap(staged, path, None)
    assert real.read_bytes() == b"old"
    assert files.swap(staged, path, b"old")
    assert (link.is_symlink(), link.read_bytes(), real.stat().st_mode & 0o777) == (True, b"new", 0o640)
    assert sorted(tmp_path.iterdir()) == [real, link]


@pytest.mark.skipif(os.getuid() == 0, reason="root may write any file")
def test_a_read_only_canvas_is_not_replaced(tmp_path):
    (path := tmp_path / "a.drawio").touch(0o444)
    assert refusal(files.stage, path, b"x", replacing=True) == "canvas_inaccessible"


@pytest.mark.parametrize("name", [".$a.drawio.dtmp", ".$a.drawio_1.dtmp", "~$a.drawio.dtmp"])
def test_only_a_newer_draft_counts(tmp_path, name):
    (path := tmp_path / "a.drawio").write_bytes(SAMPLE)
    (tmp_path / name).write_bytes(SAMPLE)
    os.utime(tmp_path / name, (1, 1))
    files.require_no_draft(path)
    os.utime(path, (0, 0))
    assert refusal(files.require_no_draft, path) == "canvas_has_draft"


@pytest.mark.parametrize("form", ["compressed", "utf-16"])
def test_what_could_not_be_read_again_is_not_written(monkeypatch, form):
    model = compress_page(b'<mxGraphModel><root><mxCell id="0"/><mxCell id="1" parent="0"/></root></mxGraphModel>')
    data = SAMPLE.decode().encode(form) if form == "utf-16" else drawio(f'<diagram id="p">{model}</diagram>')
    monkeypatch.setattr("inkreel.actors.lib.canvas.document.MAX_CANVAS_BYTES", 8000)
    Board(data).apply(op("add_node", label=" " * 1000))
    assert refusal(Board(data).apply, op("add_node", label=" " * 4000)) == "canvas_too_large"
