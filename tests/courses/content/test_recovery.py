import random

import pytest

from courses.content.course_reader import read_course
from courses.content.files import CourseFiles
from courses.content.issues import CourseValidationError
from courses.content.recovery import ErrorRecovery
from courses.content.validation import validate_course
from tests.support.small_course import read_small_course

FILES = {
    "course.yaml": "id: a\ntitel: A\nlessons: [week]\n",
    "data/d.csv": "x,y\n1,2\n2,1\n3,5\n4,4\n",
    "week/lesson.md": "# Week\n\n{{ n }} and $\\frac{1$\n\n@exercise syntax\n\n@exercise absent\n",
}
EXERCISES = """\
models:
  line: {data: d.csv, formula: y ~ x}
  unclosed: {data: d.csv, formula: y ~ x
  function: {data: d.csv, formula: y ~ frobnicate(x)}
values:
  n: {model: unclosed, measure: nobs}
exercises:
  - id: syntax
    prompt: What: is it?
  - {id: bare, prompt: A, number: 4}
  - {id: misplaced, prompt: A, number: {data: d.csv, summary: median}}
  - {id: dependent, prompt: A, number: {model: unclosed, coefficient: x}}
  - {id: coefficient, prompt: A, number: {model: line, coefficient: z}}
"""


def test_validate_course_reports_every_stage_at_once_and_no_consequential_error():
    files = CourseFiles({path: text.encode() for path, text in (FILES | {"week/exercises.yaml": EXERCISES}).items()})
    expected = [
        ("course.yaml", 2, 'Did you mean "title"?'),
        ("week/exercises.yaml", 3, "Close the bracket"),
        ("week/exercises.yaml", 4, "It can use: log2, log10"),
        ("week/exercises.yaml", 9, "not YAML"),
        ("week/exercises.yaml", 10, "Write number: {value: 4}."),
        ("week/exercises.yaml", 11, "as in column: {name: ..., summary: median}."),
        ("week/exercises.yaml", 13, "There are: (Intercept), x."),
        ("week/lesson.md", 3, "cannot be read"),
        ("week/lesson.md", 7, 'there is no exercise "absent"'),
    ]
    errors = validate_course(files, None).errors
    assert [(error.file, error.line) for error in errors] == [entry[:2] for entry in expected]
    assert [error.message for error, entry in zip(errors, expected, strict=True) if entry[2] not in error.message] == []


@pytest.mark.parametrize("seed", range(25))
def test_recovery_reports_an_error_exactly_when_the_course_has_one(seed):
    generator, files = random.Random(seed), read_small_course()
    path = generator.choice(["course.yaml", "poisson/exercises.yaml", "poisson/exercises.yaml", "poisson/lesson.md"])
    content = bytearray(files.contents[path])
    for _ in range(3):
        content[generator.randrange(len(content))] = generator.choice(b" \n:{['\"-#&*x")
    recovery = ErrorRecovery(files := files.with_file(path, bytes(content)))
    recovery.run(read_course)
    try:
        read_course(files)
    except CourseValidationError:
        assert recovery.errors
    else:
        assert not recovery.errors
