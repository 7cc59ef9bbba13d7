"""Where a workspace keeps things, and which processes hold it."""

import os
import stat
from pathlib import Path

from blake3 import blake3

from inkreel.schemas.errors import InkreelError

_PID_BYTES = 10


class Workspace:
    def __init__(self, folder: str | os.PathLike[str] | None = None) -> None:
        self.root = Path(folder or os.environ.get("OPS_WORKSPACE") or _default_folder()).expanduser().resolve()
        self.log = self.root / "log"
        self.store = self.root / "store"
        self.memos = self.root / "memos"
        self.revisions = self.root / "revisions"
        self.temporary = self.root / "temporary"
        self.buffers = self.root / "buffers"
        self.run = self.root / "run"
        self.recordings = self.run / "recordings"
        self.reserve = self.root / "reserve"
        self.host_output = self.run / "host.log"
        self.host_options = self.run / "options.json"
        self.host_failure = self.run / "failure.json"
        self.bridge_notice = self.run / "bridge.json"
        self.token = self.run / "token"
        self.uploads = self.run / "uploads"
        self.canvases = self.root / "canvases"
        if not self.log.is_dir():
            self._create()

    def _create(self) -> None:
        folders = (self.store, self.memos, self.revisions, self.temporary, self.buffers, self.run, self.log)
        try:
            self.root.mkdir(mode=0o700, parents=True, exist_ok=True)
            # The host empties some of these folders, so it must not adopt ones that hold a user's files.
            taken = [folder.name for folder in folders if folder.is_dir() and any(folder.iterdir())]
            if taken and not self.log.is_dir():
                raise FileExistsError(0, f"it already holds a folder named {taken[0]}")
            for folder in folders:
                folder.mkdir(mode=0o700, exist_ok=True)
        except OSError as error:
            raise InkreelError(
                "workspace_unusable",
                f"Can't make a workspace in {self.root}: {error.strerror}.",
                "Choose another folder with --workspace.",
            ) from None

    def socket(self) -> Path:
        """Outside the workspace, because a socket's path holds about 100 bytes. It is the same for every shell."""
        folder = Path(f"/tmp/inkreel-{os.getuid()}")
        folder.mkdir(mode=0o700, exist_ok=True)
        found = folder.lstat()
        if not stat.S_ISDIR(found.st_mode) or found.st_uid != os.getuid() or found.st_mode & 0o077:
            raise InkreelError("socket_unsafe", f"{folder} is not a folder of yours alone.", "Have it removed.")
        return folder / blake3(bytes(self.root)).hexdigest(12)

    def shortcut_socket(self) -> Path:
        """The scheduler's own, beside the broker's."""
        return self.socket().with_suffix(".shortcut")

    def claim(self, role: str, note: bytes = b"") -> bool:
        """Make this process the workspace's only `role`, until it exits. Others can read its `note`."""
        descriptor = os.open(self.run / f"{role}.lock", os.O_RDWR | os.O_CREAT, 0o600)
        try:
            os.lockf(descriptor, os.F_TLOCK, 1)
        except (BlockingIOError, PermissionError):
            os.close(descriptor)
            return False
        os.write(descriptor, b"%*d" % (_PID_BYTES, os.getpid()))
        os.pwrite(descriptor, note, _PID_BYTES)
        os.ftruncate(descriptor, _PID_BYTES + len(note))
        os.lockf(descriptor, os.F_LOCK, 1)  # this second lock says that the id is no longer a predecessor's
        return True

    def holder(self, role: str) -> int | None:
        """The process id of the one `role`, or 0 in the instant before that is written.

        A process must not ask about its own claim: closing any descriptor of a file drops its locks.
        """
        try:
            file = (self.run / f"{role}.lock").open("r+b", buffering=0)
        except FileNotFoundError:
            return None
        with file:
            if _is_locked(file.fileno(), _PID_BYTES):
                return int(os.pread(file.fileno(), _PID_BYTES, 0))
            return 0 if _is_locked(file.fileno(), 0) else None

    def note_of(self, role: str) -> bytes:
        """What the last `role` to leave a note left. As with `holder`, a process must not ask about its own claim."""
        return (self.run / f"{role}.lock").read_bytes()[_PID_BYTES:]

    def has_host(self) -> bool:
        return self.holder("supervisor") is not None or self.holder("scheduler") is not None


def _is_locked(descriptor: int, offset: int) -> bool:
    os.lseek(descriptor, offset, os.SEEK_SET)
    try:
        os.lockf(descriptor, os.F_TEST, 1)
    except (BlockingIOError, PermissionError):
        return True
    return False


def _default_folder() -> Path:
    import platformdirs

    return platformdirs.user_data_path("inkreel")
