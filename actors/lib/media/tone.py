"""HDR and wide-gamut colour mapped to sRGB. The codes are those of ITU-T H.273, and the curves those of BT.2100."""

from functools import cache

import numpy as np
from numpy.typing import NDArray
from PIL.ImageFilter import Color3DLUT

Light = NDArray[np.float64]  # linear RGB along the last axis; 1 is the white of paper

LINEAR, PQ, HLG = 8, 16, 18
BT709, BT2020, DCI_P3, DISPLAY_P3 = 1, 9, 11, 12
_P3 = ((0.680, 0.320), (0.265, 0.690), (0.150, 0.060))
PRIMARIES = {
    BT709: ((0.640, 0.330), (0.300, 0.600), (0.150, 0.060)),
    BT2020: ((0.708, 0.292), (0.170, 0.797), (0.131, 0.046)),
    DCI_P3: _P3,
    DISPLAY_P3: _P3,
}
D65 = (0.3127, 0.3290)
PAPER_NITS, PEAK_NITS = 203, 1000
KNEE = 0.4  # darker light is shown as it is; brighter light is eased in below white
GRID = 52  # every fifth level


@cache
def srgb_table(primaries: int, transfer: int) -> Color3DLUT | None:
    """None where the values can be shown as they are, as players do with every ordinary transfer curve."""
    if primaries not in PRIMARIES:
        primaries = BT2020 if transfer in (PQ, HLG) else BT709
    if primaries == BT709 and transfer not in (LINEAR, PQ, HLG):
        return None
    blue, green, red = np.meshgrid(*[np.linspace(0, 1, GRID)] * 3, indexing="ij")
    light = _light(np.stack([red, green, blue], axis=-1), transfer)
    light = (light @ (np.linalg.inv(_to_xyz(BT709)) @ _to_xyz(primaries)).T).clip(0)
    light = (_compressed(light) if transfer in (PQ, HLG) else light).clip(0, 1)
    return Color3DLUT(GRID, srgb_signal(light).astype(np.float32))


def srgb_signal(light: Light) -> NDArray[np.float64]:
    return np.where(light <= 0.0031308, 12.92 * light, 1.055 * light ** (1 / 2.4) - 0.055)


def _light(signal: NDArray[np.float64], transfer: int) -> Light:
    if transfer == PQ:
        root = signal ** (1 / 78.84375)
        light = ((root - 0.8359375).clip(0) / (18.8515625 - 18.6875 * root)) ** (16384 / 2610)
        return np.asarray(light * 10_000 / PAPER_NITS)
    if transfer == HLG:
        scene = np.where(signal <= 0.5, signal**2 / 3, (np.exp((signal - 0.55991073) / 0.17883277) + 0.28466892) / 12)
        return np.asarray(scene * (scene @ _to_xyz(BT2020)[1])[..., None] ** 0.2 * PEAK_NITS / PAPER_NITS)
    if transfer == LINEAR:
        return signal
    return np.where(signal <= 0.04045, signal / 12.92, ((signal + 0.055) / 1.055) ** 2.4)


def _compressed(light: Light) -> Light:
    """The peak lands on white. Each channel is treated alone, so that highlights pale as they do on film."""
    over, peak = (light - KNEE).clip(0) / (1 - KNEE), (PEAK_NITS / PAPER_NITS - KNEE) / (1 - KNEE)
    return np.asarray(np.minimum(light, KNEE) + (1 - KNEE) * over * (1 + over / peak**2) / (1 + over))


def _to_xyz(primaries: int) -> NDArray[np.float64]:
    corners = np.array([(x / y, 1, (1 - x - y) / y) for x, y in (*PRIMARIES[primaries], D65)]).T
    return np.asarray(corners[:, :3] * np.linalg.solve(corners[:, :3], corners[:, 3]))
