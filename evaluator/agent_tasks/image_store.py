"""A trace's pictures stay on disk, and are decoded only while they are worked on."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from PIL import Image

from ...core.errors import RowError
from ...core.files import replacing_file
from ...core.hashing import bytes_digest, digest
from ...core.media.pictures import decode_picture, require_loadable, scaled_jpeg
from ...models.chat.messages import Picture
from ...schemas.agent_tasks.records import VIEW_SIDE, Trace

# Below a run's folder.
PICTURES = "traces"


# Attempts at one task follow each other.
@lru_cache(maxsize=2)
def decoded_input(data: bytes) -> Image.Image:
    return decode_picture(data)


def file_within(folder: Path, name: str) -> Path | None:
    """Neither `..` nor a link leads out of the folder."""
    with suppress(OSError, ValueError, RuntimeError):
        path = (folder / name).resolve()
        if path.is_relative_to(folder.resolve()) and path.is_file():
            return path
    return None


@dataclass(frozen=True)
class ImageStore:
    """Files are named by their content, so attempts that make the same picture share it."""

    folder: Path

    def keep(self, picture: Image.Image) -> str:
        name = _name(digest(bytes_digest(picture.tobytes()), picture.size), "png")
        if not (path := self.folder / name).exists():
            with replacing_file(path) as partial:
                picture.save(partial, "PNG", compress_level=1)
        return name

    def view(self, picture: Image.Image, name: str) -> Picture:
        """As a model is shown it. `name` has to follow from the content."""
        key = digest(Path(name).stem, VIEW_SIDE)
        if not (path := self.folder / _name(key, "jpg")).exists():
            with replacing_file(path) as partial:
                partial.write_bytes(scaled_jpeg(picture.copy(), VIEW_SIDE))
        return Picture(key, path.read_bytes, "image/jpeg", min(max(picture.size), VIEW_SIDE))

    def holds(self, trace: Trace) -> bool:
        return all(file_within(self.folder, name) for name in trace.images if name)


def _name(key: str, suffix: str) -> str:
    return f"{PICTURES}/{key[:2]}/{key[:32]}.{suffix}"


@dataclass(frozen=True)
class Pictures:
    """Those of a stored trace, by index. None stands for one that is lost or damaged."""

    trace: Trace
    folder: Path | None
    # The item's own.
    inputs: Sequence[bytes]

    @property
    def results(self) -> list[int]:
        return sorted({index for event in self.trace.events for index in event.images})

    def data(self, index: int) -> bytes | None:
        name = self.trace.images[index] if 0 <= index < len(self.trace.images) else None
        if name is None:
            return self.inputs[index] if 0 <= index < len(self.inputs) else None
        with suppress(RowError, OSError):
            if path := self.folder and file_within(self.folder, name):
                require_loadable(path)
                return path.read_bytes()
        return None

    def open(self, index: int) -> Image.Image | None:
        with suppress(RowError):
            if data := self.data(index):
                return (decode_picture if index in self.results else decoded_input)(data)
        return None
