"""What an export leaves out or changes, and the report that lists it."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from django.db.models import TextChoices
from django.utils.translation import gettext_lazy as _


class Limitation(TextChoices):
    STAFF_ONLY = "staff-only", _("Left out: draft lessons and exam-only exercises.")
    CODE = "code", _("Left out: code answers, which need Fitmark’s sandbox.")
    FORMULA = "formula", _("Left out: formula answers, which need Fitmark to compare the models.")
    MATRIX = "matrix", _("Left out: matrix answers, since Canvas has no grid of numbers.")
    PATTERN = "pattern", _("Left out: answers that need a wildcard or a unit, which Canvas cannot match.")
    EXPLORER = "explorer", _("An interactive figure is replaced by its caption.")
    SPLIT = "split", _("Parts or blanks become separate questions, which may be drawn with different data.")
    SEPARATE_SCORES = "separate-scores", _("Each end of an interval, and each cell of a matrix, is marked separately.")
    CARRY_FORWARD = "carry-forward", _("A later part earns no marks for following from an earlier mistake.")
    EXACT_TEXT = "exact-text", _("A typed word must match exactly, including its accents and spaces.")
    IGNORED_CASE = "ignored-case", _("Upper and lower case are not told apart.")
    P_VALUE_BOUND = "p-value-bound", _("A very small p-value must be typed as a number, not as “<2e-16”.")
    PARTIAL_CREDIT = "partial-credit", _("Partial marks and penalties follow Canvas’s own rules.")
    MISTAKES = "mistakes", _("Canvas cannot match wrong answers, so they are listed in the feedback for any wrong one.")
    HINTS = "hints", _("Hints are left out, since Canvas has none.")
    LARGE_TABLE = "large-table", _("A data set is too large to print. Give learners the data, or show a summary.")
    LINKED_FILE = "linked-file", _("A question links to a file, which is not printed. Give learners the data.")


@dataclass
class ExportReport:
    question_count: int = 0
    slugs_by_limitation: dict[str, list[str]] = field(default_factory=dict)

    def add_limitations(self, slug: str, limitations: Iterable[Limitation]) -> None:
        for limitation in limitations:
            if slug not in (slugs := self.slugs_by_limitation.setdefault(limitation.value, [])):
                slugs.append(slug)

    def list_limitations(self) -> list[tuple[str, list[str]]]:
        """Each message, in the active language, with the slugs of the exercises that it applies to."""
        return [(str(entry.label), slugs) for entry in Limitation if (slugs := self.slugs_by_limitation.get(entry))]


class ExportError(Exception):
    """The export cannot be made. The message gives the cause and the fix."""
