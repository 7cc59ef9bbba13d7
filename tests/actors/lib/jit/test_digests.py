"""A digest changes with whatever code can change a result, and with nothing else."""

import ast
import importlib
from pathlib import Path

import pytest
from numba.core.dispatcher import Dispatcher

from inkreel.actors.lib.jit.digests import LIBRARIES, code_of, files_reached
from tests.actors.lib.jit.running import run

SOURCE = '''"""About the module."""

LIMIT = 3  # it's "three"
NAMES = {
    "a":
    """# not a comment"""
}


def twice(value):
    """About the function,

    at length."""
    # Why.
    return 2 * value
'''


@pytest.mark.parametrize(
    ("old", "new"),
    [("About", "On"), ('  # it\'s "three"', ""), ("    # Why.\n", "\n\n"), ('"""About the module."""\n', "")],
)
def test_rewording_changes_nothing(old, new):
    assert old in SOURCE and code_of(SOURCE.replace(old, new)) == code_of(SOURCE)


@pytest.mark.parametrize(("old", "new"), [("= 3", "= 4"), ("not a", "no"), ('"a"', '"b"'), ("    return", "return")])
def test_code_and_strings_count(old, new):
    assert code_of(SOURCE.replace(old, new)) != code_of(SOURCE)


def without_docstrings(tree):
    for node in ast.walk(tree):
        if isinstance(getattr(node, "body", None), list):
            node.body = [
                each for each in node.body if not (isinstance(each, ast.Expr) and isinstance(each.value, ast.Constant))
            ]
    return tree


def test_the_libraries_are_read_as_python_reads_them():
    for module, file in files_reached(LIBRARIES).items():
        source = Path(file).read_text()
        statements, literals = code_of(source)
        first, *rest = statements.split('"')
        stripped = first + "".join(literal + code for literal, code in zip(literals, rest, strict=True))
        tree = without_docstrings(ast.parse(source))
        if all(getattr(node, "body", True) for node in ast.walk(tree) if node is not tree):  # none is only a docstring
            assert ast.dump(without_docstrings(ast.parse(stripped))) == ast.dump(tree), module
        imported = {node.module for node in ast.walk(tree) if isinstance(node, ast.ImportFrom)}
        assert {name for name in imported if name.startswith(LIBRARIES)} <= set(files_reached(module)), module


def test_kernels_read_no_constant_from_outside_the_libraries():
    """Their digest doesn't cover it, so a change to it would leave stale machine code in the cache."""
    kernels = 0
    for module, file in files_reached(LIBRARIES).items():
        outside = {
            alias.asname or alias.name
            for node in ast.walk(ast.parse(Path(file).read_text()))
            if isinstance(node, ast.ImportFrom) and node.module.startswith("inkreel") and LIBRARIES not in node.module
            for alias in node.names
        }
        for each in vars(importlib.import_module(module)).values():
            if isinstance(each, Dispatcher) and each.py_func.__module__ == module:
                assert not outside & set(each.py_func.__code__.co_names), each
                kernels += 1
    assert kernels > 100


def test_every_way_of_importing_is_followed(copy):
    (copy / "two/__init__.py").write_text("from .exported import VALUE\n")
    (copy / "one/start.py").write_text(f"""
from . import sibling
from .near import (a,  # )
    b)
from ..two import VALUE, named as other
import os, {LIBRARIES}.two.dotted as dotted
from {LIBRARIES}.two \\
    import wrapped
TEXT = "from . import unused"
def later():
    if TEXT: from {LIBRARIES}.two.lazy import c
""")
    wanted = ["one.sibling", "one.near", "two.exported", "two.named", "two.dotted", "two.wrapped", "two.lazy"]
    for name in (*wanted, "one.unused"):
        (copy / f"{name.replace('.', '/')}.py").touch()
    reached = run(copy, f"from {LIBRARIES}.jit.digests import *; print(*files_reached('{LIBRARIES}.one.start'))")
    assert {name.removeprefix(f"{LIBRARIES}.") for name in reached.split()} == {
        *wanted,
        *(LIBRARIES, "one", "two", "one.start"),
    }


def test_a_remembered_digest_follows_edits_and_new_modules(copy):
    code = f"""
from {LIBRARIES}.jit import digests, remembered
remembered._SETTLED_BEFORE_NS = 1 << 62
print(remembered.remembered_digest("{LIBRARIES}.one"), digests._code.cache_info().misses > 0)
"""
    (copy / "one/a.py").write_text("A = 1\n")
    first, was_read = run(copy, code).split()
    assert was_read == "True" and run(copy, code) == f"{first} False"
    (copy / "one/a.py").write_text("A = 2\n")
    edited = run(copy, code).split()[0]
    (copy / "one/b.py").write_text("B = 1\n")
    assert len({first, edited, run(copy, code).split()[0]}) == 3


def test_a_kernel_is_compiled_again_only_for_new_code_or_for_bounds_checks(copy):
    kernel = f"from {LIBRARIES}.jit.compiled import kernel\nfrom ..two import STEP\n@kernel\ndef read(row):\n"
    code = f"""
import numpy
from unittest.mock import patch
from {LIBRARIES}.one.read import read
try:
    with patch.object(read, "build", wraps=read.build) as build:
        print(read(numpy.arange(9)[:2]), build.call_count)
except IndexError:
    print("caught")
"""
    (copy / "two/__init__.py").write_text("STEP = 1\n")
    (copy / "one/read.py").write_text(kernel + "    return row[STEP + 1]\n")
    assert run(copy, code) == "2 1"
    (copy / "one/read.py").write_text(kernel + '    """Reads past the end."""\n    return row[STEP + 1]\n')
    assert run(copy, code) == "2 0"
    assert run(copy, code, NUMBA_BOUNDSCHECK="1") == "caught"
    (copy / "two/__init__.py").write_text("STEP = 2\n")
    assert run(copy, code) == "3 1"
