"""A clip's frames, one after another, as the layers that are traced for each."""

import msgspec
import numpy as np
from blake3 import blake3

from inkreel.actors.lib.media.geometry import Blocks, Pixels, all_blocks, size_of
from inkreel.actors.lib.tracing.scene import Scene
from inkreel.actors.lib.tracing.temporal.blocks import gathered
from inkreel.actors.lib.tracing.temporal.layer import Layer, Place, key_of
from inkreel.actors.lib.tracing.temporal.patch_planning import Patch, Patcher, allows_patches
from inkreel.actors.lib.tracing.temporal.steadying import Steadier
from inkreel.actors.lib.tracing.tuning import style_of


class Sequence:
    def __init__(self, steadier: Steadier) -> None:
        self._tracing, self._steadier = steadier.settings, steadier
        self._patcher: Patcher | None = None
        self._layers: list[Layer] = []
        self._patches: list[Patch] = []
        self._renewed = all_blocks((0, 0))  # since the last whole frame

    def step(self, pixels: Pixels, touched: Blocks | None = None) -> list[Layer]:
        """The whole frame, or an earlier one and then patches. Their pixels are valid until the next step."""
        steadier, patcher = self._steadier, self._patcher
        held, palette = steadier.step(pixels, touched)
        if not self._layers:
            self._renewed = np.ones_like(steadier.renewed)
            self._patcher = Patcher(held, steadier.renewed.shape) if allows_patches(self._tracing) else None
            self._layers = [self._whole(held, palette, touched)]
        elif steadier.changed:
            self._renewed |= steadier.renewed
            is_alike = palette == self._layers[0].palette
            patches = patcher.patches(held, steadier.renewed, steadier.bounds) if patcher and is_alike else None
            if patcher and patches is not None:
                steadier.distrust(steadier.renewed)
                self._layers = [self._layers[0]._replace(pixels=patcher.backdrop), *self._patched(patches)]
            else:
                if patcher:
                    patcher.adopt(held, steadier.renewed)
                self._layers = [self._whole(held, palette, touched)]
            self._patches = patches or []
        return self._layers

    def _whole(self, held: Pixels, palette: bytes, touched: Blocks | None) -> Layer:
        renewed, self._renewed = self._renewed, np.zeros_like(self._renewed)
        if touched is None or renewed.all():
            return Layer(key_of(held, palette, self._tracing), held, palette)
        # Video doesn't come back to the very same pixels as a GIF may, so what changed is all that is hashed.
        hasher = blake3(msgspec.msgpack.encode((self._layers[0].key, palette, renewed.tobytes())))
        return Layer(hasher.update(gathered(held, renewed).data).hexdigest(), held, palette)

    def _patched(self, patches: list[Patch]) -> list[Layer]:
        backdrop, *before = self._layers
        known = {id(patch): layer for patch, layer in zip(self._patches, before, strict=True)}
        # A photograph's own steps hide a patch's, and its shapes are too many to look through.
        is_textured = style_of(self._tracing, Scene.unpack(backdrop.palette).look, 0, clip=True).photographic

        def layer(patch: Patch) -> Layer:
            place = Place(patch.left, patch.top, *size_of(backdrop.pixels))
            key = key_of(patch.pixels, backdrop.palette, self._tracing, place)
            return Layer(key, patch.pixels, backdrop.palette, place, None if is_textured else patch.probes)

        return [known.get(id(patch)) or layer(patch) for patch in patches]
