"""Quick tests for clips in which there are no objects to find."""

from msgspec.structs import replace

from inkreel.actors.lib.jit.compiled import Array
from inkreel.actors.lib.tracing.look import look_of
from inkreel.actors.lib.tracing.temporal.patch_planning import allows_patches
from inkreel.actors.lib.tracing.tones import premultiplied
from inkreel.schemas.settings import Tracing


def is_filmed(frame: Array) -> bool:
    """Judges a sample of an RGBA frame's pixels, in about a millisecond."""
    return look_of(premultiplied(frame)).photographic


def allows_motion(settings: Tracing) -> bool:
    """Objects are fitted to the source's pixels, so the settings must ask for a drawing that looks like the source.

    A background may be removed, since the flipbook then shows what is left.
    """
    settings = replace(settings, remove_background="none")
    return allows_patches(settings) and settings.preset != "photo" and not (settings.colors or settings.palette)
