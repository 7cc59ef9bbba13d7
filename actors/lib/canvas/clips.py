"""A clip's frames as its media file holds them: a zip with `manifest.json`, a file for each frame, and any sound."""

import zipfile
import zlib
from dataclasses import dataclass, field
from io import BytesIO
from itertools import accumulate

import msgspec

from inkreel.actors.lib.canvas import meaning
from inkreel.actors.lib.canvas.pictures import SVG, Picture
from inkreel.actors.lib.canvas.references import Content, opened
from inkreel.schemas.errors import InkreelError
from inkreel.schemas.limits import GIB
from inkreel.schemas.settings import MANIFEST

MAX_EDITED_BYTES = GIB  # a clip is edited in memory


class _Entry(msgspec.Struct):
    file: str
    t: float


class _Manifest(msgspec.Struct, kw_only=True):
    version: int = 1
    width: float
    height: float
    duration: float
    frames: list[_Entry]
    audio: str | None = None


@dataclass
class Clip:
    frames: list[tuple[Picture, float]] = field(default_factory=list)  # each with its duration in seconds
    audio: tuple[str, bytes] | None = None

    @classmethod
    def read(cls, content: Content) -> "Clip":
        try:
            with opened(content) as file, zipfile.ZipFile(file) as bundle:
                if sum(entry.file_size for entry in bundle.infolist()) > MAX_EDITED_BYTES:
                    raise _too_large()
                manifest = msgspec.json.decode(bundle.read(MANIFEST), type=_Manifest)
                pictures = {
                    name: Picture(bundle.read(name), _subtype(name), manifest.width, manifest.height)
                    for name in {entry.file for entry in manifest.frames}
                }
                audio = (manifest.audio, bundle.read(manifest.audio)) if manifest.audio else None
        except (zipfile.BadZipFile, zlib.error, KeyError, msgspec.DecodeError) as error:
            raise InkreelError(
                "media_damaged", f"The clip's file is damaged ({error}).", "Set the frames anew."
            ) from None
        ends = [entry.t for entry in manifest.frames[1:]] + [manifest.duration]
        return cls([(pictures[e.file], end - e.t) for e, end in zip(manifest.frames, ends, strict=False)], audio)

    def add(self, frames: list[tuple[Picture, float]]) -> None:
        self.frames += frames
        if sum(len(picture.data) for picture in {picture for picture, _ in self.frames}) > MAX_EDITED_BYTES:
            raise _too_large()

    @property
    def poster(self) -> Picture:
        return self.frames[0][0]

    @property
    def _times(self) -> list[float]:
        return [round(t, 6) for t in accumulate((duration for _, duration in self.frames), initial=0.0)]

    def bundle(self) -> bytes:
        names = {p: f"frames/{meaning.digest(p.data)}.{p.subtype.removesuffix('+xml')}" for p, _ in self.frames}
        *starts, duration = self._times
        manifest = _Manifest(
            width=self.poster.width,
            height=self.poster.height,
            duration=duration,
            frames=[_Entry(names[picture], t) for (picture, _), t in zip(self.frames, starts, strict=True)],
            audio=self.audio[0] if self.audio else None,
        )
        files = {MANIFEST: msgspec.json.encode(manifest)} | {name: picture.data for picture, name in names.items()}
        with zipfile.ZipFile(buffer := BytesIO(), "w") as bundle:
            for name, data in [*files.items(), *([self.audio] if self.audio else [])]:
                method = zipfile.ZIP_DEFLATED if name.endswith((".svg", ".json")) else zipfile.ZIP_STORED
                bundle.writestr(zipfile.ZipInfo(name), data, method)  # ZipInfo's fixed date keeps the digest stable
        return buffer.getvalue()

    @property
    def animation_bytes(self) -> int:
        return sum(len(picture.data) * 4 // 3 + 200 for picture, _ in self.frames)

    def animation(self) -> Picture:
        """An SVG that shows the frames in turn. A viewer that doesn't animate shows the first."""
        width, height = self.poster.width, self.poster.height
        times = self._times
        images = [
            f'<image width="{width:g}" height="{height:g}" display="{"none" if index else "inline"}" '
            f'href="data:image/{picture.subtype};base64,{picture.base64}">'
            f'<animate attributeName="display" calcMode="discrete" values="none;inline;none" '
            f'keyTimes="0;{times[index] / times[-1]:.9f};{times[index + 1] / times[-1]:.9f}" '
            f'dur="{times[-1]:f}s" repeatCount="indefinite"/></image>'
            for index, (picture, _) in enumerate(self.frames)
        ]
        size = f'width="{width:g}" height="{height:g}" viewBox="0 0 {width:g} {height:g}"'
        svg = f'<svg xmlns="http://www.w3.org/2000/svg" {size}>{"".join(images)}</svg>'
        return Picture(svg.encode(), SVG, width, height)


def _subtype(name: str) -> str:
    extension = name.rpartition(".")[2]
    return extension if extension in ("png", "jpeg", "gif", "webp") else SVG


def _too_large() -> InkreelError:
    return InkreelError(
        "clip_too_large", f"The frames take more than {MAX_EDITED_BYTES // GIB} GiB.", "Use fewer or smaller frames."
    )
