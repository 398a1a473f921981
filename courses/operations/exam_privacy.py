"""Selects the exam work that a user's download of their own data omits, because it would disclose the questions."""

from datetime import datetime

from django.db.models import Q, QuerySet

from courses.accounts.models import User
from courses.assessment.attempts.models import Submission
from courses.assessment.instances.models import InstanceItem
from courses.assessment.policy.contexts import build_exercise_context
from courses.assessment.submissions.answers import deserialize_answers
from courses.assessment.uploads.models import Upload


def get_visible_submissions(user: User, now: datetime) -> QuerySet[Submission]:
    submissions = Submission.objects.filter(enrolment__user=user)
    exam_submissions = submissions.filter(Q(is_final=True) | Q(exercise__is_exam_only=True))
    hidden_ids = [
        row.pk
        for row in exam_submissions.select_related("enrolment__course", "exercise", "item__assignment")
        if build_exercise_context(row.enrolment, row.exercise, row.item, now).is_hidden
    ]
    return submissions.exclude(pk__in=hidden_ids)


def get_visible_uploads(user: User, visible_submissions: QuerySet[Submission], now: datetime) -> QuerySet[Upload]:
    """A starter notebook contains the prompt and the data, so a file uploaded during a hidden exam is omitted.

    A file that is attached to one of `visible_submissions` is always included.
    """
    rows = InstanceItem.objects.filter(instance__enrolment__user=user, instance__deadline_at__isnull=False)
    hidden_instances = {
        row.instance
        for row in rows.select_related("instance__enrolment__course", "item__exercise", "item__assignment")
        if build_exercise_context(row.instance.enrolment, row.item.exercise, row.item, now).is_hidden
    }
    attached_ids = {
        attachment.id
        for serialized in visible_submissions.values_list("answers", flat=True)
        for answer in deserialize_answers(serialized).values()
        for attachment in answer.attachments
    }
    uploads = Upload.objects.filter(enrolment__user=user)
    for instance in hidden_instances:
        is_exam_upload = Q(
            enrolment=instance.enrolment_id, uploaded_at__range=(instance.started_at, instance.deadline_at)
        )
        uploads = uploads.filter(~is_exam_upload | Q(pk__in=attached_ids))
    return uploads
