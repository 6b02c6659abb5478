"""The action of a reply, or the steps of a plan, as written. A world says what they mean."""

import ast
import json
import re
import warnings
from collections.abc import Callable, Collection, Iterator
from typing import Any

from ..answers.passages import visible

# Of a longer reply only the end is searched.
_SEARCHED_FOR_ACTION = 8000
_OPENING = re.compile(r"""\(\s*+(?:(['"])[\w -]++\1|([A-Za-z_]\w*+))\s*+,""")
_PARENTHESIS = re.compile(r"[()]")
_LABELS = re.compile(r"\A(?:(?:python|json|text)\s*\n)?\s*(?:(?:next )?action\s*[:=])?", re.I)
# An action's name and its target. Where the two are not told apart, all is in the first.
Written = tuple[str, str]
MOST_STEPS = 1000
_SEARCHED = 100_000
_LIST_KEYS = ("actions", "plan", "steps", "actionlist", "answer")
_NAME_KEYS = ("action", "primitive", "function", "verb", "command", "type", "name")
_TARGET_KEYS = ("target", "destination", "container", "zone", "object", "argument", "args", "arg")
_BRACKET = re.compile(r"[\[\]{}]")
_QUOTED_KEY = re.compile(r"""["']actions?["']\s*+:""", re.IGNORECASE)
_MARK = re.compile(r"(\s*+)(?:(?:step )?(\d{1,4})\s?[.):]|([-*\u2022])(?=\s))\s*+", re.IGNORECASE)
_CALL = re.compile(
    r"""\(\s*+['"]([\w ]{1,30})['"]\s*+,\s*+['"]([^'"()]{0,80})['"]\s*+\)
    |\b([A-Za-z_]{1,30})\(([^()]{0,80})\)""",
    re.VERBOSE,
)
_JOINTS = re.compile(r"(?:\W|first|then|and|next|finally|plan|actions?|answer|done)*+", re.I)
_BETWEEN_STEPS = re.compile(r"[,;.](?: (?:and )?then)? | (?:->|\u2192|and then|and|then) ", re.I)
_EXPLANATION = re.compile(r" - | #| //|[.;](?: |\Z)")


def answer_part(reply: str) -> str:
    """The last <answer> block after any thinking; with none, all that is not thinking."""
    _, opened, block = reply.rpartition("</think>")[2].rpartition("<answer>")
    return visible(block.partition("</answer>")[0] if opened else reply)


def read_action_text(reply: str, functions: Collection[str]) -> str:
    """The last balanced pair that starts with a name. With none, the text, which may then fail."""
    text = answer_part(reply)[-_SEARCHED_FOR_ACTION:]
    ends, found, read_to = _closings(text), None, 0
    for opening in _OPENING.finditer(text):
        start, bare = opening.start(), opening[2]
        if start >= read_to and start in ends and (bare is None or bare in functions):
            read_to = ends[start]
            found = text[start:read_to]
            if bare:
                found = re.sub(rf"""(?<!['"])\b{bare}\b""", repr(bare), found)
    return " ".join((found or _LABELS.sub("", text)).split())


def _closings(text: str) -> dict[int, int]:
    """Where each parenthesis that is closed ends, by where it opens."""
    unclosed, ends = [], {}
    for mark in _PARENTHESIS.finditer(text):
        if mark[0] == "(":
            unclosed.append(mark.start())
        elif unclosed:
            ends[unclosed.pop()] = mark.end()
    return ends


def read_plan(reply: str, known: Callable[[Written], bool]) -> list[Written] | None:
    """The last plan in the reply. A step that is not `known` stays in it."""
    text = answer_part(reply)[-_SEARCHED:]
    spans, balanced = _outermost(text)
    values = [value for span in spans if (value := _data(span)) is not None]
    for value in reversed(values):
        if (steps := _steps_of(value)) is not None and (
            isinstance(value, dict) or any(map(known, steps)) or spans == [text]
        ):
            return steps if len(steps) <= MOST_STEPS else None
    if _QUOTED_KEY.search(text):
        # One object a step. Of JSON that is broken, the readable part would pass for the plan.
        steps = _steps_of(values) if balanced and len(values) == len(spans) else None
        return steps if steps and len(steps) <= MOST_STEPS else None
    lists = [own for own in _listed(text, known) if 2 * sum(map(known, own)) >= len(own)]
    return lists[-1] if lists and len(lists[-1]) <= MOST_STEPS else None


def _outermost(text: str) -> tuple[list[str], bool]:
    """The closed brackets that lie in no closed one, and whether all are closed."""
    unclosed: list[int] = []
    spans: list[tuple[int, int]] = []
    for mark in _BRACKET.finditer(text):
        if mark[0] in "[{":
            unclosed.append(mark.start())
        elif unclosed:
            start = unclosed.pop()
            while spans and spans[-1][0] > start:
                spans.pop()
            spans.append((start, mark.end()))
    return [text[start:end] for start, end in spans], not unclosed


def _data(span: str) -> Any:
    """JSON, or else a Python literal, which allows single quotes and a last comma."""
    for read in (json.loads, ast.literal_eval):
        try:
            with warnings.catch_warnings(action="ignore"):
                return read(span)
        except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError, OverflowError):
            continue
    return None


def _field(value: dict[Any, Any], keys: tuple[str, ...]) -> Any:
    plain = {re.sub(r"[\W_]", "", key).lower(): v for key, v in value.items() if type(key) is str}
    return next((plain[key] for key in keys if plain.get(key) is not None), None)


def _steps_of(value: Any) -> list[Written] | None:
    while isinstance(value, dict):
        value = _field(value, _LIST_KEYS)
    if not isinstance(value, list):
        return None
    steps = [step for entry in value if (step := _step(entry))]
    return steps if len(steps) == len(value) else None


def _step(entry: Any) -> Written | None:
    if isinstance(entry, dict):
        entry = [_field(entry, _NAME_KEYS), _field(entry, _TARGET_KEYS)]
    match entry:
        case str(phrase) | [str(phrase)] | [str(phrase), None | "" | []]:
            calls = _calls(phrase)
            return calls[0] if len(calls) == 1 else (phrase, "")
        case [str(name), str(target) | [str(target)]]:
            return name, target
    return None


def _calls(line: str) -> list[Written]:
    return [(a or c, (b or d).strip(" '\"")) for a, b, c, d in _CALL.findall(line)]


def _listed(text: str, known: Callable[[Written], bool]) -> Iterator[list[Written]]:
    """Each numbered list, whatever stands between its entries, and each run of other steps."""
    steps: list[Written] = []
    style, depth, number, heading = "", 0, 0, False
    for line in filter(str.strip, text.split("\n")):
        mark = _MARK.match(line)
        indent = len(line) - len(line.lstrip())
        own = _line_steps(line[mark.end() :] if mark else line, bool(mark), known)
        own_style = "plain" if not mark else "bullet" if mark[3] else "number"
        if steps and style != "plain" and indent > depth and own_style != "number":
            # Calls under an entry in words are its steps. Anything else there explains it.
            if _calls(line) and own:
                steps[len(steps) - heading :] = own
                heading = False
            continue
        if not own and style == "number":
            continue
        restarts = bool(mark and mark[2] and int(mark[2]) <= number)
        if steps and (not own or own_style != style or restarts):
            yield steps
            steps = []
        steps += own
        heading = not _calls(line)
        style, depth, number = own_style, indent, int(mark[2]) if mark and mark[2] else 0
    if steps:
        yield steps


def _line_steps(line: str, marked: bool, known: Callable[[Written], bool]) -> list[Written]:
    """A line outside a list holds steps only if it holds nothing else."""
    if calls := _calls(line):
        return calls if marked or _JOINTS.fullmatch(_CALL.sub("", line)) else []
    parts = [(part, "") for part in _BETWEEN_STEPS.split(line.strip(" ."))]
    if all(map(known, parts)):
        return parts
    return [(_EXPLANATION.split(line.strip())[0], "")] if marked else []
