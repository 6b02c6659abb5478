"""The step that finds duplicates, and groups the items that stay."""

from collections.abc import Iterable, Iterator
from dataclasses import astuple, dataclass, replace
from itertools import groupby
from pathlib import Path

import numpy as np

from ...core.hashing import bytes_digest
from ...core.storage import store
from ...stages import vectors as searching
from ...stages.duplicates.find import CANDIDATES, Search, find_duplicates, large_searches
from ...stages.vectors import Found, Indices, Vectors
from ...stages.versions.carried_over import SPLIT_CONFLICT
from ...stages.versions.separation import like_rejected, separate
from ..runtime.context import Context
from .embed import Embedded
from .outputs import DROPPED, FIXED_SPLITS, GROUPS, Dropped
from .state import Build

REVIEWED_OUT_TWIN = "copy_of_rejected"


@dataclass(frozen=True)
class _Cells:
    """Some of the cells of one search, which is named by the hash of its vectors."""

    search: str
    rows: int
    share: slice

    def file(self, context: Context, name: str) -> Path:
        return context.scratch / f"{self.search}-{name}.npy"


def _key(context: Context, embedded: Embedded) -> list[object]:
    splits = sorted(context.recipe.splits) if embedded.plan.ingested.basis else []
    return [embedded.key("text"), context.recipe.duplicates.model_dump(), splits]


def divide(context: Context, embedded: Embedded) -> Iterator[_Cells]:
    if not context.recipe.duplicates.near or context.has_stage(
        "deduplicate", _key(context, embedded)
    ):
        return
    build = Build(embedded)
    items = build.carried_over(context).by_seniority(build.usable(), build.ingested.pinned())
    for block in large_searches(items, searching.EXACT_UP_TO):
        vectors = embedded.text_vectors(block)
        whole = _Cells(bytes_digest(vectors.tobytes()), len(block), slice(None))
        with searching.searching_on(context.device):
            arrays: dict[str, Vectors | Indices] = {
                "vectors": vectors,
                "probed": searching.probe_cells(vectors),
            }
        for name, array in arrays.items():
            np.save(file := whole.file(context, name), array)
            store.push_file(file, file)
        yield from (replace(whole, share=own) for own in searching.cell_shares(len(block)))


def work(context: Context, cells: _Cells) -> tuple[_Cells, Found]:
    store.pull_files(files := [cells.file(context, name) for name in ("vectors", "probed")])
    vectors, probed = (np.asarray(np.load(file, mmap_mode="r")) for file in files)
    with searching.searching_on(context.device):
        return cells, searching.search_cells(vectors, probed, cells.share, CANDIDATES)


def _knowing(results: Iterable[tuple[_Cells, Found]]) -> Search:
    known = {
        name: searching.nearest_found(rows, CANDIDATES, (found for _, found in shares))
        for (name, rows), shares in groupby(results, lambda own: (own[0].search, own[0].rows))
    }

    def search(vectors: Vectors, count: int) -> tuple[Vectors, Indices]:
        is_large = known and len(vectors) > searching.EXACT_UP_TO
        found = known.get(bytes_digest(vectors.tobytes())) if is_large else None
        return found or searching.own_neighbours(vectors, count)

    return search


def deduplicate(
    context: Context, embedded: Embedded, results: Iterable[tuple[_Cells, Found]] | None = None
) -> Iterator[Build]:
    build, settings = Build(embedded), context.recipe.duplicates

    def compute(folder: Path) -> None:
        items, thumbnails = build.usable(), build.ingested.thumbnails()
        carried_over, pinned = build.carried_over(context), build.ingested.pinned()
        left_out = {}
        if rejected := build.reviewed_out():
            # A copy would otherwise take the place of what a person has rejected.
            exempt, gone = {*pinned, *carried_over.pooled}, {item.id for item in rejected}
            own = rejected + [i for i in like_rejected(items, rejected) if i.id not in exempt]
            matches, _ = find_duplicates(own, embedded.text_vectors(own), thumbnails, settings)
            left_out = {
                item: (REVIEWED_OUT_TWIN, f"it duplicates {match.twin}, which review rejected")
                for item, match in matches.items()
                if match.twin in gone and item not in gone
            }
            items = [item for item in items if item.id not in left_out]
        vectors, search = embedded.text_rows, _knowing(results or ())
        found = separate(items, vectors, thumbnails, settings, carried_over, splits, pinned, search)
        left_out |= {item: (SPLIT_CONFLICT, why) for item, why in found.left_out.items()}
        duplicates = {item: astuple(match) for item, match in found.matches.items()}
        DROPPED.save(folder, Dropped(duplicates, left_out))
        GROUPS.save(folder, found.groups)
        FIXED_SPLITS.save(folder, found.fixed)

    splits = sorted(context.recipe.splits) if build.ingested.basis else []
    key = _key(context, embedded)
    yield replace(build, deduplicated=context.stage("deduplicate", key, compute))
