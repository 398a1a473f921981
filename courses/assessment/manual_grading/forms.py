from collections.abc import Iterator
from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from courses.common.formatting import points
from courses.common.forms import build_comment_field
from grading import markup
from grading.core.exercise_text import ExerciseText
from grading.core.languages import get_language
from grading.core.verdicts import Verdict
from grading.questions import Part, Question
from grading.rubrics import grade_by_rubric

LEVELS = {"0": _("Not met (%(points)s)"), "0.5": _("Partly (%(points)s)"), "1": _("Met (%(points)s)")}


class RubricForm(forms.Form):
    """For one free-text part. No level is preselected, so that an accidental save cannot award 0."""

    def __init__(self, question: Question, part: Part, text: ExerciseText, verdict: Verdict, data: Any) -> None:
        super().__init__(data, prefix=part.id, label_suffix="")
        self.question, self.part = question, part
        part_verdict = verdict.get_part(part.id)
        parameters = part_verdict.parameters if part_verdict else {}
        for name, max_points in part.key.criteria:
            criterion_text = text.get_part(part.id).get(f"rubric.{name}.text", name)
            awarded = parameters.get("awarded", {}).get(name)
            self.fields[f"met-{name}"] = forms.ChoiceField(
                label=markup.render_inline(criterion_text, question.values, get_language()),
                choices=[
                    (fraction, label % {"points": points(float(fraction) * max_points)})
                    for fraction, label in LEVELS.items()
                ],
                widget=forms.RadioSelect,
                initial=None if awarded is None else f"{awarded / max_points:g}",
            )
        self.fields["comment"] = build_comment_field(_("Comment"), _("The learner sees this with the verdict."))
        self.fields["comment"].initial = parameters.get("comment")

    def apply_grades(self, verdict: Verdict) -> Verdict:
        awarded = {
            name: float(self.cleaned_data[f"met-{name}"]) * max_points for name, max_points in self.part.key.criteria
        }
        return grade_by_rubric(self.question, verdict, self.part.id, awarded, self.cleaned_data["comment"])


def build_rubric_forms(question: Question, text: ExerciseText, verdict: Verdict, data: Any) -> Iterator[RubricForm]:
    """A blank part is already graded, so it has no form."""
    for part in question.parts:
        part_verdict = verdict.get_part(part.id)
        if part.kind.needs_manual_grading and part_verdict and part_verdict.diagnosis != "unanswered":
            yield RubricForm(question, part, question.get_text(text), verdict, data)
