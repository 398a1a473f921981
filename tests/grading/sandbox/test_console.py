import pytest

from grading.sandbox import Job
from tests.support.sandbox import make_python_param, make_r_param


@pytest.mark.parametrize(
    ("language", "code", "output"),
    [
        make_python_param("1\n'two'", "'two'\n"),
        make_python_param("1;", ""),
        make_python_param("", ""),
        make_python_param("display(1, 2)\nprint('õ ไทย', end='')", "1\n2\nõ ไทย"),
        make_python_param("%matplotlib inline\nimport matplotlib.pyplot as plt\nplt.plot([1])", ""),
        make_python_param("import sys\nprint(1)\nprint(2, file=sys.stderr)\nprint(3)\nexit()\nprint(4)", "1\n2\n3\n"),
        make_python_param("if __name__ == '__main__': print('main')", "main\n"),
        make_python_param(
            "import numpy as np\nx = np.log(0)", "<your code>:2: RuntimeWarning: divide by zero encountered in log\n"
        ),
        make_r_param("1\nx <- 2\ninvisible(3)\n'õ'", '[1] 1\n[1] "õ"\n'),
        make_python_param("\ufeff!pip install numpy\n%config InlineBackend.figure_format = 'retina'\n(7\n% 4)", "3\n"),
        make_python_param(
            "import tempfile as t\nwith t.TemporaryFile() as a, t.NamedTemporaryFile(): print(a.write(b'a'))", "1\n"
        ),
        make_r_param("", ""),
        make_r_param("\ufeffdev.off()\nsuppressMessages(setwd('C:/Users/ada'))\n1", "[1] 1\n"),
        make_r_param("x <- log(-1)\r\nmessage('on')", "Warning message:\nIn log(-1) : NaNs produced\non\n"),
        make_r_param("{warning('a'); warning('b')}", "Warning messages:\n1: a\n2: b\n"),
        make_r_param("print.mine <- function(x) cat('mine')\nstructure(1, class = 'mine')", "mine"),
        make_r_param("c <- list <- paste <- function(...) stop('no')\nrm(list = 'c')\n1", "[1] 1\n"),
        make_r_param("install.packages('stats')\n1\nquit()\n2", "[1] 1\n"),
    ],
)
def test_output_reads_like_the_learners_console(sandbox, language, code, output):
    run = sandbox.run(Job(language, code))
    assert (run.ending, run.output) == ("finished", output)


@pytest.mark.parametrize(
    ("language", "code", "line", "detail"),
    [
        make_python_param("x = 1\n\nx / 0", 3, "ZeroDivisionError: division by zero"),
        make_python_param("x = 1\ny = (2", 2, "SyntaxError: '(' was never closed"),
        make_python_param("def f():\n    f()\nf()", 2, "RecursionError"),
        make_python_param("input()", 1, "EOFError"),
        make_python_param("raise SystemExit(2)", 1, "SystemExit: 2"),
        make_python_param("raise ValueError('a\\0b\\udc80')", 1, "ValueError: a␀b?"),
        make_python_param("import numpy.nothing", 1, "ModuleNotFoundError"),
        make_r_param("x <- 1\n\nx$a", 3, "$ operator is invalid for atomic vectors"),
        make_r_param("x <- 1\ny <- 2 3", 2, "unexpected numeric constant"),
        make_r_param("sink('kept')\nstop('mine')", 2, "mine"),
        make_r_param("stop(simpleCondition('odd'))", None, "odd"),
    ],
)
def test_an_error_names_its_line(sandbox, language, code, line, detail):
    run = sandbox.run(Job(language, code))
    assert (run.ending, run.line) == ("code-error", line)
    assert detail in run.detail
    assert run.output


@pytest.mark.needs("sandbox")
def test_a_traceback_shows_only_the_learners_lines(sandbox):
    output = sandbox.run(Job("python", "def column():\n    return t['nope']\n\ncolumn()", {"t": "a\n1\n"})).output
    assert [line.strip() for line in output.splitlines() if "File" in line] == [
        'File "<your code>", line 4, in <module>',
        'File "<your code>", line 2, in column',
    ]
    assert "return t['nope']" in output
    assert output.count("KeyError") == 1


@pytest.mark.parametrize(
    ("language", "code", "installed_package"),
    [
        make_python_param("import nosuch.thing", "statsmodels"),
        make_r_param("library(nosuch)", "stats"),
        make_r_param("nosuch::f()", "stats"),
    ],
)
def test_a_missing_package_has_its_own_ending(sandbox, language, code, installed_package):
    run = sandbox.run(Job(language, code))
    assert (run.ending, run.detail) == ("missing-package", "nosuch")
    assert installed_package in run.packages


def test_help_is_printed(sandbox, language):
    code, expected = {"python": ("help(abs)", "absolute value"), "r": ("?glm", "Generalized Linear Models")}[language]
    assert expected in sandbox.run(Job(language, code)).output


def test_what_came_before_an_error_is_kept(sandbox, language):
    run = sandbox.run(Job(language, "v = 3\nprint(77)\nnosuch", variables=["v", "never"]))
    assert run.ending == "code-error"
    assert "77" in run.output
    assert {name: value.values for name, value in run.values.items()} == {"v": (3.0,)}


def test_warm_up_leaves_no_state(sandbox, language):
    run = sandbox.run(Job(language, "", variables=["model", "estimate", "rehearsal", "np"]))
    assert (run.values, run.plots) == ({}, ())
    assert sandbox.run(Job(language, "rehearsal")).ending == "code-error"


def test_the_seed_determines_random_numbers(sandbox, language):
    code = {"python": "import numpy, random\nnumpy.random.rand(), random.random()", "r": "runif(2)"}[language]
    first, again, other = sandbox.run_together([Job(language, code, seed=seed) for seed in (2**40, 2**40, 5)])
    assert first.output == again.output != other.output


def test_a_table_is_a_data_frame_and_a_file(sandbox, language):
    code = {"python": "import pandas\nv = pandas.read_csv('t.csv')", "r": "v <- read.csv('t.csv')"}[language]
    run = sandbox.run(Job(language, code, {"t": "dose,my group\n1.5,None\n2,õ\n3,\n"}, ["t", "v"]))
    assert run.values["t"].columns == {"dose": (1.5, 2.0, 3.0), "my group": ("None", "õ", None)}
    assert run.values["v"].columns["dose"] == (1.5, 2.0, 3.0)


def test_a_table_larger_than_a_pipe_is_transferred_completely(sandbox, language):
    table = "x\n" + "1\n" * 100_000
    run = sandbox.run(Job(language, {"python": "v = t.x.sum()", "r": "v <- sum(t$x)"}[language], {"t": table}, ["v"]))
    assert run.values["v"].values == (100_000,)


@pytest.mark.needs("sandbox", "R")
@pytest.mark.parametrize(
    ("package", "code", "expected_output"),
    [
        ("tidyverse", "read_csv('crab.csv') %>% group_by(color) %>% summarise(n = n())", "A tibble: 4 × 2"),
        ("broom", "tidy(glm(sat ~ weight, poisson, crab))", "0.589"),
        ("MASS", "confint(glm(sat ~ weight, poisson, crab))", "0.4597"),
    ],
)
def test_installed_r_packages_work(sandbox, run_analysis, package, code, expected_output):
    if package not in sandbox.state(["r"])["r"].packages:
        pytest.skip(f"the R package {package} is not installed")
    assert expected_output in run_analysis("r", f"library({package})\n{code}").output
