"""Models that are Python code: a plug-in's provider, or a function."""

import inspect
import uuid
from collections.abc import Callable
from typing import Any

from PIL import Image

from ...core.errors import BenchloomError, excerpt
from ...core.media.pictures import decode_picture
from ...core.plugins import digest_of
from .endpoint import Endpoint
from .messages import Message, Reply, Request
from .providers import Provider


class PythonProvider(Provider):
    """For a plug-in. It is asked one request at a time, and its replies are stored."""

    def reply(self, model: str, prompt: str, pictures: list[Image.Image]) -> str:
        """`model` is what follows the colon in the model's name."""
        raise NotImplementedError

    def identity(self, model: Endpoint) -> list[str]:
        return [model.model, digest_of(type(self).__module__)]

    def backend(self, model: Endpoint) -> "PythonProvider":
        return self

    def send(self, request: Request) -> Reply:
        name, messages = request.model.name, request.messages
        if request.tools:
            raise BenchloomError(f"{name} is Python code, which cannot be offered tools to call.")
        labels = [f"{own.role}: " * (len(messages) > 1) for own in messages]
        prompt = "\n\n".join(
            label + _text(own) for label, own in zip(labels, messages, strict=True)
        )
        pictures = [decode_picture(picture.read()) for picture in request.pictures]
        text = self.reply(request.model.model, prompt, pictures)
        if not isinstance(text, str):
            raise BenchloomError(
                f"{name} returned {excerpt(text)}. Have it return its reply as text."
            )
        return Reply(stop="finished", text=request.model.scrubbed(text), model=name)


def _text(message: Message) -> str:
    """A picture that stands within the text leaves a mark there."""
    parts = list(message.parts)
    while parts and not isinstance(parts[0], str):
        del parts[0]
    return "".join(part if isinstance(part, str) else "<image>" for part in parts)


class Function(PythonProvider):
    """Nothing shows whether a function still answers as it did, so each gets a new identity."""

    name = "python"

    def __init__(self, function: Callable[..., Any]) -> None:
        self._function, self._identity = function, uuid.uuid4().hex
        try:
            inspect.signature(function).bind("", [])
        except TypeError:
            self.sees = False
        else:
            self.sees = True

    def reply(self, model: str, prompt: str, pictures: list[Image.Image]) -> Any:
        return self._function(prompt, pictures) if self.sees else self._function(prompt)

    def identity(self, model: Endpoint) -> list[str]:
        return [model.model, self._identity]
