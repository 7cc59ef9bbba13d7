from types import SimpleNamespace

from inkreel.actors.placing import place_folder
from inkreel.eventlog.workspace import Workspace
from inkreel.schemas.jobs import Destination


def test_a_folder_that_someone_makes_meanwhile_is_joined(tmp_path):
    out, workspace = tmp_path / "out", Workspace(tmp_path / "workspace")
    work = SimpleNamespace(id="task", workspace=workspace, check=lambda: None, wrote=lambda written: None)
    with place_folder(work, Destination(bytes(out))) as folder:
        folder.add("manifest.json", b"{}")
        out.mkdir()
        (out / "notes.txt").write_text("theirs")
    assert {path.name: path.read_text() for path in out.iterdir()} == {"manifest.json": "{}", "notes.txt": "theirs"}
    assert set(tmp_path.iterdir()) == {out, workspace.root}
