"""Every reply as it came, one file a call. Whether it is an answer is decided on each reading."""

import json
from dataclasses import dataclass
from pathlib import Path

from pydantic import BaseModel

from ...schemas.errors import InputError
from ...schemas.files import replacing_file
from .messages import Reply

FORMAT = 1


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
            data = self._path(key).read_bytes()
            version = json.loads(data)["format"]
            if version > FORMAT:
                raise InputError(
                    f"{self._path(key)} has reply format {version}, and this version of Benchloom "
                    f"reads format {FORMAT}. Upgrade Benchloom."
                )
            return StoredReply.model_validate_json(data)
        except (FileNotFoundError, ValueError, KeyError, TypeError):
            return None

    def put(self, key: str, stored: StoredReply) -> None:
        with replacing_file(self._path(key)) as partial:
            partial.write_bytes(stored.model_dump_json().encode())
