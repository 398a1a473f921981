"""Production settings. Importing them writes nothing; `fitmark.bootstrap` creates the site."""

import os
import secrets
from pathlib import Path
from typing import Any

from django.utils.csp import CSP

from fitmark.environment import read_environment
from fitmark.languages import LANGUAGE_NAMES
from fitmark.mail_settings import read_mail_settings
from fitmark.single_sign_on import read_oidc

environment = read_environment()

HOME = environment.home
SITE_URL = environment.url.geturl() if environment.url else ""
BROKER_URL = environment.broker_url
GRADER_SLOTS = environment.grader_slots
LEASE_SECONDS = environment.lease_seconds

DEBUG = False
ROOT_URLCONF = "fitmark.urls"
JOB_TYPES = "courses.job_types.JOB_TYPES"
INSTALLED_APPS = [
    "courses",
    "grading",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "django.contrib.messages",
    "django.contrib.staticfiles",
    "django_htmx",
    "allauth",
    "allauth.account",
    "allauth.socialaccount",
]
MIDDLEWARE = [
    "courses.operations.health.HealthMiddleware",
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "django.middleware.gzip.GZipMiddleware",
    "django.middleware.locale.LocaleMiddleware",
    "courses.common.idempotency.IdempotencyMiddleware",
    "django.middleware.csp.ContentSecurityPolicyMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "courses.accounts.language.user_language_middleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "allauth.account.middleware.AccountMiddleware",
]
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.template.context_processors.i18n",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ]
        },
    }
]
mailer, MAIL_FROM = read_mail_settings()
MAILERS = {"default": mailer}
SILENCED_SYSTEM_CHECKS = [] if MAIL_FROM else ["mail.E001"]
FORM_RENDERER = "courses.common.forms.FormRenderer"

# Storage

database: dict[str, Any]
if environment.postgresql:
    # TCP keepalives detect a server that disappeared without closing the connection.
    options = {"application_name": "fitmark", "connect_timeout": 5, "keepalives_idle": 10, "tcp_user_timeout": 30_000}
    database = environment.postgresql | {"OPTIONS": options | environment.postgresql.get("OPTIONS", {})}
else:
    database = {
        "ENGINE": "django.db.backends.sqlite3",
        "NAME": environment.sqlite_file,
        # FULL: an acknowledged submission survives power loss. IMMEDIATE: writers block instead of failing.
        "OPTIONS": {
            "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL; PRAGMA temp_store=MEMORY",
            "transaction_mode": "IMMEDIATE",
            "timeout": 30,
        },
    }
DATABASES = {"default": database | {"CONN_MAX_AGE": None, "CONN_HEALTH_CHECKS": True}}
CACHES = {
    # Rate limits must be shared by every process, and must outlive the broker.
    "default": {
        "BACKEND": "django.core.cache.backends.db.DatabaseCache",
        "LOCATION": "courses_cacheentry",
        "OPTIONS": {"MAX_ENTRIES": 200_000},
    },
    "local": {"BACKEND": "courses.common.local_cache.SizeBoundedCache", "OPTIONS": {"MAX_ENTRIES": 2000}},
}
# `grading` embeds a question's displays in its text, and cannot import the code that renders them.
QUESTION_DISPLAY_RENDERER = "courses.content.displays.inline.render_question_display"
STATIC_URL = "/static/"
STATIC_ROOT: Path | None = HOME / "static"
STORAGES = {
    "default": {"BACKEND": "django.core.files.storage.InMemoryStorage"},
    "staticfiles": {"BACKEND": "fitmark.static.StaticFilesStorage"},
}
# A gradebook or roster form has a few fields for each learner.
DATA_UPLOAD_MAX_NUMBER_FIELDS = 10_000
# Over twice the editor's MAX_SOURCE_BYTES, since a browser sends each line break as CRLF.
DATA_UPLOAD_MAX_MEMORY_SIZE = 7 * 2**20

# Security

if environment.secret_key:
    SECRET_KEY = environment.secret_key
elif os.access(environment.secret_file, os.R_OK):
    SECRET_KEY = environment.secret_file.read_text().strip()
else:
    SECRET_KEY = secrets.token_urlsafe(50)

ALLOWED_HOSTS = ["127.0.0.1", "localhost", "[::1]"]
if environment.url:
    ALLOWED_HOSTS.append(environment.url.netloc.removesuffix(f":{environment.url.port}"))
    CSRF_TRUSTED_ORIGINS = [SITE_URL]
if environment.uses_tls:
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = LANGUAGE_COOKIE_SECURE = True
    SECURE_SSL_HOST = SITE_URL.removeprefix("https://")
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
    SECURE_HSTS_INCLUDE_SUBDOMAINS = True
    # Only the owner of the university's whole domain can ask browsers to preload it.
    SILENCED_SYSTEM_CHECKS.append("security.W021")
ALLAUTH_TRUSTED_PROXY_COUNT = environment.proxy_count
SECURE_CSP = {
    "default-src": [CSP.SELF],
    "img-src": [CSP.SELF, "data:"],
    "style-src": [CSP.SELF],
    "object-src": [CSP.NONE],
    "base-uri": [CSP.NONE],
    "form-action": [CSP.SELF],
    "frame-ancestors": [CSP.NONE],
}

# Accounts

AUTH_USER_MODEL = "courses.User"
AUTHENTICATION_BACKENDS = ["allauth.account.auth_backends.AuthenticationBackend"]
PASSWORD_HASHERS = ["fitmark.passwords.ClassroomArgon2"]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ["UserAttributeSimilarity", "MinimumLength", "CommonPassword", "NumericPassword"]
]
PASSWORD_RESET_TIMEOUT = 3600  # also for the link that confirms an address
LOGIN_URL = "account_login"
LOGIN_REDIRECT_URL = "/"
ACCOUNT_LOGIN_METHODS = {"username"}
ACCOUNT_SIGNUP_FIELDS = ["username*", "password1*"]
ACCOUNT_SIGNUP_FORM_CLASS = "courses.learning.accounts.forms.SignupForm"
ACCOUNT_USERNAME_VALIDATORS = "courses.accounts.usernames.VALIDATORS"
ACCOUNT_EMAIL_VERIFICATION = "none"
ACCOUNT_SESSION_REMEMBER = True
# The limits by address are in courses.operations.rate_limits.
ACCOUNT_RATE_LIMITS = {"login": None, "login_failed": "10/5m/key", "signup": None}
OIDC = read_oidc()
SOCIALACCOUNT_ADAPTER = "courses.integrations.oidc.adapter.Adapter"

# Languages

LANGUAGE_CODE = "en"
LANGUAGES = list(LANGUAGE_NAMES.items())
LOCALE_PATHS = [Path(__file__).parent / "locale"]
LANGUAGE_COOKIE_AGE = 365 * 24 * 3600
TIME_ZONE = "UTC"

# Logs

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"line": {"format": "{asctime} {levelname} {name}[{process}] {message}", "style": "{"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "line"}},
    "root": {"handlers": ["stderr"], "level": "ERROR" if environment.log_level == "ERROR" else "WARNING"},
    "loggers": {
        "django": {"handlers": [], "level": "ERROR"},
        "django.security": {"level": "WARNING"},
        **{package: {"level": environment.log_level} for package in ["fitmark", "courses", "grading"]},
    },
}
