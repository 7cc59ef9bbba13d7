"""How quickly the page answers, in a real Chromium. Times end with the frame that shows the change."""

import shutil
import statistics
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from typing import TYPE_CHECKING

from inkreel.ops.bench.bench import Bench, milliseconds, require
from inkreel.ops.bench.bridge import Caller
from inkreel.ops.bench.figures import Figure, percentile
from inkreel.ops.client import Client
from inkreel.schemas.host import BridgeOptions

if TYPE_CHECKING:
    from playwright.sync_api import Page

_TASKS = 10_000
_EVENTS = 40

_HELPERS = """
window.painted = () => new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
window.once = (holds) => new Promise((resolve) => {
  const observer = new MutationObserver(() => holds() && (observer.disconnect(), resolve()));
  observer.observe(document.body, { subtree: true, attributes: true, childList: true });
});
"""
_CHANGE_DETAIL = """async (value) => {
  const [stage, slider] = [".studio .compare", "[name=detail]"].map((name) => document.querySelector(name));
  const [began, old] = [performance.now(), stage.querySelector(".after img")];
  Object.assign(slider, { step: "any", value }).dispatchEvent(new Event("input", { bubbles: true }));
  await once(() => stage.querySelector(".after img") !== old);
  await painted();
  return performance.now() - began;
}"""
# Rows change inside an animation frame, so the next task runs once that frame has been painted.
_AWAIT_STATUS = """([id, status]) => {
  window.seenAt = once(() => document.querySelector(`[data-task="${id}"]`)?.dataset.status === status)
    .then(() => new Promise((resolve) => setTimeout(() => resolve(Date.now()))));
}"""
_SCROLL = """async (frames) => {
  const [list, gaps] = [document.querySelector(".task-list"), []];
  for (let last = await new Promise(requestAnimationFrame); gaps.length < frames; ) {
    list.scrollTop += 150;
    const now = await new Promise(requestAnimationFrame);
    gaps.push(now - last);
    last = now;
  }
  return gaps;
}"""


def preview(bench: Bench) -> Iterator[Figure]:
    """From a change of settings in the page to the new trace of a 1 MP picture on screen."""
    with _opened(bench) as (_, tab):
        yield from _previews(bench, tab)


def panel(bench: Bench) -> Iterator[Figure]:
    """The task panel with 10,000 tasks: opening it, an event's way to the screen, and scrolling."""
    with _opened(bench) as (client, tab):
        yield from _panel(client, tab)


@contextmanager
def _opened(bench: Bench) -> Iterator[tuple[Client, "Page"]]:
    chromium = shutil.which("chromium") or shutil.which("google-chrome")
    require("Chromium and Playwright", chromium and find_spec("playwright"), "Install Chromium, and `playwright`.")
    from playwright.sync_api import sync_playwright

    with bench.host(bridge=BridgeOptions()) as client, sync_playwright() as playwright:
        caller, tab = Caller(client), playwright.chromium.launch(executable_path=chromium).new_page()
        tab.add_init_script(_HELPERS)
        tab.goto(f"{caller.url}/?token={caller.token}#studio")
        tab.wait_for_selector("body[data-ready]")
        yield client, tab


def _previews(bench: Bench, tab: "Page") -> Iterator[Figure]:
    generated = {
        "flat art": bench.inputs.picture((1000, 1000)),
        "a photo": bench.inputs.picture((1000, 1000), "natural"),
    }
    for name, path in ({path.name: path for path in bench.media} or generated).items():
        tab.set_input_files("input[type=file]", path)
        tab.wait_for_selector(".studio .both[aria-busy=false]")
        times = []
        for run in range(bench.runs + 1):
            tab.wait_for_timeout(100)  # as between two clicks
            times.append(tab.evaluate(_CHANGE_DETAIL, 0.5 + (run + 1) / 1000))
        yield Figure(f"preview of {name} after a change", statistics.median(times[1:]), "ms", at_most=250)
        tab.get_by_role("button", name=f"Remove {path.name}").click()


def _panel(client: Client, tab: "Page") -> Iterator[Figure]:
    client.pause_queue()
    ids = [task.id for task in [client.submit("waiting", label=f"picture {n}.png") for n in range(_TASKS)]]

    def load() -> None:
        tab.reload()
        tab.wait_for_selector(f'.task[aria-setsize="{_TASKS}"]')

    yield Figure(f"opening the page with {_TASKS:,} tasks", milliseconds(load), "ms")
    delays = []
    for number in range(_EVENTS):
        status = "queued" if number % 2 else "paused"
        tab.evaluate(_AWAIT_STATUS, [ids[0], status])
        task = client.resume(ids[0]) if number % 2 else client.pause(ids[0])
        delays.append(tab.evaluate("seenAt") - 1000 * task.updated_at)  # which is read just before the commit
    yield Figure("an event on screen among them, median", statistics.median(delays), "ms")
    yield Figure("  95th percentile", percentile(delays, 95), "ms", at_most=100)
    devtools = tab.context.new_cdp_session(tab)
    devtools.send("Performance.enable", {"timeDomain": "threadTicks"})
    tab.evaluate(f"void (window.gaps = ({_SCROLL})(180))")
    for task_id in ids[-30:]:
        client.pause(task_id)
        tab.wait_for_timeout(80)
    gaps = tab.evaluate("gaps")
    yield Figure("a frame while they scroll and change, median", statistics.median(gaps), "ms")
    yield Figure("  95th percentile", percentile(gaps, 95), "ms", at_most=34)
    metrics = {one["name"]: one["value"] for one in devtools.send("Performance.getMetrics")["metrics"]}
    yield Figure("  the page's CPU time for each", 1000 * metrics["TaskDuration"] / len(gaps), "ms")
