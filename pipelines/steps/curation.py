"""The steps from embedded items to a release, which every kind of dataset goes through."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import astuple, replace
from pathlib import Path

import numpy as np
import pyarrow.parquet as pq

from ...schemas.agent_tasks.key import CORPUS, ROLLOUTS
from ...schemas.audit import Audit
from ...schemas.dimensions import Assignment
from ...schemas.item import Item
from ...stages.dimensions.agreement import label_agreement, read_labels, voter_agreement
from ...stages.dimensions.reviewed import honour_labels
from ...stages.embedding import definition_texts, item_text, text_batches
from ...stages.release.contents import ExtraTables
from ...stages.selection.splits import split_groups
from ...stages.vectors import Vectors, faiss_device
from ...stages.versions.earlier import Earlier
from ...stages.versions.notes import labelling_notes
from ...stages.versions.vectors import dimension_centres
from ..runtime.cache import CacheEntry, save
from ..runtime.context import Context
from . import versions
from .build import Build
from .embed import Embedded
from .ingest import Ingested


def deduplicate(context: Context, embedded: Embedded) -> Iterator[Build]:
    build, settings = Build(embedded), context.recipe.duplicates

    def compute(folder: Path) -> None:
        from ...stages.versions.separation import separate

        items, thumbnails = build.usable(), embedded.plan.ingested.thumbnails()
        vectors, carried_over = embedded.text_vectors(items), build.carried_over(context)
        found = separate(items, vectors, thumbnails, settings, carried_over, splits)
        save(folder, "duplicates", {item: astuple(match) for item, match in found.matches.items()})
        for name in ("groups", "fixed", "left_out"):
            save(folder, name, getattr(found, name))

    splits = sorted(context.recipe.splits) if context.earlier else []
    key = [embedded.key("text"), settings.model_dump(), splits]
    yield build.then("deduplicate", context.stage("deduplicate", key, compute))


def _question_vectors(context: Context, build: Build, items: list[Item]) -> Vectors:
    """Definitions can only be compared with vectors from the model that encoded them."""
    if context.recipe.dimensions.method == "given" and build.embedded.plan.given:
        return build.embedded.encoded_texts([item_text(item) for item in items])
    return build.embedded.text_vectors(items)


def settle_dimensions(context: Context, build: Build) -> Iterator[Build]:
    settings, seed = context.recipe.dimensions, context.recipe.seed

    def compute(folder: Path) -> None:
        from ...stages.dimensions import assign
        from ...stages.dimensions.voters import voter_names

        items, earlier = build.pool(), versions.earlier(context)
        if settings.method == "column":
            spellings = earlier.dimensions.names if earlier else []
            dimensions = assign.column_dimensions(items, spellings)[0]
        elif carried := versions.carried_dimensions(context):
            dimensions = carried
            if not build.carried_over(context).assignments.keys() >= {item.id for item in items}:
                dimensions.voters = voter_names(settings.voter_count)
        else:
            items = text_batches(items)[0]
            vectors = _question_vectors(context, build, items)
            if settings.method == "given":
                defined = build.embedded.encoded_texts(definition_texts(settings.given or {}))
                dimensions, briefing = assign.given_dimensions(items, vectors, settings, defined)
            else:
                dimensions, briefing = assign.induce_dimensions(items, vectors, settings, seed)
            for name, array in vars(briefing).items():
                np.save(folder / f"{name}.npy", array)
        save(folder, "dimensions", dimensions.model_dump())

    key = [build.embedded.key("text"), build.key("deduplicate"), settings.model_dump_json(), seed]
    yield build.then("dimensions", context.stage("dimensions", key, compute))


def save_votes(
    context: Context,
    folder: Path,
    build: Build,
    voted: Mapping[str, Assignment],
    first_voters: int,
    failed: Mapping[str, Sequence[str]],
) -> None:
    """Join the new votes, the earlier release's and people's labels.

    `failed` has the reason and the raw reply for each item on which the voters failed.
    """
    items, dimensions, carried_over = build.pool(), build.dimensions(), build.carried_over(context)
    known, failures = carried_over.assignments | dict(voted), {**carried_over.failures, **failed}
    assignments = {item.id: known[item.id] for item in items if item.id in known}
    if dimensions.voters:
        agreement = voter_agreement(assignments, dimensions.names, first_voters)
        if column := context.recipe.dimensions.labels:
            labels = read_labels(items, column)
            agreement.labels = label_agreement(assignments, dimensions.names, column, labels)
        save(folder, "agreement", agreement.model_dump())
    assignments, notes = honour_labels(items, dimensions.names, assignments)
    distinct: dict[str, int] = {}
    numbers = {
        item: distinct.setdefault(own.model_dump_json(), len(distinct))
        for item, own in assignments.items()
    }
    save(folder, "assignments", {"distinct": list(distinct), "items": numbers})
    save(folder, "failures", {i.id: failures[i.id] for i in items if i.id not in assignments})
    if earlier := versions.earlier(context):
        notes += labelling_notes(earlier, carried_over, dimensions, voted, assignments)
    save(folder, "outcome", {"notes": notes, "voted": len(voted) * bool(dimensions.voters)})


def vote(context: Context, build: Build) -> Iterator[Build]:
    seed, settings = context.recipe.seed, context.recipe.dimensions

    def compute(folder: Path) -> None:
        from ...stages.dimensions import assign
        from ...stages.dimensions.voters import Briefing

        items, dimensions = build.pool(), build.dimensions()
        if settings.method == "column":
            assignments = assign.column_dimensions(items, dimensions.names)[1]
        elif earlier := versions.earlier(context):
            known = build.carried_over(context).assignments
            assignments = _vote_on_rest(context, build, items, known, earlier)
        else:
            arrays = build.entries["dimensions"].folder.glob("*.npy")
            briefing = Briefing(**{path.stem: np.load(path) for path in arrays})
            sample = text_batches(items)[0]
            vectors = _question_vectors(context, build, sample)
            assignments = assign.vote_on_items(sample, vectors, dimensions, briefing, seed)
            if len(sample) < len(items):
                assignments |= _vote_on_rest(context, build, items, assignments, None)
        save_votes(context, folder, build, assignments, len(dimensions.voters), {})

    inputs = [build.embedded.key("text"), build.key("deduplicate", "dimensions")]
    key = [inputs, seed, settings.model_dump_json()]
    yield build.then("vote", context.stage("vote", key, compute))


def _vote_on_rest(
    context: Context,
    build: Build,
    items: list[Item],
    known: Mapping[str, Assignment],
    earlier: Earlier | None,
) -> dict[str, Assignment]:
    from ...stages.dimensions.carried import vote_beside

    dimensions = build.dimensions()
    if all(item.id in known for item in items):
        return {}
    vectors, plan = _question_vectors(context, build, items), build.embedded.plan
    if context.recipe.dimensions.method == "given":
        anchors = build.embedded.encoded_texts(
            definition_texts(context.recipe.dimensions.given or {})
        )
    elif earlier:
        anchors = dimension_centres(earlier, plan.models, vectors.shape[1])
    else:
        anchors = np.zeros((len(dimensions.dimensions), vectors.shape[1]), np.float32)
    return vote_beside(items, vectors, dimensions, known, anchors, context.recipe.seed)


def split(context: Context, build: Build) -> Iterator[Build]:
    shares, seed = context.recipe.splits, context.recipe.seed

    def compute(folder: Path) -> None:
        kept = build.entries["select"].load("selection")["weights"]
        groups, assignments = build.entries["deduplicate"].load("groups"), build.assignments()
        labels = [assignments[item].dimension for item in kept]
        own, fixed = [groups[item] for item in kept], build.entries["deduplicate"].load("fixed")
        save(folder, "splits", split_groups(own, labels, shares, seed, fixed))

    key = [build.key("deduplicate", "vote", "select"), shares, seed]
    yield build.then("split", context.stage("split", key, compute))


def validate(context: Context, build: Build) -> Iterator[Build]:
    ingested = build.embedded.plan.ingested

    def compute(folder: Path) -> None:
        from ...stages.release.validate import validate_tables

        contents = build.contents()
        names = contents.dimensions.names
        read = sum(entry.load("summary")["items"] for entry in ingested.reads)
        save(
            folder,
            "verdict",
            validate_tables(contents.item_table(), contents.ledger, names, read),
        )

    key = [ingested.key, build.key(*build.entries)]
    yield build.then("validate", context.stage("validate", key, compute))


def _extra_tables(ingested: Ingested) -> ExtraTables:
    extra = ExtraTables(dict(ingested.tables()))
    if len(corpora := ingested.corpora()) > 1:
        from ...stages.agent_tasks.corpora import joined_corpus

        extra.tables[CORPUS] = joined_corpus(corpora)
    for made in (entry.load_if_saved("generation") for entry in ingested.reads):
        extra = replace(extra, **made | {"figures": extra.figures | made.get("figures", {})})
    return extra


def _with_rollouts(extra: ExtraTables, entry: CacheEntry) -> ExtraTables:
    made, files = entry.load("generation"), sorted(entry.folder.glob("table-*"))
    return ExtraTables(
        tables=extra.tables | {path.stem.removeprefix("table-"): path for path in files},
        examples=extra.examples + made["examples"],
        **{name: getattr(extra, name) | made[name] for name in ("figures", "models", "prompts")},
    )


def write(context: Context, build: Build) -> Iterator[None]:
    from ...stages.release.writer import Provenance, write_release

    context.plan("write", 1)
    recipe, plan, contents = context.recipe, build.embedded.plan, build.contents()
    warnings = [*plan.ingested.notes(recipe.all_sources), *plan.notes]
    warnings += contents.labelling_notes() + build.entries["audit"].load("notes")
    voting = build.entries["vote"].load("outcome")
    selection, models = build.entries["select"].load("selection"), plan.provenance()
    for stage in ("dimensions", "vote"):
        models |= build.entries[stage].load_if_saved("models")
    inputs = {source.name: plan.ingested.inputs(at) for at, source in enumerate(recipe.all_sources)}
    if faiss_device(context.device) == "cuda":
        models["search"] = {"name": "faiss", "revision": "", "device": "cuda"}
    extra = _extra_tables(plan.ingested)
    if rolled := build.entries.get(ROLLOUTS):
        extra, warnings = _with_rollouts(extra, rolled), warnings + rolled.load("notes")
    provenance = Provenance(
        recipe=recipe,
        inputs=inputs | build.entries["select"].load_if_saved("inputs"),
        models=extra.models | models,
        prompts=extra.prompts | build.entries["dimensions"].load_if_saved("prompts"),
        device=next((model.device for model in plan.models.values()), context.device),
        precision=next((model.precision for model in plan.models.values()), "float32"),
        validation=build.entries["validate"].load("verdict"),
        audit=Audit.model_validate(build.entries["audit"].load("audit")),
        warnings=warnings + voting["notes"] + selection["notes"],
    )
    if earlier := versions.earlier(context):
        from ...stages.versions.lineage import Lineage

        lineage = Lineage(earlier, build.carried_over(context), contents)
        provenance = lineage.credited(provenance, voting["voted"], selection["approximate"])
        extra = replace(extra, tables=extra.tables | lineage.tables())
    files = (entry.folder / "extras.parquet" for entry in plan.ingested.reads)
    extras = [pq.read_table(path) for path in files if path.exists()]
    vectors = build.embedded.item_vectors(contents.pool)
    manifest = write_release(context.out, contents, provenance, vectors, extras, extra)
    context.done("write", 1)
    shown = {"counts", "sources", "dimensions", "splits", "reasons", "warnings", "generation"}
    agreement = contents.dimensions.model_dump(include={"agreement"})["agreement"] or {}
    context.journal.write(
        "result",
        agreement=agreement,
        extends=manifest.extends,
        audit=manifest.audit,
        **manifest.model_dump(include=shown),
    )
    yield None
