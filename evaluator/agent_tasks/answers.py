"""Whether an agent's answer is right, by either set of rules, and whether a text states a fact."""

import re
from collections.abc import Sequence
from fractions import Fraction
from typing import Any

from ...agent_tools.web.words import words
from ...schemas.agent_tasks.key import TraceKey
from ..answers.numbers import read_number
from ..answers.passages import DOUBT, LONGEST_PASSAGE, first_sentence
from ..answers.words import read_text, read_yes_no, text_key

_NUMBER = r"-?(?:[1-9]\d{0,2}(?:,\d{3}){1,9}|[1-9]\d{0,29}|0)(?:\.\d{1,30})?"
_NUMBERS = re.compile(rf"(?<![\w.])(?<!\d,){_NUMBER}(?![.,]?\d)")
_LINK = re.compile(r"(?::|\b(?:is|are|was|were|reads|says|in|at|by|from|to|on)\b)", re.IGNORECASE)


def states(text: str, fact: str) -> bool:
    """As whole words, whatever their case and punctuation. A number is not part of another."""
    if (number := _bare_number(fact)) is not None:
        return number in _numbers_in(text)
    wanted = " ".join(words(fact))
    return bool(wanted) and f" {wanted} " in f" {' '.join(words(text))} "


def strictly_right(answer: str, expected: Sequence[str], key: TraceKey) -> bool:
    if key.match_type == "exact":
        return answer.strip() in (gold.strip() for gold in expected)
    checks = [own.answer_check for own in key.checkpoints if own.answer_check]
    if any(_equal(answer, gold.strip(), _tolerance(key, checks, gold)) for gold in expected):
        return True
    several = (own for own in checks if own.get("match_type") == "extraction_match")
    return any(_has_targets(answer, own, expected[0]) for own in several)


def says(reply: str, expected: str) -> bool:
    """For a judge's reading of a picture, which may hold more than was asked for."""
    expected = expected.strip()
    if expected.lower().strip(".") in ("yes", "no"):
        return _equal(reply, expected, None)
    return states(reply, expected)


def _equal(answer: str, gold: str, tolerance: Fraction | None) -> bool:
    truth = _bare_number(gold) if tolerance is None else read_number(gold)
    if truth is not None:
        number = read_number(answer)
        return number is not None and abs(number - truth) <= (tolerance or 0)
    if gold.lower().strip(".") in ("yes", "no"):
        return read_yes_no(answer) == gold.lower().strip(".")
    if _plain(answer) == _plain(gold):
        return True
    line = read_text(answer) or ""
    if re.fullmatch(r"[A-Za-z]", gold) and (pick := re.match(r"\(?([A-Za-z])[.):](?: |$)", line)):
        return pick[1].lower() == gold.lower()
    # A sentence may lead up to the answer, and another may explain it.
    return any(
        _plain(text[start:]) == _plain(gold) and not DOUBT.search(text[:start])
        for text in (line, first_sentence(line))
        for start in (0, *(link.end() for link in _LINK.finditer(text)))
    )


def _plain(text: str) -> str:
    return text_key(re.sub(r"(?<=\w)-(?=\w)", " ", text[:LONGEST_PASSAGE]))


def _bare_number(text: str) -> Fraction | None:
    """With a leading zero, digits are a code."""
    return Fraction(text.replace(",", "")) if re.fullmatch(_NUMBER, text := text.strip()) else None


def _numbers_in(text: str) -> list[Fraction]:
    return [Fraction(found.replace(",", "")) for found in _NUMBERS.findall(text)]


def _exact(value: Any) -> Fraction | None:
    number = _float(value)
    return None if number is None or not abs(number) < 1e300 else Fraction(str(number))


def _tolerance(key: TraceKey, checks: list[dict[str, Any]], gold: str) -> Fraction | None:
    """Authors often put theirs in a checkpoint that checks the same answer."""
    truth = read_number(gold)
    alike = (own for own in checks if read_number(str(own.get("target", gold))) == truth)
    given = [key.tolerance, *(own.get("tolerance") for own in alike)]
    tolerance = max(filter(None, map(_exact, given)), default=None)
    return tolerance or (Fraction(0) if key.match_type == "numeric" else None)


def _targets(check: dict[str, Any]) -> list[tuple[Fraction | None, Fraction]]:
    listed = check.get("targets")
    targets = (own if isinstance(own, dict) else {} for own in listed or ())
    pairs = ((own.get("value"), own.get("tolerance")) for own in targets)
    known = isinstance(listed, list)
    return [(_exact(value), _exact(off) or Fraction(0)) for value, off in pairs] if known else []


def _has_targets(answer: str, check: dict[str, Any], gold: str) -> bool:
    """In their order, and with no other number beside them. They must be the answer's own."""
    targets = _targets(check)

    def fits(numbers: list[Fraction]) -> bool:
        return len(numbers) == len(targets) > 0 and all(
            value is not None and abs(number - value) <= off
            for number, (value, off) in zip(numbers, targets, strict=True)
        )

    return fits(_numbers_in(gold)) and fits(_numbers_in(answer))


def right_upstream(answer: str, gold: str, key: TraceKey) -> bool:
    answer, gold = answer.strip(), gold.strip()
    if key.match_type == "exact":
        return answer == gold
    if key.match_type == "numeric":
        return _near(answer, gold, key.tolerance)
    short_number = len(gold) <= 2 and gold.strip(".+-").isdigit()
    if short_number and key.match_type in (None, "contains"):
        return bool(re.search(rf"\b{re.escape(gold)}\b", answer))
    return gold.lower() in answer.lower()


def passes_check(answer: str, check: dict[str, Any]) -> bool:
    """An `answer_check` on axis R, as released."""
    answer, target = answer.strip(), str(check.get("target", ""))
    match check.get("match_type", "exact"):
        case "exact" | "exact_match":
            return answer == target
        case "contains":
            return target in answer
        case "string":
            return target.lower() in answer.lower() or answer.lower() in target.lower()
        case "numeric":
            return _near(answer, check.get("target", 0), check.get("tolerance"))
        case "keyword_inclusion":
            listed, least = check.get("keywords"), _float(check.get("min_matches", 1))
            words = listed if isinstance(listed, list) else []
            found = sum(str(word).lower() in answer.lower() for word in words)
            return least is not None and found >= least
        case "extraction_match":
            numbers, targets = re.findall(r"[\d.]+", answer), _targets(check)
            near = (any(_near(number, *own) for number in numbers) for own in targets)
            return bool(targets) and all(near)
    return bool(target) and target.lower() in answer.lower()


def _near(first: Any, second: Any, tolerance: Any) -> bool:
    one, other = _float(first), _float(second)
    return one is not None and other is not None and abs(one - other) <= (_float(tolerance) or 0)


def _float(value: Any) -> float | None:
    try:
        return float(value)
    except (ValueError, TypeError, OverflowError):
        return None
