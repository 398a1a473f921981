from pathlib import Path

import pytest

from grading.sandbox import Job
from tests.support.sandbox import PYTHON, R

DATA_DIRECTORY = Path(__file__).parents[2] / "oracle" / "data"
IMPORTS = (
    "import numpy as np, pandas as pd, statsmodels.api as sm, statsmodels.formula.api as smf, matplotlib.pyplot as plt"
)


@pytest.fixture(params=[PYTHON, R])
def language(request):
    return request.param


@pytest.fixture(scope="session")
def run_analysis(sandbox):
    """Run code that must finish, with the default imports and two tables, and return its variable `v`."""
    tables = {name: (DATA_DIRECTORY / f"{name}.csv").read_text() for name in ("crab", "challenger")}

    def run_code(language, code, **options):
        imports = IMPORTS if language == "python" else ""
        run = sandbox.run(Job(language, f"{imports}\n{code}", tables, ["v"], **options))
        assert run.ending == "finished", run.output
        return run

    return run_code
