"""Course authoring over HTTP, one run each: from the click to the result page. Memory is the grader's.

A course has 1 / 10 / 100 lessons of three typed exercises in five variants. A CSV has 50 / 200 / 2,000 rows.
"""

import io
import json
import time
import zipfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from benchmarks.fits import generate_crab_data
from benchmarks.resources import track_peak_memory
from benchmarks.results import Measurement, NamedMeasurement, Row, build_rows_by_size
from benchmarks.sites import BenchmarkContext, BenchmarkSite
from benchmarks.web_client import MeasuringClient, Page

LESSON_COUNTS = [1, 10, 100]
ROW_COUNTS = [50, 200, 2000]
QUANTITIES = {
    "slope": {"coefficient": "weight"},
    "ratio": {"ratio": "weight"},
    "double": {"ratio": "weight", "step": 2},
}


@dataclass(frozen=True)
class Author:
    site: BenchmarkSite
    client: MeasuringClient

    def measure_until_outcome(self, click: Callable[[], Page], outcome: str) -> tuple[Page, Measurement]:
        """Poll like the page, but at a shorter interval for better time resolution."""
        with track_peak_memory(self.site.grading_site.get_child_process("grader")) as peak:
            started = time.perf_counter()
            url = click().url
            while "HX-Refresh" not in self.client.open_url(url, HX_Request="true").headers:
                if time.perf_counter() - started > 600:
                    raise SystemExit(f"{url} did not finish within 600 s.")
                time.sleep(0.05)
            page = self.client.open_url(url)
            seconds = time.perf_counter() - started
        return page.assert_contains(f"<h1>{outcome}</h1>"), Measurement(seconds, peak.mib)

    def measure_revision(self, name: str, propose: Callable[[], Page]) -> Iterator[NamedMeasurement]:
        page, check_measurement = self.measure_until_outcome(propose, "Ready to publish")
        yield f"{name}: checked", check_measurement, []
        _, publish_measurement = self.measure_until_outcome(
            lambda: self.client.submit(page, {"decision": "publish"}), "Published"
        )
        yield f"{name}: published", publish_measurement, []


def generate_crab_csv(row_count: int) -> bytes:
    return generate_crab_data(row_count).round(3).to_csv(index=False).encode()


def build_course_zip(lesson_count: int) -> bytes:
    names = [f"lesson-{number}" for number in range(lesson_count)]
    variants = {"count": 2, "data": "resample"}
    exercises = [
        {"id": name, "prompt": "Answer.", "number": {"model": "fit", **quantity}, "variants": variants}
        for name, quantity in QUANTITIES.items()
    ]
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.writestr("course.yaml", json.dumps({"format": 1, "id": "folder", "title": "Folder", "lessons": names}))
        for name in names:
            models = {"fit": {"data": f"{name}.csv", "formula": "sat ~ weight", "family": "poisson"}}
            directives = "".join(f"@exercise {exercise}\n\n" for exercise in QUANTITIES)
            archive.writestr(f"data/{name}.csv", generate_crab_csv(200))
            archive.writestr(f"{name}/exercises.yaml", json.dumps({"models": models, "exercises": exercises}))
            archive.writestr(f"{name}/lesson.md", f"# {name}\n\nA summary.\n\n{directives}")
    return buffer.getvalue()


def measure_csv_draft(author: Author, row_count: int) -> Iterator[NamedMeasurement]:
    client, data = author.client, ("crabs.csv", generate_crab_csv(row_count))
    page = client.open_url("/new-course/?from=data")
    model = {"title": f"Rows {row_count}", "formula": "sat ~ weight + color", "family": "poisson"}
    yield from author.measure_revision("a course drafted from a CSV", lambda: client.submit(page, model, file=data))
    client.open_url(f"/c/rows-{row_count}/").assert_contains("/lessons/")


def measure_zip_upload(author: Author, lesson_count: int, slug: str) -> Iterator[NamedMeasurement]:
    client, archive, last_lesson = (
        author.client,
        ("folder.zip", build_course_zip(lesson_count)),
        f"lesson-{lesson_count - 1}",
    )
    page = client.open_url("/new-course/?from=zip")
    yield from author.measure_revision("an uploaded folder", lambda: client.submit(page, {"title": slug}, file=archive))
    editor = client.open_url(f"/c/{slug}/teach/content/edit/?file={last_lesson}/lesson.md")
    text = editor.get_form("text")[1]["text"] + "An afterthought.\n"
    saved = client.submit(editor, {"text": text})
    token = saved.get_form("text")[1]["csrfmiddlewaretoken"]
    publish_url = f"/c/{slug}/teach/content/publish/"
    yield from author.measure_revision(
        "an edit of a lesson in it", lambda: client.open_url(publish_url, {"csrfmiddlewaretoken": token})
    )
    client.open_url(f"/c/{slug}/lessons/{last_lesson}/").assert_contains("An afterthought.")


def run_benchmark(context: BenchmarkContext) -> Iterator[Row]:
    with context.open_site() as site:
        site.serve_instrumented()
        author = Author(site, MeasuringClient(site, "instructor"))
        # Warm-up: the grader imports the model-fitting libraries for its first course.
        list(measure_zip_upload(author, 1, "first"))
        lesson_counts, row_counts = (
            (LESSON_COUNTS[:2], ROW_COUNTS[:2]) if context.is_quick else (LESSON_COUNTS, ROW_COUNTS)
        )
        yield from build_rows_by_size(measure_zip_upload(author, size, f"folder-{size}") for size in lesson_counts)
        yield from build_rows_by_size(measure_csv_draft(author, size) for size in row_counts)
