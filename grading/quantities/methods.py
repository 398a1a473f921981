"""Standard methods that give different values for one quantity, such as `anova()` and `drop1()`.

A deriver builds one `Derivation` for each method and passes them to `combine_methods`. A new method also needs its name
in `spec.METHODS_BY_QUANTITY`.
"""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from grading.core.schema import SpecError
from grading.quantities.derivation import Derivation, MistakeRule
from grading.quantities.spec import INTERVAL_TYPES

_LABELS = {"anova": "anova()", "drop1": "drop1()", "r": "R"}


def combine_methods(derivations: Mapping[str, Derivation], requested_method: str) -> Derivation:
    """Accept every method and print the first, unless `requested_method` names one: then the others are mistakes."""
    is_named = requested_method not in INTERVAL_TYPES
    if is_named and requested_method not in derivations:
        available = ", ".join(derivations)
        raise SpecError((), f'"method: {requested_method}" does not apply to this model. Use one of: {available}.')
    selected_name = requested_method if is_named else next(iter(derivations))
    selected = derivations[selected_name]
    others = {name: derivation for name, derivation in derivations.items() if name != selected_name}

    def generate_mistakes() -> Iterator[MistakeRule]:
        for name, other in others.items() if is_named else ():
            labels = {"method": _LABELS.get(name, name), "expected": _LABELS.get(selected_name, selected_name)}
            for solution in (other.expression, *other.other_solutions):
                yield MistakeRule("other-method", solution, labels, minor=True)
        yield from selected.mistake_rules
        # A separate `form` keeps each method's mistakes in a range of their own.
        for name, other in others.items():
            yield from (replace(rule, minor=True, form=f"{rule.form} by {name}") for rule in other.mistake_rules)

    return replace(selected, mistake_rules=generate_mistakes(), alternatives=() if is_named else tuple(others.values()))
