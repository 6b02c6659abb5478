"""Every reply as it came, one file a call. Whether it is an answer is decided on each reading."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from pydantic import BaseModel

from ...core.errors import BenchloomError, InputError
from ...core.files import replacing_file, reserving_file
from ...core.hashing import digest
from ...core.storage import store
from .messages import Call, Reply

FORMAT = 1
# The bytes that are set aside for a reply.
_TOKEN_ROOM = 12
_PICTURE_ROOM = 16 * 2**20
_OTHER_ROOM = 4096
_UNSENT = ".unsent"


class StoredReply(BaseModel):
    format: int = FORMAT
    reply: Reply
    max_tokens: int
    # Failures from an earlier sitting may be asked again; see `Account.sitting`.
    sitting: str


@dataclass(frozen=True)
class ReplyCache:
    folder: Path

    def _path(self, key: str) -> Path:
        return self.folder / key[:2] / f"{key}.json"

    def get(self, key: str) -> StoredReply | None:
        """None if it is absent or damaged."""
        try:
            self._send_kept(self._path(key))
            data = store.read(self._path(key))
            fields = json.loads(data)
            version = fields["format"]
            if version > FORMAT:
                raise InputError(
                    f"{self._path(key)} has reply format {version}, and this version of Benchloom "
                    f"reads format {FORMAT}. Upgrade Benchloom."
                )
            # The first replies were stored without one.
            if fields.pop("checksum", None) not in (None, digest(fields)):
                return None
            return StoredReply.model_validate_json(data)
        except (FileNotFoundError, ValueError, KeyError, TypeError):
            return None

    def put(self, key: str, stored: StoredReply) -> None:
        path, data = self._path(key), _packed(stored)
        try:
            store.write(path, data)
        except BenchloomError:
            # It has been paid for, so this machine keeps it until the store is back.
            with replacing_file(path.with_suffix(_UNSENT)) as kept:
                kept.write_bytes(data)
            raise

    def _send_kept(self, path: Path) -> None:
        if store.is_mirrored(path):
            with suppress(FileNotFoundError):
                store.write(path, (kept := path.with_suffix(_UNSENT)).read_bytes())
                kept.unlink()

    @contextmanager
    def expecting(self, call: Call) -> Iterator[Callable[[StoredReply], None]]:
        """A `put` that a full disk cannot fail: it fails here, before the call is paid for."""
        if store.is_mirrored(self.folder):
            yield partial(self.put, call.key)
            return
        size = _PICTURE_ROOM if call.request.draw else _TOKEN_ROOM * call.request.max_tokens
        with reserving_file(self._path(call.key), size + _OTHER_ROOM) as write:
            yield lambda stored: write(_packed(stored))


def _packed(stored: StoredReply) -> bytes:
    fields = stored.model_dump(mode="json")
    return json.dumps(fields | {"checksum": digest(fields)}, ensure_ascii=False).encode()
