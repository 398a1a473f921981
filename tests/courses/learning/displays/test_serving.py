import html
import re
from importlib.resources import files
from xml.etree import ElementTree

import pytest

from courses.assessment.loading.loader import load_course
from courses.content.displays.svg import COLOURS
from courses.content.models import Course, StoredFigure
from courses.content.queries import get_rendered_lesson
from tests.support.small_course import read_small_course, replace_in_file

MATRIX = "/c/small/displays/challenger/explorer/matrix"


def get_figure_url(course, lesson="poisson", language="en"):
    blocks = get_rendered_lesson(course.lessons.get(slug=lesson), language).blocks
    return html.unescape(re.search(r'<img src="([^"]+)"', "".join(getattr(block, "html", "") for block in blocks))[1])


def extract_svg_texts(response):
    return [text.text for text in ElementTree.fromstring(response.content).iterfind(".//{*}text")]


def test_a_figure_is_drawn_once_and_may_be_cached_until_it_changes(course, client):
    url = get_figure_url(course)
    first = client.get(url)
    assert {"Weight (kg)", "Satellite males", "2.5"} < set(extract_svg_texts(first))
    assert "immutable" in first["Cache-Control"]
    assert first["Content-Security-Policy"].startswith("default-src 'none'")
    StoredFigure.objects.update(svg="kept")
    load_course(replace_in_file(read_small_course(), "poisson/lesson.md", "# Counting", "# Weighing"), course)
    assert client.get(get_figure_url(course)).content == b"kept"
    load_course(replace_in_file(read_small_course(), "course.yaml", "Weight (kg)", "<Mass> $x$"), course)
    assert get_figure_url(course) != url
    assert "<Mass> $x$" in extract_svg_texts(client.get(get_figure_url(course)))
    assert "immutable" not in client.get(url)["Cache-Control"]


@pytest.mark.any_database
def test_a_figure_has_the_readers_labels_and_decimal_mark(course, client):
    assert {"Ağırlık (kg)", "2,5"} < set(extract_svg_texts(client.get(get_figure_url(course, language="tr"))))


@pytest.mark.any_database
def test_a_thai_figure_carries_its_font(db, client):
    course = load_course(
        read_small_course().with_file("course.th.yaml", "data: {crab.csv: {columns: {sat: ตัวผู้}}}".encode())
    )
    thai = client.get(get_figure_url(course, language="th"))
    assert "ตัวผู้" in extract_svg_texts(thai)
    assert b"data:font/woff2" in thai.content


def test_a_drafts_figure_is_for_staff_only(course, client, learner_client, assistant_client):
    url = get_figure_url(course, "draft")
    assert [requester.get(url).status_code for requester in (client, learner_client, assistant_client)] == [
        404,
        404,
        200,
    ]


@pytest.mark.parametrize("url", ["/c/small/displays/poisson/curve.svg", MATRIX])
def test_a_private_courses_displays_need_an_enrolment(course, client, learner_client, url):
    Course.objects.update(is_public=False)
    assert (client.get(url).status_code, learner_client.get(url).status_code) == (302, 200)


def test_only_known_versions_are_drawn(course, client):
    for path in ("poisson/curve.svg?size=huge", "poisson/curve.svg?language=xx", "challenger/summary.svg"):
        assert client.get(f"/c/small/displays/{path}").status_code == 404


@pytest.mark.parametrize(
    ("formula", "expected_text"),
    [
        ("y ~ colors * size - 1", "colorsred:size"),
        ("~ colours", "colors"),
        ("~ __import__('os')", "notice"),
        ("~ <b>", "notice"),
        ("", "notice"),
        ("~ " + "size + " * 40, "within 200 characters"),
        ("~ cut(size, 60)", "notice"),
    ],
)
@pytest.mark.any_database
def test_the_formula_explorer_answers_anybody_with_a_matrix_or_a_reason(course, client, formula, expected_text):
    response = client.get(MATRIX, {"formula": formula})
    assert response.status_code == 200
    assert expected_text in response.text
    assert "<b>" not in response.text


def test_an_authors_image_is_served_where_no_script_in_it_can_run(db, client):
    svg = b"<svg xmlns='http://www.w3.org/2000/svg'><script>1</script></svg>"
    files = replace_in_file(
        read_small_course(), "challenger/lesson.md", "@exercise", "![A seal](<o ring.svg>)\n\n@exercise"
    )
    response = client.get(get_figure_url(load_course(files.with_file("challenger/o ring.svg", svg)), "challenger"))
    assert (response.content, response["Content-Type"]) == (svg, "image/svg+xml")
    assert response["Content-Security-Policy"].endswith("sandbox")


def test_a_figures_series_have_the_colours_of_their_legend():
    styles = files("courses") / "static/courses"
    defined = re.findall(r"--([\w-]+): light-dark\((#\w+), (#\w+)\)", (styles / "site.css").read_text())
    palette = {name: (light, dark) for name, light, dark in defined}
    swatches = dict(
        re.findall(r"\.swatch\.(series-\d) { color: var\(--([\w-]+)\)", (styles / "displays.css").read_text())
    )
    drawn = {name: pair for name, pair in COLOURS.items() if name.startswith("series")}
    assert drawn == {name: palette[variable] for name, variable in swatches.items()}
