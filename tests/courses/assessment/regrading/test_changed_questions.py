import json

import pytest

from courses.assessment.loading.loader import load_course
from courses.assessment.regrading import services
from courses.assessment.regrading.scope import count_stale_submissions
from courses.authoring.editing import structure
from courses.authoring.editing.drafts import Draft
from courses.content.queries import load_course_files
from tests.support.factories import get_correct_answers, submit_answer
from tests.support.jobs import run_ready_jobs
from tests.support.small_course import replace_in_file
from tests.support.staff import (
    BASELINE,
    correct_course,
    fetch_text,
    get_score,
    get_staff_url,
    get_table_rows,
    post_manual_grade,
)

LINK, STEPS, EXPLAIN = "poisson/link", "poisson/steps", "poisson/explain"
BASELINE_YAML = "weight 0?\n    number: {model: by_weight, prediction: {weight: 0}"
LINK_YAML = "log: {text: The log, right: true}\n        logit: {text: The logit,"
SENTENCE_YAML = """interpretation:
      sentence: The link is the [[link]], and the ratio is [[ratio]].
      blanks:
        link: {options: {log: {text: log, right: true}, logit: {text: logit}}}
        ratio: {number: {model: by_weight, ratio: weight}}"""


def run_regrade(course, exercise=None, **options):
    regrade = services.start_regrade(course, None, exercise, **options)
    run_ready_jobs()
    services.apply_regrade(regrade.pk, None)
    run_ready_jobs()
    regrade.refresh_from_db()
    assert (regrade.stage, regrade.skipped, count_stale_submissions(course)) == ("applied", 0, {})
    return regrade


def apply_correction(course, old, new):
    correct_course(course, old, new)
    course.refresh_from_db()


def test_an_answer_to_the_printed_number_keeps_its_score_in_every_regrade(
    course, learner, other_learner, learner_client
):
    submission = submit_answer(learner, BASELINE)
    submit_answer(other_learner, BASELINE, "9.99")
    apply_correction(course, BASELINE_YAML, BASELINE_YAML.replace("0", "2"))
    for exercise in (None, submission.exercise):
        assert run_regrade(course, exercise).retained_count == 1
        assert (get_score(learner, BASELINE), get_score(other_learner, BASELINE)) == (1, 0)
    assert "keeps the mark that it earned" in fetch_text(learner_client, get_staff_url("submission", submission.pk))


def test_an_answer_to_a_printed_value_keeps_its_score(course, learner):
    apply_correction(course, "What is the mean at weight 0?", "The slope is {{ b1 }}. What is the mean at weight 0?")
    submit_answer(learner, BASELINE)
    apply_correction(course, "formula: sat ~ weight, family: poisson", "formula: sat ~ weight, family: gaussian")
    run_regrade(course)
    assert get_score(learner, BASELINE) == 1


def test_an_answer_from_the_earlier_data_keeps_its_score(course, learner):
    submit_answer(learner, BASELINE)
    files = load_course_files(course)
    last_row = files.contents["data/crab.csv"].decode().splitlines()[-1]
    load_course(replace_in_file(files, "data/crab.csv", last_row, "\n".join([last_row] * 40)), course)
    assert run_regrade(course).retained_count == 1
    assert get_score(learner, BASELINE) == 1


@pytest.mark.parametrize(
    ("corrected_yaml", "form", "reason"),
    [
        (BASELINE_YAML.replace("0", "2"), {"strict": "on"}, "now prints other numbers"),
        (BASELINE_YAML.replace("{weight: 0}", "{weight: 2}"), {}, "The key has changed"),
        (BASELINE_YAML.replace("{weight: 0}", "{weight: 2}").replace("?", ", to 3 digits?"), {}, "wording"),
    ],
)
def test_the_preview_gives_the_reason_for_a_lower_score(
    course, learner, instructor_client, corrected_yaml, form, reason
):
    submit_answer(learner, BASELINE)
    apply_correction(course, BASELINE_YAML, corrected_yaml)
    url = instructor_client.post(get_staff_url("remarking"), form).url
    run_ready_jobs()
    [row] = get_table_rows(instructor_client.get(url))
    assert row[2] == "1 → 0 / 1" and reason in row[3]


@pytest.mark.parametrize(
    ("corrected_yaml", "expected_scores"),
    [
        ("a: {text: The log, right: true}\n        b: {text: The logit,", (1, 0)),
        ("logit: {text: The log, right: true}\n        log: {text: The logit,", (1, 0)),
        ("a: {text: The logarithm, right: true}\n        b: {text: The log-odds,", (1, 0)),
        ("a: {text: The log}\n        b: {text: The logit, right: true,", (0, 1)),
    ],
)
def test_a_choice_follows_its_renamed_option(course, learner, other_learner, corrected_yaml, expected_scores):
    submit_answer(learner, LINK, "log")
    submit_answer(other_learner, LINK, "logit")
    apply_correction(course, LINK_YAML, corrected_yaml)
    run_regrade(course)
    assert (get_score(learner, LINK), get_score(other_learner, LINK)) == expected_scores


def test_a_regrade_follows_a_renamed_exercise_and_lesson(course, instructor, learner, other_learner):
    submit_answer(learner, LINK, "log")
    submit_answer(other_learner, LINK, "logit")
    draft = Draft(instructor)
    structure.rename_exercise(draft, "poisson", "link", "canonical")
    structure.rename_lesson(draft, "poisson", "counts")
    # The options swap their ids, so only the texts of the earlier version identify the answers.
    corrected_yaml = "logit: {text: The log}\n        log: {text: The logit, right: true,"
    load_course(replace_in_file(draft.files, "counts/exercises.yaml", LINK_YAML, corrected_yaml), course)
    run_regrade(course)
    assert [get_score(enrolment, "counts/canonical") for enrolment in (learner, other_learner)] == [0, 1]


def test_an_answer_follows_its_part_through_two_renames(course, learner, learner_client):
    slope = get_correct_answers(learner, STEPS)["slope"].text
    submission = submit_answer(learner, STEPS, {"slope": slope, "ratio": "9.99"})
    for old_id, new_id in [("slope", "beta"), ("beta", "gradient")]:
        apply_correction(course, f"- id: {old_id}\n", f"- id: {new_id}\n")
        assert run_regrade(course).retained_count == 0
        assert get_score(learner, STEPS) == 0.5
    page = fetch_text(learner_client, get_staff_url("submission", submission.pk))
    assert slope in page and "left this blank" not in page


def test_an_added_part_costs_no_points(course, learner):
    submit_answer(learner, STEPS)
    part_yaml = "      - id: size\n        prompt: How many?\n        number: {model: by_weight, measure: deviance}\n"
    apply_correction(course, "      - id: ratio\n", part_yaml + "      - id: ratio\n")
    run_regrade(course)
    assert get_score(learner, STEPS) == 1


def test_a_sentence_follows_its_renamed_blanks_and_options(course, learner):
    apply_correction(course, "number: {model: by_weight, prediction: {weight: 0}, digits: 3}", SENTENCE_YAML)
    submit_answer(learner, BASELINE, json.dumps({"link": "log", "ratio": "9.99"}))
    renamed_yaml = SENTENCE_YAML.replace("[[link]]", "[[g]]").replace("link: {options: {log:", "g: {options: {ln:")
    apply_correction(course, SENTENCE_YAML, renamed_yaml)
    assert run_regrade(course).retained_count == 0
    assert get_score(learner, BASELINE) == 0.5


@pytest.mark.parametrize("is_graded_before_rename", [True, False])
def test_a_free_text_part_keeps_its_text_and_score_when_renamed(
    course, learner, assistant_client, is_graded_before_rename
):
    submission = submit_answer(learner, EXPLAIN, "Heavier crabs have more.")
    if is_graded_before_rename:
        post_manual_grade(assistant_client, submission, "1", "0")
    rubric_yaml = (
        load_course_files(course)
        .contents["poisson/exercises.yaml"]
        .decode()
        .split("    written:\n")[1]
        .split("\n\n")[0]
    )
    indented_yaml = rubric_yaml.replace("      ", "          ")
    written_part = f"      - id: words\n        prompt: Explain.\n        written:\n{indented_yaml}\n"
    added_part = "      - {id: slope, prompt: The slope., number: {model: by_weight, coefficient: weight}}"
    apply_correction(course, f"    written:\n{rubric_yaml}", f"    parts:\n{written_part}{added_part}")
    run_regrade(course)
    assert "Heavier crabs have more." in fetch_text(assistant_client, get_staff_url("written_answer", submission.pk))
    assert get_score(learner, EXPLAIN) == (0.5 if is_graded_before_rename else 0)
