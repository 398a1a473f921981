"""Static files are collected into the site directory, compressed, and given content-hashed names."""

import hashlib

from django.conf import settings
from django.contrib.staticfiles.finders import get_finders
from django.core.management import call_command
from whitenoise.storage import CompressedManifestStaticFilesStorage


class StaticFilesStorage(CompressedManifestStaticFilesStorage):
    def stored_name(self, name: str) -> str:
        # Commands that need no site render templates too, and have no manifest.
        return super().stored_name(name) if self.hashed_files else name


def collect_static_files() -> None:
    """Collect only when the sources have changed, so that a restart is quick."""
    digest = hashlib.sha256()
    for finder in get_finders():
        for name, storage in sorted(finder.list([]), key=lambda entry: entry[0]):
            with storage.open(name) as source:
                digest.update(name.encode() + source.read())
    digest_file = settings.HOME / "static" / ".sources"
    if not digest_file.exists() or digest_file.read_text() != digest.hexdigest():
        call_command("collectstatic", interactive=False, clear=True, verbosity=0)
        digest_file.write_text(digest.hexdigest())
