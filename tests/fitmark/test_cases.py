"""The courses in tests/cases, graded by `fitmark grade`."""

import json
from pathlib import Path

import pytest

from tests.support.sites import Site

CASE_FILES = sorted((Path(__file__).parents[1] / "cases").glob("*/cases.jsonl"))


def read_cases(path):
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


def create_parameter(path):
    languages = {case.get("language") for case in read_cases(path)} - {None}
    marks = [pytest.mark.needs("sandbox", *(["R"] if "r" in languages else []))] if languages else []
    return pytest.param(path, id=path.parent.name, marks=marks)


@pytest.mark.parametrize("path", [create_parameter(path) for path in CASE_FILES])
def test_each_case_gets_its_expected_verdict(path, tmp_path):
    output = Site(tmp_path).run("grade", path.with_name("course"), stdin=path.read_text(encoding="utf-8"))
    for case, verdict in zip(read_cases(path), map(json.loads, output.splitlines()), strict=True):
        assert verdict["status"] in case["expect"]["status"], (case["note"], verdict)
        if excluded_text := case["expect"].get("feedback_lacks"):
            assert excluded_text not in verdict["feedback"], case["note"]
