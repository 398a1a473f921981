"""In Chromium: latency from the Submit click to the painted verdict, at 1 s intervals; and lesson transfer size."""

import random
import statistics
import time
from collections.abc import Callable, Iterator

from playwright.sync_api import Browser, Locator, Page, sync_playwright

from benchmarks import code_submissions
from benchmarks.results import Measurement, Row, build_timing_row, require_time_under
from benchmarks.sites import PASSWORD, BenchmarkContext, BenchmarkSite
from tests.support.browser import locate_exercise, sign_in
from tests.support.programs import require_program

MAX_LESSON_BYTES = 300_000
CODE_CASES = [
    ("a Python fit", "challenger/fit", "python", code_submissions.generate_python_fit, [require_time_under(0.15)]),
    ("an R fit", "challenger/fit", "r", code_submissions.generate_r_fit, [require_time_under(0.15)]),
    ("a Python plot", "challenger/curve", "python", code_submissions.generate_python_plot, []),
    ("an R plot", "challenger/curve", "r", code_submissions.generate_r_plot, []),
]
# Timed inside the page, to exclude Playwright's round trips.
VERDICT_TIMER_SCRIPT = """exercise => {
  window.outcome = new Promise((resolve) => {
    exercise.addEventListener("click", (click) => {
      const result = exercise.querySelector('[data-region="result"]');
      const observer = new MutationObserver(() => {
        const verdict = result.querySelector(".verdict:not(.is-pending)");
        if (!verdict) return;
        observer.disconnect();
        const painted = () => resolve([performance.now() - click.timeStamp, verdict.className]);
        requestAnimationFrame(() => setTimeout(painted));
      });
      observer.observe(result, { childList: true });
      setTimeout(resolve, 30000, [0, "no verdict"]);
    }, { once: true, capture: true });
  });
}"""
TRANSFER_SIZE_SCRIPT = """() => ["navigation", "resource"].flatMap((type) => performance.getEntriesByType(type))
  .filter((entry) => !entry.name.includes("codemirror")).reduce((sum, entry) => sum + entry.transferSize, 0)"""


def measure_verdict_latency(exercise: Locator, fill_answer: Callable[[], None], round_count: int) -> Measurement:
    times = []
    for _ in range(round_count):
        fill_answer()
        time.sleep(1)
        exercise.evaluate(VERDICT_TIMER_SCRIPT)
        exercise.locator("[data-submit]").click()
        milliseconds, verdict = exercise.page.evaluate("outcome")
        if "is-correct" not in verdict:
            raise SystemExit(f"A correct answer was graded {verdict}:\n{exercise.inner_text()}")
        times.append(milliseconds / 1000)
    return Measurement(statistics.median(times))


def make_code_filler(
    exercise: Locator, language: str, generate_code: Callable[[random.Random], str]
) -> Callable[[], None]:
    exercise.locator("form").scroll_into_view_if_needed()
    exercise.locator(f'[data-code-language][value="{language}"]').check()
    return lambda: exercise.locator(f'[data-language="{language}"] .cm-content').fill(generate_code(random.Random()))


def measure_verdicts(context: BenchmarkContext, page: Page) -> Iterator[Row]:
    number_exercise = locate_exercise(page, "challenger/p-29f")
    field = number_exercise.get_by_role("textbox")
    measurement = measure_verdict_latency(
        number_exercise, lambda: field.fill(f"0.9997{random.randint(50, 99)}"), context.scale_count(5)
    )
    yield build_timing_row("a typed number", [measurement])
    for name, slug, language, generate_code, goals in CODE_CASES:
        exercise, round_count = locate_exercise(page, slug), context.scale_count(9 if goals else 3)
        yield build_timing_row(
            name,
            [measure_verdict_latency(exercise, make_code_filler(exercise, language, generate_code), round_count)],
            *goals,
        )


def measure_page_sizes(chromium: Browser, site: BenchmarkSite, signed_in_page: Page) -> Iterator[Row]:
    """Each lesson is loaded with an empty cache."""
    transfer_sizes = []
    for url in site.call_function("bundled.list_lesson_urls"):
        with chromium.new_context(storage_state=signed_in_page.context.storage_state()) as context:
            page = context.new_page()
            page.goto(site.url + url, wait_until="networkidle")
            transfer_sizes.append(page.evaluate(TRANSFER_SIZE_SCRIPT))
    goal = {f"under {MAX_LESSON_BYTES // 1000} kB": max(transfer_sizes) < MAX_LESSON_BYTES}
    yield Row(
        "the heaviest lesson with its figures and fonts, without the editor",
        f"{max(transfer_sizes) / 1000:.0f} kB",
        goal,
    )


def run_benchmark(context: BenchmarkContext) -> Iterator[Row]:
    with context.open_site() as site, sync_playwright() as playwright:
        site.serve_instrumented()
        with playwright.chromium.launch(executable_path=require_program("chromium")) as chromium:
            page = chromium.new_page()
            sign_in(page, site.url, "learner0", PASSWORD)
            page.goto(f"{site.url}/c/glm/lessons/challenger/", wait_until="networkidle")
            yield from measure_verdicts(context, page)
            yield from measure_page_sizes(chromium, site, page)
