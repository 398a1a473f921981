"""The derivers of each result class."""

from grading.quantities.derivation import Deriver
from grading.quantities.extended_models.categorical import MULTINOMIAL_DERIVERS, ORDINAL_DERIVERS
from grading.quantities.extended_models.mixed import MIXED_DERIVERS
from grading.quantities.extended_models.zero_counts import TWO_PART_DERIVERS
from grading.sources.extended_models.categorical import MultinomialExpressions, OrdinalExpressions
from grading.sources.extended_models.mixed import MixedExpressions
from grading.sources.extended_models.zero_counts import TwoPartExpressions

EXTENDED_DERIVERS: dict[type, dict[str, Deriver]] = {
    OrdinalExpressions: ORDINAL_DERIVERS,
    MultinomialExpressions: MULTINOMIAL_DERIVERS,
    TwoPartExpressions: TWO_PART_DERIVERS,
    MixedExpressions: MIXED_DERIVERS,
}
