from django.conf import settings
from django.db import models
from django.utils.translation import gettext_lazy as _

from courses.assessment.attempts.models import Submission
from courses.assessment.scores.causes import Cause
from courses.assessment.scores.models import ScoreKeyModel
from courses.assessment.submissions.models import Acceptance
from courses.content.models import Course, Exercise, StoredQuestion
from courses.jobs.models import Job, State


class Stage(models.TextChoices):
    PREVIEWING = "judging", _("Marking")
    READY = "ready", _("Ready to apply")
    APPLYING = "applying", _("Applying")
    APPLIED = "applied", _("Applied")
    DISCARDED = "discarded", _("Discarded")
    OUTDATED = "outdated", _("Overtaken by another correction")


class Reason(models.TextChoices):
    """Why a regrade lowers a score."""

    KEY_CHANGED = "key-changed", _("The key has changed, and the question's numbers have not.")
    PROMPT_REWORDED = "prompt-reworded", _("The key and the prompt's wording have changed, and its numbers have not.")
    NUMBERS_CHANGED = "numbers-changed", _("The question now prints other numbers or names.")
    DATA_CHANGED = "data-changed", _("The question now has other data.")
    ANSWER_UNMATCHED = "answer-unmatched", _("An option, blank or part that was answered has been replaced.")
    PARTS_CHANGED = "parts-changed", _("Parts were added or removed, or their weights have changed.")
    GRADER_CHANGED = "grader-changed", _("The exercise is unchanged, but the grader now scores the answer differently.")
    ACCEPTANCE_WITHDRAWN = "acceptance-withdrawn", _("The answer is no longer accepted.")
    OTHER_ATTEMPT = "other-attempt", _("Another attempt now counts.")


ACTIVE_STAGES = [Stage.PREVIEWING, Stage.READY, Stage.APPLYING]


class Remarking(models.Model):
    """A regrade: previewed in the background, reviewed by the instructor, then applied."""

    course = models.ForeignKey(Course, models.CASCADE, related_name="remarkings")
    exercise = models.ForeignKey(
        Exercise, models.CASCADE, null=True, related_name="+", help_text="None: all that corrections left behind."
    )
    acceptance = models.ForeignKey(
        Acceptance, models.CASCADE, null=True, related_name="regrades", help_text="If set, all that it changes."
    )
    is_withdrawal = models.BooleanField(default=False, help_text="It deactivates `acceptance`.")
    stage = models.CharField(max_length=16, choices=Stage, default=Stage.PREVIEWING)
    version = models.PositiveIntegerField(help_text="The content version that its proposals are known to follow.")
    last_submission = models.BigIntegerField(help_text="Later ones were marked against the correction already.")
    total = models.PositiveIntegerField()
    judged = models.PositiveIntegerField(default=0)
    skipped = models.PositiveIntegerField(default=0, help_text="Could not be marked, and keep their verdicts.")
    retains_marks = models.BooleanField(default=True, help_text="Where the question itself changed after the answer.")
    retained_count = models.PositiveIntegerField(default=0, help_text="Submissions that would otherwise score less.")
    applied = models.PositiveIntegerField(default=0)
    reached_enrolment = models.BigIntegerField(default=0)
    reached_exercise = models.BigIntegerField(default=0)
    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+", help_text="Its next slice.")
    actor = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    started_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["course"], condition=models.Q(stage__in=ACTIVE_STAGES), name="one_remarking_under_way"
            )
        ]

    def __str__(self) -> str:
        return f"{self.course}: remarking {self.pk}"

    @property
    def cause(self) -> Cause:
        if self.acceptance_id is None:
            return Cause.REGRADE
        return Cause.ACCEPTANCE_WITHDRAWN if self.is_withdrawal else Cause.ACCEPTANCE

    @property
    def is_in_progress(self) -> bool:
        return self.stage in (Stage.PREVIEWING, Stage.APPLYING)

    @property
    def is_stalled(self) -> bool:
        return self.is_in_progress and (self.job is None or self.job.state == State.FAILED)


class Proposal(models.Model):
    """A new verdict that has not been applied yet."""

    remarking = models.ForeignKey(Remarking, models.CASCADE, related_name="proposals")
    submission = models.ForeignKey(Submission, models.CASCADE, related_name="+")
    question = models.ForeignKey(StoredQuestion, models.CASCADE, related_name="+")
    body = models.TextField()
    batch = models.PositiveIntegerField(help_text="A batch holds all of a learner's work on an exercise, or none.")

    class Meta:
        indexes = [models.Index(fields=["remarking", "batch"])]

    def __str__(self) -> str:
        return f"{self.remarking}: {self.submission}"


class ProposedChange(ScoreKeyModel):
    remarking = models.ForeignKey(Remarking, models.CASCADE, related_name="changes")
    before = models.FloatField(null=True)
    after = models.FloatField(null=True)
    direction = models.SmallIntegerField(help_text="-1 down, 1 up, 0 where an override holds the mark.")
    reason = models.CharField(max_length=32, choices=Reason, blank=True, help_text="Why the mark goes down.")
    diagnosis = models.CharField(max_length=64, blank=True, help_text="The new one, of the submission that counted.")

    def __str__(self) -> str:
        return f"{self.enrolment}: {self.exercise}"


class Outcome(models.TextChoices):
    OPEN = "open", _("Waiting for a reply")
    REPLIED = "replied", _("Replied")
    OVERRIDDEN = "overridden", _("Overridden")
    ACCEPTED = "accepted", _("Accepted")


class RegradeRequest(models.Model):
    """A learner's claim that a submission deserves a higher score, and the staff's reply."""

    submission = models.OneToOneField(Submission, models.CASCADE, related_name="regrade_request")
    message = models.TextField()
    created_at = models.DateTimeField(auto_now_add=True)
    outcome = models.CharField(max_length=16, choices=Outcome, default=Outcome.OPEN)
    reply = models.TextField(blank=True)
    replied_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    replied_at = models.DateTimeField(null=True)
    acceptance = models.ForeignKey(
        Acceptance, models.SET_NULL, null=True, related_name="requests", help_text="The last one proposed from it."
    )

    def __str__(self) -> str:
        return f"{self.submission}: regrade request"

    @property
    def is_open(self) -> bool:
        return self.outcome == Outcome.OPEN
