"""A question as a notebook or R Markdown file to work in, in the active language."""

from grading import markup
from grading.core.embeds import replace_displays_by_captions
from grading.core.exercise_text import ExerciseText
from grading.core.verdicts import SINGLE_PART
from grading.feedback import get_active_locale
from grading.notebooks.starters import Starter, build_jupyter_starter, build_rmd_starter
from grading.questions import Question


def build_starter_file(question: Question, text: ExerciseText, language: str) -> str:
    part_prompts = [text.get_part(part.id).prompt for part in question.parts if part.id != SINGLE_PART]
    prompt = "\n\n".join(prompt.strip() for prompt in [text.prompt, *part_prompts] if prompt)
    sources = dict.fromkeys(part.key.starters[language] for part in question.parts if part.kind.runs_code)
    starter = Starter(
        title=text.get("title") or question.exercise,
        prompt=markup.fill_placeholders(replace_displays_by_captions(prompt), question.values, get_active_locale()),
        code="\n".join(sources),
        tables=question.tables,
        factors=question.factors,
    )
    return build_jupyter_starter(starter) if language == "python" else build_rmd_starter(starter)
