"""The embed steps: plan chunks for each source, encode each chunk, and look vectors up."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from ..models.encoders import encode_pictures, encode_texts
from ..models.pinning import (
    EncoderKind,
    ModelKind,
    PinnedModel,
    folder_revision,
    local_folder,
    remote_revision,
    resolve_precision,
)
from ..schemas.errors import InputError
from ..schemas.item import Item, Medium
from ..schemas.pictures import open_picture
from ..stages.embedding import (
    combined,
    content_chunks,
    definition_texts,
    item_text,
    picture_vectors,
)
from ..stages.vectors import Vectors, unit
from .cache import Entry, save
from .context import Context
from .ingest import Ingested

# Raise this when the same model would give other vectors. Unlike the cheap stages, embeddings
# outlive changes to the code.
_ENCODING_VERSION = 1
_CHUNK_SIZES = {"text": 256, "image": 64}


@dataclass(frozen=True)
class Plan:
    ingested: Ingested
    models: dict[str, PinnedModel]
    # The sources brought a vector for every item.
    given: bool
    notes: list[str]


@dataclass(frozen=True)
class Chunk:
    number: int
    kind: EncoderKind
    model: PinnedModel
    # Texts, or the hashes of `pictures`.
    keys: list[str]
    pictures: list[Medium]


@dataclass(frozen=True)
class Encoded:
    number: int
    kind: EncoderKind
    entry: Entry


@dataclass(frozen=True)
class Embedded:
    plan: Plan
    chunks: list[Encoded]

    def key(self, *kinds: EncoderKind) -> list[object]:
        digests = [chunk.entry.digest for chunk in self.chunks if chunk.kind in kinds]
        return [self.plan.ingested.key, digests]

    def encoded_texts(self, texts: Sequence[str]) -> Vectors:
        by_text = self._lookup("text")
        return np.stack([by_text[text] for text in texts])

    def text_vectors(self, items: Sequence[Item]) -> Vectors:
        if self.plan.given:
            return unit(
                np.stack([np.frombuffer(item.embedding or b"", np.float32) for item in items])
            )
        return self.encoded_texts([item_text(item) for item in items])

    def item_vectors(self, items: Sequence[Item]) -> Vectors:
        return combined(self.text_vectors(items), picture_vectors(items, self._lookup("image")))

    def _lookup(self, kind: EncoderKind) -> dict[str, Vectors]:
        entries = (chunk.entry for chunk in reversed(self.chunks) if chunk.kind == kind)
        return {
            key: vector
            for entry in entries
            for key, vector in zip(
                entry.load("keys"), np.load(entry.folder / "vectors.npy"), strict=True
            )
        }


def plan(context: Context, ingested: Ingested) -> Iterator[Plan | Chunk]:
    recipe = context.recipe
    sources = [
        [item for item in ingested.source_items(index) if item.fate is None]
        for index in range(len(recipe.all_sources))
    ]
    given, notes = _given_vectors([item for items in sources for item in items])
    pictures = {m.key: m for items in sources for item in items for m in item.pictures}
    work: list[tuple[EncoderKind, str, list[str]]] = []
    compared = recipe.dimensions.method == "given" and not context.models
    if compared:
        work.append(("text", recipe.embed.text, definition_texts(recipe.dimensions.given or {})))
    for items in sources:
        if not given or compared:
            work.append(("text", recipe.embed.text, [item_text(item) for item in items]))
    for items in sources:
        if not given and recipe.embed.image:
            work.append(("image", recipe.embed.image, [m.key for i in items for m in i.pictures]))
    names = {kind: name for kind, name, values in work if values}
    models = {str(kind): pin(context, kind, name) for kind, name in names.items()}
    yield Plan(ingested, models, given, notes)
    chunks = [
        (kind, keys)
        for kind, _, values in work
        for keys in content_chunks(values, _CHUNK_SIZES[kind])
    ]
    for kind in names:
        context.plan(f"embed {kind}", sum(len(keys) for own, keys in chunks if own == kind))
    for number, (kind, keys) in enumerate(chunks):
        yield Chunk(
            number, kind, models[kind], keys, [pictures[key] for key in keys if kind == "image"]
        )


def _given_vectors(items: list[Item]) -> tuple[bool, list[str]]:
    by_width = {len(item.embedding or b"") // 4: item for item in items}
    if 0 in by_width:
        note = f"given embeddings were not used, because source '{by_width[0].source}' has none"
        return False, [note] * (len(by_width) > 1)
    if len(by_width) > 1:
        examples = (f"{width} in {item.source}, {item.origin}" for width, item in by_width.items())
        raise InputError(
            f"the given embeddings differ in length: {'; '.join(list(examples)[:3])}. "
            "Make them with one model, or set `columns.embedding` to null."
        )
    return True, []


def pin(context: Context, kind: ModelKind, name: str) -> PinnedModel:
    """A Hub name keeps meaning the commit that this cache first saw."""
    precision = resolve_precision(context.recipe.embed.precision)
    if folder := local_folder(name, context.base):
        return PinnedModel(kind, name, str(folder), folder_revision(folder), precision)
    entry, _ = context.cache.run(
        "model", [kind, name], lambda folder: save(folder, "pin", remote_revision(kind, name))
    )
    location, revision = entry.load("pin")
    return PinnedModel(kind, name, location, revision, precision)


def encode(context: Context, job: Plan | Chunk) -> Iterator[Plan | Encoded]:
    """The plan travels beside its chunks, so that the next step runs even if there are none."""
    if isinstance(job, Plan):
        yield job
        return
    model = job.model
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    threads = max(1, (cores or 1) // context.workers)

    def compute(folder: Path) -> None:
        if model.kind == "text":
            vectors = encode_texts(model, job.keys, threads)
        else:
            vectors = encode_pictures(
                model, [partial(open_picture, m) for m in job.pictures], threads
            )
        np.save(folder / "vectors.npy", vectors)
        save(folder, "keys", job.keys)

    key = [_ENCODING_VERSION, model.name, model.revision, model.precision, job.keys]
    entry, cached = context.cache.run(f"embed-{model.kind}", key, compute)
    context.done(f"embed {model.kind}", len(job.keys), cached)
    yield Encoded(job.number, job.kind, entry)


def collect(context: Context, parts: list[Plan | Encoded]) -> Iterator[Embedded]:
    (own_plan,) = (part for part in parts if isinstance(part, Plan))
    chunks = (part for part in parts if isinstance(part, Encoded))
    yield Embedded(own_plan, sorted(chunks, key=lambda chunk: chunk.number))
