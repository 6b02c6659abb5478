"""Whether a classifier that sees only words can find the keys.

Each fold is predicted from the folds before it. In plain cross-validation the folds' hits depend
on each other, and the binomial test would raise too many alarms.
"""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any

from ...core.hashing import digest
from ...core.other_process import OtherProcess
from ...core.threads import thread_count
from ...schemas.audit import Finding
from ...schemas.item import LETTERS, Item
from ...schemas.kinds import kind_of
from .chance import FIXED_SET, answer_label, answer_set, guessing_chances, tally
from .dataset import Dataset, flag, grouped
from .word_classifier import Task, picks

FEWEST_ITEMS = 50
_MOST_ITEMS = 20_000
FOLDS = 5
_FREE_CANDIDATES = 10
# With fewer candidate answers than this, the classifier is done before another process has started.
_WORTH_A_PROCESS = 30_000


def testable_sources(dataset: Dataset) -> dict[str, list[Item]]:
    sources = grouped((i for i in dataset.keyed if kind_of(i).learnable), lambda i: i.source)
    return {name: items for name, items in sources.items() if len(items) >= FEWEST_ITEMS}


def text_shortcut(dataset: Dataset, false_alarms: float) -> Iterator[Finding]:
    """On a large dataset the classifier starts at once, and works until the findings are read."""
    sources, tasks = {}, []
    for source, items in testable_sources(dataset).items():
        # The items of one picture are neighbours, and so share a fold.
        hashes = {item.id: item.content_hash for item in items}
        places = {i.id: digest(dataset.shown(i) or hashes[i.id]) for i in items}
        sources[source] = sorted(items, key=lambda i: (places[i.id], hashes[i.id]))[:_MOST_ITEMS]
        folds = [int(places[item.id][:8], 16) % FOLDS for item in sources[source]]
        tasks.append(_task(sources[source], folds, {n: list(range(n)) for n in range(1, FOLDS)}))
    size = sum(len(case[1]) for cases, _, _ in tasks for case in cases)
    if size < _WORTH_A_PROCESS or thread_count() == 1:
        return _findings(sources, tasks, partial(picks, tasks), false_alarms)
    (process := OtherProcess("looks for text shortcuts")).send(picks, tasks)
    return _findings(sources, tasks, process.receive, false_alarms)


def _findings(
    sources: Mapping[str, list[Item]],
    tasks: Sequence[Task],
    results: Callable[[], list[dict[int, int]]],
    false_alarms: float,
) -> Iterator[Finding]:
    for (source, items), (cases, _, _), picked in zip(
        sources.items(), tasks, results(), strict=True
    ):
        chances = guessing_chances(items)
        hits = {at: cases[at][2][place] for at, place in picked.items()}
        if not hits:
            continue
        own = tally(list(hits.values()), [chances[at] for at in hits])
        if own.stands_out(false_alarms, len(sources)):
            yield Finding(
                check="text_shortcut",
                message=f"{source}: a classifier that sees only words gets {own.share:.1%} of "
                f"{own.trials:,} held-out items right, where guessing gives {own.chance:.1%}",
                remedy="Give each wording of a question, and each option, to right and wrong "
                "answers alike; or report this score as the baseline.",
                evidence=own.evidence(false_alarms, len(sources)),
                items=[flag(items[at], "predicted from its words") for at in hits if hits[at]],
            )


def cross_predicted(items: Sequence[Item], folds: Any) -> dict[int, str]:
    """An answer for every item, learnt from all the other folds."""
    others = {fold: [n for n in range(FOLDS) if n != fold] for fold in range(1, FOLDS)}
    # The first fold gives the candidates for free answers, so another is first in its turn.
    tasks = [
        _task(items, ((folds - 1) % FOLDS).tolist(), {FOLDS - 1: others[FOLDS - 1]}),
        _task(items, folds.tolist(), others),
    ]
    return {
        at: LETTERS[place] if items[at].choices else cases[at][1][place]
        for (cases, _, _), picked in zip(tasks, picks(tasks), strict=True)
        for at, place in picked.items()
    }


def _task(items: Sequence[Item], folds: list[int], teachers: Mapping[int, list[int]]) -> Task:
    # Taken from the first fold, which is never tested.
    first = (item for item, fold in zip(items, folds, strict=True) if fold == 0)
    usual = {
        kind: [label for label, _ in Counter(map(answer_label, own)).most_common(_FREE_CANDIDATES)]
        for kind, own in grouped((i for i in first if not i.choices), answer_set).items()
    }
    cases, counts = [], Counter[str]()
    for item, fold in zip(items, folds, strict=True):
        counts.update(own := item.choices or usual.get(answer_set(item)) or [""])
        key = str(item.answer) if item.choices else answer_label(item)
        right = [label == key for label in (LETTERS[: len(own)] if item.choices else own)]
        cases.append((item.question, own, right, fold))
    return cases, {text for text, count in counts.items() if count >= FIXED_SET}, teachers
