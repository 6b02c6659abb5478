"""Pictures and videos named by a cell: paths, URLs, bytes, base64, or lists of these."""

import base64
import io
import os
import re
import shutil
import tempfile
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import IO, Any

from ...core import limits
from ...core.errors import RowError, excerpt
from ...core.hashing import bytes_digest, file_digest
from ...core.storage import store
from ...schemas.item import Medium, MediumKind
from ..formats.archives import Archives
from .spool import Spool
from .values import as_text, structured

_DATA_URL = re.compile(r"data:[\w/+.-]*;base64,")
# How JPEG, PNG, GIF, WebP, BMP, TIFF and AVIF files start, in base64.
_BASE64_PICTURE = re.compile(r"(/9j/|iVBOR|R0lGOD|UklGR|Qk[0-3]|SUkqA|TU0AK|AAAA)[^.]{40}")
_AUDIO = re.compile(
    rb"RIFF....WAVE|fLaC|ID3|\xff[\xfb\xf3\xf2]|....ftypM4A|OggS.{24,30}(.vorbis|OpusHead)",
    re.DOTALL,
)
_AUDIO_SUFFIXES = (".wav", ".mp3", ".flac", ".m4a", ".opus", ".aac", ".oga")
_LONGEST_PATH = 1024


@dataclass
class BlobStore:
    """Keeps embedded and unpacked media on disk under their hash, out of every stage's memory."""

    folder: Path
    stored: set[str] = field(default_factory=set)

    @cached_property
    def spool(self) -> Spool:
        return Spool(self.folder)

    def path(self, digest: str) -> Path:
        return self.folder / digest[:2] / digest

    def holds(self, digest: str) -> bool:
        store.pull_file(self.path(digest))
        return self.path(digest).is_file() and file_digest(self.path(digest)) == digest

    def absent(self, digests: Iterable[str]) -> list[str]:
        paths = [self.path(digest) for digest in sorted(digests)]
        found = store.overlapped(store.exists, paths, self.folder)
        return [path.name for path, there in zip(paths, found, strict=True) if not there]

    def put_file(self, file: IO[bytes]) -> str:
        """Returns the hash of the content, which may be larger than memory."""
        self.folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=self.folder) as work:
            with (copy := Path(work, "copy")).open("wb") as target:
                shutil.copyfileobj(file, target)
            digest = file_digest(copy)
            self.path(digest).parent.mkdir(exist_ok=True)
            store.push_file(copy, self.path(digest))
            copy.replace(self.path(digest))
        self.stored.add(digest)
        return digest

    def put(self, data: bytes, kind: MediumKind, reference: str | None = None) -> Medium:
        if len(data) > limits.PICTURE_BYTES:
            raise RowError("too_large", f"an embedded {kind} is larger than 128 MiB")
        digest = bytes_digest(data)
        if digest not in self.stored:
            self.put_file(io.BytesIO(data))
        return Medium(kind, reference, alias=digest, location=str(self.path(digest)), hash=digest)

    def take_from(self, archives: Archives, media: Iterable[Medium]) -> None:
        """Unpack the named media that the archives hold, and nothing else."""
        named = (medium for medium in media if medium.location and not medium.present)
        found = [
            (m, archives.find(Path(os.path.normpath(str(m.location))), str(m.reference)))
            for m in named
        ]
        hashes = archives.unpack({member for _, member in found if member}, self.put_file)
        for medium, member in found:
            if member:
                medium.hash, medium.location = hashes[member], str(self.path(hashes[member]))


@dataclass(frozen=True)
class MediaReader:
    source: str
    # Relative paths start at `folder`; references are stated relative to `root`.
    folder: Path
    root: Path
    blobs: BlobStore
    within: tuple[str, ...] | None = None
    # With a `media_root`, the reader whose paths start at the data file.
    beside: "MediaReader | None" = None
    _listings: dict[str, set[str]] = field(default_factory=dict)

    def read(self, value: Any, kind: MediumKind, depth: int = 0) -> list[Medium]:
        if value is None or (value := structured(value)) is None:
            return []
        if isinstance(value, list) and depth < 2:
            return [medium for inner in value for medium in self.read(inner, kind, depth + 1)]
        if isinstance(value, dict) and depth < 3:
            keys = [key for key in ("bytes", "path", "url", "src") if key in value]
            if keys:
                return self.read(next((value[k] for k in keys if value[k]), None), kind, 3)
        if is_audio(value):
            raise RowError("bad_value", f"the {kind} is audio, which is not supported")
        if isinstance(value, bytes):
            return [self.blobs.put(value, kind)]
        if isinstance(value, str) and (data := decoded_media(value.strip(), kind)) is not None:
            return [self.blobs.put(data, kind)]
        written = as_text(value, kind)
        return [self._named(written, value, kind)] if written else []

    def _named(self, written: str, raw: Any, kind: MediumKind) -> Medium:
        if re.match(r"(https?|s3|gs|hf|zip)://", written):
            return Medium(kind, written, alias=written)
        relative = written.removeprefix("file://").replace("\\", "/")
        path = os.path.join(self.folder, relative)
        if store.is_mirrored(path):
            # The folders that `..` passes through may be absent from the mirror.
            path = os.path.normpath(path)
        reference = Path(os.path.relpath(path, self.root)).as_posix()
        if os.path.isabs(relative) and reference.startswith("../"):
            reference = relative
        # The file may be named with the very accents or spaces that cleaning the cell changed.
        if raw != written and self._is_file(exact := os.path.join(self.folder, str(raw))):
            path = exact
        # Cameras write .MP4 where a table says .mp4.
        if not self._is_file(path) and self._is_file(upper := _with_upper_suffix(path)):
            path = upper
        # Links are not resolved here: this result is cached, and a link may be pointed elsewhere.
        if self.beside and (relative.startswith("../") or not self._is_file(path)):
            other = self.beside._named(written, raw, kind)
            if not os.path.isabs(relative) and self._is_file(str(other.location)):
                return other
        return Medium(kind, reference, f"{self.source}/{reference}", path, within=self.within)

    def _is_file(self, path: str) -> bool:
        if not store.is_mirrored(path):
            return os.path.isfile(path)
        folder, name = os.path.split(path)
        if folder not in self._listings:
            found = store.object_at(folder)
            self._listings[folder] = set(found.names() if found else ())
        return name in self._listings[folder]


def _with_upper_suffix(path: str) -> str:
    stem, suffix = os.path.splitext(path)
    return stem + suffix.upper()


def is_audio(value: Any) -> bool:
    if isinstance(value, str):
        return value[-5:].lower().endswith(_AUDIO_SUFFIXES) or value.startswith("data:audio/")
    return isinstance(value, bytes) and bool(_AUDIO.match(value))


def is_base64_picture(text: str) -> bool:
    return bool(_DATA_URL.match(text) or (_BASE64_PICTURE.match(text) and "." not in text))


def decoded_media(text: str, kind: MediumKind) -> bytes | None:
    prefix = _DATA_URL.match(text)
    too_long = len(text) > _LONGEST_PATH and "://" not in text[:10]
    if not (too_long or is_base64_picture(text)):
        return None
    encoded = "".join(text[prefix.end() if prefix else 0 :].split()).rstrip("=")
    try:
        return base64.b64decode(encoded + "=" * (-len(encoded) % 4), b"-_", validate=True)
    except ValueError:
        detail = f"{kind} {excerpt(text, 30)} is neither a path nor whole base64; export it again"
        raise RowError("broken_media", detail) from None
