"""`fitmark grade`, through a pipe, as a script would drive it."""

import json
import os
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

CODE_CASES = [json.loads(line) for line in Path(__file__).with_name("code.jsonl").read_text().splitlines()]
RATE_RATIO = b'{"exercise": "poisson/rate-ratio", "answer": "1.803"}'


def start_grader(home, *arguments, **environment):
    inherited = {name: value for name, value in os.environ.items() if name != "DJANGO_SETTINGS_MODULE"}
    return subprocess.Popen(
        [sys.executable, "-m", "fitmark", "grade", *arguments],
        env=inherited | {"FITMARK_HOME": str(home)} | environment,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
    )


def send_request(grader, line):
    """Reads the response with stdin still open, so each line must be flushed."""
    grader.stdin.write((line if isinstance(line, bytes) else json.dumps(line).encode()) + b"\n")
    grader.stdin.flush()
    return json.loads(grader.stdout.readline())


@pytest.fixture(scope="module")
def grader(tmp_path_factory):
    with start_grader(tmp_path_factory.mktemp("grade")) as process:
        yield process


def create_case_parameter(number, case):
    needs = pytest.mark.needs("sandbox", *(["R"] if case["language"] == "r" else []))
    return pytest.param(case, id=f"line {number}", marks=needs)


@pytest.mark.parametrize("case", [create_case_parameter(*numbered) for numbered in enumerate(CODE_CASES, start=1)])
def test_code_gets_its_expected_verdict(grader, case):
    response = send_request(grader, case)
    for field, accepted in case["expect"].items():
        assert response[field] in accepted, response


def test_a_response_has_the_documented_fields(grader):
    response = send_request(grader, {"exercise": "challenger/p-29f", "answer": "0,9998", "locale": "et"})
    assert response.pop("feedback")
    assert response == {"status": "correct", "score": 1.0, "read_as": "0.9998", "diagnosis": None, "output": ""}


@pytest.mark.parametrize(
    "line",
    [
        b"\xef\xbb\xbf" + RATE_RATIO,
        RATE_RATIO + b"\r",
        b'{"exercise": "poisson/rate-ratio", "answer": 1.80, "learner": 7, "locale": null}',
        b'{"exercise": "poisson/rate-ratio", "answer": "1,803", "locale": "tr_TR"}',
        b'{"exercise": "poisson/rate-ratio-interval", "answer": [1.587, 2.048], "locale": "et"}',
        b'{"exercise": "formulas/dummy-matrix", "answer": [[1, 1], [1, 0]]}',
    ],
)
def test_a_request_is_read_however_it_was_written(grader, line):
    assert send_request(grader, line)["status"] == "correct"


def test_numbers_in_a_list_keep_their_trailing_zeros(grader):
    response = send_request(grader, b'{"exercise": "poisson/rate-ratio-interval", "answer": [1.60, 2.00]}')
    assert (response["status"], response["read_as"]) == ("incorrect", "1.60; 2.00")


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (b"", "not a line of JSON"),
        (RATE_RATIO[:-1], "not a line of JSON"),
        pytest.param(b"[" * 100_000, "not a line of JSON", id="deep"),
        pytest.param(b" " * 3_000_000, "at most 1048576 bytes", id="long"),
        (b'"\xff"', "not UTF-8"),
        (b"[1]", "an object"),
        ({"exercise": "poisson/rate-ratio"}, '"answer"'),
        ({"exercise": "poisson/rate-ration", "answer": "1"}, "poisson/rate-ratio"),
        ({"exercise": "poisson/rate-ratio", "answer": "1", "variant": 999}, "no variant 999"),
        ({"exercise": "poisson/rate-ratio", "answer": "1", "locale": "../x"}, '"locale"'),
    ],
)
def test_a_bad_line_names_its_cause_and_the_next_is_graded(grader, line, cause):
    response = send_request(grader, line)
    assert (response["status"], response["diagnosis"]) == ("invalid", "bad-request")
    assert cause in response["feedback"]
    assert send_request(grader, RATE_RATIO)["status"] == "correct"


@pytest.mark.needs("sandbox")
def test_output_is_what_the_code_printed(grader):
    response = send_request(
        grader, {"exercise": "poisson/fit", "language": "python", "answer": "print(len(crab), 'yengeç')"}
    )
    assert response["output"] == "173 yengeç\n"


def test_another_course_is_graded_by_part_and_variant_with_no_site_or_sandbox(tmp_path):
    files = {
        "course.yaml": "{format: 1, id: own, title: Own, lessons: [sums]}",
        "sums/lesson.md": "# Sums\n\nAdd.\n\n@exercise twice\n",
        "sums/exercises.yaml": """
            exercises:
              - id: twice
                prompt: Take {{ n }}.
                variants: {count: 1, draw: {n: {from: 20, to: 21, default: 7}}}
                parts:
                  - {id: double, number: {arithmetic: 2 * n, decimals: 0}}
                  - {id: square, number: {arithmetic: n * n, decimals: 0}}
        """,
    }
    for name, text in files.items():
        (tmp_path / "own" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "own" / name).write_text(text)
    with start_grader(tmp_path / "home", tmp_path / "own") as grader:

        def get_score(variant, **answer):
            return send_request(grader, {"exercise": "sums/twice", "variant": variant, "answer": answer})["score"]

        assert get_score(0, double=14, square=49) == 1
        assert get_score(0, double=14, square=51) == 0.5
        assert {get_score(1, double=40, square=400), get_score(1001, double=40, square=400)} == {0, 1}
        assert "double, square" in send_request(grader, {"exercise": "sums/twice", "answer": "14"})["feedback"]
        assert psutil.Process(grader.pid).children() == []
    assert grader.returncode == 0
    assert not (tmp_path / "home").exists()


@pytest.mark.needs("sandbox")
def test_code_is_python_unless_the_line_says_otherwise(grader):
    assert send_request(grader, {"exercise": "poisson/fit", "answer": "print(len(crab))"})["output"] == "173\n"
    assert send_request(grader, {"exercise": "poisson/fit", "answer": "1", "language": "julia"})["status"] == "invalid"
