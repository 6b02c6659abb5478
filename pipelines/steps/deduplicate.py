"""The step that finds duplicates, and groups the items that stay."""

from collections.abc import Iterator
from dataclasses import astuple, replace
from pathlib import Path

from ..runtime.context import Context
from .embed import Embedded
from .outputs import DROPPED, FIXED_SPLITS, GROUPS, Dropped
from .state import Build


def deduplicate(context: Context, embedded: Embedded) -> Iterator[Build]:
    build, settings = Build(embedded), context.recipe.duplicates

    def compute(folder: Path) -> None:
        from ...stages.versions.separation import separate

        items, thumbnails = build.usable(), embedded.plan.ingested.thumbnails()
        vectors, carried_over = embedded.text_vectors(items), build.carried_over(context)
        found = separate(items, vectors, thumbnails, settings, carried_over, splits)
        duplicates = {item: astuple(match) for item, match in found.matches.items()}
        DROPPED.save(folder, Dropped(duplicates, found.left_out))
        GROUPS.save(folder, found.groups)
        FIXED_SPLITS.save(folder, found.fixed)

    splits = sorted(context.recipe.splits) if context.earlier else []
    key = [embedded.key("text"), settings.model_dump(), splits]
    yield replace(build, deduplicated=context.stage("deduplicate", key, compute))
