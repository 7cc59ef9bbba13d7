"""Photographs, whose outlines are threaded through gates, and for a still made smooth."""

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.ndimage import gaussian_filter, minimum_filter

from inkreel.actors.lib.drawing.curves import bounds_of
from inkreel.actors.lib.drawing.path_data import path_data
from inkreel.actors.lib.drawing.paths import CUBIC, POINT_COUNTS, QUADRATIC
from inkreel.actors.lib.tracing.emit.paths import paths_on_grid
from inkreel.actors.lib.tracing.outline.outlines import outline
from inkreel.actors.lib.tracing.paint.painting import paint
from inkreel.actors.lib.tracing.segment.merging import segment
from inkreel.actors.lib.tracing.segment.segmentation import segmentation_of_labels
from inkreel.actors.lib.tracing.segment.stacking import arrange
from inkreel.actors.lib.tracing.tones import premultiplied
from inkreel.actors.lib.tracing.tuning import FOOTAGE, PHOTO
from tests.vectors import drawn, shown, traced

SIZE = 400, 300


def clouds(seed=0, size=SIZE):
    noise = np.random.default_rng(seed).normal(size=(size[1], size[0], 3))
    pixels = np.full((size[1], size[0], 4), 255, np.uint8)
    pixels[..., :3] = (128 + 700 * gaussian_filter(noise, (6, 6, 0))).clip(0, 255)
    return pixels


def test_a_photograph_is_close_everywhere_and_covers_its_page_exactly():
    drawing = traced(pixels := clouds(), preset="photo")
    assert len(drawing.shapes) > 1000
    errors = np.abs(shown(drawing).astype(int) - pixels)
    assert np.sqrt(np.square(errors[..., :3]).mean()) < 7
    assert max(edge.mean() for edge in (errors[0], errors[-1], errors[:, 0], errors[:, -1])) < 6
    assert shown(drawing, 3)[..., 3].min() == 255
    bounds = bounds_of(drawing.shapes) / drawing.scale
    assert (*bounds[:, :2].min(axis=0), *bounds[:, 2:].max(axis=0)) == (0, 0, *SIZE)


def quadratics_of(path):
    """The start, control point and end of each, and whether it follows another."""
    points, ends = path.coordinates, np.cumsum(POINT_COUNTS[list(path.verbs)])
    return [
        (points[end - 3 : end], path.verbs[i - 1] == QUADRATIC)
        for i, end in enumerate(ends)
        if path.verbs[i] == QUADRATIC
    ]


def test_a_faint_spot_in_a_still_is_round_and_keeps_its_size():
    pixels = clouds()
    pixels[100:200, 150:250] = drawn('<circle cx="50.3" cy="50" r="7" fill="#a99"/>', (100, 100), "#777")
    drawing = traced(pixels, preset="photo")
    (spot,) = [
        shape
        for shape, box in zip(drawing.shapes, bounds_of(drawing.shapes) / drawing.scale, strict=True)
        if np.abs(box - (193, 143, 207, 157)).max() < 3
    ]
    curves = [points for points, _ in quadratics_of(spot.geometry)]
    assert len(curves) == len(spot.geometry.verbs) - 2
    for (_, control, joint), (_, next_control, _) in zip(curves, [*curves[1:], curves[0]], strict=True):
        assert np.array_equal(joint - control, next_control - joint)
    places = np.concatenate([[start, (start + 2 * control + end) / 4] for start, control, end in curves])
    radii = np.hypot(*(places / drawing.scale - (200.3, 150)).T)
    assert np.abs(radii - 7).max() < 0.4 and abs(radii.mean() - 7) < 0.15


def test_a_long_straight_edge_in_a_still_stays_straight():
    pixels = clouds()
    pixels[100:200, 150:250] = drawn('<path d="M20 25l60-5 5 60-60 5z" fill="#aaa"/>', (100, 100), "#777")
    errors = np.abs(shown(traced(pixels, preset="photo")).astype(int) - pixels)[105:195, 155:245]
    assert np.count_nonzero(errors[..., 0] > 25) <= 4  # of a contrast of 51, so no more than the corners' own pixels


def test_footage_stays_polygons_and_a_still_s_curves_cost_few_bytes_more():
    pixels = premultiplied(clouds())
    stack = arrange(paint(pixels, segment(pixels, FOOTAGE, lambda: None), FOOTAGE, lambda: None))
    polygons, curves = (
        paths_on_grid(*outline(pixels, stack, FOOTAGE._replace(sketch=sketch), lambda: None), 4)
        for sketch in (FOOTAGE.sketch, FOOTAGE.sketch._replace(polished=True, scale=4))
    )
    assert np.mean(polygons.verbs == QUADRATIC) < 0.01 < 0.25 < np.mean(curves.verbs == QUADRATIC)
    assert len(path_data(curves).text) < 1.05 * len(path_data(polygons).text)


def test_a_bold_contour_in_a_photograph_is_still_a_curve():
    pixels, cover = clouds(), drawn('<circle cx="200" cy="150" r="20"/>', SIZE, None)[..., 3:] / 255
    pixels[..., :3] = pixels[..., :3] // 3 * (1 - cover) + 255 * cover
    path = traced(pixels, preset="photo").shapes[-1].geometry
    assert set(path.verbs) & {CUBIC, QUADRATIC}


def test_a_cut_out_photograph_keeps_its_outline_and_its_hole():
    pixels = clouds()
    pixels[..., 3] = drawn('<path fill-rule="evenodd" d="M20 20h360v260h-360zm150 100h40v40h-40z"/>', SIZE, None)[
        ..., 3
    ]
    alpha = shown(traced(pixels, preset="photo"))[..., 3]
    assert alpha[minimum_filter(pixels[..., 3], 7) == 255].min() >= 250
    assert alpha[minimum_filter(255 - pixels[..., 3], 3) == 255].max() == 0


def test_a_change_in_one_corner_leaves_the_far_side_s_shapes_alone():
    before, after = clouds(), clouds()
    after[:40, :40] = clouds(1)[:40, :40]
    drawings = [traced(pixels, preset="photo") for pixels in (before, after)]
    far = [
        {shape for shape, box in zip(d.shapes, bounds_of(d.shapes), strict=True) if box[0] > 200 * d.scale}
        for d in drawings
    ]
    assert len(far[0] & far[1]) > 0.9 * len(far[0]) > 400


LABELS = st.builds(
    lambda seed, shape, count, grain: np.random.default_rng(seed).integers(0, count, shape).repeat(grain, axis=1),
    st.integers(0, 1000),
    st.tuples(st.integers(1, 90), st.integers(1, 40)),
    st.sampled_from([2, 3, 40]),
    st.integers(1, 4),
)


@settings(derandomize=True, max_examples=60, deadline=None)
@given(LABELS, st.booleans())
def test_every_painted_region_is_outlined_once_by_one_way_or_the_other(labels, has_clear):
    colors = np.arange(40) * 0x06030100 + 255
    colors[0] *= not has_clear
    pixels = premultiplied(colors[labels].astype(">u4")[..., None].view(np.uint8))
    regions = arrange(segmentation_of_labels(labels, colors))
    closely, sketched = (
        outline(pixels, regions, PHOTO._replace(sketch=sketch), lambda: None)
        for sketch in (None, PHOTO.sketch._replace(scale=4))
    )
    assert sketched.loops[:, 0].tolist() == closely.loops[:, 0].tolist()
    assert len(paths_on_grid(*sketched, 4)) == np.count_nonzero(regions.colors)


def test_the_lone_pixels_of_noise_are_drawn_as_themselves():
    pixels = np.full((120, 120, 4), 255, np.uint8)
    pixels[..., :3] = np.random.default_rng(0).integers(0, 256, (120, 120, 3))
    drawing = traced(pixels)
    errors = shown(drawing).astype(int) - pixels
    assert np.sqrt(np.square(errors[..., :3]).mean()) < 32  # as dots they are about 40 levels off
    assert shown(drawing, 3)[..., 3].min() == 255
