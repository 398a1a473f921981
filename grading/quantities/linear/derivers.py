"""This package's entries in the registry of quantities."""

from grading.quantities.derivation import Deriver
from grading.quantities.linear import diagnostics, measures, tukey, variance_tables

DERIVERS: dict[str, Deriver] = {
    **{f"measure {name}": measures.derive_linear_measure for name in measures.MEASURE_NAMES},
    "measure bic": measures.derive_bic,
    "anova": variance_tables.derive_anova_cell,
    "tukey": tukey.derive_tukey,
    "vif": diagnostics.derive_vif,
}
