"""The last step, which gathers what the others decided and writes the release."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from ...core.registry import Registry
from ...stages.release.contents import ExtraTables
from ...stages.vectors import faiss_device
from ..runtime.cache import CacheEntry
from ..runtime.context import Context
from . import versions
from .ingest import table_files
from .outputs import AUDIT, GENERATED, SELECTION, VALIDATION, VOTING, Generated
from .state import Build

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


def write(context: Context, build: Build) -> Iterator[None]:
    from ...stages.release.writer import Provenance, write_release

    context.plan("write", 1)
    recipe, plan, contents = context.recipe, build.embedded.plan, build.contents()
    sources = [*plan.ingested.reads, *build.added]
    steps = (build.defined, build.voted, build.selected, build.audited)
    made, said = ([GENERATED.load_or(e, Generated()) for e in own] for own in (sources, steps))
    voting, selection = VOTING.load(build.voted), SELECTION.load(build.selected)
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
    provenance = Provenance(
        recipe=recipe,
        inputs=inputs,
        models=models,
        prompts=prompts,
        device=next((model.device for model in plan.models.values()), context.device),
        precision=next((model.precision for model in plan.models.values()), "float32"),
        validation=VALIDATION.load(build.validated),
        audit=AUDIT.load(build.audited),
        warnings=warnings + voting.notes + selection.notes,
    )
    if earlier := versions.earlier(context):
        from ...stages.versions.lineage import Lineage

        lineage = Lineage(earlier, build.carried_over(context), contents)
        provenance = lineage.credited(provenance, voting.voted, selection.approximate)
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
