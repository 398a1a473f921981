"""Moodle XML banks, and the questions that importing them gives."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path
from xml.sax.saxutils import escape

from courses.authoring.importing.bank import import_bank
from courses.authoring.importing.report import ImportReport
from courses.content.course_reader import read_course
from courses.content.source import CourseSource
from grading.core.answers import Answer
from grading.grader import grade_answers
from grading.kinds.options import OptionsKey
from grading.markup import render_inline

DATA_DIRECTORY = Path(__file__).parents[1] / "courses" / "authoring" / "importing" / "data"
NUMBER_ANSWER = '<answer fraction="100"><text>1</text></answer>'


@dataclass
class ImportedCourse:
    source: CourseSource
    report: ImportReport
    questions: dict  # by exercise title, then variant

    def get_text(self, question):
        return question.get_text(self.source.get_exercise_text(question.exercise, "en"))

    def find_option_id(self, question, part, label):
        text = self.get_text(question).get_part(part.id)
        [option_id] = [o.id for o in part.key.options if render_inline(text[f"options.{o.id}.text"]) == label]
        return option_id

    def grade_responses(self, question, responses):
        """One response for each part. An option is given by its label."""
        answers = {}
        for part, response in zip(question.parts, responses, strict=True):
            if isinstance(part.key, OptionsKey):
                labels = response if isinstance(response, list) else filter(None, [response])
                response = ", ".join(self.find_option_id(question, part, label) for label in labels)
            answers[part.id] = Answer(response)
        return grade_answers(question, answers)


def import_course(data):
    bank = import_bank(data)
    source, questions = read_course(bank.create_course_files("Bank", "en")), {}
    for question in source.iter_questions("secret"):
        questions.setdefault(source.exercises[question.exercise].spec.title, {})[question.variant] = question
    return ImportedCourse(source, bank.report, questions)


@cache
def import_sample(name):
    return import_course((DATA_DIRECTORY / name).read_bytes())


def create_question(name="q", text="?", body=NUMBER_ANSWER, question_type="numerical", files=""):
    return (
        f'<question type="{question_type}"><name><text>{escape(name)}</text></name>'
        f'<questiontext format="html"><text>{escape(text)}</text>{files}</questiontext>{body}</question>'
    )


def create_category(path):
    return f'<question type="category"><category><text>{escape(path)}</text></category></question>'


def create_bank(*questions):
    return f"<quiz>{''.join(questions)}</quiz>".encode()
