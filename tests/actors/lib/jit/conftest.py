import shutil
from pathlib import Path

import pytest

from inkreel.actors.lib.jit import digests


@pytest.fixture
def copy(tmp_path):
    """A small installation of its own, with only `jit` in its libraries."""
    root, original = tmp_path / "inkreel", Path(digests.__file__).parents[3]
    for folder in ("actors/lib/jit", "schemas", "eventlog"):
        shutil.copytree(original / folder, root / folder, ignore=shutil.ignore_patterns("__pycache__"))
    (root / "actors/lib/jit/ahead/kernels.jsonl").write_text("")
    for folder in ("", "actors", "actors/lib", "actors/lib/one", "actors/lib/two"):
        (root / folder).mkdir(exist_ok=True)
        (root / folder / "__init__.py").touch()
    return root / "actors" / "lib"
