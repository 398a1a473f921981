"""Uploaded notebooks, documents and scripts. A correct verdict requires the hidden data to have been read too."""

import subprocess
import sys
from dataclasses import replace

import pytest

from grading.core.answers import Answer
from grading.core.exercise_text import ExerciseText
from grading.feedback import get_feedback
from grading.grader import grade_answers
from grading.kinds.code import programs, run_code
from grading.notebooks.parser import parse_notebook
from grading.notebooks.rendering import render_cells
from grading.notebooks.starters import Starter, build_jupyter_starter, build_rmd_starter
from tests.support.notebooks import PYTHON_FIT, R_FIT, create_document, create_ipynb, create_markdown_cell
from tests.support.sandbox import PYTHON, R

pytestmark = pytest.mark.needs("sandbox")
needs_r = pytest.mark.needs("R")


@pytest.fixture
def grade_file(code_question, sandbox):
    def grade(filename, text):
        question = code_question("poisson")
        verdict = grade_answers(question, {"answer": Answer(text, filename=filename)}, sandbox=sandbox)
        return verdict, " ".join(get_feedback(verdict, question, ExerciseText()))

    return grade


PYTHON_CELLS = {
    "line magics": [
        "%matplotlib inline\n!pip install -q statsmodels \\\n  seaborn\n%load_ext autoreload\n!echo it's (here",
        "pip install pandas",
        "if True:\n    !ls\nfiles = !ls\npd.read_csv?\n%timeit 1 / 0",
        '%time x = 7\ny = (x\n% 4)\ntext = """\n%d\n!"""\nassert (y, text) == (3, "\\n%d\\n!")',
    ],
    "cell magics": [
        "%%bash\necho $HOME",
        "# Timed\n%%time\nx = 1",
        "%%capture\ny = x",
        "%%writefile helpers.py\nz = 3",
        "import helpers\n%run helpers.py\nassert z == helpers.z == 3 * y",
    ],
    "Colab": [
        "from google.colab import drive, files\ndrive.mount('/content/drive')\n%cd /content/drive/MyDrive",
        "import os\nassert 'crab.csv' in os.listdir('/content/drive/MyDrive')",
        "import io\nuploaded = files.upload()\ncrab = pd.read_csv(io.BytesIO(uploaded['crab.csv']))",
    ],
    "IPython": [
        "from IPython.display import display, Markdown\nimport matplotlib.pyplot as plt\nplt.plot([1])",
        "display(Markdown('**Hi**'), crab.head())\nget_ipython().run_line_magic('matplotlib', 'inline')",
    ],
    "paths": [
        "import os, numpy as np\nfrom pathlib import Path\nos.chdir('/Users/ada/stats')\nrow_count = len(crab)",
        "paths = ['data/crab.csv', '../data/Crab.csv', r'C:\\Users\\ada\\crab (1).csv', Path.home() / 'x/crab.csv']",
        "frames = [pd.read_csv(path) for path in [*paths, 'https://example.org/crab.csv?raw=true']]",
        "crab = pd.concat(frames).iloc[-row_count:]\nif not all(frame.equals(crab) for frame in frames): del crab",
        "assert len(np.genfromtxt('data/crab.csv', delimiter=',')) == len(Path('a/crab.csv').read_text().split())",
    ],
    "written files": [
        "import os\nos.makedirs('output', exist_ok=True)\ncrab.head(3).to_csv('output/crab.csv')",
        "crab.plot().figure.savefig('figures/crab.png')\nassert len(pd.read_csv('./output/crab.csv')) == 3",
        "crab = pd.read_csv('data/crab.csv')",
    ],
    "skipped and failing cells": [
        {"source": "1 / 0", "metadata": {"tags": ["raises-exception"]}},
        {"source": "del crab", "metadata": {"tags": ["skip-execution"]}},
        {"cell_type": "raw", "source": "del crab"},
    ],
    "a cell that fails only on the hidden data": ["assert crab.sat.sum() == 505 and crab.weight[0] == 3.05"],
}


@pytest.mark.parametrize("cells", PYTHON_CELLS.values(), ids=PYTHON_CELLS)
def test_python_notebook_is_correct(grade_file, cells):
    verdict, _ = grade_file("work.ipynb", create_ipynb("import pandas as pd", *cells, PYTHON_FIT))
    assert verdict.status == "correct", verdict.output


R_CHUNKS = {
    "chunk options": [
        ("r setup, include=FALSE", "knitr::opts_chunk$set(echo = TRUE)\nrun <- FALSE"),
        ('r a, fig.cap="a, eval=TRUE", eval=F', "stop('a')"),
        ("r eval = run", "not even R"),
        ("r", "#| label: b\n#| eval: false\nstop('b')"),
        ("r, eval=-1", "stop('c')\nx <- 1"),
        ("r, error=TRUE", "stop('d')\ny <- x"),
        ("bash", "rm -r data"),
        "stopifnot(y == 1)\nknitr::kable(head(crab))\nknitr::include_graphics('images/crab.png')",
    ],
    "default options": [
        "knitr::opts_chunk$set(eval = FALSE)",
        "stop('a')",
        ("r, eval=TRUE", "knitr::opts_chunk$set(eval = TRUE, error = TRUE)"),
        "stop('b')",
    ],
    "references": [
        ("r add, eval=FALSE", "x <- x + 1"),
        "x <- 0\n<<add>>",
        ("r, ref.label='add'", ""),
        "stopifnot(x == 2)",
    ],
    "installation": [
        "install.packages('absent')\nif (!require(pacman)) install.packages('pacman')\npacman::p_load(MASS)",
        "library(here)\nstopifnot(exists('glm.nb'))\ncrab <- read.csv(here('data', 'crab.csv'))",
    ],
    "paths": [
        "setwd(dirname(rstudioapi::getActiveDocumentContext()$path))\nrm(list = ls())\nlibrary(readr)",
        r"frames <- lapply(c('../data/crab.csv', 'C:\\Users\\ada\\Crab (1).csv', '~/x/crab.csv'), read.csv)",
        "frames <- c(frames, list(read.csv(url('https://example.org/crab.csv')), read_csv('data/crab.csv')))",
        "crab <- frames[[5]]\nfor (frame in frames) if (any(frame$sat != crab$sat)) crab <- NULL",
    ],
    "written files": [
        "dir.create('output')\nwrite.csv(head(crab), 'output/crab.csv')\nsaveRDS(1, 'output/one.rds')",
        "stopifnot(nrow(read.csv('output/crab.csv')) == 6, readRDS('output/one.rds') == 1)",
        "crab <- read.csv('data/crab.csv')",
    ],
}


@needs_r
@pytest.mark.parametrize("chunks", R_CHUNKS.values(), ids=R_CHUNKS)
def test_r_document_is_correct(grade_file, chunks):
    verdict, _ = grade_file("work.Rmd", "\ufeff" + create_document(*chunks, R_FIT).replace("\n", "\r\n"))
    assert verdict.status == "correct", verdict.output


@pytest.mark.parametrize(
    ("filename", "text"),
    [
        ("work.py", f"!pip install x\nimport pandas as pd\ncrab = pd.read_csv('data/crab.csv')\n{PYTHON_FIT}"),
        ("work.qmd", create_document(("python", "#| eval: false\n1 / 0"), ("python", PYTHON_FIT))),
        *(
            pytest.param(*case, marks=needs_r)
            for case in [
                ("work.r", f"crab <- read.csv('/home/ada/crab.csv')\n{R_FIT}"),
                ("work.ipynb", create_ipynb(R_FIT, language="R")),
                ("work.ipynb", create_ipynb("%load_ext rpy2.ipython", f"%%R\n{R_FIT}")),
                ("work.Rmd", create_document(R_FIT, "knitr::knit_exit()", "stop('a')")),
                (
                    "work.qmd",
                    create_document(
                        "stop('a')",
                        f"crab <- read.csv(params$file)\n{R_FIT}",
                        front_matter="execute:\n  error: true\nparams:\n  file: data/crab.csv",
                    ),
                ),
            ]
        ),
    ],
    ids=lambda value: value[:10],
)
def test_other_formats_are_correct(grade_file, filename, text):
    verdict, _ = grade_file(filename, text)
    assert verdict.status == "correct", verdict.output


def test_saved_outputs_and_pasted_values_earn_nothing(grade_file):
    fitted = {"source": PYTHON_FIT, "outputs": [{"output_type": "stream", "text": "saved"}], "execution_count": 2}
    verdict, _ = grade_file("work.ipynb", create_ipynb(fitted, "rate_ratio = 1.80273"))
    assert (verdict.score, verdict.diagnosis, verdict.output) == (0.75, "pasted-value", "")


@pytest.mark.parametrize(
    ("filename", "text", "expected_feedback", "expected_output"),
    [
        (
            "work.ipynb",
            create_ipynb(create_markdown_cell("# Crabs"), "x = 1", "y = 2\nprint(z)", PYTHON_FIT),
            "cell 3, counting text cells too, which begins “y = 2”",
            '"<cell 3>", line 2',
        ),
        ("work.py", "x = 1\nx +", "at line 2 of the file", "SyntaxError"),
        pytest.param(
            "work.Rmd",
            create_document("library(knitr)", ("r fit", "y <- 2\nprint(z)"), R_FIT),
            "chunk 2 (fit), at line 15 of the file",
            "line 15 of chunk 2",
            marks=needs_r,
        ),
    ],
    ids=["notebook", "script", "document"],
)
def test_error_names_its_cell(grade_file, filename, text, expected_feedback, expected_output):
    verdict, feedback = grade_file(filename, text)
    assert (verdict.status, verdict.diagnosis) == ("incorrect", "code-error")
    assert expected_feedback in feedback
    assert expected_output in verdict.output


def test_time_limit_applies_and_names_its_cell(sandbox, monkeypatch):
    monkeypatch.setattr(programs, "MIN_FILE_SECONDS", 0)
    text = create_ipynb("import time", "time.sleep(3)", "x = 1")
    result = run_code(sandbox, {}, "", text, filename="work.ipynb", time_limit=0.3)
    assert result.notice == "time-limit"
    assert "cell 2," in result.message


def test_each_cell_is_rendered_with_its_own_results(grade_file):
    plot = "import matplotlib.pyplot as plt\nfigure, axes = plt.subplots(figsize=(1, 1))"
    text = create_ipynb("print('a')", create_markdown_cell("Text"), plot, "axes.plot([1])\nfigure", "1 / 0", "2")
    verdict, _ = grade_file("work.ipynb", text)
    cells = list(render_cells(parse_notebook("work.ipynb", text), verdict.parts[0]))
    assert [(cell.output[:2], len(cell.plots), cell.has_run) for cell in cells] == [
        ("a\n", 0, True),
        ("", 0, False),
        ("", 1, True),
        ("", 1, True),
        ("Tr", 0, True),
        ("", 0, False),
    ]


@pytest.mark.parametrize("language", [PYTHON, R])
def test_mapped_paths_grant_no_access(sandbox, tmp_path, language):
    (tmp_path / "private.csv").write_text("secret")
    (tmp_path / "crab.csv").write_text("secret")
    template = {
        "python": [
            "print(open('{}/crab.csv').read())",
            "open('{}/new.csv', 'w')",
            "print(open('{}/private.csv').read())",
        ],
        "r": ["readLines('{}/crab.csv')", "writeLines('', '{}/new.csv')", "readLines('{}/private.csv')"],
    }[language]
    text = create_ipynb(*(code.format(tmp_path) for code in template), language=language)
    result = run_code(sandbox, {"crab": "supplied\n1\n"}, "", text, filename="work.ipynb")
    assert (result.notice, result.parameters["cell"]) == ("code-error", 3)
    assert "supplied" in result.output
    assert "secret" not in result.output
    assert not (tmp_path / "new.csv").exists()


@pytest.mark.parametrize(
    ("filename", "build_starter", "command", "solution"),
    [
        ("work.ipynb", build_jupyter_starter, [sys.executable], PYTHON_FIT),
        pytest.param("work.Rmd", build_rmd_starter, ["Rscript"], R_FIT, marks=needs_r),
    ],
    ids=["notebook", "document"],
)
def test_starter_runs_alone_and_reads_the_hidden_data(
    grade_file, code_question, tmp_path, filename, build_starter, command, solution
):
    question = code_question("poisson")
    language = "python" if filename.endswith("ipynb") else "r"
    starter = Starter("Crabs", "Fit.", question.parts[0].key.starters[language], question.tables, question.factors)
    assert grade_file(filename, build_starter(starter))[0].diagnosis == "only-starter"
    assert grade_file(filename, build_starter(replace(starter, code=solution)))[0].status == "correct"

    tables = {"plants": 'dose,y\n10,1\n2,\n"ş ""x"" \\",3\n'}
    factors = {"plants": {"dose": {"levels": ['ş "x" \\', "10", "2"], "ordered": False}}}
    code = {"python": "print(*plants.dose.cat.codes + 1)", "r": "cat(as.integer(plants$dose))"}[language]
    (tmp_path / "script").write_text(
        parse_notebook(filename, build_starter(Starter("", "", code, tables, factors))).code
    )
    assert subprocess.check_output([*command, "script"], cwd=tmp_path, text=True).strip() == "2 3 1"


@pytest.mark.parametrize("language", [PYTHON, R])
def test_starter_reads_the_supplied_table_whatever_its_name(sandbox, language):
    embedded = dict.fromkeys(["crab", "crab (1)", "while", "ada's"], "x\n0\n")
    supplied = {name: f"x\n{number}\n" for number, name in enumerate(embedded, start=1)}
    filename, build_starter, code = {
        "python": ("a.ipynb", build_jupyter_starter, "print(crab.x[0], crab__1_.x[0], data_while.x[0], ada_s.x[0])"),
        "r": ("a.Rmd", build_rmd_starter, "cat(crab$x, crab__1_$x, data_while$x, ada_s$x)"),
    }[language]
    result = run_code(sandbox, supplied, "", build_starter(Starter("", "", code, embedded, {})), filename=filename)
    assert result.output.strip() == "1 2 3 4"
