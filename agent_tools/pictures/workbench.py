"""One attempt's pictures, and the record of its calls."""

import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from PIL import Image
from pydantic import ValidationError

from ...core.errors import first_fault
from ...models.chat.messages import ReplyType, Tool
from ...schemas.agent_tasks.records import Event

# Of one attempt, with its inputs. Pillow holds 4 bytes a pixel.
MOST_PICTURES = 100
MOST_PIXELS_HELD = 400_000_000


class ToolError(Exception):
    """The call failed. The message is what the agent is told."""


@dataclass(frozen=True)
class Result:
    output: dict[str, Any]
    picture: Image.Image | None = None


@dataclass(frozen=True)
class Instrument:
    tool: Tool
    # Takes an instance of `tool.arguments`, and the attempt so far.
    run: Callable[[Any, "Workbench"], Result]


@dataclass
class Workbench:
    instruments: Mapping[str, Instrument]
    # In RGB: the inputs, then each result.
    pictures: list[Image.Image]
    events: list[Event] = field(default_factory=list)

    @classmethod
    def of(cls, instruments: Iterable[Instrument], inputs: Sequence[Image.Image]) -> "Workbench":
        return cls({own.tool.name: own for own in instruments}, list(inputs))

    def picture(self, index: int) -> Image.Image:
        if not 0 <= index < len(self.pictures):
            raise ToolError(f"image_index must be from 0 to {len(self.pictures) - 1}.")
        return self.pictures[index]

    def add(self, picture: Image.Image) -> int:
        """The index that it gets."""
        held = sum(own.width * own.height for own in (*self.pictures, picture))
        if len(self.pictures) >= MOST_PICTURES or held > MOST_PIXELS_HELD:
            raise ToolError("There is no room for another picture. Work from those that you have.")
        self.pictures.append(picture)
        return len(self.pictures) - 1

    def call(self, name: str, arguments: str | Mapping[str, Any], turn: int = 0) -> Event:
        """`arguments` may be JSON as a model wrote it. A bad call is an event, not an exception."""
        given: dict[str, Any] = {}
        try:
            given = _read(arguments)
            result = self._run(name, given)
            added = [self.add(result.picture)] if result.picture else []
        except ToolError as error:
            output: dict[str, Any] = {"ok": "false", "error": str(error)}
            event = Event(tool=name, arguments=given, ok=False, output=output, turn=turn)
        else:
            output = {"ok": "true"} | result.output
            if result.picture:
                output |= {"new_image_index": added[0], "size": list(result.picture.size)}
            event = Event(
                tool=name, arguments=given, ok=True, output=output, images=added, turn=turn
            )
        self.events.append(event)
        return event

    def _run(self, name: str, given: dict[str, Any]) -> Result:
        if name not in self.instruments:
            raise ToolError(f"There is no such tool. The tools are {', '.join(self.instruments)}.")
        instrument = self.instruments[name]
        try:
            arguments: ReplyType = instrument.tool.arguments.model_validate(given)
        except ValidationError as error:
            raise ToolError(f"{first_fault(error)}.") from None
        return instrument.run(arguments, self)


def _read(arguments: str | Mapping[str, Any]) -> dict[str, Any]:
    try:
        given = json.loads(arguments or "{}") if isinstance(arguments, str) else dict(arguments)
        json.dumps(given, allow_nan=False)
    except (ValueError, RecursionError):
        given = None
    if not isinstance(given, dict):
        raise ToolError("The arguments must be one JSON object.")
    return given
