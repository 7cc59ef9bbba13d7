"""Gathers shapes that stand close together into named groups: words, and marks."""

from collections import Counter

import numpy as np

from inkreel.actors.lib.jit.compiled import Array

_GAP_HEIGHTS, _LEAST_GAP_PX = 0.2, 1.5  # of the taller of two shapes; letters are closer, and words further apart
_DOT_GAP_HEIGHTS = 0.3  # and above or below it, for a dot or an accent
_LEAST_LETTERS = 3
_LETTER_HEIGHT_SHARE = 0.5  # of the group's height; a word's letters are mostly taller
_MOST_GROUPED_SHAPES = 2000  # every pair is compared


def groups_of(boxes: Array) -> list[tuple[str, list[int]]]:
    """Names with the indices of their shapes, from the left. A shape on its own has the name "".

    `boxes` are rows of left, top, right and bottom, in paint order. Shapes of two groups never overlap, so the groups
    may be painted in any order.
    """
    if len(boxes) > _MOST_GROUPED_SHAPES:
        return [("", list(range(len(boxes))))]
    left, top, right, bottom = boxes.T
    across = np.maximum(left[:, None], left) - np.minimum(right[:, None], right)
    down = np.maximum(top[:, None], top) - np.minimum(bottom[:, None], bottom)
    heights = np.maximum((bottom - top)[:, None], bottom - top)
    lesser = np.minimum((bottom - top)[:, None], bottom - top)
    # A tall mark beside a word does not reach as far as its own height would let it.
    is_near = (across < _LEAST_GAP_PX + _GAP_HEIGHTS * np.minimum(heights, 1.4 * lesser)) & (down < 0)
    is_near |= (across < 0) & (down < _LEAST_GAP_PX + _DOT_GAP_HEIGHTS * np.minimum(heights, 4 * lesser))
    groups, counts, remaining = [], Counter[str](), np.ones(len(boxes), bool)
    for first in np.argsort(left, kind="stable").tolist():
        members = [first] if remaining[first] else []
        remaining[first] = False
        for member in members:
            members += (found := np.flatnonzero(is_near[member] & remaining)).tolist()
            remaining[found] = False
        if len(members) > 1:
            counts[kind := "word" if _is_word(boxes[members]) else "mark"] += 1
            groups.append((f"{kind}-{counts[kind]}", sorted(members)))
        elif members:
            groups.append(("", members))
    return groups


def _is_word(boxes: Array) -> bool:
    width, height = boxes[:, 2:].max(axis=0) - boxes[:, :2].min(axis=0)
    letters = boxes[boxes[:, 3] - boxes[:, 1] > _LETTER_HEIGHT_SHARE * height]
    return bool(
        len(letters) >= _LEAST_LETTERS and width > height and (letters[:, 2] - letters[:, 0]).sum() < 1.2 * width
    )
