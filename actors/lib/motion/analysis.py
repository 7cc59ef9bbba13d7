"""The stages of the motion analysis, in order."""

from collections.abc import Callable

from inkreel.actors.lib.composition.model import Composition
from inkreel.actors.lib.composition.window import Window
from inkreel.actors.lib.motion.backgrounds import cut_out
from inkreel.actors.lib.motion.figures import figures_of
from inkreel.actors.lib.motion.footage import allows_motion, is_filmed
from inkreel.actors.lib.motion.guard import is_smaller, worse_moments
from inkreel.actors.lib.motion.keying.parts import Keyer
from inkreel.actors.lib.motion.progress import Stage
from inkreel.actors.lib.motion.prospects import is_promising
from inkreel.actors.lib.motion.showing import Programme
from inkreel.actors.lib.motion.source import Source
from inkreel.actors.lib.motion.tracking.sweeps import tracked
from inkreel.actors.lib.motion.tuning import grid_of, precision_of
from inkreel.actors.lib.tracing.tuning import slack_of


def find_motion(
    window: Window,
    check: Callable[[], object],
    tolerance: float = 1.0,
    progress: Callable[[float], object] = lambda share: None,
) -> Composition | None:
    """The window as objects and keyframes, or None if it is better left a flipbook.

    A `tolerance` above 1 gives fewer keyframes and nodes. `check` is called often, and may raise to cancel.
    `progress` is told the share of the work that is done.
    """
    if not allows_motion(window.tracing) or is_filmed(window.frames[len(window.frames) // 2]):
        return None
    precision = precision_of(tolerance * slack_of(window.tracing))
    source = Source(cut_out(window, check), check, progress)
    if not is_promising(source, precision) or (traced := source.all_traced()) is None:
        return None
    stacks = tracked(source, traced, precision)
    scale = grid_of(window.drawings[0].scale, precision)
    source.meter.begin(Stage.KEYING)
    keyer = Keyer(source, stacks, precision)
    programme = Programme(source, keyer, scale)
    source.meter.begin(Stage.CHECKING)
    programme.check_against(stacks, precision.checking)
    composition = programme.composition()
    source.meter.begin(Stage.GUARDING)
    worse = worse_moments(window, source, composition, tolerance)
    for moment in worse:
        programme.replace(moment, figures_of(window.drawings[source.timing.frames[moment][0]], moment))
    composition = programme.composition() if worse else composition
    return composition if is_smaller(composition, window.drawings) else None
