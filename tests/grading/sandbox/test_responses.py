"""The learner's code can forge its response."""

import base64
import json

import pytest

from grading.sandbox import Job, Run

pytestmark = pytest.mark.needs("sandbox")


def forge_response(sandbox, expression):
    code = f"import os, time\nwith open(5, 'wb') as pipe: pipe.write({expression})\ntime.sleep(60)"
    return sandbox.run(Job("python", code, variables=["v"]))


def encode_response(response):
    return repr(json.dumps(response).encode() + b"\n")


def encode_value_response(**value):
    return encode_response({"ending": "finished", "values": {"v": value}})


@pytest.mark.parametrize(
    "expression",
    [
        r"b'\xff\0\n'",
        r"b'[' * 100_000 + b'\n'",
        encode_response({"ending": "correct"}),
        encode_response({"ending": "code-error", "detail": "\udc80"}),
        encode_response({"ending": "code-error", "detail": "x" * 3000}),
        encode_response({"ending": "finished", "plots": [{"lines": [{"x": [1], "y": []}]}]}),
        encode_value_response(kind="numbers", values=[1], shape=[2]),
        encode_value_response(kind="numbers", values=[1], shape=[], names=["a"]),
        encode_value_response(kind="frame", columns={"a": [1, 2]}, names=["1"]),
        encode_value_response(kind="pickle"),
    ],
    ids=range(10),
)
def test_a_malformed_response_is_a_crash(sandbox, expression):
    assert forge_response(sandbox, expression) == Run("crashed", detail="unreadable results")


def test_an_oversized_response_is_rejected(sandbox):
    assert forge_response(sandbox, "bytes(49 * 2**20)") == Run("output-limit", detail="results")


@pytest.mark.parametrize("image", [b"<svg onload='alert(1)'/>", b"\x89PNG\r\n\x1a\n<script>"])
def test_a_image_that_is_no_png_is_dropped(sandbox, image):
    run = forge_response(
        sandbox, encode_response({"ending": "finished", "plots": [{"png": base64.b64encode(image).decode()}]})
    )
    assert [plot.png for plot in run.plots] == [None]


def test_only_the_variables_requested_are_returned(sandbox):
    run = forge_response(
        sandbox, encode_response({"ending": "finished", "values": {"other": {"kind": "other", "type": "x"}}})
    )
    assert run == Run("finished")


@pytest.mark.parametrize("value", ["numpy.ones((2, 1001))", "pandas.DataFrame(numpy.ones((2, 1001)))"])
def test_a_value_too_wide_to_grade_quickly_is_returned_as_its_type(sandbox, value):
    run = sandbox.run(Job("python", f"import numpy, pandas\nv = {value}", variables=["v"]))
    assert run.values["v"].kind == "other"


def test_the_limit_on_numbers_holds_for_a_forged_response(sandbox):
    assert (
        forge_response(sandbox, encode_value_response(kind="numbers", values=[1] * 600_001, shape=[600_001])).ending
        == "crashed"
    )


def test_of_very_many_lines_the_longest_are_kept(sandbox):
    lines = [{"x": [1], "y": [1]}] * 1500 + [{"x": [1, 2], "y": [3, 4]}]
    [plot] = forge_response(sandbox, encode_response({"ending": "finished", "plots": [{"lines": lines}]})).plots
    assert (len(plot.lines), plot.lines[0].y) == (1000, (3, 4))
