"""Production settings in a temporary directory. TEST_DATABASE=postgresql uses a temporary PostgreSQL server."""

import atexit
import os
import shutil
import tempfile

from fitmark.bootstrap import tune_process

tune_process()
# The developer's environment may point to a real site.
for name in [name for name in os.environ if name.startswith("FITMARK_")] + ["DATABASE_URL", "CELERY_BROKER_URL"]:
    os.environ.pop(name, None)
temp_directory = tempfile.mkdtemp(prefix="fitmark-tests-")
atexit.register(shutil.rmtree, temp_directory, ignore_errors=True)
os.environ["FITMARK_HOME"] = temp_directory
if os.environ.get("TEST_DATABASE") == "postgresql":
    # tests/support/servers.py starts the server, and replaces this port and database name.
    os.environ["DATABASE_URL"] = "postgresql://fitmark@127.0.0.1:1/fitmark"

from fitmark.settings import *  # noqa: E402, F403
from fitmark.settings import DATABASES, STORAGES  # noqa: E402

if not os.environ.pop("DATABASE_URL", None):
    # Tests do not need durability.
    DATABASES["default"]["OPTIONS"]["init_command"] += "; PRAGMA synchronous=OFF"
DATABASES["default"]["CONN_MAX_AGE"] = 0

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
STATIC_ROOT = None
STORAGES = STORAGES | {"staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"}}
WHITENOISE_USE_FINDERS = WHITENOISE_AUTOREFRESH = True
