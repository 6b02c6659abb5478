"""How likely one question is another in other words. Contamination and duplicates both ask this.

A rewording keeps the rare words and the numbers, and changes the rest throughout. A look-alike from
the same template keeps nearly everything, and changes the one spot that matters.
"""

import re
from dataclasses import dataclass
from functools import cached_property

from ...schemas.item import Item
from .contradictions import asks_otherwise, contradict
from .gist import Gist, Weights, is_number, term, terms, terms_of, tokens

# The likeness from which a pair is reported.
LIKELY = 0.45
_SURE = 0.6

# Evidence is counted in rare words. Fewer than this, and many people would ask the same.
_LEAST_EVIDENCE = 2.5
# What speaks for a pair beside the words of its questions,
_ANSWER, _OPTIONS = 2.0, 3.0
_NUMBER, _MOST_NUMBERS = 0.5, 4
# and against it. Every pair starts with some doubt, so that a few words in common prove little.
_DOUBT, _EXCERPT, _NAMES = 2.0, 1.5, 2.0
# How much more a changed word counts where all else is word for word the same.
_SPOT = 8.0
# Options that say this much, and are found this fully, stand in for a question that says nothing.
_TELLING_OPTIONS, _SAME_OPTIONS = 6.0, 0.7
# Shares of a text that is word for word in the other: as whole sentences, and as pairs of words.
_ONE_PASSAGE, _ONE_STORY = 0.3, 0.45
_TRUTHS = {"yes": "yes", "true": "yes", "no": "no", "false": "no"}
# An option's letter or place says nothing without the options.
_LETTER = re.compile(r"\W*[A-Za-z]\W*")
_PLACE = re.compile(rf"{_LETTER.pattern}|\d")
# In terms. A longer answer is a worked solution, with numbers of its own.
_SHORT_ANSWER = 12
_LIKE_ANSWER = 0.25


@dataclass(frozen=True)
class Asked:
    """A question, and what is known to come with it."""

    question: Gist
    answer: str | None = None
    # The options, or whatever else a training row says.
    rest: str = ""
    has_options: bool = False
    # Cut from a longer text, among whose sentences one may be similar by chance.
    is_excerpt: bool = False

    @classmethod
    def by(cls, item: Item) -> "Asked":
        options = "\n".join(item.choices or ())
        return cls(Gist(item.question), item.answer_text, options, bool(options))

    @cached_property
    def answer_tokens(self) -> list[str]:
        return tokens(self.answer or "")

    @cached_property
    def answer_terms(self) -> frozenset[str]:
        return terms(self.answer_tokens)

    @cached_property
    def rest_terms(self) -> frozenset[str]:
        return terms_of(self.rest) | self.answer_terms

    @cached_property
    def plain_answer(self) -> str | None:
        """If it has one spelling, as a number, yes and no have."""
        own = self.answer_tokens
        if own and all(token in _TRUTHS for token in own):
            return "".join(map(_TRUTHS.__getitem__, own))
        sign = "-" * (own[:1] == ["-"])
        if len(own) != 1 + len(sign):
            return None
        number = term(own[-1])
        return sign + number if is_number(number) else None

    @property
    def has_rare_answer(self) -> bool:
        """Two questions are unlikely to share it by chance, as they do yes or 3."""
        if self.plain_answer:
            return _is_rare(self.plain_answer)
        return bool(self.answer_terms)


def likeness(one: Asked, other: Asked, weights: Weights) -> float:
    """From 0 to 1: the share of the evidence that speaks for one question.

    Under `LIKELY`, the search for what speaks against it is cut short.
    """
    ours, theirs = one.question, other.question
    answers = _by_answers(one, other, weights)
    if answers is None:
        return 0.0
    options = _found(one.rest_terms, one, other, weights) if one.has_options else 0.0
    support, doubt = answers + _OPTIONS * options**2, _DOUBT + _EXCERPT * other.is_excerpt
    if len(numbers := ours.numbers & theirs.numbers) > 1:
        # These two also number the parts of a question.
        support += _NUMBER * min(len(numbers - {"1", "2"}), _MOST_NUMBERS)
    elif ours.names - theirs.terms and theirs.names - ours.terms:
        support -= _NAMES
    if options < _SAME_OPTIONS or not _known_by_options(one, weights):
        # Nothing else makes up for questions that have few words in common.
        support = min(support, weights.total(ours.terms & theirs.terms - ours.numbers))
    shared = weights.total(ours.terms & theirs.terms) + max(support, 0)
    verbatim = _verbatim(ours, theirs)
    against = _changed(ours, theirs, weights, verbatim) + doubt + max(-support, 0)
    score = shared / (shared + against) if shared >= _LEAST_EVIDENCE else 0.0
    if score < LIKELY:
        return score
    return 0.0 if contradict(ours, theirs) else min(score, _in_request(ours, theirs, weights))


def is_beyond_doubt(one: Asked, other: Asked) -> bool:
    """Whether one of two items with the same answer may go unseen.

    Only numbers can vouch for that: the same ones lead to the same answer, which is none of them.
    """
    ours, theirs = one.question, other.question
    result = set(filter(is_number, one.answer_terms)) - ours.implied_numbers
    return (
        any(map(_is_rare, result))
        and len(ours.numbers & theirs.numbers) > 1
        and all(
            a.numbers <= b.implied_numbers and a.names <= b.terms
            for a, b in ((ours, theirs), (theirs, ours))
        )
        # An edit of one spot may be a new question, whose answer is the same by chance.
        and _verbatim(ours, theirs) < _ONE_STORY
        and _ask_alike(ours.request, theirs.request)
        # All words weigh the same, so that the rest of the pool has no say.
        and min(likeness(a, b, Weights(())) for a, b in ((one, other), (other, one))) >= _SURE
    )


def _is_rare(number: str) -> bool:
    return sum(map(str.isdecimal, number)) > 1


def _ask_alike(one: Gist, other: Gist) -> bool:
    shared = len(one.terms & other.terms)
    return 2 * shared >= max(1, len(one.terms), len(other.terms)) and not asks_otherwise(one, other)


def _verbatim(one: Gist, other: Gist) -> float:
    return 2 * len(one.pairs & other.pairs) / max(1, len(one.pairs) + len(other.pairs))


def _changed(one: Gist, other: Gist, weights: Weights, verbatim: float) -> float:
    return weights.total(one.terms ^ other.terms) / 2 * (1 + _SPOT * verbatim**4)


def _in_request(one: Gist, other: Gist, weights: Weights) -> float:
    """The likeness of what they ask, where they share a passage or a story. Otherwise 1."""
    parts, verbatim, score = [], _verbatim(one, other), 1.0
    own, others = _unshared(one, other), _unshared(other, one)
    if 0 < len(own.tokens) < len(one.tokens) * (1 - _ONE_PASSAGE):
        parts.append((own, others))
    if min(len(one.sentences), len(other.sentences)) > 1 and verbatim >= _ONE_STORY:
        parts.append((one.request, other.request))
    for own, others in parts:
        if others.tokens and asks_otherwise(own, others):
            return 0.0
        if changed := _changed(own, others, weights, verbatim):
            shared = weights.total(own.terms & others.terms)
            score = min(score, shared / (shared + changed))
    return score


def _unshared(one: Gist, other: Gist) -> Gist:
    """Without the sentences that both have word for word."""
    known = {tuple(sentence.tokens) for sentence in other.sentences}
    return Gist.joined([own for own in one.sentences if tuple(own.tokens) not in known])


def _known_by_options(asked: Asked, weights: Weights) -> bool:
    vague = weights.total(asked.question.terms) < _LEAST_EVIDENCE
    return vague and weights.total(t for t in asked.rest_terms if t.isalpha()) >= _TELLING_OPTIONS


def _found(wanted: frozenset[str], one: Asked, other: Asked, weights: Weights) -> float:
    """The share that comes with the other question. Squared, it forgets what a topic shares."""
    new = wanted - one.question.terms
    return weights.total(new & other.rest_terms) / max(1.0, weights.total(new))


def _by_answers(one: Asked, other: Asked, weights: Weights) -> float | None:
    """The evidence of the answers, for or against. None, if they rule a match out."""
    found = _ANSWER * _found(one.answer_terms, one, other, weights) ** 2 * one.has_rare_answer
    pointer = _PLACE if one.has_options else _LETTER
    stated = other.answer and (other.has_options or not pointer.fullmatch(other.answer))
    if not (one.answer and stated):
        return found
    ours, theirs = one.plain_answer, other.plain_answer
    if ours and theirs and ours.isalpha() == theirs.isalpha():
        return _ANSWER * one.has_rare_answer if ours == theirs else None
    if len(other.answer_terms) > max(_SHORT_ANSWER, 2 * len(one.answer_terms)):
        return found
    own, others = (set(filter(is_number, a.answer_terms)) for a in (one, other))
    if own - others and others - own:
        return None
    new = one.answer_terms - one.question.terms
    unlike = new and not ours and len(new & other.answer_terms) < _LIKE_ANSWER * len(new)
    return -_ANSWER if unlike else found
