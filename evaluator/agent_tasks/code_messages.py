"""What a script's process tells the host. The script could write any of it, so all is checked."""

import json
from typing import IO, Annotated, Any, Literal

from pydantic import BaseModel, Field, NonNegativeInt, TypeAdapter

from ...core.limits import PICTURE_BYTES

_LINE_BYTES = 100_000

_Short = Annotated[str, Field(max_length=300)]


class Ready(BaseModel):
    kind: Literal["ready"]


class Ran(BaseModel):
    kind: Literal["operation"]
    tool: _Short
    call: _Short
    line: NonNegativeInt
    parameters: _Short
    # Height and width.
    size: tuple[NonNegativeInt, NonNegativeInt]
    # The number of the operation whose result it worked on.
    source: NonNegativeInt | None


class Saved(BaseModel):
    kind: Literal["file"]
    name: _Short
    length: Annotated[int, Field(ge=0, le=PICTURE_BYTES)]
    # The number of the operation that made it.
    by: NonNegativeInt | None


class Called(BaseModel):
    kind: Literal["call"]
    tool: _Short
    arguments: dict[str, Any]


class Ended(BaseModel):
    kind: Literal["end"]
    error: Annotated[str, Field(max_length=2000)] | None


Message = Ready | Ran | Saved | Called | Ended
_MESSAGES: TypeAdapter[Message] = TypeAdapter(Message)


def read_message(pipe: IO[bytes]) -> tuple[Message | None, bytes]:
    """With a file's bytes. None at the pipe's end, or for what is not a message."""
    try:
        # Half a character could be neither stored nor sent.
        text = json.dumps(json.loads(pipe.readline(_LINE_BYTES)), ensure_ascii=False)
        message = _MESSAGES.validate_json(text.encode(errors="replace"))
    except (ValueError, RecursionError):
        return None, b""
    return message, pipe.read(message.length) if isinstance(message, Saved) else b""
