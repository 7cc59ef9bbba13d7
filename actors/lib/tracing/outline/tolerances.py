"""How closely an outline must follow its edge.

A path that misses an edge leaves an error in proportion to the contrast there, so a faint edge is allowed a wider miss.
"""

from typing import NamedTuple


class Tolerance(NamedTuple):
    """For outlines that are fitted closely."""

    miss_levels_px: float  # divided by an edge's contrast, this is the miss allowed there
    least_miss_px: float  # any closer, and the path would follow the noise in its points
    most_miss_px: float  # any further, and a faint shape would lose its form
    dense_contrast_levels: float  # from here up, an edge has a point on every side, and so has corners and lines
    luma_stress: float  # how many times more luma counts in placing an edge, since compression blurs chroma

    def loosened(self, factor: float) -> "Tolerance":
        """The same with both bounds on the miss multiplied."""
        return self._replace(least_miss_px=self.least_miss_px * factor, most_miss_px=self.most_miss_px * factor)


class SketchTolerance(NamedTuple):
    """For a photograph's faint outlines, which are only sketched."""

    miss_levels_px: float
    most_miss_px: float
    polished: bool  # whether to spend time on making hidden stretches straight, and visible ones smooth
    scale: int = 1  # the drawing's grid units to a pixel, which smooth curves are rounded to
