"""State transitions of a revision: check, publish and discard."""

import json

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils.translation import gettext as _

from courses.accounts.models import User
from courses.authoring.editing.drafts import Draft
from courses.authoring.editing.errors import DraftOperationError
from courses.authoring.editing.models import Origin, Revision, Step
from courses.jobs.models import Priority
from courses.jobs.queue import enqueue_job

REVISION_JOB = "process_revision"


def enqueue_revision(revision: Revision, step: Step) -> None:
    with transaction.atomic():
        revision.step, revision.percent_done = step, 0
        revision.job = enqueue_job(REVISION_JOB, priority=Priority.BACKGROUND)
        revision.save()


def check_draft(draft: Draft, language: str) -> Revision:
    """A draft's revision stores no files. It reads the draft, and is checked again if that has changed."""
    with draft.lock():
        fields = {"course": draft.course, "author_id": draft.enrolment.user_id, "origin": Origin.DRAFT}
        unpublished = Revision.objects.filter(**fields).exclude(step=Step.PUBLISHED)
        revision = unpublished.first() or Revision(**fields)
        if revision.step != Step.PUBLISHING or revision.is_stalled:
            revision.language, revision.base_version, revision.options = language, draft.course.version, {}
            enqueue_revision(revision, Step.CHECKING)
        return revision


def move_edit_to_draft(revision: Revision, draft: Draft) -> None:
    """Converts an edit of one file that an earlier release left unpublished. Raises DraftOperationError."""
    with draft.lock():
        if revision.name in draft.state.changed_paths:
            raise DraftOperationError(_("Your draft changes this file too. Publish or discard that change first."))
        fields = {"content": bytes(revision.given), "base_version": revision.base_version}
        draft.enrolment.draft_files.update_or_create(path=revision.name, defaults=fields)
        if revision.author_id == draft.enrolment.user_id:
            revision.delete()


def apply_decision(revision_id: int, decision: str, check_digest: str, actor: User) -> None:
    """`check_digest` identifies the report that the page showed; another tab may have changed the revision since."""
    with transaction.atomic():
        revision = Revision.objects.select_for_update().filter(pk=revision_id).first()
        if revision is None:
            return
        is_current = check_digest == revision.check_digest
        if decision == "publish" and revision.step == Step.READY and is_current:
            enqueue_revision(revision, Step.PUBLISHING)
        elif decision == "redraw" and revision.step == Step.READY and is_current:
            revision.options["redrawn_slugs"] = revision.report.get("outdated_draws", [])
            enqueue_revision(revision, Step.CHECKING)
        elif decision in ("merge", "overwrite") and "stale_files" in revision.report and is_current:
            if revision.step == Step.CONFLICTING:
                revision.options |= {"resolution": decision, "resolved_version": revision.report["version"]}
                enqueue_revision(revision, Step.CHECKING)
        elif decision == "resume" and revision.is_stalled:
            enqueue_revision(revision, Step(revision.step))
        elif decision == "resume" and revision.step == Step.DISCARDED:
            enqueue_revision(revision, Step.CHECKING)
        elif decision == "discard" and revision.step != Step.PUBLISHED:
            _discard_revision(revision, actor)


def _discard_revision(revision: Revision, actor: User) -> None:
    """Only its author deletes a revision, since it may hold the only copy of their text."""
    if revision.author_id == actor.pk:
        revision.delete()
        return
    revision.step, revision.job = Step.DISCARDED, None
    revision.report_json = json.dumps({"discarded_by": str(actor)})
    revision.save(update_fields=["step", "job", "report_json"])


def filter_unpublished(revisions: QuerySet[Revision], viewer_id: int | None) -> QuerySet[Revision]:
    visible = revisions.exclude(step=Step.PUBLISHED).exclude(origin=Origin.DRAFT)
    visible = visible.filter(~Q(step=Step.DISCARDED) | Q(author=viewer_id))
    return visible.defer("given", "drafted", "report_json").select_related("author")
