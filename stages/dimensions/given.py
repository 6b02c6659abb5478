"""Brief the voters from written definitions, with no labelled item."""

from collections.abc import Sequence

import numpy as np

from ..vectors import Vectors
from .corpus import Corpus
from .voters import Briefing, clear_examples

# A vague definition is somewhat close to every question, so part of its mean is taken off.
# Taking all of it off would push items into a dimension that the pool does not have.
_VAGUENESS_DISCOUNT = 0.5
_SHARED_WORDS_WEIGHT = 0.5


def brief_from_definitions(corpus: Corpus, texts: Sequence[str], vectors: Vectors) -> Briefing:
    """The texts that most clearly fit one definition become that dimension's examples."""
    likeness = corpus.embeddings @ vectors.T
    shared_words = (corpus.wording @ corpus.word_vectors(texts).T).toarray()
    scores = likeness - _VAGUENESS_DISCOUNT * likeness.mean(axis=0)
    scores = (scores + _SHARED_WORDS_WEIGHT * shared_words).astype(np.float32)
    return Briefing(scores, *clear_examples(scores))
