"""What scripts add to the drawing of variants."""

import hashlib
from collections import Counter
from collections.abc import Iterable

from grading.core.schema import FatalSpecError
from grading.draws.context import BuildContext
from grading.sources.base import SourceId
from grading.sources.datasets import Dataset
from grading.sources.rules import DrawRejectedError

# A script with two equally likely results repeats one so often with probability 2e-10.
MAX_REPEATED_RESULTS = 32
_REPEATED_RESULTS = "the script's results are those of the lesson"


def derive_seed(seed: str) -> str:
    """The result is stored with the question, so it must not reveal the course's secret in `seed`."""
    return _hash_texts([seed])


def hash_results(context: BuildContext) -> str:
    """Empty if the variant uses no script."""
    return _hash_texts([result.compute_digest() for _, result in sorted(context.scripts_used.items())])


def hash_input_files(context: BuildContext) -> str:
    """Of every file that a question with generated tables uses. Its stored tables do not show that one has changed."""
    dataset = context.dataset
    specs = map(dataset.get_spec, sorted(context.sources_used))
    files = [file for spec in specs for file in spec.list_files() if not dataset.find_generator(file)]
    return _hash_texts(list(map(dataset.get_csv, files))) if context.has_generated_tables else ""


def require_variation(
    dataset: Dataset, scripts: Iterable[SourceId], rejections: Counter[str], path: tuple[str | int, ...]
) -> None:
    """Reject a draw whose scripts repeat variant 0, and give up early if every draw has."""
    if not all(dataset.get_result(script).repeats_original() for script in scripts):
        return
    if rejections[_REPEATED_RESULTS] == rejections.total() == MAX_REPEATED_RESULTS:
        advice = 'Draw random numbers in it without setting a seed, or add "data: resample" or a "draw".'
        raise FatalSpecError(path, f"Nothing varies: the script gives the same results in every variant. {advice}")
    raise DrawRejectedError(_REPEATED_RESULTS)


def _hash_texts(texts: list[str]) -> str:
    return hashlib.sha256("\0".join(texts).encode()).hexdigest()[:16] if texts else ""
