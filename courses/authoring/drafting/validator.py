"""Builds and validates each drafted exercise and display, so that only those valid for the data are kept."""

import json
from collections.abc import Iterator
from dataclasses import dataclass

from courses.authoring.drafting.builders import Yaml
from courses.authoring.yaml_writer import dump_yaml
from courses.content.answer_checks import check_text_answers
from courses.content.builder import build_page
from courses.content.course_reader import read_course
from courses.content.files import CourseFiles
from courses.content.issues import CourseValidationError

LESSON = "lesson"
# Far below the limit of a real load, so that an exercise that passes here builds quickly with any site's secret.
MAX_DRAWS = 50


@dataclass(frozen=True)
class DraftValidator:
    files: CourseFiles  # a course of one empty lesson, with the data
    definitions: Yaml  # the sections of exercises.yaml that exercises refer to
    variant_count: int

    def add_definitions(self, content: Yaml) -> Yaml:
        """Omits the models that nothing refers to, so that one that cannot be fitted fails only its own exercises."""
        references = json.dumps([self.definitions["values"], content])
        models = {name: spec for name, spec in self.definitions.get("models", {}).items() if f'"{name}"' in references}
        return {name: section for name, section in (self.definitions | {"models": models} | content).items() if section}

    def find_valid_candidate(self, exercise: Yaml, displays: Yaml) -> tuple[Yaml | None, str]:
        """Returns the first candidate that builds, or None and the last candidate's error."""
        text = json.dumps(exercise)
        error, shown = "", {name: spec for name, spec in displays.items() if f"::: show {name}" in text}
        for candidate in self._iter_candidates(exercise):
            if not (error := self.find_error({"displays": shown, "exercises": [candidate]})):
                return candidate, ""
        return None, error

    def find_error(self, content: Yaml) -> str:
        """The first error or warning from building `content`, or "" if there is none."""
        files = self.files.with_file(f"{LESSON}/exercises.yaml", dump_yaml(self.add_definitions(content)))
        try:
            [lesson] = read_course(files).lessons
            built = build_page(lesson)
            for question in lesson.iter_questions(
                "", [exercise.spec.id for exercise in lesson.exercises], {}, max_draws=MAX_DRAWS
            ):
                built.questions.setdefault(question.exercise, {})[question.variant] = json.dumps(question.to_json())
        except CourseValidationError as error:
            return error.errors[0].message
        check_text_answers(lesson, built)
        return next((issue.message for issue in [*built.errors, *built.warnings]), "")

    def _iter_candidates(self, exercise: Yaml) -> Iterator[Yaml]:
        """Yields versions of `exercise` in decreasing order of variation."""
        if "variants" not in exercise:
            yield exercise
            return
        draw = exercise["variants"]
        for data in ("resample", "simulate"):
            yield exercise | {"variants": {"count": self.variant_count, "data": data, "conclusions": "vary", **draw}}
        prompt = exercise["prompt"].replace("your own data", "the data")
        if draw:
            yield exercise | {"prompt": prompt, "variants": {"count": self.variant_count, **draw}}
        else:
            yield {key: value for key, value in exercise.items() if key != "variants"} | {"prompt": prompt}
