"""The grid in real Chromium, on a page that holds only the widget."""

import pytest
from django.contrib.staticfiles import finders

from grading.core.answers import Answer
from grading.core.exercise_text import ExerciseText
from grading.widgets import render_part
from tests.support.browser import find_accessibility_violations
from tests.support.design_questions import build_matrix_question, grade_text

pytestmark = pytest.mark.needs("chromium")
PASTE = """(input, text) => {
  const clipboardData = new DataTransfer();
  clipboardData.setData("text", text);
  input.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true, cancelable: true }));
}"""


@pytest.fixture(scope="module")
def question():
    return build_matrix_question("~ colors", colors=["red", "blue"])


@pytest.fixture
def show_widget(page, question, settings):
    def open_widget(answer=""):
        widget = render_part(question, question.parts[0], ExerciseText(), Answer(answer))
        html = f'<!DOCTYPE html><html lang="en"><title>Grid</title><main><h1>Grid</h1><form>{widget}</form></main>'

        def serve(route):
            _, is_static, name = route.request.url.partition(settings.STATIC_URL)
            route.fulfill(**{"path": finders.find(name)} if is_static else {"body": html, "content_type": "text/html"})

        page.route("**/*", serve)
        page.goto("http://localhost/")
        return page

    return open_widget


def get_cell(page, row, column):
    return page.get_by_label(f"Row {row}, column {column}")


def get_submitted_value(page):
    return page.locator("textarea").input_value()


def test_the_grid_is_filled_in_from_the_keyboard(show_widget, question):
    page = show_widget()
    get_cell(page, 1, 1).focus()
    page.keyboard.type("1 7\n1 0")
    page.keyboard.press("ArrowUp")
    page.keyboard.type("1")
    assert grade_text(question, get_submitted_value(page)) == ("correct", None)
    assert find_accessibility_violations(page) == []

    page.get_by_role("button", name="Add a column").click()
    page.keyboard.type("2")
    assert get_submitted_value(page) == "1 1 ? ? 2\n1 0 ? ? ?"
    assert grade_text(question, get_submitted_value(page)) == ("invalid", "empty-cell")


def test_pasted_numbers_fill_the_grid_and_pasted_output_is_kept_as_text(show_widget):
    page = show_widget()
    get_cell(page, 1, 1).evaluate(PASTE, "1\t5\n1\t0\n")
    assert get_cell(page, 1, 2).input_value() == "5"

    printed = "  (Intercept) colorsred\n1           1         1\n2           1         0"
    get_cell(page, 2, 2).evaluate(PASTE, printed)
    assert page.locator("textarea").is_visible()
    assert get_submitted_value(page) == printed

    page.get_by_role("button", name="Use the grid").click()
    assert get_submitted_value(page) == "1 5\n1 0"


def test_a_paste_fills_from_the_focused_cell_and_keeps_the_other_cells(show_widget):
    page = show_widget("1 2\n3 4")
    for row, column, pasted, expected in [
        (1, 2, "5\r\n6\r\n", "1 5\n3 6"),
        (2, 1, "\n7\n8", "7 5\n8 6"),  # a whole column starts at the top
        (1, 2, "0,5\n1,5", "7 0,5\n8 1,5"),
        (2, 2, "2 3", "7 0,5 ?\n8 2 3"),
        (1, 3, "4\t\t5\n\t6\t7\n", "7 0,5 4 ? 5\n8 2 ? 6 7"),
        (2, 2, "1 1\n1 0", "1 1\n1 0"),  # too tall to start here, so it is the whole matrix
    ]:
        get_cell(page, row, column).evaluate(PASTE, pasted)
        assert get_submitted_value(page) == expected
        assert get_cell(page, 2, 2).input_value() == expected.split("\n")[1].split()[1]


def test_a_whole_matrix_is_graded_whichever_program_it_is_pasted_from(show_widget, question):
    page = show_widget()
    for pasted in [
        "1,1\n1,0\n",
        "     [,1] [,2]\n[1,]    1    1\n[2,]    1    0\n",
        "   0  1\n0  1  1\n1  1  0",
        "\tIntercept\tcolors[T.red]\n0\t1.0\t1.0\n1\t1.0\t0.0\n",
    ]:
        get_cell(page, 1, 1).evaluate(PASTE, pasted)
        assert page.locator("textarea").is_visible()
        assert grade_text(question, get_submitted_value(page)) == ("correct", None)
        page.get_by_role("button", name="Use the grid").click()


def test_an_earlier_answer_and_a_restored_draft_are_shown(show_widget):
    page = show_widget("1 ?\n1 0")
    assert [get_cell(page, row, 2).input_value() for row in (1, 2)] == ["", "0"]
    page.locator("textarea").evaluate("text => { text.value = '1 3\\n1 4'; text.dispatchEvent(new Event('input')) }")
    assert [get_cell(page, row, 2).input_value() for row in (1, 2)] == ["3", "4"]
