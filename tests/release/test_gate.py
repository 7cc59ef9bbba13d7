import json
import subprocess

import pytest
from click.testing import CliRunner

from inkreel.actors.lib.tracing.version import ALGORITHM
from tests.release import gate
from tests.release.versions import digest_tree


@pytest.mark.parametrize(
    ("body", "verdict"), [("pass", "passed"), ("assert 0", "failure"), ("__import__('pytest').skip()", "skipped")]
)
def test_only_tests_that_ran_and_passed_count(tmp_path, body, verdict):
    (tmp_path / "test_one.py").write_text(f"def test_one(): {body}\n")
    found = gate.Gate(tmp_path, 1, 1, 0).pytest("one", tmp_path / "test_one.py", PYTEST_DISABLE_PLUGIN_AUTOLOAD="1")
    assert found == {"passed": verdict == "passed", "tests": {"test_one": verdict}}


def test_a_claim_needs_all_of_its_checks():
    passed = {name: {"passed": True} for name in gate.CHECKS}
    assert set(gate.judge(passed).values()) == {"passed"}
    for name in gate.CHECKS:
        assert "failed" in gate.judge(passed | {name: {"passed": False}}).values()
        assert "not checked" in gate.judge({other: passed[other] for other in passed if other != name}).values()


def test_a_partial_run_reports_the_versions_and_does_not_pass(tmp_path, monkeypatch):
    monkeypatch.setattr(gate.Gate, "run", lambda *_: (0, "browser chromium: 1.2.3\nbrowser firefox: 4.5\n"))
    assert CliRunner().invoke(gate.main, ["browsers", "--folder", str(tmp_path)], catch_exceptions=False).exit_code == 1
    report = json.loads((tmp_path / "report.json").read_text())
    assert set(report["claims"].values()) == {"failed", "not checked"}  # WebKit is missing
    assert report["checks"]["browsers"]["builds"] == {"chromium": "1.2.3", "firefox": "4.5"}
    release = report["release"]
    assert (release["protocol"], release["algorithm"]) == (3, ALGORITHM)
    assert all(release["codecs"].values()) and {"av", "numba", "pyzmq"} < release["libraries"].keys()
    assert release["sha256"]["page"] in (tmp_path / "report.md").read_text()


def test_a_folders_hash_can_be_checked_with_standard_tools(tmp_path):
    (tmp_path / "ui").mkdir()
    for name in ("ui/b.js", "a.js", "ui.js"):
        (tmp_path / name).write_text(name)
    command = "find * -type f | LC_ALL=C sort | xargs sha256sum | sha256sum"
    assert subprocess.check_output(command, shell=True, cwd=tmp_path, text=True).split()[0] == digest_tree(tmp_path)
