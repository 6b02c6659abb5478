"""The step that chooses the items and, given earlier models' results, measures that choice."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from ...core.hashing import file_digest
from ...stages.fidelity.stored_pool import EXTENDED_NOTE
from ...stages.results.matching import ItemIndex
from ...stages.results.past import PastResults, read_past
from ...stages.results.read import Reader, ResultFile, result_files
from ...stages.selection.pool import Pool, item_traits
from ...stages.selection.select import Selection, select_items
from ...stages.selection.splits import split_groups
from ...stages.versions.selection import select_again
from ..runtime.context import Context
from . import versions
from .ingest import Ingested
from .outputs import FIDELITY, FIXED_SPLITS, GENERATED, GROUPS, SELECTION, SPLITS, Generated
from .state import Build


def _files(context: Context) -> list[ResultFile]:
    return result_files(context.recipe.select.results or (), context.base, "score")


def _hashes(files: list[ResultFile]) -> dict[str, str]:
    return {file.name: file_digest(file.path) for file in files}


def check_results(context: Context, ingested: Ingested) -> Iterator[Ingested]:
    """Find a fault in the results before hours of embedding, and in a dry run."""
    files = _files(context)

    def compute(folder: Path) -> None:
        Reader(ItemIndex.of_items(ingested.items())).scores(files)

    context.stage("results", [ingested.key, _hashes(files)], compute)
    yield ingested


def select(context: Context, build: Build) -> Iterator[Build]:
    settings, seed, files = context.recipe.select, context.recipe.seed, _files(context)
    ingested, hashes = build.embedded.plan.ingested, _hashes(files)

    def compute(folder: Path) -> None:
        assignments, dimensions = build.assignments(), build.dimensions()
        items = [item for item in build.pool() if item.id in assignments]
        pool = Pool(
            [item.id for item in items],
            [assignments[item.id].dimension for item in items],
            build.embedded.item_vectors(items),
            item_traits(items),
            [dimension.name for dimension in dimensions.dimensions],
            dimensions.other,
        )
        past = read_past(files, ItemIndex.of_items(ingested.items()), pool.ids) if files else None
        scores = past.scores if past else None
        if earlier := versions.earlier(context):
            carried_over = versions.carried_over(context, ingested)
            selection = select_again(pool, earlier, carried_over, settings, seed, scores)
        else:
            selection = select_items(pool, settings, seed, scores)
        if past:
            GENERATED.save(folder, Generated(inputs={"select:results": hashes}))
            _measure(context, folder, pool, past, selection)
        SELECTION.save(folder, selection)

    inputs = [build.embedded.key("text", "image"), build.labelled_key]
    key = [inputs, settings.model_dump(), seed, [ingested.key, hashes] if files else None]
    yield replace(build, selected=context.stage("select", key, compute))


def _measure(
    context: Context, folder: Path, pool: Pool, past: PastResults, selection: Selection
) -> None:
    from ...stages.fidelity.measure import Study, TooFewResultsError, measure_fidelity

    settings, notes = context.recipe.select, selection.notes
    notes += past.notes
    if not settings.saw_results:
        notes.append("`select.results` steers the choice only with `method: spread`")
    study = Study(
        settings, context.recipe.seed, kept={} if settings.saw_results else selection.weights
    )
    try:
        figures = measure_fidelity(pool, past, study)
    except TooFewResultsError as error:
        notes.append(f"no fidelity figures: {error}")
    else:
        notes += figures["warnings"] + [EXTENDED_NOTE] * bool(selection.strata)
        FIDELITY.save(folder, figures)


def split(context: Context, build: Build) -> Iterator[Build]:
    shares, seed = context.recipe.splits, context.recipe.seed

    def compute(folder: Path) -> None:
        kept = SELECTION.load(build.selected).weights
        groups, assignments = GROUPS.load(build.deduplicated), build.assignments()
        labels = [assignments[item].dimension for item in kept]
        own, fixed = [groups[item] for item in kept], FIXED_SPLITS.load(build.deduplicated)
        SPLITS.save(folder, split_groups(own, labels, shares, seed, fixed))

    key = [build.labelled_key, build.selected.digest, shares, seed]
    yield replace(build, split=context.stage("split", key, compute))
