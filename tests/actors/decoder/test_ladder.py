from hypothesis import given, settings
from hypothesis import strategies as st

from inkreel.actors.decoder.ladder import LAST_RUNG, best_lift, first_fit, lowered
from inkreel.schemas.fields import checked
from inkreel.schemas.jobs import Trace
from inkreel.schemas.media import MediaInfo
from inkreel.schemas.settings import OutputSettings, Sampling, Tracing

MEDIA = MediaInfo(kind="clip", format="mp4", codec="h264", width=1920, height=1080, duration="9", rate="30000/1001")
SIZES = st.lists(st.integers(1, 10**6), min_size=LAST_RUNG + 1, max_size=LAST_RUNG + 1)


@settings(derandomize=True, max_examples=60, deadline=None)
@given(SIZES | SIZES.map(lambda sizes: sorted(sizes, reverse=True)), st.integers(1, 10**6))
def test_the_rung_fits_and_the_one_above_does_not(sizes, most_bytes):
    tried = []
    rung = first_fit(lambda rung: tried.append(rung) or sizes[rung], most_bytes)
    assert len(tried) == len(set(tried))
    if rung is None:
        assert sizes[-1] > most_bytes
    else:
        assert sizes[rung] <= most_bytes and (rung == 0 or sizes[rung - 1] > most_bytes)


def test_a_steady_saving_takes_few_tries():
    tried = []
    assert first_fit(lambda rung: tried.append(rung) or int(10**8 * 0.6**rung), 10**6) == 10
    assert len(tried) <= 4


def test_every_rung_is_valid_and_none_asks_for_more_than_the_user_did():
    asked = Trace("0" * 64, Sampling(crop=(0, 0, 400, 1000), max_size=500, fps="12"), Tracing(detail=1 / 3))
    assert lowered(asked, OutputSettings(), MEDIA, 0) == (asked, OutputSettings())
    rungs = [
        checked(lowered(asked, OutputSettings(), MEDIA, rung), tuple[Trace, OutputSettings])
        for rung in range(LAST_RUNG + 1)
    ]
    sides = [trace.sampling.max_size for trace, _ in rungs]
    assert sides == sorted(sides, reverse=True)
    trace, writing = rungs[-1]
    assert (sides[-1], trace.sampling.fps, trace.tracing.detail, writing.width) == (32, "2", 0, "200px")


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.floats(1.05, 1.6), st.floats(0.5, 1))
def test_a_lift_uses_nine_tenths_of_the_allowance(growth, share):
    def size_bytes(lift):
        return int(share * 10**6 * growth**lift)

    assert 0.9e6 <= size_bytes(best_lift(size_bytes, 20, size_bytes(0), 10**6)) <= 1e6
