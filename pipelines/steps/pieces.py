"""A generator's work, cut up for the workers."""

from collections.abc import Iterator
from dataclasses import dataclass

from ...schemas.item import Item
from ..runtime.cache import CacheEntry
from ..runtime.context import Context
from .ingest import Shard, shards_of
from .item_files import load_items


@dataclass(frozen=True)
class Piece:
    """Work for one worker, and then its result. `source` is a generator, or one of its tasks."""

    source: str
    number: int = 0
    entry: CacheEntry | None = None
    # What all pieces build on.
    basis: CacheEntry | None = None

    @property
    def made(self) -> CacheEntry:
        assert self.entry
        return self.entry


def in_order(pieces: list[Piece]) -> list[Piece]:
    return sorted(pieces, key=lambda piece: (piece.source, piece.number))


def items_of(pieces: list[Piece]) -> list[Item]:
    return [item for piece in pieces for item in load_items(piece.made.folder / "items.parquet")]


def shards_named(context: Context, source: str, entry: CacheEntry) -> Iterator[Shard]:
    names = [own.name for own in context.recipe.all_sources]
    return shards_of(context, names.index(source), entry)
