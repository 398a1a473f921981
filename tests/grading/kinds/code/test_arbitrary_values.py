"""Code can produce any value. Each must get a verdict, because an exception would count as an infrastructure error."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from grading.core.answers import Answer
from grading.core.exercise_text import ExerciseText
from grading.feedback import get_feedback
from grading.grader import grade_answers
from grading.sandbox import FittedModel, Frame, Numbers, Other, Plot, Run, Series

NUMBER = st.sampled_from([0.0, 1.0, -1.0, 60.0, 1e308, -1e308, 5e-324]) | st.floats()
LENGTH = st.sampled_from([0, 1, 2, 3, 23, 173])


def generate_vector(length):
    return st.lists(NUMBER, min_size=1, max_size=4).map(lambda cells: (cells * length)[:length])


@st.composite
def generate_results(draw):
    row_count, column_count = draw(LENGTH), draw(st.integers(0, 3))
    names = ["p", "low", "high"][:column_count]
    matrix = Numbers(
        values=draw(generate_vector(row_count * column_count)), shape=(row_count, column_count), columns=names
    )
    frame = Frame(
        columns={name: draw(generate_vector(row_count)) for name in [*names, "temperature"]}, names=["row"] * row_count
    )
    model = FittedModel(
        family="poisson",
        link="log",
        dispersion=1,
        design=matrix,
        **{name: draw(generate_vector(column_count)) for name in ("coefficients", "standard_errors")},
        **{name: draw(generate_vector(row_count)) for name in ("response", "fitted", "offset", "weights")},
    )
    series = [Series(x=draw(generate_vector(row_count)), y=draw(generate_vector(row_count)))]
    return draw(st.sampled_from([matrix, frame, model, Other(type="None")])), Plot(points=series, lines=series)


class StubSandbox:
    """Returns the same value and plot for every job."""

    def __init__(self, value, plot):
        self.value, self.plot = value, plot

    def run(self, job):
        return Run("finished", values=dict.fromkeys(job.variables, self.value), plots=[self.plot])

    def run_together(self, jobs):
        return list(map(self.run, jobs))


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@settings(max_examples=150)
@given(generate_results())
def test_any_value_gets_a_verdict_with_feedback_and_less_than_full_score(code_question, left):
    for exercise in ["poisson", "logistic", "coded", "design", "interval", "ratios", "frame", "curve"]:
        question = code_question(exercise)
        verdict = grade_answers(question, {"answer": Answer("odd", "r")}, sandbox=StubSandbox(*left))
        assert verdict.score < 1
        assert all(get_feedback(verdict, question, ExerciseText()))
