"""The one error that users see, and the form in which it travels and is stored."""

from msgspec import Struct


class Problem(Struct, frozen=True, omit_defaults=True):
    """A stable code, the cause, and what to do about it."""

    code: str
    message: str
    remedy: str = ""

    def __str__(self) -> str:
        return f"{self.message} {self.remedy}".strip() + f" [{self.code}]"


class InkreelError(Exception):
    """Something that the user can put right. Any other exception is a fault of ours."""

    def __init__(self, code: str, message: str, remedy: str = "") -> None:
        super().__init__(code, message, remedy)
        self.code = code
        self.problem = Problem(code, message, remedy)

    @classmethod
    def of(cls, problem: Problem) -> "InkreelError":
        return cls(problem.code, problem.message, problem.remedy)

    def __str__(self) -> str:
        return str(self.problem)
