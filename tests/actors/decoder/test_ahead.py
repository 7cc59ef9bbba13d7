import threading

import pytest

from inkreel.actors.decoder.ahead import read_ahead
from inkreel.actors.worker.work import Canceled


def test_it_keeps_the_order_and_raises_in_turn():
    def items():
        yield from (0, 1, 2)
        raise Canceled

    ahead = read_ahead(items())
    assert [next(ahead) for _ in range(3)] == [0, 1, 2]
    with pytest.raises(Canceled):
        next(ahead)


def test_closing_waits_for_the_one_item_that_is_being_drawn():
    drawn, used = [], threading.Event()

    def items():
        for number in range(9):
            drawn.append(number)
            yield number
            used.wait()

    ahead = read_ahead(items())
    assert (next(ahead), drawn) == (0, [0])
    used.set()
    ahead.close()
    assert drawn == [0, 1]
