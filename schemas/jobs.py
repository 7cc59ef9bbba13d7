"""The arguments and results of tracing and writing."""

from msgspec import Struct

from inkreel.schemas.fields import PRIVATE, Count, Digest, FilePath, TaskId, Umask
from inkreel.schemas.settings import Color, OutputSettings, Sampling, Settings, Tracing


class Trace(Settings, frozen=True):
    source: Digest
    sampling: Sampling = Sampling()
    tracing: Tracing = Tracing()
    all_pages: bool = False  # of a TIFF, for one PDF
    sized: OutputSettings | None = None  # its `width` and `trim` tell how many pixels a length in `tracing` is


class Traced(Struct, frozen=True):
    width: int
    height: int
    frames: int
    distinct: int


class Destination(Settings, frozen=True):
    """Where an output goes, and what its submitter gave leave to replace there."""

    path: FilePath  # absolute
    replace: bool = False  # only in older logs, and never obeyed: it does not say what the file held
    source: FilePath | None = None  # the input, which is never overwritten
    recipe: Digest | None = None
    held: Digest | None = None  # what the file held when leave was given; for a folder, a stored table of its files
    follows: TaskId | None = None  # the task that had last written it by then
    chosen: bool = False  # the planner made up the name, so another input's output must not be replaced
    umask: Umask = PRIVATE


class WriteOutput(Settings, frozen=True):
    """Writes the task's reel. Without a destination the file goes to the store. With `max_bytes` it follows a `fit`."""

    writing: OutputSettings = OutputSettings()
    destination: Destination | None = None


class ColorShare(Struct, frozen=True):
    color: Color
    share: float  # of all that is painted


class Census(Struct, frozen=True):
    """What an animation is made of."""

    objects: Count
    keyframes: Count
    flipbook_frames: Count  # those in which no motion was found


class OutputSummary(Struct, frozen=True, omit_defaults=True):
    size_bytes: Count
    file: Digest | None = None  # in the store
    notes: tuple[str, ...] = ()  # for the user
    gzip_bytes: Count | None = None  # of an animation that a web server would compress
    path: str | None = None  # of a file that was written outside the workspace
    palette: tuple[ColorShare, ...] = ()
    source_bytes: Count | None = None  # of the whole file that a clip was traced from
    motion: Census | None = None


class Fit(Settings, frozen=True):
    """Finds a reel whose file is within `writing.most_bytes`. Without a `trace` it begins from the task's reel."""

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
