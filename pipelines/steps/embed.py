"""The embed steps: find what the cache lacks, encode that in chunks, and look vectors up."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

import numpy as np

from ...core.errors import InputError
from ...core.hashing import digest
from ...core.storage.store import pull_folder
from ...models.encoders import PICTURE_SIDE, encode_pictures, encode_texts
from ...models.engines.choice import placed
from ...models.pinning import (
    EncoderKind,
    ModelKind,
    PinnedModel,
    folder_revision,
    local_folder,
    remote_revision,
)
from ...schemas.item import Item, Medium
from ...schemas.item_pictures import open_picture
from ...stages.dimensions.questions import bare_questions
from ...stages.embedding import (
    combined,
    item_text,
    picture_vectors,
)
from ...stages.vectors import VectorRows, Vectors, row_blocks
from ...stages.versions.earlier import Earlier
from ...stages.versions.vectors import (
    DEFINITIONS_ONLY,
    StoredVectors,
    agreeing_kinds,
    stored_vectors,
)
from ..runtime.cache import CacheEntry, Output
from ..runtime.context import Context
from . import versions
from .engines import settled
from .ingest import Ingested
from .vector_cache import VectorCache, vectors_in

_PIN = Output[tuple[str, str]]("pin", tuple[str, str])
_CHUNK_SIZES = {"text": 1024, "image": 64}
# A chunk must hold many of a GPU's batches, so that some are decoded while one runs.
_CHUNK_SCALE = {"cpu": 1, "cuda": 16}


@dataclass(frozen=True)
class Plan:
    ingested: Ingested
    models: dict[str, PinnedModel]
    # The sources brought a vector for every item.
    given: bool
    # The encoder has run on the bare questions and the catalogue, for the key-less voters.
    compared: bool
    notes: list[str]
    earlier: CacheEntry | None = None
    # For each kind of vector, the items that take theirs from there, with their ids there.
    reused: dict[str, dict[str, str]] = field(default_factory=dict)
    # For each kind of vector, a digest of the encoder and its inputs, which stands for the vectors.
    digests: dict[str, str] = field(default_factory=dict)

    def stored(self) -> StoredVectors | None:
        return stored_vectors(Earlier(self.earlier.folder)) if self.earlier else None

    def provenance(self) -> dict[str, dict[str, str]]:
        use = DEFINITIONS_ONLY if self.given else {}
        own = {
            kind: {"name": model.name, "revision": model.revision} | model.running | use
            for kind, model in self.models.items()
        }
        # Where every vector is the earlier release's, so is the way in which the model ran.
        earlier = Earlier(self.earlier.folder).manifest.models if self.earlier else {}
        return own | {kind: earlier[kind] for kind in self.reused if kind not in self.digests}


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
    entry: CacheEntry


@dataclass(frozen=True)
class Embedded:
    plan: Plan
    chunks: list[Encoded]

    def key(self, *kinds: EncoderKind) -> list[object]:
        digests = [self.plan.digests.get(kind) for kind in kinds]
        reused = [self.plan.reused.get(kind) for kind in kinds]
        return [
            self.plan.ingested.key,
            digests,
            [own and own.digest for own in (self.plan.earlier, self.plan.ingested.basis)],
            reused,
        ]

    def encode_more(self, context: Context, texts: Collection[str]) -> dict[str, Vectors]:
        """For the few that no plan could foresee, such as a model's definitions."""
        if not texts:
            return {}
        jobs = _jobs(context, "text", self.plan.models["text"], texts, {})
        done = (own for job in jobs for own in encode(context, job))
        return vectors_in((own.entry for own in done if isinstance(own, Encoded)), texts)

    def text_vectors(self, items: Sequence[Item]) -> Vectors:
        return self.text_rows(items)[:]

    def text_rows(self, items: Sequence[Item]) -> VectorRows:
        if self.plan.given:
            return self.plan.ingested.embeddings().of([item.id for item in items])
        texts, reused = list(map(item_text, items)), self.plan.reused.get("text", {})
        by_text = self.lookup("text", texts)
        if reused and (stored := self.plan.stored()):
            by_text |= {item_text(i): stored.text(reused[i.id]) for i in items if i.id in reused}
        return np.stack([by_text[text] for text in texts])

    def item_rows(self, items: Sequence[Item]) -> VectorRows:
        if self.plan.given:
            return self.text_rows(items)
        texts, pictured = (self.plan.reused.get(kind, {}) for kind in ("text", "image"))
        stored = self.plan.stored() if texts or pictured else None
        known = {item: stored.picture(old) for item, old in pictured.items()} if stored else {}
        fresh = [row for row, item in enumerate(items) if item.id not in known]
        by_hash = self.lookup("image", (m.key for row in fresh for m in items[row].pictures))
        encoded = picture_vectors([items[row] for row in fresh], by_hash)
        pictures = np.zeros((len(items), len(next(iter(known.values()), encoded.T))), np.float32)
        pictures[fresh, : encoded.shape[1]] = encoded
        for row, item in enumerate(items):
            if item.id in known:
                pictures[row] = known[item.id]
        vectors = combined(self.text_vectors(items), pictures)
        if stored and stored.whole.shape[1] == vectors.shape[1]:
            # Bit for bit, so that rounding does not drift from version to version.
            for row, item in enumerate(items):
                if item.id in texts and (item.id in pictured or not pictures[row].any()):
                    vectors[row] = stored.whole[stored.row_of[texts[item.id]]]
        return vectors

    def lookup(self, kind: EncoderKind, keys: Iterable[str]) -> dict[str, Vectors]:
        """Those of the keys that were encoded."""
        return vectors_in((own.entry for own in self.chunks if own.kind == kind), keys)


def plan(context: Context, ingested: Ingested) -> Iterator[Plan | Chunk | Encoded]:
    recipe = context.recipe
    # An item that review rejected is encoded too: its like takes its place, and its copies go.
    usable = [item for item in ingested.items() if item.fate is None or item.is_reviewed_out]
    widths = ingested.embeddings().widths([item.id for item in usable])
    given, notes = _are_given(usable, widths)
    encoded = [] if given else usable
    pictures = {m.key: m for item in encoded for m in item.pictures if recipe.embed.image}
    compared = _compared_texts(context, ingested, usable, given)
    wanted: dict[EncoderKind, set[str]] = {
        "text": {*map(item_text, encoded), *(compared or ())},
        "image": set(pictures),
    }
    models = {
        str(kind): placed(pin(context, kind, name), recipe.embed, context.hardware)
        for kind, keys in wanted.items()
        if keys and (name := getattr(recipe.embed, kind))
    }
    # An item that brings an embedding may have been stored with that one.
    unembedded = [item for item, width in zip(usable, widths, strict=True) if not width]
    reused = {} if given else _reusable(context, ingested, unembedded, models, notes)
    spared, digests = _spared(usable, reused, compared or []), {}
    jobs: list[Chunk | Encoded] = []
    for kind in (kind for kind in wanted if kind in models):
        if keys := sorted(wanted[kind] - spared[kind]):
            models[kind], warnings = settled(context, models[kind])
            notes += warnings
            digests[str(kind)] = digest(VectorCache(context.cache, models[kind]).stage, keys)
            jobs += _jobs(context, kind, models[kind], keys, pictures)
        if spared[kind]:
            context.plan(f"embed {kind}", len(spared[kind]))
            context.done(f"embed {kind}", len(spared[kind]), cached=True)
    is_compared = compared is not None
    yield Plan(ingested, models, given, is_compared, notes, context.earlier, reused, digests)
    yield from (replace(job, number=number) for number, job in enumerate(jobs))


def _compared_texts(
    context: Context, ingested: Ingested, items: list[Item], given: bool
) -> list[str] | None:
    """The catalogue's texts, and the bare questions that are to be labelled."""
    settings = context.recipe.dimensions
    # Sources that bring vectors replace the encoder, unless the recipe names texts to compare.
    named = settings.catalogue or (settings.method == "given" and not context.models)
    if settings.method == "column" or (given and not named and settings.ask == "all"):
        return None
    known = versions.carried_over(context, ingested).assignments
    items = [item for item in items if item.fate is None]
    if all(item.id in known for item in items):
        return None
    # Brought vectors lie in another space, and cannot stand in for those of earlier items.
    questions = (text for item, text in bare_questions(items).items() if given or item not in known)
    return [*context.catalogue.texts, *questions]


def _jobs(
    context: Context,
    kind: EncoderKind,
    model: PinnedModel,
    keys: Collection[str],
    pictures: Mapping[str, Medium],
) -> Iterator[Chunk | Encoded]:
    found, missing = VectorCache(context.cache, model).find(keys)
    context.plan(f"embed {kind}", len(keys))
    context.done(f"embed {kind}", len(keys) - len(missing), cached=True)
    yield from (Encoded(0, kind, entry) for entry in found)
    # Texts of like length fill their batches best.
    missing.sort(key=lambda key: (-len(key), key))
    for rows in row_blocks(len(missing), _CHUNK_SIZES[kind] * _CHUNK_SCALE[model.device]):
        own = missing[rows]
        yield Chunk(0, kind, model, own, [pictures[key] for key in own if kind == "image"])


def _reusable(
    context: Context,
    ingested: Ingested,
    items: list[Item],
    models: dict[str, PinnedModel],
    notes: list[str],
) -> dict[str, dict[str, str]]:
    earlier = versions.earlier(context)
    if earlier is None:
        return {}
    kinds = agreeing_kinds(earlier, models, context.recipe.embed.precision == "auto")
    if others := [kind for kind in models if kind in earlier.manifest.models and kind not in kinds]:
        notes.append(
            f"the earlier release's {' and '.join(others)} vectors are of another model, revision "
            "or precision, and were computed again"
        )
    if not (kinds and (stored := stored_vectors(earlier))):
        return {}
    # An exact duplicate has no vector of its own, and needs no other than its twin's.
    by_content = {earlier.ledger[item]["content_hash"]: item for item in stored.row_of}
    same = {
        item: by_content.get(earlier.ledger[old]["content_hash"], old)
        for item, old in versions.from_release(context, ingested).same.items()
    }
    old = [item for item in items if same.get(item.id) in stored.row_of]
    return {
        kind: {item.id: same[item.id] for item in old if kind == "text" or item.pictures}
        for kind in kinds
    }


def _spared(
    items: list[Item], reused: dict[str, dict[str, str]], needed: list[str]
) -> dict[str, set[str]]:
    """The texts and pictures that only items with a stored vector have."""
    texts: dict[bool, set[str]] = {True: set(), False: set(needed)}
    pictures: dict[bool, set[str]] = {True: set(), False: set()}
    for item in items if reused else ():
        texts[item.id in reused.get("text", ())].add(item_text(item))
        pictures[item.id in reused.get("image", ())].update(m.key for m in item.pictures)
    return {"text": texts[True] - texts[False], "image": pictures[True] - pictures[False]}


def _are_given(items: list[Item], widths: list[int]) -> tuple[bool, list[str]]:
    by_width = dict(zip(widths, items, strict=True))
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
    running = context.hardware.precision(context.recipe.embed.precision), context.device
    if folder := local_folder(name, context.base):
        return PinnedModel(kind, name, str(folder), folder_revision(folder), *running)
    entry, _ = context.cache.run(
        "model", [kind, name], lambda folder: _PIN.save(folder, remote_revision(kind, name))
    )
    location, revision = _PIN.load(entry)
    return PinnedModel(kind, name, location, revision, *running)


def encode(context: Context, job: Plan | Chunk | Encoded) -> Iterator[Plan | Encoded]:
    """The plan travels beside its chunks, so that the next step runs even if there are none."""
    if not isinstance(job, Chunk):
        yield job
        return
    model, threads = job.model, context.threads

    def vectors() -> Vectors:
        if model.converted:
            pull_folder(Path(model.converted))
        if model.kind == "text":
            return encode_texts(model, job.keys, threads)
        openers = [partial(open_picture, medium, PICTURE_SIDE) for medium in job.pictures]
        return encode_pictures(model, openers, threads)

    entry, cached = VectorCache(context.cache, model).add(job.keys, vectors)
    context.done(f"embed {model.kind}", len(job.keys), cached)
    yield Encoded(job.number, job.kind, entry)


def collect(context: Context, parts: list[Plan | Encoded]) -> Iterator[Embedded]:
    (own_plan,) = (part for part in parts if isinstance(part, Plan))
    chunks = (part for part in parts if isinstance(part, Encoded))
    yield Embedded(own_plan, sorted(chunks, key=lambda chunk: chunk.number))
