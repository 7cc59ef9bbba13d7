"""The renderer's SVG as PNG."""

import json
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from tempfile import TemporaryFile

from inkreel.actors.lib.canvas.render.text import fonts
from inkreel.schemas.errors import InkreelError
from inkreel.schemas.limits import MAX_CANVAS_PNG_PIXELS, MAX_CANVAS_PNG_SIDE_PX

_CHECK_EVERY_S = 0.05


def to_png(svg: str, width: int, height: int, check: Callable[[], None] = lambda: None) -> bytes:
    if width * height > MAX_CANVAS_PNG_PIXELS or max(width, height) > MAX_CANVAS_PNG_SIDE_PX:
        raise InkreelError(
            "render_too_large",
            f"The picture would be {width}×{height} pixels; a PNG may have {MAX_CANVAS_PNG_PIXELS:,} in all "
            f"and {MAX_CANVAS_PNG_SIDE_PX:,} a side.",
            "Lower the scale, set a maximum size, select fewer cells, or render to SVG.",
        )
    # The generic families matter to text inside embedded SVG pictures; labels name their own fonts.
    sans, serif, mono = (fonts.choose(name, False, False).names[0] for name in ("sans-serif", "serif", "monospace"))
    options = {
        "dpi": 96,
        "skip_system_fonts": True,
        "font_dirs": fonts.font_folders(),
        "font_family": serif,
        "sans_serif_family": sans,
        "serif_family": serif,
        "monospace_family": mono,
    }
    return _run_resvg(svg, options, check)


def _run_resvg(svg: str, options: dict[str, object], check: Callable[[], None]) -> bytes:
    """In a process of its own: resvg holds the GIL, so a large page would silence the worker's heartbeat."""
    command = [sys.executable, "-P", "-m", f"{__package__}.resvg_process", json.dumps(options)]
    with TemporaryFile() as source:
        source.write(svg.encode())
        source.seek(0)
        with subprocess.Popen(command, stdin=source, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
            try:
                png, complaint = _finish(process, check)
            finally:
                process.kill()
    if process.returncode:
        cause = complaint.decode(errors="replace").strip().rpartition("\n")[2] or f"status {process.returncode}"
        remedy = "Lower the scale, select fewer cells, or render to SVG."
        raise InkreelError("render_failed", f"resvg could not draw the picture ({cause[:300]}).", remedy)
    return png


def _finish(process: "subprocess.Popen[bytes]", check: Callable[[], None]) -> tuple[bytes, bytes]:
    while True:
        check()
        with suppress(subprocess.TimeoutExpired):
            return process.communicate(timeout=_CHECK_EVERY_S)
