"""A pose as nested SVG groups: one for each part of it that changes."""

from collections.abc import Callable, Iterator

from inkreel.actors.lib.composition.cutting import mapped, zipped
from inkreel.actors.lib.composition.model import Pose, Track, Value, constant
from inkreel.actors.lib.composition.numbers import text
from inkreel.actors.lib.composition.svg.smil import Clock

_DEGREE_DECIMALS, _FACTOR_DECIMALS = 2, 4
_IDENTITIES = ("translate(0 0)", "scale(1 1)", "skewX(0)", "rotate(0)")

Opening = tuple[str, str]  # a group's attributes, and the elements that animate them


def groups_of(pose: Pose, scale: int, clock: Clock) -> list[Opening]:
    """The outermost first. An animation replaces its group's whole transform, so constant parts have their own."""
    groups: list[Opening] = []
    constants: list[str] = []
    for kind, track, written in _parts(pose, scale):
        resting = f"{kind}({clock.resting(track, written)})"
        if keys := clock.keys(track, written):
            element = f'<animateTransform attributeName="transform" type="{kind}" {keys}/>'
            groups += [*_constant_group(constants), (f' transform="{resting}"', element)]
            constants = []
        elif resting not in _IDENTITIES:
            constants.append(resting)
    return groups + _constant_group(constants)


def _constant_group(transforms: list[str]) -> list[Opening]:
    return [(f' transform="{"".join(transforms)}"', "")] if transforms else []


def _parts(pose: Pose, scale: int) -> Iterator[tuple[str, Track, Callable[[Value], str]]]:
    def numbers(decimals: int, factor: float = 1) -> Callable[[Value], str]:
        return lambda value: " ".join(text(each * factor, decimals) for each in value)

    place = numbers(0 if scale >= 100 else 1 if scale >= 10 else 2, scale)
    left, top = pose.anchor if pose.rotation or pose.scale or pose.skew else (0, 0)
    x = mapped(pose.x or constant(0), lambda value: (value[0] + left,))
    y = mapped(pose.y or constant(0), lambda value: (value[0] + top,))
    if both := zipped(x, y):
        yield "translate", both, place
    else:
        yield "translate", mapped(x, lambda value: (value[0], 0)), place
        yield "translate", mapped(y, lambda value: (0, value[0])), place
    yield "rotate", pose.rotation or constant(0), numbers(_DEGREE_DECIMALS)
    yield "skewX", pose.skew or constant(0), numbers(_DEGREE_DECIMALS)
    yield "scale", pose.scale or constant(1, 1), numbers(_FACTOR_DECIMALS)
    yield "translate", constant(-left, -top), place
