"""The result object of a hypothesis test, which the sandbox serializes as a vector with named components."""

from dataclasses import replace

from grading.kinds.code.keys import NumbersKey, Vector
from grading.quantities.spec import QuantitySpec
from grading.sandbox import Numbers

# statsmodels returns (statistic, p-value) or (statistic, p-value, df).
_PLAIN_TUPLE_LENGTHS = (2, 3)


def get_component_names(specs: list[QuantitySpec]) -> tuple[str, ...]:
    """The components of a test's result that give these quantities, or () if one is no quantity of a test."""
    return tuple(spec.end or spec.measure or "" for spec in specs) if all(spec.test for spec in specs) else ()


def convert_to_test_key(p_value_key: NumbersKey) -> NumbersKey:
    """The p-value identifies the data, the method and the hypothesis, and has one meaning in every library.

    A result object does not round it to zero, so it is compared relatively however small it is.
    """
    return replace(p_value_key, shape="test", numeric=replace(p_value_key.numeric, unit=""))


def select_components(key: NumbersKey, numbers: Numbers) -> Vector | None:
    """The values to compare with the key, or None if the key requires a test and `numbers` is none."""
    components = dict(zip(numbers.names or (), numbers.values, strict=False))
    if key.components and len(numbers.shape) == 1 and components.keys() >= {"p_value", *key.components}:
        return tuple(components[name] for name in key.components)
    if key.shape != "test":
        return numbers.values
    return numbers.values[1:2] if len(numbers.values) in _PLAIN_TUPLE_LENGTHS else None
