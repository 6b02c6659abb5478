"""Runs inside the sandbox, by itself: reads a job on standard input and writes a line a case.

`ask` cannot reach a model. It replays the calls that the job brings, and at the first new one it
ends the case with that call, which the harness makes before it runs the case again.
"""

import json
import linecache
import os
import resource
import signal
import sys
import traceback
from collections.abc import Callable
from typing import Any


class _NewCall(BaseException):
    pass


def _replaying(calls: list[dict[str, Any]]) -> Callable[..., str]:
    made = iter(calls)

    def ask(parts: Any, system: Any = None) -> str:
        listed = [parts] if isinstance(parts, str) else parts
        message = json.loads(json.dumps({"parts": listed, "system": system}))
        if (call := next(made, None)) is None:
            raise _NewCall(message)
        if call["message"] != message:
            raise RuntimeError("the code made another call when it was given the same replies")
        return str(call["reply"])

    return ask


def main() -> None:
    job = json.load(sys.stdin)
    for name, most in job["limits"].items():
        resource.setrlimit(getattr(resource, name), (most, most))
    results = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)
    file, text = f"{job['function']}.py", job["code"]
    linecache.cache[file] = (len(text), None, text.splitlines(keepends=True), file)
    names: dict[str, Any] = {}
    for case in job["cases"]:
        signal.alarm(job["seconds"])
        try:
            if job["function"] not in names:
                names = {"__name__": "generated"}
                exec(compile(text, file, "exec"), names)
            if not callable(function := names.get(job["function"])):
                raise NameError(f"the file defines no function named {job['function']}")
            second = _replaying(case["calls"]) if "calls" in case else case["reply"]
            line = json.dumps({"value": function(case["item"], second)})
        except _NewCall as call:
            line = json.dumps({"ask": call.args[0]})
        except BaseException as error:
            frames = error.__traceback__ and error.__traceback__.tb_next
            line = json.dumps({"error": "".join(traceback.format_exception(None, error, frames))})
        print(line, file=results, flush=True)


if __name__ == "__main__":
    main()
