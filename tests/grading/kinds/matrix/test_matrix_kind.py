from functools import cache

import numpy as np
import pandas as pd
import patsy
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import glmkit
from grading.core.answers import Answer
from grading.core.exercise_text import ExerciseText
from grading.core.schema import SpecError
from grading.feedback import get_feedback
from grading.grader import grade_answers, preview_answer
from grading.samples import generate_sample_answers
from grading.widgets import render_part, render_solution
from tests.support.design_questions import build_matrix_question, grade_text

CORRECT = ("correct", None)
R_OUTPUT = """> model.matrix(~ factor(month))
  (Intercept) factor(month)2 factor(month)3
1           1              0              0
2           1              1              0
3           1              0              1
attr(,"assign")
[1] 0 1 1
attr(,"contrasts")
attr(,"contrasts")$`factor(month)`
[1] "contr.treatment"
"""


@cache
def build_months_question():
    return build_matrix_question("~ factor(month)", month=[1, 2, 3])


@cache
def build_colors_question():
    return build_matrix_question("~ colors", colors=["red", "blue"])


@cache
def build_heights_question(formula="~ height"):
    return build_matrix_question(formula, height=[72.3, 21.1, 3.7])


def get_python_outputs():
    frame = pd.DataFrame({"month": [1, 2, 3]})
    matrix, array = glmkit.model_matrix("~ factor(month)", frame), np.array([[1.0, 0, 0], [1, 1, 0], [1, 0, 1]])
    return [
        *(str(array), repr(array), repr(array.astype("int8")), str(array.tolist()), repr(np.matrix(array))),
        *(str(matrix), str(matrix).strip(), matrix.to_csv(), matrix.to_csv(index=False), matrix.to_csv(sep="\t")),
        *(matrix.to_string(line_width=35), str(pd.DataFrame(array)), str(pd.DataFrame(array.astype(int))).strip()),
        repr(patsy.dmatrix("C(month)", frame)),
        str(patsy.dmatrix("C(month)", frame, return_type="dataframe")),
        str(pd.get_dummies(frame.month, prefix="month", drop_first=True).assign(const=1.0).iloc[:, [2, 0, 1]]),
    ]


@pytest.mark.filterwarnings("ignore::PendingDeprecationWarning")
def test_what_python_prints_is_parsed():
    assert {
        text: actual
        for text in get_python_outputs()
        if (actual := grade_text(build_months_question(), text)) != CORRECT
    } == {}


@pytest.mark.parametrize(
    "answer",
    [
        "1 0 0\r\n1 1 0\r\n1 0 1\r\n",
        "1\t0\t0\n\n1\t1\t0\n1\t0\t1",
        "1,0,0\n1,1,0\n1,0,1",
        "1, 0, 0,\n1, 1, 0,\n1, 0, 1",
        "1;0;0\n1;1;0\n1;0;1",
        "100\n110\n101",
        "100 110 101",
        "1 0 0; 1 1 0; 1 0 1",
        "1,0,0;1,1,0;1,0,1",
        "1 0 0 / 1 1 0 / 1 0 1",
        "1 0 0, 1 1 0, 1 0 1",
        "1,0,0 1,1,0 1,0,1",
        "1 0 0 1 1 0 1 0 1",
        "[1 0 0; 1 1 0; 1 0 1]",
        "[1 0 0]\n[1 1 0]\n[1 0 1]",
        "[[1,0,0],[1,1,0],[1,0,1]]",
        "((1, 0, 0), (1, 1, 0), (1, 0, 1))",
        "(1,0,0),(1,1,0),(1,0,1)",
        "{{1,0,0},{1,1,0},{1,0,1}}",
        "X = np.array([[1, 0, 0],\n  [1, 1, 0],\n  [1, 0, 1]])",
        "๑ ๐ ๐\n๑ ๑ ๐\n๑ ๐ ๑",
        "+1 0 0\n1 1 −0\n1 0 1",
        "1.e+00 0 0\n1 1e0 0\n1 0 2/2",
        r"$\begin{pmatrix} 1 & 0 & 0 \\ 1 & 1 & 0 \\ 1 & 0 & 1 \end{pmatrix}$",
        "| one | m2 | m3 |\n|---|---|---|\n| 1 | 0 | 0 |\n| 1 | 1 | 0 |\n| 1 | 0 | 1 |",
        "Jan 1 0 0\nFeb 1 1 0\nMar 1 0 1",
        "month 1: 1 0 0\nmonth 2: 1 1 0\nmonth 3: 1 0 1",
        "1: 1 0 0\n2: 1 1 0\n3: 1 0 1",
        "Intercept month2 month3\n1 0 0\n1 1 0\n1 0 1",
        "X <- matrix(c(1,1,1, 0,1,0, 0,0,1), nrow = 3)",
        "matrix(c(1, 0, 0, 1, 1, 0, 1, 0, 1), ncol=3, byrow=TRUE)",
        "rbind(c(1, 0, 0), c(1, 1, 0), c(1, 0, 1))",
        "cbind(one = c(1,1,1), c(0,1,0), c(0,0,1))",
        "     [,1] [,2] [,3]\n[1,]    1    0    0\n[2,]    1    1    0\n[3,]    1    0    1",
        "[1,]    1    0    0\n[2,]    1    1    0\n[3,]    1    0    1",
        R_OUTPUT,
        R_OUTPUT.split("\n", 1)[1].replace("\n", " "),
        R_OUTPUT.split("\n", 2)[2],
        "".join(f"## {line}\n" for line in R_OUTPUT.splitlines()[1:]),
        "  (Intercept) factor(month)2\n1  1  0\n2  1  1\n3  1  0\n  factor(month)3\n1  0\n2  0\n3  1",
        "(Intercept) monthmid year monthlate\n1 1 0 0\n2 1 1 0\n3 1 0 1",
    ],
)
def test_a_matrix_is_parsed_in_any_common_layout(answer):
    assert grade_text(build_months_question(), answer) == CORRECT
    assert preview_answer(build_months_question(), "answer", answer).read_as == "[1 0 0; 1 1 0; 1 0 1]"


def test_a_first_column_that_counts_is_data_unless_it_has_no_name():
    slope = build_matrix_question("~ 0 + x + z", x=[1, 2], z=[5, 7])
    for answer in ("1 5\n2 7", "x z\n1 5\n2 7", "  x z\n1 1 5\n2 2 7", "   x  z\n0  1  5\n1  2  7"):
        assert grade_text(slope, answer) == CORRECT


@pytest.mark.parametrize(
    "answer", ["1 72,3\n1 21,1\n1 3,7", "1; 72,3\n1; 21,1\n1; 3,7", "[1, 72,3], [1, 21,1], [1, 3,7]"]
)
def test_decimal_commas_are_parsed(answer):
    assert grade_text(build_heights_question(), answer, locale="et") == CORRECT
    assert preview_answer(build_heights_question(), "answer", answer, "et").read_as == "[1 72,3; 1 21,1; 1 3,7]"


def test_a_comma_is_decimal_in_a_matrix_of_one_column():
    assert grade_text(build_heights_question("~ height - 1"), "72,3\n21,1\n3,7", locale="tr") == CORRECT


@pytest.mark.parametrize(
    ("question", "answer", "diagnosis"),
    [
        (build_colors_question, "1 0\n1 1", "wrong-reference"),
        (build_colors_question, "0 1\n1 0", "other-coding"),
        (build_colors_question, "1 0\n0 1", "other-coding"),
        (build_colors_question, "1 -1\n1 1", "other-coding"),
        (build_colors_question, "1 2\n1 1", "factor-as-number"),
        (build_colors_question, "1\n0", "missing-term"),
        (build_colors_question, "1 0 1\n1 1 0", "extra-term"),
        (build_colors_question, "1 1\n0 1", "column-order"),
        (build_colors_question, "5 -3\n2 -7", "wrong-entries"),
        (build_months_question, "1 1\n1 2\n1 3", "factor-as-number"),
        (build_months_question, "1 1 0\n1 0 1\n1 0 0", "wrong-reference"),
        (build_months_question, "1 0 0\n0 1 0\n0 0 1", "other-coding"),
        (build_months_question, "0 0\n1 0\n0 1", "missing-term"),
        (build_months_question, "1 1 0 0\n1 0 1 0\n1 0 0 1", "extra-term"),
        (build_months_question, "1 1 1\n0 1 0\n0 0 1", "transposed"),
        (build_months_question, "1 0 0\n1 2 0\n1 0 3", "factor-as-number"),
        (build_months_question, "1 0 0\n1 1 0\n1 0 0", "wrong-entries"),
        (build_months_question, "0 0 0\n0 0 0\n0 0 0", "wrong-entries"),
        (build_heights_question, "1 3.7\n1 21.1\n1 72.3", "row-order"),
        (build_heights_question, "1 72.3\n1 21.1\n1 3.8", "wrong-entries"),
        (build_heights_question, "1 1e300\n1 -1e300\n1 1e-300", "wrong-entries"),
    ],
)
def test_a_wrong_matrix_is_diagnosed(question, answer, diagnosis):
    assert grade_text(question(), answer) == ("incorrect", diagnosis)


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        ("1 1\n1", "2 in row 1, but 1 in row 2"),
        ("1 1\n1 0\n1 0", "which makes 2. This one has 3"),
        ("1 1\n1 ?", "row 2, column 2 is empty"),
        ("1 1\n1 o", "“o”, in row 2, column 2, is not a number"),
        ("1 1\n1 x0", "“x0”, in row 2, column 2, is not a number"),
        ("1 1\n1 1/0", "“1/0”, in row 2, column 2"),
        ("1 1 1", "not clear where the rows end"),
        ("model.matrix(~ colors)", "cannot be read as a matrix"),
        ("1 1,803\n1 0", "could mean 1.803 or 1803"),
        ("1 " * 1002, "at most 1000 cells"),
        ("1 " * 6000, "within 10000 characters"),
    ],
)
def test_an_unparsable_matrix_is_invalid_and_says_why(answer, message):
    verdict = grade_answers(build_colors_question(), {"answer": Answer(answer)})
    assert verdict.status == "invalid"
    assert message in " ".join(get_feedback(verdict, build_colors_question(), ExerciseText()))


@pytest.mark.parametrize(
    ("answer", "withheld", "expected"),
    [
        ("1 4.281\n1 3.049\n1 1.308", False, CORRECT),
        ("1 4.280824\n1 3.049273\n1 log(3.7)", False, CORRECT),
        ("1 4.28\n1 3.05\n1 1.31", False, ("invalid", "too-few-digits")),
        ("1 4.28\n1 3.05\n1 1.39", False, ("incorrect", "wrong-entries")),
        ("1 4.28\n1 3.05\n1 1.39", True, ("invalid", "too-few-digits")),
        ("1 4.281\n1 3.049\n1 1.309", False, ("incorrect", "wrong-entries")),
        ("4.281\n3.049\n1.308", False, ("incorrect", "missing-term")),
    ],
)
def test_entries_that_are_not_exact_need_three_decimals(answer, withheld, expected):
    assert grade_text(build_heights_question("~ log(height)"), answer, withheld=withheld) == expected


@pytest.mark.parametrize(
    ("formula", "rows"),
    [
        ("~ colors", {"colors": ["red", "blue"]}),
        ("~ factor(month) - 1", {"month": [1, 2, 3]}),
        ("~ a * b", {"a": ["p", "q", "p", "q"], "b": ["u", "u", "v", "v"]}),
        ("~ log(x) * g", {"x": [2, 3, 5, 7, 11, 13], "g": ["a", "b", "c"] * 2}),
    ],
)
def test_every_derived_mistake_gets_its_diagnosis(formula, rows):
    built = build_matrix_question(formula, **rows)
    samples = generate_sample_answers(built)
    assert len(samples) > 3
    assert [sample.find_mismatch(grade_answers(built, sample.answers)) for sample in samples] == [None] * len(samples)


def test_the_widget_is_the_same_whatever_the_answer():
    other = build_matrix_question("~ month - 1", month=[1, 2, 3])
    assert render_part(build_months_question(), build_months_question().parts[0], ExerciseText()) == render_part(
        other, other.parts[0], ExerciseText()
    )


def test_the_solution_shows_the_matrix():
    assert render_solution(build_months_question(), ExerciseText()).count("<mtd") == 9


@pytest.mark.parametrize(
    ("formula", "rows", "message"),
    [
        ("~ z", {"x": [1]}, "no column “z”"),
        ("~ x", {"x": [1], "z": [1, 2]}, "same number"),
        ("~ 0", {"x": [1]}, "one column"),
    ],
)
def test_an_invalid_question_is_reported_to_its_author(formula, rows, message):
    with pytest.raises(SpecError, match=message):
        build_matrix_question(formula, **rows)


PIECES = [
    *"01 \n,;[](){}|&/.-?:",
    "1 0",
    "c(",
    "matrix(",
    "rbind(",
    "nrow=0",
    "ncol=2",
    "[1,]",
    "x",
    "True",
    "1e308",
    "\\\\",
]


@settings(max_examples=400)
@given(st.one_of(st.text(), st.lists(st.sampled_from(PIECES), max_size=25).map("".join)))
def test_any_text_gets_a_verdict_with_feedback(typed):
    verdict = grade_answers(build_colors_question(), {"answer": Answer(typed)})
    assert verdict.status in ("correct", "incorrect", "invalid")
    assert get_feedback(verdict, build_colors_question(), ExerciseText())
