"""Looking into a file without tracing it: what it holds, and its frames as PNG."""

import io
from collections import deque
from collections.abc import Iterator
from fractions import Fraction
from typing import NamedTuple

from inkreel.actors.lib.drawing.manifest import Listed, Manifest, seconds
from inkreel.actors.lib.media.source import Source
from inkreel.actors.outputs.placing import place_file, place_folder
from inkreel.actors.pool.buffers import Buffer
from inkreel.actors.pool.pictures import FrameToPack, from_pool
from inkreel.actors.worker.handlers import built_in
from inkreel.actors.worker.work import Part, Work
from inkreel.schemas.errors import InkreelError
from inkreel.schemas.jobs import Grab, OutputSummary, Probe
from inkreel.schemas.media import MediaInfo
from inkreel.schemas.settings import MANIFEST, Sampling


class _Times(NamedTuple):
    t: Fraction
    end: Fraction
    source_t: Fraction


@built_in("probe")
def probe(work: Work, job: Probe) -> MediaInfo:
    with Source(work.store.path(job.source), work.check) as source:
        source.check_whole()
        return source.info


@built_in("poster")
def poster(work: Work, job: Grab) -> OutputSummary:
    """The first frame of the sampling."""
    with Source(work.store.path(job.source), work.check, page=job.sampling.source_page) as source:
        work.require(4 * source.info.width * source.info.height)
        png, _ = next(_pngs(work, source, job.sampling))
    return place_file(work, io.BytesIO(png), job.destination)


@built_in("frames")
def frames(work: Work, job: Grab) -> OutputSummary:
    if job.destination is None:
        raise InkreelError("invalid", "Frames go into a folder.", "Name one.")
    with Source(work.store.path(job.source), work.check, page=job.sampling.source_page) as source:
        work.require(4 * source.info.width * source.info.height, stream=source.info.kind == "clip")
        width, height, expected = source.plan(job.sampling)
        listed: list[Listed] = []
        with place_folder(work, job.destination) as folder:
            for png, times in _pngs(work, source, job.sampling):
                name = f"frame-{len(listed) + 1:06}.png"
                listed.append(Listed(name, seconds(times.t), str(times.t), digest=folder.add(name, png)))
                work.progress(len(listed), expected and max(expected, len(listed)))
            manifest = Manifest(
                version=1,
                width=width,
                height=height,
                duration=seconds(times.end),
                exact_duration=str(times.end),
                start=seconds(times.source_t - times.t),
                has_alpha=source.info.has_alpha,
                frames=listed,
            )
            folder.add(MANIFEST, manifest.encoded())
    work.progress(len(listed), len(listed))
    return OutputSummary(folder.size_bytes)


def _pngs(work: Work, source: Source, sampling: Sampling) -> Iterator[tuple[bytes, _Times]]:
    sent: deque[tuple[Buffer, _Times]] = deque()

    def parts() -> Iterator[Part]:
        for frame in source.frames(sampling, work.check):
            buffer = work.buffers.write(work.generation, frame.pixels.data)
            sent.append((buffer, _Times(frame.t, frame.t + frame.duration, frame.source_t)))
            height, width, _ = frame.pixels.shape
            yield Part("pack-frame", FrameToPack(buffer, width, height), buffer.size_bytes)

    for png in from_pool(work, parts()):
        buffer, times = sent.popleft()
        work.buffers.release(buffer)
        yield bytes(png), times
