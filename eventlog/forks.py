"""A forked child inherits objects, but not the threads, child processes and file locks that they stand for."""

import os
from typing import Protocol
from weakref import WeakSet


class Inherited(Protocol):
    def forked(self) -> None:
        """Runs in the child, which has only the thread that forked. It must not wait for a lock."""


_inherited: WeakSet[Inherited] = WeakSet()


def tell_of_forks(inherited: Inherited) -> None:
    _inherited.add(inherited)


def _tell_all() -> None:
    for inherited in list(_inherited):
        inherited.forked()


os.register_at_fork(after_in_child=_tell_all)
