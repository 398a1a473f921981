"""Stores the answers of a running exam, with optimistic locking between a learner's pages."""

from dataclasses import dataclass
from datetime import datetime

from courses.assessment.instances.models import AssignmentInstance, InstanceItem
from courses.common.sql import select_instances, select_values, update_where
from courses.enrolment.locks import lock_enrolments


class ExamEndedError(Exception):
    """The save was received after the deadline, or after the learner finished."""


class StaleSaveError(Exception):
    """Another page has saved this item since `base_revision`."""

    def __init__(self, stored_revision: int, stored_writer: str) -> None:
        super().__init__(f"The stored revision is {stored_revision}")
        self.stored_revision, self.stored_writer = stored_revision, stored_writer


@dataclass(frozen=True)
class SaveRequest:
    answers: str  # serialized
    locale: str
    writer: str  # a random id of the page
    base_revision: int  # the last revision that the page loaded or saw acknowledged
    revision: int  # increases with each request of the page
    received_at: datetime


def save_answers(enrolment_id: int, instance_item: InstanceItem, save: SaveRequest) -> AssignmentInstance:
    """The caller checks that `instance_item` is the enrolment's. Returns the current instance."""
    with lock_enrolments([enrolment_id]):
        [instance] = select_instances(AssignmentInstance, id=[instance_item.instance_id])
        [(revision, writer)] = select_values(InstanceItem, ["revision", "writer"], id=[instance_item.pk])
        is_running = instance.is_running(save.received_at)
        # A page whose last response was lost has an old base, but the stored revision is its own.
        is_current = writer == save.writer or save.base_revision == revision < save.revision
        if is_running and is_current and save.revision > revision:
            values = {name: getattr(save, name) for name in ("answers", "locale", "writer", "revision")}
            update_where(InstanceItem, values | {"saved_at": save.received_at}, id=instance_item.pk)
            if instance.closed_at:
                # Received in time, but queued until after the collection, which must therefore run again.
                update_where(AssignmentInstance, {"closed_at": None}, id=instance.pk)
    if not is_running:
        raise ExamEndedError
    if not is_current:
        raise StaleSaveError(revision, writer)
    return instance
