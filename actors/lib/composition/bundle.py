"""A clip as one zip: manifest, poster, frames, motion and sound.

It is read in place, so no path in it is ever written to.
"""

import shutil
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from fractions import Fraction
from itertools import pairwise
from typing import IO, BinaryIO

import msgspec

from inkreel.actors.lib.composition import stored as compositions
from inkreel.actors.lib.composition.animation import Animation
from inkreel.actors.lib.composition.model import Composition
from inkreel.actors.lib.composition.svg.document import animated_svg
from inkreel.actors.lib.drawing import stored
from inkreel.actors.lib.drawing.clip import Clip, Showing
from inkreel.actors.lib.drawing.manifest import Listed, Manifest, seconds
from inkreel.actors.lib.drawing.model import Drawing
from inkreel.actors.lib.drawing.svg import write_svg
from inkreel.actors.lib.zips import is_plainly_packed, undated_entry
from inkreel.schemas import limits
from inkreel.schemas.errors import InkreelError
from inkreel.schemas.reels import Shot
from inkreel.schemas.settings import MANIFEST

POSTER, AUDIO, ANIMATION = "poster.svg", "audio.m4a", "animation.svg"


def write_bundle(
    target: IO[bytes], animation: Animation, *, start: Fraction, has_alpha: bool, m4a: IO[bytes] | None
) -> None:
    clip = animation.clip
    keys = dict.fromkeys(frame.key for frame in clip.frames)
    layers = dict.fromkeys(name for key in keys for name in key)
    if (count := max(len(keys), len(layers))) > limits.MAX_BUNDLE_DRAWINGS:
        message = f"The clip has {count:,} different drawings, and a bundle holds {limits.MAX_BUNDLE_DRAWINGS:,}."
        raise InkreelError("bundle_too_large", message, "Trace it in parts, or with a lower `fps`.")
    files = {key: f"frames/{index:06}.svg" for index, key in enumerate(keys)}
    members = {name: f"drawings/{index:06}.ird" for index, name in enumerate(layers)}
    shots = [Shot(shot.first, shot.end, f"motion/{index:06}.irc") for index, shot in enumerate(animation.shots)]
    manifest = Manifest(
        version=2 if any(len(key) > 1 for key in keys) else 1,
        width=clip.poster.width,
        height=clip.poster.height,
        duration=seconds(clip.duration),
        exact_duration=str(clip.duration),
        start=seconds(start),
        has_alpha=has_alpha,
        plays=clip.plays,
        poster=POSTER,
        audio=AUDIO if m4a else None,
        animation=ANIMATION if shots else None,
        shots=tuple(shots),
        frames=[
            Listed(files[key], seconds(t), str(t), members[key[0]], tuple(members[name] for name in key[1:]))
            for key, t, _ in clip.frames
        ],
    )
    with zipfile.ZipFile(target, "w") as archive:
        archive.writestr(undated_entry(MANIFEST), manifest.encoded())
        archive.writestr(undated_entry(POSTER), write_svg(clip.poster))
        for key, file in files.items():
            archive.writestr(undated_entry(file), write_svg(clip.load(key)), compresslevel=4)
            for index, name in enumerate(key):
                if unwritten := members.pop(name, None):
                    drawing = clip.patch(name) if index else clip.backdrop(name)
                    archive.writestr(undated_entry(unwritten), stored.pack(drawing), compresslevel=4)
        for listed, shot in zip(shots, animation.shots, strict=True):
            archive.writestr(undated_entry(listed.composition), compositions.pack(animation.composition(shot)))
        if shots:
            with archive.open(undated_entry(ANIMATION), "w", force_zip64=True) as member:
                member.writelines(animated_svg(animation))
        if m4a:
            with archive.open(undated_entry(AUDIO, zipfile.ZIP_STORED), "w", force_zip64=True) as member:
                shutil.copyfileobj(m4a, member)


class Bundle:
    def __init__(self, file: BinaryIO) -> None:
        bounded = _Bounded(file)
        with _unzipping():
            self._archive = zipfile.ZipFile(bounded)
        bounded.most_bytes = limits.MAX_BUNDLE_MEMBER_BYTES + 1
        self._check_entries(file.seek(0, 2))
        self.manifest = self._read_manifest()
        times = [*(Fraction(frame.exact_t) for frame in self.manifest.frames), Fraction(self.manifest.exact_duration)]
        if times[0] or (len(times) > 2 and any(start >= end for start, end in pairwise(times))):
            raise _damaged("its frames' times don't rise from 0")
        spans = zip(self.manifest.frames, pairwise(times), strict=True)
        self._scale: int | None = None
        frames = [Showing((frame.drawing or "", *frame.patches), *span) for frame, span in spans]
        self.clip = Clip(frames, self.read, plays=self.manifest.plays)
        shots = self.manifest.shots
        ends = [0, *(frame for shot in shots for frame in (shot.first, shot.end)), len(frames)]
        if ends != sorted(ends) or any(times[shot.first] == times[shot.end] for shot in shots):
            raise _damaged("its shots don't follow one another within its frames")
        self.animation = Animation(self.clip, shots, self.read_composition)

    def copy_audio(self, target: IO[bytes]) -> None:
        with _unzipping(), self._archive.open(self._member(self.manifest.audio or "")) as member:
            shutil.copyfileobj(member, target)

    def _check_entries(self, size_bytes: int) -> None:
        entries = self._archive.infolist()
        for entry in entries:
            if entry.filename.startswith("/") or ".." in entry.filename.split("/") or set(entry.filename) & set("\\:"):
                raise _damaged(f"the path {entry.filename[:80]!r} leads out of it")
            if not is_plainly_packed(entry):
                raise _damaged(f"{entry.filename[:80]!r} is encrypted or packed in an unusual way")
        if len(entries) > 2 * limits.MAX_BUNDLE_DRAWINGS + 16:
            raise _too_large(f"it has {len(entries):,} files")
        unpacked = sum(entry.file_size for entry in entries)
        if unpacked > max(limits.MAX_BUNDLE_MEMBER_BYTES, limits.MAX_BUNDLE_RATIO * size_bytes):
            raise _too_large(f"its {size_bytes:,} bytes unpack to {unpacked:,}")

    def _read_manifest(self) -> Manifest:
        try:
            return msgspec.json.decode(self._bytes(MANIFEST), type=Manifest)
        except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
            if "$.version" in str(error):
                raise InkreelError("bundle_version", "The bundle is of another version.", "Upgrade Inkreel.") from None
            raise _damaged(f"{MANIFEST} is not valid ({str(error)[:200]})") from None

    def read(self, name: str) -> Drawing:
        drawing = stored.unpack(self._bytes(name))
        if (drawing.width, drawing.height) != (self.manifest.width, self.manifest.height):
            raise _damaged(f"{name[:80]!r} is not of the size that {MANIFEST} gives")
        if self._scale not in (None, drawing.scale):
            raise _damaged(f"{name[:80]!r} is on another grid than the other frames")
        self._scale = drawing.scale
        return drawing

    def read_composition(self, name: str) -> Composition:
        composition = compositions.unpack(self._bytes(name))
        if (composition.width, composition.height) != (self.manifest.width, self.manifest.height):
            raise _damaged(f"{name[:80]!r} is not of the size that {MANIFEST} gives")
        return composition

    def _member(self, name: str) -> zipfile.ZipInfo:
        try:
            return self._archive.getinfo(name)
        except KeyError:
            raise _damaged(f"it lacks {name[:80]!r}") from None

    def _bytes(self, name: str) -> bytes:
        entry = self._member(name)
        if entry.file_size > limits.MAX_BUNDLE_MEMBER_BYTES:
            raise _too_large(f"{name[:80]!r} has {entry.file_size:,} bytes")
        with _unzipping(), self._archive.open(entry) as member:
            return member.read(entry.file_size + 1)  # without a count, zipfile inflates far past the declared size


class _Bounded:
    """`zipfile` reads the list of files in one piece and builds an object for each, before we can count them."""

    def __init__(self, file: BinaryIO) -> None:
        self._file, self.seek, self.tell, self.seekable = file, file.seek, file.tell, file.seekable
        self.most_bytes = limits.MAX_BUNDLE_LIST_BYTES

    def read(self, size: int = -1) -> bytes:
        if size > self.most_bytes:
            raise _too_large("it lists too many files")
        return self._file.read(size)


@contextmanager
def _unzipping() -> Iterator[None]:
    try:
        yield
    except (zipfile.BadZipFile, zlib.error, EOFError, ValueError, NotImplementedError) as error:
        raise _damaged(str(error)[:200].lower() or "it is cut short") from None


def _damaged(cause: str) -> InkreelError:
    return InkreelError("bundle_damaged", f"The file is not a valid Inkreel bundle: {cause}.", "Export it again.")


def _too_large(cause: str) -> InkreelError:
    return InkreelError("bundle_too_large", f"The bundle is too large to open: {cause}.", "Export it in parts.")
