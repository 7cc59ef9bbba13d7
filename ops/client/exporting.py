"""Writing saved results in other formats, and looking into media without tracing it."""

import os
from typing import Any, BinaryIO

from inkreel.broker.futures import TaskFuture
from inkreel.eventlog.files import printable, real_path
from inkreel.ops.client.base import BaseClient, PathLike
from inkreel.ops.client.tracing import destination_at, take_how, target_of
from inkreel.schemas.fields import checked, invalid
from inkreel.schemas.jobs import Destination, Fit, Grab, Probe, WriteOutput
from inkreel.schemas.media import MediaInfo
from inkreel.schemas.options import Options
from inkreel.schemas.settings import OutputSettings, Sampling

Media = PathLike | bytes | BinaryIO


class ExportingClient(BaseClient):
    """With an `output` the host writes that file; without one it keeps the file for `read_output`."""

    def export(self, task_id: str, output: PathLike | None = None, *, force: bool = False, **named: Any) -> TaskFuture:
        """Another format of a trace, which need not have finished yet. `named` is as for `trace`."""
        how = _how(label := self.task(task_id).order.label, named)
        how["after"] = task_id
        return self.submit_steps(_write_steps(output, label, None, force, named), **how)

    def export_bundle(
        self, bundle: Media, output: PathLike | None = None, *, force: bool = False, **named: Any
    ) -> TaskFuture:
        how = _how(_label(bundle), named)
        steps = _write_steps(output, _label(bundle), _origin(bundle), force, named)
        digest = self.ingest(bundle)
        return self.submit_steps([("unbundle", Probe(digest)), *steps], inputs=[digest], **how)

    def frames(self, source: Media, folder: PathLike, *, force: bool = False, **named: Any) -> TaskFuture:
        """PNG files and a manifest. `named` holds the fields of `Sampling`, and the keywords of `submit_steps`."""
        return self._grab("frames", source, folder, force, named)

    def poster(self, source: Media, output: PathLike | None = None, **named: Any) -> TaskFuture:
        """One PNG: the frame on screen at `start`."""
        return self._grab("poster", source, output, True, {"count": 1} | named)

    def probe(self, source: Media) -> MediaInfo:
        """Waits for the answer."""
        digest = self.ingest(source)
        future = self.submit("probe", Probe(digest), inputs=[digest], label=_label(source), listed=False)
        return checked(future.result(), MediaInfo)

    def _grab(
        self, kind: str, source: Media, output: PathLike | None, replace: bool, named: dict[str, Any]
    ) -> TaskFuture:
        how = _how(_label(source), named)
        sampling, digest = _options(Sampling, named).sampling, self.ingest(source)
        grab = Grab(digest, sampling, _destination(output, _origin(source), replace))
        return self.submit(kind, grab, inputs=[digest], **how)


def _write_steps(
    output: PathLike | None, label: str, origin: bytes | None, force: bool, named: dict[str, Any]
) -> list[tuple[str, object]]:
    destination = None
    if output is not None:
        path, named["format"], replace = target_of(output, label, named.get("format"), force)
        destination = destination_at(path, origin, replace)
    writing = _options(OutputSettings, named).writing
    write = ("write", WriteOutput(writing, destination))
    return [("fit", Fit(writing)), write] if writing.max_bytes else [write]


def _how(label: str, named: dict[str, Any]) -> dict[str, Any]:
    return {"label": label} | take_how(named)


def _options(kind: type[Sampling | OutputSettings], named: dict[str, Any]) -> Options:
    if others := named.keys() - set(kind.__struct_fields__):
        raise invalid(f"{min(others)!r} is not a setting here")
    return Options.of(**named)


def _destination(output: PathLike | None, origin: bytes | None, replace: bool) -> Destination | None:
    return None if output is None else destination_at(output, origin, replace)


def _origin(source: Media) -> bytes | None:
    return bytes(real_path(source)) if isinstance(source, str | os.PathLike) else None


def _label(source: Media) -> str:
    return printable(source) if isinstance(source, str | os.PathLike) else ""
