"""Checked field types, and the check itself."""

from typing import Annotated, TypeVar

import msgspec
from msgspec import Meta

from inkreel.schemas import limits
from inkreel.schemas.errors import InkreelError

T = TypeVar("T")

Digest = Annotated[str, Meta(pattern=r"^[0-9a-f]{64}\Z")]  # BLAKE3
TaskId = Annotated[str, Meta(pattern=r"^[0-9A-Za-z_-]{1,64}\Z")]
Name = Annotated[str, Meta(min_length=1, max_length=256)]
Text = Annotated[str, Meta(max_length=8192)]
FilePath = Annotated[bytes, Meta(min_length=1, max_length=4096)]  # bytes, because a file's name need not be UTF-8
Count = Annotated[int, Meta(ge=0, lt=2**53)]  # exact in JavaScript too
Seconds = Annotated[float, Meta(ge=0, le=1e12)]  # the bounds also refuse NaN
Packed = Annotated[bytes, Meta(max_length=limits.MAX_ARGUMENT_BYTES)]  # MessagePack that the scheduler never opens
Umask = Annotated[int, Meta(ge=0, le=0o777)]

PRIVATE = 0o077  # the umask of an order that was logged before orders had one
NIL = b"\xc0"


def checked(value: object, kind: type[T]) -> T:
    """`value`, a struct or plain data, as a valid `kind`. Constructing a struct checks nothing."""
    try:
        return msgspec.msgpack.decode(packed(value), type=kind)
    except msgspec.ValidationError as error:
        raise invalid(error) from None


def packed(value: object) -> bytes:
    try:
        return msgspec.msgpack.encode(value)
    except (TypeError, ValueError, OverflowError, RecursionError) as error:
        raise invalid(error) from None


def invalid(cause: object) -> InkreelError:
    return InkreelError("invalid", f"The request is not valid: {str(cause)[:500]}.", "Correct it and try again.")
