"""The interface of what makes items. Nothing here loads Beam until a graph is wired."""

import io
import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from random import Random
from typing import TYPE_CHECKING, Any, ClassVar, Generic, TypeVar

from pydantic import BaseModel

from ..core import plugins
from ..core.hashing import digest
from ..core.registry import Registry
from ..schemas.generators import GeneratorSettings
from ..schemas.item import Item
from ..schemas.kinds import KINDS

if TYPE_CHECKING:
    from PIL import Image

    from ..stages.sources.media import BlobStore
    from .runtime.context import Context
    from .steps.ingest import Ingested, Shard
    from .steps.pieces import Piece

S = TypeVar("S", bound=GeneratorSettings)


@dataclass(frozen=True, kw_only=True)
class GeneratedItem:
    question: str
    # With `choices`, the letter of the right one.
    answer: str
    dimension: str
    # The name of its `ItemKind`, and that kind's typed key.
    kind: str = "text"
    key: BaseModel | None = None
    choices: list[str] | None = None
    pictures: Sequence["Image.Image"] = ()
    # Items of one group stay in one split.
    group: str | None = None
    meta: dict[str, Any] = field(default_factory=dict)


class Generator(Generic[S]):
    """One that makes each item from a seed needs only `size` and `make`."""

    settings_type: ClassVar[type[GeneratorSettings]]
    # For the card and the report, and the licence of the items.
    description: ClassVar[str] = ""
    license: ClassVar[str | None] = None
    # The items that one worker makes at a time, and that are cached together.
    share_size: ClassVar[int] = 100

    def __init__(self, settings: S, seed: int) -> None:
        self.settings, self.seed = settings, seed

    def __reduce__(self) -> tuple[Any, ...]:
        return _blank, (plugins.loaded(), type(self)), vars(self)

    @property
    def size(self) -> int:
        raise NotImplementedError

    def make(self, number: int, rng: Random) -> GeneratedItem:
        raise NotImplementedError

    def figures(self, items: Sequence[Item]) -> dict[str, Any]:
        """For the manifest and the report."""
        return {"description": self.description, "items": len(items)}

    def make_share(self, numbers: range, blobs: "BlobStore") -> list[Item]:
        return [self._item(number, blobs) for number in numbers]

    def share_key(self) -> object:
        """All that a share's items depend on, beside their numbers and the seed."""
        return self.settings.model_dump(mode="json")

    def shards(self, start: Any, context: "Context", dry_run: bool) -> Any:
        """Wires its part of the graph: from a collection of one element, to one of `Shard`s."""
        from .runtime.transforms import each, spread, together

        pieces = each(start, "Share", self._share, context)
        return together(spread(pieces, "Make", self._make, context), "Join", self._join, context)

    def before_writing(self, builds: Any, context: "Context") -> Any:
        """Wires any steps that need the finished splits."""
        return builds

    def estimate(self, context: "Context", ingested: "Ingested") -> list[dict[str, Any]]:
        """For a dry run, the calls that `before_writing` would make."""
        return []

    def preview(self, context: "Context", ingested: "Ingested") -> Iterator[None]:
        """The whole of a dry run, for one whose settings run last."""
        raise NotImplementedError

    def _item(self, number: int, blobs: "BlobStore") -> Item:
        source, name = self.settings.source, f"{self.seed}/{number}"
        made = self.make(number, Random(digest(source, name)))
        kind, files = KINDS[made.kind](), [io.BytesIO() for _ in made.pictures]
        for picture, file in zip(made.pictures, files, strict=True):
            picture.save(file, "PNG")
        key = {kind.key_field: made.key.model_dump(mode="json")} if made.key else {}
        return Item(
            source,
            origin=f"item {number}",
            id=f"{source}-{digest(source, name)[:16]}",
            source_id=str(number),
            question=made.question,
            choices=made.choices,
            answer=made.answer,
            answer_type="choice" if made.choices and made.kind == "text" else kind.answer_type,
            scoring=json.dumps(key),
            media=[blobs.put(file.getvalue(), "image") for file in files],
            category=made.dimension,
            group_keys=[f"{source}/{made.group}"] if made.group else [],
            license=self.license,
            meta=json.dumps(made.meta),
        )

    def _share(self, context: "Context", _: object) -> Iterator["Piece"]:
        from .steps.pieces import Piece

        firsts = range(0, self.size, self.share_size)
        context.plan(self.settings.name, len(firsts))
        return (Piece(self.settings.name, first) for first in firsts)

    def _make(self, context: "Context", piece: "Piece") -> Iterator["Piece"]:
        from .steps.ingest import made_with_blobs
        from .steps.item_files import save_items
        from .steps.pieces import Piece

        numbers = range(piece.number, min(piece.number + self.share_size, self.size))

        def compute(folder: Path, blobs: "BlobStore") -> None:
            save_items(folder / "items.parquet", self.make_share(numbers, blobs))

        key = [self.share_key(), numbers.start, numbers.stop]
        yield Piece(
            piece.source, piece.number, made_with_blobs(context, piece.source, key, compute)
        )

    def _join(self, context: "Context", pieces: list["Piece"]) -> Iterator["Shard"]:
        from ..stages.sources.draft import SourceItems
        from .steps.ingest import save_shards
        from .steps.outputs import GENERATED, Generated
        from .steps.pieces import in_order, items_of, shards_named

        pieces, name = in_order(pieces), self.settings.name

        def compute(folder: Path) -> None:
            save_shards(folder, SourceItems(items := items_of(pieces)), {})
            GENERATED.save(folder, Generated({name: self.figures(items)}))

        entry = context.stage(f"{name} figures", [own.made.digest for own in pieces], compute)
        yield from shards_named(context, self.settings.source, entry)


def _blank(_: plugins.Plugins, kind: type[Any]) -> Any:
    return object.__new__(kind)


GENERATORS: Registry[type[Generator[Any]]] = Registry(
    "generator",
    {
        "tabletop": "pipelines.simulated.tabletop:TabletopGenerator",
        "gym": "pipelines.simulated.gym:GymGenerator",
        "traces": "pipelines.agent_tasks.generator:TaskGenerator",
        "tools": "pipelines.tool_use.generator:SceneGenerator",
    },
    is_open=True,
)


def generators(context: "Context") -> list[Generator[Any]]:
    recipe = context.recipe
    return [GENERATORS[own.name](own, recipe.seed) for own in recipe.generators]
