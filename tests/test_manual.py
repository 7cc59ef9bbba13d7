"""The manual's links lead somewhere, and its commands exist."""

import re
from pathlib import Path

import click
import pytest

from inkreel.ops.cli import ops

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").rglob("*.md"))]
CODE_BLOCK = re.compile(r"^```.*?^```", re.MULTILINE | re.DOTALL)


def prose_of(page):
    return CODE_BLOCK.sub("", page.read_text())


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", prose_of(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links_of(page):
    """Each local link's file, and its anchor if it has one."""
    for link in re.findall(r"\]\((?!https?:)([^)]+)\)", prose_of(page)):
        name, _, anchor = link.partition("#")
        yield (page.parent / name).resolve() if name else page, anchor


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_every_link_leads_to_a_file_and_a_heading(page):
    broken = [
        (to, anchor) for to, anchor in links_of(page) if not to.exists() or (anchor and anchor not in anchors_of(to))
    ]
    assert not broken


def test_every_page_and_picture_is_linked():
    linked = {to for page in PAGES for to, _ in links_of(page) if to != page}
    assert {*PAGES[1:], *(ROOT / "docs" / "images").iterdir()} - linked == set()


def test_every_command_has_the_options_that_the_manual_gives_it():
    text = "\n".join(page.read_text() for page in PAGES[:1] + PAGES[2:]).replace("\\\n", "")
    lines = re.findall(r"(?:^|`|\$\(|\| )ops ([a-z][^`#)\n]*)", text, re.MULTILINE)
    assert len(lines) > 100
    for line in lines:
        command, words, context = ops, re.findall(r"[^\s\[\]=|]+", line), click.Context(ops)
        while isinstance(command, click.Group) and words:
            assert words[0] in command.list_commands(context), line
            command = command.get_command(context, words.pop(0))
        known = {name for param in command.get_params(context) for name in (*param.opts, *param.secondary_opts)}
        assert {word for word in words if re.fullmatch(r"--?[a-z][a-z-]*", word)} <= known, line
