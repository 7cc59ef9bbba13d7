import os
import shutil

import pytest

from inkreel.eventlog.fold import recover
from inkreel.eventlog.log import Log
from inkreel.ops.replay.check import check
from inkreel.ops.replay.rerun import rerun
from inkreel.schemas import limits, requests
from tests.canvases import SAMPLE, op, picture, refusal
from tests.hosts import until


@pytest.fixture
def client(lone):
    return lone.client


@pytest.fixture
def media(client, canvas, tmp_path):
    """The file of a clip on the second page. Its content differs from test to test."""
    (frame := tmp_path / "f.svg").write_text(f'<svg xmlns="http://www.w3.org/2000/svg"><!--{tmp_path.name}--></svg>')
    client.edit_canvas(canvas, [op("set_frames", "z", frames=[{"path": str(frame)}])])
    (path,) = (tmp_path / "board.media").iterdir()
    return path


def age(*paths):
    for path in paths:
        os.utime(path, (1, 1))


def clean_all(client):
    return client.clean(keep_s=0, grace_s=0)


def test_an_input_that_was_only_just_used_is_reported_as_held_back(client):
    stored = client.store.path(client.ingest(os.urandom(100_000)))
    report = clean_all(client)
    assert stored.exists() and str(stored) in report.waiting and report.waiting_bytes >= 100_000


def test_media_stays_for_undo_and_redo_and_goes_once_nothing_needs_it(client, canvas, media):
    (mine := media.with_name(f"{'0' * 32}.zip")).write_text("not Inkreel's")
    removal = client.edit_canvas(canvas, [op("remove_page", page="q")])
    client.clean(grace_s=0)
    client.undo(removal.commit)
    client.undo(client.commits(canvas)[0].change.commit)
    client.clean(grace_s=0)
    assert media.exists() and b"inkreelMedia" not in canvas.read_bytes()
    assert str(media) in client.clean(keep_s=0, grace_s=0, dry_run=True).deleted
    assert media.exists() and client.commits(canvas)
    assert str(media) in clean_all(client).deleted
    assert list(media.parent.iterdir()) == [mine]
    assert refusal(client.redo, removal.commit) == "no_such_commit"


@pytest.mark.parametrize("keeper", ["copy", "draft", "broken", "emptied", "moved", "edited"])
def test_what_might_still_be_wanted_stays(client, canvas, media, tmp_path, keeper):
    if keeper in ("copy", "draft"):
        shutil.copy(canvas, tmp_path / ("copy.xml" if keeper == "copy" else ".$board.drawio.dtmp"))
    canvas.write_bytes(b"" if keeper == "emptied" else SAMPLE)
    if keeper == "broken":
        (tmp_path / "other.drawio").write_text("<mxfile><<<")
    elif keeper == "moved":
        canvas.unlink()
    elif keeper == "edited":
        media.write_text("changed by hand")
    report = clean_all(client)
    assert media.exists()
    assert any(str(tmp_path) in path for path in report.unreadable) == (keeper in ("broken", "emptied", "moved"))


def test_a_file_waits_out_its_grace_period_which_a_new_reference_ends(client, canvas, media):
    with_clip = canvas.read_bytes()
    canvas.write_bytes(SAMPLE)
    assert str(media) in client.clean(keep_s=0).waiting
    assert client.state().condemned.get(media.name)
    canvas.write_bytes(with_clip)
    clean_all(client)
    assert media.exists() and not client.state().condemned.get(media.name)


def test_the_scheduler_refuses_to_free_what_was_leased_after_the_scan(client, canvas, media, tmp_path):
    names, before_the_lease = (media.name,), client.log.position()
    client.edit_canvas(canvas, [op("remove", "z")])
    client.ask(requests.Sentence(before_the_lease, condemn=names), type(None))
    assert client.ask(requests.Free(names, 0), tuple) == ()
    client.ask(requests.Sentence(client.log.position(), condemn=names), type(None))
    assert client.ask(requests.Free(names, 3600), tuple) == ()
    client.edit_canvas(canvas, [op("set_frames", "a", frames=[{"path": str(tmp_path / "f.svg")}])])
    assert client.ask(requests.Free(names, 0), tuple) == ()


def test_a_kept_result_keeps_its_input_and_a_discarded_one_is_let_go(client, canvas, tmp_path):
    client.edit_canvas(canvas, [op("set_layer", "1", page="p", locked=True)])
    kept = client.wait(client.trace(picture(tmp_path / "k.png", "navy")).id)
    dropped = client.wait(client.trace(picture(tmp_path / "d.png", "teal"), target=client.target(canvas)).id)
    client.discard(dropped.id)
    age(*client.workspace.store.iterdir())
    client.clean(grace_s=0)
    assert [client.store.path(task.order.inputs[0]).exists() for task in (kept, dropped)] == [True, False]
    assert refusal(client.task, dropped.id) == "no_such_task"
    client.restart(kept.id)
    assert client.wait(kept.id).execution == "generated"
    age(*client.workspace.store.iterdir(), *client.workspace.revisions.iterdir())
    clean_all(client)
    workspace = client.workspace
    assert [list(folder.iterdir()) for folder in (workspace.store, workspace.memos, workspace.revisions)] == [[]] * 3


def test_a_stored_file_that_is_used_again_in_its_grace_period_stays(client):
    age(path := client.store.path(client.ingest(b"wanted after all")))
    assert str(path) in client.clean().waiting
    client.ingest(b"wanted after all")
    clean_all(client)
    assert path.exists()
    path.unlink()


def test_orphaned_temporary_files_go(lone, canvas, media, tmp_path):
    old = [folder / ".inkreel-0123456789abcdef.part" for folder in (tmp_path, media.parent)]
    old.append(lone.client.workspace.temporary / "upload")
    spared = [tmp_path / ".inkreel-fedcba9876543210.part", tmp_path / "download.part"]
    for path in old + spared:
        path.write_text("x")
    age(*old, spared[1])
    assert set(map(str, old)) <= set(lone.json("clean")["deleted"])
    assert [path.exists() for path in old + spared] == [False] * 3 + [True] * 2


def test_a_trimmed_log_still_adds_up_and_can_be_rebuilt_and_repaired(own_host, canvas, tmp_path):
    client = own_host.start().client
    commit = client.edit_canvas(canvas, [op("remove", "b")]).commit
    straddling = client.submit("gate", str(gate := tmp_path / "gate"))
    until(gate.with_suffix(".runs").exists)
    for _ in range((limits.TRIM_EVENTS + limits.KEEP_EVENTS) // 1000):
        moves = [client.connection.ask(requests.Move(client.session, straddling.id, "last")) for _ in range(1000)]
        assert all(move.result() for move in moves)
    assert (client.clean().trimmed_events, client.log.first()) == (0, 1)
    assert client.clean(keep_s=0, dry_run=True).trimmed_events > client.log.first() == 1
    trimmed = client.clean(keep_s=0).trimmed_events
    assert trimmed >= limits.TRIM_EVENTS and client.log.first() == trimmed + 1
    assert refusal(list, client.events(after=5)) == "bad_cursor"
    assert refusal(client.undo, commit) == "no_such_commit"
    gate.touch()
    assert straddling.result() == "through"
    own_host.close()
    assert not check(client.log).faults and not any(run.fault for run in rerun(client.log, client.workspace.recordings))
    whole = client.log.whole_snapshot()
    client.log.drop_snapshot()
    client.log.append(0, (), recover(client.log).take_changes())
    assert client.log.whole_snapshot() == whole
    client.log.append(0, (), [(f"task/{straddling.id}".encode(), None)])
    client.log.close()
    own_host.ops("doctor", "--repair")
    mended = Log.of(client.workspace)
    assert (mended.first(), mended.whole_snapshot()) == (trimmed + 1, whole)
