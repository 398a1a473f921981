from concurrent.futures import ThreadPoolExecutor, wait

from grading.sandbox import admission as activity
from grading.sandbox.admission import AdmissionController


def run_once(admission):
    with admission.admit_run():
        return "ran"


def test_a_run_waits_until_another_has_ended(monkeypatch):
    monkeypatch.setattr(activity, "SLOT_SECONDS", 3600)
    admission = AdmissionController(slot_count=2)
    with ThreadPoolExecutor() as threads, admission.admit_run():
        with admission.admit_run():
            third = threads.submit(run_once, admission)
            assert not wait([third], timeout=0.1).done
        assert third.result(30) == "ran"


def test_a_long_run_releases_its_slot():
    admission = AdmissionController(slot_count=1)
    with ThreadPoolExecutor() as threads, admission.admit_run():
        assert threads.submit(run_once, admission).result(30) == "ran"
