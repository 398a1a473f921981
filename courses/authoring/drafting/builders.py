"""Builders for the exercises.yaml structures of drafted exercises."""

from dataclasses import dataclass
from typing import Any

from courses.authoring.drafting.context import AnyContext, join_items, quote_code

Yaml = dict[str, Any]
RERUN_NOTE = "Your code is run again on other data, so compute every result from the table."
INVERSE_LINKS = {
    "log": r"\mu = \exp(\eta)",
    "logit": r"\mu = 1 / (1 + \exp(-\eta))",
    "probit": r"\mu = \Phi(\eta)",
    "cloglog": r"\mu = 1 - \exp(-\exp(\eta))",
    "cauchit": r"\mu = 1/2 + \arctan(\eta) / \pi",
    "inverse": r"\mu = 1 / \eta",
    "1/mu^2": r"\mu = 1 / \sqrt{\eta}",
    "sqrt": r"\mu = \eta^2",
    "identity": r"\mu = \eta",
}


@dataclass(frozen=True)
class Display:
    name: str
    spec: Yaml
    caption: str


LessonElement = str | Display | Yaml  # text, a display or an exercise


def build_exercise(id: str, title: str, prompt: str, hints: list[str], solution: str, **fields: Any) -> Yaml:
    return {"id": id, "title": title, "prompt": prompt, **fields, "hints": hints, "solution": solution}


def build_quantity(**quantity: Any) -> Yaml:
    return {"model": "fit", **quantity}


def build_part(id: str, prompt: str, **kind: Any) -> Yaml:
    return {"id": id, "prompt": prompt, **kind}


def build_number_part(id: str, prompt: str, **quantity: Any) -> Yaml:
    return build_part(id, prompt, number=build_quantity(**quantity))


def describe_case(case: Yaml) -> str:
    formatted = {name: f"{{{{ {value[1:]} }}}}" if value == "$x" else quote_code(value) for name, value in case.items()}
    return join_items([f"{quote_code(name)} is {value}" for name, value in formatted.items()])


def format_fit_instruction(context: AnyContext) -> str:
    return f"Fit {context.model_description} to your own data."


def format_code_instruction(context: AnyContext) -> str:
    return f"The data frame {quote_code(context.table)} is loaded. Fit {context.model_description}"
