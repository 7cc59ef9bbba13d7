"""A proof: how a result will look with some output settings, before a file is written."""

from msgspec import Struct

from inkreel.schemas.fields import Digest
from inkreel.schemas.jobs import Census, ColorShare
from inkreel.schemas.settings import OutputSettings, Settings


class Proof(Settings, frozen=True):
    """Of the task's reel. A clip's proof leaves a reel too, which has its new colours and its objects."""

    writing: OutputSettings = OutputSettings()


class Proofed(Struct, frozen=True, kw_only=True):
    palette: tuple[ColorShare, ...]  # as traced, before any recolouring
    notes: tuple[str, ...]
    file: Digest | None = None  # an SVG, unless it would only show the traced frames again
    box: tuple[float, float, float, float] | None = None  # where a picture's page lies, in traced pixels
    size_mm: tuple[float, float] | None = None  # of that page
    motion: Census | None = None
