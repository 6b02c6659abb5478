"""Code mode: run an agent's script in the sandbox, and record on its bench what really ran."""

import importlib.util
import json
import subprocess
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Annotated, Any, Literal

from pydantic import BaseModel, Field, NonNegativeInt, TypeAdapter

from ...agent_tools.pictures.images import IMAGE_TOOLS, check_size
from ...agent_tools.pictures.workbench import Instrument, ToolError, Workbench
from ...core.errors import RowError
from ...core.limits import MEBIBYTE, PICTURE_BYTES
from ...core.media.pictures import decode_picture
from ...schemas.agent_tasks.records import Event
from ..eval_agent.sandbox import SHARED, no_sandbox, started, stop
from .code_operations import CALLS
from .steps import IN_CODE, SCRIPT

# What a script's process tells the host. The script could write any of it, so all is checked.
_LINE_BYTES = 100_000
_Short = Annotated[str, Field(max_length=300)]
# Upstream's names for a script's run, and for an operation of any kind.
MOST_OPERATIONS = 500
MOST_FILES = 20
_SHOWN_BYTES = 6000
_SCRATCH_BYTES = 256 * MEBIBYTE
_STARTING_SECONDS = 60
_LIMITS = {
    "RLIMIT_AS": 3072 * MEBIBYTE,
    "RLIMIT_FSIZE": PICTURE_BYTES,
    "RLIMIT_NOFILE": 64,
    "RLIMIT_CORE": 0,
}
# Each package, and the folders in which its wheel keeps shared libraries.
_PACKAGES = {"PIL": "pillow.libs", "numpy": "numpy.libs", "cv2": "opencv_*.libs"}
_OPERATIONS = {own.tool.name for own in IMAGE_TOOLS}
CODE_RULES = f"""\
To work on pictures, write Python between <code> and </code>. It can import PIL, cv2, numpy and \
the standard library. It has no network, and keeps no variable or file from one reply to the next.
Picture N is the file pictures/N.png, at full resolution. The inputs count from 0.
Save each picture that you want to see in the folder os.environ["PROCESSED_IMAGE_SAVE_PATH"]. It \
gets the next number and is shown to you, with whatever you print.
A script may save {MOST_FILES} files and do {MOST_OPERATIONS} image operations."""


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


def code_rules(bench: Workbench) -> str:
    """With the functions that this bench offers."""
    lines = [
        f"{name}({', '.join(own.tool.arguments.model_fields)}): {own.tool.description}"
        for name, own in _functions(bench).items()
    ]
    lead = (
        "These functions need no import. Each returns a dict, which you see only if you print it."
    )
    return "\n".join([CODE_RULES, lead, *lines]) if lines else CODE_RULES


def _functions(bench: Workbench) -> dict[str, Instrument]:
    return {name: own for name, own in bench.instruments.items() if name not in _OPERATIONS}


def run_code(
    code: str,
    bench: Workbench,
    turn: int,
    seconds: float = 180,
    *,
    most_calls: int = 15,
) -> str:
    """What the model is told. `most_calls` is of the bench's tools, whose time is not counted."""
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryFile() as printed:
        pictures, packages = Path(folder, "pictures"), list(_packages())
        pictures.mkdir()
        run = _Run(bench, turn, pictures, seconds, most_calls)
        run.share_pictures()
        job = {
            "code": code,
            "limits": _LIMITS,
            "calls": CALLS,
            "tools": {
                name: list(own.tool.arguments.model_fields)
                for name, own in _functions(bench).items()
            },
            "pictures": len(bench.pictures),
            "folder": f"{SHARED}/{pictures.name}",
            "packages": [SHARED],
        }
        guest, readable = Path(__file__).with_name("code_guest.py"), [pictures, *packages]
        with started(guest, subprocess.PIPE, printed, True, readable, _SCRATCH_BYTES) as own:
            fault = run.follow(own, job)
        said = _excerpt(printed)
    if not run.ready:
        raise no_sandbox(f"Pillow, OpenCV and NumPy cannot start in one here ({said[-300:]})")
    if fault:
        run.add(SCRIPT, {}, {"ok": "false", "error": fault})
    told = [said, *run.notes, f"The code failed:\n{fault}" if fault else ""]
    return "\n".join(filter(None, told)) or "The code ran, and printed and saved nothing."


def _packages() -> Iterator[Path]:
    """These alone, since the folder that holds them may hold the user's own."""
    for name, libraries in _PACKAGES.items():
        if (spec := importlib.util.find_spec(name)) and spec.origin:
            package = Path(spec.origin).parent
            yield from (package, *package.parent.glob(libraries))


def _excerpt(printed: IO[bytes]) -> str:
    length = printed.seek(0, 2)
    printed.seek(0)
    data = printed.read(_SHOWN_BYTES)
    if length > _SHOWN_BYTES:
        printed.seek(-_SHOWN_BYTES // 4, 2)
        gap = f"\n[{length - _SHOWN_BYTES:,} bytes are left out]\n".encode()
        data = data[: 3 * _SHOWN_BYTES // 4] + gap + printed.read(_SHOWN_BYTES // 4)
    return data.decode(errors="replace").strip()


@dataclass
class _Run:
    bench: Workbench
    turn: int
    folder: Path
    seconds: float
    most_calls: int
    ready: bool = False
    spent: float = 0
    calls: int = 0
    files: int = 0
    shared: int = 0
    # Where the event of each of the script's operations is on the bench.
    operations: list[int] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def follow(self, process: "subprocess.Popen[bytes]", job: dict[str, Any]) -> str | None:
        """Until the script ends. What went wrong, if anything did."""
        assert process.stdin
        assert process.stdout
        answer: dict[str, Any] | None = job
        while True:
            with self._timed(process):
                if answer is not None:
                    with suppress(BrokenPipeError):
                        process.stdin.write(json.dumps(answer).encode() + b"\n")
                        process.stdin.flush()
                message, data = read_message(process.stdout)
            if isinstance(message, Ended):
                return message.error and message.error.strip()
            if self.spent >= self.seconds:
                return f"It ran for more than {self.seconds:g} seconds."
            try:
                answer = self._answer(message, data)
            except ToolError as error:
                return str(error)

    @contextmanager
    def _timed(self, process: "subprocess.Popen[bytes]") -> Iterator[None]:
        start = time.monotonic()
        left = self.seconds - self.spent if self.ready else _STARTING_SECONDS
        timer = threading.Timer(left, stop, [process])
        timer.start()
        try:
            yield
        finally:
            timer.cancel()
            self.spent += time.monotonic() - start if self.ready else 0

    def _answer(self, message: object, data: bytes) -> dict[str, Any] | None:
        match message:
            case Ready() if not self.ready:
                self.ready = True
                return None
            case Ran() if message.tool in _OPERATIONS:
                self._operation(message)
                return None
            case Saved():
                return self._file(message, data)
            case Called() if message.tool in _functions(self.bench):
                return self._call(message)
        raise ToolError("Its process ended early, perhaps for want of memory.")

    def add(self, tool: str, arguments: dict[str, Any], output: dict[str, Any]) -> int:
        ok = output["ok"] == "true"
        self.bench.events.append(
            Event(
                tool=tool, arguments=arguments, ok=ok, output=output, turn=self.turn, by_code=True
            )
        )
        return len(self.bench.events) - 1

    def share_pictures(self) -> None:
        for index in range(self.shared, len(self.bench.pictures)):
            self.bench.pictures[index].save(self.folder / f"{index}.png", compress_level=0)
        self.shared = len(self.bench.pictures)

    def _operation(self, ran: Ran) -> None:
        if len(self.operations) == MOST_OPERATIONS:
            raise ToolError(f"It was stopped after {MOST_OPERATIONS} image operations.")
        arguments = {"op": ran.tool} | ran.model_dump(include={"call", "line", "parameters"})
        if ran.source is not None and ran.source < len(self.operations):
            arguments["source"] = self.operations[ran.source]
        output = {"ok": "true", "op": ran.tool, "size": list(ran.size[::-1])}
        self.operations.append(self.add(ran.tool, arguments, output))

    def _file(self, saved: Saved, data: bytes) -> dict[str, Any]:
        self.files += 1
        if self.files > MOST_FILES:
            raise ToolError(f"It was stopped after saving {MOST_FILES} files.")
        try:
            picture = decode_picture(data)
            check_size(*picture.size)
        except (RowError, ToolError) as error:
            self.notes.append(f"{json.dumps(saved.name)} was not taken as a picture: {error}")
            return {}
        index, events = self.bench.add(picture), self.bench.events
        if saved.by is not None and saved.by < len(self.operations):
            at = self.operations[saved.by]
        elif self.operations and not events[self.operations[-1]].images:
            at = self.operations[-1]
        else:
            at = self.add(IN_CODE, {"op": "save"}, {"ok": "true"})
        added = {"new_image_index": index, "size": list(picture.size)}
        events[at] = events[at].model_copy(
            update={
                "arguments": events[at].arguments | {"save": saved.name},
                "output": events[at].output | added,
                "images": [*events[at].images, index],
            }
        )
        self.share_pictures()
        width, height = picture.size
        self.notes.append(f"{json.dumps(saved.name)} is picture {index}, {width} by {height}.")
        return added

    def _call(self, called: Called) -> dict[str, Any]:
        self.calls += 1
        if self.calls > self.most_calls:
            raise ToolError("It was stopped, as no call of a tool is left.")
        event = self.bench.call(called.tool, called.arguments, self.turn)
        self.bench.events[-1] = event.model_copy(update={"by_code": True})
        self.share_pictures()
        self.notes += [f"{called.tool} added picture {index}." for index in event.images]
        return event.output
