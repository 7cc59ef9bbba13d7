"""Digests of Inkreel's own code, which tell whether something that it compiled or computed earlier is still good.

Comments, docstrings and blank lines don't count. The source is read with regular expressions, because `ast` and
`tokenize` give different results on different Python versions and take far longer than a command's start can spare.
"""

import os
import re
from functools import cache
from pathlib import Path
from typing import NamedTuple

from blake3 import blake3

LIBRARIES = "inkreel.actors.lib"

# The folder that holds the `inkreel` package. Paths are plain strings here, since `pathlib` would double the time.
_ROOT = str(Path(__file__).parents[4])
_COMMENT_OR_STRING = re.compile(
    r"(#[^\n]*"
    r'|"""[^"\\]*(?:(?:\\.|"(?!""))[^"\\]*)*"""'
    r"|'''[^'\\]*(?:(?:\\.|'(?!''))[^'\\]*)*'''"
    r'|"[^"\\]*(?:\\.[^"\\]*)*"'
    r"|'[^'\\]*(?:\\.[^'\\]*)*')",
    re.DOTALL,
)
_IMPORTED = re.compile(r"import\b *(\([^)]*\)|[^\n;]*)")
_FROM = re.compile(r"\bfrom\b *([\w.]+) +$")


class Code(NamedTuple):
    """A module's source without its comments, docstrings and blank lines."""

    statements: str  # each string literal is left as one quote mark
    literals: list[str]


def source_digest(*modules: str, within: str = LIBRARIES) -> str:
    """A digest of the named modules, and of all that they import from the package `within`, directly or not.

    Naming a package stands for every module in it.
    """
    reached = files_reached(*modules, within=within)
    return blake3(b"".join(map(_module_digest, reached))).hexdigest(8)


def files_reached(*modules: str, within: str = LIBRARIES) -> dict[str, str]:
    """The modules that `source_digest` covers, in order of name, and the file of each."""
    reached = {module for name in modules for module in _modules_in(name)}
    waiting = list(reached)
    while waiting:
        for name in _imports(waiting.pop()):
            if name not in reached and f"{name}.".startswith(f"{within}.") and _file_of(name):
                reached.add(name)
                waiting.append(name)
    return {name: file for name in sorted(reached) if (file := _file_of(name))}


def is_module(name: str) -> bool:
    return _file_of(name) is not None


def code_of(source: str) -> Code:
    """Strips Python source of everything that can't change what it computes."""
    first, *rest = _COMMENT_OR_STRING.split(source)
    kept, literals, before = [first], [], f"\n{first}"
    depth = counted = 0
    for token, after in zip(rest[::2], rest[1::2], strict=True):
        if is_alone := after.startswith("\n") and _ends_at_line_start(before):
            depth, counted = depth + _opened("".join(kept[counted:])), len(kept)
        is_docstring = is_alone and depth == 0
        if token[0] != "#" and not is_docstring:
            kept.append('"')
            literals.append(token)
        kept.append(before := after)
    lines = map(str.rstrip, "".join(kept).split("\n"))
    return Code("\n".join(filter(None, lines)), literals)


def _opened(code: str) -> int:
    """How many more brackets the code opens than it closes."""
    count = code.count
    return count("(") + count("[") + count("{") - count(")") - count("]") - count("}")


def _ends_at_line_start(code: str) -> bool:
    code = code.rstrip(" ")
    return code.endswith("\n") and not code.endswith("\\\n")


@cache
def _file_of(module: str) -> str | None:
    path = f"{_ROOT}/{module.replace('.', '/')}"
    return next(filter(os.path.isfile, (f"{path}.py", f"{path}/__init__.py")), None)


def _is_package(module: str) -> bool:
    return (_file_of(module) or "").endswith("/__init__.py")


def _modules_in(name: str) -> list[str]:
    if (file := _file_of(name)) is None:
        raise ModuleNotFoundError(f"Inkreel has no module {name}.")
    modules = [name]
    for entry in os.listdir(file.removesuffix("__init__.py")) if _is_package(name) else ():  # noqa: PTH208
        stem = entry.removesuffix(".py")
        if stem.isidentifier() and stem != "__init__" and _file_of(f"{name}.{stem}"):
            modules += _modules_in(f"{name}.{stem}")
    return modules


@cache
def _code(module: str) -> Code:
    file = _file_of(module)
    assert file is not None
    with open(file, "rb") as source:  # noqa: PTH123
        return code_of(source.read().decode())


@cache
def _module_digest(module: str) -> bytes:
    code = _code(module)
    return blake3("\0".join([module, code.statements, *code.literals]).encode()).digest()


@cache
def _imports(module: str) -> set[str]:
    """Every name in the module's import statements that could be a module, wherever in it they stand."""
    statements, found = _code(module).statements.replace("\\\n", " "), set[str]()
    package = module if _is_package(module) else module.rpartition(".")[0]
    for match in _IMPORTED.finditer(statements):
        names = [words[0] for item in match[1].strip("()").split(",") if (words := item.split())]
        line_start = statements.rfind("\n", 0, match.start()) + 1
        if origin := _FROM.search(statements[line_start : match.start()]):
            base = _absolute(origin[1], package)
            found.add(base)
            if _is_package(base):
                found.update(f"{base}.{name}" for name in names)
        else:  # `import a.b` also gives access to whatever `a` defines
            found.update(name.rsplit(".", cut)[0] for name in names for cut in range(name.count(".") + 1))
    return found


def _absolute(name: str, package: str) -> str:
    rest = name.lstrip(".")
    dots = len(name) - len(rest)
    return f"{package.rsplit('.', dots - 1)[0]}.{rest}".rstrip(".") if dots else name
