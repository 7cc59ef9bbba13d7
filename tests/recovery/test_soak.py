import json
import os
import subprocess

from tests.hosts import OPS


def test_a_few_kills_lose_nothing(tmp_path):
    environment = os.environ | {"TMPDIR": str(tmp_path), "OPS_WORKSPACE": str(tmp_path / "untouched")}
    command = [OPS, "soak", "--kills", "3", "--frames", "60", "--json"]
    done = subprocess.run(command, env=environment, capture_output=True)
    report = json.loads(done.stdout)
    assert (done.returncode, report["faults"], sum(report["kills"].values())) == (0, [], 3)
    assert report["kills"]["whole host"] and report["interruptions"] and report["compared"] and report["rerun_steps"]
    assert list(tmp_path.iterdir()) == []
