"""The audit's steps in a build: reject flagged items before selection, and judge what is kept."""

import uuid
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from ...core.errors import InputError
from ...core.hashing import file_digest
from ...core.storage.store import fetched
from ...schemas.audit import CHECKS, Flagged
from ...schemas.item import Item
from ...schemas.kinds import trained_keys
from ...stages.audit.dataset import Dataset
from ...stages.audit.run import AuditRun
from ...stages.audit.table_rules import read_suite
from ...stages.audit.training_set import require_training_set
from ...stages.results.matching import ItemIndex
from ...stages.results.read import result_files
from ...stages.sources.read import keeps_missing_media
from ...stages.sources.rejections import require_usable
from ..runtime.context import Context
from .ingest import Ingested
from .outputs import AUDIT, FLAGGED, GENERATED, READ, VALIDATION, Generated
from .state import Build


def settings_key(context: Context) -> list[object]:
    settings = context.recipe.audit
    files = [fetched(context.base, name) for name in settings.suites]
    files += [file.path for file in result_files(settings.results, context.base, "score")]
    files += [file.path for file in result_files(settings.predictions, context.base, "response")]
    # To learn whether a training set has changed would take as long as to search it.
    unknown = uuid.uuid4().hex if settings.against else None
    declared = sorted(_without_media(context))
    return [settings.model_dump(), list(map(file_digest, files)), unknown, declared]


def _without_media(context: Context) -> frozenset[str]:
    sources = context.recipe.all_sources
    return frozenset(s.name for s in sources if keeps_missing_media(s, context.base))


def screen(context: Context, ingested: Ingested) -> Iterator[Ingested]:
    """Selection comes later, and so fills the places of what is rejected here."""
    settings = context.recipe.audit
    # A fault in these should show before hours of embedding, and in a dry run.
    for name in settings.suites:
        read_suite(fetched(context.base, name))
    for name in settings.against:
        require_training_set(name, context.base)
    key = [ingested.key, settings_key(context)]
    if settings.predictions and context.recipe.shuffle_options:
        from ...stages.audit.key_votes import read_predictions

        # So should replies whose letters the shuffle has left in doubt.
        items = ingested.items()
        pool = Dataset(context.recipe.name, items, {}, is_shuffled=True)
        read_predictions(pool, settings.predictions, context.base, ItemIndex.of_items(items), [])
    if not settings.drop:
        yield ingested
        return

    def compute(folder: Path) -> None:
        found = flagged(context, ingested, ingested.items(), settings.drop, "`audit.drop`")
        FLAGGED.save(folder, {item: next(iter(own.items())) for item, own in found.items()})

    screened = replace(ingested, flagged=context.stage("screen", key, compute))
    for at, source in enumerate(context.recipe.all_sources):
        require_usable(source.name, screened.source_items(at))
    yield screened


def flagged(
    context: Context, ingested: Ingested, items: list[Item], checks: list[str] | None, asker: str
) -> dict[str, dict[str, str]]:
    """By item and check, what it found. With no `checks`, those that can run and fault an item."""
    usable = [item for item in items if item.fate is None]
    possible = [name for name, check in CHECKS.items() if check.droppable]
    if wrong := [name for name in checks or () if name not in possible]:
        raise InputError(
            f"{asker}: `{wrong[0]}` judges no single item. These do: {', '.join(possible)}."
        )
    dataset = Dataset(
        context.recipe.name, usable, ingested.thumbnails(), {}, _without_media(context)
    )
    settings = context.recipe.audit.model_copy(update={"severity": {}})
    found = AuditRun(dataset, settings, context.base)
    found.run(checks or possible, lambda: ItemIndex.of_items(items))
    if idle := [check for check in checks or () if check in found.skipped]:
        raise InputError(f"{asker}: {idle[0]} {found.skipped[idle[0]]}.")
    # A person who has looked at an item outranks a check.
    decided = {item.id for item in usable if item.review}
    reasons: dict[str, dict[str, str]] = {}
    for finding in (f for f in found.findings if f.check in (checks or possible)):
        for item in (item for item in finding.items if item.id not in decided):
            reasons.setdefault(item.id, {}).setdefault(
                finding.check, _detail(item, finding.message)
            )
    return reasons


def _detail(item: Flagged, message: str) -> str:
    return f"{item.origin}: flagged by the audit; {item.note or message}"


def audit(context: Context, build: Build) -> Iterator[Build]:
    ingested, settings = build.embedded.plan.ingested, context.recipe.audit

    def compute(folder: Path) -> None:
        contents = build.contents()
        items = [
            replace(i, fate=None, category=contents.dimension_of(i), group_keys=[group])
            for i in contents.kept
            for group in [contents.groups[i.id]]
        ]
        splits = {item.id: contents.split_of(item) for item in items}
        names = {item.id: item.id for item in items}
        lacking = _without_media(context)
        dataset = Dataset(context.recipe.name, items, ingested.thumbnails(), splits, lacking, names)
        dataset = replace(
            dataset,
            trained_on=trained_keys(
                {name: own[-1] for name, own in ingested.table_files().items()}
            ),
            generated=frozenset(own.source for own in context.recipe.generators),
        )
        found = AuditRun(dataset, settings, context.base)
        # The training set has been searched for the whole pool already.
        searched = {"contamination"}.intersection(settings.drop)
        found.run(set(CHECKS) - searched, lambda: ItemIndex.of_items(contents.items))
        found.skipped["checksum"] = "the files are written after the audit"
        AUDIT.save(folder, found.verdict())
        GENERATED.save(folder, Generated(notes=found.notes))

    reads = [entry.digest for entry in ingested.reads]
    key = [ingested.key, reads, build.split_key, settings_key(context)]
    yield replace(build, audited=context.stage("audit", key, compute))


def validate(context: Context, build: Build) -> Iterator[Build]:
    ingested = build.embedded.plan.ingested

    def compute(folder: Path) -> None:
        from ...stages.release.validate import validate_tables

        contents = build.contents()
        names = contents.dimensions.names
        read = sum(READ.load(entry).items for entry in ingested.reads)
        VALIDATION.save(
            folder,
            validate_tables(contents.item_table(), contents.ledger, names, read),
        )

    key = [ingested.key, build.split_key]
    yield replace(build, validated=context.stage("validate", key, compute))
