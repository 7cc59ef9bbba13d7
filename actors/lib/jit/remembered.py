"""Digests of code for a command's start, where reading a hundred modules would be a noticeable part of the wait."""

import os
import time
from contextlib import suppress
from pathlib import Path

import msgspec
from blake3 import blake3
from platformdirs import user_cache_path

from inkreel.actors.lib.jit import digests

# A file that changed after this may have changed again within one tick of its clock, or since this process read it.
_SETTLED_BEFORE_NS = time.time_ns() - 2_000_000_000


class _Memo(msgspec.Struct):
    digest: str
    changed_ns: dict[str, int]  # when each file that went into the digest last changed, and each folder of one


def remembered_digest(*modules: str, within: str = digests.LIBRARIES) -> str:
    """The same as `source_digest`, but kept in the user's cache folder until one of its files changes."""
    name = blake3(msgspec.msgpack.encode((os.fsencode(__file__), modules, within))).hexdigest(8)
    path = user_cache_path("inkreel") / "digests" / name
    with suppress(OSError, msgspec.DecodeError):
        memo = msgspec.msgpack.decode(path.read_bytes(), type=_Memo)
        if all(_changed_ns(file) == changed for file, changed in memo.changed_ns.items()):
            return memo.digest
    files = [digests.__file__, *digests.files_reached(*modules, within=within).values()]
    folders = {str(Path(file).parent) for file in files}  # a new module shows as a change to its folder
    memo = _Memo(
        digests.source_digest(*modules, within=within), {each: _changed_ns(each) for each in (*files, *folders)}
    )
    if max(memo.changed_ns.values()) < _SETTLED_BEFORE_NS:
        with suppress(OSError, UnicodeEncodeError):  # without the memo, the next start is only slower
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(msgspec.msgpack.encode(memo))
    return memo.digest


def _changed_ns(path: str) -> int:
    """Unlike the time of modification, this can't be set back by an installer or an archive."""
    return os.stat(path).st_ctime_ns  # noqa: PTH116
