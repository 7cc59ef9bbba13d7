"""Fits an easing, CSS's cubic-bezier(x1, y1, x2, y2), to the progress that was measured between two keyframes.

A row of `samples` holds the share of the time, and a, b and c such that progress p has the error a·p² - 2b·p + c.
"""

from inkreel.actors.lib.jit.compiled import Array, helper, inlined
from inkreel.actors.lib.jit.instructions import clamp
from inkreel.actors.lib.motion.algebra import backward, factorise, forward

TIME, A, B, C, PARAMETER, PROGRESS = range(6)  # the last two are those of the easing that was last tried
Easing = tuple[float, float, float, float]
_STEPS = 10
_DIGITS = 100.0  # easings are written with two decimals


@inlined
def _bezier(first: float, second: float, u: float) -> float:
    return 3 * (1 - u) * u * ((1 - u) * first + u * second) + u * u * u


@inlined
def _slope(first: float, second: float, u: float) -> float:
    return 3 * ((1 - u) ** 2 * first + 2 * u * (1 - u) * (second - first) + u * u * (1 - second))


@helper
def error_of(samples: Array, easing: Easing) -> float:
    x1, y1, x2, y2 = easing
    error = 0.0
    for row in range(len(samples)):
        time, u, low, high = samples[row, TIME], samples[row, PARAMETER], 0.0, 1.0
        for _ in range(30):  # Newton's method, kept within a bracket
            miss = _bezier(x1, x2, u) - time
            if abs(miss) < 1e-6:
                break
            low, high = (u, high) if miss < 0 else (low, u)
            u -= miss / (_slope(x1, x2, u) + 1e-9)
            u = u if low < u < high else (low + high) / 2
        progress = _bezier(y1, y2, u)
        samples[row, PARAMETER], samples[row, PROGRESS] = u, progress
        error += (samples[row, A] * progress - 2 * samples[row, B]) * progress + samples[row, C]
    return error


@helper
def fitted(samples: Array, easing: Easing, is_free: bool, enough: float, system: Array) -> Easing:
    """Levenberg–Marquardt steps, until one gains less than `enough`. Unless `is_free`, x1 and x2 stay."""
    error, damping = error_of(samples, easing), 1e-4
    for _ in range(_STEPS if is_free else 2):
        trial = _stepped(samples, easing, is_free, damping, system)
        trial_error = error_of(samples, trial)
        if trial_error < error:
            easing, gain, error, damping = trial, error - trial_error, trial_error, damping / 10
            if gain < enough:
                break
        else:
            damping *= 30
            error_of(samples, easing)
    # The heights are fitted again, to make up for the rounding of the rest.
    easing = _rounded(easing)
    error_of(samples, easing)
    return _rounded(_stepped(samples, easing, False, 1e-6, system))


@inlined
def _rounded(easing: Easing) -> Easing:
    x1, y1, x2, y2 = easing
    return (
        round(x1 * _DIGITS) / _DIGITS, round(y1 * _DIGITS) / _DIGITS, round(x2 * _DIGITS) / _DIGITS,
        round(y2 * _DIGITS) / _DIGITS,
    )  # fmt: skip


@helper
def _stepped(samples: Array, easing: Easing, is_free: bool, damping: float, system: Array) -> Easing:
    """Row 4 of `system` is the right-hand side, and row 5 working space."""
    x1, y1, x2, y2 = easing
    step, slopes = system[4], system[5]
    for a in range(5):
        for b in range(4):
            system[a, b] = 0.0
    for row in range(len(samples)):
        u = samples[row, PARAMETER]
        speed = -_slope(y1, y2, u) / (_slope(x1, x2, u) + 1e-3) if is_free else 0.0
        slopes[1], slopes[3] = 3 * u * (1 - u) ** 2, 3 * u * u * (1 - u)
        slopes[0], slopes[2] = speed * slopes[1], speed * slopes[3]
        for a in range(4):
            step[a] += (samples[row, B] - samples[row, A] * samples[row, PROGRESS]) * slopes[a]
            for b in range(a + 1):
                system[a, b] += samples[row, A] * slopes[a] * slopes[b]
    size = system[1, 1] + system[3, 3] + 1e-20
    for a in range(4):
        is_blocked = (easing[a] <= 0 and step[a] < 0) or (easing[a] >= 1 and step[a] > 0)
        system[a, a] += size * (1e9 if is_blocked else damping)
    factorise(system, 4)
    forward(system, step, 4)
    backward(system, step, 4)
    return (
        clamp(x1 + step[0], 0.0, 1.0), clamp(y1 + step[1], 0.0, 1.0), clamp(x2 + step[2], 0.0, 1.0),
        clamp(y2 + step[3], 0.0, 1.0),
    )  # fmt: skip
