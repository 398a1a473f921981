"""Predictions, their limits, and quantities read from the fitted curve."""

from collections.abc import Iterator
from typing import Any

from benchmarks.audit.probes.base import (
    MODEL_NAME,
    Idiom,
    ModelContext,
    Probe,
    create_idioms,
    format_new_data,
    wrap_idioms,
)
from benchmarks.audit.probes.coefficients import list_quantiles


def format_exposure(context: ModelContext) -> str:
    return f', exposure=new["{context.model.exposure}"]' if context.model.exposure else ""


def predict_mean(context: ModelContext, *points: dict[str, Any]) -> list[Idiom]:
    r_rows, python_rows = format_new_data(*points)
    return create_idioms(
        r=f'predict(model, {r_rows}, type = "response")',
        python=f"new = {python_rows}\nmodel.predict(new{format_exposure(context)})",
    )


def predict_link(context: ModelContext, point: dict[str, Any]) -> list[Idiom]:
    r_rows, python_rows = format_new_data(point)
    python = f'new = {python_rows}\nmodel.predict(new{format_exposure(context)}, which="linear")'
    return create_idioms(r=f"predict(model, {r_rows})", sm_glm=python, discrete=python)


def predict_limits(context: ModelContext, level: float, *points: dict[str, Any]) -> list[Idiom]:
    """Each idiom gives a data frame with the columns fit, low and high."""
    r_rows, python_rows = format_new_data(*points)
    python = (
        f"new = {python_rows}\n"
        f"summary = model.get_prediction(new{format_exposure(context)}).summary_frame(alpha={1 - level:.2f})\n"
        # Under a decreasing link, statsmodels' "lower" column holds the upper limit.
        'limits = summary[["mean_ci_lower", "mean_ci_upper"]]\n'
        'pd.DataFrame({"fit": summary["mean"], "low": limits.min(axis=1), "high": limits.max(axis=1)})'
    )
    r_codes = [
        f"eta <- predict(model, {r_rows}, se.fit = TRUE)\ninverse <- family(model)$linkinv\n"
        f"a <- inverse(eta$fit - {quantile} * eta$se.fit)\nb <- inverse(eta$fit + {quantile} * eta$se.fit)\n"
        "data.frame(fit = inverse(eta$fit), low = pmin(a, b), high = pmax(a, b))"
        for quantile in list_quantiles(context, level)
    ]
    if context.type.is_linear:
        r = (
            f'limits <- predict(model, {r_rows}, interval = "confidence", level = {level})\n'
            'data.frame(fit = limits[, "fit"], low = limits[, "lwr"], high = limits[, "upr"])'
        )
        return create_idioms(lm=[r, *r_codes[1:]], ols=python)
    return create_idioms(r=r_codes, sm_glm=python)


def generate_prediction_probes(context: ModelContext) -> Iterator[Probe]:
    if not context.predictors:
        return
    point, other_point = context.get_point(0.7), context.get_point(0.4)
    spec = {"model": MODEL_NAME, "prediction": point}
    mean, link = predict_mean(context, point), predict_link(context, point)
    yield Probe("prediction", "number", spec, mean, predict_mean(context, other_point) + link[:1], is_derived=True)
    if context.type.link != "identity":
        wrong = predict_link(context, other_point)[:1] + mean
        yield Probe("prediction-link", "number", spec | {"scale": "link"}, link, wrong, is_derived=True)
    if context.type.is_binomial:
        odds = wrap_idioms(mean, "1 / (1 / {} - 1)")
        yield Probe("prediction-odds", "number", spec | {"scale": "odds"}, odds, mean + link[:1], is_derived=True)

    def select_limits(idioms: list[Idiom]) -> list[Idiom]:
        return wrap_idioms(idioms, "unlist({}[2:3], use.names = FALSE)", "{}.iloc[0, 1:].to_numpy()")

    wrong = select_limits(predict_limits(context, 0.8, point) + predict_limits(context, 0.95, other_point)[:1])
    r_rows = format_new_data(point)[0]
    wrong += create_idioms(lm=f'predict(model, {r_rows}, interval = "prediction")[, 2:3]')
    honest = select_limits(predict_limits(context, 0.95, point))
    yield Probe("interval-prediction", "interval", spec, honest, wrong, accepts_range=True, is_derived=True)

    def predict_pair(first: dict[str, Any]) -> list[Idiom]:
        return wrap_idioms(predict_mean(context, first, point), "unname({})", "{}.to_numpy()")

    if point != other_point:
        between = {"model": MODEL_NAME, "between": [{"prediction": other_point}, {"prediction": point}]}
        wrong = predict_pair(context.get_point(0))
        yield Probe("interval-between", "interval", between, predict_pair(other_point), wrong, is_derived=True)


def generate_curve_probes(context: ModelContext) -> Iterator[Probe]:
    if not context.predictors:
        return
    point = context.get_point(0.7)
    mean = predict_mean(context, point)
    dispersion = "summary(model)$dispersion"
    honest = create_idioms(
        lm="sigma(model)^2",
        r_glm=f"c({dispersion} * family(model)$variance({mean[0].code}))",
        ols="model.scale",
    )
    honest += wrap_idioms([Idiom("sm_glm", mean[1].code)], "", "model.scale * model.family.variance({}.to_numpy())[0]")
    if context.model.trials:
        # A two-column fit's variance function takes counts, not proportions.
        honest = [idiom for idiom in honest if idiom.target != "sm_glm"]
    spec = {"model": MODEL_NAME, "variance": point}
    yield Probe("variance", "number", spec, honest, wrap_idioms(honest[:2], "sqrt({})") + mean[:1], is_derived=True)

    for column in [name for name in context.numeric_predictors if name in context.model.term_list][:1]:
        if context.model.terms.count(column) > 1:
            return
        program = mean[0].create_program(context.fits[0])
        target = float(f"{context.reference.evaluate_program(context.table, program).values[0]:.5g}")
        r_rows = format_new_data(point | {column: 0})[0]

        def build_crossing_idioms(height: str, r_rows: str = r_rows, column: str = column) -> list[Idiom]:
            return create_idioms(r=f'({height} - predict(model, {r_rows})) / coef(model)[["{column}"]]')

        fixed = {name: cell for name, cell in point.items() if name != column}
        spec = {"model": MODEL_NAME, "crossing": {"column": column, "mean": target, "at": fixed}}
        honest = build_crossing_idioms(f"family(model)$linkfun({target})")
        yield Probe(
            "crossing",
            "number",
            spec,
            honest,
            build_crossing_idioms(str(target)) + build_crossing_idioms("0"),
            is_derived=True,
        )


def generate_frame_probes(context: ModelContext) -> Iterator[Probe]:
    if not context.predictors:
        return
    points = [context.get_point(quantile) for quantile in (0.1, 0.5, 0.9)]
    other_points = [context.get_point(quantile) for quantile in (0.1, 0.3, 0.9)]
    spec = {"model": MODEL_NAME, "rows": {name: [point[name] for point in points] for name in points[0]}}
    wrong = predict_mean(context, *other_points) + predict_mean(context, *reversed(points))[:1]
    yield Probe("vector-predictions", "vector", spec | {"of": "predictions"}, predict_mean(context, *points), wrong)
    yield Probe(
        "frame",
        "frame",
        spec | {"columns": {"fit": "response", "low": "lower", "high": "upper"}},
        predict_limits(context, 0.95, *points),
        predict_limits(context, 0.8, *points) + predict_limits(context, 0.95, *other_points)[:1],
    )
