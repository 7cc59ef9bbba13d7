"""How hard a composition is for a browser to play."""

from collections import Counter
from itertools import accumulate

from inkreel.actors.lib.composition.model import Composition, Rig, Sprite
from inkreel.actors.lib.composition.rewriting import own_tracks
from inkreel.actors.lib.composition.tracks import is_animated


def most_running(composition: Composition) -> int:
    """The most tracks that run at any one time. A sprite's run from when it first shows until it last does."""
    changes = Counter[float]()
    for sprite in composition.sprites:
        if sprite.spans:
            changes[sprite.spans[0].start] += _running(sprite)
            changes[sprite.spans[-1].end] -= _running(sprite)
    return sum(map(_running, composition.rigs)) + max(accumulate(changes[t] for t in sorted(changes)), default=0)


def _running(owner: Rig | Sprite) -> int:
    return sum(map(is_animated, own_tracks(owner)))
