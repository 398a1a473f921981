from django.conf import settings
from django.utils import translation


def get_language() -> str:
    """The active language. Django's own function gives None while translation is deactivated."""
    return translation.get_language() or settings.LANGUAGE_CODE
