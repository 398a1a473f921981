from django.http import Http404, QueryDict
from django.urls.converters import IntConverter, StringConverter

# Any number of this length fits the database's integers.
MAX_DIGIT_COUNT = 18


class IdConverter(IntConverter):
    """`<id:…>` in a path. A number too large for the database does not match, so views need not handle one."""

    def to_python(self, value: str) -> int:
        if len(value) > MAX_DIGIT_COUNT:
            raise ValueError(value)
        return int(value)


class NameConverter(StringConverter):
    """`<name:…>` in a path. It excludes NUL, which PostgreSQL rejects in a query parameter."""

    regex = r"[^/\x00]+"


def get_int_parameter(parameters: QueryDict, name: str) -> int | None:
    """An ID or an index from a query string or a form. Raises Http404 unless it is empty or digits."""
    text = parameters.get(name, "")
    if text and not (text.isdecimal() and len(text) <= MAX_DIGIT_COUNT):
        raise Http404
    return int(text) if text else None
