import ast
import re
import sys
import tomllib
from importlib.metadata import packages_distributions

from tests.release.versions import ROOT

STANDARD = sys.stdlib_module_names | {"_typeshed"}  # which only type checkers import


def imported_by(folder):
    for path in folder.rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                yield from (alias.name.partition(".")[0] for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and not node.level:
                yield node.module.partition(".")[0]


def project_name(requirement):
    return re.match(r"[\w.-]+", requirement)[0].lower().replace("_", "-")


def test_every_imported_library_is_declared_and_not_left_to_another_to_bring_along():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    extras = [one for extra, listed in project["optional-dependencies"].items() if extra != "dev" for one in listed]
    declared = set(map(project_name, project["dependencies"] + extras))
    modules = {name for folder in (ROOT / ".src/inkreel").iterdir() for name in imported_by(folder)}
    providers = packages_distributions()
    undeclared = {
        module
        for module in modules - STANDARD
        if not declared.intersection(map(project_name, providers.get(module, [module])))
    }
    assert undeclared == set()
