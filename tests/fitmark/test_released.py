import json
import lzma
import zipfile
from pathlib import Path

import psycopg
import pytest

from tests.support.sites import WITHOUT_R, Site

BACKUPS = sorted(Path(__file__).with_name("released").glob("*.zip"))

CHECK = """
from courses.content.files import read_zip
from courses.content.models import ContentVersion
from courses.content.course_reader import read_course
from tests.fitmark.released.term import Submission, find_broken_submissions

read_course(read_zip(bytes(ContentVersion.objects.get().archive)))
print(Submission.objects.count(), list(find_broken_submissions()))
"""


@pytest.mark.parametrize("backup", BACKUPS, ids=lambda path: path.stem)
def test_what_a_release_stored_still_opens_intact(backup, tmp_path):
    site = Site(tmp_path / "site")
    site.run("restore", backup)
    with zipfile.ZipFile(backup) as archive:
        stored = archive.read("tables/courses.submission.jsonl").count(b"\n")
    assert site.run_python(CHECK) == f"{stored} []"
    assert site.run("gradebook", "glm") == backup.with_suffix(".csv").read_text(encoding="utf-8")


# A site that 0.1.0 stored, with rows in every table and pending jobs of nine types. `expected.json` is
# what `print_scores` gave when 0.1.0 itself ran it.
FULL_SITE = Path(__file__).with_name("released") / "0.1.0-site"


def install_database(site):
    if url := site.variables.get("DATABASE_URL"):
        with psycopg.connect(url) as database:
            database.execute(lzma.decompress((FULL_SITE / "postgresql.sql.xz").read_bytes()))
    else:
        site.home.mkdir()
        (site.home / "fitmark.sqlite3").write_bytes(lzma.decompress((FULL_SITE / "sqlite.db.xz").read_bytes()))


def restore_backup(site):
    site.run("restore", FULL_SITE / "backup.zip")


@pytest.mark.needs("sandbox")
@pytest.mark.parametrize("database", ["sqlite", pytest.param("postgresql", marks=pytest.mark.needs("postgres"))])
@pytest.mark.parametrize("open_site", [install_database, restore_backup])
def test_an_upgraded_site_runs_its_pending_jobs_and_keeps_every_score(open_site, database, tmp_path, request):
    site = Site(tmp_path / "site", **WITHOUT_R)
    if database == "postgresql":
        site.variables["DATABASE_URL"] = request.getfixturevalue("postgres").create_database()
    open_site(site)
    actual = site.run_python("from tests.fitmark.released.upgrading import print_scores; print_scores()")
    assert json.loads(actual) == json.loads((FULL_SITE / "expected.json").read_text())
