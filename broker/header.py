"""A message is two frames: this header, and a body of envelopes that the broker never opens."""

from typing import Literal, NamedTuple, get_args

import msgpack

# Why the broker sent a message back.
Bounce = Literal["gone", "full", "too_large"]

_MAX_HEADER_BYTES = 256
_MAX_ADDRESS_BYTES = 128


class Header(NamedTuple):
    """The same in every version of the protocol, so that a mismatch can be answered."""

    protocol: int
    address: str  # on the way in, the receiver's; on the way out, the sender's
    bounce: Bounce | None = None

    def pack(self) -> bytes:
        packed: bytes = msgpack.packb(self)
        return packed

    @classmethod
    def parse(cls, frame: bytes) -> "Header":
        """Raises ValueError."""
        if len(frame) <= _MAX_HEADER_BYTES:
            match msgpack.unpackb(frame):
                case [int(protocol), str(address), bounce] if bounce in (None, *get_args(Bounce)):
                    if 0 < len(address.encode()) <= _MAX_ADDRESS_BYTES:
                        return cls(protocol, address, bounce)
        raise ValueError("not a header")
