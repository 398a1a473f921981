"""From a code exercise's spec to its key: each check on the learner's data, and on the hidden samples."""

import re

from grading.core.csv_tables import pack_table
from grading.core.exercise_text import PLACEHOLDER
from grading.core.schema import SpecError, add_error_path
from grading.draws.context import BuildContext
from grading.kinds.code.check_keys import build_check_key
from grading.kinds.code.checks import scripts
from grading.kinds.code.deferred_keys import defer_large_key
from grading.kinds.code.hidden_keys import select_hidden_samples
from grading.kinds.code.keys import Check, CodeKey, Expected, HiddenSample
from grading.kinds.code.spec import CheckSpec, CodeSpec
from grading.sources.statsmodels_fits import fit_joint_negative_binomial

PYTHON_IMPORTS = """\
import numpy as np
import pandas as pd
import statsmodels.api as sm
import statsmodels.formula.api as smf
"""
CONSTANT_KEY_MESSAGE = (
    "This key is the same on all hidden data, so a pasted value would pass. Compute it from the script's data, "
    'or add "hidden: false" if it is rightly constant.'
)


def build_key(spec: CodeSpec, context: BuildContext) -> CodeKey:
    visible = [_build_indexed_key(spec, index, context) for index in range(len(spec.checks))]
    rerun = {
        index: visible[index]
        for index, check in enumerate(spec.checks)
        if check.hidden and not (check.plot and check.plot.printed)
    }
    script_checks = {index: key for index in rerun if (key := spec.checks[index].script_key)}
    key_scripts = {context.get_script(key.script).name for key in script_checks.values()}
    if not key_scripts and context.plan.script and len(context.sources_used) == 1:  # arithmetic over its variables
        key_scripts = {context.plan.script}
    parameters = scripts.get_parameters(spec, key_scripts, context)

    def build_hidden_keys(other: BuildContext) -> tuple[dict[int, Expected], bool]:
        scripts.require_same_parameters(parameters, other)
        keys = {index: _build_indexed_key(spec, index, other) for index in rerun}
        return keys, all(_converges_in_statsmodels(spec.checks[index], other) for index in rerun)

    samples = select_hidden_samples(rerun, build_hidden_keys, context, key_scripts) if rerun else []
    for index in script_checks:
        if not any(index in sample.keys for sample in samples):
            raise SpecError(("checks", index), CONSTANT_KEY_MESSAGE)

    def compact_sample(sample: HiddenSample) -> HiddenSample:
        keys = {index: defer_large_key(key, spec.checks[index], context) for index, key in sample.keys.items()}
        return HiddenSample({name: pack_table(text) for name, text in sample.tables.items()}, keys)

    first, *fallbacks = map(compact_sample, samples or [HiddenSample({}, {})])
    checks = tuple(
        Check(check.variable, check.weight, defer_large_key(visible[index], check, context), first.keys.get(index))
        for index, check in enumerate(spec.checks)
    )
    starters = {name: _fill_placeholders(source, context) for name, source in _get_starters(spec).items()}
    solutions = {name: _fill_placeholders(source, context) for name, source in spec.solution if source}
    return CodeKey(starters, solutions, checks, first.tables, tuple(fallbacks), spec.time_limit)


def _build_indexed_key(spec: CodeSpec, index: int, context: BuildContext) -> Expected:
    with add_error_path("checks", index, spec.checks[index].check_type):
        return build_check_key(spec.checks[index], context)


def _converges_in_statsmodels(check: CheckSpec, context: BuildContext) -> bool:
    """statsmodels' negative binomial fit stops after 35 iterations, which is not enough for some samples."""
    name = check.model or getattr(getattr(check, check.check_type), "model", None)
    if not context.is_glm(name) or not context.get_model(name).theta:
        return True
    return bool(fit_joint_negative_binomial(context.get_model(name)).mle_retvals["converged"])


def _get_starters(spec: CodeSpec) -> dict[str, str]:
    plot_import = "import matplotlib.pyplot as plt\n" if any(check.plot for check in spec.checks) else ""
    defaults = {"python": f"{plot_import}{PYTHON_IMPORTS}\n", "r": ""}
    return {name: defaults[name] if source is None else source for name, source in spec.starter}


def _fill_placeholders(source: str, context: BuildContext) -> str:
    """Other double braces are left alone: R's tidyverse and Python's format strings use them."""

    def replace_placeholder(match: re.Match[str]) -> str:
        value = scripts.find_parameter(match[1], context)
        return value.code if value else str(context.draw.get(match[1], match[0]))

    return PLACEHOLDER.sub(replace_placeholder, source)
