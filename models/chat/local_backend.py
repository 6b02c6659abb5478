"""A chat model run in this process by transformers, one request at a time."""

import io
import json
import re
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

from jinja2 import TemplateError
from PIL import Image

from ...core.errors import InputError
from ...prompts.library import Prompts
from ..pinning import PinnedModel, loading_options, unavailable
from .messages import Message, Picture, Reply, Request, ToolCall, Usage
from .service import FailureKind, ServiceError

_TOOL_CALL = re.compile(r"<tool_call>(.*?)(?:</tool_call>|\Z)", re.DOTALL)
# Sampling draws on torch's one generator, and one request already uses every core.
_ONE_AT_A_TIME = threading.Lock()


class LocalBackend:
    def __init__(self, pinned: PinnedModel) -> None:
        self._pinned = pinned
        with _ONE_AT_A_TIME:
            self._processor, self._network = _load(pinned)
        self._tokenizer = getattr(self._processor, "tokenizer", self._processor)
        self._sees = self._tokenizer is not self._processor
        added = self._tokenizer.added_tokens_decoder.values()
        special = [re.escape(token.content) for token in added if token.special]
        self._special = re.compile("|".join(special) or "(?!)")

    def send(self, request: Request) -> Reply:
        import torch

        name = request.model.name
        if request.draw:
            raise InputError(f"{name} cannot draw. Name an openai: or gemini: picture model.")
        if request.pictures and not self._sees:
            raise InputError(
                f"{name} cannot see pictures. Give it an entry under `models` with "
                "`vision: false`; in a build, `dimensions.max_pictures: 0` does too."
            )
        temperature = request.model.settings.temperature
        options: dict[str, Any] = {"do_sample": bool(temperature)}
        if temperature:
            options["temperature"] = temperature
        with _ONE_AT_A_TIME, torch.inference_mode(), _explained():
            inputs = self._inputs(request)
            start = inputs["input_ids"].shape[1]
            self._require_room(start + request.max_tokens)
            field, spellings = self._spellings(request)
            if spellings:
                options["prefix_allowed_tokens_fn"] = self._only(spellings, start)
            torch.manual_seed(int(request.key[:8], 16))
            output = self._network.generate(**inputs, max_new_tokens=request.max_tokens, **options)
        tokens = output[0, start:].tolist()
        ended = tokens[-1] in self._end_tokens or len(tokens) < request.max_tokens
        text = self._tokenizer.decode(tokens, skip_special_tokens=True)
        if tuple(tokens[:-1]) in spellings:
            text = json.dumps({field: spellings[tuple(tokens[:-1])]})
        calls = _tool_calls(text) if request.tools else ()
        return Reply(
            stop="finished" if ended else "truncated",
            text=_TOOL_CALL.sub("", text) if calls else text,
            tool_calls=calls,
            usage=Usage(input_tokens=start, output_tokens=len(tokens)),
            model=self._pinned.revision,
        )

    @property
    def _end_tokens(self) -> list[int]:
        ends = self._network.generation_config.eos_token_id
        ends = self._tokenizer.eos_token_id if ends is None else ends
        return ends if isinstance(ends, list) else [ends]

    def _require_room(self, tokens: int) -> None:
        room = getattr(self._network.config.get_text_config(), "max_position_embeddings", tokens)
        if tokens > room:
            raise ServiceError(
                FailureKind.REQUEST, f"it needs {tokens} tokens; the model has {room}"
            )

    def _inputs(self, request: Request) -> Any:
        messages = list(request.messages)
        # Chat templates differ in their form of tools, or drop them, so they go in as text.
        if request.tools:
            tools = Prompts().render("tools", tools=request.tools)
            own = messages.pop(0).text + "\n\n" if messages[0].role == "system" else ""
            messages.insert(0, Message("system", (own + tools,)))
        inputs = self._processor.apply_chat_template(
            [self._turn(message) for message in messages],
            add_generation_prompt=True,
            tokenize=True,
            return_dict=True,
            return_tensors="pt",
        ).to(self._network.device)
        return inputs.to(self._network.dtype) if self._sees else inputs

    def _turn(self, message: Message) -> dict[str, Any]:
        parts = list(message.parts)
        for call in message.tool_calls if message.role == "assistant" else ():
            written = f'{{"name": {json.dumps(call.name)}, "arguments": {call.arguments}}}'
            parts.append(f"<tool_call>{written}</tool_call>")
        content = [self._part(part) for part in parts]
        return {
            "role": "user" if message.role == "tool" else message.role,
            "content": content if self._sees else "".join(part["text"] for part in content),
        }

    def _part(self, part: str | Picture) -> dict[str, Any]:
        if isinstance(part, Picture):
            return {"type": "image", "image": Image.open(io.BytesIO(part.read())).convert("RGB")}
        # A question that holds `<image>` or `<|im_end|>` must not become that token.
        return {"type": "text", "text": self._special.sub(lambda m: f"{m[0][0]} {m[0][1:]}", part)}

    def _spellings(self, request: Request) -> tuple[str, dict[tuple[int, ...], str]]:
        """For a reply that is one pick from a list: its field, and each pick by its tokens."""
        fields = (request.schema or {}).get("properties", {})
        if len(fields) != 1 or request.tools:
            return "", {}
        ((field, shape),) = fields.items()
        return field, {
            tuple(self._tokenizer.encode(space + written, add_special_tokens=False)): pick
            for pick in shape.get("enum", ())
            if isinstance(pick, str)
            for written in (pick[:1].upper() + pick[1:], pick)
            for space in ("", " ")
        }

    def _only(self, spellings: dict[tuple[int, ...], str], start: int) -> Callable[..., list[int]]:
        def allowed(_: int, tokens: Any) -> list[int]:
            so_far = tuple(tokens[start:].tolist())
            at = len(so_far)
            onward = {s[at] for s in spellings if len(s) > at and s[:at] == so_far}
            return [*onward, *(self._end_tokens if so_far in spellings or not onward else ())]

        return allowed


@contextmanager
def _explained() -> Iterator[None]:
    """A chat template or processor may refuse one request, and one may not fit in memory."""
    try:
        yield
    except (TemplateError, ValueError, RuntimeError) as error:
        raise ServiceError(FailureKind.REQUEST, f"{type(error).__name__}: {error}") from None


def _tool_calls(text: str) -> tuple[ToolCall, ...]:
    calls = []
    for number, written in enumerate(_TOOL_CALL.findall(text)):
        try:
            call = json.loads(written)
            name, arguments = str(call["name"]), json.dumps(call.get("arguments", {}))
        except (ValueError, LookupError, TypeError, RecursionError):
            name, arguments = "", written
        calls.append(ToolCall(id=f"call_{number}", name=name, arguments=arguments))
    return tuple(calls)


# Held per process, because Dask sets a stage up again for every partition.
@cache
def _load(pinned: PinnedModel) -> tuple[Any, Any]:
    import torch
    import transformers

    where = loading_options(pinned)
    try:
        processor = transformers.AutoProcessor.from_pretrained(pinned.location, **where)
        if not processor.chat_template:
            raise ValueError("it has no chat template, so it is not an instruction-tuned model")
        sees = hasattr(processor, "tokenizer")
        kind = (
            transformers.AutoModelForImageTextToText if sees else transformers.AutoModelForCausalLM
        )
        dtype = getattr(torch, pinned.precision)
        network = kind.from_pretrained(pinned.location, dtype=dtype, **where)
        return processor, network.to(pinned.device).eval()
    except Exception as error:  # each model family has its own errors for what it cannot load
        raise unavailable(pinned.kind, pinned.name, error) from None
