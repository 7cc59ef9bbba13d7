"""Finding one's way around the command line: the list of commands, suggestions and completion."""

import re
import subprocess
import sys
from importlib.metadata import version

import click
import pytest
from click.testing import CliRunner

from inkreel.ops.cli import COMMANDS, ops
from tests.hosts import OPS


def run(*arguments):
    return CliRunner().invoke(ops, arguments, prog_name="ops")


def completions(host, line):
    """What bash would offer at the end of the line. Where it is to offer files, that is `-o default`."""
    script = f"""
        eval "$(_OPS_COMPLETE=bash_source {OPS})"
        compopt() {{ echo "$1 $2"; }}
        COMP_WORDS=("$@") COMP_CWORD=$(($# - 1))
        _ops_completion {OPS}
        for word in "${{COMPREPLY[@]}}"; do echo "$word"; done
    """
    command = ["bash", "-c", script, "bash", *line.split(" ")]
    return subprocess.run(command, env=host.env, capture_output=True, text=True, check=True).stdout.splitlines()


def test_the_help_lists_every_command_once_and_whole_with_the_everyday_ones_first():
    text = run("--help").output
    listed = re.findall(r"^  ([a-z]+) +(.*)", text, re.MULTILINE)
    assert listed == [(name, command.summary) for name, command in COMMANDS.items()]
    assert "\nEveryday:\n  trace " in text and listed[0][0] == "trace"
    assert all(ops.get_command(click.Context(ops), name).name == name for name in COMMANDS)


def test_the_version_names_the_product():
    assert run("--version").output == f"Inkreel {version('inkreel')}\n"


@pytest.mark.parametrize(
    ("word", "said"),
    [
        ("trcae", "Did you mean `ops trace`?"),
        ("CANVAS", "Did you mean `ops canvas`?"),
        ("stat", "Did you mean `ops start` or `ops status`?"),
        ("help", "Did you mean `ops --help`?"),
        ("my logo.png", "To trace it, use `ops trace 'my logo.png'`."),
        ("xyzzy", "There is no command 'xyzzy'."),
    ],
)
def test_a_mistyped_command_gets_a_suggestion(word, said, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "my logo.png").touch()
    result = run(word)
    assert result.exit_code == 2 and result.output.endswith(f"{said}\n")


def test_listing_and_completing_commands_imports_none_of_them():
    code = """if True:
        import sys, click
        from inkreel.ops.cli import ops
        context = click.Context(ops)
        assert "trace" in ops.get_help(context) and ops.shell_complete(context, "")
        print(*(name for name in sys.modules if name.startswith("inkreel.")))
    """
    assert subprocess.check_output([sys.executable, "-c", code], text=True).split() == [
        "inkreel.ops",
        "inkreel.ops.cli",
    ]


@pytest.mark.parametrize(
    ("line", "offered"),
    [
        ("ops re", ["report", "resume", "retry", "restart", "redo", "replay"]),
        ("ops trace a.png --preset l", ["logo", "lineart"]),
        ("ops trace a.png -o ", ["-o default"]),
        ("ops canvas read ", ["-o default"]),
        ("ops wait ", []),
    ],
)
def test_bash_completes_commands_choices_and_files_without_a_host(own_host, line, offered):
    assert completions(own_host, line) == offered
    assert not own_host.client.workspace.has_host()


def test_bash_completes_this_sessions_tasks_with_the_newest_first(host):
    tasks = [host.client.submit("echo", number).id for number in range(2)]
    assert completions(host, "ops retry ") == tasks[::-1]
