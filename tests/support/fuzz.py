"""Seeded mutations of samples. FUZZ_ROUNDS=20 makes every fuzz test try twenty times as much."""

import os
from random import Random

from hypothesis import settings
from hypothesis import strategies as st

ROUNDS = int(os.environ.get("FUZZ_ROUNDS", "1"))
HARD = [*"\0\n\r\t\"'\\,;|:[]{}()<>#&*-.=!?~%İ²٣\ufeff\u2028\ud800", "", "9" * 5000, "1e999", "NaN"]


def examples(count):
    return settings(max_examples=count * ROUNDS)


def joined(pieces, most=25):
    return st.lists(st.sampled_from([*pieces, *HARD]), max_size=most).map("".join)


def mutated(sample, random, pieces=HARD):
    """Text or bytes with a few runs cut, repeated, moved or replaced."""
    for _ in range(random.choice((1, 1, 2, 4))):
        start, other = (random.randint(0, len(sample)) for _ in range(2))
        end = start + random.choice((0, 1, 1, 4, 30))
        piece = random.choice(pieces)
        if isinstance(sample, bytes):
            same_length = random.randbytes(end - start)
            piece = random.choice((piece.encode(errors="surrogatepass"), *[same_length] * 3))
        run = random.choice((piece, piece, piece, sample[start:end] * 3, sample[other:][:20]))
        sample = sample[:start] + run + sample[end:]
    return sample[: random.randint(0, len(sample))] if random.random() < 0.1 else sample


def mutations(samples, count, pieces=HARD):
    for seed in range(count * ROUNDS):
        random = Random(seed)
        yield mutated(random.choice(samples), random, pieces)
