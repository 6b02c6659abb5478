"""A choice that comes with one of several numbered reasons."""

import re
from collections.abc import Sequence

from ...schemas.release_reader import Entry
from ..answers.choices import read_choice
from ..answers.passages import DOUBT, LONGEST_PASSAGE, SENTENCE_END, visible
from ..outcomes import Outcome, SavedReply, no_scorer
from ..scorers import score_choice, scored

_NUMBER = r"""["'(\[#]*+(?:(?:reason|number|no\.)\ )?(?P<number>\d{1,3})(?!\.?\d)[)\]"']*+"""
_HEDGE = r"(?P<hedge>\ ?(?:,|/|-|&|or|and)\ ?\(?\d\b)?"
_DECLARED = re.compile(
    rf"""\breason(?:\ number|'s\ number)?["']?\s*+(?:[:=>]|is\b:?)\s*+{_NUMBER}{_HEDGE}""",
    re.IGNORECASE | re.VERBOSE,
)
_MENTIONED = re.compile(rf"\breason\ {_NUMBER}{_HEDGE}", re.IGNORECASE | re.VERBOSE)
# "B3", "B, 3" or "Answer: B (3)" as a whole line.
_PAIR = re.compile(
    r"^((?:Answer: ?)?\(?[A-Z]\)?)[.,;/ -]{0,3}\(?(\d)\)?\.?\Z", re.MULTILINE | re.IGNORECASE
)


def read_reasoned(reply: str, options: Sequence[str]) -> tuple[str | None, int | None]:
    """The option's letter and the reason's number. A hedged reason is none."""
    text = visible(reply)[-10 * LONGEST_PASSAGE :]
    if declared := list(_DECLARED.finditer(text)):
        last = declared[-1]
        # What follows on the reason's line restates it, and may hold an option's words.
        rest = text[last.end() :]
        kept = rest if "answer" in rest.partition("\n")[0].lower() else rest.partition("\n")[2]
        letter = read_choice(f"{text[: last.start()].rstrip(' ,;(')}\n{kept}", options)
        return letter or read_choice(reply, options), None if last["hedge"] else int(last["number"])
    if pair := _PAIR.search(text):
        return read_choice(text[: pair.end(1)], options), int(pair[2])
    return read_choice(reply, options), _only_mention(text)


def _only_mention(text: str) -> int | None:
    mentions = list(_MENTIONED.finditer(text))
    if len({mention["number"] for mention in mentions}) != 1 or mentions[-1]["hedge"]:
        return None
    before = SENTENCE_END.split(text[: mentions[-1].start()])[-1]
    near = [*before.split()[-3:], *text[mentions[-1].end() :].split()[:3]]
    return None if DOUBT.search(" ".join(near)) else int(mentions[-1]["number"])


def right_reason(entry: Entry) -> int | None:
    reason: int | None = entry.scoring.get("world", {}).get("reason")
    return reason


def score_question(entry: Entry, reply: SavedReply) -> Outcome:
    """The right option for the wrong reason gets half."""
    if not (right := right_reason(entry)):
        return score_choice(entry, reply)
    letter, reason = read_reasoned(reply.response, entry.item.choices or ())
    credit = (letter in (entry.item.answer, *entry.item.answers)) * (1 if reason == right else 0.5)
    return scored(f"{letter}, {reason}" if letter and reason else letter, credit)


def score_offline(entry: Entry, reply: SavedReply) -> Outcome:
    """With no world at hand."""
    return (score_question if entry.item.choices else no_scorer)(entry, reply)
