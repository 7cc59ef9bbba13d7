import numpy as np
import pytest
from scipy.ndimage import minimum_filter

from inkreel.actors.lib.drawing.model import Drawing
from inkreel.actors.lib.tracing.emit.backing import backing_of
from inkreel.actors.lib.tracing.segment.segmentation import segmentation_of_labels
from inkreel.actors.lib.tracing.segment.stacking import arrange
from inkreel.actors.lib.tracing.tuning import ARTWORK, PHOTO
from tests.vectors import paints, shown

CLEAR, RED, BLUE = 0, 0xFF0000FF, 0x0000FFFF


def backing(labels, style):
    stack = arrange(segmentation_of_labels(labels, np.array([CLEAR, RED, BLUE])))
    return Drawing(*labels.shape[::-1], style.scale, backing_of(stack, style, lambda: None))


def halves(cut_out):
    y, x = np.indices((101, 193))
    return (1 + (x >= 96)) * ((np.hypot(x - 96, y - 50) < 70) | (not cut_out))


@pytest.mark.parametrize("cut_out", [False, True])
def test_a_photograph_is_backed_in_its_own_colours_and_only_where_it_is_opaque(cut_out):
    labels = halves(cut_out)
    drawing = backing(labels, PHOTO)
    pixels = shown(drawing)
    assert paints(drawing) == {RED, BLUE}
    assert pixels[minimum_filter(labels, 9) > 0, 3].min() == 255 and not pixels[labels == 0].any()
    assert pixels[50, 70].tolist() == [255, 0, 0, 255] and pixels[50, 120].tolist() == [0, 0, 255, 255]


def test_artwork_is_backed_by_one_shape():
    assert len(backing(halves(cut_out=True), ARTWORK).shapes) == 1
