"""The stages that run only if a setting asks for them. Each loads its code then, since most pictures never need it."""

from inkreel.actors.lib.jit.compiled import Array
from inkreel.actors.lib.tracing.segment.segmentation import Segmentation
from inkreel.actors.lib.tracing.segment.slivers import without_slivers
from inkreel.actors.lib.tracing.subject import Subject


def background_removed(regions: Segmentation, subject: Subject) -> Segmentation:
    """Applies `remove_background`."""
    wanted = subject.settings.remove_background
    if wanted == "none":
        return regions
    from inkreel.actors.lib.tracing.paint.background import without_background

    return without_background(regions, subject.premultiplied, wanted == "all", subject.scene.look.noisy, subject.check)


def narrow_removed(regions: Segmentation, subject: Subject) -> tuple[Segmentation, Array]:
    """Applies `min_feature`. Also returns the pixels to outline, which are repainted where a region has changed."""
    least_width_px = subject.settings.min_feature_px
    if not least_width_px:
        return regions, subject.premultiplied
    from inkreel.actors.lib.tracing.segment.necks import opened

    regions, pixels = opened(regions, subject.premultiplied, least_width_px, subject.check)
    return without_slivers(regions, least_width_px, subject.check), pixels
