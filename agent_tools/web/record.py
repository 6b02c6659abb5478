"""Every web call's answer, one file each, so that a run replays offline."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from filelock import FileLock
from pydantic import BaseModel, ConfigDict, ValidationError

from ...core.errors import InputError
from ...core.hashing import digest
from ...core.storage import store
from ..pictures.workbench import ToolError
from .answers import Output, PassingError

FORMAT = 1


class _Versioned(BaseModel):
    format: int


class Entry(_Versioned):
    model_config = ConfigDict(frozen=True, ser_json_bytes="base64", val_json_bytes="base64")

    call: dict[str, Any]
    output: Output = {}
    picture: bytes = b""
    error: str | None = None
    # A replay fails as the run did, but any other call tries again.
    passing: bool = False


@dataclass(frozen=True)
class Record:
    folder: Path
    replay: bool

    def answer(self, call: dict[str, Any], ask: Callable[[], Output | bytes]) -> Entry:
        key = digest(call)
        path = self.folder / key[:2] / f"{key}.json"
        entry = self._read(path)
        if not self.replay and (entry is None or entry.passing):
            entry = self._keep(path, _asked(call, ask))
        if entry is None:
            raise ToolError("This run is a replay, and the call is not on record.")
        if entry.error is not None:
            raise ToolError(entry.error)
        return entry

    def _keep(self, path: Path, entry: Entry) -> Entry:
        """Of callers that race, all get the first lasting answer, as a replay will."""
        self.folder.mkdir(parents=True, exist_ok=True)
        with FileLock(self.folder / ".lock"):
            if (earlier := self._read(path)) and not earlier.passing:
                return earlier
            store.write(path, entry.model_dump_json(exclude_defaults=True).encode())
        return entry

    def _read(self, path: Path) -> Entry | None:
        try:
            data = store.read(path)
            if (found := _Versioned.model_validate_json(data).format) != FORMAT:
                raise InputError(
                    f"{path} has format {found}, and this version of Benchloom reads format "
                    f"{FORMAT}. Upgrade Benchloom."
                )
            return Entry.model_validate_json(data)
        except FileNotFoundError:
            return None
        except ValidationError:
            raise InputError(f"{path} is damaged. Restore it, or delete it to ask again.") from None


def _asked(call: dict[str, Any], ask: Callable[[], Output | bytes]) -> Entry:
    try:
        answer = ask()
    except ToolError as error:
        passing = isinstance(error, PassingError)
        return Entry(format=FORMAT, call=call, error=str(error), passing=passing)
    if isinstance(answer, bytes):
        return Entry(format=FORMAT, call=call, picture=answer)
    return Entry(format=FORMAT, call=call, output=answer)
