"""Faults in the text of one item."""

import re
from collections.abc import Iterator, Sequence

from ...core.errors import excerpt
from ...core.spelling import plain_punctuation
from ...schemas.audit import Finding, Flagged
from ...schemas.item import IMAGE_MARKER, LETTERS, Item
from ...schemas.kinds import kind_of
from ..duplicates.context import other_fields
from ..duplicates.wording import is_telling, words
from .chance import tally
from .dataset import Dataset, counted, flag, grouped
from .run import ItemCheck

_STATED = re.compile(
    r"\b(?:answer|ans|solution|correct (?:option|choice)|key)\b\s*(?:is\b:?|[:=])\s*", re.IGNORECASE
)
# In brackets, after the question mark, or called a hint.
_ASIDE = re.compile(r"[(\[]([^()\[\]]*)[)\]]|\?([^?]*)\Z|\b(?:hint|note)\b(.*)", re.IGNORECASE)
_SHORTEST_ECHO = 4
# In words.
_SHORTEST_PASSAGE = 6
_CHOOSING = re.compile(
    r"(?i)\b(?:compar\w+|versus|vs)\b|\b(?:between|among|of)\b.{1,200}\b(?:which|who)\b"
    r"|\b(?:which|who)\b.{1,200}\b(?:between|among)\b"
)
# Pairs of one letter, as in AaBb x aabb.
_GENOTYPE = re.compile(r"(?:([a-z])\1|\W)+", re.IGNORECASE)
_WORD = re.compile(r"[^_\W]+")
_CAPITALISED = re.compile(r"\b([A-Z][a-z]{2,}|[A-Z]{3,})\b")


def _option_form(text: str) -> str:
    """Case is kept inside a word and in short ones: it tells Aa from AA, and Co from CO."""
    text = " ".join(plain_punctuation(text).split()).removesuffix(".")
    if _GENOTYPE.fullmatch(text.replace(" x ", " ")):
        return text
    return text if text.islower() else _CAPITALISED.sub(lambda word: word[0].lower(), text)


class RepeatedChoices(ItemCheck):
    name = "repeated_choices"
    remedy = "Replace the repeat, or build with `audit.drop: repeated_choices`."
    _KEY = " is the key"

    def fault(self, item: Item) -> str | None:
        options = item.choices or ()
        # Most items fail this quicker test.
        rough = {"".join(plain_punctuation(own).upper().split()).rstrip(".") for own in options}
        if len(rough) == len(options):
            return None
        letters: dict[str, list[str]] = {}
        for letter, option in zip(LETTERS, options, strict=False):
            letters.setdefault(_option_form(option), []).append(letter)
        if not (repeats := [own for own in letters.values() if len(own) > 1]):
            return None
        same = next((own for own in repeats if item.answer in own), repeats[0])
        text = (item.choices or [])[LETTERS.index(same[0])]
        note = f"options {' and '.join(same)} are each {excerpt(text)}"
        return note + f"; {item.answer}{self._KEY}" * (item.answer in same)

    def finding(self, flagged: list[Flagged]) -> Finding:
        keys = sum(own.note.endswith(self._KEY) for own in flagged)
        message = f"{counted(flagged, 'item offers', 'items offer')} one option twice"
        message += f"; in {keys:,} it is the key, so a right reply may score as wrong" * bool(keys)
        ordered = sorted(flagged, key=lambda own: not own.note.endswith(self._KEY))
        return super().finding(ordered).model_copy(update={"message": message})


def _padded(text: str) -> str:
    found = [own] if (own := text.casefold()).isalnum() else _WORD.findall(own)
    return " ".join(["", *found, ""])


def _states_answer(item: Item) -> bool:
    for match in _STATED.finditer(item.question):
        rest = item.question[match.end() :].split("\n")[0][:1000]
        if item.choices and re.match(rf"(option )?[(\[]?{item.answer}[)\]]?(\.|\s*$|[)\]])", rest):
            return True
        # An instruction goes on: "the answer is yes or no".
        said = re.split(r"[.!?](?:\s|$)|[)\]]\s*$", rest)[0]
        if _padded(said).strip() and _padded(said) == _padded(item.answer_text or ""):
            return True
    return False


def _without_passage(item: Item) -> str:
    """A question about a passage is meant to have its answer there."""
    question = item.question
    for text in other_fields(item).values():
        is_prose = isinstance(text, str) and len(text.split()) >= _SHORTEST_PASSAGE
        if is_prose and question.startswith(f"{text.strip()}\n"):
            return question.removeprefix(text.strip())
    passage, _, last = question.rpartition("\n")
    sentences = len(re.findall(r"\w[.!](?:\s|$)", passage))
    return last if sentences > 1 and "?" in last and "?" not in passage else question


def _compares(question: str, answer: str) -> bool:
    """Whether the answer is one of two or more things that the question sets side by side."""
    if not _CHOOSING.search(question):
        return False
    name = re.escape(_padded(answer).strip()).replace(r"\ ", r"[\W_]+")
    joint = r"(?:,|\b(?:and|to|with|than|vs|versus|against)\b)"
    return bool(
        re.search(rf"(?i)\b{name}\W*?{joint}|{joint}\W*(?:the |that of )?{name}\b", question)
    )


def _echoed(item: Item) -> int | None:
    """The place of the one option that the question spells out; 0 for a free answer."""
    asked = _without_passage(item)
    question = _padded(IMAGE_MARKER.sub(" ", asked))
    options = item.choices or [str(item.answer)]
    places = [at for at, text in enumerate(options) if _padded(text) in question]
    if len(places) != 1:
        return None
    text = re.sub(r"\\[a-z]+", " ", options[places[0]])
    offered = " or " in question and (not item.choices or f"{_padded(text)}or " in question)
    offered = offered or (not item.choices and _compares(asked, options[0]))
    telling = len(text.strip()) >= _SHORTEST_ECHO and is_telling(words(text))
    return places[0] if telling and not offered else None


def _in_an_aside(item: Item) -> bool:
    asides = (part for match in _ASIDE.findall(item.question) for part in match)
    return any(_padded(str(item.answer_text)) in _padded(aside) for aside in asides)


def _telling_echoes(items: Sequence[Item], false_alarms: float, tests: int) -> list[Item]:
    """Where questions name wrong options as readily as right ones, only an aside gives one away."""
    places = ((item, _echoed(item)) for item in items if kind_of(item).worded)
    echoes = [(i, not i.choices or LETTERS[at] == i.answer) for i, at in places if at is not None]
    chosen = [(right, 1 / len(item.choices)) for item, right in echoes if item.choices]
    own = tally(*zip(*chosen, strict=True)) if chosen else None
    plain = not own or own.share > 0.5 or own.stands_out(false_alarms, tests)
    return [i for i, right in echoes if right and (plain or not i.choices or _in_an_aside(i))]


def answer_in_question(dataset: Dataset, false_alarms: float) -> Iterator[Finding]:
    keyed = grouped((item for item in dataset.usable if item.answer is not None), _states_answer)
    sources = grouped(keyed.get(False, ()), lambda item: item.source).values()
    echoed = [i for own in sources for i in _telling_echoes(own, false_alarms, len(sources))]
    kinds = {
        "the answer outright": keyed.get(True),
        "the words of the right answer, and of no other option": echoed,
    }
    for kind, items in kinds.items():
        if items:
            yield Finding(
                check="answer_in_question",
                message=f"{counted(items, 'question gives', 'questions give')} {kind}",
                remedy="Reword them, or build with `audit.drop: answer_in_question`.",
                items=[flag(item, f"it holds {excerpt(item.answer_text)}") for item in items],
            )
