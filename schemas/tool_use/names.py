"""Tool names: when two are spellings of one, and where a text uses one.

Nothing here goes by edit distance, which cannot tell a band saw from a hand saw.
"""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache

from ...core.spelling import loose

LONGEST_NAME = 100

# A number with its fraction, one character of a script that has no spaces, or a run of letters.
_WORD = re.compile(r"\d+(?:[./]\d+)*|[\u3040-\u9fff]|[^\s!-@\[-`{-~\u2010-\u2027\u3000-\u9fff]+")
_SPELLINGS = {
    "adz": "adze",
    "aluminium": "aluminum",
    "ax": "axe",
    "calliper": "caliper",
    "centre": "center",
    "colour": "color",
    "disk": "disc",
    "fibre": "fiber",
    "gage": "gauge",
    "jeweller": "jeweler",
    "metre": "meter",
    "mitre": "miter",
    "mould": "mold",
    "plough": "plow",
    "tyre": "tire",
    "vice": "vise",
}
_IRREGULAR = {"axes": "axe", "gases": "gas", "lens": "lens", "lenses": "lens", "mice": "mouse"}
_IRREGULAR |= {"adzes": "adze", "shelves": "shelf", "feet": "foot", "teeth": "tooth"}
_PLURAL_ONLY = frozenset(
    "bellows binoculars clippers dividers forceps glasses gloves goggles headphones loppers "
    "nippers pincers pliers scissors secateurs shears snips tongs tweezers".split()
)
_VERB_ENDING = re.compile(r"(?P<stem>.{3,}?)(?:ing|ed)")
_ABBREVIATION = re.compile(r"[A-Za-z][A-Z]")
_MOST_WORDS = 12


def _singular(word: str) -> str:
    if word in _IRREGULAR:
        return _IRREGULAR[word]
    if word.endswith("knives"):
        return word[:-3] + "fe"
    if word.endswith("ies") and len(word) > 4:
        return word[:-3] + "y"
    if word.endswith(("ches", "shes", "sses", "xes", "atuses")):
        return word[:-2]
    return word[:-1] if len(word) > 3 and re.search(r"[^sui]s$", word) else word


@lru_cache(maxsize=65_536)
def _base(word: str) -> str:
    single = _singular(word)
    return _SPELLINGS.get(single, single)


def _words(text: str) -> list[str]:
    return [_base(word) for word in _WORD.findall(re.sub(r"'s\b|'", "", loose(text)))]


@lru_cache(maxsize=262_144)
def tool_key(name: str) -> str:
    """The same for any case, spacing, hyphens, possessive, number, and British or US spelling."""
    return "".join(_words(name))


def tidy_name(name: str) -> str:
    """As a benchmark shows it. Answers are lists with commas, so a name has none."""
    words = re.sub(r"[,;_]", " ", name).strip(" .").split()
    if "".join(words).isupper():
        return " ".join(words).lower()
    return " ".join(word if _ABBREVIATION.search(word) else word.lower() for word in words)


def singular_name(name: str) -> str:
    """For catalogues that name tools in the plural, often with an abbreviation after them."""
    words = name.split()
    at = next((at for at in reversed(range(len(words))) if words[at].islower()), None)
    if at is not None and words[at] not in _PLURAL_ONLY:
        words[at] = _singular(words[at])
    return " ".join(words)


def _stems(word: str) -> set[str]:
    """`chiselling` and `filed` give their tools away."""
    if not (match := _VERB_ENDING.fullmatch(word)):
        return {word}
    stem = match["stem"]
    return {word, stem, stem + "e", *([stem[:-1]] if stem[-1] == stem[-2] else [])}


def _spans(text: str, names: Iterable[str], verbs: bool) -> Iterator[tuple[str, int, int]]:
    by_key, words = {tool_key(name): name for name in names}, _words(text)
    longest = max(map(len, by_key), default=0)
    for start in range(len(words)):
        joined = ""
        for end in range(start, min(start + _MOST_WORDS, len(words))):
            for last in sorted(_stems(words[end])) if verbs else (words[end],):
                if joined + last in by_key:
                    yield by_key[joined + last], start, end
            joined += words[end]
            if len(joined) >= longest:
                break


def hinted_at(text: str, names: Iterable[str]) -> list[str]:
    """The names that the text uses, as nouns or as verbs."""
    return list(dict.fromkeys(name for name, _, _ in _spans(text, names, verbs=True)))


def unnamed(text: str, names: list[str]) -> list[str]:
    """The names that the text lacks. `Saw` is not named by `hand saw`, if that is a name too."""
    spans = list(_spans(text, names, verbs=False))
    within = {
        (at, to)
        for _, start, end in spans
        for at in range(start, end + 1)
        for to in range(at, end + 1)
        if (at, to) != (start, end)
    }
    found = {name for name, start, end in spans if (start, end) not in within}
    return [name for name in names if name not in found]
