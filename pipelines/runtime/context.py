"""What every step of a build is given."""

import math
import socket
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from ...core.plugins import Plugins, loaded
from ...core.storage.store import fetched
from ...core.threads import cores
from ...models.chat.endpoint import Endpoint
from ...models.hardware import Hardware
from ...models.pinning import PinnedModel
from ...schemas.generators import GeneratorSettings
from ...schemas.recipe import Recipe
from ...schemas.section import S
from ...stages.dimensions.catalogue import Catalogue, load_catalogue
from ...stages.sources.media import BlobStore
from ...stages.vectors import searching_on
from .cache import CacheEntry, StageCache, code_digest
from .journal import Journal


@dataclass(frozen=True)
class Context:
    recipe: Recipe
    # The folder that the recipe's paths are relative to.
    base: Path
    out: Path
    cache: StageCache
    journal: Journal
    workers: int
    # The language model of each role; none where embeddings do the work.
    models: dict[str, Endpoint] = field(default_factory=dict)
    # The model of each role in generation.
    generator_models: dict[str, Endpoint] = field(default_factory=dict)
    detectors: dict[str, PinnedModel] = field(default_factory=dict)
    # A copy of what matters in the release that this build extends.
    earlier: CacheEntry | None = None
    # A copy of the recipe's lock, and whichever of the two this build takes its choices from.
    lock: CacheEntry | None = None
    basis: CacheEntry | None = None
    # That of the machine that started the build, so that every worker chooses alike.
    hardware: Hardware = field(default_factory=Hardware)
    # On a Dask cluster, the number of workers by host name.
    machines: dict[str, int] = field(default_factory=dict)
    # What a worker that this process did not start must have; see `worker_checks`.
    expected: dict[str, object] = field(default_factory=dict)
    plugins: Plugins = field(default_factory=loaded)

    @property
    def device(self) -> str:
        """`cpu` or `cuda`."""
        return self.hardware.device

    @property
    def threads(self) -> int:
        """This worker's part of its machine's cores."""
        neighbours = self.machines.get(socket.gethostname(), 1) if self.machines else self.workers
        return max(1, cores() // neighbours)

    def share_count(self, pieces: int, most: int, models: Mapping[str, Endpoint]) -> int:
        """Into how many shares of up to `most` to cut work that asks these models."""
        # Shares run one after another on a worker, and each wave of batches may take a day.
        batched = any(model.settings.batch for model in models.values())
        return min(1 if batched else max(self.workers, math.ceil(pieces / most)), pieces)

    @property
    def endpoints(self) -> list[Endpoint]:
        return [*self.generator_models.values(), *self.models.values()]

    @property
    def review_file(self) -> Path:
        return fetched(self.base, self.recipe.review_file)

    @property
    def catalogue_files(self) -> list[Path | None]:
        return [
            fetched(self.base, name) if name else None for name in self.recipe.dimensions.catalogues
        ]

    @property
    def catalogue(self) -> Catalogue:
        return load_catalogue(self.catalogue_files)

    def section(self, kind: type[S]) -> S:
        """For the steps of a generator that the recipe has."""
        found = self.recipe.section(kind)
        assert found
        return found

    def with_section(self, section: GeneratorSettings) -> "Context":
        return replace(self, recipe=self.recipe.model_copy(update={section.name: section}))

    def blobs(self) -> BlobStore:
        return BlobStore(self.cache.root / "media")

    @property
    def scratch(self) -> Path:
        """This run's own folder, which goes when the run ends."""
        return self.journal.path.parent

    def plan(self, stage: str, amount: int) -> None:
        self.journal.write("planned", stage=stage, amount=amount)

    def done(self, stage: str, amount: int, cached: bool = False) -> None:
        self.journal.write("cached" if cached else "computed", stage=stage, amount=amount)

    def stage(self, name: str, key: object, compute: Callable[[Path], None]) -> CacheEntry:
        """Run, or take from the cache, a stage that is one piece of work."""
        self.plan(name, 1)
        with searching_on(self.device):
            entry, cached = self.cache.run(name, self._whole_key(key), compute)
        self.done(name, 1, cached)
        return entry

    def has_stage(self, name: str, key: object) -> bool:
        return bool(self.cache.entry_at(self.cache.place(name, self._whole_key(key))))

    def _whole_key(self, key: object) -> object:
        return [code_digest(), key, self.device]
