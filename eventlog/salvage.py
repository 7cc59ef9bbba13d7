"""Finds events in a damaged log file without trusting its tree. A record's checksum covers its position."""

import mmap
import struct
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from inkreel.eventlog.log import EVENTS, entry_of
from inkreel.eventlog.records import DamagedRecordError

# An LMDB node: the value's size, flags, the key's size, the key, and the value or the number of its first page.
_NODE = struct.Struct("<IHH")
_KEY_BYTES = 9
_SIGNATURE = _KEY_BYTES.to_bytes(2, "little") + EVENTS + bytes(2)
_ON_OWN_PAGES = 1
_PAGE_HEADER_BYTES = 16
_PAGE_BYTES = min(mmap.PAGESIZE, 32768)


def salvage(data: Path) -> dict[int, bytes]:
    """Whole records by position. Freed pages count too, and often hold a second copy."""
    found: dict[int, bytes] = {}
    if not data.exists() or not data.stat().st_size:
        return found
    with data.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as pages:
        for position, record in _candidates(pages):
            if record != (rival := found.get(position)):
                with suppress(DamagedRecordError):
                    time = entry_of(position, record).time
                    # A commit that failed has left its records too. The one that took its place came later.
                    if rival is None or time > entry_of(position, rival).time:
                        found[position] = record
    return found


def _candidates(pages: mmap.mmap) -> Iterator[tuple[int, bytes]]:
    at = _NODE.size
    while (at := pages.find(_SIGNATURE, at + 1)) > 0:
        key_at = at + 2
        size_bytes, flags, _ = _NODE.unpack_from(pages, key_at - _NODE.size)
        value_at = key_at + _KEY_BYTES
        position = int.from_bytes(pages[key_at + 1 : value_at])
        if flags == _ON_OWN_PAGES:
            value_at = int.from_bytes(pages[value_at : value_at + 8], "little") * _PAGE_BYTES + _PAGE_HEADER_BYTES
        elif flags or size_bytes > _PAGE_BYTES:
            continue
        if value_at + size_bytes <= len(pages):
            yield position, pages[value_at : value_at + size_bytes]
