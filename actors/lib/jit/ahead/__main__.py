"""A builder: it compiles the listed kernels that no other process has taken, until its parent ends."""

import gc
import logging
import os
import sys
import threading
from collections.abc import Iterator
from importlib import import_module

from inkreel.actors.lib.jit.ahead.listing import Entry, compiled_mark, listed_kernels, wanted_group
from inkreel.actors.lib.jit.ahead.signatures import from_json
from inkreel.actors.lib.jit.cache import claim_for, is_locked, write_to_cache
from inkreel.actors.lib.jit.dispatchers import Kernel
from inkreel.schemas.errors import InkreelError

_NICENESS = 5  # work goes first, but not so far that it starves a builder whose kernel it waits for


def main() -> None:
    threading.Thread(target=_end_with_parent, daemon=True).start()
    os.nice(_NICENESS)
    gc.disable()  # the compiler keeps most of what it makes, so collecting would only cost time
    passed_over = [entry for entry in _by_urgency() if not _compile(entry, waits=False)]
    for entry in passed_over:  # whoever took one may die before it is done
        _compile(entry, waits=True)
    write_to_cache(compiled_mark(), b"")
    os._exit(0)  # freeing the compiler's objects one by one would be slow


def _by_urgency() -> Iterator[Entry]:
    remaining = list(listed_kernels())
    while remaining:
        wanted = wanted_group()
        yield remaining.pop(next((index for index, entry in enumerate(remaining) if entry.group == wanted), 0))


def _end_with_parent() -> None:
    os.read(sys.stdin.fileno(), 1)
    os._exit(0)


def _compile(entry: Entry, waits: bool) -> bool:
    """False if another process is compiling it, unless this one waits."""
    try:
        kernel, types = getattr(import_module(entry.module), entry.name), from_json(bytes(entry.types))
        if not isinstance(kernel, Kernel):
            raise TypeError("it is no kernel")
        if not waits and is_locked(claim_for(kernel.path_for(types))):
            return False
        kernel.build_once(types)
    except InkreelError:  # the cache can't be written
        raise
    except Exception as error:  # Numba can fail in any way on types that no longer fit
        logging.warning("%s.%s has changed since it was listed: %s", entry.module, entry.name, error)
    return True


if __name__ == "__main__":
    main()
