from random import Random

import numpy as np
from threadpoolctl import threadpool_limits

from benchloom.schemas.item import Item
from benchloom.stages.dimensions.corpus import Corpus
from benchloom.stages.dimensions.voters import Example, Topic, Voters
from benchloom.stages.vectors import unit


def test_the_number_of_threads_changes_no_chance():
    draw, size = Random(0), 1501
    texts = [" ".join(draw.choices("abcdefghijklmnopqrstuvwxyz", k=6)) for _ in range(size)]
    vectors = unit(np.random.default_rng(0).normal(size=(size, 384)))
    items = [Item("s", "o", str(at), question=text) for at, text in enumerate(texts)]
    examples = [Example(at % 3, texts[at], vectors[at], 1.0) for at in range(401)]

    def chances(threads):
        corpus = Corpus(items, np.ones(size, int), texts, vectors, vectors, {})
        with threadpool_limits(threads, "blas"):
            return Voters([Topic(name) for name in "abc"], examples, 2, 0).chances(corpus, {})

    assert np.array_equal(chances(1), chances(2))
