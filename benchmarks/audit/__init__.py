"""An audit of grades against answers that R and statsmodels compute. See docs/benchmarks.md.

To extend it, add a data set to `datasets.DATASETS`, a model type to `model_types.MODEL_TYPES`, or a function that
yields `Probe` objects to `probes.PROBE_GENERATORS`.
"""
