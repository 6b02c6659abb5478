"""Yes or no, and short text."""

import re

from ...core.spelling import loose
from .numbers import NUMBER_WORDS
from .passages import (
    DOUBT,
    LONGEST_PASSAGE,
    UndecidedError,
    find_answer,
    first_sentence,
    last_line,
    unwrapped,
)

_POLARITY = {"yes": "yes", "true": "yes", "no": "no", "false": "no"}
# "No idea" and "No one" are not the answer no.
_LEADING = re.compile(
    r"\W{0,3}(yes\b|true\b(?! [a-z])|(?:no|false)"
    r"(?=\s*(?:[^\w\s-]|- |\n|$)|\s+(?:because|it|since)\b))"
    r"(\W{0,2}(?:\bor\b|\band\b|/)\W{0,2}(?:yes|no|true|false)\b|\?)?",
    re.IGNORECASE,
)
_VERDICT = re.compile(r"\b(?:statement|claim|sentence|caption|this|it|that) is (true|false)\b")
_TOKENS = re.compile(r"\d*\.?\d+|\w+|[-+*/^=<>:%()\\{}#]")
_COSMETIC = re.compile(r"\^ ?\{?\\circ\}?|°|(?<=\d) ?degrees?\b|\\(?=%)")
_LONE_POWER = re.compile(r"\^\{(\w)\}")
_FRACTION = re.compile(r"\\[dt]?frac\s*\{(\w+)\}\s*\{(\w+)\}")
_ARTICLES = ("a", "an", "the")


def read_yes_no(reply: str) -> str | None:
    return find_answer(reply, _leading, _stated)


def _leading(passage: str) -> str | None:
    if (found := _LEADING.match(passage)) and found[2]:
        raise UndecidedError
    return _POLARITY[found[1].casefold()] if found else None


def _stated(text: str) -> str | None:
    ending = re.split(r"[.!]\s+", last_line(text))[-1].lower()
    if bare := _POLARITY.get(ending.strip(" .!\"'")):
        return bare
    if (verdict := _VERDICT.search(ending)) and not DOUBT.search(ending[: verdict.start()]):
        return _leading(ending[verdict.start(1) :])
    return _leading(unwrapped(text[:LONGEST_PASSAGE]))


def read_text(reply: str) -> str | None:
    """Of several lines with no cue, any one could be the answer, so none is taken."""
    return find_answer(
        reply,
        lambda passage: _line(passage.partition("\n")[0]),
        lambda text: None if "\n" in text else _line(text[:LONGEST_PASSAGE]),
    )


def _line(text: str) -> str | None:
    line = unwrapped(text)
    if line.endswith("}") and "{" not in line:
        line = line[:-1]
    return line.strip(" \"'.") or None


def same_text(stated: str, expected: str) -> bool:
    """An explanation may follow the answer, in a sentence of its own."""
    return text_key(expected) in (text_key(stated), text_key(first_sentence(stated)))


def text_key(text: str) -> str:
    """Without case, spacing, articles and punctuation, but with signs and operators."""
    plain = _COSMETIC.sub("", unwrapped(text)).replace("²", "^2").replace("³", "^3")
    plain = loose(_LONE_POWER.sub(r"^\1", _FRACTION.sub(r"\1/\2", plain)))
    words = _TOKENS.findall(re.sub(r"(?<=[a-z]{2})-(?=[a-z])", " ", plain))
    kept = (
        word for at, word in enumerate(words, 1) if word not in _ARTICLES or not _noun(words, at)
    )
    return " ".join(str(NUMBER_WORDS.get(word, word)) for word in kept) or plain


def _noun(words: list[str], at: int) -> bool:
    """In "a + b" and "A and B", the a is a name."""
    return at < len(words) and len(words[at]) > 1 and words[at].isalpha() and words[at] != "and"
