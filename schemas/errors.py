"""The one error that users see, and the form in which it travels and is stored.

Its text mentions a field or a command between backticks, as in `max_size`, `max_bytes=2MB` or `ops retry ID`. That
is how Python and HTTP spell them. The other front ends put their own spelling in each mention's place.
"""

from collections.abc import Callable

from msgspec import Struct
from msgspec.structs import force_setattr

Spelling = Callable[[str], str | None]  # gives None for a mention that should stay as it is


def respell(text: str, spelling: Spelling) -> str:
    # It goes from the end, because a file's name comes first, and a lone backtick in it would upset the pairing.
    done = ""
    while len(pieces := text.rsplit("`", 2)) == 3:
        text, mention, after = pieces
        done = (spelling(mention) or f"`{mention}`") + after + done
    return text + done


class Problem(Struct, frozen=True, omit_defaults=True):
    """A stable code, the cause, and what to do about it."""

    code: str
    message: str
    remedy: str = ""
    field: str | None = None  # the setting or argument whose value is at fault

    def __post_init__(self) -> None:
        # A path that is not UTF-8 could otherwise be neither sent nor stored.
        force_setattr(self, "message", self.message.encode(errors="replace").decode())
        force_setattr(self, "remedy", self.remedy.encode(errors="replace").decode())

    def __str__(self) -> str:
        return f"{self.message} {self.remedy}".strip() + f" [{self.code}]"

    def spelled(self, spelling: Spelling) -> "Problem":
        return Problem(self.code, respell(self.message, spelling), respell(self.remedy, spelling), self.field)


class InkreelError(Exception):
    """Something that the user can put right. Any other exception is a fault of ours."""

    def __init__(self, code: str, message: str, remedy: str = "", field: str | None = None) -> None:
        super().__init__(code, message, remedy)
        self.code = code
        self.problem = Problem(code, message, remedy, field)

    @classmethod
    def of(cls, problem: Problem) -> "InkreelError":
        return cls(problem.code, problem.message, problem.remedy, problem.field)

    def __str__(self) -> str:
        return str(self.problem)
