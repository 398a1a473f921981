"""Finds wrong answers that are the key to another learner's variant, and how often chance would give them."""

import math
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import combinations
from typing import NamedTuple

import numpy as np
from scipy.sparse.csgraph import connected_components

from courses.reporting.copying.key_fields import KeyField
from grading.acceptances import get_target_key, parse_read_numbers
from grading.core.verdicts import PartVerdict, Status, Verdict
from grading.kinds.interpretation.spec import InterpretationKey
from grading.quantities.keys import NumericKey
from grading.questions import Question

SIGNIFICANCE_LEVEL = 0.05
# Keys this strongly related, as a slope and its exponential are, would be matched by one coincidence.
MIN_DEPENDENT_CORRELATION = 0.8
WEIGHT_RESOLUTION = 4  # steps in one unit of -log(probability)

Target = tuple[str, str | None]  # a part's id, and a blank's


class GradedAnswer(NamedTuple):
    submission_id: int
    learner_id: int
    variant: int
    verdict: Verdict


@dataclass(frozen=True)
class ExerciseAnswers:
    exercise_id: int
    variant_group: str
    questions: Mapping[int, Question]  # by variant, including 0 and the practice pool
    variants: Mapping[int, int]  # in this assignment, by learner id
    answers: Sequence[GradedAnswer]
    other_variants: Mapping[int, Collection[int]] = field(default_factory=dict)  # that each learner met elsewhere


class WrongAnswer(NamedTuple):
    exercise_index: int
    submission_id: int
    target: Target
    read_as: str
    matching_variants: set[int]
    probability: float  # of matching one random variant


@dataclass(frozen=True)
class KeyMatch:
    learner_id: int
    source_ids: list[int]  # the classmates whose variants fit equally well
    answers: list[WrongAnswer]
    learner_probability: float  # of so good a match to any classmate
    class_probability: float  # of so good a match anywhere in an honest class

    @property
    def is_significant(self) -> bool:
        return self.class_probability < SIGNIFICANCE_LEVEL


@dataclass(frozen=True)
class KeyMatchReport:
    matches: list[KeyMatch]  # the least probable first
    wrong_answer_count: int
    matching_answer_count: int
    expected_answer_count: float
    comparison_count: int


def find_key_matches(exercises: Sequence[ExerciseAnswers]) -> KeyMatchReport:
    answers_by_learner = _collect_wrong_answers(exercises)
    learner_ids = np.array(sorted({pk for exercise in exercises for pk in exercise.variants}), dtype=int)
    variants = np.array([[exercise.variants.get(pk, -1) for exercise in exercises] for pk in learner_ids])
    used_variants = [set(exercise.variants.values()) - {0} for exercise in exercises]
    candidates, comparison_count = [], 0
    for learner_id, clusters in answers_by_learner.items():
        is_classmate = learner_ids != learner_id
        classmate_variants = variants[is_classmate]
        columns = sorted({answer.exercise_index for cluster in clusters for answer in cluster})
        # Classmates with the same variants are one comparison.
        distinct_count = len({row.tobytes() for row in classmate_variants[:, columns]})
        comparison_count += distinct_count
        if best := _find_best_sources(clusters, classmate_variants):
            rows, answers, probability = best
            candidates.append(
                (probability, learner_id, learner_ids[is_classmate][rows].tolist(), answers, distinct_count)
            )
    # Bonferroni's bound holds however the comparisons depend on each other.
    matches = [
        KeyMatch(learner_id, source_ids, answers, min(1, probability * count), min(1, probability * comparison_count))
        for probability, learner_id, source_ids, answers, count in sorted(candidates, key=lambda row: row[:2])
    ]
    wrong_answers = [answer for clusters in answers_by_learner.values() for cluster in clusters for answer in cluster]
    return KeyMatchReport(
        matches,
        len(wrong_answers),
        sum(not answer.matching_variants.isdisjoint(used_variants[answer.exercise_index]) for answer in wrong_answers),
        sum(1 - (1 - row.probability) ** (len(used_variants[row.exercise_index]) - 1) for row in wrong_answers),
        comparison_count,
    )


def compute_tail_probability(probabilities: Sequence[float], weights: Sequence[int], threshold: int) -> float:
    """The chance that the weights of independent events that occur sum to `threshold` or more."""
    distribution = np.zeros(sum(weights) + 1)
    distribution[0] = 1
    for probability, weight in zip(probabilities, weights, strict=True):
        distribution = (1 - probability) * distribution + probability * np.roll(distribution, weight)
    return float(distribution[threshold:].sum())


def _find_best_sources(
    clusters: Sequence[Sequence[WrongAnswer]], variants: np.ndarray
) -> tuple[np.ndarray, list[WrongAnswer], float] | None:
    """The rows of `variants` that match best, the matching answers, and the chance of that for one classmate."""
    probabilities = [min(1.0, sum(answer.probability for answer in cluster)) for cluster in clusters]
    weights = [max(1, round(-math.log(probability) * WEIGHT_RESOLUTION)) for probability in probabilities]
    scores = np.zeros(len(variants), dtype=int)
    for cluster, weight in zip(clusters, weights, strict=True):
        hits = [
            variants[:, answer.exercise_index] == variant for answer in cluster for variant in answer.matching_variants
        ]
        if hits:
            scores += weight * np.any(hits, axis=0)
    if not scores.any():
        return None

    def get_matching_answers(row: int) -> list[WrongAnswer]:
        answers = (answer for cluster in clusters for answer in cluster)
        return [answer for answer in answers if variants[row, answer.exercise_index] in answer.matching_variants]

    answers_by_row = {row: get_matching_answers(row) for row in np.flatnonzero(scores == scores.max()).tolist()}
    answers = max(answers_by_row.values(), key=len)
    rows = np.array([row for row, row_answers in answers_by_row.items() if row_answers == answers])
    return rows, answers, compute_tail_probability(probabilities, weights, int(scores.max()))


def _collect_wrong_answers(exercises: Sequence[ExerciseAnswers]) -> dict[int, list[list[WrongAnswer]]]:
    """By learner id, the distinct answers that nothing else explains, in clusters of dependent keys."""
    fields = {
        (index, target): key_field
        for index, exercise in enumerate(exercises)
        for target, key_field in _build_fields(exercise.questions)
    }
    groups = [exercises[index].variant_group for index, _ in fields]
    cluster_ids = dict(zip(fields, _cluster_fields(list(fields.values()), groups), strict=True))
    clusters: defaultdict[int, defaultdict[int, dict[object, WrongAnswer]]] = defaultdict(lambda: defaultdict(dict))
    for index, exercise in enumerate(exercises):
        for submission_id, learner_id, variant, verdict in exercise.answers:
            own_variants = {0, variant, *exercise.other_variants.get(learner_id, ())}
            own_questions = [exercise.questions[own] for own in own_variants if own in exercise.questions]
            for target, result in _iterate_incorrect_results(verdict):
                key_field = fields.get((index, target))
                if key_field and not _is_explained(result, [_get_key(own, target) for own in own_questions]):
                    answer = WrongAnswer(
                        index, submission_id, target, result.read_as, *key_field.match_answer(result.read_as)
                    )
                    clusters[learner_id][cluster_ids[index, target]].setdefault((index, target, result.read_as), answer)
    return {pk: [list(cluster.values()) for cluster in by_id.values()] for pk, by_id in clusters.items()}


def _iterate_incorrect_results(verdict: Verdict) -> Iterator[tuple[Target, PartVerdict]]:
    for part in verdict.parts:
        results: list[tuple[str | None, PartVerdict]] = [(check.id, check) for check in part.checks]
        for check_id, result in results or [(None, part)]:
            if result.status is Status.INCORRECT:
                yield (part.id, check_id), result


def _is_explained(result: PartVerdict, own_keys: Sequence[NumericKey | None]) -> bool:
    """Whether it is a known mistake on the learner's own data, or the key to the lesson's data or their practice."""
    values = parse_read_numbers(result.read_as)
    keys = [key for key in own_keys if key and len(key.values) == len(values)]
    if not keys or result.diagnosis == "truncated":
        return True
    return any(key.accepts(values) or result.diagnosis in {mistake.code for mistake in key.mistakes} for key in keys)


def _get_key(question: Question, target: Target) -> NumericKey | None:
    key = next((get_target_key(part, target[1]) for part in question.parts if part.id == target[0]), None)
    return key if isinstance(key, NumericKey) else None


def _build_fields(questions: Mapping[int, Question]) -> Iterator[tuple[Target, KeyField]]:
    drawn = {variant: question for variant, question in questions.items() if variant}
    for part in next((question.parts for question in drawn.values()), ()):
        blank_ids = [blank.id for blank in part.key.blanks] if isinstance(part.key, InterpretationKey) else [None]
        for target in ((part.id, blank_id) for blank_id in blank_ids):
            keys = {variant: key for variant, question in drawn.items() if (key := _get_key(question, target))}
            if len({key.values for key in keys.values()}) > 1:
                yield target, KeyField(keys, is_continuous=all(question.own_data for question in drawn.values()))


def _cluster_fields(fields: Sequence[KeyField], groups: Sequence[str]) -> list[int]:
    """A cluster id for each field. Fields of different variant groups are drawn independently."""
    is_dependent = np.eye(len(fields), dtype=bool)
    for row, column in combinations(range(len(fields)), 2):
        is_dependent[row, column] = groups[row] == groups[column] and _are_dependent(fields[row], fields[column])
    return connected_components(is_dependent, directed=False)[1].tolist() if fields else []


def _are_dependent(first: KeyField, second: KeyField) -> bool:
    variants = sorted(first.keys.keys() & second.keys.keys())
    if len(variants) < 3 or not (first.is_continuous and second.is_continuous):
        return True
    # Absolute values too, since a test statistic's p-value is monotonic only in those.
    values = np.array([[sum(key_field.keys[variant].values) for variant in variants] for key_field in (first, second)])
    ranks = np.vstack([values, np.abs(values)]).argsort(axis=1).argsort(axis=1)
    return bool(np.abs(np.asarray(np.corrcoef(ranks))[::2, 1::2]).max() >= MIN_DEPENDENT_CORRELATION)
