"""Which items are tasks for agents. Nothing here loads a tool."""

from pydantic import ValidationError

from ...core.errors import InputError
from ...schemas.agent_tasks.records import TraceKey
from ...schemas.release_reader import Entry


def is_task(entry: Entry) -> bool:
    return entry.item.answer_type == "trace"


def key_of(entry: Entry) -> TraceKey:
    """Empty for a task whose answer is hidden, or that has nothing but an answer."""
    try:
        return TraceKey.model_validate(entry.scoring.get("trace") or {})
    except ValidationError as error:
        place = ".".join(map(str, error.errors()[0]["loc"]))
        raise InputError(
            f"item {entry.item.id}: `scoring` is damaged at 'trace.{place}'. Correct its source "
            "and build the release again."
        ) from None
