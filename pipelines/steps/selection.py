"""The steps that choose the items, measure that choice, and share them among the splits."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from ...schemas.item import Item
from ...schemas.rules import Origin, RuleCount, origin_of
from ...stages.fidelity.stored_pool import unlike_notes
from ...stages.results.matching import ItemIndex
from ...stages.results.past import PastResults, read_past
from ...stages.rules.filters import Ruling
from ...stages.rules.pins import require_pins
from ...stages.rules.splits import split_by_rules
from ...stages.selection.pool import Pool, item_traits
from ...stages.selection.quotas import require_named
from ...stages.selection.refill import CarriedPlaces
from ...stages.selection.select import Constraints, Selection, select_items
from ...stages.selection.splits import split_groups
from ...stages.versions.lock import Lock
from ...stages.versions.selection import carried_places, with_remarks
from ..runtime.context import Context
from . import rules, versions
from .outputs import DROPPED, FIDELITY, FIXED_SPLITS, RULING, SELECTION, SPLITS, VOTING
from .state import Build


def select(context: Context, build: Build) -> Iterator[Build]:
    settings, seed, ingested = context.recipe.select, context.recipe.seed, build.ingested

    def compute(folder: Path) -> None:
        assignments, dimensions = build.assignments(), build.dimensions()
        require_named(dimensions.names, settings)
        fields = rules.fields_of(ingested, assignments)
        labelled = [item for item in build.pool() if item.id in assignments]
        ruling, pins = rules.by_labels(context, labelled, fields), ingested.pinned()
        require_pins(pins, _lost(build) | ruling.texts if pins else {})
        items = ruling.left(labelled)
        pool = Pool(
            [item.id for item in items],
            [assignments[item.id].dimension for item in items],
            build.embedded.item_rows(items),
            item_traits(items),
            [dimension.name for dimension in dimensions.dimensions],
            dimensions.other,
        )
        files = rules.score_files(context, Origin.RESULTS)
        past = read_past(files, ItemIndex.of_items(build.items()), pool.ids) if files else None
        lock = versions.lock_in(ingested.basis) if ingested.basis else None
        carried = _carried(context, build, items, pool, lock) if lock else CarriedPlaces()
        constraints = Constraints(pins, {n: fields.spellings(items, n) for n in settings.max_share})
        selection = select_items(
            pool, settings, seed, past.scores if past else None, constraints, carried
        )
        if lock:
            selection = with_remarks(selection, pool, carried, lock)
        if past:
            _measure(context, folder, pool, past, selection)
        SELECTION.save(folder, replace(selection, reasons=selection.reasons | ruling.texts))
        pinned = [RuleCount(key="select.pin", rule="", items=len(pins), effect="kept")] * bool(pins)
        RULING.save(folder, Ruling({}, [*ruling.counts, *pinned, *selection.rules], ruling.notes))

    inputs = [build.embedded.key("text", "image"), build.labelled_key]
    key = [inputs, settings.model_dump(), seed]
    yield replace(build, selected=context.stage("select", key, compute))


def _lost(build: Build) -> dict[str, str]:
    """The reasons of the usable items that have no label."""
    dropped = DROPPED.load(build.deduplicated)
    failed = {item: reason for item, (reason, _) in VOTING.load(build.voted).failures.items()}
    twins = {item: f"it duplicates {own[0]}" for item, own in dropped.duplicates.items()}
    return failed | twins | {item: ": ".join(own) for item, own in dropped.left_out.items()}


def _carried(
    context: Context, build: Build, items: Sequence[Item], pool: Pool, lock: Lock
) -> CarriedPlaces:
    carried_over, vacant = build.carried_over(context), {}
    released = set(carried_over.rejected)
    if rejected := [item for item in build.reviewed_out() if item.id in released]:
        # Beside an item with pictures, so that all vectors have the pool's length.
        pictured = [item for item in items if item.pictures][:1]
        vectors = build.embedded.item_rows([*rejected, *pictured])[: len(rejected)]
        vectors = vectors[:, : pool.embeddings.shape[1]]
        vacant = {item.id: vector for item, vector in zip(rejected, vectors, strict=True)}
    groups, fixed = build.groups(), FIXED_SPLITS.load(build.deduplicated)
    splits = {item: fixed[groups[item]] for item in pool.ids if groups[item] in fixed}
    reviewed = {item.id for item in items if item.review}
    rebalance = versions.use_of(build.ingested.basis).rebalance
    return carried_places(pool, lock, carried_over, vacant, splits, reviewed, rebalance)


def _measure(
    context: Context, folder: Path, pool: Pool, past: PastResults, selection: Selection
) -> None:
    from ...stages.fidelity.measure import Study, TooFewResultsError, measure_fidelity

    settings, notes = context.recipe.select, selection.notes
    notes += past.notes
    ruling = any(origin_of(name) == Origin.RESULTS for name in context.recipe.rule_fields)
    if not (settings.saw_results or ruling):
        notes.append("`select.results` steers the choice only with `method: spread`, or in a rule")
    study = Study(
        settings, context.recipe.seed, kept={} if settings.saw_results else selection.weights
    )
    try:
        figures = measure_fidelity(pool, past, study)
    except TooFewResultsError as error:
        notes.append(f"no fidelity figures: {error}")
    else:
        notes += figures["warnings"] + unlike_notes(pool, selection.strata)
        FIDELITY.save(folder, figures)


def split(context: Context, build: Build) -> Iterator[Build]:
    recipe, seed = context.recipe, context.recipe.seed

    def compute(folder: Path) -> None:
        kept = build.selection().weights
        groups, assignments = build.groups(), build.assignments()
        fixed, ruling, ruled = FIXED_SPLITS.load(build.deduplicated), Ruling(), {}
        if recipe.split_rules:
            items = [item for item in build.pool() if item.id in kept]
            fields = rules.fields_of(build.ingested, assignments)
            for name, own in recipe.split_rules.items():
                by_label = [
                    {n: c} for r in own for n, c in r.items() if origin_of(n) == Origin.LABEL
                ]
                ruling.notes += fields.check(build.pool(), f"splits.{name}.where", by_label)
            ruled = split_by_rules(items, groups, recipe.split_rules, fields, fixed, ruling)
        rest = [item for item in kept if groups[item] not in ruled]
        labels = [assignments[item].dimension for item in rest]
        made = (item for item in build.pool() if item.made_for in recipe.split_shares)
        fixed = {groups[item.id]: str(item.made_for) for item in made} | fixed
        shared = split_groups([groups[i] for i in rest], labels, recipe.split_shares, seed, fixed)
        SPLITS.save(folder, ruled | shared)
        RULING.save(folder, ruling)

    seen = build.ingested.key if recipe.split_rules or recipe.generators else None
    key = [build.labelled_key, build.selected.digest, recipe.model_dump(include={"splits"}), seed]
    yield replace(build, split=context.stage("split", [key, list(recipe.splits), seen], compute))
