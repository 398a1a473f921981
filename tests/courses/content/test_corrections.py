"""Keys that a release corrects. R's t interval for the slope of dose is 8.008 to 11.52, and z gives 8.045 to 11.48."""

import json
import re
from pathlib import Path

import pytest

from courses.assessment.attempts.models import Submission
from courses.assessment.loading.loader import is_loaded, load_course, plan_load
from courses.assessment.regrading.scope import count_stale_submissions
from courses.authoring.editing.models import Revision
from courses.content.files import CourseFiles
from courses.content.models import Course, StoredQuestion
from courses.enrolment.models import Role
from glmkit.fitting.critical_values import get_normal_quantile
from grading.quantities import limits
from tests.support.factories import make_client, make_enrolment, submit_answer
from tests.support.jobs import run_ready_jobs
from tests.support.sites import Site
from tests.support.staff import get_staff_url, get_text, parse_main

TESTS = Path(__file__).parents[2]
EXERCISES = b"""
models: {teeth: {data: teeth.csv, formula: len ~ supp + dose}}
exercises:
  - {id: limits, prompt: Limits, interval: {model: teeth, coefficient: dose, digits: 4}}
  - id: own-limits
    prompt: Limits
    interval: {model: teeth, coefficient: dose, digits: 4}
    variants: {count: 1, data: resample}
  - {id: own-slope, prompt: Slope, number: {model: teeth, coefficient: dose}, variants: {same_as: own-limits}}
"""
FILES = CourseFiles(
    {
        "course.yaml": b"{format: 1, id: small, title: Teeth, lessons: [teeth]}",
        "teeth/lesson.md": b"# Teeth",
        "teeth/exercises.yaml": EXERCISES,
        "data/teeth.csv": (TESTS / "oracle/data/toothgrowth.csv").read_bytes(),
    }
)


@pytest.fixture
def outdated_course(db, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(limits, "get_t_quantile", lambda level, _df: get_normal_quantile(level))
        load_course(FILES)
    Course.objects.update(key_revision=0)
    return Course.objects.get()


def get_current_bodies():
    rows = StoredQuestion.objects.filter(is_current=True).values_list("exercise__slug", "variant", "body")
    return {(slug, variant): json.loads(body) for slug, variant, body in rows}


def test_reload_replaces_only_corrected_keys_and_keeps_the_data(outdated_course):
    before = get_current_bodies()
    load_course(FILES, outdated_course)
    after = get_current_bodies()
    assert {slug for slug, variant in before if before[slug, variant] != after[slug, variant]} == {
        "teeth/limits",
        "teeth/own-limits",
    }
    assert all(before[question_id]["tables"] == after[question_id]["tables"] for question_id in before)
    assert after["teeth/limits", 0]["parts"][0]["key"]["values"] == pytest.approx([8.007741, 11.519402])
    assert is_loaded(FILES, outdated_course)


def test_variant_whose_data_give_no_key_is_kept_with_a_warning(outdated_course):
    for row in StoredQuestion.objects.filter(variant=1):
        # One level of `supp` remains, so the model cannot be fitted.
        StoredQuestion.objects.filter(pk=row.pk).update(body=row.body.replace("VC", "OJ"))
    plan = plan_load(FILES, outdated_course)
    assert {key.exercise: (key.variants, key.data_changed) for key in plan.keys} == {
        "teeth/limits": ([0], False),
        "teeth/own-limits": ([0, 1001], False),
    }
    assert "variants [1] keep their old keys" in str(plan.warnings[0])


def test_instructor_lists_and_publishes_corrections_and_no_score_changes(outdated_course):
    learner = make_enrolment(outdated_course)
    client = make_client(make_enrolment(outdated_course, Role.INSTRUCTOR, "Instructor"))
    submit_answer(learner, "teeth/limits", "8.008; 11.52")
    assert "corrects some answer keys" in get_text(parse_main(client.get(get_staff_url("overview"))))

    url, second_url = (client.post(get_staff_url("key_corrections")).url for _ in range(2))
    assert url == second_url
    run_ready_jobs()
    listing = get_text(parse_main(client.get(url)))
    assert re.search(r"teeth/limits ?: 1 submission", listing) and "own-slope" not in listing
    assert parse_main(client.get(url)).select_one("[value=publish]")
    client.post(url, {"decision": "publish", "check": Revision.objects.get().check_digest})
    run_ready_jobs()

    overview = get_text(parse_main(client.get(get_staff_url("overview"))))
    assert "corrects some answer keys" not in overview and "Regrade" in overview
    assert Submission.objects.get().status == "incorrect"
    assert sum(count_stale_submissions(outdated_course).values()) == 1
    submit_answer(learner, "teeth/limits", "8.008; 11.52")
    assert Submission.objects.latest("pk").status == "correct"


REPORT_CHANGES = """
from courses.content.models import StoredQuestion
from courses.content.queries import load_question

for row in StoredQuestion.objects.filter(is_current=False):
    successor = StoredQuestion.objects.get(exercise=row.exercise, variant=row.variant, is_current=True)
    old, new = load_question(row.pk), load_question(successor.pk)
    assert (old.fingerprint, old.tables, old.draw) == (new.fingerprint, new.tables, new.draw), old.exercise
    if not old.runs_code:
        print(old.exercise)
"""


def test_reloading_the_released_course_changes_only_corrected_keys(tmp_path):
    backup, site = TESTS / "fitmark/released/0.1.0.zip", Site(tmp_path / "site")
    site.run("restore", backup)
    gradebook = site.run("gradebook", "glm")
    assert "data and key change" not in site.run("load", "--course", "glm")
    assert site.run_python(REPORT_CHANGES) == ""
    assert site.run("gradebook", "glm") == gradebook
    assert "is up to date" in site.run("load", "--course", "glm")
