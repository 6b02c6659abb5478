"""The check step, and the items of all sources."""

import base64
import shutil
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import chain
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from ...core.hashing import digest
from ...core.storage.store import overlapped
from ...schemas.decisions import read_decisions
from ...schemas.item import Fate, Item
from ...schemas.kinds import by_kind
from ...schemas.source_recipe import Source
from ...stages.dimensions.agreement import read_labels
from ...stages.review.apply import apply_decisions, lapse_notes
from ...stages.rules.filters import Ruling
from ...stages.rules.pins import pin_names
from ...stages.sources.check import check_items, hash_media, named_files
from ...stages.sources.draft import SourceItems
from ...stages.sources.media import BlobStore
from ...stages.sources.read import keeps_missing_media
from ...stages.sources.rejections import (
    outside_notes,
    require_effect,
    require_expected,
    require_usable,
)
from ...stages.sources.shuffle import shuffle_options
from ..runtime.cache import CacheEntry, code_digest
from ..runtime.context import Context
from .given_vectors import GivenVectors, given_vectors, move_embeddings
from .item_files import ITEMS, glance, held_items, load_items, save_items
from .outputs import (
    BLOBS,
    CHECKS,
    FLAGGED,
    MEDIA_FILES,
    PINNED,
    READ,
    RULING,
    THUMBNAILS,
    Checks,
    Read,
)

_SHARD_ITEMS = 1000


@dataclass(frozen=True)
class Shard:
    """A run of one source's items, and the entry that holds them."""

    source: int
    number: int
    read: CacheEntry


Checked = tuple[Shard, CacheEntry]


@dataclass(frozen=True)
class Ingested:
    """Every item read: sources in the recipe's order, and items in the order of their ids."""

    reads: list[CacheEntry]
    checks: list[list[CacheEntry]]
    # Warnings from after the reading.
    remarks: list[str] = field(default_factory=list)
    # Holds the items that the audit rejects.
    flagged: CacheEntry | None = None
    # What the sources' own rules leave out, and what those of `select` do without labels.
    narrowed: CacheEntry | None = None
    ruled: CacheEntry | None = None
    # The lock, or else the release, whose choices this build takes over.
    basis: CacheEntry | None = None

    @property
    def key(self) -> list[str]:
        entries = [*chain(*self.checks), *filter(None, [self.narrowed, self.flagged, self.ruled])]
        return [entry.digest for entry in entries]

    def source_items(self, source: int) -> list[Item]:
        """Without the embeddings that they brought. Other steps get the same objects."""
        items = held_items([entry for own in self.checks for entry in own], self.checks[source])
        drops = [(Fate.REJECTED, FLAGGED.load(self.flagged))] if self.flagged else []
        for fate, reasons in [*drops, *((Fate.NOT_SELECTED, r.reasons) for r in self.rulings())]:
            for at in [at for at, item in enumerate(items) if item.id in reasons]:
                items[at] = replace(items[at])
                items[at].drop(fate, *reasons[items[at].id])
        return items

    def rulings(self) -> list[Ruling]:
        return [RULING.load(entry) for entry in (self.narrowed, self.ruled) if entry]

    def pinned(self) -> dict[str, str]:
        return PINNED.load(self.ruled) if self.ruled else {}

    def items(self) -> list[Item]:
        return [item for source in range(len(self.reads)) for item in self.source_items(source)]

    def embeddings(self) -> GivenVectors:
        return given_vectors(*self.reads)

    def thumbnails(self) -> dict[str, bytes]:
        stored = (THUMBNAILS.load(entry) for entries in self.checks for entry in entries)
        return {key: base64.b64decode(text) for part in stored for key, text in part.items()}

    def media_files(self) -> dict[str, str | None]:
        return {k: v for own in chain(*self.checks) for k, v in MEDIA_FILES.load(own).items()}

    def table_files(self) -> dict[str, list[Path]]:
        return table_files(self.reads)

    def notes(self, sources: Iterable[Source]) -> list[str]:
        pairs = zip(sources, self.reads, strict=True)
        own = [f"{source.name}: {note}" for source, read in pairs for note in READ.load(read).notes]
        return own + self.remarks + [note for ruling in self.rulings() for note in ruling.notes]

    def inputs(self, source: int) -> dict[str, str]:
        files = READ.load(self.reads[source]).inputs
        media = sorted({key for entry in self.checks[source] for key in CHECKS.load(entry).media})
        return files | ({"media": digest(media)} if media else {})


def table_files(entries: Iterable[CacheEntry]) -> dict[str, list[Path]]:
    """By name, the further tables that these add to the release."""
    files: dict[str, list[Path]] = {}
    for path in (path for entry in entries for path in sorted(entry.folder.glob("table-*"))):
        files.setdefault(path.stem.removeprefix("table-"), []).append(path)
    return files


def blobs_remain(blobs: BlobStore, entry: CacheEntry) -> bool:
    return all(overlapped(blobs.holds, BLOBS.load(entry), blobs.folder))


def made_with_blobs(
    context: Context, stage: str, key: object, compute: Callable[[Path, BlobStore], None]
) -> CacheEntry:
    """A generator's share of work. It is cached for as long as its pictures remain."""
    blobs = context.blobs()

    def fill(folder: Path) -> None:
        compute(folder, blobs)
        BLOBS.save(folder, sorted(blobs.stored))

    key = [code_digest(), key, context.recipe.seed, str(blobs.folder)]
    entry, cached = context.cache.run(stage, key, fill, partial(blobs_remain, blobs))
    context.done(stage, 1, cached)
    return entry


def save_shards(folder: Path, result: SourceItems, inputs: dict[str, str]) -> None:
    embeddings = move_embeddings(result.items, folder)
    # The items of one picture go to one shard, which then decodes it once.
    items = sorted(result.items, key=lambda i: (i.media[0].key if i.media else "", i.id))
    starts = range(0, len(items), _SHARD_ITEMS)
    for number, start in enumerate(starts):
        save_items(folder / f"{number}.parquet", items[start : start + _SHARD_ITEMS])
    typed = (kind.columns(own) for kind, own in by_kind(items).items())
    own = typed if result.extras is None else [result.extras]
    for name, path in result.tables.items():
        shutil.copyfile(path, folder / f"table-{name}.parquet")
    if extras := [table for table in own if table is not None]:
        joined = pa.concat_tables(extras, promote_options="default")
        pq.write_table(joined, folder / "extras.parquet")
    READ.save(folder, Read(inputs, result.notes, len(items), len(starts), embeddings))


def shards_of(context: Context, index: int, entry: CacheEntry) -> Iterator[Shard]:
    summary = READ.load(entry)
    context.plan("check", summary.items)
    for number in range(summary.shards):
        yield Shard(index, number, entry)


def check(context: Context, shard: Shard) -> Iterator[Checked]:
    file = shard.read.folder / f"{shard.number}.parquet"
    source, blobs = context.recipe.all_sources[shard.source], context.blobs()
    keep_missing = keeps_missing_media(source, context.base)
    ids, is_plain = glance(file)
    decisions = {k: v for k, v in read_decisions(context.review_file).items() if k[0] in ids}
    lines = {at: line for own in decisions.values() for at, line in own.lines.items()}
    shuffling = context.recipe.seed if context.recipe.shuffle_options else None
    # Items that nothing here can change stay in their columns.
    items = [] if is_plain and not decisions and shuffling is None else load_items(file)
    hashes = hash_media(items)
    named = {own: hashes.get(own) for own in named_files(items)}

    def compute(folder: Path) -> None:
        thumbnails = check_items(items, hashes, keep_missing, source.frames, blobs)
        decided = apply_decisions(items, decisions, context.review_file)
        if shuffling is not None:
            # Decisions hold whether they were made before or after the shuffle.
            shuffled = shuffle_options(items, shuffling)
            decided += apply_decisions(shuffled, decisions, context.review_file)
        # Later stages key on this entry, which therefore has to stand for the embeddings too.
        brought = READ.load(shard.read).embeddings
        CHECKS.save(folder, Checks(decided, sorted(filter(None, hashes.values())), brought))
        MEDIA_FILES.save(folder, named)
        BLOBS.save(folder, sorted(blobs.stored))
        if items:
            save_items(folder / ITEMS, items)
        else:
            shutil.copyfile(file, folder / ITEMS)
        THUMBNAILS.save(folder, {k: base64.b64encode(v).decode() for k, v in thumbnails.items()})

    key = [
        code_digest(),
        shard.read.digest,
        shard.number,
        hashes,
        keep_missing,
        source.frames,
        shuffling,
        str(blobs.folder),
        [lines[at].model_dump() for at in sorted(lines)],
    ]
    entry, cached = context.cache.run("check", key, compute, partial(blobs_remain, blobs))
    context.done("check", len(ids), cached)
    yield shard, entry


def gathered(context: Context, shards: list[Checked]) -> Ingested:
    reads = {shard.source: shard.read for shard, _ in shards}
    checks: list[list[CacheEntry]] = [[] for _ in reads]
    for shard, entry in sorted(shards, key=lambda pair: pair[0].number):
        checks[shard.source].append(entry)
    whole = Ingested([reads[source] for source in sorted(reads)], checks, basis=context.basis)
    ingested = _narrowed(context, whole)
    for index, source in enumerate(context.recipe.all_sources[: len(reads)]):
        items = ingested.source_items(index)
        # Generators have gates of their own.
        if index >= len(context.recipe.sources):
            require_usable(source.name, items)
            continue
        require_expected(source, items, context.base)
        require_effect(source, whole.source_items(index) if source.where or source.limit else items)
        notes = outside_notes(source, items, context.base)
        ingested.remarks.extend(f"{source.name}: {note}" for note in notes)
    return ingested


def _narrowed(context: Context, ingested: Ingested) -> Ingested:
    sources = {at: own for at, own in enumerate(context.recipe.sources) if own.where or own.limit}
    if not sources:
        return ingested
    seed, pins = context.recipe.seed, pin_names(context.recipe.select, context.base)

    def compute(folder: Path) -> None:
        ruling = Ruling()
        for at, source in sources.items():
            ruling.apply_source(source, ingested.source_items(at), seed, pins)
        RULING.save(folder, ruling)

    key = [ingested.key, [(own.name, own.where, own.limit) for own in sources.values()], seed, pins]
    return replace(ingested, narrowed=context.stage("narrow sources", key, compute))


def gather_free(context: Context, shards: list[Checked]) -> Iterator[Ingested]:
    yield gathered(context, shards)


def collect(context: Context, shards: list[Checked]) -> Iterator[Ingested]:
    ingested = gathered(context, shards)
    if column := context.recipe.dimensions.labels:
        read_labels(ingested.items(), column)
    decided = {id_ for _, entry in shards for id_ in CHECKS.load(entry).decided}
    decisions = read_decisions(context.review_file)
    lapsed = lapse_notes(decisions, decided, context.recipe.review_file)
    yield replace(ingested, remarks=ingested.remarks + lapsed)
