from collections.abc import Iterator, Mapping
from decimal import Decimal
from typing import Any, NamedTuple

from django import forms
from django.db.models import Q
from django.utils.translation import gettext_lazy as _

from courses.assessment.assignments.models import Assignment, Release
from courses.assessment.assignments.variants import has_fixed_answer
from courses.authoring.assignments.fields import LocalTimeField
from courses.authoring.assignments.pools import POOL_NAMES, find_pool_errors
from courses.authoring.assignments.services import POLICY_FIELDS, get_items_in_use
from courses.common.fingerprints import compute_fingerprint
from courses.common.staleness import StaleFormError, check_not_stale
from courses.content.models import Exercise
from courses.enrolment.fields import EnrolmentChoiceField, FastSelect
from courses.enrolment.learners import get_active_learners

MAX_POINTS = 1000
MAX_TIME_LIMIT_MINUTES = 7 * 24 * 60
EXAM_FIELDS = ["time_limit_minutes", "start_code", "is_shuffled"]
RELEASE_FIELDS = ["feedback_release", "solution_release"]


class ExerciseRow(NamedTuple):
    exercise: Exercise
    chosen: forms.BoundField
    points: forms.BoundField
    pool: forms.BoundField
    is_fixed: bool  # all variants have the same correct answer


class AssignmentForm(forms.ModelForm):
    title = forms.CharField(label=_("Title"), max_length=200)
    opens_at = LocalTimeField(label=_("Opens"), required=False, help_text=_("Leave empty to open it at once."))
    due_at = LocalTimeField(label=_("Due"), required=False, help_text=_("Without one, it never closes."))
    late_days = forms.IntegerField(
        label=_("Days to accept late work"), min_value=0, max_value=365, help_text=_("With 0, none is accepted.")
    )
    late_percent_per_day = forms.IntegerField(
        label=_("Percent lost for each late day"),
        min_value=0,
        max_value=100,
        help_text=_("Part of a day counts as one."),
    )
    max_attempts = forms.IntegerField(
        label=_("Attempts at each exercise"),
        min_value=1,
        max_value=1000,
        required=False,
        help_text=_("Leave empty for no limit."),
    )
    time_limit_minutes = forms.IntegerField(
        label=_("Time limit in minutes"),
        min_value=1,
        max_value=MAX_TIME_LIMIT_MINUTES,
        required=False,
        help_text=_("From each learner's own start, until the due time at the latest."),
    )

    class Meta:
        model = Assignment
        fields = [
            "title",
            "is_published",
            "opens_at",
            *POLICY_FIELDS,
            "uses_variants",
            "shows_hints",
            *RELEASE_FIELDS,
            *EXAM_FIELDS,
        ]
        labels = {
            "is_published": _("Published: learners can see it"),
            "start_code": _("Start code"),
            "is_shuffled": _("Shuffle the order of the exercises for each learner"),
            "counting": _("What counts"),
            "uses_variants": _("Give each learner a variant"),
            "shows_hints": _("Offer hints"),
            "feedback_release": _("Show marks and feedback"),
            "solution_release": _("Show worked solutions"),
        }
        help_texts = {
            "start_code": _("Optional. Learners must type it to start."),
            "uses_variants": _(
                "Without variants, everybody gets the lesson's own numbers, whose answers may be public. A learner who "
                "has submitted keeps the numbers that they had."
            ),
            "solution_release": _("Never before the last extension has ended, or while feedback is withheld."),
        }

    def __init__(self, data: Any, instance: Assignment, lesson: str = "") -> None:
        """The exercises of the lesson with slug `lesson` are selected initially."""
        super().__init__(data, instance=instance)
        for name in ("opens_at", "due_at"):
            self.fields[name].stored = getattr(instance, name)  # type: ignore[attr-defined]
        if not instance.pk:
            # A new assignment has `late_days=0`, so the model's default penalty would never apply.
            self.initial["late_percent_per_day"] = 0
        points = dict(instance.items.values_list("exercise", "points")) if instance.pk else {}
        pools = dict(instance.items.exclude(pool="").values_list("exercise", "pool")) if instance.pk else {}
        self.stored_values = self._get_values(points, pools)
        self.seen = self.data.get("seen") or compute_fingerprint(self.stored_values)
        self.locked_exercise_ids = (
            set(get_items_in_use(instance).values_list("exercise", flat=True)) if instance.pk else set()
        )
        available = instance.course.exercises.filter(Q(is_retired=False) | Q(pk__in=points))
        self.exercises = list(available.select_related("lesson").order_by("lesson__position", "lesson", "position"))
        for exercise in self.exercises:
            is_selected = exercise.pk in points or exercise.lesson.slug == lesson
            self.fields[f"use-{exercise.pk}"] = forms.BooleanField(
                required=False, initial=is_selected, disabled=exercise.pk in self.locked_exercise_ids
            )
            self.fields[f"points-{exercise.pk}"] = forms.DecimalField(
                required=False,
                initial=f"{points.get(exercise.pk, Decimal(1)).normalize():f}",
                min_value=0,
                max_value=MAX_POINTS,
                decimal_places=2,
            )
            self.fields[f"pool-{exercise.pk}"] = forms.ChoiceField(
                choices=[("", "–"), *zip(POOL_NAMES, POOL_NAMES, strict=True)],
                required=False,
                initial=pools.get(exercise.pk, ""),
                widget=FastSelect({"data-pool-select": ""}),
            )
        for pool in POOL_NAMES:
            self.fields[f"draw-{pool}"] = forms.IntegerField(
                label=_("Number to draw from pool %(pool)s") % {"pool": pool},
                required=False,
                initial=instance.draw_counts.get(pool),
            )

    def _get_values(self, points: Mapping[int, Decimal], pools: Mapping[int, str]) -> list[object]:
        """All the values that a save writes, in serializable form."""
        settings = [str(getattr(self.instance, name)) for name in self.Meta.fields]
        items = sorted((pk, float(value), pools.get(pk, "")) for pk, value in points.items())
        return [settings, items, sorted(self.instance.draw_counts.items())]

    def check_not_stale(self) -> None:
        """Requires a valid form whose instance was read under the lock that the save holds."""
        try:
            check_not_stale(self.seen, self.stored_values, self._get_values(self.points, self.pools))
        except StaleFormError as error:
            self.seen = error.stored_fingerprint
            raise

    def get_exercise_rows(self) -> Iterator[ExerciseRow]:
        for exercise in self.exercises:
            is_fixed = not exercise.variant_count or has_fixed_answer(self.instance.course, exercise)
            chosen, points, pool = (self[f"{prefix}-{exercise.pk}"] for prefix in ("use", "points", "pool"))
            yield ExerciseRow(exercise, chosen, points, pool, is_fixed)

    @property
    def draw_fields(self) -> list[tuple[str, forms.BoundField]]:
        return [(pool, self[f"draw-{pool}"]) for pool in POOL_NAMES]

    @property
    def pools(self) -> dict[int, str]:
        """The pool of each selected exercise that is in one, by id."""
        return {pk: pool for pk in self.points if (pool := self.cleaned_data.get(f"pool-{pk}"))}

    @property
    def points(self) -> dict[int, Decimal]:
        """The points of the selected exercises, by id, in course order."""
        selected_ids = [exercise.pk for exercise in self.exercises if self.cleaned_data[f"use-{exercise.pk}"]]
        return {pk: self.cleaned_data.get(f"points-{pk}", Decimal(0)) for pk in selected_ids}

    def clean(self) -> None:
        opens_at, due_at = self.cleaned_data.get("opens_at"), self.cleaned_data.get("due_at")
        if opens_at and due_at and due_at <= opens_at:
            self.add_error("due_at", _("It must be due after it opens."))
        is_undated = not due_at and "due_at" not in self.errors
        if is_undated and self.cleaned_data.get("feedback_release") == Release.AFTER_CLOSE:
            self.add_error("due_at", _("Without a due time the feedback would never be shown. Give one."))
        elif is_undated and self.cleaned_data.get("time_limit_minutes"):
            self.add_error("due_at", _("An exam needs a due time, after which nobody can start or continue."))
        if self.cleaned_data.get("start_code") and self.cleaned_data.get("time_limit_minutes", 0) is None:
            self.add_error("start_code", _("Only an exam has a start code. Give a time limit, or remove the code."))
        self.instance.draw_counts = {pool: self.cleaned_data.get(f"draw-{pool}") for pool in self.pools.values()}
        for pool, message in find_pool_errors(self.instance.draw_counts, self.pools, self.points):
            self.add_error(f"draw-{pool}", message)
        if not self.points:
            self.add_error(None, _("Choose at least one exercise."))
        for pk, points in self.points.items():
            if points is None:
                self.add_error(f"points-{pk}", _("Give this exercise its points."))


class ExtensionForm(forms.Form):
    due_at = LocalTimeField(label=_("New due time"), required=False, help_text=_("Late days count from this time."))
    extra_attempts = forms.IntegerField(
        label=_("Extra attempts"),
        min_value=0,
        max_value=1000,
        required=False,
        help_text=_("In total, including any given before."),
    )
    extra_minutes = forms.IntegerField(
        label=_("Extra minutes"),
        min_value=0,
        max_value=MAX_TIME_LIMIT_MINUTES,
        required=False,
        help_text=_("In total. They lengthen this learner's time limit, and the exam closes that much later for them."),
    )
    allow_reduction = forms.BooleanField(label=_("Save it even so"), required=False)

    def __init__(self, assignment: Assignment, data: Any, initial: dict[str, Any]) -> None:
        super().__init__(data, initial=initial)
        self.assignment = assignment
        del self.fields["extra_attempts" if assignment.is_exam else "extra_minutes"]
        if assignment.is_exam:
            self.fields["due_at"].help_text = ""
        self.fields["due_at"].stored = initial.get("due_at")  # type: ignore[attr-defined]
        learners = get_active_learners(assignment.course).select_related("user").order_by("is_simulated", "name")
        self.fields["enrolment"] = EnrolmentChoiceField(learners, label=_("Learner"))

    def clean(self) -> None:
        if self.errors:
            return
        due_at, extra_attempts = self.cleaned_data["due_at"], self.cleaned_data.get("extra_attempts")
        if not due_at and self.assignment.is_exam and self.cleaned_data["extra_minutes"] is None:
            self.add_error(None, _("Give a new due time, extra minutes, or both."))
        elif not due_at and not self.assignment.is_exam and extra_attempts is None:
            self.add_error(None, _("Give a new due time, extra attempts, or both."))
        if due_at and not self.assignment.due_at:
            self.add_error("due_at", _("This assignment has no due time to extend."))
        elif due_at and self.assignment.due_at and due_at <= self.assignment.due_at:
            self.add_error("due_at", _("An extension must end after the assignment is due."))
        if extra_attempts and self.assignment.max_attempts is None:
            self.add_error("extra_attempts", _("This assignment has no limit on attempts."))
