"""The built-in scorer of each answer type."""

from collections.abc import Sequence
from fractions import Fraction
from functools import lru_cache
from typing import Any

import numpy as np

from ..schemas.release_reader import Entry
from ..schemas.scoring import Coordinates
from .answers.choices import read_choice
from .answers.numbers import read_number
from .answers.words import read_text, read_yes_no, same_text, text_key
from .outcomes import UNPARSED, Outcome, SavedReply
from .pointing import score_points
from .simulated.items import right_reason
from .simulated.reasons import read_reasoned

# Raise it whenever a reply would be read or scored otherwise.
PARSER_VERSION = 1

# In floating point, as VSI-Bench has them: it decides a reply that lies exactly on a threshold.
_RELATIVE_ERRORS = (1 - np.linspace(0.5, 0.95, 10)).tolist()


_exact = lru_cache(maxsize=100_000)(Fraction)


def score_reply(entry: Entry, reply: SavedReply, coordinates: Coordinates | None) -> Outcome:
    item, text = entry.item, reply.response
    expected = [str(item.answer), *item.answers]
    match item.answer_type:
        case "choice" if right_reason(entry):
            letter, reason = read_reasoned(text, item.choices or ())
            credit = (letter in expected) * (1 if reason == right_reason(entry) else 0.5)
            return _scored(f"{letter}, {reason}" if letter and reason else letter, credit)
        case "choice":
            letter = read_choice(text, item.choices or ())
            return _scored(letter, letter in expected)
        case "yes_no":
            said = read_yes_no(text)
            return _scored(said, said in map(read_yes_no, expected))
        case "number":
            return _score_number(read_number(text), expected, entry.scoring)
        case "text":
            stated = read_text(text)
            return _scored(stated, any(same_text(stated or "", answer) for answer in expected))
        case "points":
            return score_points(entry, reply, coordinates)
    return Outcome("unscorable", detail=f"no_scorer: for answers of type {item.answer_type}")


def is_verbatim(entry: Entry, response: str) -> bool:
    expected = (str(entry.item.answer), *entry.item.answers)
    return len(response) < 1000 and text_key(response) in map(text_key, expected)


def _scored(extracted: str | None, score: float) -> Outcome:
    return UNPARSED if extracted is None else Outcome("scored", float(score), extracted)


def _score_number(
    number: Fraction | None, expected: Sequence[str], scoring: dict[str, Any]
) -> Outcome:
    if number is None:
        return UNPARSED
    truths = [_exact(expected[0]), *(t for t in map(read_number, expected[1:]) if t is not None)]
    written = str(number) if number.denominator == 1 else repr(float(number))
    return _scored(written, max(_closeness(number, truth, scoring) for truth in truths))


def _closeness(number: Fraction, truth: Fraction, scoring: dict[str, Any]) -> float:
    if number == truth:
        return 1
    if scoring.get("metric") == "mean_relative_accuracy":
        if not truth or abs(number - truth) > abs(truth):
            return 0
        if 1e-300 < abs(truth) < 1e300:
            error = abs(float(number) - float(truth)) / abs(float(truth))
        else:
            error = float(abs(number / truth - 1))
        return sum(error <= allowed for allowed in _RELATIVE_ERRORS) / len(_RELATIVE_ERRORS)
    if not scoring:
        return 0
    absolute, relative = (scoring.get(key) or 0 for key in ("tolerance", "relative_tolerance"))
    return abs(number - truth) <= max(Fraction(str(absolute)), Fraction(str(relative)) * abs(truth))
