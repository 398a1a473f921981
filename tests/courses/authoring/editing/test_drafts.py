import pytest

from courses.authoring.editing.drafts import Draft
from courses.authoring.editing.merging import MergeConflictError, merge_file
from courses.authoring.editing.models import DraftFile
from courses.authoring.editing.services import check_draft
from courses.common.staleness import StaleFormError
from courses.content.issues import CourseValidationError
from courses.enrolment.models import Role
from tests.support.factories import make_client, make_enrolment
from tests.support.small_course import read_small_course
from tests.support.staff import get_staff_url

EXERCISES = "poisson/exercises.yaml"


def test_draft_is_private_to_its_author_and_forgets_a_reverted_change(course, instructor):
    original = Draft(instructor).read_text(EXERCISES)
    Draft(instructor).write_files({EXERCISES: "exercises: []\n", "data/crab.csv": None})
    assert Draft(instructor).state.changed_paths == ["data/crab.csv", EXERCISES]
    assert Draft(make_enrolment(course, Role.INSTRUCTOR)).files == read_small_course()
    Draft(instructor).write_file(EXERCISES, original)
    assert [row.path for row in DraftFile.objects.all()] == ["data/crab.csv"]


def test_write_yaml_is_stale_only_if_its_own_value_has_changed(instructor):
    draft, link, steps = Draft(instructor), ("exercises", "link", "title"), ("exercises", "steps", "title")
    link_seen, steps_seen = (draft.get_fingerprint(EXERCISES, path) for path in (link, steps))
    Draft(instructor).write_yaml(EXERCISES, link, "From another tab", link_seen)
    draft.write_yaml(EXERCISES, steps, "Steps", steps_seen)
    with pytest.raises(StaleFormError):
        draft.write_yaml(EXERCISES, link, "Overwritten", link_seen)
    assert [draft.read_yaml(EXERCISES, path) for path in (link, steps)] == ["From another tab", "Steps"]


def test_edit_yaml_retains_windows_line_endings(instructor):
    draft = Draft(instructor)
    draft.write_file("a.yaml", b"# One.\r\na: 1\r\n")
    draft.write_yaml("a.yaml", ("b",), 2)
    assert draft.files.contents["a.yaml"] == b"# One.\r\na: 1\r\nb: 2\r\n"


@pytest.mark.parametrize("path", ["../a.md", "/a.md", ".git/a.md", "a\0.md", "poisson", "course.yaml/a.md"])
def test_write_file_rejects_a_path_that_a_download_could_not_hold(instructor, path):
    with pytest.raises(CourseValidationError):
        Draft(instructor).write_file(path, "Text")
    assert not DraftFile.objects.exists()


def test_merge_file_retains_the_exercises_that_both_sides_append():
    base = b"exercises:\n  - id: a\n"
    merged = merge_file("x.yaml", base, base + b"  - id: b  # mine\n", base + b"  - id: c\n")
    assert merged == base + b"  - id: b  # mine\n  - id: c\n"


@pytest.mark.parametrize(
    ("path", "local", "remote"),
    [("x.yaml", b"a: 2\n", b"a: 3\n"), ("x.yaml", None, b"a: 3\n"), ("x.csv", b"b\na: 1\n", b"a: 1\nc\n")],
)
def test_merge_file_rejects_conflicting_changes(path, local, remote):
    with pytest.raises(MergeConflictError):
        merge_file(path, b"a: 1\n", local, remote)


def format_exercises(*exercises):
    template = "  - id: {0}\n    title: {0}\n    prompt: Fit.\n    number:\n      digits: {1}\n      model: fit\n"
    template += "      coefficient: {2}\n"
    return ("exercises:\n" + "".join(template.format(*exercise) for exercise in exercises)).encode()


@pytest.mark.parametrize(
    ("remote", "expected"),
    [
        ([("b", 2, "y"), ("a", 2, "x")], [("b", 2, "y"), ("a", 5, "x")]),
        ([("c", 2, "x"), ("b", 2, "y")], [("c", 5, "x"), ("b", 2, "y")]),
    ],
)
def test_merge_file_applies_an_edit_to_its_exercise_after_a_reorder_or_rename(remote, expected):
    base, local = format_exercises(("a", 2, "x"), ("b", 2, "y")), format_exercises(("a", 5, "x"), ("b", 2, "y"))
    assert merge_file("x.yaml", base, local, format_exercises(*remote)) == format_exercises(*expected)


def test_merge_file_does_not_apply_an_edit_to_the_exercise_that_replaced_its_own():
    base, local, remote = map(format_exercises, [("a", 2, "x"), ("a", 5, "x"), ("b", 2, "y")])
    with pytest.raises(MergeConflictError):
        merge_file("x.yaml", base, local, remote)


def test_merge_file_merges_a_section_that_both_sides_add():
    local, remote = b"id: x\nrenamed:\n  a: b\n", b"id: x\nrenamed:\n  c: d\n"
    assert merge_file("course.yaml", b"id: x\n", local, remote) == b"id: x\nrenamed:\n  c: d\n  a: b\n"


def test_another_instructor_cannot_open_or_decide_on_the_revision_of_a_draft(course, instructor, instructor_client):
    url = get_staff_url("revision", check_draft(Draft(instructor), "en").pk)
    colleague = make_client(make_enrolment(course, Role.INSTRUCTOR))
    responses = [colleague.get(url), colleague.post(url, {"decision": "publish"}), instructor_client.get(url)]
    assert [response.status_code for response in responses] == [404, 404, 200]
