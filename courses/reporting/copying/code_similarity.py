"""Finds pairs of learners whose code shares much that the rest of the class does not have.

Short statistical programs are alike by nature. So code is compared as sequences of tokens, each weighted by its
rarity in the class, after removing those that the course itself supplies.
"""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass

import numpy as np
from scipy import sparse

SEQUENCE_LENGTH = 5
MIN_SIMILARITY = 0.7
MIN_RARE_SEQUENCE_COUNT = 25
# In a smaller class, nothing can be called rare.
MIN_LEARNER_COUNT = 10
MAX_TOKEN_COUNT = 20_000

# R and Python have the same lexical structure, as far as this comparison needs.
_TOKEN = re.compile(r"""\#[^\n]*|"[^"\n]*"|'[^'\n]*'|\w+|<-|\S""")
_ASSIGNED_NAME = re.compile(r"^[ \t]*(\w+)[ \t]*(?:<-|=(?!=))", re.MULTILINE)


@dataclass(frozen=True)
class SimilarPair:
    first_id: int
    second_id: int
    similarity: float  # the rarity-weighted Jaccard index
    rare_sequence_count: int


def find_similar_pairs(code_by_id: Mapping[int, str], supplied_code: Iterable[str]) -> list[SimilarPair]:
    """The most similar first. `code_by_id` holds one program per learner, all in one language."""
    if len(code_by_id) < MIN_LEARNER_COUNT:
        return []
    ids, supplied_code = list(code_by_id), list(supplied_code)
    pairs: dict[tuple[int, int], SimilarPair] = {}
    # Shared names and comments are evidence, but changing them must not hide a copy.
    for is_normalised in (False, True):
        supplied = set().union(*(extract_sequences(code, is_normalised=is_normalised) for code in supplied_code))
        documents = [extract_sequences(code, is_normalised=is_normalised) - supplied for code in code_by_id.values()]
        for row, column, similarity, rare_count in _compare_documents(documents):
            if (row, column) not in pairs or similarity > pairs[row, column].similarity:
                pairs[row, column] = SimilarPair(ids[row], ids[column], similarity, rare_count)
    return sorted(pairs.values(), key=lambda pair: (-pair.similarity, -pair.rare_sequence_count))


def extract_sequences(code: str, *, is_normalised: bool) -> set[tuple[str, ...]]:
    """Ignores layout and quote style, and if `is_normalised`, also comments and the names of variables."""
    variables = set(_ASSIGNED_NAME.findall(code)) if is_normalised else set()
    tokens: list[str] = []
    for token in _TOKEN.findall(code)[:MAX_TOKEN_COUNT]:
        if token[0] == "#":
            tokens += [] if is_normalised else token.lstrip("#").split()
        elif token[0] in "\"'":
            tokens.append("".join(token[1:-1].split()))
        else:
            tokens.append("variable" if token in variables else "=" if token == "<-" else token)
    return set(zip(*(tokens[offset:] for offset in range(SEQUENCE_LENGTH)), strict=False))


def _compare_documents(documents: list[set[tuple[str, ...]]]) -> Iterator[tuple[int, int, float, int]]:
    """Yields both indices, the similarity and the number of rare sequences, for each pair above the thresholds."""
    vocabulary: dict[tuple[str, ...], int] = {}
    columns = [vocabulary.setdefault(sequence, len(vocabulary)) for document in documents for sequence in document]
    if not columns:
        return
    offsets = np.cumsum([0, *map(len, documents)])
    matrix = sparse.csr_array((np.ones(len(columns)), columns, offsets), shape=(len(documents), len(vocabulary)))
    frequencies = np.bincount(columns)
    weights = np.log(len(documents) / frequencies)
    totals = matrix @ weights
    # Only pairs that share rare sequences are scored, so the work is linear in the number of learners.
    rare = matrix[:, frequencies <= get_max_rare_frequency(len(documents))]
    shared = sparse.triu(rare @ rare.T, k=1).tocoo()
    is_candidate = shared.data >= MIN_RARE_SEQUENCE_COUNT
    first_rows, second_rows = shared.row[is_candidate], shared.col[is_candidate]
    common = matrix[first_rows].multiply(matrix[second_rows]) @ weights
    similarities = common / (totals[first_rows] + totals[second_rows] - common)
    for index in np.flatnonzero(similarities >= MIN_SIMILARITY):
        yield (
            int(first_rows[index]),
            int(second_rows[index]),
            float(similarities[index]),
            int(shared.data[is_candidate][index]),
        )


def get_max_rare_frequency(learner_count: int) -> int:
    """The largest group of learners whose shared code still counts as rare."""
    return max(2, min(learner_count // 8, 6))
