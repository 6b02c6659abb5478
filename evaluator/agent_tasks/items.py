"""Which items are tasks for agents. Nothing here loads a tool."""

from ...schemas.agent_tasks.key import TraceKey
from ...schemas.agent_tasks.records import Trace
from ...schemas.release_reader import Entry
from ..outcomes import Outcome, SavedReply
from .records import TraceResult


def is_task(entry: Entry) -> bool:
    return entry.item.answer_type == "trace"


def key_of(entry: Entry) -> TraceKey:
    """Empty for a task whose answer is hidden, or that has nothing but an answer."""
    return entry.key or TraceKey()


def trace_of(reply: SavedReply | None) -> Trace | None:
    return reply.record if reply and isinstance(reply.record, Trace) else None


def result_of(outcome: Outcome) -> TraceResult | None:
    return outcome.result if isinstance(outcome.result, TraceResult) else None
