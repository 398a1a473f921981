import pytest

from courses.content.files import read_directory
from courses.content.validation import validate_course
from fixtures import BUNDLED_COURSE
from grading.core.verdicts import PartVerdict
from grading.kinds import get_kind
from tests.support.small_course import read_small_course, replace_in_file

EXERCISES = "poisson/exercises.yaml"


def test_without_a_sandbox_text_answers_are_tested_and_the_code_is_listed():
    steps = []
    report = validate_course(read_small_course(), None, lambda done, total: steps.append(done / total))
    assert (report.errors, report.warnings, report.exercises, report.variants) == ([], [], 8, 20)
    assert report.answers > 3 * report.variants
    [skipped] = report.not_run.values()
    assert {"the sample poisson/fit (r)", "the solution of poisson/fit (python)"} < set(skipped)
    assert steps == sorted(steps)
    assert steps[-1] == 1


def test_every_exercise_that_cannot_be_built_is_reported():
    files = replace_in_file(read_small_course(), EXERCISES, "ratio: weight, digits", "ratio: wieght, digits")
    files = replace_in_file(files, EXERCISES, "prediction: {weight: 0}", "prediction: {width: 0}")
    files = replace_in_file(files, EXERCISES, "x: weight", "x: mass")
    assert [(issue.file, issue.line) for issue in validate_course(files, None).errors] == [
        (EXERCISES, n) for n in (9, 15, 25)
    ]


def test_a_grader_that_accepts_a_known_mistake_is_caught(monkeypatch):
    monkeypatch.setattr(type(get_kind("number")), "grade_answer", lambda *_: PartVerdict.correct())
    [issue] = [
        issue for issue in validate_course(read_small_course(), None).errors if issue.file.startswith("challenger")
    ]
    assert issue.line == 12
    assert "but is correct" in issue.message


@pytest.mark.parametrize(
    ("old", "new", "line"),
    [
        ("the mean at weight 0?", "the mean at weight 0, that is 0.652?", 24),
        ("What is the slope?", "The slope is {{ b1 }}. What is it?", 40),
    ],
)
def test_a_prompt_that_prints_its_key_is_an_error(old, new, line):
    [issue] = validate_course(replace_in_file(read_small_course(), EXERCISES, old, new), None).errors
    assert (issue.line, issue.message[:22]) == (line, "this prints the answer")


def test_a_hint_that_prints_the_key_is_a_warning():
    report = validate_course(replace_in_file(read_small_course(), EXERCISES, "Effects multiply.", "It is 1.80."), None)
    assert (report.errors, [warning.line for warning in report.warnings]) == ([], [18])


@pytest.mark.needs("sandbox", "R")
def test_wrong_solutions_and_broken_samples_are_found_by_running_them(sandbox):
    files = replace_in_file(read_small_course(), EXERCISES, 'exp(coef(model)["weight"])', 'coef(model)["weight"]')
    files = replace_in_file(files, "poisson/lesson.md", "print(len(crab))", "x = 1\nprint(len(crabs))")
    solution, sample = validate_course(files, sandbox).errors
    assert (solution.file, solution.line) == (EXERCISES, 66)
    assert "marked partial" in solution.message
    assert (sample.file, sample.line) == ("poisson/lesson.md", 11)
    assert "NameError" in sample.message


@pytest.mark.needs("sandbox", "R")
def test_the_bundled_course_passes(sandbox):
    report = validate_course(read_directory(BUNDLED_COURSE), sandbox)
    assert (list(map(str, report.errors + report.warnings)), report.not_run) == ([], {})
    assert report.exercises >= 80
    assert report.code_runs > 0


@pytest.mark.parametrize(
    ("old", "new", "marker", "message"),
    [
        ("What is the slope?", "What is the {{ slop }}?", "{{ slop }}", 'no value "slop"'),
        ("the mean at weight 0?", "the mean, {{ answer }}?", "the mean, {{", 'no value "answer"'),
        ("models:\n", "models:\n  unused: {data: crab.csv, formula: sat ~ wieght}\n", "unused:", "wieght"),
        (
            "exercises:\n",
            "exercises:\n  - {id: twin, prompt: A, formula: {model: by_weight}}\n"
            "  - {id: twin, prompt: B, formula: {model: by_weight}}\n",
            "prompt: B,",
            '"twin" is used twice',
        ),
    ],
)
def test_validate_reports_the_line_of_the_error(old, new, marker, message):
    files = replace_in_file(read_small_course(), EXERCISES, old, new)
    expected_line = files.contents[EXERCISES].decode().partition(marker)[0].count("\n") + 1
    [error] = validate_course(files, None).errors
    assert (error.file, error.line) == (EXERCISES, expected_line)
    assert message in error.message
