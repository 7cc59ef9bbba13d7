"""The arguments and results of tracing and writing."""

from msgspec import Struct

from inkreel.schemas.fields import Count, Digest, FilePath
from inkreel.schemas.settings import OutputSettings, Sampling, Settings, Tracing


class Trace(Settings, frozen=True):
    source: Digest
    sampling: Sampling = Sampling()
    tracing: Tracing = Tracing()


class Traced(Struct, frozen=True):
    width: int
    height: int
    frames: int
    distinct: int


class Destination(Settings, frozen=True):
    path: FilePath  # absolute
    replace: bool = False  # even a file that Inkreel did not write, or that was edited since
    source: FilePath | None = None  # the input, which is never overwritten
    recipe: Digest | None = None


class WriteOutput(Settings, frozen=True):
    """Writes the task's reel. Without a destination the file goes to the store."""

    writing: OutputSettings = OutputSettings()
    destination: Destination | None = None


class OutputSummary(Struct, frozen=True, omit_defaults=True):
    size_bytes: Count
    file: Digest | None = None  # in the store
    notes: tuple[str, ...] = ()  # for the user
    gzip_bytes: Count | None = None  # of an animation that a web server would compress


class Fit(Settings, frozen=True):
    """Finds a reel whose file is within `writing.max_bytes`. Without a `trace` it begins from the task's reel."""

    writing: OutputSettings
    trace: Trace | None = None


class Fitted(Struct, frozen=True):
    writing: OutputSettings  # for the `write` step that follows
    note: str = ""


class Probe(Settings, frozen=True):
    source: Digest


class Grab(Settings, frozen=True):
    """The source's own frames, as PNG."""

    source: Digest
    sampling: Sampling = Sampling()
    destination: Destination | None = None
