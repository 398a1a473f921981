"""Detects infinite estimates by linear programming (Albert and Anderson, 1984).

They are infinite if some direction moves fitted means towards responses on the boundary (a 0 or 1, a zero count) and
changes no other mean.
"""

from dataclasses import dataclass

import numpy as np
lazy from scipy.optimize import linprog

from glmkit.fitting.likelihood import Likelihood
from glmkit.variables.values import Floats

EXTREME_MEAN = 1e-8
SOLVER_TOLERANCE = 1e-6
ROWS_PER_ROUND = 300


@dataclass(frozen=True)
class Separation:
    direction: Floats
    row_count: int


def depends_on_extreme_rows(likelihood: Likelihood, mu: Floats) -> bool:
    """Whether some estimate is determined only by rows whose fitted mean has reached the end of its range."""
    if not likelihood.family.is_discrete:
        return False
    is_extreme = (mu < EXTREME_MEAN) | (mu > likelihood.family.mean_range[1] - EXTREME_MEAN)
    if not is_extreme.any():
        return False
    ordinary = likelihood.matrix[~is_extreme]
    return int((np.linalg.svd(ordinary, compute_uv=False) > SOLVER_TOLERANCE).sum()) < ordinary.shape[1]


def find_separation(likelihood: Likelihood) -> Separation | None:
    family = likelihood.family
    if not family.is_discrete or family.link.name in ("identity", "sqrt"):
        return None
    # The direction of the linear predictor that raises each row's likelihood. A log link reaches probability 1 at 0.
    signs = ((likelihood.y == family.mean_range[1]) & (family.link.name != "log")) - 1.0 * (likelihood.y == 0)
    inequality_rows = likelihood.matrix[signs != 0] * signs[signs != 0, None]
    return find_unbounded_direction(inequality_rows, likelihood.matrix[signs == 0])


def find_unbounded_direction(inequality_rows: Floats, equalities: Floats) -> Separation | None:
    """A direction orthogonal to `equalities` that increases the most `inequality_rows` and decreases none."""
    equality_rows = np.asarray(np.linalg.qr(equalities, mode="r"))
    if not len(inequality_rows):
        return None
    direction = np.zeros(inequality_rows.shape[1])
    # One solution may leave rows on the hyperplane that another separates, so repeat for those until none is separated.
    while (is_unseparated := inequality_rows @ direction <= SOLVER_TOLERANCE).any():
        best = _find_best_direction(inequality_rows[is_unseparated].mean(axis=0), inequality_rows, equality_rows)
        if (inequality_rows[is_unseparated] @ best).max() <= 2 * SOLVER_TOLERANCE:
            break
        direction += best
    row_count = int((~is_unseparated).sum())
    return Separation(direction, row_count) if row_count else None


def _find_best_direction(objective: Floats, inequality_rows: Floats, equality_rows: Floats) -> Floats:
    """Constraint generation: few rows are binding, so solve for a sample and add the rows its solution violates."""

    rows = inequality_rows[:: 1 + len(inequality_rows) // ROWS_PER_ROUND]
    for _ in range(1 + len(inequality_rows)):
        best = linprog(
            -objective, -rows, np.zeros(len(rows)), equality_rows, np.zeros(len(equality_rows)), bounds=(-1, 1)
        ).x
        if best is None:
            break
        margins = inequality_rows @ best
        if margins.min() >= -SOLVER_TOLERANCE:
            return best
        rows = np.vstack([rows, inequality_rows[np.argsort(margins)[:ROWS_PER_ROUND]]])
    return np.zeros(len(objective))
