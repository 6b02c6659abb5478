"""The figures of `report.html`, a single file that opens offline and runs no script."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import chain, islice, zip_longest
from typing import Any

import numpy as np

from ...core.pages import picture_url, render
from ...schemas.audit import Audit
from ...schemas.generators import page_sections
from ...schemas.item import Fate, Item, Medium, reason_code
from ...schemas.item_layout import CARD_SIDE, as_jpeg, card_of
from ...schemas.item_pictures import picture_bytes
from ...schemas.release import Manifest
from ..fidelity.files import plot
from ..vectors import VectorRows, row_blocks, unit
from .contents import Contents

_SAMPLES_PER_DIMENSION = 4
# Few enough that a source with one stray item in a dimension seldom stands for it.
_SAMPLED_FROM = 12
_DIMENSIONS_SAMPLED = 60
_EXAMPLES_PER_REASON = 3


@dataclass(frozen=True)
class Heatmap:
    rows: list[str]
    columns: list[str]
    cells: list[list[float]]


def render_report(
    manifest: Manifest,
    contents: Contents,
    vectors: VectorRows,
    findings: list[dict[str, Any]],
    audit: Audit,
) -> str:
    sources, dimensions = list(manifest.sources), list(manifest.dimensions)
    by_id = {item.id: item for item in contents.items}
    duplicates = [item for item in contents.items if item.fate == Fate.DUPLICATE]
    voted = [assignment for assignment in contents.assignments.values() if assignment.votes]
    kept_by_dimension = _grouped(contents.kept, contents.dimension_of)
    return render(
        "report.html",
        manifest=manifest,
        dimension_set=contents.dimensions,
        definitions={d.name: d.definition for d in contents.dimensions.dimensions},
        funnel=_funnel(manifest, len(contents.pool)),
        pool_size=len(contents.pool),
        makeup=_tally(
            dimensions, sources, ((contents.dimension_of(i), i.source) for i in contents.kept)
        ),
        splits=_tally(
            dimensions,
            list(manifest.splits),
            ((contents.dimension_of(item), contents.split_of(item)) for item in contents.kept),
        ),
        repeats=_tally(
            sources, sources, ((i.source, by_id[str(i.twin)].source) for i in duplicates)
        ),
        shared_groups=sources[1:] and _shared_groups(sources, contents),
        likeness=sources[1:] and _likeness(sources, contents, vectors),
        margins=sorted(
            Counter((max(map(a.votes.count, a.votes)), len(a.votes)) for a in voted).items(),
            key=lambda row: (-row[0][0] / row[0][1], row[0]),
        ),
        confidences=_confidences(contents),
        samples={
            name: _varied(kept_by_dimension[name][:_SAMPLED_FROM], _SAMPLES_PER_DIMENSION)
            for name in dimensions[:_DIMENSIONS_SAMPLED]
            if name in kept_by_dimension
        },
        dropped=_examples(item for item in contents.items if item.fate != Fate.KEPT),
        card_of=card_of,
        findings=[found | {"picture": _picture_of(found)} for found in findings],
        audit=audit,
        sections=page_sections(manifest.generation),
        by_id=by_id,
        fidelity=contents.fidelity,
        plot=contents.fidelity and plot(contents.fidelity),
    )


def _funnel(manifest: Manifest, pool: int) -> list[tuple[str, int, str]]:
    counts, ruled = manifest.counts, manifest.ruled_out
    usable = counts["read"] - counts["rejected"]
    return [
        ("Read", counts["read"], ""),
        ("Usable", usable, f"{counts['rejected']:,} rejected"),
        *[("Wanted", usable - ruled, f"{ruled:,} left out by rules")] * bool(ruled),
        ("Distinct", pool, f"{counts['duplicate']:,} dropped as duplicate"),
        ("Kept", counts["kept"], f"{counts['not_selected'] - ruled:,} not selected"),
    ]


def _confidences(contents: Contents) -> dict[str, int]:
    placed = (a for a in contents.assignments.values() if a.dimension != contents.dimensions.other)
    if not (own := [a.confidence for a in placed if a.confidence is not None]):
        return {}
    counts = np.histogram(own, [0, 0.6, 0.8, 0.9, 1])[0].tolist()
    return dict(zip(["under 0.6", "0.6 to 0.8", "0.8 to 0.9", "0.9 or more"], counts, strict=True))


def _grouped(items: Iterable[Item], key: Callable[[Item], str]) -> dict[str, list[Item]]:
    groups: dict[str, list[Item]] = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return groups


def _varied(items: list[Item], count: int) -> list[Item]:
    """Items of as many sources as possible, the largest source first."""
    sources = sorted(_grouped(items, lambda item: item.source).values(), key=len, reverse=True)
    return list(islice(filter(None, chain.from_iterable(zip_longest(*sources))), count))


def _examples(items: Iterable[Item]) -> dict[str, list[Item]]:
    by_reason = _grouped(items, lambda item: reason_code(str(item.reason)))
    return {code: _varied(group, _EXAMPLES_PER_REASON) for code, group in by_reason.items()}


def _tally(rows: list[str], columns: list[str], pairs: Iterable[tuple[str, str]]) -> Heatmap:
    counts = Counter(pairs)
    return Heatmap(rows, columns, [[counts[row, column] for column in columns] for row in rows])


def _shared_groups(sources: list[str], contents: Contents) -> Heatmap:
    members: dict[str, set[str]] = defaultdict(set)
    for item in contents.items:
        if item.id in contents.groups:
            members[contents.groups[item.id]].add(item.source)
    pairs = ((a, b) for names in members.values() for a in names for b in names if a != b)
    return _tally(sources, sources, pairs)


def _likeness(sources: list[str], contents: Contents, vectors: VectorRows) -> Heatmap:
    owners = np.array([item.source for item in contents.pool], object)
    sums = (
        (owners[rows] == np.array(sources, object)[:, None]) @ vectors[rows].astype(np.float64)
        for rows in row_blocks(len(owners))
    )
    means = unit(np.sum(list(sums), axis=0))
    cells: Any = (means @ means.T).astype(float).round(2).tolist()
    return Heatmap(sources, sources, cells)


def _picture_of(finding: dict[str, Any]) -> str | None:
    if not (hash_ := finding["picture"]):
        return None
    data = picture_bytes(Medium("image", None, hash_, finding["location"], hash_))
    return picture_url(as_jpeg(data, CARD_SIDE))
