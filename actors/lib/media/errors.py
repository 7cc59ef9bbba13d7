"""Why a file can't be read. The caller knows the file's name, and adds it."""

from inkreel.schemas import limits
from inkreel.schemas.errors import InkreelError

READABLE = "Give a picture (PNG, JPEG, WebP, AVIF, HEIC, GIF, BMP, TIFF) or a video (MP4, MOV, WebM, MKV, AVI)."


def unsupported(cause: str, remedy: str = READABLE) -> InkreelError:
    return InkreelError("media_unsupported", cause, remedy)


def truncated() -> InkreelError:
    return InkreelError("media_truncated", "The file is cut short.", "Copy or download it again, in full.")


def damaged(cause: str) -> InkreelError:
    return InkreelError("media_damaged", f"The file is damaged or cut short: {cause}.", "Copy or export it again.")


def check_size(width: int, height: int) -> None:
    if width * height > limits.MAX_PIXELS:
        raise InkreelError(
            "media_too_large",
            f"The picture has {width}×{height} pixels, and the limit is {limits.MAX_PIXELS // 10**6} megapixels.",
            "Scale it down first.",
        )


def check_count(frames: int) -> None:
    if frames > limits.MAX_FRAMES:
        raise InkreelError(
            "too_many_frames",
            f"That makes {frames:,} frames, and the limit is {limits.MAX_FRAMES:,}.",
            "Take fewer with --fps, or a part with --start and --end.",
        )
