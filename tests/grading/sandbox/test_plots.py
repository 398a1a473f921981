import io

import pytest
from PIL import Image

from grading.sandbox import Series
from tests.support.sandbox import make_python_param, make_r_param

DATA = {
    "python": "d = pd.DataFrame(dict(x=[1, 10, 100], y=[3, 5, 4]))",
    "r": "d <- data.frame(x = 10^(0:2), y = c(3, 5, 4))",
}
GGPLOT = "library(ggplot2)\nggplot(d, aes(x, y))"
SERIES = Series(x=(1, 10, 100), y=(3, 5, 4))


@pytest.fixture
def run_plot_code(run_analysis, sandbox, language):
    def plot(code, **options):
        if "ggplot2" in code and "ggplot2" not in sandbox.state(["r"])["r"].packages:
            pytest.skip("ggplot2 is not installed")
        return run_analysis(language, f"{DATA[language]}\n{code}", **options).plots

    return plot


@pytest.mark.parametrize("draw", [True, False])
@pytest.mark.parametrize(
    ("language", "code"),
    [
        make_python_param("plt.scatter(d.x, d.y); plt.plot(d.x, d.y); plt.show()"),
        make_python_param("plt.semilogx(d.x, d.y, 'o-'); plt.savefig('mine.png'); plt.close()"),
        make_python_param("d.plot('x', 'y', ax=d.plot.scatter('x', 'y'))"),
        make_r_param("plot(y ~ x, d); lines(d$x, d$y)"),
        make_r_param("png('mine.png'); plot(d, type = 'b', log = 'x'); dev.off()"),
        make_r_param(f"{GGPLOT} + geom_point() + geom_line() + scale_x_log10()"),
    ],
)
def test_points_and_lines_are_returned_in_data_coordinates(run_plot_code, code, draw):
    (figure,) = run_plot_code(code, draw_plots=draw)
    assert (figure.points, figure.lines) == ((SERIES,), (SERIES,))
    if draw:
        assert len(Image.open(io.BytesIO(figure.png)).convert("L").getcolors()) > 2
    else:
        assert figure.png is None


@pytest.mark.parametrize(
    ("language", "code"),
    [
        make_python_param("plt.plot(d.x, d.y, 'o'); plt.axline((0, 1), slope=2)"),
        make_r_param("plot(d); curve(1 + 2 * x, add = TRUE)"),
        make_r_param("plot(d); abline(lm(I(1 + 2 * x) ~ x, d))"),
        make_r_param(f"{GGPLOT} + geom_jitter() + stat_function(fun = function(x) 1 + 2 * x)"),
        make_r_param(f"{GGPLOT} + geom_point() + geom_smooth(aes(y = 1 + 2 * x), method = 'glm')"),
        make_r_param(f"{GGPLOT} + geom_count() + geom_abline(intercept = 1, slope = 2)"),
    ],
)
def test_a_computed_line_is_returned_as_drawn(run_plot_code, code):
    (figure,) = run_plot_code(code, draw_plots=False)
    ((points,), (line,)) = figure.points, figure.lines
    assert sorted(points.y) == pytest.approx([3, 4, 5], abs=0.5)
    assert line.y == pytest.approx([1 + 2 * x for x in line.x])
    assert len(set(line.x)) >= 2


@pytest.mark.parametrize(
    ("language", "code"),
    [
        make_python_param("plt.plot([1], 'o'); plt.show()\nfor axes in plt.subplots(2)[1]: axes.plot([2], 'o')"),
        make_r_param("plot(1); par(mfrow = 1:2); plot(2); plot(2)"),
    ],
)
def test_each_page_is_a_plot_with_all_its_panels(run_plot_code, code):
    first, second = run_plot_code(code)
    assert [[series.y for series in page.points] for page in (first, second)] == [[(1,)], [(2,), (2,)]]
    assert first.png != second.png


def test_only_the_first_eight_plots_are_kept(run_plot_code, language):
    code = {"python": "for i in range(10): plt.figure(); plt.plot([i], 'o')", "r": "for (i in 0:9) plot(i)"}[language]
    assert [figure.points[0].y[0] for figure in run_plot_code(code, draw_plots=False)] == list(range(8))


@pytest.mark.needs("sandbox")
@pytest.mark.parametrize(
    "code",
    [
        "import matplotlib; matplotlib.use('Agg')\nplt.plot([1, 2]); plt.show(); plt.close(); plt.plot([3, 4])",
        "plt.switch_backend('TkAgg')\nplt.plot([1, 2]); plt.show(); plt.clf(); plt.plot([3, 4])",
        "plt.plot([1, 2]); plt.savefig('a.png'); plt.clf(); plt.plot([0, 0]); plt.clf(); plt.plot([3, 4])",
    ],
)
def test_a_scripts_own_backend_or_clearing_loses_no_plot(run_analysis, code):
    plots = run_analysis("python", code).plots
    assert [line.y for plot in plots for line in plot.lines] == [(1, 2), (3, 4)]
    assert all(plot.png for plot in plots)


@pytest.mark.parametrize(("language", "code"), [make_r_param("plot(d); ggplot2::ggsave('mine.png')")])
def test_no_warm_up_plot_is_used_as_the_last_plot(run_plot_code, code):
    assert [points for figure in run_plot_code(code, draw_plots=False) for points in figure.points] == [SERIES]
