"""The kernels that are compiled ahead, in the order that gets a first picture soonest, and how many are done."""

from functools import cache
from pathlib import Path

import msgspec
from blake3 import blake3
from msgspec import Struct

from inkreel.actors.lib.jit.cache import (
    CODE_SUFFIX,
    cache_folder,
    checks_bounds,
    kernel_prefix,
    prefix_of,
    writable_folder,
    writing_cache,
)
from inkreel.actors.lib.jit.digests import is_module, source_digest
from inkreel.actors.lib.jit.remembered import remembered_digest

LIST_FILE = Path(__file__).with_name("kernels.jsonl")
_WANTED = "wanted"


class Entry(Struct):
    group: str  # kernels that one kind of job needs
    module: str
    name: str
    types: msgspec.Raw  # as `signatures` writes them


@cache
def listed_kernels() -> list[Entry]:
    if checks_bounds():  # such a run looks for one fault, and has no use for the other kernels
        return []
    entries = msgspec.json.Decoder(Entry).decode_lines(LIST_FILE.read_bytes())
    return [entry for entry in entries if is_module(entry.module)]


def group_of(module: str, name: str) -> str | None:
    return next((entry.group for entry in listed_kernels() if (entry.module, entry.name) == (module, name)), None)


def ask_for(group: str) -> None:
    """A job that waits for one of a group's kernels will soon need the others, so builders turn to them next."""
    with writing_cache():
        (writable_folder() / _WANTED).write_text(group)


def wanted_group() -> str | None:
    try:
        return (cache_folder() / _WANTED).read_text()
    except FileNotFoundError:
        return None


@cache
def _mark_name() -> str:
    sources = remembered_digest(*sorted({entry.module for entry in listed_kernels()}))
    return f"compiled-{sources}-{blake3(LIST_FILE.read_bytes()).hexdigest(8)}"


def compiled_mark() -> Path:
    """The file that a builder leaves once it has been through the whole list."""
    return cache_folder() / _mark_name()


def is_compiled() -> bool:
    return compiled_mark().exists()


def progress() -> tuple[int, int]:
    """How many of the listed kernels are on disk, and how many there are."""
    wanted = {kernel_prefix(entry.module, entry.name, source_digest(entry.module)) for entry in listed_kernels()}
    return len(wanted & set(map(prefix_of, cache_folder().glob(f"*{CODE_SUFFIX}")))), len(wanted)
