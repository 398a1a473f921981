"""A persistent pythonwhat server that reads and writes JSON lines. code_peers.py runs it in the peer's environment.

Libraries are imported once. For each submission, pythonwhat forks one process for the model solution and one for the
submission, and compares their values. It grades a curve by its array. The figure is saved as a PNG, because Fitmark
also renders one.
"""

import json
import sys

import matplotlib.pyplot  # noqa: F401
import statsmodels.api
import statsmodels.formula.api  # noqa: F401
from pythonwhat.local import WorkerProcess, run_exercise
from pythonwhat.test_exercise import test_exercise

ALLCLOSE_TEMPLATE = "has_equal_value({}func=lambda a, b: __import__('numpy').allclose(a, b, rtol=1e-3))"
MODEL_TEST = "Ex().check_object('model')." + ALLCLOSE_TEMPLATE.format("expr_code='list(model.params)', ")
TESTS = {
    "challenger/fit": f"{MODEL_TEST}\nEx().check_object('p_29').{ALLCLOSE_TEMPLATE.format('')}",
    "challenger/curve": MODEL_TEST
    + "\nEx().check_object('curve')."
    + ALLCLOSE_TEMPLATE.format("expr_code='curve[[0, -1]]', "),
}
SAVE_FIGURE = "\nimport io\nplt.savefig(io.BytesIO(), format='png')\n"


def grade_answer(exercise: str, answer: str, solution: str, setup: str) -> bool:
    code = answer + SAVE_FIGURE if exercise == "challenger/curve" else answer
    solution_process, process, output, error = run_exercise(setup, solution, code)
    verdict = test_exercise(
        TESTS[exercise], code, solution, setup, process, solution_process, output, "NormalExercise", error
    )
    return bool(verdict["correct"])


if __name__ == "__main__":
    for line in sys.stdin:
        is_correct = grade_answer(**json.loads(line))
        print(json.dumps({"status": "correct" if is_correct else "incorrect"}), flush=True)
        WorkerProcess.kill_all()
