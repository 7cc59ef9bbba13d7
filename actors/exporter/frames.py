"""A reel as a folder of SVG files and a manifest."""

from collections.abc import Iterator

from inkreel.actors.lib.drawing.clip import Clip
from inkreel.actors.lib.drawing.manifest import Listed, Manifest, seconds
from inkreel.actors.lib.drawing.svg import write_svg
from inkreel.actors.outputs.reel import OpenReel
from inkreel.actors.pictures import FrameToWrite, from_pool
from inkreel.actors.placing import place_folder
from inkreel.actors.worker.work import Part, Work
from inkreel.schemas import limits
from inkreel.schemas.errors import InkreelError
from inkreel.schemas.jobs import Write, Wrote
from inkreel.schemas.settings import MANIFEST

_WORTH_DELEGATING_BYTES = 200 * limits.KIB  # a smaller drawing is written here sooner than the pool could answer


def write_frames(work: Work, job: Write, source: OpenReel) -> Wrote:
    if job.destination is None:
        raise InkreelError("invalid", "Frames go into a folder.", "Name one, or choose the bundle format.")
    reel, clip, listed, shown = source.reel, source.clip, [], None
    svgs = _svgs(work, clip, job.writing.width)
    with place_folder(work, job.destination) as folder:
        for number, (key, start, _) in enumerate(clip.frames, 1):
            if key != shown:
                shown, svg = key, next(svgs)
            name = f"frame-{number:06}.svg"
            listed.append(Listed(name, seconds(start), str(start), digest=folder.add(name, svg)))
            work.progress(number, len(clip.frames))
        manifest = Manifest(
            version=1,
            width=reel.width,
            height=reel.height,
            duration=seconds(clip.duration),
            exact_duration=str(clip.duration),
            start=seconds(source.start),
            has_alpha=source.has_alpha,
            frames=listed,
        )
        folder.add(MANIFEST, manifest.encoded())
    return Wrote(folder.size_bytes)


def _svgs(work: Work, clip: Clip, width: str | None) -> Iterator[bytes]:
    """One for each run of frames that show the same drawing."""
    keys = [hold.key for hold in clip.holds()]
    sizes = [path.stat().st_size if (path := work.store.path(key)).exists() else 0 for key in keys]
    if len(keys) == 1 or sum(sizes) < len(keys) * _WORTH_DELEGATING_BYTES:
        return (write_svg(clip.load(key), width) for key in keys)
    most_bytes = 4 * max(sizes)
    work.require(most_bytes, stream=True)
    parts = (Part("write-frame", FrameToWrite(key, width, work.generation), most_bytes) for key in keys)
    return map(bytes, from_pool(work, parts))
