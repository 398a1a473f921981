"""The HTML of the editor, of a run's output and of model solutions. A page needs grading/code.css and code.js."""

from collections.abc import Mapping, Sequence
from typing import Any

from django.template.loader import render_to_string
from django.utils.safestring import SafeString
from django.utils.translation import gettext

from grading.kinds.code.programs import LANGUAGE_LABELS
from grading.kinds.code.runner import RunResult
from grading.notebooks.rendering import highlight_code


def build_editor_context(starters: Mapping[str, str], language: str | None, code: str | None = None) -> dict[str, Any]:
    """`code` replaces the starter in the selected language."""
    languages = [name for name in LANGUAGE_LABELS if name in starters]
    selected = language if language in languages else languages[0]
    panes = []
    for name in languages:
        pane_code = code if name == selected and code is not None else starters[name]
        rows = min(pane_code.count("\n") + 1, 24) if pane_code else 6
        panes.append(
            {
                "language": name,
                "label": LANGUAGE_LABELS[name],
                "starter": starters[name],
                "code": pane_code,
                "rows": rows,
            }
        )
    return {"panes": panes, "selected_language": selected}


def render_editor(name: str, id_prefix: str, sources: Mapping[str, str], language: str | None = None) -> SafeString:
    context = {"name": name, "id": id_prefix, **build_editor_context(sources, language)}
    return render_to_string("grading/code/editor.html", context)


def read_posted_code(name: str, form: Mapping[str, Any]) -> tuple[str, str]:
    """Return the selected language and the code in its pane."""
    language = form.get(f"{name}.language", "")
    if language not in LANGUAGE_LABELS:
        return "", ""
    return language, form.get(f"{name}.{language}", "").replace("\r\n", "\n")


def render_output(output: str, plots: Sequence[str], notice: str = "") -> SafeString:
    return render_to_string("grading/code/result.html", {"output": output, "plots": plots, "notice": notice})


def render_run(result: RunResult) -> SafeString:
    is_empty = not (result.output or result.plots or result.notice)
    notice = gettext("The code ran, and printed nothing.") if is_empty else result.message
    return render_output(result.output, result.plots, notice)


def render_listings(sources: Mapping[str, str]) -> SafeString:
    """Read-only highlighted code, by language."""
    listings = [
        {"label": LANGUAGE_LABELS.get(language, ""), "html": highlight_code(code, language)}
        for language, code in sources.items()
    ]
    return render_to_string("grading/code/listings.html", {"listings": listings})
