"""Loads the statistics libraries, and runs a job's Python."""

import importlib.util
import io
import os
import platform
import random
import sys
import types
import zoneinfo
from pathlib import Path

# Each start creates a new configuration directory, and scanning the system fonts into it would take seconds.
os.environ |= {"MPLBACKEND": f"module://{__package__}.backend", "MPL_IGNORE_SYSTEM_FONTS": "1"}

import numpy as np
import pandas as pd

from ..cells import run_cells
from ..runtime import Json, Runtime, get_max_plot_count, is_script, warm_up
from . import backend, console
from .libraries import preload_libraries
from .notebook_modules import install_notebook_modules
from .paths import install_path_mapping
from .scripts import run_script
from .values import serialize_value

KNOWN_PACKAGES = "formulaic matplotlib numpy pandas patsy plotnine polars scipy seaborn sklearn statsmodels sympy"

FIT_CODE = """
import numpy as np, pandas as pd, statsmodels.api as sm, statsmodels.formula.api as smf
model = smf.glm("y ~ x + C(group)", data=rehearsal, family=sm.families.Poisson()).fit()
model = smf.glm("y ~ x", data=rehearsal, family=sm.families.Binomial()).fit()
print(model.summary(), np.exp(model.conf_int()), np.exp(model.params["x"]))
estimate = model.predict(pd.DataFrame({"x": [1.0]}))
"""
PLOT_CODE = """
import matplotlib.pyplot as plt
plt.scatter(rehearsal.x, rehearsal.y, label="data")
plt.plot(rehearsal.x, rehearsal.x / 15)
plt.xlabel("x")
plt.legend()
"""
# Run once in the server, for the modules that these import on first use.
PRELOAD_CODE = """
import scipy.optimize, scipy.special, scipy.stats
smf.logit("y ~ x", rehearsal).fit().summary()
smf.ols("y ~ x", rehearsal).fit().get_prediction().summary_frame().describe()
rehearsal.plot.scatter("x", "y", ax=plt.gca())
"""


def read_table(text: str, factors: Json) -> pd.DataFrame:
    """A factor gets the listed levels that occur, and then any other values, such as the ids of resampled clusters."""
    types = {name: "str" for name, factor in factors.items() if str in map(type, factor["levels"])}
    # By default, pandas would read a level called "None" as a missing value.
    table = pd.read_csv(io.StringIO(text), dtype=types or None, keep_default_na=False, na_values=["", "NA"])
    for name in factors.keys() & set(table.columns):
        listed, values = factors[name]["levels"], set(table[name].dropna())
        levels = [level for level in listed if level in values] + sorted(values.difference(listed))
        table[name] = pd.Categorical(table[name].astype(object), levels, ordered=factors[name]["ordered"])
    return table


class PythonRuntime(Runtime):
    version = platform.python_version()
    packages = tuple(name for name in KNOWN_PACKAGES.split() if importlib.util.find_spec(name))
    readable = zoneinfo.TZPATH  # plotnine loads a time zone when it is imported
    warm_up_scripts = {"fit": FIT_CODE, "plot": PLOT_CODE}

    def prepare(self, job: Json) -> None:
        preload_libraries(source.get("code", "") for source in job.get("cells") or [job])
        random.seed(job["seed"])
        np.random.seed(job["seed"])
        backend.collector.reset(draw=job["draw_plots"], max_count=get_max_plot_count(job))
        sys.modules["__main__"] = main = types.ModuleType("__main__")
        self._namespace = vars(main)
        self._namespace["display"] = console.display
        for name, text in job["tables"].items():
            self._namespace[name] = read_table(text, job.get("factors", {}).get(name, {}))

    def run(self, job: Json) -> Json:
        if is_script(job):
            return run_script(job, self._namespace)
        ending = self._run_cells(job) if job.get("cells") else console.execute_code(job["code"], self._namespace)
        defined = [name for name in job["variables"] if name in self._namespace]
        values = {name: serialize_value(self._namespace[name]) for name in defined}
        return ending | {"values": values, "plots": backend.collector.plots}

    def _run_cells(self, job: Json) -> Json:
        self._namespace["__file__"] = str(Path("submission.py").absolute())
        install_path_mapping(job["tables"])
        install_notebook_modules(job["code"], self._namespace, job["tables"])
        return run_cells(
            job, lambda cell: console.execute_cell(cell, self._namespace), lambda: len(backend.collector.plots)
        )


def load() -> PythonRuntime:
    console.install_console()
    pd.set_option("display.max_columns", 20, "display.width", 100)
    runtime = PythonRuntime()
    warm_up(runtime, FIT_CODE + PLOT_CODE + PRELOAD_CODE)
    backend.install_patches()
    # The interpreter specialises code that has run several times, and would otherwise rewrite it in every child.
    for _ in range(5):
        warm_up(runtime, FIT_CODE)
    # Free the warm-up's objects here; otherwise every child would free them, copying their pages.
    runtime.prepare({"seed": 0, "draw_plots": False, "tables": {}})
    backend.clear_font_cache()
    return runtime
