"""The registry of probes. Each generator takes a `ModelContext` and yields the probes that apply to its model."""

from benchmarks.audit.probes import (
    coefficients,
    counts_and_pairs,
    introductory,
    linear,
    measures,
    objects,
    predictions,
    rows,
    scripts,
)

PROBE_GENERATORS = [
    coefficients.generate_summary_probes,
    coefficients.generate_effect_probes,
    coefficients.generate_interval_probes,
    coefficients.generate_contrast_probes,
    predictions.generate_prediction_probes,
    predictions.generate_curve_probes,
    predictions.generate_frame_probes,
    measures.generate_measure_probes,
    measures.generate_count_probes,
    measures.generate_comparison_probes,
    rows.generate_row_probes,
    rows.generate_column_probes,
    introductory.generate_test_probes,
    counts_and_pairs.generate_probes,
    scripts.generate_probes,
    linear.generate_measure_probes,
    linear.generate_prediction_probes,
    linear.generate_diagnostic_probes,
    linear.generate_anova_probes,
    objects.generate_model_probes,
    objects.generate_coefficient_vector_probes,
    objects.generate_design_probes,
    objects.generate_plot_probes,
]
