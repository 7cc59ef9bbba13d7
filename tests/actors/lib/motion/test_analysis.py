import math

import numpy as np
import pytest
from msgspec.structs import replace
from skimage import data

from inkreel.actors.lib.composition.model import Pose
from inkreel.actors.lib.composition.playing import render_at
from inkreel.actors.lib.composition.stored import pack
from inkreel.actors.lib.composition.tracks import eased, is_animated, value_at
from inkreel.actors.lib.drawing.model import Ellipse
from inkreel.actors.lib.motion import analysis
from inkreel.actors.lib.motion.analysis import find_motion
from inkreel.actors.lib.motion.footage import is_filmed
from tests.actors.lib.motion.films import FLAG, SIZE, drawn, found, moved, window_of, wrong_pixels

pytestmark = pytest.mark.timeout(600)  # the first test compiles the kernels

DISC = '<circle r="12" fill="#26b"/>'


def ease(t, count):
    return eased((0.42, 0, 0.58, 1), min(max(t / count, 0), 1))


def slide(t):
    return moved(FLAG, 30 + 100 * ease(t, 15), 60)


def assert_true_throughout(composition, body_at, times, ground="#f4f0e8", most=3):
    assert max(wrong_pixels(composition, t, body_at(t), ground) for t in times) <= most


def test_an_eased_slide_is_one_object_with_two_keyframes_and_is_right_between_frames():
    composition = found(slide, 16)
    ground, flag = composition.sprites
    assert ground.pose == Pose()
    assert len(flag.pose.x) == 2
    assert not any(map(is_animated, (flag.pose.y, flag.pose.rotation, flag.pose.scale, flag.pose.skew)))
    assert_true_throughout(composition, slide, np.arange(0, 15, 0.75))


def test_a_turn_about_a_hinge_needs_no_position():
    def swing(t):
        return moved(moved(FLAG, 30, 0), 80, 60, 12 * t)

    composition = found(swing, 20)
    pose = composition.sprites[-1].pose
    assert pose.rotation[-1].value[0] - pose.rotation[0].value[0] == pytest.approx(228, abs=1)
    assert not is_animated(pose.x) and not is_animated(pose.y)
    assert_true_throughout(composition, swing, np.arange(0, 19, 1.5))


def test_a_growing_disc_is_a_circle_that_neither_turns_nor_skews():
    disc = found(lambda t: moved(DISC, 80, 60, scale=0.5 + t / 6), 12).sprites[-1]
    assert isinstance(disc.shapes[0].geometry, Ellipse)
    assert len(disc.pose.scale) == 2
    assert disc.pose.rotation == disc.pose.skew == ()


def test_an_object_that_enters_and_passes_behind_another_is_stored_once_and_whole():
    def passing(t):
        return moved(FLAG, -10 + 5 * t, 60) + '<rect x="90" y="20" width="10" height="80" fill="#222"/>'

    composition = found(passing, 28)
    assert sum(len(sprite.shapes) for sprite in composition.sprites) == 3
    assert_true_throughout(composition, passing, range(28))


def test_an_edge_that_is_always_partly_covered_runs_straight_on_beneath_its_cover():
    def sailing(t):
        hull = '<path d="M-30-12h60l-10 24h-40z" fill="#123"/>'
        return '<rect y="80" width="160" height="40" fill="#28c"/>' + moved(hull, 60 + 2 * t, 78, 6 * math.sin(t / 3))

    composition = found(sailing, 20)
    assert sum(len(sprite.shapes) for sprite in composition.sprites) == 3
    without_boat = replace(composition, sprites=composition.sprites[:-1])
    assert wrong_pixels(without_boat, 0, '<rect y="80" width="160" height="40" fill="#28c"/>') == 0


def test_a_piece_that_the_frame_cuts_off_never_shows_its_cut():
    def panning(t):
        ridge = " ".join(f"{x},{30 + x * x % 23}" for x in range(100, -300, -7))
        return moved(f'<polygon points="-300,100 100,100 {ridge}" fill="#284"/>' + moved(FLAG, 40, 75), 6 * t, 0)

    composition = found(panning, 10)
    assert all(render_at(composition, t, SIZE)[80, 0, 0] < 100 for t in np.arange(0.5, 9))


def test_paint_order_may_change():
    def orbit(t):
        disc, flag = moved(DISC, 80 + 45 * math.cos(t * math.pi / 14), 55), moved(FLAG, 80, 60)
        return disc + flag if t < 14 else flag + disc

    composition = found(orbit, 28)
    assert sum(len(sprite.shapes) for sprite in composition.sprites) == 3
    assert max(len({span.level for span in sprite.spans}) for sprite in composition.sprites) == 2
    assert_true_throughout(composition, orbit, range(28))


def test_what_passes_behind_a_ring_shows_through_it():
    def passing(t):
        ring = '<path d="M90 30h56v60h-56zM104 44v32h28V44z" fill="#222"/>'
        return moved(DISC, 15 + 4 * t, 60) + ring

    composition = found(passing, 30)
    assert sum(len(sprite.shapes) for sprite in composition.sprites) == 3
    assert_true_throughout(composition, passing, range(30))


def test_objects_that_move_together_share_one_pose():
    def pan(t):
        return moved(moved(FLAG, -25, 0) + moved(DISC, 25, 10), 60 + 2 * t, 60, 2 * t, 1 + t / 50)

    composition = found(pan, 16)
    assert sum(each.pose != Pose() for each in (*composition.sprites, *composition.rigs)) == 1
    assert_true_throughout(composition, pan, range(16))


def test_a_fade_is_opacity_and_a_change_of_hue_is_colour():
    def changing(t):
        disc = f'<circle cx="120" cy="60" r="16" fill="rgb({20 + 15 * t},60,{220 - 15 * t})"/>'
        return f'<g opacity="{1 - t / 15}">{moved(FLAG, 40, 60)}</g>{disc}'

    sprites = found(changing, 13).sprites
    (faded,) = (sprite for sprite in sprites if sprite.opacity)
    assert value_at(faded.opacity, 6)[0] == pytest.approx(0.6, abs=0.03)
    (color,) = (tracks.color for sprite in sprites for tracks in sprite.shape_tracks)
    assert value_at(color, 6) == pytest.approx((110, 60, 130, 255), abs=3)


def test_a_shape_that_bends_is_one_path_with_keyframed_nodes():
    def bending(t):
        return f'<path d="M30 90V40Q80 {38 - 3 * t} 130 40V90L80 {80 - 2 * t}z" fill="#284"/>'

    composition = found(bending, 14)
    (nodes,) = (tracks.nodes for sprite in composition.sprites for tracks in sprite.shape_tracks)
    assert len(composition.sprites) == 2 and len(nodes) <= 3
    assert (np.ptp([key.value for key in nodes], axis=0) == 0).sum() >= 8  # four of its corners stay put
    assert_true_throughout(composition, bending, np.arange(0, 13, 1.5))


@pytest.mark.parametrize("cap", ["round", "butt"])
def test_a_line_that_draws_itself_is_a_trimmed_stroke(cap):
    def drawing(t):
        dashes = f'stroke-dasharray="{12 + 11 * t} 999" stroke-linecap="{cap}"'
        return f'<path d="M20 90C40 0 90 20 90 60S130 110 140 40" fill="none" stroke="#222" stroke-width="5" {dashes}/>'

    composition = found(drawing, 22)
    (line,) = (sprite for sprite in composition.sprites if sprite.shapes[-1].stroke)
    assert line.shapes[-1].stroke.width / composition.scale == pytest.approx(5, abs=0.2)
    assert 2 <= len(line.shape_tracks[0].trim_end) <= 4
    assert sum(span.end - span.start for span in line.spans) >= 20
    assert_true_throughout(composition, drawing, range(22), most=6)


def test_frames_that_are_held_stay_held():
    def on_threes(t):
        return moved(FLAG, 30 + 9 * (t // 3), 60)

    assert_true_throughout(found(on_threes, 18), on_threes, np.arange(0, 18, 0.5))


def test_a_long_frame_is_not_blended_into_the_next():
    frames = [drawn(moved(FLAG, 30 + 6 * step, 60)) for step in range(10)]
    composition = find_motion(window_of(frames, [0, 1, 2, 3, 4, 24, 25, 26, 27, 28, 29]), lambda: None)
    assert wrong_pixels(composition, 20, moved(FLAG, 54, 60)) == 0


def test_a_cut_stays_a_cut():
    def shots(t):
        return (
            moved(FLAG, 30 + 3 * t, 40) if t < 8 else '<rect width="160" height="120"/>' + moved(FLAG, 40 + 3 * t, 50)
        )

    composition = found(shots, 16)
    assert wrong_pixels(composition, 7.9, shots(7)) == wrong_pixels(composition, 8, shots(8)) == 0


def test_a_loop_is_stored_once_and_closes():
    def bobbing(t):
        return moved(FLAG, 80, 60 + 20 * math.sin(t * math.tau / 16))

    composition = found(bobbing, 40)
    assert composition.period == 16
    assert_true_throughout(composition, bobbing, [15.5, 16, 31.5, 39])


def test_transparency_is_kept():
    composition = found(slide, 16, ground=None)
    assert len(composition.sprites) == 1
    assert_true_throughout(composition, slide, range(16), ground=None)


def test_a_removed_background_leaves_the_objects():
    window = window_of([drawn(slide(t)) for t in range(16)], remove_background="border")
    composition = find_motion(window, lambda: None)
    assert len(composition.sprites) == 1
    assert_true_throughout(composition, slide, range(16), ground=None)


@pytest.mark.parametrize(("removal", "ground"), [("none", "#f4f0e8"), ("border", None)])
def test_a_clean_picture_full_of_edges_is_not_left_to_its_exact_flipbook(removal, ground):
    def wheel(t):
        spokes = "".join(moved('<rect x="22" y="-3" width="32" height="6" rx="3"/>', 0, 0, 40 * i) for i in range(9))
        return moved(spokes, 80, 60, 3 * t)

    composition = find_motion(window_of([drawn(wheel(t)) for t in range(10)], remove_background=removal), lambda: None)
    assert sum(len(sprite.shapes) for sprite in composition.sprites) == 9 + bool(ground)
    assert_true_throughout(composition, wheel, np.arange(0, 9, 1.5), ground)


def test_what_nothing_explains_falls_back_there_and_then_only():
    def scribbled(t):
        corners = np.random.default_rng(t).uniform((100, 70), (155, 115), (5, 2))
        scribble = f'<polygon points="{" ".join(map(str, corners.ravel()))}" fill="#222"/>' if 5 <= t < 9 else ""
        return moved(FLAG, 30 + 5 * t, 30) + scribble

    composition = found(scribbled, 16)
    brief = [sprite for sprite in composition.sprites if sprite.spans[-1].end - sprite.spans[0].start < 16]
    assert brief and len(composition.sprites) - len(brief) == 2
    assert all(5 <= span.start < span.end <= 9 for sprite in brief for span in sprite.spans)


def test_a_small_thing_is_not_left_out():
    composition = found(lambda t: slide(t) + ('<circle cx="20" cy="20" r="1.6"/>' if t == 7 else ""), 16)
    assert [render_at(composition, t, SIZE)[20, 20, 0] < 100 for t in (6, 7, 8)] == [False, True, False]


def test_a_frame_that_the_objects_get_wrong_is_the_flipbooks(monkeypatch):
    def with_the_flag_lost(source, traced, precision):
        stacks = tracked(source, traced, precision)
        return [stack[:1] if moment == 7 else stack for moment, stack in enumerate(stacks)]

    tracked = analysis.tracked
    monkeypatch.setattr(analysis, "tracked", with_the_flag_lost)
    assert_true_throughout(found(slide, 16), slide, range(16))


def test_more_tolerance_gives_fewer_keyframes():
    def wandering(t):
        return moved(FLAG, 30 + 3 * t + 0.4 * math.sin(t), 60 + 0.4 * math.cos(0.7 * t))

    fine, coarse = (found(wandering, 30, tolerance=tolerance).sprites[-1].pose for tolerance in (1, 6))
    assert len(coarse.x + coarse.y) < len(fine.x + fine.y) / 2


def test_the_result_is_the_same_every_time():
    assert pack(found(slide, 16)) == pack(found(slide, 16))


def test_a_cancel_gets_through_at_every_stage():
    window, calls = window_of([drawn(slide(t)) for t in range(8)]), []
    find_motion(window, lambda: calls.append(1))
    for last in range(0, len(calls), len(calls) // 6):
        with pytest.raises(IndexError, match="pop from empty list"):
            find_motion(window, calls[:last].pop)


def test_progress_rises_in_small_steps():
    find_motion(window_of([drawn(slide(t)) for t in range(16)]), lambda: None, progress=(shares := [0]).append)
    assert 0 <= np.diff([*shares, 1]).min() <= np.diff([*shares, 1]).max() < 0.3


def dots(count):
    return "".join(f'<circle cx="{8 + 8 * (i % 18)}" cy="{8 + 8 * (i // 18)}" r="2.5"/>' for i in range(count))


def test_many_things_that_move_as_one_are_objects():
    assert len(found(lambda t: moved(dots(60), t, 0), 6).sprites) == 2


def redrawn(t):
    corners = np.random.default_rng(t).uniform(0, 28, (20, 6, 2)) + [[(32 * (i % 5), 30 * (i // 5))] for i in range(20)]
    return "".join(f'<polygon points="{" ".join(map(str, each.ravel()))}"/>' for each in corners)


@pytest.mark.parametrize(("body_at", "count"), [(redrawn, 8), (lambda t: moved(dots(230), t / 2, 0), 48)])
def test_what_would_not_get_smaller_or_would_take_too_long_is_not_searched(body_at, count, monkeypatch):
    monkeypatch.setattr(analysis, "tracked", lambda *_: pytest.fail("it was searched"))
    assert find_motion(window_of([drawn(body_at(t)) for t in range(count)]), lambda: None) is None


def test_footage_is_left_to_the_flipbook():
    photograph = np.dstack([data.astronaut(), np.full((512, 512), 255, np.uint8)])
    assert is_filmed(photograph) and not is_filmed(drawn(slide(0)))
    assert find_motion(window_of([photograph]), lambda: None) is None


@pytest.mark.parametrize("settings", [{"colors": 2}, {"layering": "cutout"}])
def test_settings_that_change_the_look_keep_the_flipbook(settings):
    assert find_motion(window_of([drawn(slide(t)) for t in range(8)], **settings), lambda: None) is None


@pytest.mark.parametrize("ground", ["#fff", None])
def test_an_empty_clip_has_nothing_to_find(ground):
    assert find_motion(window_of([drawn("", ground)] * 3), lambda: None) is None
