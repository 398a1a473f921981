import io
import stat
import zipfile

import pytest

from courses.content import files as folder
from courses.content.files import read_directory, read_zip
from courses.content.issues import CourseValidationError
from tests.support.small_course import read_small_course


def create_zip(entries, method=zipfile.ZIP_DEFLATED):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", method) as archive:
        for name, data in entries.items():
            archive.writestr(name, data)
    return buffer.getvalue()


def create_symlink_entry(name):
    entry = zipfile.ZipInfo(name)
    entry.external_attr = (stat.S_IFLNK | 0o777) << 16
    return entry


def test_a_directory_round_trips_through_zip():
    assert read_zip(read_small_course().to_zip()) == read_small_course()


@pytest.mark.parametrize("slash", ["/", "\\"])
def test_a_wrapping_directory_and_os_metadata_are_ignored(slash):
    names = ["my/course.yaml", "my/a/lesson.md", "my/.git/config", "my/.DS_Store", "__MACOSX/my/._course.yaml"]
    files = read_zip(create_zip({name.replace("/", slash): b"x" for name in names}))
    assert set(files.contents) == {"course.yaml", "a/lesson.md"}


@pytest.mark.parametrize(
    ("data", "expected_message"),
    [
        (create_zip({"course.yaml": b"", "../outside": b""}), "leads out"),
        (create_zip({"course.yaml": b"", "/tmp/outside": b""}), "leads out"),
        (create_zip({"course.yaml": b"", "C:\\outside": b""}), "leads out"),
        (create_zip({"course.yaml": b"", create_symlink_entry("data.csv"): b"../outside"}), "links"),
        (create_zip({"a/course.yaml": b"", "b/course.yaml": b""}), "several courses"),
        (create_zip({"notes.txt": b""}), "no course.yaml"),
        (create_zip({"course.yaml": b"x"}, zipfile.ZIP_BZIP2), "compression"),
        (create_zip({"course.yaml": b"x"})[:-30], "not a readable zip"),
        (create_zip({"course.yaml": b""} | {str(n): b"" for n in range(folder.MAX_FILES)}), "over 10000 files"),
    ],
    ids=range(9),
)
def test_an_unsafe_or_broken_zip_is_rejected(data, expected_message):
    with pytest.raises(CourseValidationError, match=expected_message):
        read_zip(data)


def test_a_small_zip_that_unpacks_past_the_limit_is_rejected():
    with pytest.raises(CourseValidationError, match="over 50 MiB"):
        read_zip(create_zip({"course.yaml": bytes(folder.MAX_UNPACKED_BYTES + 1)}))


def test_a_link_may_not_leave_the_directory(tmp_path):
    course = tmp_path / "course"
    read_small_course().write(course)
    (tmp_path / "private.csv").write_text("x\n1\n")
    (course / "inside.csv").symlink_to(course / "data/crab.csv")
    assert read_directory(course).contents["inside.csv"] == read_small_course().contents["data/crab.csv"]
    (course / "outside.csv").symlink_to(tmp_path / "private.csv")
    with pytest.raises(CourseValidationError, match=r"outside\.csv: a link must lead to a file inside"):
        read_directory(course)


def test_an_edit_may_not_leave_the_directory():
    with pytest.raises(CourseValidationError, match="leads out"):
        read_small_course().with_file("a/../../b", b"")
