"""One of an item's options, named by its letter or by its text."""

import re
from collections.abc import Sequence
from functools import cached_property, lru_cache

from ...schemas.item import LETTERS
from .numbers import read_number
from .passages import (
    DOUBT,
    LONGEST_PASSAGE,
    SENTENCE_END,
    UndecidedError,
    find_answer,
    first_sentence,
    last_line,
    unwrapped,
)
from .words import read_yes_no, text_key

_NOUN = r"(?i:option|choice|answer|letter)"
# "A red cube" and "I think" begin with words, and "e.g." and "B-52" with no label.
_LABEL = re.compile(
    rf"""(?:{_NOUN}\ )?(?:[(\[{{]\ *+\(?(?P<bracketed>[A-Za-z])\ ?[)\]}}]
    |(?P<marked>[A-Za-z])(?=[.):](?:\s|$)|\ *(?:[\n"}}]|$))
    |(?P<capital>[A-Z])(?=[,;!]|[.):][A-Z0-9][^.]|\ [-(]|/[A-Z]\b
        |\ (?:is|because|since|as|or|and)\b))""",
    re.VERBOSE,
)
_ANOTHER = re.compile(
    rf"""[.)]?\ ?(?:,|/|&|,?\ ?\b(?:or|and)\b)\ ?(?:maybe\ |possibly\ |perhaps\ )?(?:{_NOUN}\ )?
    (?:\([A-Za-z]\)|[A-Za-z](?=[.,)]|\ *$|\ *\n|\ (?:or|and|are)\b))
    |[^\n.]{{1,80}}?\ or\ \([A-Z]\)|\?""",
    re.VERBOSE,
)
_REJECTED = re.compile(r"\)? is (?:not\b|incorrect|wrong|false)")
_LINE_LABEL = re.compile(rf"^[\s*-]{{0,8}}(?:{_NOUN} )?\(?([A-Z])[.):]", re.MULTILINE)
_MENTION = re.compile(
    r"(?<![\w)])\(([A-Z])\)|\b(?:[Oo]ption|[Cc]hoice) ([A-Z])\b"
    r"|\b([A-Z]) is (?:the )?(?:correct|best)\b|\b[Ii]t(?:'s| is) ([A-Z])(?=[.!]|$)"
)
_CONCLUSION = re.compile(r"(?:therefore|thus|hence|so|in conclusion)\b", re.IGNORECASE)
_NO_OPTION = re.compile(
    r"(?:none|neither|not (?:among|listed|in|one)|either|both)\b", re.IGNORECASE
)


_QUANTITY = re.compile(r"((?:- )?[\d.]+) ([a-z %]+(?:\^ [23])?)")
# A longer reply that happens to hold an option's words has not thereby chosen it.
_SHORT_REPLY = 400


def read_choice(reply: str, options: Sequence[str]) -> str | None:
    reader = _reader(tuple(options))
    return find_answer(reply, reader.declared, reader.stated)


class _Reader:
    def __init__(self, options: tuple[str, ...]) -> None:
        self._options, self._letters = options, LETTERS[: len(options)]
        self._longest = max(map(len, options), default=0)

    def declared(self, passage: str) -> str | None:
        if _is_listing(passage):
            return None
        if letter := self._leading(passage):
            return letter
        if _NO_OPTION.match(passage):
            raise UndecidedError
        return self._mentioned(first_sentence(passage))

    def stated(self, text: str) -> str | None:
        if "\n" in text and len(set(_LINE_LABEL.findall(text))) > 1:
            return self._after_listing(text)
        ending = last_line(text)
        if "\n" in text and (letter := self._leading(ending)):
            return letter
        closing = SENTENCE_END.split(ending.rstrip(".!"))[-1]
        if _CONCLUSION.match(closing) and (letter := self._mentioned(closing)):
            return letter
        opening = unwrapped(text[:LONGEST_PASSAGE])
        # In a worked solution, (a) is the first part of the question.
        if len(opening.partition("\n")[0]) > _SHORT_REPLY and not _LINE_LABEL.match(opening):
            return self._mentioned(opening) if len(text) <= LONGEST_PASSAGE else None
        if (letter := self._leading(opening)) or len(text) > LONGEST_PASSAGE:
            return letter
        return self._mentioned(opening) or self._described(opening)

    def _after_listing(self, text: str) -> str | None:
        """A reply that goes through the options has chosen only if it then says so."""
        *earlier, ending = text[-LONGEST_PASSAGE:].split("\n")
        labels = _LINE_LABEL.findall(text)
        if _LINE_LABEL.match(ending):
            restated = labels[-1] in labels[:-1] and not _LINE_LABEL.match("".join(earlier[-1:]))
            in_turn = labels[-1] > labels[-2] and labels.count(labels[-2]) > 1
            return self._leading(unwrapped(ending)) if restated and not in_turn else None
        ending = unwrapped(ending)
        if len(ending) == 1:
            return self._leading(ending)
        return self._mentioned(ending) if _CONCLUSION.match(ending) else None

    def _leading(self, passage: str) -> str | None:
        line = passage.partition("\n")[0]
        if not (label := _LABEL.match(passage)):
            return self._named(line) or self._named(first_sentence(line))
        letter = label[label.lastgroup or 0].upper()
        rest = line[label.end() :]
        # An option may itself begin like a label: "E. coli", "A is closer", "I and II".
        doubtful = (rest or letter not in self._letters) and not label["bracketed"]
        if doubtful and (named := self._named(line)):
            return named
        if label["capital"] and letter not in self._letters:
            return None
        if rest.strip(' .)"}') and (named := self._named(rest.lstrip(" .):-"))):
            if named != letter and len(rest.strip(" .):-")) > 1:
                raise UndecidedError
            if named == letter:
                return letter
        if letter not in self._letters or _ANOTHER.match(passage, label.end()):
            raise UndecidedError
        return None if _REJECTED.match(rest) else letter

    @cached_property
    def _by_text(self) -> dict[str, str | None]:
        """None for a text that two options share. A unit that all options have may be left out."""
        keys = list(map(text_key, self._options))
        spellings = list(zip(keys, self._letters, strict=True))
        quantities = [found for key in keys if (found := _QUANTITY.fullmatch(key))]
        if len(quantities) == len(keys) and len({found[2] for found in quantities}) == 1:
            spellings += zip((found[1] for found in quantities), self._letters, strict=True)
        letters: dict[str, str | None] = {}
        for key, letter in spellings:
            letters[key] = None if key in letters else letter
        return letters

    def _named(self, text: str) -> str | None:
        return self._by_text.get(text_key(text)) if len(text) <= 2 * self._longest + 20 else None

    def _described(self, text: str) -> str | None:
        """A short reply that holds one option's text, in its first sentence, and no other's."""
        if self._by_text.keys() == {"yes", "no"}:
            return self._by_text.get(read_yes_no(text) or "")
        opening = first_sentence(text)
        if len(text) > _SHORT_REPLY or DOUBT.search(text[: len(opening) + 1]):
            return None
        if all(key.isdecimal() for key in self._by_text):
            return self._by_text.get(str(read_number(text)))
        whole = f" {text_key(text)} "
        held = [key for key in self._by_text if f" {key} " in whole]
        if len(held) != 1 or not re.search("[a-z]{2}", held[0]) or held[0][0].isdigit():
            return None
        return self._by_text[held[0]] if f" {held[0]} " in f" {text_key(opening)} " else None

    def _mentioned(self, text: str) -> str | None:
        """The only option that the text refers to, unless its sentence casts doubt on it."""
        mentions = list(_MENTION.finditer(text))
        letters = {mention[mention.lastindex or 0] for mention in mentions}
        if len(letters) != 1 or (letter := letters.pop()) not in self._letters:
            return None
        before = SENTENCE_END.split(text[: mentions[-1].start()])[-1]
        after = text[mentions[-1].end() :]
        doubted = DOUBT.search(before) or DOUBT.search(" ".join(first_sentence(after).split()[:4]))
        return None if doubted else letter


def _is_listing(passage: str) -> bool:
    second = _LINE_LABEL.match(passage.partition("\n")[2])
    first = second and _LINE_LABEL.match(passage)
    return bool(first and second and first[1] != second[1])


_reader = lru_cache(maxsize=50_000)(_Reader)
