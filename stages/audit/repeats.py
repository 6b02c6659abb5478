"""One item twice: as a duplicate, under two keys, or in two splits."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from functools import cache
from itertools import chain
from zlib import crc32

import numpy as np

from ...core.errors import excerpt
from ...core.spelling import plain_punctuation
from ...schemas.audit import Finding, Flagged
from ...schemas.item import LETTERS, Item
from ...schemas.kinds import kind_of
from ...schemas.recipe import Duplicates
from ..duplicates.doubtful import doubtful_pairs
from ..duplicates.find import match_duplicates, twins
from ..vectors import Vectors, unit
from .dataset import Dataset, counted, flag, grouped

_MOST_RELATED = 5
_SPELLING_FEATURES = 256
# Characters from the end, where a question differs from others with the same passage.
_SPELT = 200
_MAP_CONTEXT = (
    "If that field names the picture, video or passage that is asked about, map it in `columns` "
    "as `images`, `video` or `hint`."
)


def _spaced(text: str) -> str:
    return " ".join(plain_punctuation(text).split())


def _repeated(dataset: Dataset) -> list[list[Item]]:
    """Items that ask the same. An error rests on it, so this is stricter than for duplicates."""

    def asked(item: Item) -> Hashable:
        return dataset.shown(item), _spaced(item.question).casefold().rstrip(" .?")

    def with_options(item: Item) -> Hashable:
        return asked(item), tuple(sorted(map(_spaced, item.choices or ())))

    counts = Counter(questions := list(map(asked, dataset.usable)))
    rivals = (i for i, own in zip(dataset.usable, questions, strict=True) if counts[own] > 1)
    return [same for same in grouped(rivals, with_options).values() if len(same) > 1]


def _differing_in(fields: set[str]) -> str:
    return f"though the rows differ in the field {', '.join(map(excerpt, sorted(fields)[:3]))}"


def _accepted(item: Item) -> frozenset[str]:
    keys = [str(item.answer), *item.answers]
    if item.choices:
        options = dict(zip(LETTERS, map(_spaced, item.choices), strict=False))
        # A key of several options is one answer.
        return frozenset("\n".join(sorted(options[own] for own in key.split(","))) for key in keys)
    return frozenset(_spaced(key).casefold().rstrip(".") for key in keys)


def _conflicts(same: Sequence[Item]) -> list[Flagged]:
    by_key = grouped((item for item in same if item.answer is not None), _accepted)
    if len(by_key) < 2 or frozenset.intersection(*by_key):
        return []
    spokesmen = [own[0] for own in by_key.values()][: _MOST_RELATED + 1]
    flagged = []
    for own in by_key.values():
        others = [other for other in spokesmen if other is not own[0]]
        note = f"keyed {excerpt(own[0].answer_text)}, but {excerpt(others[0].answer_text)} in "
        flagged += [flag(item, note + others[0].origin, others) for item in own]
    return flagged


def conflicting_answers(dataset: Dataset) -> Iterator[Finding]:
    certain: list[Flagged] = []
    worded: list[Flagged] = []
    elsewhere: list[Flagged] = []
    fields: set[str] = set()
    for same in _repeated(dataset):
        scenes, context = dataset.contexts.apart(same)
        within = [flagged for own in scenes for flagged in _conflicts(own)]
        (certain if all(kind_of(i).exact for i in same) else worded).extend(within)
        if not within and (across := _conflicts(same)):
            elsewhere += across
            fields.update(context)
    said = "items share their question, options and media with an item that has another answer"
    if certain:
        yield Finding(
            check="conflicting_answers",
            severity="error",
            message=f"{len(certain):,} {said}",
            remedy="Correct the wrong key in the source or in `benchloom review`, or build with "
            "`audit.drop: conflicting_answers`.",
            items=certain,
        )
    if worded:
        yield Finding(
            check="conflicting_answers",
            message=f"{len(worded):,} {said}, which may be the same answer put differently",
            remedy="Keep one item of each set, and give it the other answers in `answers`.",
            items=worded,
        )
    if elsewhere:
        yield Finding(
            check="conflicting_answers",
            message=f"{len(elsewhere):,} {said}, {_differing_in(fields)}",
            remedy=f"{_MAP_CONTEXT} Otherwise correct the keys.",
            items=elsewhere,
        )


def _spelling_vectors(items: Sequence[Item]) -> Vectors:
    """In place of embeddings. They only propose pairs, and the words decide."""
    vectors, of_word = np.zeros((len(items), _SPELLING_FEATURES), np.float32), cache(_trigrams)
    for row, item in enumerate(items):
        found = chain.from_iterable(map(of_word, item.question[-_SPELT:].lower().split()))
        counts = np.bincount(np.fromiter(found, np.int64), minlength=2 * _SPELLING_FEATURES)
        # Half of them count against their place, so that those that share one cancel out.
        vectors[row] = counts[::2] - counts[1::2]
    return unit(vectors, vectors)


def _trigrams(word: str) -> list[int]:
    padded = f" {word} "
    parts = (padded[at : at + 3].encode(errors="replace") for at in range(len(word)))
    return [crc32(part) % (2 * _SPELLING_FEATURES) for part in parts]


def duplicate(dataset: Dataset) -> Iterator[Finding]:
    items = dataset.usable
    matches = match_duplicates(items, _spelling_vectors, dataset.identity, Duplicates())
    certain, elsewhere, fields = [], [], set[str]()
    for same in twins(items, matches):
        scenes, context = dataset.contexts.apart(same)
        for first, *rest in scenes:
            certain += [
                flag(i, f"{matches[i.id].detail}; see {first.origin}", [first]) for i in rest
            ]
            if first is not same[0]:
                elsewhere.append(flag(first, f"see {same[0].origin}", same[:1]))
                fields.update(context)
    if certain:
        yield Finding(
            check="duplicate",
            message=counted(certain, "item repeats", "items repeat") + " an earlier one",
            remedy="Remove the copies. A build does, and gives each one's twin in the ledger.",
            items=certain,
        )
    if elsewhere:
        yield Finding(
            check="duplicate",
            message=counted(elsewhere, "item repeats", "items repeat")
            + f" an earlier one, {_differing_in(fields)}",
            remedy=f"{_MAP_CONTEXT} Otherwise remove the copies.",
            items=elsewhere,
        )
    yield from _doubtful(dataset, [item for item in items if item.id not in matches])


def _doubtful(dataset: Dataset, items: Sequence[Item]) -> Iterator[Finding]:
    pairs = sorted(doubtful_pairs(items, dataset.identity, dataset.contexts), key=lambda p: -p[2])
    if flagged := [
        flag(item, f"likeness {score:.2f} to {first.source}, {first.origin}", [first])
        for item, first, score in pairs
    ]:
        yield Finding(
            check="duplicate",
            message=counted(flagged, "item seems", "items seem")
            + " to repeat an earlier one in other words or with other options",
            remedy="A build keeps those that are in doubt. Compare each pair in "
            "`benchloom review`, and reject the copies.",
            items=flagged,
        )


def split_leak(dataset: Dataset) -> Iterator[Finding]:
    sharing: dict[tuple[str, Hashable], list[Item]] = defaultdict(list)
    for number, same in enumerate(_repeated(dataset)):
        for part, own in enumerate(dataset.contexts.apart(same)[0]):
            sharing["the same item", (number, part)] = own
    for item in dataset.usable:
        for picture in dict.fromkeys(dataset.shown(item)):
            sharing["the same picture or video", picture].append(item)
    for item in dataset.usable:
        for group in item.group_keys:
            sharing["an item of the same group", group].append(item)
    leaks: dict[str, Flagged] = {}
    for (what, _), own in sharing.items():
        splits = grouped(own, lambda item: dataset.splits.get(item.id))
        splits.pop(None, None)
        for split, items in splits.items() if len(splits) > 1 else ():
            name, (other, *_) = next(pair for pair in splits.items() if pair[0] != split)
            note = f"in {split}, and {name} has {what}: {other.origin}"
            for item in items:
                leaks.setdefault(item.id, flag(item, note, [other]))
    tested = dataset.usable if dataset.trained_on else ()
    if seen := [flag(i) for i in tested if dataset.trained_on.intersection(kind_of(i).held_out(i))]:
        yield Finding(
            check="split_leak",
            severity="error",
            message=counted(seen, "item has", "items have") + " a demonstration's start or asset",
            remedy="Take out the source that brings them, or build with another `seed`.",
            items=seen,
        )
    if leaks:
        sizes = grouped(
            (i for i in dataset.usable if i.id in leaks), lambda i: dataset.splits[i.id]
        )
        yield Finding(
            check="split_leak",
            severity="error",
            message=f"{len(leaks):,} items share their content, a picture or a group with an item "
            "of another split",
            remedy="Move each set into one split. A build with `splits` does.",
            evidence={"splits": {split: len(items) for split, items in sizes.items()}},
            items=list(leaks.values()),
        )
