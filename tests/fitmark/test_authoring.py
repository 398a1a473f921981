import json

import pytest
from click.testing import CliRunner

from courses.accounts.models import User
from courses.content.models import Course
from fitmark import bootstrap
from fitmark.cli import main
from tests.support.small_course import read_small_course, replace_in_file


def invoke_cli(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


@pytest.fixture
def site(db, monkeypatch):
    """The test database is already initialized."""
    monkeypatch.setattr(bootstrap, "open_site", lambda: None)


def test_a_new_course_can_be_validated_and_loaded(site, tmp_path):
    directory = tmp_path / "Stats 101"
    assert invoke_cli("new", directory).exit_code == 0
    validated = invoke_cli("validate", directory, "--no-code")
    assert validated.exit_code == 0
    assert "the solution of breaks/fit (r)" in validated.output
    assert invoke_cli("validate", directory, "--no-code", "--strict").exit_code == 1
    User.objects.create(username="ada")
    assert invoke_cli("load", directory, "--instructor", "ada").exit_code == 0
    assert Course.objects.get(slug="stats-101").enrolments.get().is_instructor
    assert "up to date" in invoke_cli("load", directory).output


def test_new_overwrites_nothing(tmp_path):
    (tmp_path / "course.yaml").write_text("mine")
    assert "already contains course files" in invoke_cli("new", tmp_path).output
    assert (tmp_path / "course.yaml").read_text() == "mine"


@pytest.mark.parametrize("command", ["validate", "load"])
def test_an_error_is_printed_as_a_path_and_line(site, tmp_path, command):
    replace_in_file(read_small_course(), "poisson/exercises.yaml", "decimals", "decimal").write(tmp_path)
    result = invoke_cli(command, tmp_path)
    assert result.exit_code == 1
    assert f'{tmp_path}/poisson/exercises.yaml:6: unknown key "decimal". Did you mean "decimals"?' in result.output
    assert not Course.objects.exists()


def test_a_dry_run_of_a_zip_names_changed_keys_and_changes_nothing(site, course, tmp_path):
    files = replace_in_file(read_small_course(), "challenger/exercises.yaml", "temperature: 29", "temperature: 50")
    (tmp_path / "course.zip").write_bytes(files.to_zip())
    result = invoke_cli("load", tmp_path / "course.zip", "--dry-run")
    assert "challenger/p-29f: the key changes in 1 variant, with 0 submissions." in result.output
    assert Course.objects.get().version == 1


def test_the_schema_names_the_keys_that_an_author_writes():
    schema = json.loads(invoke_cli("schema").output)
    assert set(schema["properties"]) == {"models", "scripts", "tests", "values", "displays", "exercises"}
    assert schema["additionalProperties"] is False
    assert {"from", "to", "band"} < set(schema["$defs"]["CurveSpec"]["properties"])
    assert json.loads(invoke_cli("schema", "course").output)["required"] == ["id", "title", "lessons"]
