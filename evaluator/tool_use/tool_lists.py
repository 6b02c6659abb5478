"""The names of tools, in the order in which a reply gives them."""

import json
import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from ..answers.passages import declarations, visible

_LONGEST_LIST = 100_000
_MOST_WORDS = 5
# A name that holds punctuation or a joining word travels as one private character.
_FIRST_STAND_IN = 0xF0000
_AWKWARD = re.compile(r"[^\w -]|\b(?:and|then|not|none|use|need)\b| - |->")

_MARK = re.compile(
    r"( *+)(?:#++ *+)?(?:(?:step *+)?\(?(\d{1,3}) ?(?:[.):](?!\d)|- )|[-*+•] ) *+(.*)"
)
_SENTENCE = re.compile(r"(?:(?<![\d.!?])|(?<=\d[.!?]))[.!?]++(?: |$)")
_SEPARATOR = re.compile(
    r"[,;|、→⇒➔➜]|[-=]{1,2}>|\\(?:to|rightarrow)\b| > |\b(?:and )?(?:then|followed by)\b"
    r"|(?:^|(?<= ))(?:step )?\(?\d{1,2}[.):] "
)
_ASIDE = re.compile(r"\([^()]{3,300}\)")
_EXPLANATION = re.compile(r": | -{1,2} |(?<=\w)- ")
# Such as "For this job, you will need" and "The tools in the picture are".
_LEAD_IN = re.compile(
    r" *+(?:(?:to|for|in|from|based|looking|sure|okay|so)\b[^,]{0,200}, )?[^,]{0,200}?"
    r"(?:\b(?:you|i|we)\b[^,]{0,20}? (?:need(?: to use)?|use|see)"
    r"|\b(?:tools?|order|plan|there)\b[^,]{0,100}? (?:are|is|be|includes?)"
    r"|\b(?:image|picture|photo|job|task) (?:shows|contains|needs|requires)) "
)
_CLAUSE = re.compile(r"\b(?:is|are|will|would|should|because)\b")
_TABLE = re.compile(r"^\|(.*)\n\|[-:| ]++\n((?:\|.*\n?)++)", re.MULTILINE)
_OPENER = re.compile(
    r"(?:and|first|firstly|second|third|next|finally|lastly|last|after that|afterwards?|also|sure"
    r"|use|using|take|grab|(?:start|begin|finish|end) with|an?|the|some|pair of)(?: |$)"
)
_PURPOSE = re.compile(r" (?:to|for|so|because|which|(?:is|are) (?:needed|used))\b| (?:first|last)$")
_MEANS = re.compile(r" (?:with|using) ")
_NEGATION = re.compile(r"n't\b|\b(?:not|cannot|unable|never|avoid|none|sorry|no (?:need|tools?))\b")
_SET_ASIDE = re.compile(
    r"\b(?:not (?:be )?(?:need|requir|us|necess)|unnecessary|unneeded|irrelevant)"
)
_OTHER_HEADING = re.compile(r"\b(?:notes?|tips?|why|explanation|reasoning|distractors?|unused)\b")
_WRAPPING = " \t.*_\"'[]{}#"
_LIST_KEYS = ("answer", "identified_tools", "tools", "plan", "steps")


@dataclass
class _List:
    heading: str
    indent: int
    # Of its last entry; None for bullets.
    number: int | None
    entries: list[str] = field(default_factory=list)


def read_tools(reply: str, known: Collection[str], every_list: bool = False) -> list[str] | None:
    """In lower case, with repeats. Of several lists the last counts, unless `every_list`.

    `known` has the names of targets and distractors alike. They are never cut or split, and they
    tell a list from prose. Other names are kept too.
    """
    text = visible(reply).lower()
    spelled = {visible(name) if not name.isascii() else name: name for name in sorted(known)}
    if (listed := _json_names(text)) is not None:
        text = "\n".join(f"- {' '.join(name.split())}" for name in listed)
    text = _TABLE.sub(_table_as_list, text)
    awkward = [name for name in spelled if name in text and _AWKWARD.search(name)]
    originals = {}
    for code, name in enumerate(sorted(awkward, key=len, reverse=True), _FIRST_STAND_IN):
        text = re.sub(rf"(?<!\w){re.escape(name)}(?!\w)", chr(code), text)
        originals[code] = name
    reader = _Reader({*spelled, *map(chr, originals)}, every_list)
    declared = next(declarations(text, ("answer", "boxed"), _LONGEST_LIST), None)
    names = reader.passage(text) if declared is None else reader.declared(declared)
    return [spelled.get(n, n) for n in (name.translate(originals) for name in names)] or None


def _table_as_list(table: re.Match[str]) -> str:
    """The column of a Markdown table that is headed "Tool"."""
    headings = table[1].split("|")
    if (at := next((at for at, text in enumerate(headings) if "tool" in text), None)) is None:
        return table[0]
    rows = (line[1:].split("|") for line in table[2].splitlines())
    return "".join(f"- {cells[at].strip()}\n" for cells in rows if at < len(cells))


def _json_names(text: str) -> list[str] | None:
    value: Any = None
    with suppress(ValueError, RecursionError):
        value = json.loads(text.removeprefix("json"))
    if isinstance(value, dict):
        value = next((value[key] for key in _LIST_KEYS if key in value), None)
        value = [value] if isinstance(value, str) else value
    if not isinstance(value, list):
        return None
    names = [v.get("tool", v.get("name")) if isinstance(v, dict) else v for v in value]
    if not all(isinstance(name, str) for name in names):
        return None
    return [str(name).encode(errors="replace").decode() for name in names]


@dataclass(frozen=True)
class _Reader:
    known: Collection[str]
    every_list: bool

    def declared(self, text: str) -> list[str]:
        """What follows a whole answer on one line is a remark."""
        line, _, rest = text.partition("\n")
        if not _MARK.match(line) and not line.rstrip().endswith((",", ":", "[")):
            names = self._prose(line, alone=True)
            if len(names) > 1 or (rest.startswith("\n") and self._has_known(names)):
                return names
        return self.passage(text)

    def passage(self, text: str) -> list[str]:
        lines = [line.rstrip().expandtabs(4) for line in text.split("\n") if line.strip()]
        if len(lines) == 1 and not self._is_entry(lines[0]):
            return self._prose(lines[0], alone=True)
        if not (lists := list(_lists(lines))):
            return self._unmarked(lines)
        # Reasoning in a list may end in the plan on a line of its own.
        if not (self.every_list or _MARK.match(lines[-1]) or lines[-1].startswith(" ")):
            summary = self._pieces(lines[-1].rpartition(": ")[2])
            if len(summary) > 1 and self._is_plain(summary) and not _sets_aside(lines[-1]):
                return summary
        read = [
            [name for entry in own.entries for name in self._entry(entry)]
            for own in lists
            if not _sets_aside(own.heading)
        ]
        if self.every_list:
            return [name for names in read for name in names]
        return next(filter(self._has_known, reversed(read)), read[-1] if read else [])

    def _is_entry(self, line: str) -> bool:
        """As against a whole numbered list on one line."""
        mark = _MARK.match(line)
        return bool(mark and not re.search(r"\d[.):] ", mark[3]))

    def _has_known(self, names: list[str]) -> bool:
        return any(name in self.known for name in names)

    def _is_plain(self, names: list[str]) -> bool:
        return self._has_known(names) and all(map(self._is_name, names))

    def _is_name(self, name: str) -> bool:
        return name in self.known or (name.count(" ") < _MOST_WORDS and not _CLAUSE.search(name))

    def _unmarked(self, lines: list[str]) -> list[str]:
        """A name on each line, a sentence for each step, or one line that has them all."""
        read, heading = [], ""
        for line in lines:
            if line.endswith(":") or line.startswith("#"):
                heading = line
            elif not _sets_aside(heading) and not _sets_aside(line.partition(":")[0]):
                bare = not line.endswith((".", "!", "?")) and line.count(" ") < _MOST_WORDS
                names = self._prose(line, alone=bare or ("," in line and "." not in line))
                read += [(line, names)] if names else []
        whole = [names for line, names in read if len(names) > 1 and all(map(self._is_name, names))]
        wrapped = any(line.endswith(",") for line, _ in read)
        if whole and not (self.every_list or wrapped):
            return whole[-1]
        return [name for _, names in read for name in names]

    def _entry(self, text: str) -> list[str]:
        head, *rest = _EXPLANATION.split(text, 1)
        if _SET_ASIDE.search(text[: len(head) + 24]):
            return []
        names = self._prose(head.rstrip(":"), alone=True)
        # Either "hammer: drives the nails" or "drive the nails: hammer".
        if rest and not self._has_known(names):
            after = self._pieces(_SENTENCE.split(rest[0])[0])
            return after if self._is_plain(after) else names
        return names

    def _prose(self, line: str, alone: bool) -> list[str]:
        """If the line stands `alone`, it need not name a known tool."""
        sentences = [part for part in _SENTENCE.split(_ASIDE.sub("", line)) if part.strip()]
        read = [(sentence, self._sentence(sentence)) for sentence in sentences]
        steps = [
            names
            for sentence, names in read
            if self._has_known(names) or re.match(r" *(?:first|then|next|finally|use)\b", sentence)
        ]
        if not steps and alone:
            return next((names for _, names in read if names), [])
        return [name for names in steps for name in names]

    def _sentence(self, text: str) -> list[str]:
        text = re.split(r",(?: but)? not\b| but not\b| instead of\b| rather than\b", text)[0]
        if _NEGATION.search(text):
            return []
        head, colon, tail = text.partition(": ")
        if colon and not re.search(r"\d$", head):
            text = head if self._has_known(self._pieces(head)) else tail
        lead = _LEAD_IN.match(text)
        if lead and not self._has_known(self._pieces(lead[0])):
            return self._pieces(text[lead.end() :])
        return self._pieces(text)

    def _pieces(self, text: str) -> list[str]:
        names = []
        for piece in _SEPARATOR.split(text):
            parts = [self._name(part) for part in re.split(r" (?:and|&) ", piece)]
            if self._has_known(parts):
                # In "a saw to cut and trim it", what follows "and" is no tool.
                remark = _PURPOSE.search(piece)
                names += [part for part in parts if not remark or part in self.known]
            else:
                names.append(self._name(piece))
        return [name for name in names if name]

    def _name(self, piece: str) -> str:
        name = " ".join(piece.split()).strip(_WRAPPING)
        for _ in range(_MOST_WORDS):
            if name in self.known or not (opener := _OPENER.match(name)):
                break
            name = name[opener.end() :].strip(_WRAPPING)
        if name in self.known:
            return name
        if len(means := _MEANS.split(name, 1)) > 1:
            tool = _PURPOSE.split(re.sub(r"\A(?:an?|the) ", "", means[1]), 1)[0].strip(_WRAPPING)
            if tool in self.known and means[0] not in self.known:
                return tool
        cuts = (
            name[: purpose.start()].strip(_WRAPPING) for purpose in _PURPOSE.finditer(name[:400])
        )
        heads = list(cuts)
        return next((head for head in heads if head in self.known), heads[0] if heads else name)


def _sets_aside(heading: str) -> bool:
    return any(cue.search(heading) for cue in (_NEGATION, _SET_ASIDE, _OTHER_HEADING))


def _lists(lines: list[str]) -> Iterator[_List]:
    """What is indented under an entry, or bulleted under a numbered one, explains that entry."""
    current: _List | None = None
    heading = ""
    for line in lines:
        if not (mark := _MARK.match(line)):
            heading = heading if line.startswith(" ") else line
            continue
        indent, number = len(mark[1]), int(mark[2]) if mark[2] else None
        if current and current.number is not None and number is not None:
            if indent > current.indent + 1:
                continue
            continues = number > current.number or (number == current.number and not heading)
        else:
            continues = bool(current and not heading)
            if (
                current
                and continues
                and (indent > current.indent + 1 or current.number is not None)
            ):
                continue
        if not (current and continues):
            if current:
                yield current
            current = _List(heading, indent, number)
        current.number, heading = number, ""
        current.entries.append(mark[3])
    if current:
        yield current
