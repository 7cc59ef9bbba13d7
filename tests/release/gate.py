"""The release gate: runs the long checks, and writes what they found. docs/internals/releasing.md describes it."""

import json
import os
import re
import subprocess
import sys
import time
from datetime import UTC, datetime
from pathlib import Path
from xml.etree import ElementTree

import click

from inkreel.ops.bench.bench import OPS
from inkreel.ops.bench.versions import machine
from tests.release.versions import ROOT, release

BROWSERS = ("chromium", "firefox", "webkit")

# Each claim holds only if all of its checks passed.
CLAIMS = {
    "No event of an old generation takes effect": ("simulator", "races"),
    "No event of a killed worker takes effect": ("simulator", "races", "soak"),
    "Outstanding work never exceeds credit": ("simulator", "races"),
    "A cancel is obeyed within its budget": ("cancel",),
    "Kills lose no task, and change no output": ("soak",),
    "The page works in Chromium, Firefox and WebKit": ("browsers",),
    "What earlier releases wrote still opens": ("fixtures",),
}
NOT_OBSERVED = (
    "Credit is checked where work is sent and where it ends. The queues in between (ZeroMQ's, the operating system's, "
    "Dask's, and a browser's message ports and sockets) can't be seen from here, and no bound on them is claimed."
)


class Gate:
    """Each check returns `passed`, and whatever else the report should hold."""

    def __init__(self, folder, worlds, kills, seed):
        self.folder, self.worlds, self.kills, self.seed = folder, worlds, kills, seed

    def simulator(self):
        settings = {"INKREEL_SIMULATIONS": str(self.worlds), "INKREEL_SEED": str(self.seed)}
        return self.pytest("simulator", "tests/simulator", **settings) | {"worlds": self.worlds, "seed": self.seed}

    def races(self):
        return self.pytest("races", "tests/recovery", "tests/actors/cluster")

    def fixtures(self):
        return self.pytest("fixtures", "tests/release/test_fixtures.py")

    def soak(self):
        code, output = self.run("soak", OPS, "soak", "--kills", self.kills, "--seed", self.seed, "--json")
        found = json.loads(output or "{}")
        return found | {"passed": code == 0 and found.get("ok") is True, "seed": self.seed}

    def cancel(self):
        code, output = self.run("cancel", OPS, "bench", "cancel", "--json")
        figures = json.loads(output)["cases"]["cancel"]["figures"] if code == 0 else []
        return {"passed": bool(figures) and all(figure["met"] for figure in figures), "figures": figures}

    def browsers(self):
        code, output = self.run("browsers", "make", "browsers")
        builds = dict(re.findall(r"\bbrowser (\w+): (.+)", output))
        return {"passed": code == 0 and builds.keys() >= set(BROWSERS), "builds": builds}

    def pytest(self, name, *paths, **environment):
        """A skipped test proves nothing, so it fails the check."""
        listing = self.folder / f"{name}.xml"
        listing.unlink(missing_ok=True)
        code, _ = self.run(name, sys.executable, "-m", "pytest", "-q", f"--junitxml={listing}", *paths, **environment)
        tests = {case.get("name"): _verdict(case) for case in _cases(listing)}
        return {"passed": code == 0 and set(tests.values()) == {"passed"}, "tests": tests}

    def run(self, name, *command, **environment):
        with (self.folder / f"{name}.log").open("w") as log:
            how = {"cwd": ROOT, "env": os.environ | environment, "stdout": subprocess.PIPE, "stderr": log}
            done = subprocess.run(list(map(str, command)), text=True, errors="replace", **how)
            log.write(done.stdout)
        return done.returncode, done.stdout


CHECKS = ("fixtures", "cancel", "simulator", "races", "browsers", "soak")


def _cases(listing):
    return ElementTree.parse(listing).iter("testcase") if listing.exists() else ()


def _verdict(case):
    return next((child.tag for child in case if child.tag in ("failure", "error", "skipped")), "passed")


def judge(checks):
    """Each claim's verdict, from the checks that ran."""
    claims = {}
    for claim, needed in CLAIMS.items():
        failed = any(name in checks and not checks[name]["passed"] for name in needed)
        claims[claim] = "failed" if failed else "passed" if checks.keys() >= set(needed) else "not checked"
    return claims


def as_markdown(report):
    lines = [f"# Release gate: {'passed' if report['passed'] else 'NOT passed'}", "", report["time"], ""]
    lines += ["| Claim | Verdict | Checks |", "| --- | --- | --- |"]
    lines += [f"| {claim} | {verdict} | {', '.join(CLAIMS[claim])} |" for claim, verdict in report["claims"].items()]
    lines += ["", report["not_observed"]]
    for title, facts in {**report["checks"], "release": report["release"], "machine": report["machine"]}.items():
        lines += ["", f"## {title.capitalize()}", "", *_bullets(facts)]
    return "\n".join(lines) + "\n"


def _bullets(facts, indent=""):
    for name, value in facts.items() if isinstance(facts, dict) else enumerate(facts, 1):
        if value and isinstance(value, dict | list):
            yield f"{indent}- {name}:"
            yield from _bullets(value, indent + "  ")
        else:
            yield f"{indent}- {name}: {value}"


@click.command()
@click.argument("names", metavar="[CHECK]...", nargs=-1, type=click.Choice(CHECKS))
@click.option("--worlds", default=2000, show_default=True, type=click.IntRange(1), help="For the simulator.")
@click.option("--kills", default=500, show_default=True, type=click.IntRange(1), help="For the soak.")
@click.option("--seed", default=0, show_default=True)
@click.option("--folder", default=ROOT / "reports" / "gate", type=click.Path(resolve_path=True, path_type=Path))
def main(names, folder, **sizes):
    """Runs the named checks, or all. The gate passes only if all ran."""
    folder.mkdir(parents=True, exist_ok=True)
    for stale in folder.glob("report.*"):
        stale.unlink()
    gate, checks = Gate(folder, **sizes), {}
    about = {"time": datetime.now(UTC).isoformat(timespec="seconds"), "release": release(), "machine": machine()}
    for name in names or CHECKS:
        click.echo(f"{name}… ", nl=False)
        began = time.monotonic()
        checks[name] = getattr(gate, name)() | {"seconds": round(time.monotonic() - began)}
        click.echo("passed" if checks[name]["passed"] else f"FAILED: see {folder / name}.log")
    claims = judge(checks)
    passed = set(claims.values()) == {"passed"}
    report = {"version": 1, "passed": passed, "claims": claims, "not_observed": NOT_OBSERVED, "checks": checks} | about
    (folder / "report.json").write_text(json.dumps(report, indent=2) + "\n")
    (folder / "report.md").write_text(as_markdown(report), encoding="utf-8")
    click.echo(f"The gate {'passed' if passed else 'did NOT pass'}. The report is {folder / 'report.md'}.")
    sys.exit(0 if passed else 1)


if __name__ == "__main__":
    main()
