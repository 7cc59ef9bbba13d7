"""Tracing pictures and clips."""

import os
from pathlib import Path
from typing import Any, BinaryIO

from inkreel.broker.futures import TaskFuture
from inkreel.eventlog.files import digest_of, printable, real_path
from inkreel.eventlog.outputs import check_writable
from inkreel.ops.client.base import BaseClient, PathLike
from inkreel.schemas.delivery import Show
from inkreel.schemas.errors import InkreelError
from inkreel.schemas.fields import packed
from inkreel.schemas.jobs import Destination, Fit, Trace, WriteOutput
from inkreel.schemas.options import Options, format_of
from inkreel.schemas.settings import EXTENSIONS, Format
from inkreel.schemas.tasks import Order

_HOW = (*Order.__struct_fields__, "wait_for_space")


class TracingClient(BaseClient):
    def trace(
        self, source: PathLike | bytes | BinaryIO, output: PathLike | None = None, *, force: bool = False, **named: Any
    ) -> TaskFuture:
        """Returns once the input has been copied in. `named` holds settings, and the keywords of `submit_steps`.

        With an `output` the host writes that file. With only a `format` it keeps the file for `read_output`.
        With neither it keeps just the drawings, to be exported later. A `target` also puts them on a canvas.
        """
        how = take_how(named)
        how.setdefault("label", printable(source) if isinstance(source, str | os.PathLike) else "")
        if output is not None:
            output, named["format"], force = target_of(output, how["label"], named.get("format"), force)
        options = Options.of(**named)
        path = real_path(source) if isinstance(source, str | os.PathLike) else None
        digest = self.ingest(source)
        destination = None if output is None else destination_for(Path(output), path, digest, options, force)
        return self.trace_stored(digest, options, destination, write=named.get("format") is not None, **how)

    def trace_stored(
        self, source: str, options: Options, destination: Destination | None, *, write: bool = True, **how: Any
    ) -> TaskFuture:
        """`source` is a digest from `ingest`."""
        trace = Trace(source, options.sampling, options.tracing)
        steps: list[tuple[str, object]] = [
            ("fit", Fit(options.writing, trace)) if options.writing.max_bytes else ("trace", trace)
        ]
        if write:
            steps.append(("write", WriteOutput(options.writing, destination)))
        if how.get("target"):
            steps.append(("show", Show()))
        return self.submit_steps(steps, inputs=[source], **how)

    def read_output(self, future: TaskFuture) -> bytes:
        """The file of a task that was given a format and no output path."""
        if not (digest := future.result().get("file")):
            raise InkreelError("no_output", "The task kept no file.", "Give it a format, and no output.")
        return self.store.read(digest)


def take_how(named: dict[str, Any]) -> dict[str, Any]:
    """Moves the keywords of `submit_steps` out of `named`."""
    return {name: named.pop(name) for name in _HOW if name in named}


def target_of(output: PathLike, label: str, format: Format | None, force: bool = False) -> tuple[Path, Format, bool]:
    """The file, its format, and whether it may replace any other. Naming a folder is not naming the files in it."""
    if format == "frames":
        return Path(output), format, force
    if os.fspath(output).endswith(os.sep) or Path(output).is_dir():
        return Path(output, (Path(label).stem or "result") + EXTENSIONS[format or "svg"]), format or "svg", force
    return Path(output), format or format_of(output), True


def destination_for(output: Path, source: Path | None, digest: str, options: Options, replace: bool) -> Destination:
    return destination_at(output, bytes(source) if source else None, replace, recipe_of(digest, options))


def destination_at(output: PathLike, source: bytes | None, replace: bool, recipe: str | None = None) -> Destination:
    check_writable(path := real_path(output))
    return Destination(bytes(path), replace, source, recipe)


def recipe_of(source: str, options: Options) -> str:
    return digest_of(packed((source, options)))
