from courses.content.course_reader import read_course
from tests.support.scripts import create_course_files

EXERCISES = """
exercises:
  - id: e
    prompt: Answer.
    parts:
      - {id: a, number: {value: 1, mistakes: {two: {value: 2, feedback: No.}}}}
      - {id: b, text: {accept: one, mistakes: {two: {match: two, feedback: No.}}}}
      - id: c
        code:
          solution: {r: x <- 1}
          checks: [{variable: x, number: {value: 1, mistakes: {two: {value: 2, feedback: No.}}}}]
"""
TRANSLATION = """
exercises:
  e:
    parts:
      a: {mistakes: {two: {feedback: Ei.}}}
      b: {mistakes: {two: {feedback: Ei.}}}
      c: {checks: {0: {number: {mistakes: {two: {feedback: Ei.}}}}}}
"""


def test_the_feedback_of_every_kind_of_mistake_is_translated():
    files = create_course_files(EXERCISES, "@exercise e").with_file("lesson/exercises.et.yaml", TRANSLATION.encode())
    text = read_course(files).exercises["lesson/e"].texts["et"]
    assert [markdown for path, markdown in text.items() if path.endswith("feedback")] == ["Ei."] * 3
