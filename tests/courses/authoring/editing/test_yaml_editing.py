import copy
import difflib
import random
from collections import OrderedDict

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from courses.authoring.editing.yaml_editing import update_yaml
from courses.authoring.yaml_writer import dump_expanded, dump_yaml
from courses.content.documents import read_document
from fixtures import STARTER_COURSES

SOURCE = """\
# Header.
models:
    fit:   {data: 'a.csv',  formula: y ~ x}   # the only model

exercises:
# About the first.
- id: first
  prompt: >-
      A long text that the author
      has folded by hand.
  number: {model: fit, measure: aic}

# About the second.
- id: second
  title: "Quoted"  # keep it short
  hints:
  - One.
  - Two.
# Footer.
"""


def parse_yaml(text):
    return read_document("test.yaml", text).value


def diff_lines(before, after):
    lines = difflib.unified_diff(before.splitlines(), after.splitlines(), n=0, lineterm="")
    return [line for line in list(lines)[2:] if not line.startswith("@@")]


@pytest.mark.parametrize(
    ("mutate", "expected"),
    [
        (lambda value: None, []),
        (
            lambda value: value["models"]["fit"].update(data="b.csv", family="poisson"),
            [
                "-    fit:   {data: 'a.csv',  formula: y ~ x}   # the only model",
                "+    fit:   {data: 'b.csv',  formula: y ~ x, family: poisson}   # the only model",
            ],
        ),
        (
            lambda value: value["exercises"][1].update(title="Other"),
            ['-  title: "Quoted"  # keep it short', '+  title: "Other"  # keep it short'],
        ),
        (lambda value: value["exercises"][0].update(id="third"), ["-- id: first", "+- id: third"]),
        (lambda value: value["exercises"][1]["hints"].insert(1, "true"), ["+  - 'true'"]),
        (lambda value: value["exercises"][0].pop("number"), ["-  number: {model: fit, measure: aic}"]),
        (
            lambda value: value["exercises"][0].update(solution="a\nb\n"),
            ["+  solution: |", "+    a", "+    b"],
        ),
    ],
)
def test_update_yaml_changes_only_the_lines_of_changed_values(mutate, expected):
    value = parse_yaml(SOURCE)
    mutate(value)
    assert diff_lines(SOURCE, update_yaml(SOURCE, value)) == expected


def test_update_yaml_moves_comments_with_their_items():
    value = parse_yaml(SOURCE)
    value["exercises"].reverse()
    updated = update_yaml(SOURCE, value)
    assert sorted(updated.splitlines()) == sorted(SOURCE.splitlines())
    assert "exercises:\n# About the second.\n- id: second" in updated
    assert "\n\n# About the first.\n- id: first" in updated


def test_update_yaml_reorders_keys_only_for_an_ordered_dict():
    assert update_yaml("a: 1\nb: 2 # two\n", {"b": 2, "a": 3}) == "a: 3\nb: 2 # two\n"
    assert update_yaml("a: 1\nb: 2 # two\n", OrderedDict(b=2, a=1)) == "b: 2 # two\na: 1\n"


def test_update_yaml_renames_a_key_without_rewriting_its_value():
    text = "a:  # first\n    x:   1\nb: 2\n"
    assert update_yaml(text, {"c": {"x": 1}, "b": 2}) == text.replace("a:", "c:")


def test_update_yaml_does_not_propagate_a_change_to_aliases():
    text = "# Shared.\na: &shared {x: 1}\nb: *shared\nc: {<<: *shared, y: 2}\n"
    value = {"a": {"x": 1}, "b": {"x": 1}, "c": {"x": 1, "y": 3}}
    assert update_yaml(text, value) == text.replace("y: 2", "y: 3")
    value["a"] = {"x": 5}
    assert parse_yaml(updated := update_yaml(text, value)) == value
    assert updated.startswith("# Shared.\n")


SCALARS = st.one_of(
    st.text(" \n\t:#-'\"\\{}[],&*|>!%@`?$aeü0.1", max_size=12),
    st.sampled_from(["no", "1e3", "null", "007", "", r"$\beta$", "word " * 40, True, None, 3, 1e-5]),
)
VALUES = st.recursive(
    SCALARS, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from("abc1"), inner)
)


@settings(max_examples=120, derandomize=True, deadline=None, database=None)
@given(VALUES, st.sampled_from(["data", "title", "hints", "prompt"]))
def test_update_yaml_round_trips_any_value_and_retains_other_comments(new_value, key):
    value = parse_yaml(SOURCE)
    {"data": value["models"]["fit"], "prompt": value["exercises"][0]}.get(key, value["exercises"][1])[key] = new_value
    updated = update_yaml(SOURCE, value)
    assert parse_yaml(updated) == value
    assert "# About the second.\n" in updated


def test_update_yaml_restores_a_bundled_file_after_reordering_twice():
    path = min(STARTER_COURSES["glm"].glob("*/exercises.yaml"))
    text = path.read_text()
    value = parse_yaml(text)
    shuffled = copy.deepcopy(value)
    random.Random(1).shuffle(shuffled["exercises"])
    assert update_yaml(update_yaml(text, shuffled), value) == text


@pytest.mark.parametrize(
    "text",
    [
        "Two line breaks\n\n",
        "\n",
        "  x <- 1\nnot(x)",
        "\nx <- 1\n",
        " " + "word " * 40,
        "x" * 125 + " ",
        "A page\x0cbreak, a\ttab\u2028and \x07 \x85 " + r'"$\beta$"',
        "Last line\n  ",
    ],
)
def test_any_typed_text_is_written_unchanged_and_retains_comments(text):
    value = parse_yaml(SOURCE)
    value["exercises"][0] |= {"prompt": text, "solution": text}
    value["exercises"][1]["hints"][1] = value["models"]["fit"]["data"] = text
    updated = update_yaml(SOURCE, value)
    assert parse_yaml(updated) == parse_yaml(dump_expanded(value)) == parse_yaml(dump_yaml(value).decode()) == value
    assert all(comment in updated for comment in ("# Header.", "# the only model", "# About the second.", "# Footer."))


def test_update_yaml_distinguishes_an_integer_from_a_float():
    assert update_yaml("a: 12\nb: 3.0\nc: 1e-3\n", {"a": 12.0, "b": 3, "c": 0.001}) == "a: 12.0\nb: 3\nc: 1e-3\n"
