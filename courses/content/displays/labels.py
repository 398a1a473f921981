"""Text and numbers in a display, stored so that they can be localized at render time."""

import math
from collections.abc import Mapping

from django.utils.translation import gettext_lazy as _
from pydantic import BaseModel, ConfigDict

from grading.core.languages import get_language
from grading.numbers.notation import Value, localise_number

# By language, then column. The course's own language comes first.
ColumnLabels = Mapping[str, Mapping[str, str]]
MIN_P_VALUE = 0.0001
# Percent signs are doubled, as in templates: gettext treats a single one as a placeholder and rejects translations.
MESSAGES = {
    "adj-r-squared": _("Adjusted R²"),
    "aic": _("AIC"),
    "aliased": _("aliased"),
    "bar-chart": _("Bar chart"),
    "box-plot": _("Box plot"),
    "coefficient": _("Coefficient"),
    "coefficient-of": _("Coefficient of {subject}"),
    "cooks-distance": _("Cook's distance"),
    "count-axis": _("Frequency"),
    "density-axis": _("Density"),
    "density-curve": _("Density curve"),
    "deviance": _("Deviance"),
    "deviance-drop": _("Drop in deviance"),
    "deviance-residual": _("Deviance residual"),
    "df": _("df"),
    "dispersion": _("Dispersion"),
    "estimate": _("Estimate"),
    "family": _("Family"),
    "fitted": _("Fitted mean"),
    "fitted-with-interval": _("Fitted mean, with 95%% interval"),
    "formula": _("Formula"),
    "group-mean": _("Mean of the group"),
    "group-variance": _("Variance of the group"),
    "histogram": _("Histogram"),
    "iteration": _("Iteration"),
    "iterations": _("Iterations"),
    "level-count": _("Levels of {subject}"),
    "linear-predictor": _("Linear predictor"),
    "link": _("Link"),
    "loglik": _("Log-likelihood"),
    "lower": _("Lower 95%% limit"),
    "maximum": _("Maximum"),
    "mean-sq": _("Mean square"),
    "model": _("Model"),
    "nobs": _("Observations"),
    "normal-quantile": _("Normal quantile"),
    "null-deviance": _("Null deviance"),
    "null-df": _("Null df"),
    "null-model": _("Null model"),
    "observed": _("Observed"),
    "p-value": _("p-value"),
    "pearson-residual": _("Pearson residual"),
    "profile-limit": _("Limits of the 95%% profile interval"),
    "proportion": _("{subject} (proportion)"),
    "proportion-axis": _("Relative frequency"),
    "qq-plot": _("Normal Q–Q plot"),
    "random-correlation": _("Correlation of random effects: {subject}"),
    "random-sd": _("Standard deviation of random effect: {subject}"),
    "reml-loglik": _("REML log-likelihood"),
    "residual-deviance": _("Residual deviance"),
    "residual-df": _("Residual df"),
    "residuals": _("Residuals"),
    "row": _("Row"),
    "scatter-plot": _("Scatter plot"),
    "shaded-density": _("Density curve with a shaded area"),
    "sigma": _("Residual standard error"),
    "source": _("Source of variation"),
    "standard-error": _("Std. error"),
    "sum-sq": _("Sum of squares"),
    "term": _("Term added"),
    "total": _("Total"),
    "upper": _("Upper 95%% limit"),
}


class FrozenModel(BaseModel):
    model_config = ConfigDict(frozen=True, ser_json_inf_nan="constants", defer_build=True)


class Label(FrozenModel):
    text: str = ""
    translations: dict[str, str] = {}
    phrase: str = ""  # a key of MESSAGES; `text` fills its {subject}
    is_number: bool = False
    is_code: bool = False
    is_blank: bool = False
    name: str = ""  # identifies a row or a column in `blank`, if neither `text` nor `phrase` does

    def get_text(self, language: str) -> str:
        return self.translations.get(language, self.text)

    def __str__(self) -> str:
        """In the active language."""
        language = get_language() or "en"
        text = localise_number(self.text, language) if self.is_number else self.get_text(language)
        return (str(MESSAGES[self.phrase]) % ()).format(subject=text) if self.phrase else text


def format_message(key: str, subject: str = "") -> Label:
    return Label(phrase=key, text=subject)


def get_column_label(labels: ColumnLabels, column: str) -> Label:
    by_language = {language: columns.get(column, column) for language, columns in labels.items()}
    return Label(text=next(iter(by_language.values()), column), translations=by_language)


def format_code(text: str) -> Label:
    return Label(text=text, is_code=True)


def format_number(value: float, *, digits: int | None = None, decimals: int | None = None) -> Label:
    """The text is empty if `value` is not finite."""
    return Label(text=Value(float(value), digits, decimals).code if math.isfinite(value) else "", is_number=True)


def format_p_value(value: float, digits: int | None = None) -> Label:
    if value < MIN_P_VALUE:
        return Label(text=f"< {MIN_P_VALUE}", is_number=True)
    return format_number(value, digits=digits) if digits else format_number(value, decimals=4)


def format_cell(value: object) -> Label:
    """A cell of a data set, as R would print it."""
    if isinstance(value, bool):
        return Label(text=str(value).upper())
    if isinstance(value, int | float) and math.isfinite(value):
        return format_number(value)
    return Label(text=value if isinstance(value, str) else "NA")


def format_aligned(values: list[float], digits: int, min_decimals: int = 0) -> list[Label]:
    """Uses one number of decimals, enough to give the smallest value `digits` significant digits."""
    smallest = min((abs(value) for value in values if abs(value) > 1e-12), default=1)
    decimals = max(min_decimals, digits - 1 - math.floor(math.log10(smallest)))
    return [
        format_number(value, decimals=decimals) if decimals <= digits + 4 else format_number(value, digits=digits)
        for value in values
    ]


def format_deviance(value: float) -> Label:
    return format_number(value, digits=4) if 1e-9 < abs(value) < 10 else format_number(value, decimals=2)
