"""Keys that an author's script computes, in R and in Python."""

from collections.abc import Iterator

from benchmarks.audit.probes.base import ModelContext, Probe
from benchmarks.audit.probes.introductory import Calls


def generate_probes(context: ModelContext) -> Iterator[Probe]:
    """The mean absolute deviation, which no other source has."""
    if context.model != context.dataset.models[0] or not context.model.has_plain_response:
        return
    table, name = context.table.name, context.model.response
    x, y = f"na.omit({table}${name})", f'{table}["{name}"].dropna()'
    honest = Calls((f"mean(abs({x} - mean({x})))",), (f"({y} - {y}.mean()).abs().mean()",))
    wrong = Calls((f"sd({x})", f"mean(abs({x} - median({x})))"), (f"({y} - {y}.mean()).abs().median()",))
    for language, code in (("r", f"deviation <- {honest.r[0]}"), ("python", f"deviation = {honest.python[0]}")):
        yield Probe(
            f"script-{language}",
            "number",
            {"script": language, "variable": "deviation"},
            honest.create_programs(),
            wrong.create_programs(),
            scripts={language: {"data": [f"{table}.csv"], language: code}},
        )
