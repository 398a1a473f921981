"""Numerical and calculated questions."""

from collections.abc import Iterator
from typing import Any
from xml.etree.ElementTree import Element

from django.utils.translation import gettext as _

from courses.authoring.importing.formulas import evaluate_formula
from courses.authoring.importing.moodle_xml import get_flag, get_number, get_text, parse_float
from courses.authoring.importing.parts import WeightedAnswer, create_number_fields, create_rules_part
from courses.authoring.importing.reader import QuestionReader, Variant, get_credit

# Moodle's codes.
_RELATIVE, _NOMINAL, _GEOMETRIC = 1, 2, 3
_PENALTY_OF_SCORE, _PENALTY_OF_MAXIMUM = 1, 2
_UNIT_LISTS = (1, 2)


def convert_numerical(reader: QuestionReader) -> Variant:
    answers = [
        WeightedAnswer(create_number_fields(value, tolerance), get_credit(answer), reader.read_feedback(answer))
        for answer in reader.list_answers()
        for value, tolerance in _generate_ranges(reader, answer)
    ]
    paragraphs = [reader.read_prompt(), reader.read_markdown(reader.element.find("instructions"))]
    part = create_rules_part("number_rules", answers, **_read_units(reader))
    return Variant("\n\n".join(filter(None, paragraphs)), [part])


def _generate_ranges(reader: QuestionReader, answer: Element) -> Iterator[tuple[float | None, float]]:
    """The centre and the half-width of each range that `answer` accepts."""
    if (text := get_text(answer)) == "*":
        yield None, 0
        return
    tolerance = abs(get_number(answer, "tolerance"))
    if reader.values is None:
        yield parse_float(text), tolerance
        return
    value, tolerance_type = evaluate_formula(text, reader.values), get_number(answer, "tolerancetype", _RELATIVE)
    if tolerance_type == _GEOMETRIC:
        # The range is asymmetric. The first rule keeps the exact value for the solution.
        near, far = value / (1 + tolerance), value * (1 + tolerance)
        yield value, abs(value - near)
        yield (near + far) / 2, abs(far - near) / 2
    else:
        yield value, tolerance if tolerance_type == _NOMINAL else abs(value) * tolerance


def _read_units(reader: QuestionReader) -> dict[str, Any]:
    element, units = reader.element, dict[str, float]()
    for unit in element.iterfind("units/unit"):
        if (name := "".join(get_text(unit, "unit_name").split())) and (multiplier := get_number(unit, "multiplier", 1)):
            units.setdefault(name, multiplier)
    grading_type = get_number(element, "unitgradingtype")
    penalty = get_number(element, "unitpenalty", 0.1) if grading_type in (_PENALTY_OF_SCORE, _PENALTY_OF_MAXIMUM) else 0
    if not units:
        if penalty:
            reader.resources.add_change(_("The unit penalty was removed, because the question has no units."))
        return {}
    if is_listed := get_number(element, "showunits") in _UNIT_LISTS:
        reader.resources.add_change(_("Learners type the unit instead of selecting it."))
    return {
        "units": units,
        "unit_penalty": penalty,
        "unit_penalty_of": "maximum" if grading_type == _PENALTY_OF_MAXIMUM else None,
        "unit_first": get_flag(element, "unitsleft"),
        "show_units": is_listed,
    }
