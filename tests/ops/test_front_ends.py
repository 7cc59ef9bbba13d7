"""One table of what submitting means, run through the command line, Python, HTTP and MCP."""

import os
import stat
import uuid

import jsonschema
import msgspec
import pytest

from inkreel.schemas.jobs import Fit, WriteOutput
from inkreel.schemas.options import OPTIONS, Options
from tests.bridges import Web
from tests.front_ends import CommandLine, Http, Python, mcp_server
from tests.hosts import Host
from tests.pictures import animation, artwork, picture

MINE = "my own work"

# Between them these give every setting. Each has `max_bytes`, so that its first step holds them all.
EVERY_SETTING = [
    {"start": 0.1, "end": "0:02", "fps": 12, "crop": [1, 2, 30, 40], "max_size": 20, "source_page": 1, "loop": 3},
    {"count": 2, "preset": "logo", "colors": 5, "detail": 0.25, "remove_background": "all", "width": "8cm"},
    {"at": [0, 0.5], "palette": ["#fff", "navy"], "layering": "cutout", "min_feature": 1.5, "draw_on": True},
    {"scenes": True, "format": "gif", "size": "720p", "output_fps": 50, "motion_tolerance": 2, "flipbook": True},
    {"format": "pdf", "trim": True, "outline": "3mm", "recolor": ["red=none"], "frame": 1, "min_feature": "1mm"},
]
EVERY_SETTING = [settings | {"max_bytes": "1MB"} for settings in EVERY_SETTING]


@pytest.fixture(scope="module")
def host(_shared_host, _served_folder):
    """One session for the module, because an MCP server is slow to start."""
    session = Host(_shared_host.workspace, uuid.uuid4().hex)
    yield session
    session.client.close()


@pytest.fixture(scope="module")
def mcp(host, _served_folder):
    with mcp_server(host, _served_folder) as server:
        yield server


@pytest.fixture(params=["command", "python", "http", "mcp"])
def front(request, host):
    """The queue is paused, so that a test can act between a submission and its write."""
    host.client.pause_queue()
    if request.param == "mcp":
        return request.getfixturevalue("mcp")
    return (
        Http(Web(host)) if request.param == "http" else {"command": CommandLine, "python": Python}[request.param](host)
    )


@pytest.fixture
def folder(_served_folder):
    (folder := _served_folder / uuid.uuid4().hex).mkdir()
    return folder


def finished(host, *submitted):
    host.client.resume_queue()
    assert not any(one.error for one in submitted), submitted
    return [host.client.wait(task, 120) for one in submitted for task in one.tasks]


def traced(host, source, **settings):
    return host.client.read_output(host.client.trace(source, format="svg", listed=False, **settings))


def names(folder):
    return sorted(path.name for path in folder.iterdir())


def test_every_setting_arrives(front, host, folder):
    assert {name for settings in EVERY_SETTING for name in settings} == OPTIONS.keys()
    source = picture(folder / "a.png")
    for settings in EVERY_SETTING:
        (task,) = front.trace(source, folder / "out", **settings).tasks
        first, last = host.client.cancel(task).order.steps
        trace = msgspec.msgpack.decode(first.args, type=Fit).trace
        writing = msgspec.msgpack.decode(last.args, type=WriteOutput).writing
        assert (trace.sampling, trace.tracing, writing) == Options.of(**settings)


def test_schemas_and_the_pages_form_offer_every_setting(mcp, host):
    schema = mcp.schemas()["trace"]
    assert schema["properties"].keys() >= OPTIONS.keys()
    for settings in EVERY_SETTING:
        jsonschema.validate(settings, schema)
    for wrong in ({"colors": 0}, {"preset": "cartoon"}, {"crop": "wide"}):
        assert not jsonschema.Draft202012Validator(schema).is_valid(wrong)
    assert [setting["name"] for setting in Web(host).get("/api/settings")["settings"]] == list(OPTIONS)


@pytest.mark.parametrize(
    ("field", "value", "advice"),
    [("max_size", 0, "a whole number from 1"), ("preset", "cartoon", "lineart"), ("size", "4k", "Leave it out")],
)
def test_a_wrong_setting_is_named_in_the_front_ends_own_spelling(front, folder, field, value, advice):
    error = front.trace(picture(folder / "a.png"), folder / "a.svg", **{field: value}).error
    assert (error["code"], error["field"]) == ("invalid", field)
    assert front.spelled(field) in error["message"] and advice in error["remedy"]


def test_a_users_file_needs_leave(front, host, folder):
    source = picture(folder / "a.png")
    (output := folder / "a.svg").write_text(MINE)
    error = front.trace(source, f"{folder}/").error
    assert error["code"] == "output_exists" and front.spelled("force") in error["remedy"]
    named = front.trace(source, output)
    assert bool(named.tasks) == front.naming_gives_leave
    assert output.read_text() == MINE
    finished(host, named if named.tasks else front.trace(source, output, force=True))
    assert output.read_bytes() == traced(host, source)


@pytest.mark.parametrize("before", [None, "what leave was given for"])
def test_leave_does_not_cover_what_is_saved_later(front, host, folder, before):
    source, output = picture(folder / "a.png"), folder / "a.svg"
    if before:
        output.write_text(before)
    submitted = front.trace(source, output, force=True)
    output.write_text(MINE)
    (task,) = finished(host, submitted)
    assert (task.problem.code, output.read_text(), names(folder)) == ("output_exists", MINE, ["a.png", "a.svg"])
    assert f"ops export {task.id}" in task.problem.remedy
    host.client.export(task.id, folder / "kept.svg").result()
    assert (folder / "kept.svg").read_bytes() == traced(host, source)


def test_a_restart_spares_an_edited_output_and_rewrites_an_unedited_one(front, host, folder):
    (task,) = finished(host, front.trace(picture(folder / "a.png"), output := folder / "a.svg", force=True))
    assert host.client.wait(host.client.restart(task.id).id).execution == "generated"
    output.write_text(MINE)
    assert host.client.wait(host.client.restart(task.id).id).problem.code == "output_exists"
    assert output.read_text() == MINE


def test_the_newer_of_two_tasks_wins_though_the_older_lands_last(front, host, folder):
    output = folder / "out.svg"
    older, newer = (front.trace(picture(folder / f"{seed}.png", seed), output, force=True) for seed in (1, 2))
    host.client.pause(older.tasks[0])
    finished(host, newer)
    host.client.resume(older.tasks[0])
    assert finished(host, older)[0].problem.code == "output_newer"
    assert output.read_bytes() == traced(host, folder / "2.png")


def test_inputs_with_one_stem_get_an_output_each(front, host, folder):
    sources = [picture(folder / name, seed) for seed, name in enumerate(["a.png", "a.jpg", "x/a.jpg"])]
    finished(host, *(front.trace(source, f"{folder}/out/") for source in sources))
    written = [(folder / "out" / name).read_bytes() for name in ("a.svg", "a.jpg.svg", "a-2.svg")]
    assert written == [traced(host, source) for source in sources]


def test_each_page_of_a_tiff_gets_an_output(front, host, folder):
    first, *rest = pages = [artwork(seed) for seed in (1, 2, 3)]
    first.save(source := folder / "scan.tiff", save_all=True, append_images=rest)
    assert len(finished(host, front.trace(source, f"{folder}/out/"))) == 3
    for page, name in zip(pages, ["scan.svg", "scan-page2.svg", "scan-page3.svg"], strict=True):
        page.save(alone := folder / "alone.png")
        assert (folder / "out" / name).read_bytes() == traced(host, alone)
    assert len(finished(host, front.trace(source, folder / "last.svg", source_page=3))) == 1
    assert (folder / "last.svg").read_bytes() == traced(host, alone)


def test_forced_frames_leave_none_of_another_workspaces_longer_run(front, host, folder):
    clip, out = animation(folder / "clip.png", [0, 9, 1]), folder / "out"
    host.client.trace(clip, folder / "elsewhere", format="frames", listed=False).result()
    (folder / "elsewhere").rename(out)  # where the log has no record of it
    (out / "frame-000009.svg").write_text(MINE)
    assert front.trace(clip, out, format="frames", end=0.1).error["code"] == "output_exists"
    finished(host, front.trace(clip, out, format="frames", end=0.1, force=True))
    assert names(out) == ["frame-000001.svg", "frame-000009.svg", "manifest.json"]


@pytest.mark.parametrize("umask", [0o077, 0o002])
@pytest.mark.parametrize("kind", [CommandLine, Python])
def test_outputs_get_the_umask_of_their_submitter_and_not_the_hosts(host, folder, kind, umask):
    source, usual = picture(folder / "a.png"), os.umask(umask)
    try:
        file, frames = (kind(host).trace(source, folder / "new" / one, format=one) for one in ("svg", "frames"))
    finally:
        os.umask(usual)
    finished(host, file, frames)
    made = [folder / "new", *(folder / "new").rglob("*")]
    assert [stat.S_IMODE(path.stat().st_mode) for path in made] == [
        (0o777 if path.is_dir() else 0o666) & ~umask for path in made
    ]
    assert len(made) == 5
