"""The arguments and results of tracing and writing."""

from msgspec import Struct

from inkreel.schemas.fields import Count, Digest, FilePath
from inkreel.schemas.settings import Sampling, Settings, Tracing, Writing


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


class Write(Settings, frozen=True):
    """Writes the task's reel. Without a destination the file goes to the store."""

    writing: Writing = Writing()
    destination: Destination | None = None


class Wrote(Struct, frozen=True, omit_defaults=True):
    size_bytes: Count
    file: Digest | None = None  # in the store
    notes: tuple[str, ...] = ()  # for the user
