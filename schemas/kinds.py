"""The catalogue of built-in kinds of work. Any other kind is a user's, and runs on the tracer pool."""

from typing import NamedTuple

from inkreel.schemas import cleaning, commits, delivery, fidelity, jobs, proofs, render
from inkreel.schemas.host import WorkerRole
from inkreel.schemas.settings import Settings


class Kind(NamedTuple):
    role: WorkerRole
    args: type | None  # None for a kind that only units and the scheduler may ask for


POOL: WorkerRole = "tracer"

CATALOGUE: dict[str, Kind] = {
    "measure": Kind("tracer", fidelity.Measure),
    "report": Kind("tracer", fidelity.Report),
    "clean": Kind("cleaner", cleaning.Clean),
    "deliver": Kind("committer", None),
    "edit": Kind("committer", commits.Edit),
    "pack": Kind("exporter", commits.Pack),
    "save-as": Kind("committer", commits.SaveAs),
    "show": Kind("exporter", delivery.Show),
    "undo": Kind("committer", commits.Undo),
    "unpack": Kind("exporter", commits.Unpack),
    "render-canvas": Kind("tracer", render.RenderCanvas),
    "render-result": Kind("tracer", render.RenderResult),
    "trace": Kind("decoder", jobs.Trace),
    "trace-frame": Kind("tracer", None),
    "trace-window": Kind("tracer", None),
    "find-motion": Kind("tracer", None),
    "fit": Kind("decoder", jobs.Fit),
    "probe": Kind("decoder", jobs.Probe),
    "poster": Kind("decoder", jobs.Grab),
    "frames": Kind("decoder", jobs.Grab),
    "pack-frame": Kind("tracer", None),
    "render-frame": Kind("tracer", None),
    "proof": Kind("exporter", proofs.Proof),
    "sound": Kind("exporter", Settings),
    "unbundle": Kind("exporter", jobs.Probe),
    "write": Kind("exporter", jobs.WriteOutput),
}


def role_of(kind: str) -> WorkerRole:
    return CATALOGUE[kind].role if kind in CATALOGUE else POOL
