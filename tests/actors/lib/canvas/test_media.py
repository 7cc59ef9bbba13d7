import zipfile
from io import BytesIO

import pytest
import resvg_py
from msgspec.structs import replace
from PIL import Image

from inkreel.actors.lib.canvas import files, pictures, references, results
from inkreel.actors.lib.canvas.cells import Cells
from inkreel.actors.lib.canvas.clips import Clip
from inkreel.actors.lib.canvas.document import Document
from inkreel.actors.lib.canvas.encoding import picture_in
from inkreel.actors.lib.canvas.operations import media
from inkreel.actors.lib.canvas.pack import pack, unpack
from inkreel.actors.lib.canvas.permissions import Permissions
from inkreel.schemas.delivery import Target
from inkreel.schemas.errors import InkreelError
from tests.canvases import Board, op, picture

SVG = b'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 30 20"><rect width="30" height="20" fill="lime"/></svg>'


def shown(board, name):
    return picture_in(Cells(Document.parse(board.data).page()).by_id[name].style["image"])[1]


def save(board):
    board.path.write_bytes(board.data)
    for reference, content in board.editor.media.items():
        files.put_media(board.path.parent / reference, content, Permissions.of(board.path))


@pytest.fixture
def board(tmp_path):
    return Board(path=tmp_path / "a 画.drawio")


@pytest.fixture
def clip(board, tmp_path):
    (svg := tmp_path / "one.svg").write_bytes(SVG)
    board.apply(op("set_frames", "a", frames=[{"path": str(svg), "duration": 0.5}]))
    save(board)
    return board


def test_imported_pictures_are_embedded_in_a_form_that_browsers_show(board, tmp_path):
    (tmp_path / "v.svg").write_bytes(SVG.decode().encode("utf-16"))
    png, tiff = picture(tmp_path / "p.png"), picture(tmp_path / "t.tiff")
    board.apply(*[op("import_media", path.stem, path=str(path)) for path in (png, tiff, tmp_path / "v.svg")])
    assert (shown(board, "p"), shown(board, "v")) == (png.read_bytes(), SVG)
    assert Image.open(BytesIO(shown(board, "t")), formats=["PNG"]).getpixel((20, 16))[:3] == (255, 0, 0)
    assert (board.box("p")[2:], board.box("v")[2:], board["p"].kind) == ((48, 32), (30, 20), "image")
    assert b"image=data:image/svg+xml,PHN2" in board.data
    assert "data:" not in board["p"].style


def test_frames_are_appended_and_the_first_shows_without_animation(clip, tmp_path):
    inverse = clip.apply(op("append_frames", "a", frames=[{"path": str(picture(tmp_path / "two.png"))}] * 2))
    save(clip)
    frames = Clip.read(tmp_path / clip["a"].media).frames
    assert [(frame.subtype, round(time, 6)) for frame, time in frames] == [("svg+xml", 0.5), ("png", 0.1), ("png", 0.1)]
    still = Image.open(BytesIO(bytes(resvg_py.svg_to_bytes(svg_string=shown(clip, "a").decode()))))
    assert still.getpixel((15, 10)) == (0, 255, 0, 255)
    clip.undo(inverse)
    assert len(Clip.read(tmp_path / clip["a"].media).frames) == 1


def test_past_the_limit_a_clip_shows_its_poster_and_says_so(clip, tmp_path, monkeypatch):
    monkeypatch.setattr(media, "MAX_ANIMATION_BYTES", 500)
    clip.apply(op("append_frames", "a", frames=[{"path": str(picture(tmp_path / "two.png"))}]))
    assert shown(clip, "a") == SVG
    assert "poster" in clip.editor.notices[0]


def packed(board, tmp_path):
    with (path := tmp_path / "pack.zip").open("wb") as out:
        pack(board.path, out, lambda *_: None)
    return path


def test_a_pack_unpacks_whole_and_never_overwrites(clip, tmp_path):
    archive, progress = packed(clip, tmp_path), []
    canvas, bundle = unpack(archive, tmp_path / "new", lambda *step: progress.append(step))
    assert (canvas.read_bytes(), bundle.read_bytes()) == (clip.data, (tmp_path / clip["a"].media).read_bytes())
    assert progress[-1] == (bundle.stat().st_size,) * 2
    canvas.write_bytes(b"mine")
    with pytest.raises(InkreelError, match="would_overwrite"):
        unpack(archive, tmp_path / "new", lambda *_: None, resuming=True)
    assert canvas.read_bytes() == b"mine"


def test_neither_a_pack_nor_a_canvas_can_name_other_files(clip, tmp_path):
    with zipfile.ZipFile(bad := tmp_path / "bad.zip", "w") as archive:
        archive.writestr("inkreel-pack.json", '{"version": 1, "canvas": "../escaped.drawio"}')
        archive.writestr("../escaped.drawio", clip.data)
    with pytest.raises(InkreelError, match="unsafe name"):
        unpack(bad, tmp_path / "new", lambda *_: None)
    assert references.references(Document.parse(clip.data.replace(b'inkreelMedia="', b'inkreelMedia="../'))) == []


@pytest.fixture
def target(board, tmp_path):
    board.apply(
        op("add_layer", "L", name="Art"), op("import_media", "s", path=str(picture(tmp_path / "s.png")), x=0, y=400)
    )
    return results.freeze(Document.parse(board.data), Target(canvas=str(board.path), source="s"))


def deliver(board, target):
    def change(editor):
        results.add_result(editor, target, "r", pictures.Picture(SVG, pictures.SVG, 30, 20), None)
        return editor.finish()

    board.commit(change)


def test_a_result_lands_beside_its_source_wherever_that_has_gone(board, target):
    assert (target.page, target.layer) == ("p", "L")
    board.apply(op("move", "s", dx=100), op("add_node", x=190, y=400), op("move_page", page="q", index=0))
    deliver(board, target)
    result = next(node for node in board.page("p").nodes if node.id == "r")
    assert (result.x, result.y, result.width, result.height, result.layer) == (100, 472, 48, 32, "L")


@pytest.mark.parametrize(
    ("change", "code"),
    [
        (op("remove_page", page="p"), "page_deleted"),
        (op("remove", "s"), "source_deleted"),
        (op("style", "s", style="image=data:image/png,AAAA"), "source_replaced"),
        (op("set_layer", "L", locked=True), "layer_locked"),
        (op("remove", "L"), "layer_deleted"),
    ],
)
def test_a_changed_target_is_a_conflict(board, target, change, code):
    board.apply(change)
    with pytest.raises(InkreelError, match=code):
        deliver(board, replace(target, source=None) if code == "layer_deleted" else target)
