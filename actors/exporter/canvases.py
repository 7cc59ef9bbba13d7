"""Packs and unpacks canvases."""

import os
from pathlib import Path

from inkreel.actors.outputs.placing import place_file
from inkreel.actors.worker.handlers import built_in
from inkreel.actors.worker.work import Work
from inkreel.eventlog.files import scratch_file
from inkreel.eventlog.log import Log
from inkreel.eventlog.state import State
from inkreel.schemas.commits import Pack, Unpack, Unpacked
from inkreel.schemas.jobs import OutputSummary


@built_in("pack")
def pack(work: Work, job: Pack) -> OutputSummary:
    from inkreel.actors.lib.canvas import pack

    with scratch_file(work.workspace.temporary) as (_, file):
        pack.pack(Path(job.canvas), file, work.progress)
        return place_file(work, file, job.destination)


@built_in("unpack")
def unpack(work: Work, job: Unpack) -> Unpacked:
    from inkreel.actors.lib.canvas import pack

    task = State(Log.of(work.workspace)).tasks.get(work.task_id)
    resuming = task is not None and task.generation > 1
    packed = Path(os.fsdecode(job.pack))
    canvas, *media = pack.unpack(packed, Path(job.folder), work.progress, resuming=resuming, umask=job.umask)
    return Unpacked(str(canvas), len(media))
