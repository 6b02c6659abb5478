"""A real small model labels 300 real questions, and then plays every role of an induction."""

import json
import time
from pathlib import Path

from capabilities import build, calibration, labels, real_rows
from sklearn.metrics import adjusted_rand_score, cohen_kappa_score

ITEMS = 300
LOCAL = {"model": "local:HuggingFaceTB/SmolLM2-1.7B-Instruct", "voters": 1}
RUNS = {
    "keyless": {"given": "a2eval"},
    "doubtful": LOCAL | {"given": "a2eval", "ask": "doubtful"},
    "given": LOCAL | {"given": "a2eval"},
    "induced": LOCAL | {"trial_items": 30, "rounds": 2},
}


def measure(shared: Path, work: Path) -> None:
    rows, work = real_rows(shared, ITEMS), work / "small-model"
    for name, dimensions in RUNS.items():
        start = time.monotonic()
        entries = build(work, rows, name, dimensions=dimensions)
        asked = sum(bool(entry["votes"]) for entry in entries) * ("model" in dimensions)
        print(
            f"{name}: {len(entries)} items, {asked} asked, {time.monotonic() - start:.0f} s; "
            f"adjusted Rand {adjusted_rand_score(*labels(entries)):.3f}"
        )
        if "given" in dimensions:
            print(f"  kappa {cohen_kappa_score(*labels(entries)):.3f}; {calibration(entries)}")
        for own in json.loads((work / name / "dimensions.json").read_bytes())["rounds"]:
            print(f"  round {own['number']}: {own['counts']}", flush=True)
