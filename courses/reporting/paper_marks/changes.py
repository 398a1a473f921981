"""Previews entered marks, and stores them as overrides."""

import itertools
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal

from courses.accounts.models import User
from courses.assessment.assignments.models import Assignment
from courses.assessment.instances.draws import ensure_instance
from courses.assessment.scores.causes import Cause
from courses.assessment.scores.models import Override
from courses.assessment.scores.services import refresh_scores
from courses.common.fingerprints import compute_fingerprint
from courses.enrolment.learners import Learner
from courses.enrolment.locks import lock_enrolments
from courses.reporting.paper_marks.sheets import CellKey, MarkColumn, MarkSheet, StoredMark

# Each batch is one transaction, which on SQLite delays every submission.
MARKS_PER_TRANSACTION = 200

type Entries = Mapping[CellKey, Decimal | None]  # the entered points; None removes an entered mark


@dataclass(frozen=True)
class MarkEdit:
    learner: Learner
    column: MarkColumn
    stored: StoredMark | None
    new_points: Decimal | None

    @property
    def key(self) -> CellKey:
        return self.learner.pk, self.column.item.pk

    @property
    def old_points(self) -> Decimal | None:
        return self.column.get_points(self.stored)

    @property
    def fingerprint(self) -> str:
        """Of what the preview showed beside the new points."""
        return compute_fingerprint([self.stored, float(self.column.max_points)])[:8]


def plan_edits(sheet: MarkSheet, entries: Entries) -> list[MarkEdit]:
    """The entries that would change something."""
    return [edit for edit in _generate_edits(sheet, entries) if edit.new_points != _get_entered_points(edit)]


def _generate_edits(sheet: MarkSheet, entries: Entries) -> Iterator[MarkEdit]:
    for learner, column in itertools.product(sheet.learners, sheet.columns):
        if (key := (learner.pk, column.item.pk)) in entries and key in sheet.assigned_keys:
            yield MarkEdit(learner, column, sheet.marks.get(key), entries[key])


def _get_entered_points(edit: MarkEdit) -> Decimal | None:
    return edit.old_points if edit.stored and edit.stored.is_overridden else None


def apply_entries(
    assignment: Assignment,
    learners: Sequence[Learner],
    entries: Entries,
    previewed_fingerprints: Mapping[CellKey, str],
    comment: str,
    actor: User | None,
) -> tuple[int, dict[CellKey, Decimal | None]]:
    """Returns the number of marks stored, and the entries skipped because they no longer match the preview."""
    enrolment_ids = {enrolment_id for enrolment_id, _item_id in entries}
    batch_size = max(1, MARKS_PER_TRANSACTION * len(enrolment_ids) // max(1, len(entries)))
    stored_count, skipped = 0, dict(entries)
    for batch in itertools.batched((x for x in learners if x.pk in enrolment_ids), batch_size, strict=False):
        with lock_enrolments(learner.pk for learner in batch):
            for learner in batch:
                ensure_instance(assignment, learner.pk)
            edits = []
            for edit in _generate_edits(MarkSheet(assignment, list(batch)), entries):
                if edit.new_points == _get_entered_points(edit):
                    del skipped[edit.key]
                elif edit.fingerprint == previewed_fingerprints[edit.key]:
                    del skipped[edit.key]
                    edits.append(edit)
            _store_edits(edits, comment, actor)
            stored_count += len(edits)
    return stored_count, skipped


def _store_edits(edits: Sequence[MarkEdit], comment: str, actor: User | None) -> None:
    overrides = [
        Override(
            enrolment_id=edit.learner.pk,
            exercise_id=edit.column.item.exercise_id,
            item=edit.column.item,
            fraction=float(edit.new_points / edit.column.max_points),
            comment=comment,
        )
        for edit in edits
        if edit.new_points is not None
    ]
    # Without a new comment, one that was written for the learner is kept.
    update_fields = ["fraction", "comment"] if comment else ["fraction"]
    Override.objects.bulk_create(
        overrides, update_conflicts=True, unique_fields=["enrolment", "item"], update_fields=update_fields
    )
    refresh_scores([(row.enrolment_id, row.exercise_id) for row in overrides], Cause.OVERRIDE, actor, comment)
    removals = [edit for edit in edits if edit.new_points is None]
    for edit in removals:
        Override.objects.filter(enrolment=edit.learner.pk, item=edit.column.item).delete()
    refresh_scores(
        [(edit.learner.pk, edit.column.item.exercise_id) for edit in removals], Cause.OVERRIDE_REMOVED, actor
    )
