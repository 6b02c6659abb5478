"""COCO and LVIS files: photographs, and the objects in each."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path, PurePosixPath
from typing import Any

from pydantic import BaseModel, ConfigDict, Field, PositiveInt, TypeAdapter

from ...core.errors import InputError, excerpt
from ...core.media.media_roots import require_inside
from ..assets import AssetSettings, own_share
from .documents import json_file, read_document
from .photo_files import PhotoFile

_WHAT = "a COCO or LVIS JSON file"


class Record(BaseModel):
    """Ids are read as text, so that 7 and "7" are one."""

    model_config = ConfigDict(coerce_numbers_to_str=True)


class Annotation(Record):
    id: str
    image_id: str
    category_id: str
    # Checked when it is drawn: a file may hold a million.
    segmentation: Any = None
    iscrowd: bool = False
    phrases: tuple[str, ...] | str = ()


class _Image(Record):
    id: str
    width: PositiveInt
    height: PositiveInt
    file_name: str = ""
    coco_url: str = ""
    license: str | None = None
    not_exhaustive_category_ids: frozenset[str] = frozenset()

    @property
    def name(self) -> str:
        """LVIS gives only an address, which ends in COCO's folder and file."""
        return self.file_name.replace("\\", "/") or "/".join(self.coco_url.split("/")[-2:])


class _Named(Record):
    id: str
    name: str


class _License(Record):
    id: str | None = None
    name: str | None = None


class _Document(Record):
    images: list[_Image] = Field(min_length=1)
    annotations: list[Annotation] = []
    categories: list[_Named] = []
    licenses: list[_License] = []


@dataclass(frozen=True)
class AnnotatedPhoto:
    file: PhotoFile
    size: tuple[int, int]
    objects: list[Annotation]
    # The ids of categories of which some objects have no mask of their own.
    partial: frozenset[str]

    def of(self, category_id: str) -> list[Annotation]:
        return [one for one in self.objects if one.category_id == category_id]


@dataclass(frozen=True, eq=False)
class Coco:
    photos: list[AnnotatedPhoto]
    # By id.
    categories: dict[str, str]
    # The photograph of each annotation in the file, whatever the share.
    image_ids: dict[str, str]


def read_coco(settings: AssetSettings) -> Coco:
    """The share is cut from all photographs, so that every world and setting cuts alike."""
    source = AssetSettings(
        assets=settings.assets,
        media_root=settings.media_root,
        license=settings.license,
        share=settings.share,
    )
    return _share(source, *json_file(str(settings.assets), _WHAT))


@lru_cache(maxsize=8)
def _share(settings: AssetSettings, path: Path, changed: int) -> Coco:
    document = _document(path, changed)
    root = Path(settings.media_root).expanduser() if settings.media_root else path.parent
    licenses = {one.id: one.name for one in document.licenses if one.id is not None}
    objects = defaultdict(list)
    for annotation in document.annotations:
        objects[annotation.image_id].append(annotation)
    photos = []
    for image in own_share(settings, document.images, lambda image: image.name):
        size, own = (image.width, image.height), objects[image.id]
        terms = licenses.get(image.license or "") or settings.license
        crowds = {one.category_id for one in own if one.iscrowd}
        file = PhotoFile(root / image.name, terms, size)
        photos.append(AnnotatedPhoto(file, size, own, image.not_exhaustive_category_ids | crowds))
    if not any(photo.file.path.is_file() for photo in photos):
        raise InputError(
            f"no photograph of {path} was found; the first should be {photos[0].file.path}. "
            "Set `media_root` to the folder that their names start from."
        )
    require_inside((photo.file.path for photo in photos), root)
    categories = {one.id: one.name.replace("_", " ") for one in document.categories}
    return Coco(photos, categories, {one.id: one.image_id for one in document.annotations})


@lru_cache(maxsize=2)
def _document(path: Path, changed: int) -> _Document:
    document = read_document(path, TypeAdapter(_Document), _WHAT)
    images = _distinct(path, "photographs have the id", (one.id for one in document.images))
    kinds = _distinct(path, "categories have the id", (one.id for one in document.categories))
    _distinct(path, "annotations have the id", (one.id for one in document.annotations))
    for image in document.images:
        name = PurePosixPath(image.name)
        if not name.name or name.is_absolute() or ".." in name.parts or "\0" in image.name:
            raise InputError(
                f"{path}: photograph {excerpt(image.id)} is named {excerpt(image.name)}. Give it "
                "a `file_name` that lies below `media_root`."
            )
    _distinct(path, "photographs have the name", (one.name for one in document.images))
    for one in document.annotations:
        if one.image_id not in images or one.category_id not in kinds:
            field = "image_id" if one.image_id not in images else "category_id"
            raise InputError(
                f"{path}: the `{field}` of annotation {excerpt(one.id)} is not in the file. "
                "Correct or remove it."
            )
    return document


def _distinct(path: Path, what: str, values: Iterable[str]) -> set[str]:
    counts = Counter(values)
    for value, count in counts.most_common(1):
        if count > 1:
            raise InputError(f"{path}: {count} {what} {excerpt(value)}. Give each its own.")
    return set(counts)
