"""How little a rebuild changes, what that does to the pool estimate, and a suite made by rules."""

import json
import random
import shutil
import sys
from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pool
from timing import BENCHLOOM, timed

from benchloom import api
from benchloom.schemas.decisions import Decision, add_decision
from benchloom.schemas.release_reader import Release
from benchloom.stages.fidelity.stored_pool import stored_pool
from benchloom.stages.results.past import deal_folds
from benchloom.stages.vectors import principal_components

sys.path.append(str(Path(__file__).resolve().parent.parent / "tests"))
from support.edit_trials import EDITS, edited_coverage

HERE = Path(__file__).resolve().parent
EDITED_SHARE = 0.01
DRAWS = 100
_QUESTIONS = ("question", "caption", "sentence", "goal")


def measure_stability(shared: Path, work: Path, cache: Path | None = None) -> None:
    """Each change starts from the first release and its lock."""
    work, cache = work / "rebuilds", cache or HERE.parent / "outputs/cache"
    shutil.rmtree(work, ignore_errors=True)
    recipe = pool.mirrored(shared / "data", work)
    overrides = [f"cache={cache}"]
    first = api.build(recipe, work / "first", overrides=overrides)
    locked, entries = first.lock.read_bytes(), Release.open(first.release).entries
    print(f"{first.counts}; the lock has {len(locked) / 1e6:.2f} MB", flush=True)

    def rebuilt(change: str, fresh: bool = False) -> None:
        first.lock.write_bytes(locked)
        new = api.build(recipe, work / "next", overrides=overrides, fresh=fresh)
        found = api.diff(first.release, new.release)
        moved = Counter(name for entry in found.changed for name in entry["fields"])
        print(
            f"{change}{', with --fresh' * fresh}: {found.counts}; {moved['split']} in another "
            f"split; {len(found.dimensions['removed'])} dimensions renamed or removed",
            flush=True,
        )

    for count in (1, 30):
        for entry in random.Random(count).sample(entries, count):
            decision = Decision(
                id=entry.item.id, content_hash=entry.content_hash, decision="reject"
            )
            add_decision(work / "pool.review.jsonl", decision)
        rebuilt(f"{count} rejected")
        if count == 1:
            rebuilt("1 rejected", fresh=True)
        (work / "pool.review.jsonl").unlink()
    rebuilt(f"{_edit_rows(work)} rows edited or removed")


def _edit_rows(work: Path) -> int:
    chance, count = random.Random(0), 0
    for path in sorted([*work.glob("pool/**/*.json*"), *work.glob("math-vision/items.jsonl")]):
        text = path.read_text("utf-8")
        rows = json.loads(text) if text[0] == "[" else list(map(json.loads, text.split("\n")))
        for row in [row for row in rows if chance.random() < EDITED_SHARE]:
            count += 1
            # PIQA's labels are in another file, row by row.
            if chance.random() < 0.5 and "goal" not in row:
                rows.remove(row)
            else:
                name = next(name for name in _QUESTIONS if name in row)
                row[name] += " Look closely."
        path.write_text(
            json.dumps(rows) if text[0] == "[" else "\n".join(map(json.dumps, rows)), "utf-8"
        )
    return count


def measure_coverage(shared: Path, work: Path, cache: Path | None = None) -> None:
    overrides = ["select.results=null", *([f"cache={cache}"] if cache else [])]
    built = api.build(HERE / "mmlu-pro.yaml", work / "edits", overrides=overrides, fresh=True)
    release = Release.open(built.release)
    whole = stored_pool(release, [])
    whole = whole.only(np.sort(np.random.default_rng(0).choice(len(whole.ids), 3000, False)))
    whole = replace(whole, embeddings=principal_components(whole.vectors, 32))
    results = pd.read_csv(shared / "data/mmlu-pro/results.csv", dtype={"id": str})
    named = release.by_id("source_id")
    scores = results.pivot(index="id", columns="model", values="score")
    scores = scores.loc[[named[item] for item in whole.ids]].to_numpy(float)
    kinds = {"mixed": EDITS, "additions": ("add",), "the hardest rejected": ("reject hard",)}
    for kind, edits in kinds.items():
        held, width = edited_coverage(whole, scores, 300, "spread", DRAWS, edits)
        print(
            f"{kind}: {held.mean():.1%} cover, {held[-1]:.1%} after the tenth edit, "
            f"{held.min():.1%} at worst; half-width {100 * width:.1f} points",
            flush=True,
        )


def measure_rules(shared: Path, work: Path, cache: Path | None = None) -> None:
    """The rules see the models of three folds, and the other two judge the split."""
    work.mkdir(parents=True, exist_ok=True)
    results = pd.read_csv(shared / "data/math-vision/results.csv", dtype={"id": str})
    folds = deal_folds(sorted(results["model"].unique()), {})
    unseen = results["model"].isin([model for fold in folds[1::2] for model in fold])
    results[~unseen].to_csv(work / "seen.csv", index=False)
    overrides = [f"select.results={work / 'seen.csv'}", *([f"cache={cache}"] if cache else [])]
    built = api.build(HERE / "rules.yaml", work / "rules", overrides=overrides, fresh=True)
    print({name: own["kept"] for name, own in built.sources.items()}, built.splits, built.rules)
    scores = results[unseen].pivot(index="id", columns="model", values="score")
    entries = [e for e in Release.open(built.release).entries if e.item.source == "math-vision"]
    for split in built.splits:
        own = 100 * scores.loc[[e.item.source_id for e in entries if e.split == split]]
        means = own.mean(axis=1)
        print(
            f"{split}: {own.shape[1]} unseen models score {means.mean():.1f} "
            f"± {1.96 * means.sem():.1f} on {len(own)} items; each {own.mean().round(1).tolist()}"
        )


def measure_turnaround(shared: Path, work: Path) -> None:
    """From an edit to its release, beside the cold build, on every third MATH-Vision item."""
    shutil.rmtree(work := work / "turnaround", ignore_errors=True)
    work.mkdir(parents=True)
    data = shared / "data/math-vision"
    rows = list(map(json.loads, (data / "items.jsonl").read_text("utf-8").splitlines()))
    source = {"name": "math", "path": "items.jsonl", "media_root": str(data), "license": "mit"}
    recipe = {"sources": [source], "embed": {"image": "facebook/dinov2-small"}}
    (work / "suite.yaml").write_text(json.dumps(recipe | {"select": {"size": 200}}))

    def build(change: str, own: list[dict], cold: float | None = None) -> float:
        (work / "items.jsonl").write_text("".join(json.dumps(row) + "\n" for row in own))
        run = timed([BENCHLOOM, "build", "suite.yaml", "--json"], work)
        stages = json.loads(run.output)["stages"]
        encoded = [stages[f"embed {kind}"]["computed"] for kind in ("text", "image")]
        print(
            f"{change}: {run.seconds:.1f} s, {run.seconds / (cold or run.seconds):.3f} of the "
            f"cold build; {encoded[0]} texts and {encoded[1]} pictures encoded",
            flush=True,
        )
        return run.seconds

    cold = build(f"{len(rows[::3]):,} rows", rows[::3])
    fewer = [row for at, row in enumerate(rows[::3]) if at % 33]
    build(f"{len(rows[::3]) - len(fewer)} removed", fewer, cold)
    build("31 added", more := fewer + rows[1::3][:31], cold)
    build("nothing changed", more, cold)
