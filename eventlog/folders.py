"""The folders that a server may reach on its callers' behalf."""

import os
from collections.abc import Iterable
from pathlib import Path

from inkreel.eventlog.files import printable, real_path
from inkreel.eventlog.workspace import Workspace
from inkreel.schemas.errors import InkreelError


class Folders:
    def __init__(self, roots: Iterable[str | os.PathLike[str]], workspace: Workspace, remedy: str) -> None:
        """`remedy` tells the user how to give the server another folder."""
        self.roots = tuple(real_path(root) for root in roots)
        self._workspace, self._remedy = workspace, remedy

    def resolve(self, name: str | os.PathLike[str]) -> Path:
        """The real path, which need not exist. A relative name starts in the first folder."""
        try:
            path = real_path(self.roots[0] / name)
        except ValueError:
            raise InkreelError("invalid", "That is not a file's name.", "Correct it and try again.") from None
        if not self.holds(path):
            message = f"{printable(name)} is outside the folders that may be used."
            raise InkreelError("outside_folders", message, self._remedy)
        return path

    def holds(self, real: Path) -> bool:
        """A folder around the workspace does not open the workspace, with its token and every session's files."""
        private = self._workspace.root
        return any(
            real.is_relative_to(root) and (private in root.parents or not real.is_relative_to(private))
            for root in self.roots
        )
