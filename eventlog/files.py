"""Files that appear whole and durable, or not at all."""

import errno
import fcntl
import os
import stat
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from blake3 import blake3

from inkreel.schemas import limits
from inkreel.schemas.errors import InkreelError

_reading_umask = threading.Lock()


def digest_of(data: bytes | memoryview) -> str:
    return blake3(data).hexdigest()


def digest_file(path: Path, check: Callable[[], None] = lambda: None) -> str:
    hasher = blake3()
    with path.open("rb", buffering=0) as file:
        while chunk := file.read(limits.MIB):
            check()
            hasher.update(chunk)
    return hasher.hexdigest()


@contextmanager
def scratch_file(folder: Path) -> Iterator[tuple[Path, BinaryIO]]:
    """A new file in `folder`, gone afterwards unless it was renamed."""
    path = folder / f".inkreel-{os.urandom(8).hex()}.part"
    try:
        with path.open("x+b") as file:
            yield path, file
    finally:
        path.unlink(missing_ok=True)


def sync(file: BinaryIO) -> None:
    file.flush()
    os.fsync(file.fileno())


def write_ahead(file: BinaryIO, data: bytes | memoryview) -> None:
    """Starts the data on its way to the disk, so that a later `sync_file` has little to wait for."""
    file.write(data)
    file.flush()
    if sys.platform == "linux":
        os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)  # dirty pages are written, and stay cached


def sync_file(path: Path) -> None:
    with path.open("rb", buffering=0) as file:
        os.fsync(file.fileno())


def sync_folder(folder: Path) -> None:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


@contextmanager
def locked(folder: Path, *, shared: bool = False) -> Iterator[None]:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_SH if shared else fcntl.LOCK_EX)
        yield
    finally:
        os.close(descriptor)


def replace_file(path: Path, data: bytes) -> None:
    with scratch_file(path.parent) as (scratch, file):
        file.write(data)
        sync(file)
        scratch.replace(path)
    sync_folder(path.parent)


def real_path(path: str | os.PathLike[str]) -> Path:
    """Unlike `Path.resolve`, it leaves a loop of links to fail as an OSError when the file is opened."""
    return Path(os.path.realpath(path))


def printable(path: str | bytes | os.PathLike[str]) -> str:
    """A file's name as text that can be stored and sent."""
    return os.fsencode(path).decode(errors="replace")


def current_umask() -> int:
    """Linux tells it. Elsewhere it can be read only by setting it, and for that instant it is the strictest."""
    if sys.platform == "linux":
        return int(Path("/proc/self/status").read_bytes().partition(b"\nUmask:")[2].split()[0], 8)
    with _reading_umask:
        os.umask(umask := os.umask(0o077))
    return umask


def permit(path: Path, mode: int) -> None:
    """The host's own umask has nothing to do with the submitter's. A shared folder keeps passing on its group."""
    with suppress(PermissionError):  # FAT and some network drives have no permissions to set
        path.chmod(mode | path.stat().st_mode & stat.S_ISGID)


def make_folders(folder: Path, umask: int) -> None:
    """Makes it and its parents, where they are missing, durably."""
    for missing in reversed([parent for parent in (folder, *folder.parents) if not parent.exists()]):
        with suppress(FileExistsError):
            missing.mkdir(mode=0o700)
            permit(missing, 0o777 & ~umask)
        sync_folder(missing.parent)


def free_bytes(folder: Path) -> int:
    found = os.statvfs(folder)
    return found.f_bavail * found.f_frsize


def disk_full() -> InkreelError:
    return InkreelError("disk_full", "The disk is full.", "Free some space, then retry.")


def explain(error: OSError | InkreelError) -> InkreelError:
    if isinstance(error, InkreelError):
        return error
    if error.errno in (errno.ENOSPC, errno.EDQUOT):
        return disk_full()
    if error.errno == errno.EFBIG:
        message = "A file would be larger than its file system allows, or than the `ulimit -f` that Inkreel runs under."
        return InkreelError("file_too_large", message, "Retry from a shell without that limit, once the host is idle.")
    name = f"{printable(error.filename2 or error.filename)}: " if isinstance(error.filename, str | bytes) else ""
    return InkreelError("file_error", f"{name}{error.strerror or error}.", "Check the path and its permissions.")
