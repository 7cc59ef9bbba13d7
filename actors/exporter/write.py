"""A reel, written in one format."""

from fractions import Fraction
from tempfile import SpooledTemporaryFile
from typing import BinaryIO, cast

from inkreel.actors.lib.drawing.animated import animated_svg
from inkreel.actors.lib.drawing.clip import Clip, Showing
from inkreel.actors.lib.drawing.manifest import MANIFEST, Listed, Manifest, seconds
from inkreel.actors.lib.drawing.model import Drawing
from inkreel.actors.lib.drawing.stored import unpack
from inkreel.actors.lib.drawing.svg import write_svg
from inkreel.actors.placing import place_file, place_folder
from inkreel.actors.worker.handlers import built_in
from inkreel.actors.worker.work import Work
from inkreel.schemas import limits
from inkreel.schemas.errors import InkreelError
from inkreel.schemas.jobs import Write, Wrote
from inkreel.schemas.reels import Reel


@built_in("write")
def write(work: Work, job: Write) -> Wrote:
    if work.job.reel is None:
        raise InkreelError("no_drawing", "There is no traced result to write.", "Name a task made by `ops trace`.")
    reel = work.store.load(work.job.reel, Reel)
    clip = _clip(work, reel)
    if job.writing.format == "frames":
        return _frames(work, job, reel, clip)
    with SpooledTemporaryFile(limits.SYNC_CHUNK_BYTES, dir=str(work.workspace.temporary)) as content:
        for chunk in animated_svg(clip, job.writing.width):
            content.write(chunk)
        return place_file(work, cast(BinaryIO, content), job.destination)


def _clip(work: Work, reel: Reel) -> Clip:
    def load(digest: str) -> Drawing:
        work.check()
        return unpack(work.store.read(digest))

    return Clip([Showing(cel.drawing, t := Fraction(cel.t), t + Fraction(cel.duration)) for cel in reel.cels], load)


def _frames(work: Work, job: Write, reel: Reel, clip: Clip) -> Wrote:
    if job.destination is None:
        raise InkreelError("invalid", "Frames go into a folder.", "Name one, or choose the bundle format.")
    listed, shown = [], None
    with place_folder(work, job.destination) as folder:
        for number, (key, start, _) in enumerate(clip.frames, 1):
            if key != shown:
                shown, svg = key, write_svg(clip.load(key), job.writing.width)
            name = f"frame-{number:06}.svg"
            listed.append(Listed(name, seconds(start), str(start), digest=folder.add(name, svg)))
            work.progress(number, len(clip.frames))
        manifest = Manifest(
            version=1,
            width=reel.width,
            height=reel.height,
            duration=seconds(clip.duration),
            exact_duration=str(clip.duration),
            start=seconds(Fraction(reel.source_t)),
            has_alpha=reel.media.has_alpha,
            frames=listed,
        )
        folder.add(MANIFEST, manifest.encoded())
    return Wrote(folder.size_bytes)
