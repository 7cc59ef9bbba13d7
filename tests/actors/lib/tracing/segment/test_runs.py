"""The kernels on runs, held against plain NumPy and scikit-image."""

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from skimage.measure import label, regionprops

from inkreel.actors.lib.tracing.segment.components import connected
from inkreel.actors.lib.tracing.segment.graph import REGION_COLUMNS, borders_of
from inkreel.actors.lib.tracing.segment.runs import areas_of, extents, label_map, renamed, runs_of_labels, stable_order

COUNT = 40
LABELS = st.builds(
    lambda seed, shape, count, grain: np.random.default_rng(seed).integers(0, count, shape).repeat(grain, axis=1),
    st.integers(0, 1000),
    st.tuples(st.integers(1, 40), st.integers(1, 25)),
    st.sampled_from([2, 3, COUNT]),
    st.integers(1, 12),
)
quick = settings(derandomize=True, max_examples=40, deadline=None)


def decoded(runs):
    return label_map(runs)[1:-1, 1:-1] - 1


@quick
@given(LABELS)
def test_renaming_runs_renames_their_pixels_and_joins_them(labels):
    names = np.arange(COUNT) // 2
    runs = renamed(runs_of_labels(labels), names)
    assert np.array_equal(decoded(runs), names[labels])
    assert len(runs.ends) == len(runs_of_labels(names[labels]).ends)


@quick
@given(LABELS)
def test_extents_are_bounding_boxes_and_areas(labels):
    boxes = extents(runs_of_labels(labels), COUNT)
    for region in regionprops(labels + 1):
        top, left, bottom, right = region.bbox
        assert boxes[region.label - 1].tolist() == [left, top, right, bottom, region.area]


@quick
@given(LABELS)
def test_the_smaller_of_two_regions_connects_through_corners_and_the_larger_does_not(labels):
    mask = labels % 2
    runs, origins, has_hole = connected(runs_of_labels(mask), np.array([2, 1]))
    ones = label(mask, connectivity=2)
    expected = np.where(mask, ones, -label(1 - mask, connectivity=1))
    assert len(np.unique(np.stack([decoded(runs).ravel(), expected.ravel()]), axis=1).T) == len(origins)
    assert len(np.unique(expected)) == len(origins) and np.array_equal(origins[decoded(runs)], mask)
    for region in regionprops(ones):
        assert has_hole[decoded(runs)[tuple(region.coords[0])]] == (region.euler_number < 1)
    assert areas_of(runs, len(origins)).sum() == mask.size


@quick
@given(LABELS)
def test_borders_are_listed_once_with_their_whole_length(labels):
    neighbours = (labels[1:], labels[:-1]), (labels[:, 1:], labels[:, :-1])
    pairs = np.vstack([np.stack([a.ravel(), b.ravel()], 1) for a, b in neighbours])
    pairs, lengths = np.unique(np.sort(pairs), axis=0, return_counts=True)
    found = borders_of(runs_of_labels(labels), np.zeros((COUNT, REGION_COLUMNS), np.float32))[1:].tolist()
    assert sorted(found) == [[a, b, length] for (a, b), length in zip(pairs.tolist(), lengths, strict=True) if a != b]


def test_the_quick_order_is_the_stable_one():
    keys = np.random.default_rng(0).integers(-(2**31), 2**31, 50).repeat(3)
    assert np.array_equal(stable_order(keys), np.argsort(keys, kind="stable"))
