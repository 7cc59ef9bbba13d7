"""Files named by their content's digest. Each but a draft is durable before its digest is returned.

Storing or reusing a file sets its modification time. That is its lease until an event names it: the cleaner
keeps whatever was touched since the oldest running task began. It checks and deletes under the store's lock, which
writers share.
"""

import io
import os
import stat
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO, TypeVar

import msgspec
from blake3 import blake3

from inkreel.eventlog.files import (
    digest_file,
    digest_of,
    locked,
    scratch_file,
    sync,
    sync_file,
    sync_folder,
    write_ahead,
)
from inkreel.eventlog.workspace import Workspace
from inkreel.schemas import limits
from inkreel.schemas.errors import InkreelError
from inkreel.schemas.tasks import Product

T = TypeVar("T")


class Incoming(msgspec.Struct):
    file: BinaryIO
    digest: str = ""  # set once the file is in the store


class Store:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace

    def path(self, digest: str) -> Path:
        return self._workspace.store / digest

    def read(self, digest: str) -> bytes:
        try:
            data = self.path(digest).read_bytes()
        except FileNotFoundError:
            raise _unreadable(digest, "missing") from None
        if digest_of(data) != digest:
            raise _unreadable(digest, "damaged")
        return data

    def verified(self, digest: str, check: Callable[[], None] = lambda: None) -> Path:
        """The path of a file too large to `read`."""
        if not self.lease(digest, check):
            raise _unreadable(digest, "damaged" if self.path(digest).exists() else "missing")
        return self.path(digest)

    def load(self, digest: str, kind: type[T]) -> T:
        try:
            return msgspec.msgpack.decode(self.read(digest), type=kind)
        except msgspec.DecodeError as error:
            message = f"The stored file {digest[:12]} is not in a form that this Inkreel reads: {error}."
            raise InkreelError("artifact_version", message, "Upgrade Inkreel.") from None

    def value_of(self, product: Product) -> bytes:
        return self.read(product.stored_value) if product.stored_value else product.value

    def save(self, value: object) -> str:
        return self.put(msgspec.msgpack.encode(value))

    def put(self, data: bytes | memoryview) -> str:
        digest = digest_of(data)
        if not self.lease(digest):
            with scratch_file(self._workspace.temporary) as (scratch, file):
                file.write(data)
                sync(file)
                return self._admit(scratch, digest)
        sync_file(self.path(digest))  # it may be a draft, or its writer may not have come this far
        sync_folder(self._workspace.store)
        return digest

    def draft(self, data: bytes | memoryview) -> str:
        """Readable at once. Before an event names it, sync its path, and then `put` the file that lists it.

        Until then a crash or a full disk may leave it torn, which every reader and every reuse detects.
        """
        digest = digest_of(data)
        try:
            with self.path(digest).open("xb") as file:
                write_ahead(file, data)
        except FileExistsError:
            return digest if self.lease(digest) else self.put(data)
        return digest

    def ingest(self, source: BinaryIO, check: Callable[[], None] = lambda: None) -> str:
        """Refuses a file that changes meanwhile: the copy would be part old and part new."""
        hasher, before = blake3(), _status_of(source)
        start = source.tell() if before else 0
        with scratch_file(self._workspace.temporary) as (scratch, file):
            while chunk := source.read(limits.SYNC_CHUNK_BYTES):
                check()
                hasher.update(chunk)
                file.write(chunk)
                sync(file)
            if before and _has_changed(source, before, start, hasher.hexdigest(), check):
                raise InkreelError(
                    "input_changed",
                    "The file changed while it was being read.",
                    "Wait until it has been saved or downloaded, and try again.",
                )
            return self._admit(scratch, hasher.hexdigest())

    @contextmanager
    def writing(self) -> Iterator[Incoming]:
        """For a writer that streams or seeks."""
        with scratch_file(self._workspace.temporary) as (scratch, file):
            incoming = Incoming(file)
            yield incoming
            sync(file)
            incoming.digest = self._admit(scratch, digest_file(scratch))

    def link(self, file: Path, digest: str) -> Path:
        """Stores a durable file from elsewhere in the workspace without copying it. Nobody may change it afterwards."""
        with locked(self._workspace.store, shared=True):
            with suppress(FileExistsError):
                os.link(file, self.path(digest))
            os.utime(self.path(digest))
        sync_folder(self._workspace.store)
        return self.path(digest)

    def _admit(self, scratch: Path, digest: str) -> str:
        with locked(self._workspace.store, shared=True):
            scratch.replace(self.path(digest))
        sync_folder(self._workspace.store)
        return digest

    def touch(self, digest: str) -> None:
        """Leases a file without reading it. Raises FileNotFoundError."""
        with locked(self._workspace.store, shared=True):
            os.utime(self.path(digest))

    def lease(self, digest: str, check: Callable[[], None] = lambda: None) -> bool:
        """Whether the file is here and whole. If so it is now safe from the cleaner."""
        try:
            self.touch(digest)
            return digest_file(self.path(digest), check) == digest
        except FileNotFoundError:
            return False

    def recall(self, key: str) -> str | None:
        """The file that was made for `key` before. Memos are only a cache, and need not survive a crash."""
        try:
            digest = (self._workspace.memos / key).readlink().name
        except FileNotFoundError:
            return None
        return digest if self.lease(digest) else None

    def remember(self, key: str, digest: str) -> None:
        with suppress(FileExistsError):
            (self._workspace.memos / key).symlink_to(Path("..", self._workspace.store.name, digest))


def _status_of(source: BinaryIO) -> os.stat_result | None:
    """None unless it reads straight from a file on disk."""
    if not isinstance(getattr(source, "raw", source), io.FileIO):
        return None
    source.flush()
    status = os.fstat(source.fileno())
    return status if stat.S_ISREG(status.st_mode) else None


def _has_changed(source: BinaryIO, before: os.stat_result, start: int, digest: str, check: Callable[[], None]) -> bool:
    after = os.fstat(source.fileno())
    if (after.st_size, after.st_mtime_ns) != (before.st_size, before.st_mtime_ns):
        return True
    if time.time() - after.st_mtime > limits.FRESH_INPUT_S:
        return False
    # File clocks are coarse, and a long write is stamped as it begins. So a fresh file is read again.
    hasher = blake3()
    while chunk := os.pread(source.fileno(), limits.MIB, start):
        check()
        hasher.update(chunk)
        start += len(chunk)
    return hasher.hexdigest() != digest


def _unreadable(digest: str, state: str) -> InkreelError:
    return InkreelError(
        f"artifact_{state}",
        f"The stored file {digest[:12]} is {state}.",
        "Submit the input again, or run `ops doctor`.",
    )
