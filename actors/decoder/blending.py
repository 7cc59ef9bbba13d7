"""The drawings that a frame's layers are stored as. A patch's is first matched to its backdrop's."""

from typing import TYPE_CHECKING

from inkreel.actors.decoder.layer import Probes
from inkreel.actors.lib.drawing.stored import pack, unpack
from inkreel.eventlog.store import Store

if TYPE_CHECKING:
    from inkreel.actors.lib.tracing.matching import Backdrop


class Blender:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._backdrop: tuple[str, Backdrop] | None = None
        self._blended: dict[tuple[str, str], str] = {}  # the last frame's, by backdrop and patch

    def blended(self, drawings: list[str], probes: tuple[Probes | None, ...]) -> list[str]:
        backdrop, known = drawings[0], self._blended
        self._blended = {
            (backdrop, patch): known.get((backdrop, patch)) or self._matched(backdrop, patch, places)
            for patch, places in zip(drawings, probes, strict=True)
            if places
        }
        return [self._blended.get((backdrop, drawing), drawing) for drawing in drawings]

    def _matched(self, backdrop: str, patch: str, probes: Probes) -> str:
        from inkreel.actors.lib.tracing.matching import Backdrop  # loads Numba, which stills never need here

        if self._backdrop is None or self._backdrop[0] != backdrop:
            self._backdrop = backdrop, Backdrop(unpack(self._store.read(backdrop)))
        matched = self._backdrop[1].matched(drawing := unpack(self._store.read(patch)), *probes)
        return patch if matched is drawing else self._store.draft(pack(matched))
