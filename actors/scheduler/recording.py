"""A bounded recording of what went into the core, from which its decisions can be made again.

It is a series of segments, each a file that stands alone: an opening, then steps. Nothing is synced, and
nothing depends on it, so it gives way whenever it would cost too much.
"""

import io
import pickle
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, BinaryIO, Literal
from zlib import crc32

import msgspec

from inkreel.actors.scheduler.core import Core
from inkreel.actors.scheduler.inputs import AnyInput, Decisions
from inkreel.eventlog.files import free_bytes
from inkreel.eventlog.state import State
from inkreel.eventlog.tables import Snapshot
from inkreel.schemas import limits

_MAX_CORE_BYTES = 4 * limits.MIB  # saving a larger core would hold the scheduler up


class Opening(msgspec.Struct, frozen=True):
    version: Literal[1]
    position: int  # in the log
    now: float
    core: bytes | None  # pickled. At an epoch's start the log says all there is to say.


class Step(msgspec.Struct, frozen=True, array_like=True):
    now: float
    arrived: list[AnyInput]
    checksum: int | None  # of the decisions; None if the core raised


def checksum(decisions: Decisions) -> int:
    return crc32(msgspec.msgpack.encode(decisions))


class Recorder:
    def __init__(self, folder: Path, snapshot: Snapshot) -> None:
        self._folder, self._snapshot = folder, snapshot
        self._file: BinaryIO | None = None
        self._size_bytes = 0

    def begin_epoch(self, position: int, now: float) -> None:
        self.close()
        if self._has_room():
            self._open(Opening(1, position, now, None))

    def record(self, now: float, arrived: list[AnyInput], decisions: Decisions | None) -> None:
        if self._file is not None:
            self._write(Step(now, arrived, checksum(decisions) if decisions else None))

    def rotate(self, core: Core) -> None:
        """Call it now and then, between steps."""
        if self._file is not None and self._size_bytes < limits.SEGMENT_BYTES:
            return
        if not self._has_room():
            self.close()
        elif core.size_bytes <= _MAX_CORE_BYTES:
            self._open(Opening(1, core.context.state.host.position, core.context.now, freeze(core, self._snapshot)))

    def close(self) -> None:
        if self._file is not None:
            self._file.close()
            self._file = None

    def _has_room(self) -> bool:
        return free_bytes(self._folder.parent) > 2 * limits.MAX_RECORDING_BYTES

    def _open(self, opening: Opening) -> None:
        self.close()
        with suppress(OSError):
            self._folder.mkdir(mode=0o700, exist_ok=True)
            older, kept_bytes = segments(self._folder), _longest_bytes()
            for count, path in enumerate(reversed(older), 2):
                kept_bytes += path.stat().st_size
                if kept_bytes > limits.MAX_RECORDING_BYTES or count > limits.MAX_SEGMENTS:
                    path.unlink()
            number = int(older[-1].stem) + 1 if older else 1
            self._file, self._size_bytes = (self._folder / f"{number:010}.inputs").open("xb", buffering=0), 0
            self._write(opening)

    def _write(self, frame: Opening | Step) -> None:
        assert self._file is not None
        body = msgspec.msgpack.encode(frame)
        self._size_bytes += 8 + len(body)
        with suppress(OSError):
            framed = len(body).to_bytes(4) + crc32(body).to_bytes(4) + body
            if self._size_bytes <= _longest_bytes() and self._file.write(framed) == len(framed):
                return
        self.close()


def _longest_bytes() -> int:
    """A segment runs on while the core is too large to save."""
    return 3 * limits.SEGMENT_BYTES


def segments(folder: Path) -> list[Path]:
    """Oldest first."""
    return sorted(folder.glob("[0-9]" * 10 + ".inputs"))


def read_segment(path: Path) -> tuple[Opening, Iterator[Step]] | None:
    """None if it has just been rotated away, or was torn at its start."""
    try:
        frames = _frames(memoryview(path.read_bytes()))
    except FileNotFoundError:
        return None
    if (first := next(frames, None)) is None:
        return None
    return msgspec.msgpack.decode(first, type=Opening), map(msgspec.msgpack.Decoder(Step).decode, frames)


def _frames(data: memoryview) -> Iterator[memoryview]:
    """Up to the first that a crash tore."""
    while body := data[8 : 8 + int.from_bytes(data[:4])]:
        if crc32(body) != int.from_bytes(data[4:8]):
            return
        yield body
        data = data[8 + len(body) :]


def core_at(opening: Opening, snapshot: Snapshot) -> Core:
    """`snapshot` is the log's, as it was at the opening's position."""
    if opening.core is not None:
        return thaw(opening.core, snapshot)
    state = State(snapshot)
    state.load_live()
    return Core(state, opening.now)


def freeze(core: Core, snapshot: Snapshot) -> bytes:
    """Everything but the snapshot that the core reads from.

    msgspec omits a field that is its default, but not one that merely equals it. So defaults are saved by name:
    with copies of them, the thawed core's decisions would be encoded otherwise and have other checksums.
    """
    names = {id(default): name for name, default in _named_defaults(msgspec.Struct)}

    class Freezing(pickle.Pickler):
        def persistent_id(self, value: object) -> str | None:
            return names.get(id(value))

    pickler = Freezing(file := io.BytesIO(), 5)
    pickler.dispatch_table = {type(snapshot): lambda _: (_the_snapshot, ())}
    pickler.dump(core)
    return file.getvalue()


def thaw(frozen: bytes, snapshot: Snapshot) -> Core:
    class Thawing(pickle.Unpickler):
        def find_class(self, module: str, name: str) -> Any:
            return (lambda: snapshot) if name == _the_snapshot.__name__ else super().find_class(module, name)

        def persistent_load(self, name: str) -> Any:
            struct, index = name.split()
            return resolve_name(struct).__struct_defaults__[int(index)]

    core: Core = Thawing(io.BytesIO(frozen)).load()
    return core


def _named_defaults(base: type[msgspec.Struct]) -> Iterator[tuple[str, object]]:
    """Those of Inkreel's structs below `base`. Pickling already keeps None, booleans and what is empty or 0."""
    for struct in base.__subclasses__():
        if struct.__module__.startswith("inkreel.") and struct.__struct_config__.omit_defaults:
            for index, default in enumerate(struct.__struct_defaults__):
                if isinstance(default, float) or (default and default is not True):
                    yield f"{struct.__module__}:{struct.__qualname__} {index}", default
        yield from _named_defaults(struct)


def _the_snapshot() -> None:
    """Only its name is used: it marks the snapshot's place in a frozen core."""
