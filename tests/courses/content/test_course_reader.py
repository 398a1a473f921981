import pytest

from courses.content.course_reader import read_course
from courses.content.files import CourseFiles
from courses.content.issues import CourseValidationError
from tests.support.small_course import read_small_course, replace_in_file

EXERCISES, LESSON = "poisson/exercises.yaml", "poisson/lesson.md"


def collect_errors(files):
    with pytest.raises(CourseValidationError) as error:
        read_course(files)
    return error.value.errors


def find_line_number(files, path, text):
    return files.contents[path].decode().partition(text)[0].count("\n") + 1


@pytest.mark.parametrize(
    ("path", "old", "new", "expected_message"),
    [
        (EXERCISES, "decimals: 4", "decimal: 4", 'unknown key "decimal". Did you mean "decimals"?'),
        (EXERCISES, "prompt: Which link", "promt: Which link", 'unknown key "promt". Did you mean "prompt"?'),
        (EXERCISES, "measure: nobs", "measure: nob", '"measure" cannot be "nob". Did you mean "nobs"?'),
        (EXERCISES, "count: 3", "count: many", '"count" must be a whole number, and is "many".'),
        (EXERCISES, "count: 3", "count: 3000", '"count" is "3000". It should be less than or equal to 1000.'),
        (EXERCISES, "- Effects multiply.", "- Hint: effects multiply.", "Put the text in quotes."),
        (EXERCISES, "data: crab.csv", "data: crabs.csv", 'no data file "crabs.csv". Did you mean "crab.csv"?'),
        (EXERCISES, "data: crab.csv", "data: ../../../etc/passwd", "the course has no data file"),
        (EXERCISES, "text: The logit", r"text: $\nosuch$", "cannot be read"),
        (EXERCISES, "prompt: What is the rate ratio?", r"prompt: $\frac{1$", "cannot be read"),
        (EXERCISES, "title: The link", "taught_at: efects", 'Did you mean "effects"?'),
        ("course.yaml", "format: 1", 'format: "1"', '"format" cannot be "1". Remove the quotes.'),
        (LESSON, "@exercise link", "@exercise lnk", 'there is no exercise "lnk". Did you mean "link"?'),
        (LESSON, "@exercise link", "@excercise link", 'Did you mean "exercise"?'),
        (LESSON, "@exercise link", "> @exercise link", "cannot stand in a list, a quotation"),
        (LESSON, "::: show curve", "::: show curves", 'there is no display "curves". Did you mean "curve"?'),
        (LESSON, "::: show curve", "::: figure curve", 'Write "::: show <name>"'),
        (LESSON, "@exercise link", "![A crab](https://example.org/a.png)", "the course has no image"),
        (LESSON, "@exercise link", "![A crab](../data/crab.csv)", "an image is PNG"),
        (EXERCISES, "Which link", "See ![this](a.png). Which link", "the course has no image"),
        (LESSON, "{{ b1 }}", "{{ b2 }}", 'There is no value "b2"'),
        (LESSON, "# Counting crabs", "Counting crabs.", "a lesson starts with a title"),
        (LESSON, "## Effects {#effects}", "## Again {#fit}", 'the anchor "fit" stands on line 5 too'),
        ("course.yaml", "[poisson,", "[poison,", 'no lesson directory "poison". Did you mean "poisson"?'),
        ("course.yaml", "weight: Weight", "wieght: Weight", 'no column "wieght". Did you mean "weight"?'),
        ("course.yaml", "id: small", "id: my course", "Write an id with plain letters"),
        ("poisson/exercises.tr.yaml", "title: Hız oranı", "number: {digits: 2}", 'unknown key "number"'),
        ("poisson/lesson.tr.md", "@sample fit", "```r fit\n1\n```", "a translation holds text only"),
        ("data/crab.csv", "0,0,1.55", "0,0,1.55 kg", '"1.55 kg" in the column "weight" is not a plain number'),
    ],
)
def test_an_error_names_its_file_line_and_fix(path, old, new, expected_message):
    files = replace_in_file(read_small_course(), path, old, new)
    [issue] = collect_errors(files)
    assert (issue.file, issue.line) == (path, find_line_number(read_small_course(), path, old))
    assert expected_message in issue.message


def test_the_errors_of_all_files_come_at_once():
    files = replace_in_file(read_small_course(), EXERCISES, "decimals: 4", "decimal: 4")
    files = replace_in_file(files, EXERCISES, "hints:", "hint:")
    files = replace_in_file(files, "challenger/lesson.md", "p-29f", "p-30f")
    assert [issue.file for issue in collect_errors(files)] == ["challenger/lesson.md", EXERCISES, EXERCISES]


def test_a_misnamed_file_is_not_ignored():
    contents = dict(read_small_course().contents)
    contents["draft/Exercises.yml"] = contents.pop("draft/exercises.yaml")
    assert 'draft/Exercises.yml: no file of this name is read. Did you mean "exercises.yaml"?' in map(
        str, collect_errors(CourseFiles(contents))
    )


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "ansi"])
def test_files_saved_on_windows_give_the_same_course(encoding):
    def encode_file(path, data):
        ansi = "cp1254" if ".tr." in path else "cp1252"
        return data.decode().replace("\n", "\r\n").encode(ansi if encoding == "ansi" else encoding)

    source = read_course(
        CourseFiles({path: encode_file(path, data) for path, data in read_small_course().contents.items()})
    )
    assert source.get_exercise_text("challenger/p-29f", "en").title == "The probability at 29°F"
    assert source.get_exercise_text("poisson/rate-ratio", "tr").title == "Hız oranı"
    assert source.lessons[0].original.samples[0].code == "print(len(crab))\n"
    assert source.data["crab"].frame.shape == (173, 6)


def test_a_translation_falls_back_to_the_original_text_by_text():
    source = read_course(read_small_course())
    turkish = source.get_exercise_text("poisson/rate-ratio", "tr")
    assert (turkish.title, turkish.solution) == ("Hız oranı", "The factor is {{ answer }}.")
    assert source.get_exercise_text("poisson/rate-ratio", "th").title == "The rate ratio"
    assert source.warnings == ()


def test_a_translation_cannot_print_the_key_before_the_solution():
    source = read_course(
        replace_in_file(read_small_course(), "poisson/exercises.tr.yaml", "kaç ile", "{{ answer }} ile")
    )
    assert source.get_exercise_text("poisson/rate-ratio", "tr").prompt.startswith("By what factor")
    assert [(warning.file, warning.line) for warning in source.warnings] == [("poisson/exercises.tr.yaml", 4)]


def test_a_translation_that_is_outdated_warns_and_blocks_nothing():
    files = replace_in_file(read_small_course(), EXERCISES, "id: rate-ratio", "id: ratio")
    source = read_course(replace_in_file(files, LESSON, "rate-ratio", "ratio"))
    assert {warning.file for warning in source.warnings} == {"poisson/exercises.tr.yaml", "poisson/lesson.tr.md"}


def test_exercises_follow_the_page_and_link_to_the_heading_above():
    exercises = read_course(replace_in_file(read_small_course(), LESSON, "@exercise baseline", "")).lessons[0].exercises
    assert [(exercise.spec.id, exercise.taught_at) for exercise in exercises] == [
        ("fit", "fit"),
        *((id, "effects") for id in ("rate-ratio", "link", "steps", "explain")),
        ("baseline", ""),
    ]


def test_a_no_break_space_after_the_hashes_still_makes_a_heading():
    files = replace_in_file(read_small_course(), LESSON, "## Effects", "##\xa0Effects")
    assert read_course(files).exercises["poisson/link"].taught_at == "effects"


def test_a_unused_table_is_not_published():
    assert set(read_course(read_small_course().with_file("data/roster.csv", b"name\nAda\n")).data) == {
        "crab",
        "challenger",
    }
