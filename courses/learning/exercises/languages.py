"""Programming languages that the sandbox cannot run, with the reason and remediation."""

from dataclasses import dataclass

from django.core.cache import caches

from courses.jobs.reports import get_reported_sandbox_state
from grading.kinds.code.programs import LANGUAGE_LABELS


@dataclass(frozen=True)
class MissingLanguage:
    label: str
    reason: str
    remediation: str


def get_missing_languages() -> list[MissingLanguage]:
    states = caches["local"].get_or_set("sandbox-state", get_reported_sandbox_state, timeout=5) or {}
    return [
        MissingLanguage(LANGUAGE_LABELS[language], state["reason"], state["mend"])
        for language, state in states.items()
        if state["cause"]
    ]
