"""The one release writer."""

import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from ...core import plugins
from ...core.hashing import folder_digests
from ...core.source import VERSION
from ...schemas.audit import AUDIT, Audit
from ...schemas.card import Card
from ...schemas.recipe import Recipe
from ...schemas.release import DIMENSIONS, LEDGER, MANIFEST, REPORT, VECTORS, Manifest
from ...schemas.rules import RuleCount
from ..fidelity.files import fidelity_files
from ..vectors import VectorRows
from .card import built_facts, card_files
from .contents import Contents, ExtraTables, fate_counts, reason_counts
from .placement import replacing
from .report import render_report
from .tables import ItemShard, item_features, item_shards, write_rows, write_tables, write_vectors


@dataclass(frozen=True)
class Provenance:
    recipe: Recipe
    inputs: dict[str, dict[str, str]]
    models: dict[str, dict[str, str]]
    prompts: dict[str, str]
    device: str
    precision: str
    validation: dict[str, Any]
    audit: Audit
    warnings: list[str]
    rules: list[RuleCount]
    card: Card
    approximate: bool
    extends: dict[str, Any]


@dataclass(frozen=True)
class WrittenShard:
    split: str
    file: str
    rows: int
    # In memory.
    size: int
    path: Path


def write_shard(shard: ItemShard, path: Path) -> WrittenShard:
    size = write_rows(path, shard.rows, shard.schema)
    return WrittenShard(shard.split, shard.file, len(shard.rows), size, path)


def write_release(
    out: Path,
    contents: Contents,
    provenance: Provenance,
    vectors: VectorRows,
    extras: Sequence[pa.Table],
    extra: ExtraTables,
    written: Sequence[WrittenShard] = (),
) -> Manifest:
    """`vectors` has a row for each item of `contents.pool`. Workers may have `written` shards."""
    recipe, features = provenance.recipe, item_features(extras)
    # A next version may take the place of the one that it extends, whatever that is called.
    with replacing(out, recipe.name, provenance.extends.get("name", recipe.name)) as folder:
        sizes: dict[str, tuple[int, int]] = {}
        shards = [] if written else item_shards(contents, recipe.splits, extras)
        for shard in written or [write_shard(own, folder / own.file) for own in shards]:
            (place := folder / shard.file).parent.mkdir(parents=True, exist_ok=True)
            if shard.path != place:
                shutil.copyfile(shard.path, place)
            rows, size = sizes.get(shard.split, (0, 0))
            sizes[shard.split] = rows + shard.rows, size + shard.size
        pq.write_table(contents.ledger, folder / LEDGER)
        write_vectors(folder / VECTORS, contents.pool, vectors)
        manifest = _manifest(
            contents, provenance, {name: rows for name, (rows, _) in sizes.items()}
        )
        manifest.tables = write_tables(folder, extra.tables, contents.held)
        manifest.generation = extra.figures
        pages = {
            DIMENSIONS: contents.dimensions.model_dump_json(indent=2) + "\n",
            **card_files(manifest, built_facts(contents, features, sizes)),
            REPORT: render_report(manifest, contents, vectors, extra.examples, provenance.audit),
            AUDIT: provenance.audit.as_json(),
        } | (fidelity_files(contents.fidelity) if contents.fidelity else {})
        for name, text in pages.items():
            (folder / name).write_bytes(text.encode())
        manifest.checksums = folder_digests(folder)
        (folder / MANIFEST).write_bytes(manifest.model_dump_json(indent=2).encode() + b"\n")
    return manifest


def _manifest(contents: Contents, provenance: Provenance, splits: dict[str, int]) -> Manifest:
    recipe = provenance.recipe
    unfilled = [
        f"split '{split}' was left out: "
        + (
            "no group matches its rule"
            if split in recipe.split_rules
            else "there are too few groups to give it one"
        )
        for split in recipe.splits
        if split not in splits
    ]
    return Manifest(
        generator=f"benchloom {VERSION}",
        name=recipe.name,
        recipe=recipe.model_dump(mode="json"),
        inputs=provenance.inputs,
        models=provenance.models,
        prompts=provenance.prompts,
        plugins={own.name: own.digest[:16] for own in plugins.loaded()},
        device=provenance.device,
        precision=provenance.precision,
        counts=fate_counts(contents.items),
        sources={
            source.name: fate_counts(item for item in contents.items if item.source == source.name)
            for source in recipe.all_sources
        },
        dimensions=contents.dimension_counts(),
        splits=splits,
        reasons=reason_counts(contents.items),
        rules=provenance.rules,
        card=provenance.card,
        approximate=provenance.approximate,
        extends=provenance.extends,
        validation=provenance.validation,
        audit=provenance.audit.summary(),
        warnings=provenance.warnings + unfilled,
        checksums={},
    )
