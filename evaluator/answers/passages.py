"""Where in a reply its answer may stand, whatever kind of answer it is."""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

from ...core.spelling import plain_punctuation

T = TypeVar("T")

# Longer than any answer. It keeps the work on a reply in proportion to its length.
LONGEST_PASSAGE = 2000
_MOST_DECLARATIONS = 50

_TOKEN = re.compile(r"</?s>|<\|\w{1,30}\|>|<end_of_(?:utterance|turn)>")
# A base model goes on to invent the next question, and answers that too.
_NEXT_QUESTION = re.compile(r"\n\n\s?(?:Question|Q): ?\n?\S")
_CUE_WORDS = ("answer", "boxed", "choice", "option", "choose", "select", "actually", "答案")
_CUE = re.compile(
    r"""answer(?:>|"\s*+:|'\s*+:|\s*+[:=]|[ ]*+(?=\n)
        |(?:\ (?:to|for)\ [^.\n:]{1,60}?)?\ (?:is|would\ be|should\ be|must\ be|will\ be)\b)
    |boxed\s*+\{
    |(?:choice|option)(?:\s*+:|\ (?:is|would\ be|should\ be)\b)
    |(?:choose|select)\b
    |actually\b,?(?:\ it's|\ it\ is)?
    |答案[是为:]?""",
    re.VERBOSE,
)
_CHOSEN = re.compile(r"(?:correct|best|final|right|my|likely|appropriate|accurate|closest) \Z")
_CHOOSER = re.compile(r"\b(?:i|we)(?:'d|'ll| would| will)? \Z")
_WITHDRAWN = re.compile(r"\b(?:if|whether|wrong|incorrect|your|think the right) (?:the )?\Z")
_FILLER = re.compile(
    r"""(?:[\s:"']++|(?:therefore|thus|then|clearly|definitely|(?:most )?likely|probably)\b,?)*+""",
    re.IGNORECASE,
)
_WRAPPER = re.compile(r"\\(?:text(?:bf|it|rm)?|math(?:bf|rm)|mbox|boxed)\s*\{([^{}]*)\}")
_MARKUP = re.compile(r"\\[()\[\],;! ]|\\left|\\right|\\q?quad|\\bf\b|\\?\$|</?answer>")
_WIDE = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)} | {0x3002: ".", 0xA0: " "}
_TYPESET = re.compile("[\xa0\u2013-\u201d\u2212\u3002\uff01-\uff5e]+")
_BRACE = re.compile(r"[{}]")
SENTENCE_END = re.compile(r"[.!?](?:\s|$)|\n")
DOUBT = re.compile(
    r"n't\b|\b(?:not|no|cannot|unable|neither|nor|either|or|if|whether|unless|except|impossible"
    r"|incorrect|wrong|false|unclear|unsure|maybe|might|could|eliminate[ds]?|ruled? out)\b|\?",
    re.IGNORECASE,
)


class UndecidedError(Exception):
    """The reply's last word is a hedge or is no possible answer, so nothing before it stands."""


def visible(reply: str) -> str:
    """The reply without thinking, special tokens and emphasis."""
    if "<" in reply:
        reply = _TOKEN.sub("", reply.rpartition("</think>")[2].partition("<think>")[0])
    if not reply.isascii():
        reply = _TYPESET.sub(lambda found: plain_punctuation(found[0].translate(_WIDE)), reply)
    reply = reply.replace("**", "").replace("`", "").replace("\r\n", "\n").strip()
    if "\n\nQ" in reply and (onward := _NEXT_QUESTION.search(reply)):
        answered = reply[: onward.start()]
        return answered if next(declarations(answered), None) else reply
    return reply


def unwrapped(passage: str) -> str:
    """Without LaTeX's boxes, fonts and delimiters."""
    if "\\" in passage or "$" in passage or "<" in passage:
        for _ in range(2):
            passage = _WRAPPER.sub(r"\1", passage)
        passage = _MARKUP.sub(" ", passage)
    return passage.strip()


def declarations(
    text: str, cue_words: Sequence[str] = _CUE_WORDS, longest: int = LONGEST_PASSAGE
) -> Iterator[str]:
    """What follows each cue such as "Answer:", the last first."""
    # One lower-case letter is longer than its capital, which would shift every position.
    lower = text.replace("\u0130", "i").lower()
    starts = []
    for word in cue_words:
        end = len(lower)
        for _ in range(_MOST_DECLARATIONS):
            if (end := lower.rfind(word, 0, end)) < 0:
                break
            starts.append(end)
    for start in sorted(starts, reverse=True):
        cue = _CUE.match(lower, start)
        if cue and _declares(cue[0], lower[max(0, start - 24) : start]):
            rest = text[cue.end() : cue.end() + longest]
            if cue[0].endswith("{"):
                rest = _braced(rest)
            elif cue[0].endswith(">"):
                rest = rest.partition("</")[0]
            rest = unwrapped(rest)
            if rest := rest[filler.end() if (filler := _FILLER.match(rest)) else 0 :]:
                yield rest


def _declares(cue: str, before: str) -> bool:
    if cue.startswith(("choice", "option")):
        return bool(_CHOSEN.search(before))
    if cue.startswith(("choose", "select")):
        return bool(_CHOOSER.search(before))
    if cue.startswith("actually"):
        return before.rstrip(" ").endswith((".", "\n", "wait,", "no,"))
    return not before.endswith("/") and not _WITHDRAWN.search(before)


def _braced(text: str) -> str:
    depth = 1
    for brace in _BRACE.finditer(text):
        depth += 1 if brace[0] == "{" else -1
        if not depth:
            return text[: brace.start()]
    return ""


def first_sentence(passage: str) -> str:
    end = SENTENCE_END.search(passage)
    return passage[: end.start()] if end else passage


def last_line(text: str) -> str:
    return unwrapped(text[-LONGEST_PASSAGE:].rpartition("\n")[2])


def find_answer(
    reply: str, declared: Callable[[str], T | None], undeclared: Callable[[str], T | None]
) -> T | None:
    """The last declared answer that can be read; with none, what the reply as a whole states."""
    text = visible(reply)
    try:
        for passage in declarations(text):
            if (answer := declared(passage)) is not None:
                return answer
        return undeclared(text) if text else None
    except UndecidedError:
        return None
