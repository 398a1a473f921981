"""Django's username validator, extended to scripts such as Thai that use combining marks for vowels and tones."""

import unicodedata

from django.contrib.auth.validators import UnicodeUsernameValidator
from django.core.exceptions import ValidationError
from django.core.validators import MaxLengthValidator

MAX_LENGTH = 150
# Invisible combining marks would allow visually identical usernames.
_INVISIBLE = ("VARIATION SELECTOR", "GRAPHEME JOINER", "VOWEL INHERENT")
_django_validator = UnicodeUsernameValidator()


def validate_username(username: str) -> None:
    # Decomposed characters would also allow visually identical usernames.
    if not unicodedata.is_normalized("NFC", username):
        raise ValidationError(_django_validator.message, _django_validator.code)
    without_marks = ""
    for character in username:
        if not (without_marks[-1:].isalpha() and _is_visible_mark(character)):
            without_marks += character
    _django_validator(without_marks)


def _is_visible_mark(character: str) -> bool:
    name = unicodedata.name(character, "")
    return unicodedata.category(character) in ("Mn", "Mc") and not any(fragment in name for fragment in _INVISIBLE)


VALIDATORS = [MaxLengthValidator(MAX_LENGTH), validate_username]
