"""What the steps know of the release that a build extends. Without one, they inherit nothing."""

from functools import partial
from pathlib import Path
from typing import Any

from ...core.errors import InputError
from ...core.hashing import file_digest
from ...core.storage.store import fetched
from ...schemas.dimensions import DimensionSet, carried_set
from ...schemas.item import Item
from ...schemas.release import MANIFEST, is_release
from ...schemas.release_reader import Release
from ...stages.versions.carried_over import CarriedOver, inherit
from ...stages.versions.earlier import Earlier, copy_aside, entry_assignment
from ..runtime.cache import CacheEntry, Output, code_digest
from ..runtime.context import Context
from .ingest import Ingested

_CARRIED_OVER = Output[CarriedOver]("carried_over", CarriedOver)


def release_folder(context: Context) -> Path:
    return fetched(context.base, context.recipe.extends or "").resolve()


def set_aside(context: Context) -> CacheEntry | None:
    written = context.recipe.extends
    if written is None:
        return None
    folder = release_folder(context)
    if folder == context.out and not is_release(folder):
        text = f"{written} holds no release yet, so this is a first version and extends nothing"
        context.journal.write("warning", text=text)
        return None
    try:
        manifest = (release := Release.open(folder)).manifest
        reviewing = context.review_file.exists()
        key = [code_digest(), file_digest(folder / MANIFEST), reviewing]
        entry, _ = context.cache.run("earlier", key, partial(copy_aside, release, reviewing))
    except InputError as error:
        raise InputError(f"`extends`: {error}") from None
    # A published form comes without its decisions.
    if not (reviewing or manifest.published):
        entries = Earlier(entry.folder).ledger.values()
        if reviewed := sum(own["review"] is not None for own in entries):
            raise InputError(
                f"`extends`: {reviewed:,} items were reviewed for {written}, and there is no "
                f"{context.recipe.review_file}, so their rejections and corrections would be lost. "
                "Name the file of decisions under `review`, or create an empty one to drop them."
            )
    for split, count in manifest.splits.items():
        if split not in context.recipe.splits:
            raise InputError(
                f"`extends`: {written} has {count:,} items in split '{split}', and no item may "
                f"change its split. Give '{split}' a share under `splits`, or remove `extends`."
            )
    return entry


def earlier(context: Context) -> Earlier | None:
    return Earlier(context.earlier.folder) if context.earlier else None


def carried_dimensions(context: Context) -> DimensionSet | None:
    """None where they are yet to be induced, or read from a column."""
    old, settings = earlier(context), context.recipe.dimensions
    if old is None or settings.method == "column":
        return None
    return carried_set(old.dimensions, settings.given if settings.method == "given" else None)


def _inherited(context: Context, items: list[Item]) -> CarriedOver:
    old, dimensions = earlier(context), carried_dimensions(context)
    return inherit(old, items, dimensions.names if dimensions else None) if old else CarriedOver()


def carried_over(context: Context, ingested: Ingested) -> CarriedOver:
    """A step that reads it keys on `Embedded.key`, and on the dimensions if it reads labels."""
    if context.earlier is None:
        return CarriedOver()

    def compute(folder: Path) -> None:
        _CARRIED_OVER.save(folder, _inherited(context, ingested.items()))

    settings = context.recipe.dimensions.model_dump(include={"method", "given"})
    key = [code_digest(), context.earlier.digest, ingested.key, settings]
    return _CARRIED_OVER.load(context.cache.run("inherit", key, compute)[0])


def foreseen(context: Context, items: list[Item], scenes: list[Item]) -> CarriedOver:
    """A dry run draws no collage, so its scenes are taken to get the pictures that they had."""
    found, old = _inherited(context, items), earlier(context)
    for scene in scenes:
        if old and (entry := old.ledger.get(scene.id)) and entry["dimension"]:
            found.assignments.setdefault(scene.id, entry_assignment(entry))
    return found


def outlook(context: Context, ingested: Ingested, warnings: list[str]) -> dict[str, Any]:
    """For a dry run: how many usable items the earlier release knows. Adds to `warnings`."""
    old, found = earlier(context), carried_over(context, ingested)
    if old is None:
        return {}
    warnings += found.notes
    known = found.same.keys() | found.assignments.keys()
    new = sum(item.fate is None and item.id not in known for item in ingested.items())
    counts = {"known": len(known), "new": new}
    return {"name": old.manifest.name, "manifest": old.manifest_hash, "counts": counts}
