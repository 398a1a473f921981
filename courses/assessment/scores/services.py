"""Keeps the Score table consistent with verdicts, policies and overrides."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import Any

from django.db.models import Model
from django.utils import timezone

from courses.accounts.models import User
from courses.assessment.assignments.models import Assignment, Extension, Item
from courses.assessment.attempts.models import Submission
from courses.assessment.policy.attempts import Attempt
from courses.assessment.policy.rules import PRACTICE_POLICY, AssignmentPolicy, build_policy
from courses.assessment.scores.calculation import ScoreValues, compute_score
from courses.assessment.scores.models import MarkChange, Override, Score
from courses.assessment.scores.signals import scores_changed
from courses.common.sql import insert_rows, select_instances, select_values, update_rows
from courses.content.models import Course
from courses.enrolment.locks import lock_enrolments

Pair = tuple[int, int]  # enrolment id, exercise id
ScoreKey = tuple[int, int, int | None]  # a pair and its item id, which is None in practice
KEY_COLUMNS = ("enrolment_id", "exercise_id", "item_id")
PAIRS_PER_TRANSACTION = 2000


def compute_scores(
    pairs: Collection[Pair], replacements: Mapping[int, tuple[str, float, str]] | None = None
) -> dict[ScoreKey, ScoreValues]:
    """Compute all the scores of `pairs`, with no writes.

    `replacements` maps submission ids to a status, score and diagnosis, to preview a regrade.
    """
    attempts: defaultdict[ScoreKey, list[Attempt]] = defaultdict(list)
    for key, row in select_score_rows(Submission, pairs, Attempt._fields):
        attempt = Attempt(*row)
        if replacements and attempt.id in replacements:
            attempt = attempt.with_verdict(*replacements[attempt.id])
        attempts[key].append(attempt)
    overrides = {key: fraction for key, (fraction,) in select_score_rows(Override, pairs, ["fraction"])}
    keys = attempts.keys() | overrides.keys()
    policies = _load_policies(keys)
    return {key: compute_score(attempts[key], policies.get(key, PRACTICE_POLICY), overrides.get(key)) for key in keys}


def refresh_scores(pairs: Iterable[Pair], cause: str, actor: User | None = None, comment: str = "") -> None:
    """Call after any change that can affect a score: a verdict, an override, an extension or a policy."""
    sorted_pairs = sorted(set(pairs))
    for start in range(0, len(sorted_pairs), PAIRS_PER_TRANSACTION):
        batch = set(sorted_pairs[start : start + PAIRS_PER_TRANSACTION])
        with lock_enrolments({enrolment_id for enrolment_id, _ in batch}):
            _store_scores(batch, cause, actor, comment)


def rebuild_scores(course: Course, cause: str = "rebuilt", actor: User | None = None) -> None:
    pairs: set[Pair] = set()
    for model in (Submission, Override, Score):
        pairs.update(model.objects.filter(exercise__course=course).values_list(*KEY_COLUMNS[:2]).distinct())
    refresh_scores(pairs, cause, actor)


def select_score_rows(
    model: type[Model], pairs: Collection[Pair], columns: Iterable[str]
) -> Iterator[tuple[ScoreKey, Any]]:
    """Yield the score key and `columns` of each Submission, Override or Score row of `pairs`."""
    enrolment_ids, exercise_ids = {pair[0] for pair in pairs}, {pair[1] for pair in pairs}
    rows = select_values(model, [*KEY_COLUMNS, *columns], enrolment_id=enrolment_ids, exercise_id=exercise_ids)
    return ((row[:3], row[3:]) for row in rows if row[:2] in pairs)


def _load_policies(keys: Collection[ScoreKey]) -> dict[ScoreKey, AssignmentPolicy]:
    assignment_ids = dict(select_values(Item, ["id", "assignment_id"], id={key[2] for key in keys if key[2]}))
    assignments = {
        assignment.pk: assignment for assignment in select_instances(Assignment, id=set(assignment_ids.values()))
    }
    time_zones = dict(
        select_values(Course, ["id", "time_zone"], id={assignment.course_id for assignment in assignments.values()})
    )
    extension_rows = select_instances(Extension, assignment_id=assignments, enrolment_id={key[0] for key in keys})
    extensions = {(extension.assignment_id, extension.enrolment_id): extension for extension in extension_rows}
    policies = {}
    for key in keys:
        if key[2]:
            assignment = assignments[assignment_ids[key[2]]]
            policies[key] = build_policy(
                assignment, extensions.get((assignment.pk, key[0])), time_zones[assignment.course_id]
            )
    return policies


def _get_awarded_fraction(score: ScoreValues | None) -> float | None:
    return score.awarded_fraction if score else None


def _store_scores(pairs: set[Pair], cause: str, actor: User | None, comment: str) -> None:
    scores = compute_scores(pairs)
    stored = {
        key: (row[0], ScoreValues(*row[1:]))
        for key, row in select_score_rows(Score, pairs, ["id", *ScoreValues._fields])
    }
    new_rows, changed_rows, changes = [], [], []
    deleted_ids: list[Any] = []
    now = timezone.now()
    for key in scores.keys() | stored.keys():
        score_id, before = stored.get(key, (None, None))
        after = scores.get(key)
        if after == before:
            continue
        key_fields = dict(zip(KEY_COLUMNS, key, strict=True))
        if after is None:
            deleted_ids.append(score_id)
        elif before is None:
            new_rows.append(key_fields | after._asdict())
        else:
            changed_rows.append({"id": score_id} | after._asdict())
        change = {
            "before": _get_awarded_fraction(before),
            "after": _get_awarded_fraction(after),
            "cause": cause,
            "comment": comment,
        }
        if _get_awarded_fraction(before) != _get_awarded_fraction(after) or (
            before and after and before.is_overridden != after.is_overridden
        ):
            changes.append(MarkChange(**key_fields, **change, actor=actor, changed_at=now))
        elif before and after and after.is_overridden and before.answer_score != after.answer_score:
            change |= {"answer_before": before.answer_score, "answer_after": after.answer_score}
            changes.append(MarkChange(**key_fields, **change, actor=actor, changed_at=now))
    if deleted_ids:
        Score.objects.filter(pk__in=deleted_ids).delete()
    insert_rows(Score, new_rows)
    update_rows(Score, changed_rows)
    if changes:
        MarkChange.objects.bulk_create(changes)
        scores_changed.send(Score, changes=changes)
