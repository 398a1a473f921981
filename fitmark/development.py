"""The settings of `runserver`."""

from fitmark.settings import *  # noqa: F403

DEBUG = True
STATIC_ROOT = None
STORAGES = STORAGES | {"staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"}}  # noqa: F405
