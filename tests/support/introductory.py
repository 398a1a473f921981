"""Questions on hypothesis tests and summaries, built from a few lines of YAML."""

from functools import cache

from ruamel.yaml import YAML

from grading.building import build_questions
from grading.specs import LessonSpec
from tests.support.questions import load_table

TESTS = """
open: {data: toothgrowth.csv, method: t.test, formula: len ~ supp}
welch: {data: toothgrowth.csv, method: t.test, formula: len ~ supp, var_equal: false}
pooled: {data: mtcars.csv, method: t.test, formula: mpg ~ am, var_equal: true, order: [1, 0]}
cars: {data: mtcars.csv, method: t.test, formula: mpg ~ am}
greater: {data: toothgrowth.csv, method: t.test, formula: len ~ supp, alternative: greater}
low_dose: {data: toothgrowth.csv, method: t.test, formula: len ~ supp, subset: dose == 0.5}
length: {data: toothgrowth.csv, method: t.test, formula: len ~ 1, mu: 18, alternative: greater}
paired: {data: sleep.csv, method: t.test, formula: extra ~ group, paired: true}
figures: {method: t.test, n: 12, mean: 52.3, sd: 4.1, mu: 50, conf_level: 0.9}
drawn: {method: t.test, n: $n, mean: $mean, sd: 4.1}
known: {method: z.test, n: 12, mean: 52.3, sigma: 4.1, mu: 50}
anova: {data: mtcars.csv, method: oneway.test, formula: mpg ~ cyl, var_equal: true}
share: {data: birthwt.csv, method: prop.test, formula: low ~ 1, p: 0.25}
score: {method: prop.test, x: 9, n: 40, p: 0.1, correct: false}
smoking: {data: birthwt.csv, method: prop.test, formula: low ~ smoke}
races: {data: birthwt.csv, method: prop.test, formula: low ~ race}
coin: {method: binom.test, x: 9, n: 40, p: 0.1}
race: {data: birthwt.csv, method: chisq.test, formula: ~ low + race}
yates: {data: birthwt.csv, method: chisq.test, formula: ~ low + smoke}
plain: {data: birthwt.csv, method: chisq.test, formula: ~ low + smoke, correct: false}
admitted: {data: ucbadmissions.csv, method: chisq.test, formula: Freq ~ Admit + Gender}
peas: {method: chisq.test, x: [315, 108, 101, 32], p: [9, 3, 3, 1], rescale_p: true}
tea: {method: fisher.test, x: [[3, 1], [1, 3]]}
votes: {method: mcnemar.test, x: [[30, 12], [5, 23]]}
size: {data: mtcars.csv, method: cor.test, formula: ~ mpg + wt}
rho: {data: mtcars.csv, method: cor.test, formula: ~ mpg + qsec, correlation: spearman}
ranks: {data: toothgrowth.csv, method: wilcox.test, formula: len ~ supp}
signed: {data: sleep.csv, method: wilcox.test, formula: extra ~ group, paired: true}
kruskal: {data: mtcars.csv, method: kruskal.test, formula: mpg ~ gear}
"""
TESTS += f"fifty: {{method: wilcox.test, x: {list(range(1, 51))}, mu: 20.25}}"
FILES = ("toothgrowth.csv", "mtcars.csv", "sleep.csv", "birthwt.csv", "ucbadmissions.csv", "airquality.csv")


def build_variants(exercise, tests=TESTS, tables=None):
    """`exercise` is YAML without an id and a prompt."""
    lesson = LessonSpec(tests=_parse_yaml(tests), exercises=[{"id": "e", "prompt": "?", **_parse_yaml(exercise)}])
    return list(build_questions("lesson", lesson, tables or {file: load_table(file) for file in FILES}, "secret"))


@cache
def build_question(exercise):
    return build_variants(exercise)[0]


@cache
def _parse_yaml(text):
    return YAML(typ="safe").load(text)
