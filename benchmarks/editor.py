"""From a change in an exercise's form to its preview, in Chromium, on 2,000 rows: idle, and while a class submits.

The time runs from the input event until the preview's HTML is replaced, so it includes the delay after typing. The
browser and the learners' clients share the machine's cores with the site.
"""

import random
import statistics
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import count

from playwright.sync_api import Page, sync_playwright

from benchmarks.results import Row, format_durations, get_percentile
from benchmarks.rush import SUBMISSIONS_PER_SECOND, sign_in_learners, submit_at
from benchmarks.sites import BUNDLED_LEARNER_COUNT, PASSWORD, BenchmarkContext, BenchmarkSite
from tests.support.browser import sign_in
from tests.support.programs import require_program

ROW_COUNT = 2000
ROUND_COUNT = 15
GOAL_SECONDS = 0.5
TIME_CHANGE = """async ([selector, value]) => {
  const control = document.querySelector(selector);
  const replaced = new Promise((resolve) =>
    new MutationObserver(resolve).observe(document.querySelector("[data-result]"), { childList: true }));
  const start = performance.now();
  if (control.matches("select")) control.selectedIndex = (control.selectedIndex + 1) % value;
  else control.value = value;
  control.dispatchEvent(new Event(control.matches("select") ? "change" : "input", { bubbles: true }));
  await replaced;
  return (performance.now() - start) / 1000;
}"""
_rounds = count(1)


def time_changes(page: Page) -> dict[str, float]:
    """Each value is new, so that no question comes from the cache but the reworded one."""
    number = next(_rounds)
    changes = {
        "the prompt": ('[id$="/prompt"]', f"Give the rate ratio, version {number}."),
        "the quantity": ('[id$="/number/step"]', str(1 + number / 100)),
        "the model": ('[id$="/fit/formula"]', f"y ~ x + I(z^2 / {number + 1}) + I(x * z > {number / 100}) + group"),
        "the variant": ("[data-stepper] select", 201),
    }
    return {name: page.evaluate(TIME_CHANGE, list(change)) for name, change in changes.items()}


def build_rows(label: str, rounds: list[dict[str, float]]) -> Iterator[Row]:
    for name in rounds[0]:
        times = [times_by_change[name] for times_by_change in rounds]
        median = statistics.median(times)
        goal = {f"median under {GOAL_SECONDS} s": median < GOAL_SECONDS}
        yield Row(
            f"{label}, changing {name}: median / slowest of {len(times)}", format_durations([median, max(times)]), goal
        )


def measure_under_load(site: BenchmarkSite, page: Page, learner_count: int) -> Iterator[Row]:
    clients, url = sign_in_learners(site, learner_count), site.call_function("bundled.create_assignment")
    start, seconds = time.time() + 1, len(clients) / SUBMISSIONS_PER_SECOND
    with ThreadPoolExecutor(len(clients)) as executor:
        futures = [executor.submit(submit_at, client, start + random.uniform(0, seconds), url) for client in clients]
        time.sleep(1)
        rounds = [time_changes(page)]
        while not all(future.done() for future in futures):
            rounds.append(time_changes(page))
    yield from build_rows(f"while {len(clients)} learners submit code", rounds)
    outcomes = [future.result() for future in futures]
    acknowledged = get_percentile([outcome.acknowledged_seconds for outcome in outcomes], 95)
    error_count = sum(outcome.is_error for outcome in outcomes)
    yield Row(
        "their answers acknowledged: 95%", format_durations([acknowledged]), {"95% in 0.5 s": acknowledged <= 0.5}
    )
    yield Row("their errors", str(error_count), {"none": error_count == 0})


def run_benchmark(context: BenchmarkContext) -> Iterator[Row]:
    with context.open_site() as site, sync_playwright() as playwright:
        path = site.call_function("editor.create_draft", ROW_COUNT, PASSWORD)
        site.serve_instrumented()
        page = playwright.chromium.launch(executable_path=require_program("chromium")).new_page()
        sign_in(page, site.url, "author", PASSWORD)
        started = time.monotonic()
        page.goto(site.url + path)
        page.wait_for_selector("[data-key]", timeout=120_000)
        yield Row("the first preview, with starting its process", format_durations([time.monotonic() - started]))
        page.click("#entry-models-fit")
        page.wait_for_selector('[id$="/fit/formula-response"]')
        yield from build_rows("idle", [time_changes(page) for _ in range(ROUND_COUNT)])
        yield from measure_under_load(site, page, context.scale_count(BUNDLED_LEARNER_COUNT - 1))
