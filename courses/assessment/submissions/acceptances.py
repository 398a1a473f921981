"""Applies an exercise's accepted answers to a verdict."""

from collections.abc import Sequence

from courses.assessment.attempts.models import Submission
from courses.assessment.submissions.answers import deserialize_answers
from courses.assessment.submissions.models import Acceptance
from courses.common.sql import select_instances
from courses.content.models import Exercise
from courses.content.queries import get_exercise_text, load_question
from grading.acceptances import AcceptanceRule, apply_rules, convert_rule
from grading.core.exercise_text import ExerciseText
from grading.core.verdicts import Verdict
from grading.revisions import QuestionRevision


class AcceptanceSet:
    """Acceptances of one exercise. Their rules are converted once for each question."""

    def __init__(self, exercise: Exercise, acceptances: Sequence[Acceptance]) -> None:
        self._exercise, self._acceptances = exercise, acceptances
        self._rules_by_question: dict[int, list[AcceptanceRule]] = {}

    def get_rules(self, question_id: int) -> list[AcceptanceRule]:
        if question_id not in self._rules_by_question:
            text = get_exercise_text(self._exercise, self._exercise.language)
            new = QuestionRevision(load_question(question_id), text)
            rules = (
                convert_rule(
                    AcceptanceRule.deserialize(acceptance.rule_json),
                    QuestionRevision(load_question(acceptance.question_id), ExerciseText(acceptance.text)),
                    new,
                )
                for acceptance in self._acceptances
            )
            self._rules_by_question[question_id] = [rule for rule in rules if rule]
        return self._rules_by_question[question_id]

    def update_verdict(self, submission: Submission, question_id: int, verdict: Verdict) -> Verdict:
        answers = deserialize_answers(submission.answers)
        return apply_rules(load_question(question_id), verdict, answers, self.get_rules(question_id))


def get_active_acceptances(exercise_id: int) -> list[Acceptance]:
    return select_instances(Acceptance, exercise_id=[exercise_id], is_active=[True])


def apply_active_acceptances(submission: Submission, question_id: int, verdict: Verdict) -> Verdict:
    """`verdict` is fresh from the grader. A correct or invalid one costs no query.

    Call it under the enrolment lock that stores the verdict. An acceptance is activated under the same lock, so either
    this call reads it or its regrade reads the verdict.
    """
    if verdict.score == 1 or not verdict.status.uses_attempt:
        return verdict
    if acceptances := get_active_acceptances(submission.exercise_id):
        return AcceptanceSet(submission.exercise, acceptances).update_verdict(submission, question_id, verdict)
    return verdict
