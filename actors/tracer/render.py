"""Pictures of canvases and of traced results. They need no tracing, so a tracer offers them while it still compiles."""

from bisect import bisect_right
from fractions import Fraction
from io import BytesIO

from msgspec.structs import asdict

from inkreel.actors.outputs.placing import place_file
from inkreel.actors.worker.handlers import built_in
from inkreel.actors.worker.work import Work
from inkreel.schemas.errors import InkreelError
from inkreel.schemas.reels import Reel
from inkreel.schemas.render import RenderCanvas, RenderedCanvas, RenderedResult, RenderResult


@built_in("render-canvas")
def render_canvas(work: Work, job: RenderCanvas) -> RenderedCanvas:
    from inkreel.actors.lib.canvas import meaning
    from inkreel.actors.lib.canvas.document import Document
    from inkreel.actors.lib.canvas.render.page import render
    from inkreel.actors.lib.canvas.render.raster import to_png

    data = work.store.read(job.canvas)
    svg, drawn = render(Document.parse(data), job.options, work.check)
    picture = svg.encode() if job.format == "svg" else to_png(svg, drawn.width, drawn.height, work.check)
    wrote = place_file(work, BytesIO(picture), job.destination)
    return RenderedCanvas(**asdict(drawn), revision=meaning.digest(data), size_bytes=wrote.size_bytes, file=wrote.file)


@built_in("render-result")
def render_result(work: Work, job: RenderResult) -> RenderedResult:
    from inkreel.actors.lib.canvas.render import colors
    from inkreel.actors.lib.canvas.render.geometry import Box
    from inkreel.actors.lib.canvas.render.pen import frame, paint
    from inkreel.actors.lib.canvas.render.raster import to_png
    from inkreel.actors.lib.drawing.clip import read_frame
    from inkreel.actors.lib.drawing.svg import write_svg

    if work.job.reel is None:
        raise InkreelError("no_drawing", "That task has no traced result to look at.", "Name a task that traced.")
    reel = work.store.load(work.job.reel, Reel)
    whole = Box(0, 0, reel.width, reel.height)
    view = Box(*job.crop) if job.crop else whole
    if not whole.holds((view.right, view.bottom)):
        message = f"The crop reaches outside the result, which is {reel.width}×{reel.height}."
        raise InkreelError("bad_crop", message, "Give x, y, width and height within it.")
    index = max(bisect_right(reel.cels, Fraction(job.at), key=lambda cel: Fraction(cel.t)) - 1, 0)
    cel = reel.cels[index]
    drawing = read_frame(work.store.read, cel.layers)
    if job.recolor:
        from inkreel.actors.lib.finishing.recolor import Recoloring  # loads Numba

        drawing = Recoloring(job.recolor, drawing if len(reel.cels) == 1 else None).drawing(drawing, work.check)
    width, height = (max(round(side * job.size / max(view.w, view.h)), 1) for side in (view.w, view.h))
    svg = (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" preserveAspectRatio="none" '
        f'viewBox="{" ".join(map(str, view))}"><rect {frame(view)} {paint("fill", colors.background(job.background))}/>'
        f"{write_svg(drawing).decode()}</svg>"
    )
    work.keep(file := work.store.put(to_png(svg, width, height, work.check)))
    return RenderedResult(width=width, height=height, frame=index + 1, frames=len(reel.cels), t=cel.t, file=file)
