"""Splits each pixel between two swatches, and gives it to one of them.

Many pairs of swatches blend to about the same tone, so those that show plainly nearby are preferred. A pixel goes to
the swatch with the larger share, except on a line thinner than a pixel, whose crest goes to the line.
"""

from typing import NamedTuple

import numpy as np

from inkreel.actors.lib.jit.compiled import Array, helper, inlined, kernel, u64
from inkreel.actors.lib.tracing.rebuild.picture.damage import Damage
from inkreel.actors.lib.tracing.rebuild.picture.planes import blurred, tone_in
from inkreel.actors.lib.tracing.rebuild.picture.swatches import CREST, FLAT, SLOPE, reach_of, tolerance_of
from inkreel.actors.lib.tracing.tones import Tone, dot, minus, squared_distance, tone_at

_SHARPENING_ROUNDS = 4
_PLAIN_SHARE = 0.3  # of the distance to the next nearest swatch
_STRANGER_LEVELS = 14.0  # the miss that it takes to prefer a swatch that doesn't show nearby
_JUNCTION_LEVELS = 45.0  # and where three swatches meet, so that no two need explain the pixel
_LEAST_LINE_COVER = 0.3  # of a pixel's width; a fainter crest is ringing, or a seam between two shapes
_MOST_LINE_GROUND = 0.35


class Mixture(NamedTuple):
    labels: Array  # H×W: the swatch that each pixel goes to
    others: Array  # the swatch that it is mixed with
    shares: Array  # the share of the first, which is under a half on a thin line


def unmixed(planes: Array, relief: Array, swatches: Array, damage: Damage) -> Mixture:
    swatches, tolerance = swatches.astype(np.float32), tolerance_of(damage)
    mixture = Mixture(np.empty_like(relief), np.empty_like(relief), np.ones(relief.shape, np.float32))
    plain = np.zeros(relief.shape, np.uint32)
    _mark_plain(planes, relief, swatches, (1.5 * tolerance) ** 2, mixture.labels, plain)
    mixture.others[:] = mixture.labels
    sharp = planes
    for _ in range(_SHARPENING_ROUNDS if damage.blur_variance > 0 else 0):  # Van Cittert's deconvolution
        sharp = sharp + (planes - blurred(sharp, damage.blur_variance))
    _unmix(sharp, relief, plain, max(reach_of(damage) + 1, 3), swatches, _STRANGER_LEVELS + tolerance, mixture)
    crests = np.zeros(relief.shape, np.bool_)
    _find_crests(mixture, swatches, 3 * damage.noise_levels, crests)
    labels, others, shares = mixture
    labels[crests], others[crests], shares[crests] = others[crests], labels[crests], 1 - shares[crests]
    return mixture


@inlined
def share_of(mixture: Mixture, swatch: int, y: int, x: int) -> float:
    labels = mixture.labels
    row, column = u64(min(max(y, 0), labels.shape[0] - 1)), u64(min(max(x, 0), labels.shape[1] - 1))
    share: float = mixture.shares[row, column]
    return share if labels[row, column] == swatch else 1 - share if mixture.others[row, column] == swatch else 0.0


@kernel
def _mark_plain(planes: Array, relief: Array, swatches: Array, limit: float, labels: Array, plain: Array) -> None:
    """Finds each pixel's nearest swatch, and sets that swatch's bit where the pixel plainly shows it."""
    last, nearest, distance, runner_up = tone_in(planes, 0, 0), -1, 0.0, 0.0
    for y in range(relief.shape[0]):
        for x in range(relief.shape[1]):
            tone = tone_in(planes, y, x)
            if tone != last or nearest < 0:
                last, distance, runner_up = tone, 1e30, 1e30
                for swatch in range(len(swatches)):
                    own = squared_distance(tone, tone_at(swatches, swatch))
                    nearest = swatch if own < distance else nearest
                    distance, runner_up = min(distance, own), min(runner_up, max(distance, own))
            labels[y, x] = nearest
            # A thin line never quite reaches its colour.
            if relief[y, x] != SLOPE and distance < max(limit, _PLAIN_SHARE**2 * runner_up * (relief[y, x] == CREST)):
                plain[y, x] = 1 << nearest


@kernel
def _unmix(
    planes: Array, relief: Array, plain: Array, reach: int, swatches: Array, stranger_levels: float, mixture: Mixture
) -> None:
    height, width = relief.shape
    for y in range(height):
        for x in range(width):
            if relief[y, x] == FLAT and plain[y, x]:
                continue
            nearby = 0
            for row in range(max(y - reach, 0), min(y + reach + 1, height)):
                for column in range(max(x - reach, 0), min(x + reach + 1, width)):
                    nearby |= plain[u64(row), u64(column)]
            beyond_two = nearby & nearby - 1
            beyond_two &= beyond_two - 1
            price = (stranger_levels + _JUNCTION_LEVELS * (beyond_two != 0)) ** 2
            one, other, share = _best_pair(tone_in(planes, y, x), swatches, nearby, price)
            if share < 0.5:
                one, other, share = other, one, 1 - share
            mixture.labels[y, x], mixture.others[y, x], mixture.shares[y, x] = one, other, share


@helper
def _best_pair(tone: Tone, swatches: Array, nearby: int, stranger_price: float) -> tuple[int, int, float]:
    """Two swatches, and the share of the first."""
    best, pair = 1e30, (0, 0, 1.0)
    for one in range(len(swatches)):
        offset, own_price = minus(tone, tone_at(swatches, one)), stranger_price * (1 - (nearby >> one & 1))
        for other in range(one if own_price < best else 0):
            # Rarer swatches cost a little more, which settles ties between tints of one hue.
            price = own_price + stranger_price * (1 - (nearby >> other & 1)) + 0.5 * (one + other)
            if price < best:
                span = minus(tone_at(swatches, other), tone_at(swatches, one))
                along, span_squared = dot(offset, span), dot(span, span) + 1e-9
                share = min(max(along / span_squared, -0.1), 1.1)
                price += dot(offset, offset) - 2 * share * along + share * share * span_squared
                if price < best:
                    best, pair = price, (one, other, 1 - min(max(share, 0.0), 1.0))
    return pair


@kernel
def _find_crests(mixture: Mixture, swatches: Array, noise_levels: float, crests: Array) -> None:
    """The pixels whose lesser swatch peaks there, across a line that would otherwise be lost."""
    for y in range(crests.shape[0]):
        for x in range(crests.shape[1]):
            share, line = 1 - mixture.shares[y, x], mixture.others[y, x]
            if share < _LEAST_LINE_COVER / 2:
                continue
            contrast = squared_distance(tone_at(swatches, line), tone_at(swatches, mixture.labels[y, x])) ** 0.5
            for dy, dx in ((0, 1), (1, 0)):
                before, after = share_of(mixture, line, y - dy, x - dx), share_of(mixture, line, y + dy, x + dx)
                ground = max(
                    min(before, share_of(mixture, line, y - 2 * dy, x - 2 * dx)),
                    min(after, share_of(mixture, line, y + 2 * dy, x + 2 * dx)),
                )
                cover = share + max(before, after, ground) - 2 * ground
                if share > before and share >= after and ground < _MOST_LINE_GROUND:
                    crests[y, x] |= cover > _LEAST_LINE_COVER + noise_levels / (contrast + 1)
