"""The generator of the tabletop's four levels."""

from collections.abc import Sequence
from typing import Any

from ...schemas.item import Item
from ...schemas.simulated.recipe import Tabletop
from ...stages.simulated.metrics import tabletop_figures
from ...stages.simulated.tabletop import tabletop_items
from ...stages.sources.media import BlobStore
from ..generator import Generator


class TabletopGenerator(Generator[Tabletop]):
    """A number is a place, which has an item in each level."""

    settings_type, share_size = Tabletop, 24

    @property
    def size(self) -> int:
        return self.settings.per_level

    def make_share(self, numbers: range, blobs: BlobStore) -> list[Item]:
        return tabletop_items(self.settings, self.seed, numbers, blobs)

    def share_key(self) -> object:
        return self.settings.model_dump(exclude={"per_level"})

    def figures(self, items: Sequence[Item]) -> dict[str, Any]:
        return tabletop_figures(items)
