"""The drawings that a frame's layers are stored as. A patch's is first matched to its backdrop's."""

from typing import TYPE_CHECKING

from inkreel.actors.decoder.layer import Probes
from inkreel.actors.lib.drawing.stored import pack, unpack
from inkreel.eventlog.store import Store

if TYPE_CHECKING:
    from inkreel.actors.lib.tracing.temporal.patch_matching import Backdrop


class Blender:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._backdrop: tuple[str, Backdrop] | None = None
        self._last: list[tuple[Probes, tuple[str, str], str]] = []  # for the last frame's patches

    def blended(self, drawings: list[str], probes: tuple[Probes | None, ...]) -> list[str]:
        layers, last, self._last = list(drawings), self._last, []
        for index, places in enumerate(probes):
            if places:
                pair = drawings[0], drawings[index]
                known = (result for before, of, result in last if before is places and of == pair)
                layers[index] = next(known, None) or self._matched(*pair, places)
                self._last.append((places, pair, layers[index]))
        return layers

    def _matched(self, backdrop: str, patch: str, probes: Probes) -> str:
        from inkreel.actors.lib.tracing.temporal.patch_matching import (
            Backdrop,  # loads Numba, which stills never need here
        )

        if self._backdrop is None or self._backdrop[0] != backdrop:
            self._backdrop = backdrop, Backdrop(unpack(self._store.read(backdrop)))
        matched = self._backdrop[1].matched(drawing := unpack(self._store.read(patch)), *probes)
        return patch if matched is drawing else self._store.draft(pack(matched))
