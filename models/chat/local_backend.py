"""A chat model run in this process by transformers, one request at a time."""

import io
import json
import re
import threading
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np
from jinja2 import TemplateError
from PIL import Image

from ...core.errors import InputError
from ...prompts.library import Prompts
from ..pinning import PinnedModel, loading_options, unavailable
from .local_decoding import Scorer, bounded, schema_mask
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
        self._scorer = Scorer(self._network)
        self._leaning: tuple[str, dict[str, float]] = "", {}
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
        with _ONE_AT_A_TIME, torch.inference_mode(), _explained():
            field, picks = _picks(request)
            inputs = self._inputs(request, request.guide.opening if picks else "")
            start = inputs["input_ids"].shape[1]
            self._require_room(start + request.max_tokens)
            if picks:
                tokens, pick = self._pick(request, inputs, picks)
                text, ended = json.dumps({field: pick}), True
            else:
                tokens = self._write(request, inputs, start)
                text = self._tokenizer.decode(tokens, skip_special_tokens=True)
                ended = tokens[-1] in self._end_tokens or len(tokens) < request.max_tokens
        calls = _tool_calls(text) if request.tools else ()
        return Reply(
            stop="finished" if ended else "truncated",
            text=_TOOL_CALL.sub("", text) if calls else text,
            tool_calls=calls,
            usage=Usage(input_tokens=start, output_tokens=len(tokens)),
            model=self._pinned.revision,
        )

    def _pick(self, request: Request, inputs: Any, picks: list[str]) -> tuple[Sequence[int], str]:
        spelt = {pick: (request.guide.spelt or {}).get(pick, pick) for pick in picks}
        spellings = {
            tuple(self._tokenizer.encode(space + written, add_special_tokens=False)): pick
            for pick, words in spelt.items()
            for written in (words[:1].lower() + words[1:], words[:1].upper() + words[1:], words)
            for space in ((" ",) if request.guide.opening else ("", " "))
        }
        spellings = _telling_starts(spellings, self._end_tokens[0])
        # The best of log-likelihood plus Gumbel noise is a sample at that temperature.
        noise = np.random.default_rng(int(request.key[:8], 16)).gumbel(size=len(picks))
        bonus = dict(zip(picks, noise * (request.model.settings.temperature or 0), strict=True))
        if blank := request.guide.blank:
            if self._leaning[0] != blank:
                empty = replace(request, messages=(Message("user", (blank,)),))
                own = self._inputs(empty, request.guide.opening)
                self._leaning = blank, self._scorer.likelihoods(own, spellings)
            bonus = {pick: bonus[pick] - self._leaning[1].get(pick, 0) for pick in picks}
        tokens = self._scorer.likeliest(inputs, spellings, bonus)
        return tokens, spellings[tokens]

    def _write(self, request: Request, inputs: Any, start: int) -> list[int]:
        import torch

        temperature = request.model.settings.temperature
        options: dict[str, Any] = {"do_sample": bool(temperature)}
        if temperature:
            options["temperature"] = temperature
        if request.schema and not request.tools:
            schema = bounded(request.schema, request.guide.bounds or {})
            mask = schema_mask(schema, self._tokenizer, self._end_tokens, start)
            options["logits_processor"] = [mask]
        torch.manual_seed(int(request.key[:8], 16))
        output = self._network.generate(**inputs, max_new_tokens=request.max_tokens, **options)
        return list(output[0, start:].tolist())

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

    def _inputs(self, request: Request, opening: str = "") -> Any:
        messages = list(request.messages)
        # Chat templates differ in their form of tools, or drop them, so they go in as text.
        if request.tools:
            tools = Prompts().render("tools", tools=request.tools)
            own = messages.pop(0).text + "\n\n" if messages[0].role == "system" else ""
            messages.insert(0, Message("system", (own + tools,)))
        messages += [Message("assistant", (opening,))] * bool(opening)
        inputs = self._processor.apply_chat_template(
            [self._turn(message) for message in messages],
            add_generation_prompt=not opening,
            continue_final_message=bool(opening),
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


def _picks(request: Request) -> tuple[str, list[str]]:
    """For a reply that is one pick from a list: its field, and the list."""
    fields = (request.schema or {}).get("properties", {})
    if len(fields) != 1 or request.tools:
        return "", []
    ((field, shape),) = fields.items()
    return field, [pick for pick in shape.get("enum", ()) if isinstance(pick, str)]


def _telling_starts(spellings: dict[tuple[int, ...], str], end: int) -> dict[tuple[int, ...], str]:
    """Each cut where no other pick starts so, since every further token costs a pass."""
    picks: dict[tuple[int, ...], set[str]] = defaultdict(set)
    starts = {
        tokens: [(*tokens, end)[:length] for length in range(1, len(tokens) + 2)]
        for tokens in spellings
    }
    for tokens, own in starts.items():
        for start in own:
            picks[start].add(spellings[tokens])
    return {
        next((start for start in own if len(picks[start]) == 1), own[-1]): spellings[tokens]
        for tokens, own in starts.items()
    }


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
