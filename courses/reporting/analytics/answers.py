"""The graded answers to one exercise, per submission or per part, in order of receipt."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from itertools import batched
from typing import Any, NamedTuple

from django.db.models import Min, QuerySet, StringAgg, TextField, Value
from django.db.models.functions import Cast

from courses.assessment.attempts.models import StoredVerdict, Submission
from courses.assessment.scores.calculation import GRADED_STATUSES
from courses.assessment.scores.sheets import Column, ColumnKey
from courses.assessment.submissions.presentation import get_latest_verdict_bodies
from courses.content.queries import load_question
from courses.reporting.analytics.descriptions import MISSED_OPTION, WRONG_OPTION, MistakeKey
from courses.reporting.learner_filter import LearnerFilter
from grading.core.verdicts import SCORE_RETAINED, SINGLE_PART
from grading.kinds.options import OptionsKey
from grading.questions import Part, Question

VERDICT_BATCH_SIZE = 10_000  # below SQLite's limit on parameters


class GradedAnswer(NamedTuple):
    submission_id: int
    learner_id: int
    variant: int
    score: float
    mistake_keys: tuple[MistakeKey, ...]
    read_as: str


def _get_graded_submissions(column: Column) -> QuerySet[Submission]:
    return Submission.objects.filter(exercise=column.exercise, item=column.item, status__in=GRADED_STATUSES)


def get_graded_answers(learner_filter: LearnerFilter, column: Column) -> list[GradedAnswer]:
    columns = ("pk", "enrolment", "variant", "score", "diagnosis", "read_as")
    rows = _get_graded_submissions(column).order_by("received_at", "pk").values_list(*columns)
    return [
        GradedAnswer(pk, learner, variant, score, (MistakeKey(diagnosis),) if diagnosis and score < 1 else (), read_as)
        for pk, learner, variant, score, diagnosis, read_as in rows
        if learner in learner_filter.by_id
    ]


def split_answers_by_part(
    column: Column, question: Question, answers: list[GradedAnswer]
) -> dict[str, list[GradedAnswer]]:
    if question.runs_code and len(question.parts) == 1:
        # Its verdicts contain images, and add no information.
        return {question.parts[0].id: answers}
    # A score of 1 implies that every part is correct, so only the other verdicts are read.
    verdicts = StoredVerdict.objects.filter(submission__in=_get_graded_submissions(column).filter(score__lt=1))
    rows = verdicts.order_by("pk").values_list("submission", "question", "body")
    current_verdicts = {submission_id: (question_id, body) for submission_id, question_id, body in rows}
    parts = {part.id: part for part in question.parts}
    answers_by_part = defaultdict(list)
    for answer in answers:
        if answer.submission_id not in current_verdicts:
            for part_id in parts:
                answers_by_part[part_id].append(answer)
            continue
        question_id, body = current_verdicts[answer.submission_id]
        for part_verdict in json.loads(body)["parts"]:
            if part_verdict["id"] in parts:
                mistake_keys = (
                    tuple(_get_mistake_keys(parts[part_verdict["id"]], part_verdict, question_id))
                    if part_verdict["score"] < 1
                    else ()
                )
                answers_by_part[part_verdict["id"]].append(
                    GradedAnswer(*answer[:3], part_verdict["score"], mistake_keys, part_verdict["read_as"])
                )
    return answers_by_part


def count_learners_by_mistake(
    submissions: QuerySet[Submission], questions: Mapping[int, Question]
) -> dict[tuple[ColumnKey, MistakeKey], int]:
    """Over every part, blank and option. `questions` is by exercise id; `option` is a path in the exercise's text."""
    # Equal answers to one question have equal verdicts, so one verdict of each group is read.
    groups = submissions.values("exercise", "item", "question", "score", "diagnosis", "read_as").annotate(
        sample_id=Min("pk"), learner_ids=StringAgg(Cast("enrolment", TextField()), Value(","), output_field=TextField())
    )
    rows = groups.values_list("sample_id", "exercise", "item", "question", "learner_ids")
    learners_by_mistake: defaultdict[tuple[ColumnKey, MistakeKey], set[str]] = defaultdict(set)
    for batch in batched(rows, VERDICT_BATCH_SIZE, strict=False):
        bodies = get_latest_verdict_bodies(row[0] for row in batch)
        for sample_id, exercise_id, item_id, question_id, learner_ids in batch:
            parts = {part.id: part for part in questions[exercise_id].parts}
            for part_verdict in json.loads(bodies[sample_id])["parts"]:
                if part_verdict["id"] in parts and part_verdict["score"] < 1:
                    prefix = "" if part_verdict["id"] == SINGLE_PART else f"parts.{part_verdict['id']}."
                    for diagnosis, option in _get_mistake_keys(parts[part_verdict["id"]], part_verdict, question_id):
                        mistake_key = MistakeKey(diagnosis, option and prefix + option)
                        learners_by_mistake[(exercise_id, item_id), mistake_key].update(learner_ids.split(","))
    return {key: len(learner_ids) for key, learner_ids in learners_by_mistake.items()}


def _get_mistake_keys(part: Part, part_verdict: dict[str, Any], question_id: int) -> Iterator[MistakeKey]:
    """Reports the selected option where possible, which is more specific than the diagnosis."""
    if part_verdict["diagnosis"] == SCORE_RETAINED:
        return
    if isinstance(part.key, OptionsKey) and part_verdict["read_as"]:
        selected = set(part_verdict["read_as"].split(", "))
        if part_verdict["diagnosis"] == WRONG_OPTION:
            yield from (MistakeKey(WRONG_OPTION, f"options.{name}.text") for name in selected)
            return
        # The correct options can depend on the data, so the key of the answered variant is required.
        key: object = part.key
        if any(option.conditional for option in part.key.options):
            key = next(
                (variant_part.key for variant_part in load_question(question_id).parts if variant_part.id == part.id),
                None,
            )
        if isinstance(key, OptionsKey):
            for name in selected ^ set(key.correct_ids):
                yield MistakeKey(WRONG_OPTION if name in selected else MISSED_OPTION, f"options.{name}.text")
            return
    # One mistake in code can fail every check, whereas the blanks of a sentence are independent.
    for check in [part_verdict] if part.kind.runs_code else part_verdict["checks"] or [part_verdict]:
        if check["diagnosis"] == WRONG_OPTION:
            yield MistakeKey(WRONG_OPTION, f"blanks.{check['id']}.options.{check['read_as']}.text")
        elif check["diagnosis"] and check["score"] < 1:
            yield MistakeKey(check["diagnosis"])


def get_first_attempts(answers: Iterable[GradedAnswer]) -> list[GradedAnswer]:
    first_by_learner: dict[int, GradedAnswer] = {}
    for answer in answers:
        first_by_learner.setdefault(answer.learner_id, answer)
    return list(first_by_learner.values())
