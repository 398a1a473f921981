import re
from datetime import timedelta
from decimal import Decimal

from django.apps.registry import Apps
from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor
from django.db.models import F

BACKGROUND_PRIORITY = 1
# Late days follow the wall clock, and every change of clocks is a multiple of this.
CLOCK_CHANGE_STEP = timedelta(minutes=30)


def enqueue_rescoring(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    """Work received in a deadline's own minute was scored as late. Scoring needs the current models, so a job does it.

    The filter also admits some other late work, for which the job changes nothing.
    """
    job_model = apps.get_model("courses", "Job")
    extensions = apps.get_model("courses", "Extension").objects.exclude(due_at=None)
    extended_due_times = {(row.assignment_id, row.enrolment_id): row.due_at for row in extensions}
    submissions = apps.get_model("courses", "Submission").objects.filter(received_at__gt=F("item__assignment__due_at"))
    rows = submissions.values_list("pk", "enrolment", "item__assignment", "item__assignment__due_at", "received_at")
    jobs = []
    for pk, enrolment_id, assignment_id, due_at, received_at in rows:
        assert due_at  # The filter excludes NULL.
        deadline = max(due_at, extended_due_times.get((assignment_id, enrolment_id)) or due_at)
        is_whole_minute = not deadline.second and not deadline.microsecond
        if is_whole_minute and (received_at - deadline) % CLOCK_CHANGE_STEP < timedelta(minutes=1):
            jobs.append(job_model(kind="rescore_deadline_minute", payload_json=str(pk), priority=BACKGROUND_PRIORITY))
    job_model.objects.bulk_create(jobs)


def backfill_audit_points(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    """A change of points was recorded only in its comment, which has the old value first in every language."""
    changes = apps.get_model("courses", "MarkChange").objects
    for change in list(changes.filter(cause="rules").exclude(comment="").order_by("pk")):
        if len(values := re.findall(r"\d+(?:\.\d+)?", change.comment)) == 2:
            old_points, new_points = map(Decimal, values)
            earlier_changes = changes.filter(item=change.item_id, pk__lt=change.pk, points_before=None)
            earlier_changes.update(points_before=old_points, points_after=old_points)
            changes.filter(pk=change.pk).update(points_before=old_points, points_after=new_points)


class Migration(migrations.Migration):
    dependencies = [("courses", "0003_audit_details_and_regrade_reasons")]

    operations = [
        migrations.RunPython(enqueue_rescoring, elidable=True),
        migrations.RunPython(backfill_audit_points, elidable=True),
    ]
