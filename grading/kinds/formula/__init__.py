"""A model formula in R or patsy syntax. It is graded by its design matrix, never by its text."""

import csv
import json
from collections.abc import Iterator, Mapping
from dataclasses import replace
from io import StringIO
from typing import Any

from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from grading.core.answers import Answer
from grading.core.csv_tables import get_text_columns, serialize_csv
from grading.core.diagnoses import AuthoredMarkdown, Diagnosis, InvalidAnswerError
from grading.core.exercise_text import ExerciseText
from grading.core.factors import get_factors
from grading.core.schema import SpecError, add_error_path
from grading.core.verdicts import PartVerdict, Status
from grading.kinds.base import GradingContext, Kind, SampleAnswer, WidgetContext
from grading.kinds.formula.errors import ERROR_MESSAGES, PREFIX, format_message
from grading.kinds.formula.key import FormulaKey, FormulaSpec
lazy from grading.draws.context import BuildContext
lazy from grading.kinds.formula.comparison import compare_formula, derive_mistakes
lazy from grading.kinds.formula.parser import parse_formula
lazy from grading.kinds.formula.sampling import select_sample_rows

MAX_UNSAMPLED_ROW_COUNT = 2000

DIAGNOSES = {
    "wrong-response": Diagnosis(
        _("Wrong response"), _("The left of the ~ is not the response that the question asks about.")
    ),
    "counts-swapped": Diagnosis(
        _("Successes and failures swapped"),
        _(
            "The two counts are the wrong way round, so this models the other outcome. "
            "Put the count of the event first: cbind(successes, failures)."
        ),
    ),
    "totals-for-failures": Diagnosis(
        _("Totals in place of failures"),
        _(
            "The second count is the total, but it should be the failures. The two are added to give the number of "
            "trials, so this counts each success twice. Subtract the successes from the total."
        ),
    ),
    "offset-not-logged": Diagnosis(
        _("Offset without its logarithm"),
        _(
            "An offset is added to the linear predictor, which is on the log scale. "
            "For the mean to be proportional to this quantity, take its logarithm inside offset()."
        ),
    ),
    "wrong-offset": Diagnosis(
        _("Wrong offset"),
        _("The offset is not right. Check whether the model has one, and that it is on the scale of the link."),
    ),
    "factor-as-number": Diagnosis(
        _("Factor used as a number"),
        _("A column of group codes enters as a number here, so it gets a single slope. Make it a factor."),
    ),
    "missing-term": Diagnosis(
        _("Missing term"),
        _("This model lacks something that the question asks for. Match each phrase of the question with a term."),
    ),
    "extra-term": Diagnosis(
        _("Extra term"),
        _(
            "This model has more coefficients than the question asks for. Look for a term that is not needed, "
            "a * where + would do, or a measurement that was made a factor."
        ),
    ),
    "other-coding": Diagnosis(
        _("Another coding"),
        _(
            "This gives the right fitted values, but its coefficients are not the ones asked for. "
            "Think about what each column should stand for, and whether there should be an intercept."
        ),
    ),
    "wrong-reference": Diagnosis(
        _("Wrong reference level"),
        _("This compares the groups with another reference level than the one asked for."),
    ),
    "drops-rows": Diagnosis(
        _("Rows lost"),
        _("Part of this formula is missing or undefined in some rows, so the fit would leave those rows out."),
    ),
}
PARSE_DIAGNOSES = {PREFIX + code: Diagnosis(_("Unreadable formula"), text) for code, text in ERROR_MESSAGES.items()}


class FormulaKind(Kind[FormulaSpec, FormulaKey]):
    spec_type = FormulaSpec
    key_type = FormulaKey
    supports_preview = True
    table_copy_count = 1
    diagnoses = DIAGNOSES | PARSE_DIAGNOSES

    def build_key(self, spec: FormulaSpec, context: BuildContext) -> FormulaKey:

        with add_error_path("model"):
            model = context.get_model(spec.model)
        table, texts = serialize_csv(model.data), get_text_columns(model.data)
        key = FormulaKey(model.design.formula.text, model.family, model.weights, spec.coding, table, texts)
        key = replace(key, factors=json.dumps(get_factors(model.data)))
        if len(model.data) > MAX_UNSAMPLED_ROW_COUNT:
            key = replace(key, sample=serialize_csv(model.data.iloc[select_sample_rows(model.data, model.design)]))
        try:
            return replace(key, mistakes=tuple(derive_mistakes(key)))
        except InvalidAnswerError as error:
            raise SpecError(("model",), format_message(error.code.removeprefix(PREFIX), error.parameters)) from error

    def grade_answer(self, key: FormulaKey, answer: Answer, context: GradingContext) -> PartVerdict:

        return compare_formula(key, answer.text)

    def preview_answer(self, key: FormulaKey, text: str, locale: str) -> str:

        return parse_formula(text, key.sampled).formula.text

    def generate_samples(self, key: FormulaKey) -> Iterator[SampleAnswer]:
        yield SampleAnswer(Answer(key.formula), Status.CORRECT)
        for formula, diagnosis in key.mistakes:
            yield SampleAnswer(Answer(formula), Status.INCORRECT if diagnosis else Status.CORRECT, diagnosis)
        yield SampleAnswer(Answer(f"{key.formula} +"), Status.INVALID, PREFIX + "unfinished")

    def get_feedback(self, key: FormulaKey, verdict: PartVerdict, text: ExerciseText) -> list[str]:
        if verdict.diagnosis and verdict.diagnosis.startswith(PREFIX):
            return [format_message(verdict.diagnosis.removeprefix(PREFIX), dict(verdict.parameters))]
        messages = super().get_feedback(key, verdict, text)
        if verdict.parameters.get("offset"):
            messages.append(gettext("Is there a term whose coefficient should be fixed at 1, and not estimated?"))
        return messages

    def format_key(self, key: FormulaKey, text: ExerciseText, locale: str) -> str:
        return AuthoredMarkdown(f"`` {key.formula} ``")

    def get_widget_variables(self, key: FormulaKey, context: WidgetContext) -> Mapping[str, Any]:
        return {"columns": ", ".join(next(csv.reader(StringIO(key.sampled.table))))}


KIND = FormulaKind()
