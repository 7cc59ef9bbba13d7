"""Numbers in the fewest characters."""

import math

_ROUNDING_NOISE = 1e-4  # of the last decimal


def short(number: float, decimals: int) -> float:
    """An int if it is whole, which JSON then writes without a point."""
    rounded = round(float(number), decimals)
    return int(rounded) if rounded % 1 == 0 else rounded


def floored(number: float, decimals: int) -> float:
    return short(math.floor(number * 10**decimals + _ROUNDING_NOISE) / 10**decimals, decimals)


def text(number: float, decimals: int) -> str:
    """As SVG takes it, with no zero before the point."""
    digits = f"{abs(number):.{decimals}f}"
    digits = (digits.rstrip("0").rstrip(".") if decimals else digits).lstrip("0")
    return ("-" * (number < 0) + digits) if digits else "0"
