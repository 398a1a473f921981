import pytest

from courses.authoring.builder.cache import SizeBoundedCache
from courses.authoring.builder.inputs import TaskInput
from courses.authoring.builder.process import PREVIEW_PROCESS, PreviewUnavailableError
from courses.content.files import CourseFiles


def test_task_past_the_timeout_is_killed_and_the_next_one_runs(monkeypatch):
    rows = "".join(f"{number},{number % 7}\n" for number in range(90_000))
    files = CourseFiles({"course.yaml": b"{id: a, title: A, lessons: []}", "data/long.csv": f"x,y\n{rows}".encode()})
    with monkeypatch.context() as patch:
        patch.setattr(PREVIEW_PROCESS, "timeout_seconds", 0.01)
        with pytest.raises(PreviewUnavailableError, match="stopped after"):
            PREVIEW_PROCESS.run_task(TaskInput("data_file", {"path": "data/long.csv"}, files, "en"))
    assert "poisson" in PREVIEW_PROCESS.run_task(TaskInput("library", {}, files, "en"))["links"]


def test_cache_evicts_the_least_recently_used_to_stay_within_its_bytes():
    cache, computed = SizeBoundedCache(10), []

    def read_value(text):
        return cache.get_or_compute(text, lambda: computed.append(text) or text, len)

    for text in ("aaaa", "bbbb", "aaaa", "cccc", "x" * 11, "aaaa", "cccc", "bbbb"):
        assert read_value(text) == text
        assert cache.byte_count <= 10
    assert computed == ["aaaa", "bbbb", "cccc", "x" * 11, "bbbb"]
