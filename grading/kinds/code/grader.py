"""Runs the code on the learner's data and on the hidden data, and grades the results of each run.

The verdict discloses only one fact per check about the hidden run: whether the check passed.
"""

import re
from dataclasses import replace
from typing import Any

from grading.core.answers import Answer
from grading.core.diagnoses import InvalidAnswerError, get_authored_id
from grading.core.verdicts import PartVerdict
from grading.kinds.base import GradingContext
from grading.kinds.code.checks import frames, likelihood_fits, models, numbers, plots, tables
from grading.kinds.code.deferred_keys import resolve_key
from grading.kinds.code.hidden_runs import SubmissionRuns
from grading.kinds.code.keys import (
    Check,
    CodeKey,
    Expected,
    FrameKey,
    LikelihoodKey,
    MatrixKey,
    ModelKey,
    NumbersKey,
    PlotKey,
    TableKey,
)
from grading.kinds.code.methods import UNCONFIRMED_METHOD, is_method_diagnosis
from grading.kinds.code.package_data import find_failed_download, find_package_dataset
from grading.kinds.code.programs import Program
from grading.kinds.code.runner import encode_images, get_failure_verdict
from grading.kinds.code.tolerances import HIDDEN_TOLERANCE, VISIBLE_TOLERANCE, ToleranceConfig
from grading.notebooks.rendering import CELL_STARTS
from grading.notebooks.starters import remove_data_code
from grading.sandbox import FittedModel, LikelihoodFit, Run


def grade_code(key: CodeKey, answer: Answer, context: GradingContext) -> PartVerdict:
    program = Program.from_answer(answer)
    code, question = program.code, context.question
    if program.notebook:
        code = remove_data_code(code, program.language, question.tables, question.factors)
    if code.split() == key.starters[program.language].split():
        raise InvalidAnswerError("only-starter")
    runs = SubmissionRuns(key, program, context)
    verdict = _grade_runs(key, program, runs, context)
    if not program.notebook:
        return verdict
    # The verdict keeps only the plots that have an image.
    starts = [
        (offset, sum(bool(plot.png) for plot in runs.visible.plots[:plot_index]))
        for offset, plot_index in runs.visible.cell_starts
    ]
    return replace(verdict, parameters={**verdict.parameters, CELL_STARTS: starts})


def _grade_runs(key: CodeKey, program: Program, runs: SubmissionRuns, context: GradingContext) -> PartVerdict:
    run_output: dict[str, Any] = {"output": runs.visible.output, "plots": encode_images(runs.visible)}
    if download := find_failed_download(program.get_failed_source(runs.visible), runs.visible):
        return _reject_package_dataset(download, context, run_output)
    if failure := get_failure_verdict(program, runs.visible):
        return failure
    # The model comes first: if it is incorrect, the values derived from it are incorrect for the same reason.
    tables_and_factors = context.question.tables, context.question.factors
    checks = [replace(check, visible=resolve_key(check.visible, *tables_and_factors)) for check in key.checks]
    ordered = sorted(enumerate(checks), key=lambda entry: not isinstance(entry[1].visible, ModelKey | LikelihoodKey))
    verdicts = [_grade_check(index, check, runs, program.code) for index, check in ordered]
    if context.is_final and any(verdict.score for verdict in verdicts):
        # The code cannot be resubmitted, so rejecting it would discard the credit of the checks that passed.
        return PartVerdict.from_checks(verdicts, **run_output)
    diagnoses = [verdict.diagnosis for verdict in verdicts if verdict.score < 1]
    if dataset := find_package_dataset(program.language, program.code, runs.visible):
        # `_is_constant` does not depend on the key, so it discloses nothing while feedback is withheld.
        is_pasted = "pasted-value" in diagnoses and not context.withheld
        may_reject = bool(diagnoses) or context.withheld
        if is_pasted or (may_reject and any(_is_constant(index, check, runs) for index, check in ordered)):
            return _reject_package_dataset(dataset, context, run_output)
    if set(diagnoses) == {"too-few-digits"} and not context.withheld:
        failed_checks = tuple(verdict for verdict in verdicts if verdict.score < 1)
        return PartVerdict.invalid("too-few-digits", checks=failed_checks, **run_output)
    return PartVerdict.from_checks(verdicts, **run_output)


def _reject_package_dataset(dataset: str, context: GradingContext, run_output: dict[str, Any]) -> PartVerdict:
    parameters = {"dataset": dataset[:80], "tables": ", ".join(context.question.tables)}
    return PartVerdict.invalid("package-data", parameters, **run_output)


def _grade_check(index: int, check: Check, runs: SubmissionRuns, code: str) -> PartVerdict:
    verdict = _grade_run(check.visible, check.variable, runs.visible, VISIBLE_TOLERANCE)
    has_credit = verdict.score == 1 or (verdict.score > 0 and get_authored_id(verdict.diagnosis))
    if has_credit and not _passes_on_hidden_data(index, check, runs, verdict.score):
        verdict = PartVerdict.incorrect("pasted-value")
    elif verdict.diagnosis == "too-few-digits" and _is_placeholder(index, check, runs, code):
        verdict = PartVerdict.incorrect("wrong-value", verdict.parameters)
    elif verdict.score < 1 and is_method_diagnosis(verdict.diagnosis):
        is_confirmed = _reproduces_on_hidden_data(index, check, runs, verdict.diagnosis)
        if not is_confirmed or _has_second_mistake(check, runs.visible, verdict.diagnosis):
            verdict = replace(verdict, parameters={**verdict.parameters, UNCONFIRMED_METHOD: True})
    return replace(verdict, id=check.variable or "", weight=check.weight)


def _reproduces_on_hidden_data(index: int, check: Check, runs: SubmissionRuns, diagnosis: str | None) -> bool:
    """Whether the code computes the method that `diagnosis` names, as opposed to containing its result."""
    has_samples = False
    for key, run in runs.iterate_hidden(index):
        has_samples = True
        if _depends_on_data(check) and _has_same_result(check, runs.visible, run):
            continue
        verdict = _grade_run(key, check.variable, run, HIDDEN_TOLERANCE)
        if verdict.diagnosis == diagnosis or verdict.score == 1:
            return True
    return not has_samples


def _has_second_mistake(check: Check, run: Run, diagnosis: str | None) -> bool:
    """For the diagnoses that are returned before the rest of the result is compared."""
    key, value = check.visible, run.values.get(check.variable or "")
    match diagnosis, key, value:
        case "wrong-family" | "wrong-link", ModelKey(), FittedModel():
            return not models.has_same_terms(key, value)
        case "wrong-link", LikelihoodKey(), LikelihoodFit():
            return value.parameter_count != key.parameter_count
        case "extra-column", TableKey(), _:
            return _grade_run(replace(key, allows_extra_columns=True), check.variable, run, VISIBLE_TOLERANCE).score < 1
    return False


def _passes_on_hidden_data(index: int, check: Check, runs: SubmissionRuns, min_score: float) -> bool:
    has_samples = False
    for key, run in runs.iterate_hidden(index):
        has_samples = True
        if isinstance(key, PlotKey):
            passes = plots.matches_hidden_data(key, list(run.plots))
        elif (
            isinstance(key, ModelKey | LikelihoodKey)
            and key != check.visible
            and _has_same_result(check, runs.visible, run)
        ):
            passes = False  # With little residual variation, a fit to retyped data is within the hidden tolerance.
        else:
            passes = _grade_run(key, check.variable, run, HIDDEN_TOLERANCE).score >= min_score
        if passes:
            return True
    return not has_samples


def _is_placeholder(index: int, check: Check, runs: SubmissionRuns, code: str) -> bool:
    """Whether the value is a constant. A coarse round() of a computed value can be constant too, and is excluded."""
    rounded_assignment = rf"^[^#\n]*\b{re.escape(check.variable or '')}\s*(<-|=)[^#;\n]*\b(a?round|signif)\("
    return not re.search(rounded_assignment, code, re.MULTILINE) and _is_constant(index, check, runs)


def _is_constant(index: int, check: Check, runs: SubmissionRuns) -> bool:
    """Whether the code leaves the same result on every hidden sample, although the result depends on the data."""
    if not _depends_on_data(check):
        return False
    comparisons = [_has_same_result(check, runs.visible, run) for _, run in runs.iterate_hidden(index)]
    return bool(comparisons) and all(comparisons)


def _depends_on_data(check: Check) -> bool:
    """False for a count, such as the residual degrees of freedom, which may be typed in."""
    return not (isinstance(check.visible, NumbersKey) and check.visible.numeric.exact and not check.visible.must_vary)


def _has_same_result(check: Check, visible: Run, hidden: Run) -> bool:
    if check.variable is None:
        first, second = ([(plot.points, plot.lines) for plot in run.plots] for run in (visible, hidden))
        return bool(first) and first == second
    first_value, second_value = (run.values.get(check.variable) for run in (visible, hidden))
    # NaN, which stands for an aliased coefficient, equals itself only when serialized.
    return bool(first_value and second_value and first_value.model_dump_json() == second_value.model_dump_json())


def _grade_run(key: Expected, variable: str | None, run: Run, config: ToleranceConfig) -> PartVerdict:
    if isinstance(key, PlotKey):
        return plots.grade_plots(key, list(run.plots))
    if (value := run.values.get(variable or "")) is None:
        return PartVerdict.incorrect("missing-variable")
    match key:
        case LikelihoodKey():
            return likelihood_fits.grade_likelihood_fit(key, value, config)
        case ModelKey():
            return models.grade_model(key, value, config)
        case MatrixKey():
            return models.grade_matrix(key, value)
        case FrameKey():
            return frames.grade_frame(key, value, config)
        case TableKey():
            return tables.grade_table(key, value, config)
    assert isinstance(key, NumbersKey)
    return numbers.grade_numbers(key, value, config)
