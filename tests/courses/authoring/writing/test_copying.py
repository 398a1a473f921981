import pytest

from courses.authoring.editing.drafts import Draft
from courses.authoring.editing.errors import DraftOperationError
from courses.authoring.editing.structure import add_lesson
from courses.authoring.writing.copying import copy_exercises
from courses.content.models import Course
from courses.enrolment.models import Role
from tests.support.factories import make_enrolment
from tests.support.staff import get_staff_url

EXERCISES, TARGET_EXERCISES = "poisson/exercises.yaml", "week/exercises.yaml"


@pytest.fixture
def target(instructor):
    other_course = Course.objects.create(slug="other", title="Other")
    draft = Draft(other_course.enrolments.create(user=instructor.user, role=Role.INSTRUCTOR))
    draft.write_file("course.yaml", "id: other\ntitle: Other\nlessons: []\n")
    add_lesson(draft, "Week")
    return draft


def test_copy_exercises_brings_dependencies_and_renames_those_that_conflict(instructor, target):
    source = Draft(instructor)
    source.write_file("poisson/a crab.png", b"crab")
    prompt = "![A crab](a%20crab.png) {{ n }}\n\n::: show curve\n:::"
    source.write_yaml(EXERCISES, ("exercises", "rate-ratio", "solution"), prompt)
    source.write_yaml("poisson/exercises.tr.yaml", ("exercises", "rate-ratio", "solution"), prompt)
    source.write_yaml(EXERCISES, ("exercises", "steps", "variants"), {"same_as": "rate-ratio"})
    own = "models:\n  by_weight: {data: own.csv, formula: y ~ x}\nvalues:\n  n: {value: 1}\n"
    own += "displays:\n  curve: {summary: {model: by_weight}}\n"
    target.write_files({TARGET_EXERCISES: own, "data/own.csv": "x,y\n1,2\n2,1\n3,5\n", "week/a crab.png": b"other"})
    copy_exercises(source, "poisson", ["steps", "rate-ratio"], target, "week")
    copy_exercises(source, "poisson", ["steps"], target, "week")
    course = target.read_course()
    lesson, copied = course.lessons[0], course.exercises["week/rate-ratio"]
    assert list(lesson.spec.models) == ["by_weight", "by_weight-2"]
    assert lesson.spec.displays["curve-2"].kind_spec.model == copied.spec.number.model == "by_weight-2"
    assert copied.display_names == ["curve-2"] and target.files.contents["week/a crab-2.png"] == b"crab"
    assert list(copied.images) == ["a%20crab-2.png"] and copied.texts["tr"]["title"] == "Hız oranı"
    assert "show curve-2" in copied.texts["tr"]["solution"]
    assert next(lesson.iter_questions("", ["rate-ratio"], {})).values["n"].value == 173
    assert [exercise.group for exercise in lesson.exercises] == ["week/rate-ratio", "week/rate-ratio", "week/steps-2"]
    assert "Brockmann" in course.data["crab"].credit


def test_copy_exercises_keeps_a_lesson_value_from_shadowing_a_script_variable(instructor, target):
    template = """
        scripts: {own: {python: n = m = 3}}
        values: {VALUE: {value: 99}}
        exercises: [{id: sum, script: own, prompt: "{{ n }} + {{ m }}?", number: {value: 102}}]
    """
    Draft(instructor).write_file(EXERCISES, template.replace("VALUE", "m"))
    target.write_file(TARGET_EXERCISES, template.replace("VALUE", "n"))
    copy_exercises(Draft(instructor), "poisson", ["sum"], target, "week")
    values = [exercise["values"] for exercise in target.read_yaml(TARGET_EXERCISES, ("exercises",))]
    assert values == [{"m": {"variable": "m"}}, {"n": {"variable": "n"}}]


def test_copy_exercises_copies_nothing_if_a_table_of_that_name_differs(instructor, target):
    target.write_file("data/crab.csv", "sat,weight\n1,2\n")
    files = target.files
    with pytest.raises(DraftOperationError, match="other data"):
        copy_exercises(Draft(instructor), "poisson", ["link", "steps"], target, "week")
    assert target.files == files


@pytest.mark.parametrize("role", [Role.LEARNER, Role.ASSISTANT])
def test_copy_page_reads_only_courses_that_the_user_instructs(instructor, instructor_client, role):
    other_course = Course.objects.create(slug="other")
    make_enrolment(other_course, Role.INSTRUCTOR)
    other_course.enrolments.create(user=instructor.user, role=role)
    assert (
        instructor_client.get(get_staff_url("copy_exercises", "poisson"), {"course": other_course.pk}).status_code
        == 404
    )
