"""What a rewording leaves of a text: the stems of its telling words, and its numbers."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from functools import cached_property, lru_cache
from itertools import chain
from math import fsum, log

from ...core.spelling import plain_punctuation
from ...schemas.item import IMAGE_MARKER
from .lexicon import LIGHT, LOOSE_NUMBERS, NUMERALS, SYNONYMS

# Scripts without spaces count each character as a word.
_UNSPACED = "\u0e00-\u0eff\u3040-\u9fff"
_TOKEN = re.compile(
    rf"[^\W\d_{_UNSPACED}]+|\d+(?:,\d{{3}}(?!\d))*(?:\.\d+)?|(?<!\w)\.\d+|[{_UNSPACED}+*/^=<>]"
    r"|(?<![a-z]{2})-(?! ?[a-z]{2})|[\u2190-\u22ff]"
)
_CONTRACTED = re.compile(r"n't\b|'(?:s|re|ll|ve|d)\b")
_SENTENCE_END = re.compile(r"(?<=[.?!])(?<!\b[A-Z]\.)(?<!\b[DM][rs]\.)\s+|\s*[\n\u3002\uff1f]\s*")
_NUMBERING = re.compile(r"^\s*(?:(?:question|problem|q) ?)?\d+[.):]\s+(?=\S)", re.IGNORECASE)
_NAME = re.compile(r"(?<=[a-z,] )[A-Z][A-Za-z]+")
_INFLECTION = re.compile(r"(?<=\w{3})(?:i?es|(?<!s)s|i?ed|ing|e|y)$")
_DERIVATION = re.compile(
    r"(?<=\w{4})(?:i?l|al|at|ion|ian|ment|it|ness|iv|ic|i[sz]|[ae]n[ct]|[ai]bl|ar|er|i?ou?r|ou)$"
)
_STEM_LETTERS = 7
# A small benchmark is taken to have this many more questions, so that its words are not all common.
_FURTHER_TEXTS = 50
# A term weighs one if it is rarer than once in this many questions.
_RARE = 300


def tokens(text: str) -> list[str]:
    """Words, numbers and operators, in lower case."""
    if not text.isascii():
        text = plain_punctuation(unicodedata.normalize("NFKC", text))
    text = text.casefold()
    if "<image" in text:
        text = IMAGE_MARKER.sub(" ", text)
    if "'" in text:
        text = _CONTRACTED.sub(lambda found: " not" if found[0] == "n't" else "", text)
    # Words recur, and only a dash looks past a space.
    if "- " in text:
        return _TOKEN.findall(text)
    return list(chain.from_iterable(map(_tokens_of_word, text.split())))


_tokens_of_word = lru_cache(maxsize=1 << 17)(_TOKEN.findall)


def sentences(text: str) -> list[str]:
    return [sentence for sentence in _SENTENCE_END.split(text) if sentence]


def _unnumbered(text: str) -> str:
    return text[found.end() :] if (found := _NUMBERING.match(text)) else text


def _stem(word: str) -> str:
    """Not always a word, but the same for "organise", "organized" and "organisations"."""
    for ending in (_INFLECTION, _INFLECTION, _DERIVATION, _DERIVATION, _DERIVATION):
        word = ending.sub("", word)
    doubled = len(word) > 3 and word[-1] == word[-2]
    return word[: len(word) - doubled][:_STEM_LETTERS]


_LIGHT = frozenset(LIGHT) | {
    form
    for word in LIGHT
    if len(word) > 2
    for root in [word.removesuffix("e")]
    for form in (f"{word}s", f"{root}es", f"{root}ed", f"{root}ing")
}
_MEANINGS = {_stem(word): _stem(group[0]) for group in SYNONYMS for word in group}


@lru_cache(maxsize=1 << 17)
def term(token: str) -> str:
    """One spelling for a word's forms and synonyms, or for a number. Empty if it tells nothing."""
    if token[-1].isdecimal():
        whole, _, fraction = token.replace(",", "").partition(".")
        return f"{whole.lstrip('0') or 0}.{fraction.rstrip('0')}".rstrip(".")
    if token in _LIGHT or (len(token) == 1 and token < "\u0e00"):
        return ""
    if token in NUMERALS:
        return str(NUMERALS[token])
    return _MEANINGS.get(stem := _stem(token), stem)


def is_number(own: str) -> bool:
    return own[-1:].isdecimal()


def terms(of: Iterable[str]) -> frozenset[str]:
    return frozenset(filter(None, map(term, of)))


@lru_cache(maxsize=1024)
def terms_of(text: str) -> frozenset[str]:
    return terms(tokens(text))


class Gist:
    def __init__(self, text: str) -> None:
        self.text, self.tokens = text, tokens(_unnumbered(text))
        self.terms = terms(self.tokens)

    @classmethod
    def joined(cls, parts: list["Gist"]) -> "Gist":
        """Of sentences, without reading them again."""
        whole = cls("")
        whole.text, whole.sentences = " ".join(own.text for own in parts), parts
        whole.tokens = [token for own in parts for token in own.tokens]
        whole.terms = whole.terms.union(*(own.terms for own in parts))
        return whole

    @cached_property
    def numbers(self) -> frozenset[str]:
        return frozenset(filter(is_number, self.terms))

    @cached_property
    def implied_numbers(self) -> frozenset[str]:
        """With those that "half" or "twenty-five" may stand for."""
        loose = (number for token in self.tokens for number in LOOSE_NUMBERS.get(token, ()))
        joined = (
            str(NUMERALS[tens] + NUMERALS[units])
            for tens, units in self.pairs
            if NUMERALS.get(tens, 0) >= 20 and units in NUMERALS
        )
        return self.numbers.union(loose, joined)

    @cached_property
    def pairs(self) -> set[tuple[str, str]]:
        return set(zip(self.tokens, self.tokens[1:], strict=False))

    @cached_property
    def names(self) -> frozenset[str]:
        return terms(map(str.casefold, _NAME.findall(self.text)))

    @cached_property
    def sentences(self) -> list["Gist"]:
        return list(map(Gist, sentences(_unnumbered(self.text))))

    @property
    def request(self) -> "Gist":
        """The sentence that asks."""
        asking = [own for own in self.sentences if own.text.endswith("?")]
        return (asking or self.sentences or [self])[-1]


class Weights:
    """What each term tells, from 1 for a rare one to 0 for one that every question has."""

    def __init__(self, questions: Iterable[Iterable[str]]) -> None:
        uses, count = Counter[str](), _FURTHER_TEXTS
        for own in questions:
            uses.update(own)
            count += 1
        scale = log(min(count, _RARE))
        self._common = {
            own: weight for own, n in uses.items() if (weight := log(count / n) / scale) < 1
        }

    def of(self, own: str) -> float:
        return self._common.get(own, 1.0)

    def total(self, own: Iterable[str]) -> float:
        # Exact, since the order of a set differs from one process to the next.
        return fsum([self._common.get(one, 1.0) for one in own])
