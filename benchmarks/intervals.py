"""How often the 95% intervals hold the truth, in simulation."""

import sys
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parent.parent / "tests"))
from support.interval_trials import (
    EFFECTS,
    extended_coverage,
    grouped_coverage,
    least_plain_coverage,
)

DRAWS = 2000


def measure(shared: Path, work: Path) -> None:
    least = min(map(least_plain_coverage, [*range(1, 101), 200, 400, 1000]))
    print(f"independent items, 1 to 1,000 of them, at the worst true rate: {least:.1%}")
    for count, size in ((2, 100), (5, 40), (10, 20), (20, 10), (100, 2)):
        found = [grouped_coverage(count, size, effect, DRAWS) for effect in EFFECTS]
        worst = (f"{name} {min(own[name] for own in found):.1%}" for name in found[0])
        print(f"{count} pictures of {size} items, at worst: {', '.join(worst)}", flush=True)
    for sizes in ((100, 102), (100, 110), (100, 200), (100, 110, 150)):
        for method in ("random", "spread"):
            coverage, bias = extended_coverage(sizes, method, DRAWS)
            print(f"versions of {sizes} items, {method}: {coverage:.1%}, bias {100 * bias:.2f}")
