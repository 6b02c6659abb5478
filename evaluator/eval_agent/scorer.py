"""Run `score` on replies."""

from collections.abc import Sequence
from typing import Any

from ...core.errors import excerpt
from ...schemas.release_reader import Entry
from ..outcomes import UNPARSED, Outcome, SavedReply
from .sandbox import Code


def item_to_score(entry: Entry) -> dict[str, Any]:
    fields = ("question", "choices", "answer", "answers", "answer_type", "source")
    scoring = {key: value for key, value in entry.scoring.items() if key != "mask"}
    return {name: getattr(entry.item, name) for name in fields} | {"scoring": scoring}


def score_all(code: Code, pairs: Sequence[tuple[Entry, SavedReply]]) -> list[Outcome | str]:
    """An outcome, or the text that the code hands to the built-in scorer."""
    cases = [{"item": item_to_score(entry), "reply": reply.response} for entry, reply in pairs]
    return [_outcome(result) for result in code.run("score", cases)]


def _outcome(result: dict[str, Any]) -> Outcome | str:
    if "value" not in result:
        return Outcome("error", detail=f"code_failed: {result.get('error')}")
    if (value := result["value"]) is None:
        return UNPARSED
    if isinstance(value, str):
        return value
    if isinstance(value, int | float) and 0 <= value <= 1:
        return Outcome("scored", float(value))
    problem = f"it returned {excerpt(value)}, not a number from 0 to 1, None or a string"
    return Outcome("error", detail=f"code_failed: {problem}")
