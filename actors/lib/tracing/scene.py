"""What the frames of a clip's scene share, so that they are traced alike."""

import msgspec

from inkreel.actors.lib.tracing.look import Look


class Scene(msgspec.Struct, frozen=True, array_like=True):
    """What the frames of a scene share."""

    look: Look
    colors: tuple[int, ...] = ()  # chosen only when the settings limit their number

    @staticmethod
    def unpack(packed: bytes) -> "Scene":
        return msgspec.msgpack.decode(packed, type=Scene)
