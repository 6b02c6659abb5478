"""The steps that find duplicates, and that label items with no language model."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import astuple, replace
from pathlib import Path

import numpy as np

from ...schemas.dimensions import Assignment
from ...schemas.item import Item
from ...stages.dimensions.agreement import (
    honour_labels,
    label_agreement,
    read_labels,
    voter_agreement,
)
from ...stages.embedding import definition_texts, item_text, text_batches
from ...stages.vectors import Vectors
from ...stages.versions.earlier import Earlier
from ...stages.versions.notes import labelling_notes
from ...stages.versions.vectors import dimension_centres
from ..runtime.context import Context
from . import versions
from .embed import Embedded
from .outputs import (
    DIMENSIONS,
    DROPPED,
    FIXED_SPLITS,
    GROUPS,
    VOTES,
    VOTING,
    Dropped,
    Votes,
    Voting,
)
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
        DIMENSIONS.save(folder, dimensions)

    key = [build.embedded.key("text"), build.deduplicated.digest, settings.model_dump_json(), seed]
    yield replace(build, defined=context.stage("dimensions", key, compute))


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
    agreement = None
    if dimensions.voters:
        agreement = voter_agreement(assignments, dimensions.names, first_voters)
        if column := context.recipe.dimensions.labels:
            labels = read_labels(items, column)
            agreement.labels = label_agreement(assignments, dimensions.names, column, labels)
    assignments, notes = honour_labels(items, dimensions.names, assignments)
    distinct: dict[str, int] = {}
    numbers = {
        item: distinct.setdefault(own.model_dump_json(), len(distinct))
        for item, own in assignments.items()
    }
    VOTES.save(folder, Votes(list(distinct), numbers))
    lost = {i.id: (failures[i.id][0], failures[i.id][1]) for i in items if i.id not in assignments}
    if earlier := versions.earlier(context):
        notes += labelling_notes(earlier, carried_over, dimensions, voted, assignments)
    VOTING.save(folder, Voting(lost, agreement, len(voted) * bool(dimensions.voters), notes))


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
            arrays = build.defined.folder.glob("*.npy")
            briefing = Briefing(**{path.stem: np.load(path) for path in arrays})
            sample = text_batches(items)[0]
            vectors = _question_vectors(context, build, sample)
            assignments = assign.vote_on_items(sample, vectors, dimensions, briefing, seed)
            if len(sample) < len(items):
                assignments |= _vote_on_rest(context, build, items, assignments, None)
        save_votes(context, folder, build, assignments, len(dimensions.voters), {})

    inputs = [build.embedded.key("text"), build.deduplicated.digest, build.defined.digest]
    key = [inputs, seed, settings.model_dump_json()]
    yield replace(build, voted=context.stage("vote", key, compute))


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
