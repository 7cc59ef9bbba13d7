"""Records which kernels the common jobs call, and with what types, so that they can be compiled ahead."""

import os
import pickle
import subprocess
import sys
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import msgspec
from PIL import Image

from inkreel.actors.lib.jit.ahead.builders import _MOST_BUILDERS
from inkreel.actors.lib.jit.ahead.listing import LIST_FILE, Entry
from inkreel.actors.lib.jit.ahead.signatures import as_json
from inkreel.actors.lib.jit.cache import CODE_SUFFIX, cache_folder
from inkreel.actors.lib.jit.machine_code import MachineCode
from inkreel.eventlog.files import locked
from tests.clips import staged_clip
from tests.hosts import OPS
from tests.release.versions import ROOT

WARM_UP = [sys.executable, "-c", "from inkreel.actors.lib.tracing.warming import warm_up; warm_up()"]


def trace(*arguments):
    return [OPS, "trace", "--quiet", *arguments]


# A kernel belongs to the first group that calls it. Builders take the groups in this order, unless a job asks for one.
# So the first group must hold all that a picture calls before its kind is known, and nothing of the second.
GROUPS = {
    "rebuilding": [trace("picture.png", "-o", "picture.svg"), *map(trace, ("lossy.jpg", "enlarged.png", "clear.png"))],
    "regions": [WARM_UP, trace("dithered.png")],
    "frames": [
        trace("clip.mp4", "-o", "frames.svg", "--flipbook"),
        trace("patched.mp4", "-o", "small.svg", "--flipbook", "--max-size", "601"),
        trace("patched.mp4", "--flipbook"),
    ],
    "motion": [trace("clip.mp4", "-o", "clip.svg"), trace("clip.mp4", "-o", "clip.json")],
    "formats": [
        *(trace("clip.mp4", "-o", f"copy.{extension}") for extension in ("mp4", "webm", "gif")),
        trace("copy.gif", "-o", "gif.svg"),
        *(trace("picture.png", "-o", f"copy.{extension}") for extension in ("png", "pdf", "eps")),
        trace("picture.png", "-o", "sticker.dxf", "--outline", "2mm", "--trim"),
        trace("picture.png", "--into", "plan.drawio", "--as", "shapes"),
        trace("picture.png", "-o", "reported.svg", "--report"),
    ],
    "presets": [
        trace("picture.png", "-o", f"{preset}.svg", "--preset", preset)
        for preset in ("lineart", "centerline", "pixel", "cut")
    ],
}


def record(folder):
    """Within a group the largest come first. They take longest, so no core is then left waiting for one at the end."""
    environment = os.environ | {"XDG_CACHE_HOME": str(folder / "cache"), "OPS_WORKSPACE": str(folder / "workspace")}

    def run(command):
        subprocess.run(command, cwd=folder, env=environment, check=True, stdout=subprocess.DEVNULL)

    run([sys.executable, ROOT / "docs/examples/demo_inputs.py", folder])
    with Image.open(folder / "picture.png") as picture:
        picture.convert("RGBA").crop((-8, -8, *picture.size)).save(folder / "clear.png")  # with a transparent margin
        picture.save(folder / "lossy.jpg", quality=70)
        picture.reduce(3).resize(picture.size).save(folder / "enlarged.png")
        picture.convert("P", dither=Image.Dither.FLOYDSTEINBERG).save(folder / "dithered.png")
    staged_clip(folder / "patched.mp4", 8)
    seen = set()
    try:
        for group, commands in GROUPS.items():
            for command in commands:
                run(command)
            files = set(folder.glob(f"cache/inkreel/kernels/*/*{CODE_SUFFIX}")) - seen
            seen |= files
            for code in sorted(map(MachineCode.read, files), key=lambda code: (-len(code.object_file), code.kernel)):
                yield Entry(group, *code.kernel.rsplit(".", 1), msgspec.Raw(as_json(pickle.loads(code.pickled_types))))
    finally:
        run([OPS, "stop"])


@contextmanager
def without_builders(folder):
    """Takes their seats. They would compile the old list, and the tracers' warm-up would then join the first group."""
    with ExitStack() as seats:
        for number in range(_MOST_BUILDERS):
            (seat := folder / "cache/inkreel/kernels" / cache_folder().name / f"seats/{number}").mkdir(parents=True)
            seats.enter_context(locked(seat))
        yield


def main():
    with TemporaryDirectory() as name, without_builders(folder := Path(name)):
        LIST_FILE.write_bytes(msgspec.json.Encoder().encode_lines(list(record(folder))))


if __name__ == "__main__":
    main()
