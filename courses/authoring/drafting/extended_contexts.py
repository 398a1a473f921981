"""The facts about multinomial, ordinal, two-part and mixed models that drafted exercises use."""

from collections.abc import Sequence

import glmkit
from courses.authoring.drafting.context import AnyContext, DraftContext, format_terms, join_items, quote_code
from glmkit.models.zero_counts.base import TwoPartModel
from grading.core.factors import get_factors


class MultinomialContext(DraftContext[glmkit.MultinomialModel]):
    """Effects compare the last category with the baseline."""

    @property
    def coefficient_prefix(self) -> str:
        return f"{self.model.categories[-1]}:" if len(self.model.categories) > 2 else ""

    @property
    def outcome(self) -> str:
        baseline, *_, last = self.model.categories
        return f"the category {quote_code(last)} against {quote_code(baseline)}"

    @property
    def family_description(self) -> str:
        return f"multinomial, with the baseline {quote_code(self.model.categories[0])}"


class OrdinalContext(DraftContext[glmkit.OrdinalModel]):
    @property
    def has_unordered_response(self) -> bool:
        """Whether the categories are text whose order neither the formula nor the table gives."""
        data, names = self.model.data, self.response.names()
        is_recoded = self.response.kind == "call" and len(self.response.operands) > 1
        return not is_recoded and names[0] not in get_factors(data) and data[names[0]].dtype.kind not in "biuf"

    @property
    def outcome(self) -> str:
        return f"a higher category of {quote_code(self.response.names()[0])}"

    @property
    def family_description(self) -> str:
        order = join_items([quote_code(category) for category in self.model.categories])
        return f"ordinal, in the order {order}, {quote_code(self.model.link)} link, with the signs of R's `polr`"


class TwoPartContext(DraftContext[TwoPartModel]):
    """Effects are those of the count part."""

    @property
    def is_hurdle(self) -> bool:
        return isinstance(self.model, glmkit.HurdleModel)

    @property
    def designs(self) -> list[glmkit.Design]:
        return [self.design, self.model.zero_design]

    @property
    def coefficient_prefix(self) -> str:
        return "count_"

    @property
    def outcome(self) -> str:
        return "the untruncated count part" if self.is_hurdle else "the count part"

    @property
    def family_description(self) -> str:
        distribution = "Poisson" if self.model.theta is None else "negative binomial"
        return f"{'hurdle' if self.is_hurdle else 'zero-inflated'} {distribution}, with a logistic zero part"

    def format_formula(self, term_labels: Sequence[str]) -> str:
        zero_design = self.model.zero_design
        return f"{super().format_formula(term_labels)} | {format_terms(zero_design, zero_design.term_labels)}"


class MixedContext(DraftContext[glmkit.MixedModel]):
    """Predictions have random effects of zero."""

    @property
    def is_linear(self) -> bool:
        """False even for a gaussian model, which has neither the t intervals nor the quantities of `lm()`."""
        return False

    @property
    def used_columns(self) -> list[str]:
        return list(dict.fromkeys([*super().used_columns, *self.model.predictors]))

    @property
    def outcome(self) -> str:
        return super().outcome + ("" if self.model.is_gaussian else " within one cluster")

    @property
    def family_description(self) -> str:
        return "linear mixed model, by REML" if self.model.is_gaussian else super().family_description

    def format_formula(self, term_labels: Sequence[str]) -> str:
        bars = dict.fromkeys(f"({design.effect.node.text})" for design in self.model.random_designs)
        return " + ".join([super().format_formula(term_labels), *bars])


CONTEXT_CLASSES: dict[type, type[AnyContext]] = {
    glmkit.Model: DraftContext,
    glmkit.MultinomialModel: MultinomialContext,
    glmkit.OrdinalModel: OrdinalContext,
    glmkit.ZeroInflatedModel: TwoPartContext,
    glmkit.HurdleModel: TwoPartContext,
    glmkit.MixedModel: MixedContext,
}


def create_context(model: glmkit.FittedModel, table: str) -> AnyContext:
    return CONTEXT_CLASSES[type(model)](model, table)
