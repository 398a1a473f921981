"""The diagnoses of code that name a method, which an instructor may accept for everybody."""

from grading.core.diagnoses import get_authored_id
from grading.quantities import diagnoses as mistakes

# A parameter of a check's verdict: the result is pasted, or it has a second mistake that the diagnosis omits.
UNCONFIRMED_METHOD = "is_unconfirmed"
# These name a choice that the code made. The other diagnoses of code also match empty or arbitrary results.
_METHOD_DIAGNOSES = frozenset(
    {"wrong-link", "wrong-family", "wrong-reference", "other-coding", "factor-as-number", "scale-ignores-trials"}
    | {"extra-column", "wrong-order", "curve-range", "curve-too-coarse", "curve-unsorted"}
)


def is_method_diagnosis(diagnosis: str | None) -> bool:
    is_known = diagnosis in _METHOD_DIAGNOSES or diagnosis in mistakes.DIAGNOSES or bool(get_authored_id(diagnosis))
    return is_known and diagnosis != "too-few-digits"
