"""OpenAI, and servers that speak its Chat Completions protocol."""

import base64
import json
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import openai

from .endpoint import Endpoint
from .messages import Call, Message, Picture, Reply, Request, Stop, ToolCall, Usage
from .service import BatchResult, http_error, reading_reply, transport_error

_CHAT_PATH = "/v1/chat/completions"
_STOPS: dict[str, Stop] = {"length": "truncated", "content_filter": "refused"}
_ENDED = ("completed", "failed", "expired", "cancelled")


class OpenAIBackend:
    batch_bytes = 190_000_000
    batch_calls = 50_000

    def __init__(self, model: Endpoint) -> None:
        self._model = model
        # The caller retries, so that every try passes the budget and the rates.
        self._client = openai.OpenAI(
            api_key=model.key(),
            base_url=model.base_url,
            timeout=openai.Timeout(model.settings.timeout, connect=10),
            max_retries=0,
            default_headers=_without_account(model) if model.is_recipes_server else None,
        )

    def send(self, request: Request) -> Reply:
        if request.draw:
            return self._draw(request)
        body = _body(request)
        with _explained():
            # As `extra_body`, so that a live call and a batch line have the very same body.
            response = self._client.chat.completions.with_raw_response.create(
                model=self._model.model, messages=[], extra_body=body
            )
            return _reply(json.loads(response.content))

    def _draw(self, request: Request) -> Reply:
        asked = {
            "model": self._model.model,
            "prompt": "\n\n".join(message.text for message in request.messages),
        }
        files = [(f"{at}", p.read(), p.media_type) for at, p in enumerate(request.pictures)]
        with _explained():
            images = self._client.images
            drawn = images.edit(image=files, **asked) if files else images.generate(**asked)
            pictures = tuple(base64.b64decode(image.b64_json) for image in drawn.data or ())
            usage = drawn.usage and Usage(
                input_tokens=drawn.usage.input_tokens, output_tokens=drawn.usage.output_tokens
            )
            return Reply(stop="finished", pictures=pictures, usage=usage, model=self._model.model)

    def packed(self, call: Call) -> tuple[object, int]:
        entry = {"custom_id": call.key, "method": "POST", "url": _CHAT_PATH}
        line = json.dumps(entry | {"body": _body(call.request)}) + "\n"
        return line, len(line)

    def submit(self, label: str, packed: Sequence[object]) -> str:
        lines = "".join(map(str, packed)).encode()
        with _explained():
            file = self._client.files.create(file=(f"{label}.jsonl", lines), purpose="batch")
            batch = self._client.batches.create(
                input_file_id=file.id,
                endpoint=_CHAT_PATH,
                completion_window="24h",
                metadata={"label": label},
            )
            return str(batch.id)

    def find(self, label: str, since: float) -> str | None:
        with _explained():
            # Newest first.
            for batch in self._client.batches.list(limit=100):
                if (batch.metadata or {}).get("label") == label:
                    return str(batch.id)
                if batch.created_at < since:
                    break
        return None

    def collect(self, batch: str) -> BatchResult | None:
        with _explained():
            job = self._client.batches.retrieve(batch)
            if job.status not in _ENDED:
                return None
            causes = [error.message for error in (job.errors and job.errors.data) or ()]
            problem = None if job.status == "completed" else " ".join([job.status, *causes[:3]])
            result = BatchResult({}, {}, problem)
            for file in filter(None, [job.output_file_id, job.error_file_id]):
                for line in self._client.files.content(file).content.splitlines():
                    _take(json.loads(line or "{}"), result)
            return result


def _take(line: dict[str, Any], result: BatchResult) -> None:
    """A line with no response stands for a request that expired or was cancelled."""
    if response := line.get("response"):
        with result.reading(line["custom_id"]):
            if response["status_code"] != 200:
                raise http_error(response["status_code"], json.dumps(response["body"]), {})
            result.replies[line["custom_id"]] = _reply(response["body"])


@contextmanager
def _explained() -> Iterator[None]:
    try:
        with reading_reply():
            yield
    except openai.APIStatusError as error:
        body = error.body if isinstance(error.body, str) else json.dumps(error.body)
        raise http_error(error.status_code, body, error.response.headers) from None
    except openai.APIError as error:
        raise transport_error(error.__cause__ or error) from None


def _body(request: Request) -> dict[str, Any]:
    model = request.model
    # OpenAI's thinking models refuse the old name, and some other servers ignore the new one.
    limit = "max_completion_tokens" if model.is_own_service or model.thinks else "max_tokens"
    shape = {"name": "reply", "strict": True, "schema": request.schema}
    tools = [
        {"name": tool.name, "description": tool.description, "parameters": tool.schema}
        for tool in request.tools
    ]
    body = {
        "model": model.model,
        "messages": _messages(request.messages),
        limit: request.max_tokens,
        "temperature": model.settings.temperature,
        "reasoning_effort": model.settings.effort,
        "response_format": request.schema and {"type": "json_schema", "json_schema": shape},
        "tools": [{"type": "function", "function": tool} for tool in tools] or None,
    }
    return {key: value for key, value in body.items() if value is not None}


def _messages(messages: Sequence[Message]) -> list[dict[str, Any]]:
    """A tool's message cannot hold pictures, so they follow the last result as the user's."""
    sent: list[dict[str, Any]] = []
    results: list[Picture] = []
    for message, following in zip(messages, [*messages[1:], None], strict=True):
        entry: dict[str, Any] = {"role": message.role, "content": message.text}
        if message.role == "tool":
            entry["tool_call_id"] = message.tool_calls[0].id
            results += message.pictures
        elif message.tool_calls:
            entry["tool_calls"] = [
                {
                    "id": c.id,
                    "type": "function",
                    "function": c.model_dump(include={"name", "arguments"}),
                }
                for c in message.tool_calls
            ]
        elif message.pictures:
            entry["content"] = list(map(_part, message.parts))
        sent.append(entry)
        if results and (following is None or following.role != "tool"):
            sent.append({"role": "user", "content": list(map(_part, results))})
            results = []
    return sent


def _part(part: str | Picture) -> dict[str, Any]:
    if isinstance(part, str):
        return {"type": "text", "text": part}
    url = f"data:{part.media_type};base64,{base64.b64encode(part.read()).decode()}"
    return {"type": "image_url", "image_url": {"url": url}}


def _reply(body: dict[str, Any]) -> Reply:
    choice = body["choices"][0]
    message, refusal = choice["message"], choice["message"].get("refusal")
    return Reply(
        stop="refused" if refusal else _STOPS.get(choice.get("finish_reason"), "finished"),
        text=refusal or message.get("content") or "",
        tool_calls=tuple(
            ToolCall(id=call["id"], **call["function"]) for call in message.get("tool_calls") or ()
        ),
        usage=_usage(body.get("usage") or {}),
        model=body.get("model") or "",
    )


def _usage(usage: dict[str, Any]) -> Usage | None:
    if not usage.get("prompt_tokens"):
        return None
    details = usage.get("prompt_tokens_details") or {}
    # Some servers count thinking in the total only.
    beyond_input = (usage.get("total_tokens") or 0) - usage["prompt_tokens"]
    return Usage(
        input_tokens=usage["prompt_tokens"],
        output_tokens=max(usage.get("completion_tokens") or 0, beyond_input),
        cache_read_tokens=details.get("cached_tokens") or 0,
        cache_write_tokens=details.get("cache_write_tokens") or 0,
    )


def _without_account(model: Endpoint) -> dict[str, Any]:
    """The client adds these from the environment, whatever server it is pointed at."""
    custom = os.environ.get("OPENAI_CUSTOM_HEADERS", "").splitlines()
    names = [line.partition(":")[0].strip() for line in custom if ":" in line]
    names = [name for name in names if name.lower() != "authorization"]
    omitted = dict.fromkeys(["OpenAI-Organization", "OpenAI-Project", *names], openai.Omit())
    return omitted | {"Authorization": f"Bearer {model.key()}"}
