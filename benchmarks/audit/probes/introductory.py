"""Hypothesis tests and summaries of a table, on the columns of each data set's first model."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from benchmarks.audit.probes.base import ModelContext, Probe
from benchmarks.audit.reference import Program

MAX_LEVEL_COUNT = 6
MIN_GROUP_SIZE = 4
PYTHON_SETUP = "from scipy import stats\nfrom statsmodels.stats import oneway, proportion, weightstats"
# For each measure: the component of R's `htest`, and the attribute of SciPy's result.
COMPONENTS = {
    "statistic": ("$statistic", ".statistic"),
    "p_value": ("$p.value", ".pvalue"),
    "df": ("$parameter", ".df"),
    "interval": ("$conf.int", ".confidence_interval()"),
}
# A t test by hand, from an `htest`: with four digits of the standard error, or three decimals of t.
_LIMITS_BY_HAND = "mean(conf.int) + c(-1, 1) * {} * {}"
WORK_BY_HAND = {
    "statistic": ["statistic * stderr / signif(stderr, 4)"],
    "p_value": ["2 * pt(-abs(round(statistic, 3)), parameter)"],
    "interval": [
        _LIMITS_BY_HAND.format("round(qt(0.975, parameter), 3)", "stderr"),
        _LIMITS_BY_HAND.format("qt(0.975, parameter)", "signif(stderr, 4)"),
    ],
}
TESTS_BY_HAND = {*(("t.test", measure) for measure in WORK_BY_HAND), ("cor.test", "p_value")}


@dataclass(frozen=True)
class Calls:
    r: tuple[str, ...] = ()
    python: tuple[str, ...] = ()

    def create_programs(self, r_suffix: str = "", python_suffix: str = "") -> list[Any]:
        programs = [Program("r", "", f"result <- {call}{r_suffix}") for call in self.r]
        return programs + [Program("python", PYTHON_SETUP, f"result = {call}{python_suffix}") for call in self.python]


def create_probes(name: str, test: dict[str, Any], measures: str, honest: Calls, wrong: Calls) -> Iterator[Probe]:
    for measure in measures.split():
        check, spec = ("interval", {}) if measure == "interval" else ("number", {"measure": measure})
        steps = WORK_BY_HAND.get(measure, []) if (test["method"], measure) in TESTS_BY_HAND else []
        by_hand = Calls(tuple(f"with({call}, {step})" for call in honest.r for step in steps))
        yield Probe(
            f"{name}-{measure}",
            check,
            {"test": name, **spec},
            honest.create_programs(*COMPONENTS[measure]),
            wrong.create_programs(*COMPONENTS[measure]),
            tolerated=by_hand.create_programs(),
            is_p_value=measure == "p_value",
            is_derived=True,
            depends_on_response=measure != "df",
            tests={name: test},
        )


def find_grouping(context: ModelContext) -> str | None:
    for name in context.predictors:
        sizes = context.table.frame.dropna(subset=context.model.response)[name].value_counts()
        if 2 <= len(sizes) <= MAX_LEVEL_COUNT and sizes.min() >= MIN_GROUP_SIZE:
            return name
    return None


def generate_test_probes(context: ModelContext) -> Iterator[Probe]:
    if context.model != context.dataset.models[0] or not context.model.has_plain_response:
        return
    grouping, is_binary = find_grouping(context), set(context.table.frame[context.model.response].dropna()) == {0, 1}
    if not is_binary:
        yield from generate_summary_probes(context)
        yield from generate_one_sample_probes(context)
    if grouping:
        yield from (generate_table_probes if is_binary else generate_group_probes)(context, grouping)


def generate_summary_probes(context: ModelContext) -> Iterator[Probe]:
    table, name = context.table.name, context.model.response
    x, y = f"na.omit({table}${name})", f'{table}["{name}"].dropna()'
    summaries = {
        "median": (Calls((f"median({x})",), (f"{y}.median()",)), Calls((f"mean({x})",))),
        "sd": (Calls((f"sd({x})",), (f"{y}.std()",)), Calls((f"var({x})",), (f"np.std({y})", f"{y}.sem()"))),
        "iqr": (
            Calls(
                (
                    *(f"IQR({x}, type = {number})" for number in (7, 6, 2, 1)),
                    f"diff(fivenum({x})[c(2, 4)])",
                    f"(function(h) median(tail(sort({x}), h)) - median(head(sort({x}), h)))(length({x}) %/% 2)",
                ),
                (f"stats.iqr({y})",),
            ),
            Calls((f"diff(range({x}))", f"IQR({x}) / 2")),
        ),
    }
    for summary, (honest, wrong) in summaries.items():
        spec = {"data": f"{table}.csv", "column": {"name": name, "summary": summary}}
        programs = honest.create_programs(), wrong.create_programs()
        yield Probe(f"summary-{summary}", "number", spec, *programs, depends_on_response=summary == "sd")


def generate_one_sample_probes(context: ModelContext) -> Iterator[Probe]:
    table, name = context.table.name, context.model.response
    mu = float(f"{context.table.frame[name].quantile(0.4):.7g}")
    x, y = f"{table}${name}", f'{table}["{name}"].dropna()'
    test = {"data": f"{table}.csv", "method": "t.test", "formula": f"{name} ~ 1", "mu": mu}
    honest = Calls((f"t.test({x}, mu = {mu})",), (f"stats.ttest_1samp({y}, {mu})",))
    wrong = Calls((f"t.test({x}, conf.level = 0.9)", f"t.test({x}[1:5], mu = {mu})"))
    # No resample changes the leading digits of a mean that is far larger than the standard deviation.
    varies = context.table.frame[name].std() > 0.1 * abs(mu)
    for probe in create_probes("one-sample", test, "statistic p_value interval", honest, wrong):
        yield replace(probe, depends_on_response=varies or probe.check != "interval")
    for other in [column for column in context.numeric_predictors if column != name][:1]:
        pairs = f'*{table}[["{name}", "{other}"]].dropna().to_numpy().T'
        test = {"data": f"{table}.csv", "method": "cor.test", "formula": f"~ {name} + {other}"}
        honest = Calls((f"cor.test({x}, {table}${other})",), (f"stats.pearsonr({pairs})",))
        wrong = Calls((f"cor.test(rank({x}, 'keep'), rank({table}${other}, 'keep'))",))
        yield from create_probes("correlation", test, "p_value interval", honest, wrong)


def generate_group_probes(context: ModelContext, grouping: str) -> Iterator[Probe]:
    table, name = context.table.name, context.model.response
    formula, groups = f"{name} ~ {grouping}", f'[rows.dropna() for _, rows in {table}.groupby("{grouping}")["{name}"]]'
    source, arguments = {"data": f"{table}.csv", "formula": formula}, f"{formula}, {table}"
    welch = Calls((f"oneway.test({arguments})",), (f"oneway.anova_oneway({groups})",))
    pooled = Calls((f"oneway.test({arguments}, var.equal = TRUE)",), (f"stats.f_oneway(*{groups})",))
    ranks = Calls((f"kruskal.test({arguments})",), (f"stats.kruskal(*{groups})",))
    yield from create_probes(
        "anova", source | {"method": "oneway.test", "var_equal": True}, "statistic p_value", pooled, welch
    )
    yield from create_probes("kruskal", source | {"method": "kruskal.test"}, "statistic p_value", ranks, pooled)
    if context.table.frame[grouping].nunique() > 2:
        return
    welch = Calls(
        (f"t.test({arguments})",),
        (f"stats.ttest_ind(*{groups}, equal_var=False)", f"stats.ttest_ind(*{groups}[::-1], equal_var=False)"),
    )
    pooled = Calls((f"t.test({arguments}, var.equal = TRUE)",), (f"stats.ttest_ind(*{groups}[::-1])",))
    both = Calls((*welch.r, *pooled.r), (*welch.python, *pooled.python, f"stats.ttest_ind(*{groups})"))
    one_sample = Calls((f"t.test({table}${name})",))
    yield from create_probes(
        "two-sample", source | {"method": "t.test"}, "statistic p_value interval", both, one_sample
    )
    yield from create_probes("welch", source | {"method": "t.test", "var_equal": False}, "statistic df", welch, pooled)
    ranks = Calls(
        tuple(
            f"suppressWarnings(wilcox.test({arguments}{options}))"
            for options in ("", ", exact = FALSE, correct = FALSE")
        ),
        (f"stats.mannwhitneyu(*{groups})", f"stats.mannwhitneyu(*{groups}[::-1], method='asymptotic')"),
    )
    yield from create_probes("wilcoxon", source | {"method": "wilcox.test"}, "statistic p_value", ranks, one_sample)


def generate_table_probes(context: ModelContext, grouping: str) -> Iterator[Probe]:
    table, name = context.table.name, context.model.response
    x, y = f"table({table}${grouping}, {table}${name})", f'pd.crosstab({table}["{grouping}"], {table}["{name}"])'
    source = {"data": f"{table}.csv", "formula": f"~ {grouping} + {name}"}
    honest = Calls(
        tuple(f"suppressWarnings({call})" for call in (f"chisq.test({x})", f"prop.test({x}, correct = FALSE)")),
        (f"stats.chi2_contingency({y})", f"stats.chi2_contingency({y}.T, correction=False)"),
    )
    wrong = Calls((f"suppressWarnings(chisq.test(as.vector({x})))",))
    yield from create_probes("independence", source | {"method": "chisq.test"}, "statistic p_value", honest, wrong)
    if context.table.frame[grouping].nunique() > 2:
        return
    exact = Calls((f"fisher.test({x})",), (f"stats.fisher_exact({y})",))
    yield from create_probes("fisher", source | {"method": "fisher.test"}, "p_value", exact, honest)
    test = source | {"method": "prop.test", "formula": f"{name} ~ {grouping}"}
    calls = (f"prop.test({rows}, correct = {correct})" for rows in (x, f"{x}[2:1, ]") for correct in ("TRUE", "FALSE"))
    wrong = Calls((f"suppressWarnings(prop.test({x}, conf.level = 0.8))",))
    yield from create_probes(
        "proportions", test, "interval", Calls(tuple(f"suppressWarnings({c})" for c in calls)), wrong
    )
