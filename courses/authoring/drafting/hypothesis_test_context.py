"""The facts about a hypothesis test that drafted exercises use."""

import re
from dataclasses import dataclass

import pandas as pd

from glmkit.formula.syntax import Formula
from glmkit.hypothesis_tests import HypothesisTestResult


@dataclass(frozen=True)
class HypothesisTestContext:
    result: HypothesisTestResult
    formula: Formula
    frame: pd.DataFrame
    table: str
    weights: str | None

    @property
    def name(self) -> str:
        """Without the choice of method, which the drafted exercises leave open."""
        return re.sub(r"^Welch | \(not .*| with(out)? .*correction$", "", self.result.title)

    @property
    def response_columns(self) -> list[str]:
        return self.formula.response.names() if self.formula.response else []

    @property
    def right_columns(self) -> list[str]:
        return self.formula.right.names()

    @property
    def used_columns(self) -> list[str]:
        return list(dict.fromkeys([*self.response_columns, *self.right_columns, *filter(None, [self.weights])]))
