import io
import json
import zipfile
from fractions import Fraction

import pytest
from msgspec.structs import replace

from inkreel.actors.lib.composition.bundle import Bundle, write_bundle
from inkreel.actors.lib.composition.model import Pose, Rig, ShapeTracks, Span, constant
from inkreel.actors.lib.composition.stored import MARK, VERSION, body_of, pack, unpack
from inkreel.schemas.errors import InkreelError
from tests.compositions import animation_of, everything, looped, track


def with_sprite(**fields):
    return replace(everything(), sprites=(replace(everything().sprites[1], **fields),))


def test_equal_compositions_are_stored_as_the_same_bytes():
    assert pack(with_sprite(spans=(Span(0, 2),))) == pack(with_sprite(spans=(Span(0.0, 2.0),)))


def test_a_composition_comes_back_as_it_was():
    assert unpack(pack(loop := looped(everything(), 20))) == loop


FAULTS = {
    "a missing rig": with_sprite(rig=2),
    "a rig that moves itself": replace(everything(), rigs=(Rig("a", Pose(), 0), Rig("b", Pose()))),
    "overlapping spans": with_sprite(spans=(Span(0, 3), Span(2, 4))),
    "falling times": with_sprite(opacity=track((2, 1), (1, 0))),
    "a short value": with_sprite(pose=Pose(scale=constant(2))),
    "not a number": with_sprite(pose=Pose(x=constant(float("nan")))),
    "a missing shape": with_sprite(shape_tracks=(ShapeTracks(1),)),
    "a trimmed fill": with_sprite(shape_tracks=(ShapeTracks(0, trim_end=constant(0.5)),)),
    "a rectangle's nodes": with_sprite(shape_tracks=(ShapeTracks(0, nodes=constant(1, 2)),)),
    "markup in a name": with_sprite(name='a"><script>'),
    "an endless loop": looped(everything(), 10**9),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_what_a_writer_could_not_write_is_refused(fault):
    with pytest.raises(InkreelError, match="damaged"):
        unpack(MARK + bytes([VERSION]) + body_of(FAULTS[fault]))


def test_a_later_version_is_named():
    with pytest.raises(InkreelError, match="version 9"):
        unpack(MARK + b"\x09" + pack(everything())[4:])


@pytest.mark.parametrize("shots", [[(0, 7)], [(3, 3)], [(0, 4), (3, 6)]])
def test_a_bundle_whose_shots_do_not_fit_its_frames_is_refused(shots):
    write_bundle(whole := io.BytesIO(), animation_of(everything()), start=Fraction(0), has_alpha=True, m4a=None)
    manifest = json.loads(zipfile.ZipFile(whole).read("manifest.json"))
    manifest["shots"] = [manifest["shots"][0] | {"first": first, "end": end} for first, end in shots]
    with zipfile.ZipFile(changed := io.BytesIO(), "w") as archive:
        archive.writestr("manifest.json", json.dumps(manifest))
    with pytest.raises(InkreelError, match="shots"):
        Bundle(changed)
