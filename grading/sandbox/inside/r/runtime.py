"""Loads R and its default packages, and runs a job's R code through the R files in this directory."""

import base64
import os
from pathlib import Path
from typing import Any

from ..cells import run_cells
from ..read_access import list_prefix_paths
from ..runtime import (
    MAX_CELLS,
    MAX_DESIGN_CELLS,
    MAX_FIT_ROWS,
    MAX_TEXT_LENGTH,
    TABLE_PATH_PATTERN,
    Json,
    Runtime,
    get_max_plot_count,
    is_script,
    warm_up,
)
from .embedding import EvaluationError, Interpreter

SOURCE_DIRECTORY = Path(__file__).resolve().parent

R_TYPES = {bool: "logical", int: "double", float: "double", str: "character"}
ENVIRONMENT = {
    # These packages would start threads, which do not survive a fork.
    "CLI_NO_THREAD": "1",
    "VROOM_THREADS": "1",
    # With a larger initial heap, most runs finish before a garbage collection touches, and so copies, every page.
    "R_NSIZE": "2600k",
    "R_VSIZE": "96M",
}

FIT_CODE = """
model <- glm(y ~ x + group, family = poisson, data = rehearsal)
model <- glm(y ~ x, family = binomial, data = rehearsal)
summary(model)
exp(confint.default(model))
estimate <- predict(model, data.frame(x = 1), type = "response")
"""
BASE_PLOT_CODE = """
plot(y ~ x, rehearsal, main = "Rehearsal")
curve(x / 15, add = TRUE)
"""
GGPLOT_CODE = """
with(asNamespace("ggplot2"), {
  ggplot(rehearsal, aes(x, y)) + geom_point() + geom_line(aes(y = x / 15)) + labs(x = "x") + theme_bw()
})
"""
# Run once in the server, for the functions that R reads from disk on first use.
PRELOAD_CODE = """
anova(model, test = "Chisq")
summary(lm(y ~ x, rehearsal))
head(rehearsal)
for (i in 1:2) estimate <- data.frame(i, model.matrix(model))
"""


class RRuntime(Runtime):
    def __init__(self) -> None:
        os.environ |= ENVIRONMENT
        self._interpreter = Interpreter()
        self._driver = self._interpreter.load(SOURCE_DIRECTORY / "driver.R")
        info = self._call("start", str(SOURCE_DIRECTORY), str(MAX_CELLS), str(MAX_TEXT_LENGTH))
        self._call("set_fit_limits", str(MAX_DESIGN_CELLS), str(MAX_FIT_ROWS))
        self.version = info["version"]
        self.packages = info["packages"]
        home_parent = Path(os.environ["R_HOME"]).parent
        self.readable = info["readable"] + (list_prefix_paths(home_parent.parent) if home_parent.name == "lib" else [])
        self.warm_up_scripts = {
            "fit": FIT_CODE,
            "plot": BASE_PLOT_CODE + (GGPLOT_CODE if "ggplot2" in self.packages else ""),
        }

    def prepare(self, job: Json) -> None:
        self._interpreter.set_temp_directory(str(Path.cwd()))
        self._call("prepare", str(job["seed"]), str(job["draw_plots"]), str(get_max_plot_count(job)))
        for name, text in job["tables"].items():
            factors = job.get("factors", {}).get(name, {})
            text_columns = [column for column, factor in factors.items() if str in map(type, factor["levels"])]
            self._call("load_table", name, text, *text_columns)
            for column, factor in factors.items():
                levels = [str(level).upper() if isinstance(level, bool) else str(level) for level in factor["levels"]]
                self._call("convert_to_factor", name, column, str(factor["ordered"]), *levels)
        for name, value in job.get("parameters", {}).items():
            self._call("set_parameter", name, R_TYPES[type(value)], str(value))

    def run(self, job: Json) -> Json:
        try:
            if is_script(job):
                response = self._call("run_script", job["code"], str(job["exports_all"]), *job["variables"])
            else:
                ending = self._run_cells(job) if job.get("cells") else self._call("execute_code", job["code"])
                ending.pop("exits", None)
                response = ending | self._call("collect_results", *job["variables"])
        except EvaluationError:
            return self._call("handle_fatal_error")
        for plot in response["plots"]:
            plot["png"] = base64.b64encode(plot["png"]).decode() if plot["png"] else None
        return response

    def _run_cells(self, job: Json) -> Json:
        def execute_cell(cell: Json) -> Json:
            code = "\n" * (cell["first_line"] - 1) + cell["code"]
            options = (cell["options"].get(name, "") for name in ("eval", "error"))
            return self._call("run_cell", cell["name"], code, *options)

        self._call("prepare_cells", TABLE_PATH_PATTERN)
        return run_cells(job, execute_cell, lambda: int(self._call("count_plots")))

    def _call(self, *name_and_arguments: str) -> Any:
        return self._interpreter.call(self._driver, list(name_and_arguments))


def load() -> RRuntime:
    runtime = RRuntime()
    # R compiles a function on its second call. The server renders no image, because text layout starts threads.
    for code in [FIT_CODE + PRELOAD_CODE, runtime.warm_up_scripts["plot"]] * 3:
        # R never returns its peak memory to the system.
        warm_up(runtime, "gc(full = FALSE)" + code, draw_plots=False)
    runtime._call("prepare_for_fork")
    return runtime
