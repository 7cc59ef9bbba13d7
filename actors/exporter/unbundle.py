"""A bundle, taken into the store as a reel so that it can be written like any other."""

from fractions import Fraction

from msgspec.structs import replace

from inkreel.actors.lib.composition import stored as compositions
from inkreel.actors.lib.drawing.stored import pack
from inkreel.actors.outputs.reel import BUNDLE
from inkreel.actors.worker.handlers import built_in
from inkreel.actors.worker.work import Work
from inkreel.eventlog.syncing import Syncs
from inkreel.schemas.jobs import Probe, Trace, Traced
from inkreel.schemas.media import MediaInfo
from inkreel.schemas.reels import Cel, Reel


@built_in("unbundle")
def unbundle(work: Work, job: Probe) -> Traced:
    from inkreel.actors.lib.composition.bundle import Bundle

    with work.store.verified(job.source).open("rb") as file:
        bundle, source = Bundle(file), job.source
        manifest, clip = bundle.manifest, bundle.clip
        digests = dict.fromkeys((name for frame in clip.frames for name in frame.key), "")
        drafts = Syncs()
        for done, name in enumerate(digests):
            work.progress(done, len(digests))
            digests[name] = work.store.draft(pack(bundle.read(name)))
            drafts.add(work.store.path(digests[name]))
        drafts.finish()
        shots = tuple(
            replace(shot, composition=work.store.put(compositions.pack(bundle.animation.composition(shot))))
            for shot in manifest.shots
        )
        if manifest.audio:
            with work.store.writing() as sound:
                bundle.copy_audio(sound.file)
            source = sound.digest
    width, height, count = manifest.width, manifest.height, len(clip.frames)
    media = MediaInfo(
        kind="clip" if clip.duration else "still",
        format=BUNDLE,
        codec=BUNDLE,
        width=width,
        height=height,
        duration=str(clip.duration),
        frames=count,
        has_audio=bool(manifest.audio),
        has_alpha=manifest.has_alpha,
        plays=manifest.plays,
    )
    cels = tuple(
        Cel.of([digests[name] for name in key], str(start), str(end - start)) for key, start, end in clip.frames
    )
    start = str(Fraction(manifest.start).limit_denominator(10**6))
    reel = Reel(
        trace=Trace(source),
        algorithm=BUNDLE,
        media=media,
        width=width,
        height=height,
        source_t=start,
        cels=cels,
        shots=shots,
    )
    work.reel = work.store.save(reel)
    work.progress(count, count)
    return Traced(width, height, count, len({cel.layers for cel in cels}))
