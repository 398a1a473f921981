import stat
import sys

import pytest
from django.core.management import call_command

from tests.support.sites import Site

# Two differences are harmless: the names of constraints, and the width of the ids of Django's own joining tables.
DESCRIBE_SCHEMA_SCRIPT = """
from django.db import connection

with connection.cursor() as cursor:
    for table in connection.introspection.table_names():
        cursor.execute(f"SELECT count(*) FROM {table}")
        print(table, "rows:", *cursor.fetchone())
        for column in connection.introspection.get_table_description(cursor, table):
            is_joining_id = column.name == "id" and table.endswith(("_groups", "_permissions"))
            print(table, column.name if is_joining_id else column)
        for constraint in connection.introspection.get_constraints(cursor, table).values():
            print(table, sorted(constraint.items()))
"""


@pytest.fixture(scope="module", params=["sqlite", pytest.param("postgresql", marks=pytest.mark.needs("postgres"))])
def new_site(request, tmp_path_factory):
    def create_site():
        site = Site(tmp_path_factory.mktemp("tables") / "site")
        if request.param == "postgresql":
            site.variables["DATABASE_URL"] = request.getfixturevalue("postgres").create_database()
        return site

    return create_site


@pytest.fixture(scope="module")
def migrated(new_site):
    site = new_site()
    assert "Applying courses.0001_initial" in site.run("migrate")
    return site


def test_migrate_makes_a_private_site_whose_secret_persists(migrated):
    files = [migrated.home / "secret-key", *migrated.home.glob("*.sqlite3")]
    assert len(files) == (1 if "DATABASE_URL" in migrated.variables else 2)
    assert [stat.S_IMODE(path.stat().st_mode) for path in [migrated.home, *files]] == [0o700] + [0o600] * len(files)
    assert migrated.run_python("from django.conf import settings; print(settings.SECRET_KEY)") == files[0].read_text()


def test_a_new_site_has_the_tables_that_the_migrations_give(migrated, new_site):
    expected, actual = (set(site.run_python(DESCRIBE_SCHEMA_SCRIPT).splitlines()) for site in (migrated, new_site()))
    assert "courses_submission rows: 0" in expected
    assert (actual - expected, expected - actual) == (set(), set())


def test_the_migrations_are_up_to_date_with_the_models(db):
    call_command("makemigrations", check_changes=True, verbosity=0)


DATA_MIGRATION_SCRIPT = """
from django.db import connection, migrations
from fitmark import bootstrap

bootstrap.configure()
from importlib import import_module

operation = migrations.RunSQL("CREATE TABLE courses_seeded AS SELECT 42 AS answer", elidable={elidable})
import_module("courses.migrations.0002_job_kind_names").Migration.operations.append(operation)
bootstrap.open_site()
print("courses_seeded" in connection.introspection.table_names())
"""


@pytest.mark.parametrize(("elidable", "is_run"), [(False, "True"), (True, "False")])
def test_a_new_site_runs_a_data_migration_unless_it_is_elidable(tmp_path, elidable, is_run):
    site = Site(tmp_path / "site")
    site.program = [sys.executable, "-c"]
    assert site.run(DATA_MIGRATION_SCRIPT.format(elidable=elidable)).strip() == is_run
