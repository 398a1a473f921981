"""Descriptions of mistakes, such as "41% gave the log-odds"."""

from typing import NamedTuple

from django.utils.html import escape
from django.utils.safestring import SafeString
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from courses.common.formatting import percent
from grading import markup
from grading.core.exercise_text import ExerciseText
from grading.core.languages import get_language
from grading.feedback import get_diagnosis_label

WRONG_OPTION = "wrong-option"
MISSED_OPTION = "missed-option"

MISTAKE_MESSAGES = {
    "not-exponentiated": _("%(share)s did not exponentiate"),
    "wrong-coefficient": _("%(share)s used the wrong coefficient"),
    "inverted": _("%(share)s gave the reciprocal"),
    "percent-change": _("%(share)s gave the percent change"),
    "wrong-level": _("%(share)s used the wrong confidence level"),
    "log-odds": _("%(share)s gave the log-odds"),
    "odds": _("%(share)s gave the odds"),
    "complement": _("%(share)s gave the probability of the other outcome"),
    "wrong-sign": _("%(share)s had the sign wrong"),
    "wrong-column": _("%(share)s read the wrong column of the summary"),
    "wrong-base": _("%(share)s used powers of 10"),
    "exponentiated": _("%(share)s exponentiated where the link scale was wanted"),
    "link-scale": _("%(share)s left the answer on the link scale"),
    "response-scale": _("%(share)s gave the mean for the linear predictor"),
    "wrong-inverse-link": _("%(share)s undid a different link"),
    "term-left-out": _("%(share)s left a term out of the sum"),
    "upside-down": _("%(share)s divided the wrong way round"),
    "rounded-early": _("%(share)s rounded too early"),
    "other-coding": _("%(share)s coded the model in another way"),
    "wrong-reference": _("%(share)s took the wrong reference level"),
    "factor-as-number": _("%(share)s treated a factor as a number"),
    "missing-term": _("%(share)s left out a term"),
    "extra-term": _("%(share)s added a term"),
    "wrong-response": _("%(share)s modelled the wrong response"),
    "wrong-family": _("%(share)s fitted the wrong family"),
    "wrong-link": _("%(share)s used the wrong link"),
    "transposed": _("%(share)s transposed the matrix"),
    "pasted-value": _("%(share)s typed a value in and did not compute it"),
    "missing-variable": _("%(share)s did not define a variable that was asked for"),
    "code-error": _("%(share)s had an error in their code"),
    "unanswered": _("%(share)s left a part blank"),
}
OPTION_MESSAGES = {
    WRONG_OPTION: _("%(share)s chose “%(option)s”"),
    MISSED_OPTION: _("%(share)s did not choose “%(option)s”"),
}


class MistakeKey(NamedTuple):
    diagnosis: str
    option: str = ""  # the path of the option's text


def describe_mistake(mistake_key: MistakeKey, fraction: float, values: markup.Values, text: ExerciseText) -> SafeString:
    """`text` is that of the part."""
    if mistake_key.option in text:
        option = markup.render_inline(text[mistake_key.option], values, get_language())
        return SafeString(
            escape(OPTION_MESSAGES[mistake_key.diagnosis]) % {"share": percent(fraction), "option": option}
        )
    message = str(MISTAKE_MESSAGES.get(mistake_key.diagnosis, gettext("%(share)s · %(mistake)s")))
    return escape(message % {"share": percent(fraction), "mistake": get_diagnosis_label(mistake_key.diagnosis)})
