"""Runs inside the sandbox, by itself: runs an agent's script and tells the host what it does.

A message is a line of JSON. A saved file's bytes follow its message, and the host answers a call.
"""

import ast
import json
import linecache
import os
import pkgutil
import resource
import sys
import traceback
import weakref
from collections.abc import Callable
from contextlib import suppress
from functools import partial, wraps
from pathlib import Path
from types import SimpleNamespace
from typing import Any

_FILE = "script.py"
# By words in the name of one of Pillow's filters.
_FILTERS = {
    "blur": ("blur", "smooth"),
    "sharpen": ("sharp", "detail", "edge_enhance"),
    "denoise": ("median", "mode"),
    "edge_detect": ("find_edges", "contour"),
}


def _shape(value: Any) -> tuple[int, ...] | None:
    """Height and width, if it is a picture and not, say, a table of boxes."""
    if isinstance(value, sys.modules["PIL.Image"].Image):
        return value.size[::-1] if min(value.size) else None
    if isinstance(value, sys.modules["numpy"].ndarray) and value.ndim in (2, 3):
        least = 1 if value.dtype == "uint8" else 8
        if min(value.shape[:2]) >= least and value.shape[2:] in ((), (1,), (3,), (4,)):
            return tuple(value.shape[:2])
    return None


def _exact_tool(call: str, usual: str, given: list[Any], made: Any) -> str | None:
    """For the calls whose arguments decide it. None if it changes only the form of the pixels."""
    name = call.rpartition(".")[2]
    if name == "convert":
        changed = made.mode != given[0].mode
        return {"L": usual, "1": "threshold"}.get(made.mode) if changed else None
    if call == "numpy.flip" and made.ndim == 3 and given[1:] in ([2], [-1]):
        return None
    if name == "cvtColor":
        return usual if made.ndim == 2 else None
    if name == "transpose" and given[1:] and not hasattr(made, "ndim"):
        return "rotate" if given[1] in (2, 3, 4) else "flip"
    if name == "filter":
        kind = (given[1] if isinstance(given[1], type) else type(given[1])).__name__.lower()
        return next((tool for tool, own in _FILTERS.items() if any(map(kind.count, own))), usual)
    if name == "point" and made.mode in ("1", "L") and made.getcolors(2):
        return "threshold"
    if name == "warpAffine" and getattr(given[1], "shape", None) == (2, 3):
        (across, skew, _), (lean, down, _) = given[1]
        turned = skew or lean or max(across, down) < 0
        return "rotate" if turned else "flip" if across * down < 0 else "resize"
    return usual


class _Watcher:
    def __init__(self, job: dict[str, Any]) -> None:
        self.job = job
        self.requests, self.answers = os.fdopen(os.dup(1), "wb"), os.fdopen(os.dup(0), "rb")
        self.operations = 0
        # By the id of a living picture, the number of the operation that made it.
        self.makers: dict[int, int] = {}
        # The number of the latest arithmetic, and the size that it was on.
        self.sum: tuple[int, object] | None = None
        self.sent: dict[Path, int] = {}
        self.indices: dict[Path, int] = {}
        self.latest = job["pictures"] - 1
        self.saved, self.pictures = Path("saved").absolute(), Path("pictures").absolute()

    def send(self, message: dict[str, Any], data: bytes = b"") -> None:
        self.requests.write(json.dumps(message, default=_plain).encode() + b"\n" + data)
        self.requests.flush()

    def ask(self, message: dict[str, Any], data: bytes = b"") -> Any:
        self.send(message, data)
        answer = json.loads(self.answers.readline())
        self.latest = answer.get("new_image_index", self.latest)
        return answer

    def record(self, tool: str | None, call: str, given: list[Any], made: Any) -> None:
        source = self.makers.get(id(given[0])) if given else None
        if tool:
            frame: Any = sys._getframe()
            while frame.f_back and frame.f_code.co_filename != _FILE:
                frame = frame.f_back
            shown = ", ".join(_brief(own) for own in given[1:])[:200]
            facts = {"call": call, "line": frame.f_lineno, "parameters": shown, "source": source}
            self.send({"kind": "operation", "tool": tool, "size": _shape(made)} | facts)
            source, self.operations = self.operations, self.operations + 1
        if source is not None:
            self.makers[id(made)] = source
            weakref.finalize(made, self.makers.pop, id(made), None)

    def watch(self, real: Any, call: str, usual: str | None) -> Any:
        name = call.rpartition(".")[2]

        @wraps(real)
        def watched(*listed: Any, **named: Any) -> Any:
            result = real(*listed, **named)
            caller = sys._getframe(1).f_globals.get("__name__", "")
            if caller.partition(".")[0] in ("PIL", "numpy", "cv2"):
                return result
            if name == "createCLAHE":
                rest = {key: getattr(result, key) for key in dir(result) if key[0] != "_"}
                apply = self.watch(result.apply, "cv2.CLAHE.apply", usual)
                return SimpleNamespace(**rest | {"apply": apply})
            given = [*listed, *named.values()]
            if name == "enhance":
                given[:1] = given[0].image, type(given[0]).__name__
            made = given[0] if name == "thumbnail" else result[1] if name == "threshold" else result
            if _shape(made):
                self.record(usual and _exact_tool(call, usual, given, made), call, given, made)
            return result

        return watched

    def indexed(self, value: Any) -> Any:
        return _Indexed(self, value) if _shape(value) and hasattr(value, "ndim") else value

    def computed(self, value: Any, tool: str) -> Any:
        """A run of arithmetic on a picture is one operation."""
        if (shape := _shape(value)) and hasattr(value, "ndim") and value.dtype != bool:
            if self.sum != (self.operations, shape):
                self.record(tool, "arithmetic", [], value)
            self.sum = (self.operations, shape)
        return value

    def saving(self, real: Any, picture_at: int) -> Any:
        @wraps(real)
        def save(*listed: Any, **named: Any) -> Any:
            result = real(*listed, **named)
            self.collect([*listed, *named.values()][picture_at])
            return result

        return save

    def collect(self, picture: Any = None) -> None:
        """Sends the files that are new or changed."""
        for path in sorted(self.saved.rglob("*")):
            if path.is_symlink() or not path.is_file():
                continue
            data = path.read_bytes()
            if data and self.sent.get(path) != (state := hash(data)):
                self.sent[path], self.sum = state, None
                file = {"name": path.name, "length": len(data), "by": self.makers.get(id(picture))}
                answer = self.ask({"kind": "file"} | file, data)
                self.indices[path] = answer.get("new_image_index", -1)

    def call(self, tool: str, order: list[str], /, *listed: Any, **named: Any) -> Any:
        if len(listed) > len(order):
            raise TypeError(f"{tool} takes {', '.join(order)}")
        self.collect()
        given = dict(zip(order, listed, strict=False)) | named
        if "image_index" in order and given.get("image_ref") in ("original", "current"):
            given["image_index"] = self.latest if given.pop("image_ref") == "current" else 0
        if "image_index" in order and "image_path" in given:
            path = Path(given.pop("image_path")).absolute()
            own = path.parent == self.pictures and path.stem.isdecimal()
            given["image_index"] = int(path.stem) if own else self.indices.get(path, -1)
        return self.ask({"kind": "call", "tool": tool, "arguments": given})


class _Indexed:
    """Stands in for an array for the length of one subscript."""

    def __init__(self, watcher: _Watcher, array: Any) -> None:
        self.watcher, self.array = watcher, array

    def __getitem__(self, key: Any) -> Any:
        made = self.array[key]
        axes = list(key) if isinstance(key, tuple) else [key]
        if axes and axes[0] is Ellipsis:
            axes[:1] = [slice(None)] * (self.array.ndim - len(axes) + 1)
        axes = [slice(None) if own is Ellipsis else own for own in [*axes, slice(None)][:2]]
        if not all(isinstance(own, slice) for own in axes) or not made.size or not _shape(made):
            return made
        spans = [range(side)[own] for side, own in zip(self.array.shape, axes, strict=False)]
        sides = zip(spans, self.array.shape, strict=False)
        done = {
            "crop": any((len(span) * abs(span.step) < side) for span, side in sides),
            "flip": any(span.step < 0 for span in spans),
            "resize": any(abs(span.step) > 1 for span in spans),
        }
        for tool in [tool for tool, is_done in done.items() if is_done] or [""]:
            self.watcher.record(tool, "slice", [self.array, *spans], made)
        return made


class _Rewriter(ast.NodeTransformer):
    """Operators on arrays cannot be patched, so the script hands their operands or results over."""

    def visit_Subscript(self, node: ast.Subscript) -> ast.AST:
        self.generic_visit(node)
        if isinstance(node.ctx, ast.Load) and not isinstance(node.slice, ast.Constant):
            node.value = _hook("__indexed__", node.value)
        return node

    def visit_BinOp(self, node: ast.BinOp) -> ast.AST:
        negative = isinstance(node.op, ast.Sub) and getattr(node.left, "value", None) == 255
        tool = ast.Constant("invert" if negative else "enhance")
        return _hook("__computed__", self.generic_visit(node), tool)

    def visit_UnaryOp(self, node: ast.UnaryOp) -> ast.AST:
        self.generic_visit(node)
        negative = isinstance(node.op, ast.Invert)
        return _hook("__computed__", node, ast.Constant("invert")) if negative else node

    def visit_AugAssign(self, node: ast.AugAssign) -> list[ast.AST]:
        self.generic_visit(node)
        if not isinstance(node.target, ast.Name):
            return [node]
        after = _hook("__computed__", ast.Name(node.target.id, ast.Load()), ast.Constant("enhance"))
        return [node, ast.copy_location(ast.Expr(after), node)]

    def visit_MatchValue(self, node: ast.MatchValue) -> ast.AST:
        return node


def _hook(name: str, first: Any, *rest: ast.expr) -> ast.expr:
    return ast.copy_location(ast.Call(ast.Name(name, ast.Load()), [first, *rest], []), first)


def _plain(value: Any) -> Any:
    return value.tolist() if hasattr(value, "tolist") else str(value)


def _brief(value: Any) -> str:
    """With no address in it, so that a run's events are the same each time."""
    if _shape(value):
        return "picture"
    text = " ".join(str(value).split())
    return type(value).__name__ if " at 0x" in text else text


def _prepare(watcher: _Watcher) -> dict[str, Any]:
    """Patches the libraries, and returns the names that the script starts with."""
    job = watcher.job
    watcher.saved.mkdir()
    watcher.pictures.symlink_to(job["folder"])
    os.environ["PROCESSED_IMAGE_SAVE_PATH"] = str(watcher.saved)
    sys.path += job["packages"]
    cv2, image = map(pkgutil.resolve_name, ("cv2", "PIL.Image"))
    cv2.setNumThreads(0)
    # These pass on which operation made a picture.
    copies = {
        "PIL.Image": ["fromarray"],
        "PIL.Image.Image": ["copy"],
        "numpy": ["array", "asarray"],
    }
    for owner, calls in [
        *job["calls"].items(),
        *((k, dict.fromkeys(v)) for k, v in copies.items()),
    ]:
        holder = pkgutil.resolve_name(owner)
        for name, tool in calls.items():
            setattr(holder, name, watcher.watch(getattr(holder, name), f"{owner}.{name}", tool))
    image.Image.save = watcher.saving(image.Image.save, 0)
    cv2.imwrite = watcher.saving(cv2.imwrite, 1)
    tools: dict[str, Callable[..., Any]] = {
        tool: partial(watcher.call, tool, order) for tool, order in job["tools"].items()
    }
    hooks = {"__indexed__": watcher.indexed, "__computed__": watcher.computed}
    return {"__name__": "__main__", "PROCESSED_IMAGE_SAVE_PATH": str(watcher.saved)} | tools | hooks


def main() -> None:
    job = json.loads(sys.stdin.buffer.readline())
    for name, most in job["limits"].items():
        resource.setrlimit(getattr(resource, name), (most, most))
    watcher = _Watcher(job)
    os.dup2(2, 1)
    # Input is at its end from the start, and what is printed is written at once.
    empty, writer = os.pipe()
    os.close(writer)
    os.dup2(empty, 0)
    sys.stdout = sys.stderr
    names, text, fault = _prepare(watcher), job["code"], None
    linecache.cache[_FILE] = (len(text), None, text.splitlines(keepends=True), _FILE)
    watcher.send({"kind": "ready"})
    try:
        tree = ast.fix_missing_locations(_Rewriter().visit(ast.parse(text, _FILE)))
        exec(compile(tree, _FILE, "exec"), names)
    except BaseException as error:
        if not isinstance(error, SystemExit) or error.code:
            frames = [own for own in traceback.extract_tb(error.__traceback__) if own[0] == _FILE]
            fault = "".join(traceback.format_list(frames) + traceback.format_exception_only(error))
    with suppress(OSError, MemoryError):
        watcher.collect()
    sys.stderr.flush()
    watcher.send({"kind": "end", "error": fault and fault[-1500:]})


if __name__ == "__main__":
    main()
