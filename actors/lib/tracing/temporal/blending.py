"""The drawings that a frame's layers are stored as. A patch's is first matched to its backdrop's."""

from inkreel.actors.lib.drawing.stored import pack, unpack
from inkreel.actors.lib.tracing.temporal.layer import Layer, Probes
from inkreel.actors.lib.tracing.temporal.patch_matching import Backdrop


class Blender:
    """Takes and gives drawings in their stored form. One that has not changed is the same object as before."""

    def __init__(self) -> None:
        self._backdrop: tuple[bytes, Backdrop] | None = None
        self._last: list[tuple[Probes, tuple[bytes, bytes], bytes]] = []  # for the last frame's patches

    def blended(self, layers: list[Layer], drawings: list[bytes]) -> list[bytes]:
        blended, last, self._last = list(drawings), self._last, []
        for index, layer in enumerate(layers):
            if probes := layer.probes:
                pair = drawings[0], drawings[index]
                known = (result for before, of, result in last if before is probes and of == pair)
                blended[index] = next(known, None) or self._matched(*pair, probes)
                self._last.append((probes, pair, blended[index]))
        return blended

    def _matched(self, backdrop: bytes, patch: bytes, probes: Probes) -> bytes:
        if self._backdrop is None or self._backdrop[0] != backdrop:
            self._backdrop = backdrop, Backdrop(unpack(backdrop))
        matched = self._backdrop[1].matched(drawing := unpack(patch), *probes)
        return patch if matched is drawing else pack(matched)
