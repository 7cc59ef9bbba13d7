"""Why a file can't be read. The caller knows the file's name, and adds it."""

import math
from fractions import Fraction

from inkreel.schemas import limits
from inkreel.schemas.errors import InkreelError

READABLE = "Give a picture (PNG, JPEG, WebP, AVIF, HEIC, GIF, BMP, TIFF) or a video (MP4, MOV, WebM, MKV, AVI)."


def unsupported(cause: str, remedy: str = READABLE) -> InkreelError:
    return InkreelError("media_unsupported", cause, remedy)


def truncated() -> InkreelError:
    return InkreelError("media_truncated", "The file is cut short.", "Copy or download it again, in full.")


def damaged(cause: str) -> InkreelError:
    return InkreelError("media_damaged", f"The file is damaged or cut short: {cause}.", "Copy or export it again.")


def truncated_at(t: Fraction) -> InkreelError:
    """For a clip that is whole until `t`."""
    if not (good := _seconds(t)):
        return truncated()
    remedy = f"Copy or download it again, in full, or take the good part with `end={good}`."
    return InkreelError("media_truncated", f"The file is cut short at {good} s.", remedy)


def damaged_from(t: Fraction) -> InkreelError:
    """For a clip that is whole until `t`."""
    if not (good := _seconds(t)):
        return damaged("the damage begins in its first frames")
    remedy = f"Copy or download it again, or take the good part with `end={good}`."
    return InkreelError("media_damaged", f"The file is damaged or unfinished from {good} s on.", remedy)


def _seconds(t: Fraction) -> str:
    """Rounded down, so that it can be given as the end. Empty if nothing is left."""
    milliseconds = math.floor(t * 1000)
    return f"{milliseconds / 1000:.12g}" if milliseconds > 0 else ""


def check_size(width: int, height: int) -> None:
    if width * height > limits.MAX_PIXELS:
        raise InkreelError(
            "media_too_large",
            f"The picture has {width}×{height} pixels, and the limit is {limits.MAX_PIXELS // 10**6} megapixels.",
            "Scale it down first.",
        )


def check_page(page: int, pages: int) -> None:
    if page > pages:
        message = f"There is no page {page}: the file has {'only one' if pages == 1 else pages}."
        raise InkreelError("page_outside", message, "Give a lower `source_page`.")


def check_count(frames: int) -> None:
    if frames > limits.MAX_FRAMES:
        raise InkreelError(
            "too_many_frames",
            f"That makes {frames:,} frames, and the limit is {limits.MAX_FRAMES:,}.",
            "Take fewer with `fps`, or a part with `start` and `end`.",
        )
