"""A digest of everything that a traced output's content depends on. A rerun with the same one has nothing to do."""

from functools import cache
from pathlib import Path

from inkreel.eventlog.files import digest_of
from inkreel.schemas.fields import packed
from inkreel.schemas.options import Options

MAKERS = (
    "inkreel.actors.decoder",
    "inkreel.actors.exporter.write",
    "inkreel.actors.pool.searching",
)  # with all that they import
_TEMPLATES = Path(__file__).parent.parent / "lib" / "composition" / "svg"  # which writers fill in


def ordered_recipe(source: str, options: Options) -> str:
    """The part that the submitter knows."""
    return digest_of(packed((source, options)))


def whole_recipe(ordered: str, algorithm: str) -> str:
    """With the tracer that drew it, and the code that decodes and writes."""
    return digest_of(f"{ordered} {algorithm} {code_version()}".encode())


@cache
def code_version() -> str:
    from inkreel.actors.lib.jit.remembered import remembered_digest  # looks at source files, which a first run can skip

    code = remembered_digest(*MAKERS, within="inkreel.actors")
    return digest_of(code.encode() + b"".join(path.read_bytes() for path in sorted(_TEMPLATES.glob("*.html"))))
