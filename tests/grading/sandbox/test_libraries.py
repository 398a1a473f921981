"""seaborn, plotnine and scikit-learn in the sandbox."""

import numpy as np
import pytest
from scipy.special import expit

pytestmark = pytest.mark.needs("sandbox")

DATA = "d = pd.DataFrame(dict(x=[1, 10, 100], y=[3, 5, 4]))\n"
PLOTNINE = "from plotnine import *\np = ggplot(d, aes('x', 'y')) + geom_point() + geom_line()\n"


@pytest.mark.parametrize(
    "code",
    [
        "import seaborn as sns\nsns.scatterplot(d, x='x', y='y'); sns.lineplot(d, x='x', y='y')",
        "import seaborn.objects as so\nso.Plot(d, 'x', 'y').add(so.Dot()).add(so.Line())",
        PLOTNINE + "(p + scale_x_log10()).show()",
        PLOTNINE + "p.save('plot.png', verbose=False)",
    ],
)
def test_plot_is_read_in_data_coordinates(run_analysis, code):
    [plot] = run_analysis("python", DATA + code).plots
    [points], [line] = plot.points, plot.lines
    assert [*points.x, *points.y, *line.x, *line.y] == pytest.approx([1, 10, 100, 3, 5, 4] * 2)
    assert plot.png


def test_logistic_regplot_finishes_within_time_limit(run_analysis):
    code = "import seaborn as sns\nsns.regplot(challenger, x='temperature', y='failure', logistic=True)"
    [line] = run_analysis("python", code).plots[0].lines
    # The coefficients are R's.
    assert line.y == pytest.approx(expit(15.0429 - 0.232163 * np.array(line.x)), abs=1e-4)


def test_scikit_learn_fits_without_warnings(run_analysis):
    code = """from sklearn.linear_model import PoissonRegressor
from sklearn.model_selection import cross_val_score
cross_val_score(PoissonRegressor(), crab[["weight"]], crab.sat, cv=2)
v = PoissonRegressor(alpha=0).fit(crab[["weight"]], crab.sat).coef_"""
    run = run_analysis("python", code)
    assert run.values["v"].values == pytest.approx([0.589304], rel=1e-3)
    assert run.output == ""


def test_libraries_are_not_loaded_for_other_jobs(run_analysis):
    code = "import sys\nv = sum(name in sys.modules for name in ('seaborn', 'plotnine', 'sklearn'))"
    assert run_analysis("python", code).values["v"].values == (0,)
