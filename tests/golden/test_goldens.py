from typing import get_args

import pytest

from inkreel.schemas.settings import Preset
from tests.golden.cases import CASES, FOLDER, expected, golden_of


@pytest.mark.parametrize("name", CASES)
def test_the_result_is_the_accepted_one(name):
    assert golden_of(CASES[name]()) == expected(name), "If the change is meant, run `make goldens` and look at it."


def test_every_preset_has_a_case_and_every_golden_its_case():
    assert {case.keywords.get("preset", "auto") for case in CASES.values()} == set(get_args(Preset))
    assert sorted(file.stem for file in (FOLDER / "expected").iterdir()) == sorted(CASES)
