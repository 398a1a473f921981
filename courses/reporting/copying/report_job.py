"""Builds an assignment's copying report. It is only a job's result, so it is purged after an hour."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from typing import Any

from django.db.models import QuerySet

from courses.assessment.assignments.models import Allotment, Assignment, Item
from courses.assessment.attempts.models import Submission
from courses.assessment.regrading.acceptances import iterate_current_verdicts
from courses.assessment.scores.models import Score
from courses.assessment.submissions.answers import deserialize_answers
from courses.content.models import Exercise
from courses.content.queries import load_course_files, load_question
from courses.enrolment.learners import get_all_learners
from courses.jobs.models import Job
from grading.core.verdicts import SINGLE_PART
from grading.questions import Question
lazy from courses.reporting.copying.code_similarity import find_similar_pairs
lazy from courses.reporting.copying.key_matches import ExerciseAnswers, GradedAnswer, find_key_matches

COPYING_JOB = "copying_report"
MAX_ROW_COUNT = 200
MAX_SOURCE_COUNT = 5


def build_copying_report(job: Job, sandbox: object) -> dict[str, Any] | None:
    assignment = Assignment.objects.filter(pk=job.payload).select_related("course").first()
    if assignment is None:
        return None
    items = list(assignment.items.select_related("exercise").order_by("position"))
    questions = [_load_current_questions(item.exercise) for item in items]
    exercises = [_collect_answers(item, by_variant) for item, by_variant in zip(items, questions, strict=True)]
    report = find_key_matches(exercises)
    matches = [
        {
            "learner_id": match.learner_id,
            "source_ids": match.source_ids[:MAX_SOURCE_COUNT],
            "other_source_count": max(0, len(match.source_ids) - MAX_SOURCE_COUNT),
            "learner_probability": match.learner_probability,
            "class_probability": match.class_probability,
            "is_significant": match.is_significant,
            "answers": [
                {
                    "exercise_id": exercises[answer.exercise_index].exercise_id,
                    "submission_id": answer.submission_id,
                    "target": " / ".join(name for name in answer.target if name and name != SINGLE_PART),
                    "read_as": answer.read_as,
                }
                for answer in match.answers
            ],
        }
        for match in report.matches
    ]
    pairs = [
        pair for item, by_variant in zip(items, questions, strict=True) for pair in _compare_code(item, by_variant)
    ]
    pairs.sort(key=lambda pair: -pair["similarity"])
    return vars(report) | {
        "matches": matches[: max(MAX_ROW_COUNT, sum(match.is_significant for match in report.matches))],
        "match_count": len(matches),
        "pairs": pairs[:MAX_ROW_COUNT],
        "pair_count": len(pairs),
    }


def _load_current_questions(exercise: Exercise) -> dict[int, Question]:
    """By variant. A variant that has left the pool retains its last question."""
    ids = dict(exercise.questions.order_by("is_current", "pk").values_list("variant", "pk"))
    return {variant: load_question(pk) for variant, pk in ids.items()}


def _get_submissions(item: Item) -> QuerySet[Submission]:
    return item.submissions.filter(enrolment__in=get_all_learners(item.assignment.course)).order_by("pk")


def _collect_answers(item: Item, questions: dict[int, Question]) -> ExerciseAnswers:
    exercise, learners = item.exercise, get_all_learners(item.assignment.course)
    allotments = Allotment.objects.filter(enrolment__in=learners, variant_group=exercise.variant_group)
    variants = dict(allotments.filter(assignment=item.assignment).values_list("enrolment", "variant"))
    variants.update(_get_submissions(item).values_list("enrolment", "variant"))
    other_variants = defaultdict(set)
    for rows in (allotments, exercise.submissions.all()):
        for learner_id, variant in rows.values_list("enrolment", "variant").distinct():
            other_variants[learner_id].add(variant)
    has_numbers = any(part.kind.get_numeric_keys(part.key) for row in questions.values() for part in row.parts)
    incorrect = (
        _get_submissions(item).filter(score__lt=1).defer("answers") if has_numbers and len(questions) > 1 else []
    )
    answers = [
        GradedAnswer(submission.pk, submission.enrolment_id, submission.variant, verdict)
        for submission, verdict in iterate_current_verdicts(list(incorrect))
    ]
    return ExerciseAnswers(exercise.pk, exercise.variant_group, questions, variants, answers, other_variants)


def _compare_code(item: Item, questions: dict[int, Question]) -> Iterator[dict[str, Any]]:
    """Compares the submission that counts for each learner."""
    code_parts = [part for question in questions.values() for part in question.parts if part.kind.runs_code]
    if not code_parts:
        return
    supplied = {code for part in code_parts for code in part.key.starters.values()} | set(_get_course_texts(item))
    counted = _get_submissions(item).filter(pk__in=Score.objects.filter(item=item).values("counted_id"))
    code_by_language: defaultdict[str, dict[int, str]] = defaultdict(dict)
    learner_ids = {}
    for pk, learner_id, serialized in counted.values_list("pk", "enrolment", "answers"):
        learner_ids[pk] = learner_id
        for answer in deserialize_answers(serialized).values():
            if answer.language:
                code_by_id = code_by_language[answer.language]
                code_by_id[pk] = f"{code_by_id.get(pk, '')}\n{answer.text}"
    for code_by_id in code_by_language.values():
        for pair in find_similar_pairs(code_by_id, supplied):
            pair_learner_ids = [learner_ids[pair.first_id], learner_ids[pair.second_id]]
            yield asdict(pair) | {"exercise_id": item.exercise_id, "learner_ids": pair_learner_ids}


def _get_course_texts(item: Item) -> Sequence[str]:
    """The lessons, prompts and hints, whose example code anybody may reuse."""
    files = load_course_files(item.assignment.course)
    lessons = [content.decode(errors="replace") for path, content in files.contents.items() if path.endswith(".md")]
    return [*lessons, *(text for texts in item.exercise.texts.values() for text in texts.values())]
