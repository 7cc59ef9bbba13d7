"""A reel as a folder of SVG files and a manifest."""

from inkreel.actors.lib.drawing.manifest import Listed, Manifest, seconds
from inkreel.actors.lib.drawing.svg import write_svg
from inkreel.actors.outputs.placing import place_folder
from inkreel.actors.outputs.reel import OpenReel
from inkreel.actors.worker.work import Work
from inkreel.schemas.errors import InkreelError
from inkreel.schemas.jobs import OutputSummary, WriteOutput
from inkreel.schemas.settings import MANIFEST


def write_frames(work: Work, job: WriteOutput, source: OpenReel) -> OutputSummary:
    from inkreel.actors.lib.composition.svg.document import still_svg  # loads Numba

    if job.destination is None:
        raise InkreelError("invalid", "Frames go into a folder.", "Name one, or choose the bundle format.")
    reel, clip, listed, shown = source.reel, source.clip, [], None
    animation = source.animation
    moments = animation.moments(source.rate)
    with place_folder(work, job.destination) as folder:
        for number, (start, _, key, shot, tick) in enumerate(moments, 1):
            if shot:
                shown, svg = None, still_svg(animation.composition(shot), tick, job.writing.width)
            elif key != shown:
                shown, svg = key, write_svg(clip.load(key), job.writing.width)
            name = f"frame-{number:06}.svg"
            listed.append(Listed(name, seconds(start), str(start), digest=folder.add(name, svg)))
            work.progress(number, len(moments))
        manifest = Manifest(
            version=1,
            width=reel.width,
            height=reel.height,
            duration=seconds(clip.duration),
            exact_duration=str(clip.duration),
            start=seconds(source.start),
            has_alpha=source.has_alpha,
            plays=clip.plays,
            frames=listed,
        )
        folder.add(MANIFEST, manifest.encoded())
    return OutputSummary(folder.size_bytes)
