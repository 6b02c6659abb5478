"""TF-IDF vectors of questions."""

import re
from array import array
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from itertools import count, pairwise, repeat
from typing import Any

import numpy as np
from scipy.sparse import csr_array
from sklearn.feature_extraction.text import TfidfTransformer

_MOST_TERMS = 20_000
_LONGEST_TEXT = 2000
_TOKEN = re.compile(r"[^\W\d_]+|\d+|[?$=]")


def word_vectors(
    texts: Sequence[str], fewest: int = 1
) -> tuple[Any, Callable[[Sequence[str]], Any]]:
    """TF-IDF of the terms that `fewest` of the texts have, and a function for further texts."""
    numbers: dict[str, int] = defaultdict(count().__next__)
    counts = _counts(texts, partial(map, numbers.__getitem__), numbers)
    owners, terms = np.bincount(counts.indices), list(numbers)
    common = np.argsort(-owners, kind="stable")[:_MOST_TERMS]
    kept = sorted(common[owners[common] >= fewest].tolist(), key=terms.__getitem__)
    # The empty term matches nothing; it keeps a pool with no recurring word from having no column.
    columns = {terms[number]: column for column, number in enumerate(kept)} or {"": 0}
    tfidf = TfidfTransformer(sublinear_tf=True)
    own = counts[:, kept].sorted_indices() if kept else counts[:, -1:]
    return tfidf.fit_transform(own), partial(_transformed, tfidf, columns)


def _transformed(tfidf: Any, columns: Mapping[str, int], texts: Sequence[str]) -> Any:
    unknown = repeat(len(columns))
    counts = _counts(texts, lambda terms: map(columns.get, terms, unknown), columns)
    return tfidf.transform(counts[:, :-1])


def _counts(
    texts: Sequence[str], numbered: Callable[[list[str]], Iterable[int]], known: Mapping[str, int]
) -> Any:
    """A row for each text, a column for each term that is `known` by then, and one for the rest."""
    numbers, ends = array("i"), array("i", [0])
    for text in texts:
        numbers.extend(numbered(_terms(text)))
        ends.append(len(numbers))
    ones = np.ones(len(numbers), np.float32)
    counts = csr_array((ones, numbers, ends), (len(texts), len(known) + 1))
    counts.sum_duplicates()
    return counts


def _terms(text: str) -> list[str]:
    """Words, word pairs, and the opening, which says most about what is asked."""
    words = ["0" if w.isdigit() else w for w in _TOKEN.findall(text[:_LONGEST_TEXT].casefold())]
    openings = ["^" + " ".join(words[:length]) for length in (1, 2, 3)]
    return [*words, *map(" ".join, pairwise(words)), *openings]
