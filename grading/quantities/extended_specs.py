"""The YAML schema of the quantities of ordinal, multinomial, two-part and mixed models."""

from typing import Literal, Self

from pydantic import Field, model_validator

from grading.core.schema import Cell, Spec


class ProbabilitySpec(Spec):
    at: dict[str, Cell] = Field({}, description="The value of each predictor.")
    equal_to: Cell | None = Field(None, description="A category, or a count.")
    at_most: Cell | None = None
    at_least: Cell | None = None

    @property
    def relation(self) -> str:
        return self.require_one_of("equal_to", "at_most", "at_least")

    @model_validator(mode="after")
    def _validate_relation(self) -> Self:
        self.require_one_of("equal_to", "at_most", "at_least")
        return self


class RandomSpec(Spec):
    measure: Literal["variance", "sd", "covariance", "correlation", "icc", "effect", "coefficient"]
    group: str | None = Field(None, description='A grouping factor, or "Residual". Optional if there is only one.')
    term: str | None = Field(None, description="The coefficient that varies; by default the intercept.")
    other_term: str | None = Field(None, description="The second term of a covariance or correlation.")
    level: Cell | None = Field(None, description="The group whose effect or coefficient is asked for.")

    @model_validator(mode="after")
    def _validate_options(self) -> Self:
        if (self.level is not None) != (self.measure in ("effect", "coefficient")):
            raise ValueError('The measures effect and coefficient need "level", and no other measure takes it.')
        if self.other_term and self.measure not in ("covariance", "correlation"):
            raise ValueError(f'"other_term" goes with covariance or correlation, not with {self.measure}.')
        if self.term and self.measure == "icc":
            raise ValueError('"term" does not go with icc.')
        return self
