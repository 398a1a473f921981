"""Code checks on hypothesis tests and summaries."""

import pytest

from grading.core.answers import Answer
from grading.grader import grade_answers
from grading.questions import Question
from tests.support.introductory import build_question

SCIPY = """from scipy import stats
from statsmodels.stats import weightstats
import pandas as pd
"""
GROUPS = "a, b = (toothgrowth.len[toothgrowth.supp == level] for level in ('VC', 'OJ'))\n"
CASES = {
    "test: welch": [
        ("r", "x <- t.test(len ~ supp, toothgrowth)", "correct"),
        ("r", "x <- t.test(len ~ supp, toothgrowth, var.equal = TRUE)", "pooled-not-welch"),
        ("r", "x <- t.test(len ~ supp, toothgrowth, alternative = 'greater')", "one-sided"),
        ("r", "x <- t.test(len ~ supp, toothgrowth)$statistic", "not-a-test"),
        ("r", "x <- structure(list(p.value = 0.0606345078809), class = 'htest')", "pasted-value"),
        ("python", f"{GROUPS}x = stats.ttest_ind(a, b, equal_var=False)", "correct"),
        ("python", f"{GROUPS}x = weightstats.ttest_ind(a, b, usevar='unequal')", "correct"),
        ("python", f"{GROUPS}x = stats.ttest_ind(a, b)", "pooled-not-welch"),
    ],
    "interval: {test: open}": [
        ("r", "x <- t.test(len ~ supp, toothgrowth)$conf.int", "correct"),
        ("r", "x <- t.test(len ~ supp, toothgrowth)", "correct"),
        ("r", "x <- t.test(len ~ supp, toothgrowth, conf.level = 0.99)", "wrong-level"),
        ("python", f"{GROUPS}x = stats.ttest_ind(a, b).confidence_interval()", "correct"),
        ("python", f"{GROUPS}x = stats.ttest_ind(a, b)", "correct"),
    ],
    "test: paired": [
        (
            "r",
            "x <- with(reshape(sleep, direction = 'wide', idvar = 'ID', timevar = 'group'), t.test(extra.2 - extra.1))",
            "correct",
        ),
        ("r", "x <- t.test(extra ~ group, sleep)", "unpaired-for-paired"),
        (
            "python",
            "w = sleep.pivot(index='ID', columns='group', values='extra')\nx = stats.ttest_rel(w[1], w[2])",
            "correct",
        ),
    ],
    "test: admitted": [
        ("r", "x <- chisq.test(xtabs(Freq ~ Gender + Admit, ucbadmissions))", "correct"),
        ("r", "x <- chisq.test(xtabs(Freq ~ Dept + Admit, ucbadmissions))", "wrong-value"),
        (
            "python",
            "x = stats.chi2_contingency(ucbadmissions.pivot_table('Freq', 'Admit', 'Gender', 'sum'))",
            "correct",
        ),
    ],
    "number: {test: size, measure: estimate}": [
        ("r", "x <- cor.test(~ mpg + wt, mtcars)", "correct"),
        ("python", "x = stats.pearsonr(mtcars.wt, mtcars.mpg)", "correct"),
        ("python", "x = stats.spearmanr(mtcars.wt, mtcars.mpg)", "other-correlation"),
    ],
    "test: figures": [("r", "x <- t.test(52.3 + 4.1 * scale(1:12), mu = 50)", "correct")],
    "number: {data: mtcars.csv, column: {name: mpg, summary: sd}}": [
        ("r", "x <- sd(mtcars$mpg)", "correct"),
        ("r", "x <- 6.026948", "pasted-value"),
        ("python", "x = mtcars.mpg.to_numpy().std()", "divided-by-n"),
    ],
}


@pytest.mark.parametrize("check", CASES)
def test_code_check_recognises_results_of_both_languages(check, sandbox):
    built = build_question(f"code: {{checks: [{{variable: x, {check}}}], solution: {{r: x}}}}")
    question = Question.from_json(built.to_json())
    for language, code, expected in CASES[check]:
        answer = Answer(SCIPY + code if language == "python" else code, language)
        verdict = grade_answers(question, {"answer": answer}, sandbox=sandbox)
        assert (verdict.diagnosis or verdict.status) == expected, code
