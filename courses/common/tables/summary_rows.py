"""Rejects rows of totals, means and other summaries, which would be fitted as observations."""

import math
import re
import statistics
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise

from django.utils.translation import gettext as _

from courses.common.tables.columns import Column
from courses.common.tables.rows import Row, TableError

Statistic = Callable[[Sequence[float]], float]
LABELS: dict[Statistic, str] = {
    math.fsum: r"(grand |sub-? ?|column )?totals?|sums?|(genel |ara )?toplam|kokku|summa|รวม(ทั้งหมด|ทั้งสิ้น)?|ผลรวม|σ",
    statistics.fmean: r"(grand |overall )?(means?|averages?|avg)|ortalama|keskmine|(ค่า)?เฉลี่ย",
    statistics.median: r"median|medyan|ortanca|mediaan|มัธยฐาน",
    statistics.stdev: r"s\.?d|st(d|andard)?\.? ?dev(iation)?|std|standart sapma|standardhälve",
    min: r"min(imum)?",
    max: r"max(imum)?",
}
LABEL_PATTERNS = {
    statistic: re.compile(rf"(?:\w+ )?(?:{label})(?:[.:]|:? .*)?", re.IGNORECASE) for statistic, label in LABELS.items()
}
# With fewer observations than this, a value equals the sum of the others by coincidence too often.
MIN_ROW_COUNT_FOR_SUM = 5
# In a shorter table, a last row "Average" may be the only observation of an ordinary level.
MIN_ROW_COUNT_FOR_MEAN = 10


@dataclass(frozen=True)
class Label:
    statistic: Statistic
    is_unique: bool  # in its column
    is_exact: bool  # "Total", unlike "Total Recall"


def check_summary_rows(columns: Sequence[Column], rows: Sequence[Row], name: str) -> None:
    labels = _find_labels(columns)
    numeric_columns = [column for column in columns if column.is_mostly_numbers]
    observations = [index for index in range(len(rows)) if index not in labels]
    if subtotal_indices := _find_subtotals(numeric_columns, labels):
        raise _build_error(name, rows[subtotal_indices[0]])
    for index, label in sorted(labels.items()):
        if not label.is_unique or (observations and observations[0] < index < observations[-1]):
            continue
        is_explicit = label.is_exact and (
            label.statistic is math.fsum
            or (label.statistic is statistics.fmean and len(rows) >= MIN_ROW_COUNT_FOR_MEAN)
        )
        if is_explicit or (
            (label.is_exact or index == len(rows) - 1)
            and _matches_statistic(numeric_columns, index, observations, label.statistic)
        ):
            raise _build_error(name, rows[index])
    if _is_unlabelled_total(numeric_columns, len(rows) - 1):
        raise _build_error(name, rows[-1])


def _find_labels(columns: Sequence[Column]) -> dict[int, Label]:
    """By row index."""
    labels: dict[int, Label] = {}
    for column in columns:
        by_cell = {
            cell: Label(statistic, column.counts[cell] == 1, _is_exact_label(cell, statistic))
            for cell in column.text_values
            for statistic, pattern in LABEL_PATTERNS.items()
            if pattern.fullmatch(cell)
        }
        labels |= {index: by_cell[cell] for index, cell in enumerate(column.cells) if cell in by_cell}
    return labels


def _find_subtotals(columns: Sequence[Column], labels: dict[int, Label]) -> list[int]:
    """Rows that sum the rows since the previous label. A level such as "Total hip" does so only occasionally."""
    matches = {
        index: _matches_statistic(columns, index, range(previous_index + 1, index), math.fsum)
        for previous_index, index in pairwise([-1, *sorted(labels)])
        if labels[index].statistic is math.fsum
    }
    indices = [index for index, is_match in matches.items() if is_match]
    return indices if 2 * len(indices) > len(matches) else []


def _is_exact_label(cell: str, statistic: Statistic) -> bool:
    return bool(re.fullmatch(rf"(?:{LABELS[statistic]})(?:[.:]| ?\(.*\))?", cell, re.IGNORECASE))


def _is_unlabelled_total(columns: Sequence[Column], index: int) -> bool:
    """Sparse counts such as 0, 0, 1, 0, 1 do not qualify."""
    return _matches_statistic(columns, index, range(index), math.fsum) and any(
        sum(value > 0 for value in _get_values(column, range(index))) >= MIN_ROW_COUNT_FOR_SUM
        for column in columns
        if column.cells[index] in column.numbers
    )


def _matches_statistic(columns: Sequence[Column], index: int, indices: Sequence[int], statistic: Statistic) -> bool:
    """Whether each number in row `index` is `statistic` of its column over `indices`, to the digits written."""
    filled_columns = [column for column in columns if column.cells[index] in column.numbers]
    for column in filled_columns:
        values, [actual] = _get_values(column, indices), _get_values(column, [index])
        decimals = re.search(r"[.,](\d+)$", column.cells[index])
        tolerance = 0.501 * 10 ** -(len(decimals[1]) if decimals else 0)
        try:
            if len(values) < 2 or not math.isclose(statistic(values), actual, abs_tol=tolerance):
                return False
        except OverflowError:
            return False
    return bool(filled_columns)


def _get_values(column: Column, indices: Sequence[int]) -> list[float]:
    separator = "," if column.decimal_separators == {","} else "."
    candidates = (column.numbers.get(column.cells[index]) for index in indices)
    return [values.get(separator, min(values.values())) for values in candidates if values]


def _build_error(name: str, row: Row) -> TableError:
    message = _("This row holds totals, means or other summaries, which would count as an observation. Remove it.")
    return TableError(name, row.line, message)
