"""Who may read a canvas may read its media, and nobody else."""

import os
import shutil
import stat
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from inkreel.eventlog.files import make_folders, permit

READ_AND_WRITE = 0o666
READ, OWNER = 0o444, 0o700


@dataclass(frozen=True)
class Permissions:
    mode: int
    model: Path | None = None  # the canvas whose owner, group and access list go with them

    @classmethod
    def of(cls, canvas: Path) -> "Permissions":
        return cls(stat.S_IMODE(canvas.stat().st_mode), canvas)

    @classmethod
    def under(cls, umask: int) -> "Permissions":
        return cls(READ_AND_WRITE & ~umask)

    def for_media(self) -> "Permissions":
        return Permissions(self.mode & READ_AND_WRITE, self.model)

    def grant(self, file: Path) -> None:
        """Call it before writing, because it also copies the model's times."""
        self._hand_over(file)
        if self.model:
            with suppress(PermissionError):
                shutil.copystat(self.model, file)
        permit(file, self.mode)

    def make_folder(self, folder: Path) -> None:
        if not folder.exists():
            make_folders(folder, umask=0o777 & ~self._folder_mode)
            self._hand_over(folder)

    def narrow(self, folder: Path) -> None:
        """Closes a folder to those who can no longer read its canvas. One that was closed further stays so."""
        with suppress(FileNotFoundError):
            status = folder.lstat()
            if stat.S_ISDIR(status.st_mode) and status.st_mode & 0o777 & ~self._folder_mode:
                permit(folder, status.st_mode & self._folder_mode)

    @property
    def _folder_mode(self) -> int:
        """Whoever may read may also enter."""
        return OWNER | self.mode & READ_AND_WRITE | (self.mode & READ) >> 2

    def _hand_over(self, path: Path) -> None:
        if self.model:
            status = self.model.stat()
            for owner in (-1, status.st_uid):  # only root may give a file away, but a member may set the group
                with suppress(PermissionError):
                    os.chown(path, owner, status.st_gid)
