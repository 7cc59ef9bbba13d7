import pytest

from inkreel.actors.outputs.video import rendered_size
from inkreel.schemas.errors import InkreelError
from inkreel.schemas.options import Options


@pytest.mark.parametrize(
    ("traced", "size", "rendered"),
    [
        ((161, 121), None, (162, 122)),
        ((20_000, 10_000), None, (8192, 4096)),
        ((640, 360), "1000px", (1000, 562)),
        ((640, 360), "4K", (3840, 2160)),
        ((640, 360), "480p", (854, 480)),
        ((500, 375), "1080p", (1440, 1080)),
        ((360, 640), "1080p", (1080, 1920)),
        ((360, 640), "1920x1080", (608, 1080)),
        ((5000, 1), (100, 100), (100, 2)),
    ],
)
def test_size_keeps_the_shape_within_what_was_asked(traced, size, rendered):
    assert rendered_size(traced, Options.of(format="mp4", size=size).writing) == rendered


@pytest.mark.parametrize("named", [{"size": "9000"}, {"size": "big"}, {"size": "0x5"}, {"size": 99, "format": "svg"}])
def test_a_size_that_cannot_be_had_is_refused(named):
    with pytest.raises(InkreelError, match="invalid"):
        Options.of(**{"format": "mp4"} | named)
