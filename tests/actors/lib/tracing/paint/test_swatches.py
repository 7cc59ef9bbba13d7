"""Flat artwork comes out in the colours that it was drawn in, however detailed or compressed, and loses nothing."""

from itertools import product

import numpy as np
import pytest

from tests.drawings import difference
from tests.vectors import compressed, drawn, paints, shown, traced

COLORS = ("#d62828", "#003049", "#fcbf49", "#2a9d8f", "#7b2cbf", "#b7e4c7")
STAR = "M0-10L2.4-3.2 9.5-3.1 3.8 1.2 5.9 8.1 0 4-5.9 8.1-3.8 1.2-9.5-3.1-2.4-3.2z"


def collage(seed, size):
    """Large shapes in every colour, then small stars, outlined discs and thin curves across them."""
    random, body = np.random.default_rng(seed), ""
    for i, color in enumerate(COLORS):
        body += f'<circle cx="{45 + 55 * (i % 3)}" cy="{65 + 70 * (i // 3)}" r="42" fill="{color}"/>'
    for i in range(12):
        (x, y, u, v, p, q), (a, b) = random.uniform(15, 185, 6), random.permutation(COLORS)[:2]
        body += (
            f'<path d="{STAR}" transform="translate({x} {y}) rotate({u}) scale({0.4 + v / 200})" fill="{a}"/>',
            f'<circle cx="{x}" cy="{y}" r="{4 + u / 20}" fill="{a}" stroke="{b}" stroke-width="2"/>',
            f'<path d="M{x} {y}Q{u} {v} {p} {q}" fill="none" stroke="{a}" stroke-width="{1 + u / 150}"/>',
        )[i % 3]
    return drawn(f'<g transform="scale({size / 200})">{body}</g>', (size, size))


def packed(*colors):
    return {int(color[1:], 16) << 8 | 255 for color in colors}


def furthest(wanted, found):
    """In levels, from a wanted colour to the nearest one found."""
    wanted, found = (np.array([list(color.to_bytes(4)) for color in colors], int) for colors in (wanted, found))
    return np.abs(wanted[:, None] - found).max(axis=2).min(axis=1).max()


@pytest.mark.parametrize(("seed", "size"), list(product(range(3), (200, 512, 1024))))
def test_detailed_art_has_exactly_its_colours(seed, size):
    assert paints(traced(collage(seed, size))) == packed("#ffffff", *COLORS)


@pytest.mark.parametrize(("seed", "size", "quality"), list(product(range(3), (256, 512), (90, 75))))
def test_compressed_detailed_art_gains_no_colour(seed, size, quality):
    found = paints(traced(compressed(collage(seed, size), quality)))
    assert len(found) == len(COLORS) + 1
    assert furthest(packed("#ffffff", *COLORS), found) <= 6


@pytest.mark.parametrize(("quality", "side", "off"), [(None, 3, 0), (75, 6, 40)])
def test_a_small_patch_of_a_rare_hue_survives(quality, side, off):
    pixels = collage(0, 256)
    pixels[6 : 6 + side, 120 : 120 + side] = (30, 90, 255, 255)
    found = paints(traced(compressed(pixels, quality) if quality else pixels))
    assert len(found) == len(COLORS) + 2
    assert furthest(packed("#1e5aff"), found) <= off


def test_strokes_with_no_inside_share_one_ink():
    rings = "".join(
        f'<circle cx="{20.3 * i + 15}" cy="{50 + i / 3}" r="{3 + i / 2}" stroke-width="{0.8 + i / 8}"/>'
        for i in range(9)
    )
    found = paints(traced(drawn(f'<g fill="none" stroke="#204080">{rings}</g>')))
    assert len(found) == 2
    assert furthest(packed("#204080"), found) <= 3


def test_a_thin_outline_keeps_its_colour_through_compression():
    art = drawn(
        '<rect x="100" width="100" height="200" fill="#124a85"/>'
        '<rect x="10" y="170" width="30" height="20" fill="#305000"/>'
        '<circle cx="100" cy="90" r="60" fill="#a8883c" stroke="#305000" stroke-width="2.5"/>'
    )
    drawing = traced(compressed(art, 75))
    assert len(drawing.shapes) == 5
    assert difference(shown(drawing), art) < 1


def test_what_shows_through_the_seam_between_two_shapes_is_dropped():
    drawing = traced(
        drawn(
            '<rect width="200" height="200" fill="#8767ac"/><circle r="150" fill="#eb2027"/>'
            '<circle r="165.1" fill="none" stroke="#f19020" stroke-width="30"/>'
        )
    )
    assert len(drawing.shapes) == 3


def test_compressed_shading_is_not_forced_into_few_colours():
    balls = "".join(
        f'<radialGradient id="g{i}" fx=".3" fy=".2"><stop stop-color="#fff"/><stop offset="1" stop-color="{color}"/>'
        f'</radialGradient><ellipse cx="{15 + 30 * i}" cy="25" rx="13" ry="20" fill="url(#g{i})"/>'
        for i, color in enumerate(COLORS[:4])
    )
    art = drawn(balls, (120, 50))
    assert difference(shown(traced(compressed(art), preset="illustration")), art) < 6.5


def test_grey_lines_take_no_tint_from_the_rest_of_a_compressed_picture():
    grid = "".join(f"M{20 + 9.3 * i} 80l{i - 8} 100M20 {80 + 6.2 * i}h160" for i in range(17))
    art = drawn(
        '<path d="M0 0h100v50H0z" fill="#b7f8ff"/><path d="M100 0h100v50H100z" fill="#d6c295"/>'
        f'<path d="{grid}" stroke="#bbb" stroke-width="1.5"/><circle cx="70" cy="120" r="5"/>'
    )
    assert np.ptp(shown(traced(compressed(art, 75)))[70:, :, :3], axis=2).max() <= 6
