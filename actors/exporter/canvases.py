"""What the exporter does for canvases: a result in the form that they take, and packs."""

import os
from pathlib import Path
from typing import Any

from inkreel.actors.lib.drawing.svg import write_svg
from inkreel.actors.outputs.finishing import opened_for
from inkreel.actors.outputs.formats import write_format
from inkreel.actors.outputs.placing import place_file
from inkreel.actors.outputs.reel import reel_of
from inkreel.actors.worker.handlers import built_in
from inkreel.actors.worker.work import Work
from inkreel.eventlog.files import scratch_file
from inkreel.eventlog.log import Log
from inkreel.eventlog.state import State
from inkreel.schemas import limits
from inkreel.schemas.commits import Pack, Unpack, Unpacked
from inkreel.schemas.delivery import POSTER_NOTICE, Show, Shown
from inkreel.schemas.jobs import OutputSummary
from inkreel.schemas.settings import OutputSettings


@built_in("show")
def show(work: Work, job: Show) -> Any:
    """Passes the step before's result on, so that a task returns the same with a canvas as without."""
    from inkreel.actors.lib.composition.svg.document import animated_svg  # loads Numba

    source = opened_for(work, reel_of(work), OutputSettings())
    svg, notice, bundle = bytearray(), "", None
    for chunk in animated_svg(source.animation):
        svg += chunk
        if len(svg) > limits.MAX_ANIMATION_BYTES and not source.clip.is_still:
            svg, notice = bytearray(write_svg(source.clip.poster)), POSTER_NOTICE
            break
    if source.is_clip and len(source.reel.cels) > 1:  # one frame of a clip is a picture
        with work.store.writing() as incoming:
            write_format(source, OutputSettings(format="bundle"), incoming.file)
        bundle = incoming.digest
    assert work.job.reel is not None
    work.shown = Shown(work.job.reel, work.store.put(bytes(svg)), source.reel.width, source.reel.height, bundle, notice)
    for digest in work.shown.files:
        work.keep(digest)
    return work.previous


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
