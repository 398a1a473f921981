"""Displays of drawn variants, read as a learner would read them."""

import base64

import pytest

from courses.content.displays.schemas import deserialize_display
from courses.content.issues import CourseValidationError
from grading.core.answers import Answer
from grading.core.exercise_text import ExerciseText
from grading.grader import grade_answers
from grading.widgets import render_prompt
from tests.support.displays import get_layer
from tests.support.scripts import build_files, build_variants, create_course_files


@pytest.mark.parametrize("decimals", [2, 5])
def test_blank_computed_from_the_printed_cells_is_correct(decimals):
    exercises = f"""
        models:
          m: {{data: mtcars.csv, formula: mpg ~ wt, family: gaussian}}
        displays:
          gaps: {{anova: {{model: m, blank: {{wt: [mean_sq, statistic], Residuals: [mean_sq]}}}}}}
        exercises:
          - id: e
            variants: {{count: 10, data: resample}}
            prompt: '::: show gaps :::'
            number: {{model: m, anova: {{term: wt, measure: statistic}}, decimals: {decimals}}}
    """
    for question in build_variants(None, exercises).values():
        term, residuals = (
            float(row[2].text) / int(row[1].text) for row in deserialize_display(question.displays["gaps"]).rows
        )
        assert grade_answers(question, {"answer": Answer(f"{term / residuals:.{decimals}f}")}).score == 1


def test_drawn_value_selects_the_column():
    exercises = """
        displays:
          bins: {histogram: {data: mtcars.csv, column: $column}}
        exercises:
          - id: e
            variants: {count: 1, draw: {column: [mpg, wt, hp], n: {from: 2, to: 50}}}
            prompt: '::: show bins :::'
            number: {arithmetic: n}
    """
    for question in build_variants(None, exercises).values():
        assert deserialize_display(question.displays["bins"]).x_label.text == question.draw["column"]


@pytest.mark.needs("sandbox", "R")
def test_script_gives_each_variant_its_plot_output_and_table(sandbox):
    exercises = """
        scripts:
          s:
            tables: [d]
            r: |
              d <- data.frame(x = round(rnorm(21, 50, 9), 1))
              middle <- median(d$x)
              cat("<b>maximum", max(d$x))
              plot(d$x)
        displays:
          drawn: {plot: {script: s}}
          printed: {output: {script: s}}
          box: {box_plot: {data: d, column: x}}
          tail: {density: {mean: 50, sd: 9, above: middle}}
        exercises:
          - id: e
            script: s
            variants: {count: 1}
            prompt: "::: show drawn The sample. :::\\n::: show printed :::\\n::: show box :::\\n::: show tail :::"
            number: {variable: middle}
    """
    built = build_files(sandbox, create_course_files(exercises))
    edited = build_files(sandbox, create_course_files(exercises.replace("sd: 9,", "sd: 8,")), built)
    plots = set()
    for question, rebuilt in zip(*(result.parse_questions("lesson/e") for result in (built, edited)), strict=True):
        displays = {name: deserialize_display(body) for name, body in question.displays.items()}
        assert displays["printed"].text == f"<b>maximum {max(map(float, question.tables['d'].split()[1:])):g}"
        median = list(question.parts[0].key.values)
        assert get_layer(displays["box"], "boxes").y == get_layer(displays["tail"], "area").x[:1] == median
        assert (rebuilt.displays["drawn"], rebuilt.tables) == (question.displays["drawn"], question.tables)
        html = render_prompt(question, ExerciseText(prompt="::: show drawn The sample. :::\n::: show printed :::"))
        assert 'alt="The sample."' in html
        assert "&lt;b&gt;maximum" in html
        plots.add(base64.b64decode(displays["drawn"].base64))
    assert [png[1:4] for png in plots] == [b"PNG"] * 3


def test_displays_too_large_for_the_variant_count_are_refused():
    rows = "\n".join(",".join(["word" * 50] * 8) for _ in range(100))
    exercises = """
        displays:
          rows: {data: {file: wide.csv, rows: 100}}
        exercises:
          - id: e
            variants: {count: 1000, draw: {n: {from: 1, to: 9000}}}
            prompt: '::: show rows :::'
            number: {arithmetic: n}
    """
    with pytest.raises(CourseValidationError, match="in 2001 variants; the maximum is 200 MiB"):
        build_variants(None, exercises, wide=f"a,b,c,d,e,f,g,h\n{rows}")
