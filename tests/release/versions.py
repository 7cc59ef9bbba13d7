"""Everything that tells one release from another."""

import hashlib
import re
import subprocess
from importlib import metadata
from pathlib import Path
from typing import get_args, get_type_hints

import av
import lmdb
import pillow_heif
import zmq
from PIL import features

from inkreel.actors import bridge
from inkreel.actors.cluster import remote
from inkreel.actors.lib.canvas.inverse import Inverse
from inkreel.actors.lib.composition import stored as compositions
from inkreel.actors.lib.drawing import stored
from inkreel.actors.lib.drawing.manifest import Manifest
from inkreel.actors.lib.tracing.version import ALGORITHM
from inkreel.eventlog import records
from inkreel.eventlog.state import SNAPSHOT_VERSION
from inkreel.schemas.envelopes import PROTOCOL
from inkreel.schemas.reels import Checkpoint, Reel

ROOT = Path(__file__).parents[2]
_BRIDGE = Path(bridge.__file__).parent


def release():
    return {
        "version": metadata.version("inkreel"),
        "commit": _git("rev-parse", "HEAD"),
        "uncommitted_changes": bool(_git("status", "--porcelain")),
        "protocol": PROTOCOL,
        "algorithm": ALGORITHM,
        "cluster_algorithm": remote.VERSION,
        "formats": {
            "log": records.VERSION,
            "snapshot": SNAPSHOT_VERSION,
            "drawing": stored.VERSION,
            "composition": compositions.VERSION,
            **{kind.__name__.lower(): _format_of(kind) for kind in (Reel, Checkpoint, Manifest, Inverse)},
        },
        "sha256": {
            "page": digest_tree(_BRIDGE / "page"),
            "protocol_module": digest_tree(_BRIDGE / "protocol"),
            "worker": hashlib.sha256((_BRIDGE / "page" / "worker.js").read_bytes()).hexdigest(),
        },
        "libraries": _libraries(),
        "codecs": _codecs(),
    }


def digest_tree(folder):
    """Of what `sha256sum` prints for its files, in the order of their relative names."""
    names = sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file())
    listing = "".join(f"{hashlib.sha256((folder / name).read_bytes()).hexdigest()}  {name}\n" for name in names)
    return hashlib.sha256(listing.encode()).hexdigest()


def _git(*arguments):
    return subprocess.run(["git", *arguments], cwd=ROOT, capture_output=True, text=True).stdout.strip()


def _format_of(kind):
    return max(get_args(get_type_hints(kind)["version"]))


def _libraries():
    required = [re.match(r"[\w.-]+", line)[0] for line in metadata.requires("inkreel") if ";" not in line]
    versions = {name: metadata.version(name) for name in sorted({*required, "distributed", "llvmlite", "mcp"})}
    return versions | {"libzmq": zmq.zmq_version(), "liblmdb": _dotted(lmdb.version())}


def _codecs():
    pillows = {name: features.version(name) for name in ("jpg", "libtiff", "zlib", "webp", "avif", "littlecms2")}
    ffmpegs = {name: _dotted(version) for name, version in av.library_versions.items()}
    return {"ffmpeg": av.ffmpeg_version_info, **ffmpegs, **pillows, "libheif": pillow_heif.libheif_version()}


def _dotted(version):
    return ".".join(map(str, version))
