"""Writes this release's fixtures, which every later release must open. Run it with `make fixtures`."""

import io
import json
import lzma
import re
import shutil
import sys
import tarfile
import tempfile
from contextlib import contextmanager
from importlib import metadata
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw

from inkreel.actors.lib.tracing.version import ALGORITHM
from inkreel.eventlog.files import locked
from inkreel.eventlog.store import Store
from inkreel.ops import Client
from inkreel.schemas.host import HostOptions
from inkreel.schemas.reels import Reel
from tests.clips import write_clip
from tests.hosts import until

FIXTURES = Path(__file__).with_name("fixtures")
# The log names a canvas by its absolute path, so it is kept at one that every machine has.
CANVASES = Path("/tmp/inkreel-fixture")
SHORT_FRAMES, MOVING_FRAMES, LONG_FRAMES, RATE = 4, 12, 150, 10
_LEFT_OUT = re.compile(r"workspace/(run/.|memos/.|reserve|log/lock)")  # of one run on one machine, or only a cache


def scene(number):
    """A disc that moves beside a block. Each number gives another picture."""
    image = Image.new("RGB", (384, 256), "#fdf6e3")
    draw = ImageDraw.Draw(image)
    draw.rectangle((288, 32, 351, 223), "#1d3557")
    draw.circle((56 + 16 * (number % 12), 56 + 12 * (number // 12)), 40, "#d6453d")
    return image.reduce(4)


def busy_scene(number):
    """A dot that moves over so much that holds still that it is traced as a patch."""
    image = Image.new("RGB", (640, 384), "#fdf6e3")
    draw = ImageDraw.Draw(image)
    for x, y in np.ndindex(20, 8):
        draw.rectangle((32 * x + 8, 32 * y + 136, 32 * x + 23, 32 * y + 151), "#1d3557")
    draw.circle((64 + 80 * number, 64), 30, "#d6453d")
    return image


def has_keyframes(lottie):
    return any(layer["ks"].get("p", {}).get("a") for layer in json.loads(lottie)["layers"])


@contextmanager
def canvas_folder():
    """Empty, and this process's alone."""
    with locked(CANVASES.parent):
        shutil.rmtree(CANVASES, ignore_errors=True)
        CANVASES.mkdir(mode=0o700)
        try:
            yield CANVASES
        finally:
            shutil.rmtree(CANVASES)


def write(folder):
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as name, canvas_folder() as canvases:
        scratch = Path(name)
        with Client(scratch / "workspace") as client:
            try:
                client.start_host(
                    HostOptions(
                        tracers=2, handlers=("tests.release.short_turns",), import_folder=str(FIXTURES.parents[2])
                    )
                )
                facts = _work(client, scratch, canvases / "board.drawio")
                bundles = {
                    name: client.read_output(client.export(facts[task], format="bundle"))
                    for name, task in (("bundle.zip", "clip"), ("patched.zip", "patched"), ("objects.zip", "objects"))
                }
            finally:
                client.stop_host()
            facts |= {"algorithm": ALGORITHM, "events": client.log.position()}
        members = {"workspace": client.workspace.root, "canvases": canvases}
        _archive(folder / "workspace.tar.xz", members, private=[scratch, Path.cwd(), sys.prefix, Path.home()])
    for name, bundle in bundles.items():
        (folder / name).write_bytes(bundle)
    (folder / "facts.json").write_text(json.dumps(facts, indent=2) + "\n")


def _work(client, scratch, canvas):
    """Returns the ids that a test needs."""
    scene(0).save(picture := io.BytesIO(), "PNG")
    client.edit_canvas(canvas, [{"op": "add_node", "id": "first", "label": "First"}], create=True)
    placed = client.trace(picture.getvalue(), label="picture.png", target=client.target(canvas))
    clip = client.trace(_clip(scratch, SHORT_FRAMES), label="short.mp4", target=client.target(canvas))
    assert [client.wait(future.id).delivery for future in (placed, clip)] == ["applied", "applied"]
    edit = client.edit_canvas(canvas, [{"op": "add_node", "id": "second", "label": "Second"}])
    patched = client.trace(_clip(scratch, SHORT_FRAMES, busy_scene), label="busy.mp4").id
    reel = Store(client.workspace).load(client.wait(patched).reel, Reel)
    assert any(cel.patches for cel in reel.cels)
    objects = client.trace(_clip(scratch, MOVING_FRAMES), label="moving.mp4", format="lottie")
    assert has_keyframes(client.read_output(objects))
    failed = client.trace(b"not a picture", label="broken.png")
    assert failed.exception()
    paused = client.trace(_clip(scratch, LONG_FRAMES), label="long.mp4", format="bundle").id
    until(lambda: client.task(paused).done > SHORT_FRAMES)  # both tracers have begun, so the checkpoint has a gap
    client.pause(paused)
    until(lambda: client.task(paused).execution == "paused")
    assert client.task(paused).checkpoint
    ids = {"picture": placed.id, "clip": clip.id, "failed": failed.id, "paused": paused, "commit": edit.commit}
    return ids | {
        "patched": patched,
        "objects": objects.id,
        "paused_at": client.task(paused).done,
        "canvas": canvas.name,
    }


def _clip(scratch, frames, drawn=scene):
    pictures = [np.asarray(drawn(number)) for number in range(frames)]
    return write_clip(scratch / "clip.mp4", pictures, rate=RATE, crf="12").read_bytes()


def _archive(path, members, private):
    def anonymous(member):
        return (
            None
            if _LEFT_OUT.match(member.name)
            else member.replace(uid=0, gid=0, uname="", gname="", mtime=0, deep=False)
        )

    with tarfile.open(fileobj=(plain := io.BytesIO()), mode="w") as archive:
        for name, source in members.items():
            archive.add(source, name, filter=anonymous)
    leaked = [folder for folder in private if folder != Path("/") and f"{folder}/".encode() in plain.getvalue()]
    assert not leaked, f"The workspace names {leaked}."
    path.write_bytes(lzma.compress(plain.getvalue()))


if __name__ == "__main__":
    write(FIXTURES / metadata.version("inkreel"))
