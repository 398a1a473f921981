import json
import re
import shutil
import sqlite3
import subprocess
import sys
import zipfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import psycopg
import pytest
from django.db import connection, connections
from django.db.migrations.loader import MigrationLoader

from courses import migrations
from courses.assessment.attempts.models import Submission
from fitmark.backups import writer
from fitmark.backups.restore import open_backup
from tests.support.factories import make_enrolment, submit_answer
from tests.support.sites import Site

NUMBER = "poisson/baseline"

SEED_SCRIPT = """
from courses.assessment.loading.loader import load_course
from tests.support.factories import submit_answer, make_assignment, make_enrolment
from tests.support.small_course import read_small_course

NUMBER = "poisson/baseline"

course = load_course(read_small_course())
item = make_assignment(course, NUMBER, points="2.25").items.get()
for name in ["Şule Işık", "สมชาย", "=1+1"]:
    place = make_enrolment(course, name=name, student_id="007")
    submit_answer(place, "challenger/p-29f", "nul \\0 and half a pair \\ud800")
    submit_answer(place, item)
content = bytes(range(256)) * 1000
place.uploads.create(filename="ş.png", size=len(content), uploaded_at=item.assignment.due_at, content=content)
"""


def dump_data(site):
    """Uses Django's serializer, which shares no code with the backup."""
    return json.loads(site.run("dumpdata", "--skip-checks"))


def run_query(site, statement):
    with closing(sqlite3.connect(site.home / "fitmark.sqlite3")) as database:
        return database.execute(statement).fetchall()


def get_sqlite_indexes(site):
    return set(run_query(site, "SELECT name, sql FROM sqlite_master WHERE type = 'index'"))


def get_postgresql_constraints(site):
    query = "SELECT indexdef FROM pg_indexes UNION SELECT conname || pg_get_constraintdef(oid) FROM pg_constraint"
    with psycopg.connect(site.variables["DATABASE_URL"]) as database:
        # PostgreSQL rewrites casts when it re-parses its own definitions.
        return {re.sub(r"::text(\[\])?|[()]", "", definition) for [definition] in database.execute(query)}


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    site = Site(tmp_path_factory.mktemp("backups") / "site")
    site.run_python(SEED_SCRIPT)
    site.backup = site.home.with_name("backup.zip")
    assert "submissions: 6" in site.run("backup", site.backup)
    site.contents = dump_data(site)
    return site


@pytest.fixture
def copy(original, tmp_path):
    return Site(Path(shutil.copytree(original.home, tmp_path / "copy")))


def rewrite_backup(backup, target, name, change):
    with zipfile.ZipFile(backup) as source, zipfile.ZipFile(target, "w") as archive:
        for entry in source.namelist():
            archive.writestr(entry, change(source.read(entry)) if entry == name else source.read(entry))
    return target


@pytest.mark.needs("postgres")
def test_everything_survives_a_move_to_postgresql_and_back(original, postgres, tmp_path):
    postgres_site = Site(tmp_path / "large", DATABASE_URL=postgres.create_database())
    postgres_site.run("user", "list")
    expected_constraints = get_postgresql_constraints(postgres_site)
    orphans = rewrite_backup(
        original.backup, tmp_path / "orphans.zip", "tables/courses.course.jsonl", lambda row: b"[99" + row[2:]
    )
    assert "violates foreign key" in postgres_site.run_unchecked("restore", orphans).stderr
    with psycopg.connect(postgres_site.variables["DATABASE_URL"]) as database:
        database.execute("CREATE TABLE courses_kept AS SELECT 1")
    postgres_site.run("restore", original.backup)
    with psycopg.connect(postgres_site.variables["DATABASE_URL"]) as database:
        assert database.execute("SELECT * FROM courses_kept").fetchall() == [(1,)]
    assert get_postgresql_constraints(postgres_site) == expected_constraints
    assert dump_data(postgres_site) == original.contents
    postgres_site.run("user", "add", "newcomer")
    postgres_site.run("backup", tmp_path / "large.zip")

    sqlite_site = Site(tmp_path / "small")
    sqlite_site.run("restore", tmp_path / "large.zip")
    assert [row for row in dump_data(sqlite_site) if row["fields"].get("username") != "newcomer"] == original.contents
    assert (sqlite_site.home / "secret-key").read_text() == (original.home / "secret-key").read_text()
    assert get_sqlite_indexes(sqlite_site) == get_sqlite_indexes(original)
    assert original.backup.stat().st_mode & 0o077 == 0


def test_a_site_is_replaced_only_when_asked_and_only_by_a_complete_backup(original, copy, tmp_path):
    assert "--overwrite" in copy.run_unchecked("restore", original.backup).stderr
    assert "--overwrite" in copy.run_unchecked("backup", original.backup).stderr

    truncated = tmp_path / "cut.zip"
    truncated.write_bytes(original.backup.read_bytes()[:-500])
    short = rewrite_backup(
        original.backup, tmp_path / "short.zip", "tables/courses.score.jsonl", lambda rows: rows.partition(b"\n")[2]
    )
    newer = rewrite_backup(
        original.backup, tmp_path / "newer.zip", "manifest.json", lambda text: text.replace(b"0001_init", b"0999_init")
    )
    for backup, cause in [(truncated, "damaged"), (short, "damaged"), (newer, "Install that release")]:
        result = copy.run_unchecked("restore", backup, "--overwrite")
        assert (result.returncode, cause in result.stderr) == (1, True), result.stderr
    assert dump_data(copy) == original.contents


def test_a_bug_in_restoring_is_not_reported_as_a_damaged_backup(original):
    with pytest.raises(TypeError, match="our bug"), open_backup(original.backup):
        raise TypeError("our bug")


def test_a_database_that_is_open_is_not_restored_over_even_with_no_grader_alive(original, copy):
    with closing(sqlite3.connect(copy.home / "fitmark.sqlite3")) as database:
        database.execute("SELECT * FROM courses_user").fetchall()
        assert "The site is running" in copy.run_unchecked("restore", original.backup, "--overwrite").stderr


def test_restoring_over_a_damaged_database_says_how_to_recover(original, copy):
    file = copy.home / "fitmark.sqlite3"
    file.write_bytes(file.read_bytes()[: 2**16])
    assert f"Move {file}* to another directory" in copy.run_unchecked("restore", original.backup, "--overwrite").stderr


def test_another_django_sites_tables_are_never_dropped(original, tmp_path):
    site = Site(tmp_path)
    run_query(site, "CREATE TABLE django_migrations AS SELECT 1 id, 'shop' app, '0001' name, NULL applied")
    assert "holds another Django site" in site.run_unchecked("restore", original.backup).stderr


def test_a_backup_writes_nothing_of_its_own_to_the_sites_directory(copy, tmp_path):
    (copy.home / "lock").unlink()
    copy.run("backup", tmp_path / "rescued.zip")
    assert not (copy.home / "lock").exists()


LATER_MIGRATION = """
from django.db import migrations

class Migration(migrations.Migration):
    dependencies = [("courses", "{leaf}")]
    operations = [
        migrations.RenameField("enrolment", "student_id", "matriculation"),
        migrations.RunSQL("CREATE TABLE courses_later (id integer)"),
        migrations.RunSQL("UPDATE courses_enrolment SET matriculation = 'M' || matriculation"),
    ]
"""


def test_a_later_release_restores_a_backup_through_its_migrations(original, copy, tmp_path):
    later = Path(shutil.copytree(Path(migrations.__file__).parent, tmp_path / "later_migrations"))
    [(_, leaf)] = MigrationLoader(None).graph.leaf_nodes("courses")
    (later / "9000_later.py").write_text(LATER_MIGRATION.format(leaf=leaf))
    (tmp_path / "later_settings.py").write_text(
        "from fitmark.settings import *\nMIGRATION_MODULES = {'courses': 'later_migrations'}"
    )
    program = "from fitmark import bootstrap, cli; bootstrap.configure('later_settings'); cli.main()"
    command = [sys.executable, "-c", program, "restore", original.backup, "--overwrite"]
    subprocess.run(command, env=copy.get_environment(), cwd=tmp_path, check=True)

    assert run_query(copy, "SELECT matriculation FROM courses_enrolment") == [("M007",)] * 3
    assert "A newer release of Fitmark has changed this database" in copy.run_unchecked("serve", "--port", 0).stderr

    copy.run("restore", original.backup, "--overwrite")
    assert ("courses_later",) not in run_query(copy, "SELECT name FROM sqlite_master")


@pytest.mark.django_db(transaction=True)
def test_a_backup_is_a_snapshot_and_blocks_no_writer(course, tmp_path, monkeypatch):
    submit_answer(make_enrolment(course), NUMBER)
    write_table = writer.write_table

    def submit_as_new_learner():
        submit_answer(make_enrolment(course), NUMBER)
        connections.close_all()

    def write_with_concurrent_submission(archive, model):
        assert connection.in_atomic_block
        with ThreadPoolExecutor(1) as other:
            other.submit(submit_as_new_learner).result()
        return write_table(archive, model)

    monkeypatch.setattr(writer, "write_table", write_with_concurrent_submission)
    tables = writer.write_backup(tmp_path / "live.zip").tables
    assert Submission.objects.count() == 1 + len(tables)
    assert [tables[f"courses.{name}"].rows for name in ["user", "enrolment", "submission", "storedverdict"]] == [1] * 4
