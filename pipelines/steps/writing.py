"""The last step, which gathers what the others decided and writes the release."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import pyarrow as pa
import pyarrow.parquet as pq

from ...core import limits
from ...core.errors import InputError, excerpt
from ...core.files import replacing_file
from ...core.registry import Registry
from ...core.storage.store import fetched, pull_files, push_file
from ...schemas.card import Card
from ...schemas.selection import METHODS
from ...stages.formats.table import text_lines
from ...stages.release.contents import ExtraTables
from ...stages.vectors import faiss_device
from ..runtime.cache import CacheEntry
from ..runtime.context import Context
from . import locking, versions
from .ingest import table_files
from .item_files import ITEMS
from .outputs import AUDIT, GENERATED, READ, RULING, VALIDATION, VOTING, Generated
from .state import Build

if TYPE_CHECKING:
    from ...stages.release.tables import ItemShard
    from ...stages.release.writer import WrittenShard

# Where several sources bring a table of one name. Of any other, the last source's is taken.
_JOINS: Registry[Callable[[Sequence[Path]], pa.Table]] = Registry(
    "table", {"corpus": "stages.agent_tasks.corpora:joined_corpus"}
)


def _extra_tables(entries: Sequence[CacheEntry], parts: Sequence[Generated]) -> ExtraTables:
    return ExtraTables(
        {
            name: _JOINS[name](files) if name in _JOINS and len(files) > 1 else files[-1]
            for name, files in table_files(entries).items()
        },
        {name: figure for part in parts for name, figure in part.figures.items()},
        [example for part in parts for example in part.examples],
    )


def card_of(context: Context) -> Card:
    """With the text of its file."""
    card = context.recipe.card
    if not card.text:
        return card
    if not (path := fetched(context.base, card.text)).is_file():
        raise InputError(
            f"`card.text` names a Markdown file, and there is no {excerpt(card.text)}."
        )
    if path.stat().st_size > limits.RECIPE_BYTES:
        raise InputError(
            f"`card.text`: {card.text} is over 1 MiB. Shorten it, and link to the rest."
        )
    text = "".join(text_lines(path, card.text, "utf-8-sig")).strip()
    return card.model_copy(update={"text": text or None})


def _extras(build: Build) -> list[pa.Table]:
    files = (entry.folder / "extras.parquet" for entry in build.ingested.reads)
    return [pq.read_table(path) for path in files if path.exists()]


def divide(context: Context, build: Build) -> Iterator["ItemShard"]:
    """Only where a split is too large for one file."""
    from ...stages.release.tables import item_shards

    shards = item_shards(build.contents(), context.recipe.splits, _extras(build))
    yield from shards if len(shards) > len({shard.split for shard in shards}) else ()


def work(context: Context, shard: "ItemShard") -> "WrittenShard":
    from ...stages.release.writer import write_shard

    with replacing_file(path := context.scratch / shard.file) as partial:
        written = write_shard(shard, partial)
        push_file(partial, path)
    return replace(written, path=path)


def write(
    context: Context, build: Build, results: Iterable["WrittenShard"] | None = None
) -> Iterator[None]:
    from ...stages.release.writer import Provenance, write_release
    from ...stages.versions.lineage import Lineage
    from ...stages.versions.notes import release_notes

    context.plan("write", 1)
    recipe, plan, contents = context.recipe, build.embedded.plan, build.contents()
    sources = [*plan.ingested.reads, *build.added]
    steps = filter(None, [plan.ingested.ruled, build.defined, build.voted, build.audited])
    made, said = ([GENERATED.load_or(e, Generated()) for e in own] for own in (sources, steps))
    voting, selection = VOTING.load(build.voted), build.selection()
    warnings = [*plan.ingested.notes(recipe.all_sources), *plan.notes, *contents.labelling_notes()]
    warnings += (note for part in (*said, *made) for note in part.notes)
    inputs = {source.name: plan.ingested.inputs(at) for at, source in enumerate(recipe.all_sources)}
    extra = _extra_tables(sources, made)
    models: dict[str, dict[str, str]] = {}
    prompts: dict[str, str] = {}
    for part in (*made, Generated(models=plan.provenance()), *said):
        inputs |= part.inputs
        models |= part.models
        prompts |= part.prompts
    if faiss_device(context.device) == "cuda":
        models["search"] = {"name": "faiss", "revision": "", "device": "cuda"}
    later = [RULING.load(entry) for entry in (build.selected, build.split)]
    warnings += voting.notes + selection.notes + [note for own in later for note in own.notes]
    lineage, basis, extends = Lineage(contents), plan.ingested.basis, {}
    if basis:
        warnings += lineage.notes(recipe)
    if labelled := versions.labelled_by(basis):
        old_models, old_prompts = lineage.credits(labelled, voting.voted)
        models, prompts = models | old_models, prompts | old_prompts
    if earlier := versions.earlier(context):
        inherited = versions.from_release(context, plan.ingested)
        extends = lineage.extends(earlier) | {
            "voted": voting.voted,
            "approximate": selection.approximate,
        }
        warnings = release_notes(earlier, plan.ingested.items(), inherited) + warnings
        extra = replace(extra, tables=extra.tables | lineage.tables(earlier, inherited))
    provenance = Provenance(
        recipe=recipe,
        inputs=inputs,
        models=models,
        prompts=prompts,
        device=next((model.device for model in plan.models.values()), context.device),
        precision=next((model.precision for model in plan.models.values()), "float32"),
        validation=VALIDATION.load(build.validated),
        audit=AUDIT.load(build.audited),
        warnings=list(dict.fromkeys(warnings)),
        rules=[count for own in (*plan.ingested.rulings(), *later) for count in own.counts],
        card=card_of(context),
        approximate=selection.approximate and METHODS[recipe.select.method].is_sample,
        extends=extends,
    )
    vectors, written = build.embedded.item_rows(contents.pool), list(results or ())
    pull_files(shard.path for shard in written)
    manifest = write_release(
        context.out, contents, provenance, vectors, _extras(build), extra, written
    )
    del vectors
    changes = {}
    if recipe.lock:
        old, kept = versions.lock_in(basis) if basis else None, versions.use_of(basis).splits
        lock = lineage.lock(manifest, old, build.carried_over(context), kept)
        changes = locking.hand_on(context, build, lock, not voting.failures)
    context.done("write", 1)
    shown = {"counts", "sources", "dimensions", "splits", "reasons", "warnings", "generation"}
    shown |= {"rules"}
    agreement = contents.dimensions.model_dump(include={"agreement"})["agreement"] or {}
    context.journal.write(
        "result",
        agreement=agreement,
        extends=manifest.extends,
        changes=changes,
        item_files=[str(own.place / ITEMS) for part in plan.ingested.checks for own in part],
        source_files=[READ.load(own).inputs for own in plan.ingested.reads[: len(recipe.sources)]],
        media_files=plan.ingested.media_files(),
        audit=manifest.audit,
        **manifest.model_dump(include=shown),
    )
    yield None
