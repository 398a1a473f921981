"""Messages for number parse errors."""

from django.utils.translation import gettext_lazy as _

from grading.core.diagnoses import Diagnosis

_LABEL = _("Unreadable number")

DIAGNOSES = {
    code: Diagnosis(_LABEL, message)
    for code, message in {
        "not-a-number": _("There is no number in this answer. Write it in digits."),
        "too-long": _("This answer is too long. Keep it within %(limit)s characters."),
        "too-many-steps": _("This calculation has more than %(limit)s numbers and signs. Work some of it out first."),
        "too-deep": _("Brackets, signs and powers may be nested at most %(limit)s deep."),
        "exponent-too-large": _("The power of ten must lie between −%(limit)s and %(limit)s."),
        "too-large": _("This works out to a number that is too large to handle."),
        "division-by-zero": _("This divides by zero."),
        "undefined": _(
            "This has no value. Look for a logarithm or a root of a negative number, or a logarithm of zero."
        ),
        "ambiguous-comma": _("“%(typed)s” could mean %(decimal)s or %(whole)s. Write the one that you mean."),
        "unclear-separators": _("The dots and commas in “%(typed)s” do not make one number."),
        "several-numbers": _("Give one number only."),
        "missing-operator": _("A sign is missing before “%(text)s”. Write * to multiply, or give one number only."),
        "unexpected-text": _("“%(text)s” cannot be read here. Give a number, or arithmetic on numbers."),
        "unknown-name": _(
            "“%(name)s” is not known here. Use numbers, e, and functions such as exp, log, sqrt and plogis."
        ),
        "needs-brackets": _("Put brackets around the value after %(name)s."),
        "one-argument": _("The function %(name)s takes one value here."),
        "two-arguments": _("The function %(name)s takes two values, with a comma and a space between them."),
        "wrong-arguments": _("Write this function as %(signature)s, with a comma and a space between the values."),
        "unfinished": _("The calculation stops short: a number is missing at the end."),
        "unclosed-bracket": _("A bracket is opened and never closed."),
        "no-arithmetic": _("Work this one out yourself, and give the result as a plain number."),
        "not-two-numbers": _("Give exactly two numbers: the lower end, a semicolon, and the upper end."),
        "ambiguous-interval": _("It is not clear where the first number ends. Put a semicolon between the two."),
    }.items()
}
