import numpy as np
import pytest

from inkreel.schemas.errors import InkreelError
from inkreel.schemas.options import Options


@pytest.mark.parametrize(
    ("name", "given", "stored"),
    [
        ("start", 0.1, "1/10"),
        ("start", "1:05.5", "131/2"),
        ("fps", "30000/1001", "30000/1001"),
        ("at", "0, 1.5", ("0", "3/2")),
        ("at", 1.5, ("3/2",)),
        ("crop", "1,2,30,40", (1, 2, 30, 40)),
        ("palette", "#FFF, navy;ff0000 rgb(1, 2, 3) #ffffff", ("#ffffff", "#000080", "#ff0000", "#010203")),
        ("palette", [(255, 0, 0), "navy"], ("#ff0000", "#000080")),
        ("colors", np.int64(3), 3),
        ("remove_background", True, "border"),
        ("width", "80 MM", "80mm"),
        ("width", 300, "300px"),
        ("max_bytes", "1.5MB", 1_500_000),
        ("max_bytes", "2 KiB", 2048),
    ],
)
def test_loose_forms(name, given, stored):
    assert [getattr(part, name) for part in Options.of(**{name: given}) if hasattr(part, name)] == [stored]


@pytest.mark.parametrize(
    "named",
    [
        {"start": "-1"},
        {"start": "1e999999999"},
        {"fps": "1/0"},
        {"detail": float("nan")},
        {"width": "80 cubits"},
        {"width": "0mm"},
        {"palette": ""},
        {"palette": "255,128,128"},
        {"colours": 3},
    ],
)
def test_bad_settings_are_refused(named):
    with pytest.raises(InkreelError):
        Options.of(**named)


@pytest.mark.parametrize(("name", "value"), [("width", "50%"), ("crop", "1,2"), ("max_bytes", "9GB"), ("end", "0,5")])
def test_a_refusal_names_the_value_and_gives_an_example(name, value):
    with pytest.raises(InkreelError, match=f"'{value}' is not a value for `{name}`. Give .* such as"):
        Options.of(**{name: value})
