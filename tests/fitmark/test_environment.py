import pytest

from fitmark.environment import InvalidSettingError, read_environment

POSTGRESQL = {"DATABASE_URL": "postgresql://fitmark@127.0.0.1/fitmark"}


@pytest.mark.parametrize(
    ("variables", "cause"),
    [
        ({"FITMARK_URL": "stats.example.edu"}, "FITMARK_URL must start with https://"),
        ({"FITMARK_URL": "https://example.edu/stats"}, "no path"),
        ({"FITMARK_URL": "https://example.edu:port"}, "bad host or port"),
        ({"FITMARK_URL": "https://example.edu,www.example.edu"}, "one host"),
        ({"FITMARK_URL": "https://*.example.edu"}, "one host"),
        ({"FITMARK_URL": "https://örnek.example"}, "xn--"),
        ({"FITMARK_HOME": '"/srv/fitmark"'}, "no quotes or variables"),
        ({"FITMARK_HOME": "$HOME/fitmark"}, "no quotes or variables"),
        ({"FITMARK_HOME": "~no-such-user/fitmark"}, "absolute path"),
        ({"FITMARK_WEB_PROCESSES": "two"}, 'FITMARK_WEB_PROCESSES must be a whole number from 1 to 128, not "two"'),
        ({"FITMARK_GRADER_SLOTS": "0"}, "FITMARK_GRADER_SLOTS must be a whole number"),
        ({"FITMARK_LOG_LEVEL": "loud"}, "DEBUG, INFO, WARNING, ERROR"),
        ({"FITMARK_SECRET_KEY": "hunter2"}, "at least 50"),
        ({"FITMARK_SECRET": "hunter2"}, "Did you mean FITMARK_SECRET_KEY?"),
        ({"FITMARK_HOEM": "/srv"}, "Did you mean FITMARK_HOME?"),
        ({"FITMARK_BROKER_URL": "redis://"}, "Did you mean CELERY_BROKER_URL?"),
        ({"DATABASE_URL": "mysql://a:hunter2@127.0.0.1/db"}, "must start with postgresql://"),
        ({"DATABASE_URL": "postgresql://a:hunter2/x@127.0.0.1/db"}, "percent-encode"),
        ({"DATABASE_URL": "postgresql://a:12/hunter2@127.0.0.1/db"}, "percent-encode"),
        ({"DATABASE_URL": "postgresql://127.0.0.1"}, "names no database"),
        ({"CELERY_BROKER_URL": "redis://127.0.0.1"}, "needs DATABASE_URL"),
        (POSTGRESQL | {"CELERY_BROKER_URL": "amqp://127.0.0.1"}, "must start with redis://"),
        (POSTGRESQL | {"CELERY_BROKER_URL": "redis://127.0.0.1/fitmark"}, "a database's number"),
    ],
)
def test_a_bad_setting_is_rejected_with_its_cause_and_without_its_password(variables, cause):
    with pytest.raises(InvalidSettingError) as error:
        read_environment(variables)
    assert cause in str(error.value)
    assert "hunter2" not in str(error.value)


def test_a_secret_or_password_is_taken_as_written():
    secret = "$HOME" + "abcdefghij" * 5
    url = "postgres://fitmark:%24p%40ss%2F@127.0.0.1:6543/marks?sslmode=require"
    environment = read_environment({"FITMARK_SECRET_KEY": secret, "DATABASE_URL": url})
    assert environment.secret_key == secret
    database = environment.postgresql
    assert (database["PASSWORD"], database["PORT"], database["OPTIONS"]) == ("$p@ss/", 6543, {"sslmode": "require"})


@pytest.mark.parametrize(("url", "proxy_count"), [("", 0), ("http://lab:8000", 0), ("HTTPS://Stats.example.edu/", 1)])
def test_a_proxy_is_trusted_only_where_tls_needs_one(url, proxy_count):
    assert read_environment({"FITMARK_URL": url}).proxy_count == proxy_count


@pytest.mark.parametrize("suffix", [" ", "\r"])
def test_trailing_whitespace_is_stripped(suffix):
    variables = POSTGRESQL | {
        "FITMARK_HOME": "/srv/site",
        "FITMARK_URL": "http://[::1]:80/",
        "FITMARK_GRADER_SLOTS": "4",
    }
    assert read_environment({name: value + suffix for name, value in variables.items()}) == read_environment(variables)


def test_a_socket_is_named_as_libpq_has_it():
    database = read_environment({"DATABASE_URL": "postgresql://%2Frun%2Fpostgresql/fitmark"}).postgresql
    assert database["HOST"] == "/run/postgresql"
