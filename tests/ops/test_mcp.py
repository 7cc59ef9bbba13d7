"""`ops mcp` as a real process, driven by the SDK's own client."""

import base64
import io
import json
from contextlib import asynccontextmanager

import anyio
import jsonschema
import numpy as np
import pytest
from mcp import Client, StdioServerParameters
from PIL import Image, ImageDraw

from tests.hosts import OPS

pytestmark = pytest.mark.anyio
RED = (255, 0, 0)
DIAGRAM = [
    {"op": "add_node", "id": "a", "label": "Start", "x": 0, "y": 0, "style": {"fillColor": "#0000ff"}},
    {"op": "add_node", "id": "b", "label": "End", "x": 200, "y": 0, "style": "ellipse"},
    {"op": "add_edge", "id": "ab", "source": "a", "target": "b"},
]


@pytest.fixture
def anyio_backend():
    return "asyncio"


@pytest.fixture
def folder(tmp_path):
    (folder := tmp_path / "work").mkdir()
    frames = [Image.new("RGB", (96, 64), "white") for _ in range(3)]
    for index, frame in enumerate(frames):
        ImageDraw.Draw(frame).rectangle((8 + 28 * index, 20, 31 + 28 * index, 43), RED)
    frames[0].save(folder / "square.png")
    frames[0].save(folder / "clip.gif", save_all=True, append_images=frames[1:], duration=500)
    return folder


class Agent:
    def __init__(self, session):
        self.session = session

    async def call(self, tool, **arguments):
        result = await self.session.call_tool(tool, arguments)
        assert not result.is_error, result.content
        assert json.loads(result.content[0].text) == result.structured_content
        return result.structured_content

    async def refused(self, tool, **arguments):
        result = await self.session.call_tool(tool, arguments)
        assert result.is_error, result.content
        return result.structured_content["error"]

    async def look(self, **arguments):
        result = await self.session.call_tool("look", arguments)
        assert not result.is_error, result.content
        picture, facts = result.content
        return Image.open(io.BytesIO(base64.b64decode(picture.data))).convert("RGB"), json.loads(facts.text)


@asynccontextmanager
async def agent_of(host, folder, **options):
    server = StdioServerParameters(command=OPS, args=["mcp", "--root", str(folder)], env=host.env)
    async with Client(server, **options) as session:
        yield Agent(session)


def has_red(picture):
    return any(red > 240 and green < 20 for _, (red, green, _) in picture.getcolors(1 << 20))


async def test_build_trace_while_another_edits_look_and_undo(host, folder):
    canvas = folder / "plan.drawio"
    async with agent_of(host, folder) as agent:
        built = await agent.call("apply_operations", canvas="plan.drawio", operations=DIAGRAM, create=True)
        assert built["created"] == ["a", "b", "ab"]

        host.client.pause_queue()  # holds the trace, so that the other edit falls within it
        task = await agent.call("trace", input="square.png", into={"canvas": "plan.drawio"}, wait_s=0)
        host.client.edit_canvas(canvas, [{"op": "label", "id": "b", "label": "Theirs"}])
        host.client.resume_queue()
        task = await agent.call("wait_task", task=task["id"], wait_s=200)
        assert (task["execution"], task["delivery"]) == ("generated", "applied")
        assert task["fidelity"]["psnr"] > 30 and task["fidelity"]["size_bytes"] > 0

        node = task["placement"]["node"]
        read = await agent.call("read_canvas", canvas="plan.drawio")
        assert {n["id"]: n["label"] for n in read["nodes"]} == {"a": "Start", "b": "Theirs", node: ""}
        assert base64.b64encode(b"<svg x").decode() not in json.dumps(read)
        rest = await agent.call("read_canvas", canvas="plan.drawio", offset=2, limit=1)
        assert ([n["id"] for n in rest["nodes"]], rest["edges"], rest["next_offset"]) == ([node], [], 3)

        page, facts = await agent.look(canvas="plan.drawio")
        assert has_red(page) and facts["revision"] == read["revision"]
        assert not has_red((await agent.look(canvas="plan.drawio", select=["a"]))[0])

        stale = {"canvas": "plan.drawio", "revision": built["revision"]}
        moved = await agent.call("apply_operations", operations=[{"op": "move", "id": "a", "dy": 9}], **stale)
        clash = await agent.refused("apply_operations", operations=[{"op": "label", "id": "b", "label": "x"}], **stale)
        assert (moved["merged"], clash["code"]) == (True, "canvas_conflict")

        await agent.call("undo", commit=task["id"])
        assert not has_red((await agent.look(canvas="plan.drawio"))[0])
        assert [n.label for n in host.client.read_canvas(canvas).pages[0].nodes] == ["Start", "Theirs"]
        await agent.call("undo", commit=task["id"], redo=True)
        assert has_red((await agent.look(canvas="plan.drawio"))[0])


async def test_media_tools(host, folder):
    async with agent_of(host, folder, mode="legacy") as agent:
        info = await agent.call("probe_media", input="clip.gif")
        assert (info["kind"], info["width"], info["frames"], info["duration"]) == ("clip", 96, 3, "3/2")
        await agent.call("extract_frames", input="clip.gif", folder="stills", count=2, wait_s=200)
        assert len(list((folder / "stills").glob("*.png"))) == 2

        clip = await agent.call("trace", input="clip.gif", output="clip.svg", wait_s=200)
        assert clip["outputs"] == [
            {"path": str(folder / "clip.svg"), "size_bytes": (folder / "clip.svg").stat().st_size}
        ]
        for subject in ({"task": clip["id"]}, {"input": "clip.gif"}):
            picture, _ = await agent.look(at=1.2, crop=[64, 20, 24, 24], **subject)
            assert picture.getpixel((picture.width // 2, picture.height // 2)) == pytest.approx(RED, abs=3)
        await agent.call("export", task=clip["id"], output="clip.json", wait_s=200)
        assert json.loads((folder / "clip.json").read_text())["w"] == 96

        still = await agent.call("trace", input="clip.gif", at=[0.5], crop=[32, 0, 32, 64], wait_s=200)
        assert [still["fidelity"][key] for key in ("frames", "width", "height")] == [1, 32, 64]
        placed = await agent.call("place_result", task=still["id"], into={"canvas": "new.drawio"})
        assert placed["delivery"] == "applied"

        imported = [{"op": "import_media", "id": "photo", "path": "square.png"}]
        await agent.call("apply_operations", canvas="new.drawio", operations=imported)
        beside = await agent.call("trace", into={"canvas": "new.drawio", "source": "photo"}, wait_s=200)
        assert (beside["delivery"], beside["placement"]["source"]) == ("applied", "photo")
        in_place = {"canvas": "new.drawio", "source": "photo", "as": "shapes", "replace": True}
        shapes = await agent.call(
            "place_result", task=(await agent.call("trace", input="square.png", wait_s=200))["id"], into=in_place
        )
        assert (shapes["delivery"], shapes["placement"]["node"], shapes["placement"]["as"]) == (
            "applied",
            "photo",
            "shapes",
        )
        assert beside["fidelity"]["palette"][0].keys() == {"color", "share"}


@pytest.mark.parametrize(("channels", "kind"), [(3, "image/jpeg"), (4, "image/png")])
async def test_a_look_at_noise_stays_under_what_clients_accept(host, folder, channels, kind):
    noise = np.random.default_rng(1).integers(0, 256, (800, 800, channels), np.uint8)
    Image.fromarray(noise).save(folder / "noise.png", compress_level=0)
    async with agent_of(host, folder) as agent:
        result = await agent.session.call_tool("look", {"input": "noise.png"})
    picture, facts = result.content[0], json.loads(result.content[1].text)
    shown = Image.open(io.BytesIO(base64.b64decode(picture.data)))
    assert len(result.model_dump_json()) < 1_000_000
    assert (picture.mime_type, shown.get_format_mimetype(), len(shown.getbands())) == (kind, kind, channels)
    assert facts["width"] == shown.width > 350


async def test_work_outlives_the_agent_and_reports_progress(host, folder):
    host.client.pause_queue()
    async with agent_of(host, folder) as agent:
        kept = await agent.call("trace", input="clip.gif", output="clip.svg", wait_s=0)
        dropped = await agent.call("trace", input="square.png", wait_s=0)
        assert (await agent.refused("look", task=kept["id"]))["remedy"] == "Call wait_task first."
        with anyio.CancelScope() as impatient:

            async def give_up(*_):
                impatient.cancel()

            await agent.session.call_tool("wait_task", {"task": kept["id"], "wait_s": 600}, progress_callback=give_up)

    reports = []

    async def on_progress(done, total, message):
        reports.append((done, message))
        host.client.resume_queue()

    async with agent_of(host, folder) as agent:
        assert [task["id"] for task in (await agent.call("list_tasks"))["tasks"]] == [dropped["id"], kept["id"]]
        assert (await agent.call("cancel_task", task=dropped["id"]))["execution"] == "canceled"
        waited = {"task": kept["id"], "wait_s": 200}
        result = await agent.session.call_tool("wait_task", waited, progress_callback=on_progress)
    assert reports[0] == (0, f"Task {kept['id']} is queued.")
    assert (result.structured_content["done"], (folder / "clip.svg").exists()) == (3, True)


async def test_wrong_calls_say_how_to_correct_them(host, folder):
    outside = folder.with_name("work-too")
    outside.mkdir()
    (folder / "link").symlink_to(outside)
    (folder / "mine.svg").write_text("mine")
    (folder / "broken.png").write_text("not a picture")
    elsewhere = host.client.edit_canvas(outside / "other.drawio", DIAGRAM, create=True)
    stolen = [{"op": "import_media", "path": "../work-too/x.png"}]
    async with agent_of(host, folder) as agent:
        for tool, arguments in [
            ("read_canvas", {"canvas": str(outside / "other.drawio")}),
            ("look", {"canvas": "link/other.drawio"}),
            ("probe_media", {"input": "../work-too/x.png"}),
            ("trace", {"input": "square.png", "output": "link/out.svg"}),
            ("trace", {"input": "square.png", "into": {"canvas": "../new.drawio"}}),
            ("extract_frames", {"input": "clip.gif", "folder": "link/frames"}),
            ("apply_operations", {"canvas": "new.drawio", "create": True, "operations": stolen}),
            ("undo", {"commit": elsewhere.commit}),
        ]:
            error = await agent.refused(tool, **arguments)
            assert (error["code"], str(folder) in error["remedy"]) == ("outside_folders", True), tool

        for tool, arguments, code, hint in [
            ("trace", {"input": "square.png", "output": "mine.svg"}, "output_exists", "overwrite"),
            ("trace", {"input": "square.png", "preset": "cartoon"}, "invalid", "illustration"),
            ("trace", {"input": "square.png", "colours": 3}, "invalid", "colors"),
            ("trace", {}, "invalid", "input"),
            ("look", {"input": "square.png", "page": "1"}, "invalid", "crop"),
            ("apply_operations", {"canvas": "a.drawio", "operations": [{"op": "add"}]}, "bad_operation", "add_node"),
            ("apply_operations", {"canvas": "a.drawio", "operations": []}, "canvas_missing", "create"),
            ("wait_task", {"task": "nine"}, "no_such_task", "list_tasks"),
            ("paint", {}, "unknown_tool", "read_canvas"),
        ]:
            error = await agent.refused(tool, **arguments)
            assert (error["code"], hint in error["remedy"]) == (code, True), error
        assert "broken.png" in (await agent.refused("trace", input="broken.png", wait_s=200))["message"]

        schemas = {tool.name: tool.input_schema for tool in (await agent.session.list_tools()).tools}
    for schema in schemas.values():
        jsonschema.Draft202012Validator.check_schema(schema)
    jsonschema.validate({"canvas": "a.drawio", "operations": DIAGRAM}, schemas["apply_operations"])
    assert "$ref" not in json.dumps(schemas)
    assert ([path.name for path in outside.iterdir()], (folder / "mine.svg").read_text()) == (["other.drawio"], "mine")


def test_the_whole_file_system_is_never_the_default(host):
    assert "--root" in host.ops("mcp", cwd="/", code=2).stderr
