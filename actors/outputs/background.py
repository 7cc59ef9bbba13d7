"""Tells the user when `remove_background` found nothing to remove."""

from inkreel.actors.lib.drawing.clip import read_frame
from inkreel.eventlog.store import Store
from inkreel.schemas.reels import Reel

_LONGER_SIDE_PX = 256  # a background has much of the rim, so a small rendering shows it


def background_notes(store: Store, reel: Reel) -> list[str]:
    """The drawing itself shows this, so the note also comes with a result that is reused or exported later."""
    if reel.trace.tracing.remove_background == "none":
        return []
    from inkreel.actors.lib.drawing.raster import render  # loads Numba

    drawing = read_frame(store.read, reel.cels[0].layers)
    zoom = _LONGER_SIDE_PX / max(drawing.width, drawing.height)
    alpha = render(drawing, (max(round(drawing.width * zoom), 1), max(round(drawing.height * zoom), 1)))[..., 3]
    if not (alpha[[0, -1]].all() and alpha[:, [0, -1]].all()):
        return []
    where = "the first frame" if reel.media.kind == "clip" else "the picture"
    return [f"`remove_background` cleared nothing in {where}, because its border is no plain background."]
