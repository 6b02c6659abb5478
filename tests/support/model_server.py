"""A loopback stand-in for OpenAI and Gemini, with their batch APIs. A script gives its replies."""

import base64
import json
import re
import threading
import time
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

KEY = "sk-test-4f9c1b7e2a6d8035"


@dataclass
class Asked:
    provider: str
    model: str
    body: dict
    parts: list
    key: str
    batched: bool = False
    time: float = field(default_factory=time.time)
    usage: tuple = (0, 0)

    @property
    def text(self):
        return "".join(part for part in self.parts if isinstance(part, str))

    @property
    def question(self):
        return self.text.split('"""')[1].strip()

    @property
    def listed(self):
        return re.findall(r"^- (.+?): ", self.text, re.MULTILINE)


@dataclass
class Say:
    text: str | None = ""
    # stop, length or refusal
    end: str = "stop"
    tool: tuple | None = None
    picture: bytes | None = None
    usage: tuple | None = None


@dataclass
class Http:
    status: int
    body: object = field(default_factory=lambda: {"error": {"message": "scripted"}})
    headers: dict = field(default_factory=dict)


def vote(name):
    return json.dumps({"dimension": name})


def by_first_word(asked):
    """The listed dimension that the question starts with, else Other."""
    return vote(next((name for name in asked.listed if asked.question.startswith(name)), "Other"))


class ModelServer(ThreadingHTTPServer):
    daemon_threads = True
    request_queue_size = 512

    def __init__(self, script=by_first_word):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.script, self.asked = script, []
        self.files, self.batches = {}, {}
        self.batches_finish = True
        self.after_batch = lambda: None
        self.in_flight = self.most_in_flight = 0
        self.lock = threading.Lock()
        self.url = f"http://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()

    def handle_error(self, request, address):
        """Clients are killed, and give up, on purpose."""

    def stop(self):
        self.shutdown()
        self.server_close()

    def dollars(self, input_price, output_price):
        costs = (
            (input_price * a.usage[0] + output_price * a.usage[1]) * (0.5 if a.batched else 1)
            for a in self.asked
        )
        return sum(costs) / 1e6

    def answer(self, provider, model, body, key, batched=False):
        parts = (_openai_parts if provider == "openai" else _gemini_parts)(body)
        asked = Asked(provider, model, body, list(parts), key, batched)
        with self.lock:
            self.asked.append(asked)
            self.in_flight += 1
            self.most_in_flight = max(self.most_in_flight, self.in_flight)
        try:
            said = self.script(asked)
        finally:
            with self.lock:
                self.in_flight -= 1
        if isinstance(said, Http):
            return said
        said = said if isinstance(said, Say) else Say(said)
        asked.usage = said.usage or (len(asked.text) // 4 + 1, len(said.text or "") // 4 + 1)
        return Http(200, (_openai_reply if provider == "openai" else _gemini_reply)(asked, said))


def _openai_parts(body):
    for message in body.get("messages", [{"content": body.get("prompt")}]):
        content = message["content"]
        for part in [{"text": content}] if isinstance(content, str) else content:
            yield part["text"] if "text" in part else _data(part["image_url"]["url"].split(",")[1])


def _gemini_parts(body):
    for part in (part for content in body["contents"] for part in content["parts"]):
        if "text" in part or "inlineData" in part:
            yield part["text"] if "text" in part else _data(part["inlineData"]["data"])


def _data(text):
    return base64.b64decode(text, b"-_")


def _openai_reply(asked, said):
    if said.picture:
        usage = {"input_tokens": asked.usage[0], "output_tokens": asked.usage[1]}
        return {"data": [{"b64_json": base64.b64encode(said.picture).decode()}], "usage": usage}
    message = {"role": "assistant", "refusal" if said.end == "refusal" else "content": said.text}
    if said.tool:
        function = {"name": said.tool[0], "arguments": json.dumps(said.tool[1])}
        message["tool_calls"] = [{"id": "c1", "type": "function", "function": function}]
    end = "length" if said.end == "length" else "tool_calls" if said.tool else "stop"
    return {
        "model": f"{asked.model}-snapshot",
        "choices": [{"index": 0, "message": message, "finish_reason": end}],
        "usage": {"prompt_tokens": asked.usage[0], "completion_tokens": asked.usage[1]},
    }


def _gemini_reply(asked, said):
    parts = [{"text": "hmm", "thought": True}, {"text": said.text}]
    if said.tool:
        call = {"name": said.tool[0], "args": said.tool[1]}
        parts.append({"functionCall": call, "thoughtSignature": "c2lnbmVk"})
    if said.picture:
        data = base64.b64encode(said.picture).decode()
        parts.append({"inlineData": {"mimeType": "image/png", "data": data}})
    end = {"stop": "STOP", "length": "MAX_TOKENS", "refusal": "SAFETY"}[said.end]
    return {
        "modelVersion": f"{asked.model}-snapshot",
        "candidates": [{"content": {"role": "model", "parts": parts}, "finishReason": end}],
        "usageMetadata": {
            "promptTokenCount": asked.usage[0],
            "candidatesTokenCount": asked.usage[1] - 1,
            "thoughtsTokenCount": 1,
        },
    }


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        data = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        key = self.headers.get("x-goog-api-key") or self.headers["Authorization"].split()[1]
        route = self.gemini if "x-goog-api-key" in self.headers else self.openai
        reply = route(self.path.partition("?")[0].split("/")[2:], data, key)
        body = reply.body if isinstance(reply.body, bytes) else json.dumps(reply.body).encode()
        self.send_response(reply.status)
        headers = {"Content-Type": "application/json", "Content-Length": len(body)}
        for name, value in (headers | reply.headers).items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)

    do_GET = do_POST

    def openai(self, path, data, key):
        server = self.server
        match self.command, path:
            case "POST", ["files"]:
                name = f"file-{len(server.files)}"
                server.files[name] = re.findall(rb'^\{"custom_id".*$', data, re.MULTILINE)
                return Http(200, {"id": name})
            case "GET", ["files", name, "content"]:
                return Http(200, b"\n".join(server.files[name]) + b"\n")
            case "POST", ["batches"]:
                return self.openai_batch(json.loads(data), key)
            case "GET", ["batches"]:
                return Http(200, {"data": list(server.batches.values())[::-1], "has_more": False})
            case "GET", ["batches", name] if name in server.batches:
                running = {} if server.batches_finish else {"status": "in_progress"}
                return Http(200, server.batches[name] | running)
            case "POST", ["chat", "completions"] | ["images", "generations"]:
                body = json.loads(data)
                return server.answer("openai", body["model"], body, key)
            case "POST", ["images", "edits"]:
                return server.answer("openai", "", {"prompt": "edit", "upload": data}, key)
        return Http(404)

    def openai_batch(self, asked, key):
        server, name = self.server, f"batch-{len(self.server.batches)}"
        server.files[f"{name}-out"], server.files[f"{name}-err"] = [], []
        for line in map(json.loads, server.files[asked["input_file_id"]][::-1]):
            reply = server.answer("openai", line["body"]["model"], line["body"], key, True)
            response = {"status_code": reply.status, "body": reply.body}
            result = json.dumps({"custom_id": line["custom_id"], "response": response})
            server.files[f"{name}-{'out' if reply.status == 200 else 'err'}"].append(
                result.encode()
            )
        files = {"output_file_id": f"{name}-out", "error_file_id": f"{name}-err"}
        made = {"id": name, "status": "completed", "created_at": int(time.time())}
        server.batches[name] = asked | files | made
        return server.after_batch() or Http(200, server.batches[name])

    def gemini(self, path, data, key):
        server = self.server
        model, _, verb = path[-1].partition(":")
        if verb == "generateContent":
            return server.answer("gemini", model, json.loads(data), key)
        if verb == "batchGenerateContent":
            return self.gemini_batch(model, json.loads(data)["batch"], key)
        if path == ["batches"]:
            return Http(200, {"operations": list(server.batches.values())})
        if (job := server.batches.get(path[-1])) and not server.batches_finish:
            return Http(200, job | {"metadata": {"state": "BATCH_STATE_RUNNING"}})
        return Http(200, job) if job else Http(404)

    def gemini_batch(self, model, batch, key):
        server, name, results = self.server, f"b{len(self.server.batches)}", []
        for entry in batch["inputConfig"]["requests"]["requests"]:
            reply = server.answer("gemini", model, entry["request"], key, True)
            failure = {"error": {"code": 3 if reply.status == 400 else 13, "message": "scripted"}}
            outcome = {"response": reply.body} if reply.status == 200 else failure
            results.append(outcome | {"metadata": entry["metadata"]})
        metadata = {
            "displayName": batch["displayName"],
            "state": "BATCH_STATE_SUCCEEDED",
            "output": {"inlinedResponses": {"inlinedResponses": results}},
        }
        server.batches[name] = {"name": f"batches/{name}", "metadata": metadata}
        return server.after_batch() or Http(200, server.batches[name])

    def log_message(self, *arguments):
        pass
