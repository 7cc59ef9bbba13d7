"""A canvas's media is open to those who may read the canvas, whatever the host's own umask."""

import os
import stat
from contextlib import contextmanager

import pytest

from tests.canvases import op
from tests.clips import numbered_clip


@contextmanager
def umask(mask):
    before = os.umask(mask)
    try:
        yield
    finally:
        os.umask(before)


def modes(canvas):
    """Of the canvas, its media folder, and the files in that."""
    folder = canvas.with_suffix(".media")
    files = {stat.S_IMODE(path.stat().st_mode) for path in folder.iterdir()}
    return stat.S_IMODE(canvas.stat().st_mode), stat.S_IMODE(folder.stat().st_mode), *files


@pytest.fixture
def importing(tmp_path):
    return [op("import_media", page="p", path=str(numbered_clip(tmp_path / "a.mp4", 2)))]


@pytest.mark.parametrize(("mode", "folder_mode"), [(0o600, 0o700), (0o640, 0o750), (0o664, 0o775)])
def test_media_gets_the_permissions_of_its_canvas(host, canvas, importing, mode, folder_mode):
    canvas.chmod(mode)
    host.client.edit_canvas(canvas, importing)
    assert modes(canvas) == (mode, folder_mode, mode)


def test_a_folder_is_closed_with_its_canvas_and_not_opened_again(host, canvas, importing):
    canvas.chmod(0o644)
    host.client.edit_canvas(canvas, importing)
    for mode in (0o600, 0o644):
        canvas.chmod(mode)
        host.client.edit_canvas(canvas, [op("add_node")])
        assert modes(canvas)[:2] == (mode, 0o700)


@pytest.mark.skipif(os.getuid() != 0, reason="only root may give a file away")
def test_media_gets_the_owner_of_its_canvas(host, canvas, importing):
    os.chown(canvas, 1234, 5678)
    host.client.edit_canvas(canvas, importing)
    folder = canvas.with_suffix(".media")
    assert {(path.stat().st_uid, path.stat().st_gid) for path in (folder, *folder.iterdir())} == {(1234, 5678)}


@pytest.mark.parametrize(("mask", "mode", "folder_mode"), [(0o077, 0o600, 0o700), (0o002, 0o664, 0o775)])
def test_new_canvases_get_the_submitter_s_umask(host, tmp_path, mask, mode, folder_mode):
    new, clip = tmp_path / "new" / "a.drawio", numbered_clip(tmp_path / "a.mp4", 2)
    with umask(mask):
        host.client.edit_canvas(new, [op("import_media", path=str(clip))], create=True)
        host.client.pack_canvas(new, tmp_path / "a.zip").result()
        host.client.unpack_canvas(tmp_path / "a.zip", tmp_path / "unpacked").result()
    with umask(0o002):
        host.client.save_canvas_as(new, tmp_path / "copied" / "a.drawio")
    for folder in (tmp_path / name for name in ("new", "unpacked", "copied")):
        assert modes(folder / "a.drawio") == (mode, folder_mode, mode)
        assert stat.S_IMODE(folder.stat().st_mode) & 0o066 == folder_mode & 0o066
