"""What kind of step an event is, and what a reply holds."""

import json
import re
from collections.abc import Sequence

from ...schemas.agent_tasks.records import Event

# Agentic-MME's names for a run of code, and for an operation in it.
SCRIPT = "run_visual_processing_code"
IN_CODE = "python_image_processing"
OPERATIONS = ("crop", "rotate", "flip", "resize", "enhance")
SEARCH, LENS = "google_search", "google_lens_search"
WEB = (SEARCH, LENS, "fetch_webpage", "download_image", "knowledge_query", "live_lookup")
_FILTERS = (
    "grayscale invert equalize sharpen autocontrast blur denoise edge_detect threshold".split()
)
_PERCEPTION = ("ocr", "detect", "segment", "depth", "difference")
# In an imported event's `meta`: it was read from code that never got to it.
NEVER_RAN = "never_ran"
# There, or among its arguments: the place of the operation in code whose result it took.
SOURCE = "source"

_ANSWER = re.compile(r"<answer>(.*?)(?:</answer>|\Z)", re.DOTALL | re.IGNORECASE)
_CODE = re.compile(r"<code>(.*?)</code>", re.DOTALL | re.IGNORECASE)
_FENCED = re.compile(r"\s*```\w*\n(.*)```\s*", re.DOTALL)


def is_web(event: Event) -> bool:
    return event.tool in WEB


def is_visual(event: Event) -> bool:
    return event.tool in (*OPERATIONS, *_FILTERS, *_PERCEPTION, SCRIPT, IN_CODE)


def is_image_call(event: Event) -> bool:
    return not event.by_code and event.tool in (*OPERATIONS, *_FILTERS)


def family(event: Event) -> str:
    """Filters and changes of colour count as enhancing."""
    return "enhance" if event.tool in _FILTERS else event.tool


def operation_in(verifier: str) -> str | None:
    return next((name for name in OPERATIONS if name in verifier.lower()), None)


def steps_of(events: Sequence[Event]) -> dict[int, Event]:
    """What the agent did, by place. A script that ran is no step beside its operations."""
    return {
        at: event
        for at, event in enumerate(events)
        if not (event.meta.get(NEVER_RAN) or event.output.get("declared_only"))
        and (event.tool != SCRIPT or not event.ok)
    }


def lineage(events: Sequence[Event], at: int) -> set[int]:
    """The event, and those whose work it builds on."""
    made_by = {index: place for place, event in enumerate(events) for index in event.images}
    found = [at]
    while True:
        event = events[found[-1]]
        index = event.arguments.get("image_index")
        source = event.meta.get(SOURCE, event.arguments.get(SOURCE)) if event.by_code else None
        earlier = made_by.get(index) if isinstance(index, int) else source
        if not (isinstance(earlier, int) and 0 <= earlier < found[-1]):
            return set(found)
        found.append(earlier)


def stated(event: Event) -> str:
    """The text that a web tool, or OCR, found."""
    return str(event.output.get("context") or event.output.get("text") or "")


def told(event: Event) -> str:
    """What goes back to the model for a call."""
    if not event.ok:
        return f"Error: {event.output.get('error', 'the call failed.')}"
    if is_web(event) and event.output.keys() & {"context", "text"}:
        picture = event.output.get("image_url")
        notes = [f"The page's picture: {picture}"] * bool(picture)
        notes += ["[The page goes on.]"] * bool(event.output.get("truncated"))
        return "\n\n".join([stated(event) or "There is no text.", *notes])
    return json.dumps(event.output, ensure_ascii=False)


def written(event: Event) -> str:
    shown = {name: value for name, value in event.arguments.items() if name not in ("op", SOURCE)}
    return f"{event.tool} {json.dumps(shown, ensure_ascii=False)}"


def _said(reply: str) -> str:
    return reply.rpartition("</think>")[2]


def tagged_answer(reply: str) -> str | None:
    return found[1].strip() if (found := _ANSWER.search(_said(reply))) else None


def final_answer(reply: str) -> str:
    """What the first answer tag holds, closed or not; with none, the whole reply."""
    return _said(reply).strip() if (tagged := tagged_answer(reply)) is None else tagged


def code_in(reply: str) -> str:
    """The blocks of one reply make one script."""
    text = _said(reply)
    # Ending at the last closing tag keeps the search linear.
    blocks = _CODE.findall(text[: text.lower().rfind("</code>") + len("</code>")])
    bare = (found[1] if (found := _FENCED.fullmatch(block)) else block for block in blocks)
    return "\n".join(block.strip("\n") for block in bare if block.strip())
