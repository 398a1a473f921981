"""Builds what one check expects on one table."""

from grading.draws.context import BuildContext
from grading.kinds.code.checks import frames, models, numbers, plots, scripts
from grading.kinds.code.keys import Expected
from grading.kinds.code.spec import CheckSpec, FrameSpec, VectorSpec


def build_check_key(check: CheckSpec, context: BuildContext) -> Expected:
    if check.script_key:
        return scripts.build_script_key(check.script_key, context)
    if check.model:
        return models.build_model(check.model, context, check.coding or "any")
    if check.design:
        return models.build_matrix(check.design.model, context, check.coding or "same")
    if check.number:
        return numbers.build_number(check.number, context)
    if check.interval:
        return numbers.build_interval(check.interval, context)
    if check.test:
        return numbers.build_test(check.test, context)
    if isinstance(check.vector, VectorSpec):
        return numbers.build_vector(check.vector, context)
    if isinstance(check.frame, FrameSpec):
        return frames.build_frame(check.frame, context)
    assert check.plot
    return plots.build_plot(check.plot, context)
