"""Code from outside: installed packages, and files that the user names. Never a recipe's."""

import linecache
import sys
import traceback
import uuid
from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from importlib.metadata import entry_points
from importlib.util import decode_source
from pathlib import Path
from types import ModuleType
from typing import Any

from .errors import BenchloomError, InputError
from .hashing import digest, file_digest

ENTRY_POINTS = "benchloom.plugins"
_PREFIX = "benchloom_plugin_"


@dataclass(frozen=True)
class Plugin:
    module: str
    digest: str
    # A named file travels to the workers whole. A package is installed there, and has neither.
    path: str | None = None
    text: str | None = None

    @property
    def name(self) -> str:
        return self.module.removeprefix(_PREFIX)

    @property
    def travels(self) -> bool:
        return self.module != "__main__"


_loaded: dict[str, Plugin] = {}
# By module, how to take each of its entries out of the tables again.
_removals: dict[str, list[Callable[[], None]]] = {}
_searched = False


def load_installed() -> None:
    global _searched
    if _searched:
        return
    _searched = True
    for point in sorted(entry_points(group=ENTRY_POINTS), key=lambda own: own.name):
        try:
            point.load()
        except Exception as error:
            _searched = False
            package = point.dist.name if point.dist else point.module
            raise InputError(
                f"the plug-in {point.name} cannot be loaded: {_described(error)}. "
                f"Correct it, or run: pip uninstall {package}"
            ) from error


def load_file(path: Path) -> None:
    try:
        text = decode_source(path.read_bytes())
    except (OSError, SyntaxError, UnicodeError) as error:
        raise InputError(f"--plugin {path}: {error}. Give a Python file.") from None
    module = _PREFIX + "".join(c if c.isalnum() else "_" for c in path.stem)
    own = Plugin(module, digest(text), str(path.resolve()), text)
    if (other := _loaded.get(module)) and other.path != own.path:
        raise InputError(f"--plugin {path}: {other.path} has the same name. Rename one.")
    _run(own)


def _run(plugin: Plugin) -> None:
    if _loaded.get(plugin.module) == plugin or not plugin.travels:
        return
    if plugin.text is None:
        import_module(plugin.module)
        return
    unload(plugin.module)
    _loaded[plugin.module], file = plugin, str(plugin.path)
    module = sys.modules[plugin.module] = ModuleType(plugin.module)
    module.__file__ = file
    linecache.cache[file] = (len(plugin.text), None, plugin.text.splitlines(True), file)
    try:
        exec(compile(plugin.text, file, "exec", dont_inherit=True), vars(module))
        if plugin.module not in _removals:
            raise InputError("it registers nothing. Put `@api.register` above its classes")
    except Exception as error:
        lines = (
            own.lineno for own in traceback.extract_tb(error.__traceback__) if own.filename == file
        )
        line = [getattr(error, "lineno", None), *lines][-1]
        unload(plugin.module)
        raise InputError(f"{file}{f', line {line}' * bool(line)}: {_described(error)}.") from error


def unload(module: str) -> None:
    for remove in _removals.pop(module, ()):
        remove()
    if (plugin := _loaded.pop(module, None)) and plugin.text is not None:
        sys.modules.pop(module, None)


def note_entry(module: str, remove: Callable[[], None]) -> None:
    """Of something that `module` has registered."""
    _removals.setdefault(module, []).append(remove)
    if module == "__main__" or not getattr(sys.modules.get(module), "__file__", None):
        # A notebook's code cannot be told from its last version, so nothing cached is trusted.
        _loaded["__main__"] = Plugin("__main__", uuid.uuid4().hex)
    elif module not in _loaded:
        _loaded[module] = Plugin(module, digest(list(map(file_digest, _package_files(module)))))


def _package_files(module: str) -> list[Path]:
    folders = getattr(sys.modules.get(module.partition(".")[0]), "__path__", ())
    files = [path for folder in folders for path in sorted(Path(folder).rglob("*.py"))]
    return files or [Path(str(sys.modules[module].__file__))]


class Plugins(tuple[Plugin, ...]):
    """Unpickling it loads them, so it goes before anything that may be of their classes."""

    def __reduce__(self) -> tuple[Any, ...]:
        return _arrived, (tuple(self),)

    def keep_only(self) -> None:
        """On a worker that outlives a build, and so may hold another's."""
        for module in [own.module for own in loaded() if own.text is not None and own not in self]:
            unload(module)
        _arrived(self)


def _arrived(plugins: tuple[Plugin, ...]) -> Plugins:
    load_installed()
    for plugin in plugins:
        try:
            _run(plugin)
        except ModuleNotFoundError:
            # The check of the workers reports it.
            continue
    return Plugins(plugins)


def loaded() -> Plugins:
    load_installed()
    return Plugins(_loaded[module] for module in sorted(_loaded))


def digest_of(module: str) -> str:
    return (_loaded.get(module) or _loaded["__main__"]).digest


def plugin_failure(error: Exception) -> BenchloomError | None:
    """With the plug-in's line, if the error passed through one that lies in a file."""
    packages = {own.module.partition(".")[0] for own in _loaded.values() if own.travels}
    for frame, line in reversed(list(traceback.walk_tb(error.__traceback__))):
        if frame.f_globals.get("__name__", "").partition(".")[0] in packages:
            place = f"{frame.f_code.co_filename}, line {line}"
            return BenchloomError(f"{place}: {_described(error)}. Correct the plug-in.")
    return None


def _described(error: Exception) -> str:
    kind = "" if isinstance(error, BenchloomError) else f"{type(error).__name__}: "
    return kind + str(error).rstrip(".")
