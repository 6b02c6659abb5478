"""Hidden keys that the public columns would tell to someone who reads no question."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from ..core.errors import excerpt
from ..core.spelling import loose
from ..evaluator.intervals import Array
from ..schemas.item import LETTERS, Item
from ..schemas.release_reader import Entry, Release
from ..stages.audit.biases import LENGTH_REMEDY, POSITION_REMEDY, Rule, length_rules, position_rules
from ..stages.audit.chance import Tally, answer_label

# How much of the way from guessing to a perfect score a rule may go. A common answer is a
# baseline that many sound benchmarks have, and gives a key away only where it is nearly all.
_MOST_BY_OPTION, _MOST_BY_ANSWER = 0.4, 0.8
_FALSE_ALARMS = 0.01
_FEWEST = 3
_ANSWER_REMEDY = "Add items with other answers, or remove from the build what sets these apart."


@dataclass(frozen=True)
class _Guess:
    """A rule's guesses, with an entry for each item."""

    key: str
    remedy: str
    most: float
    made: Array
    right: Array


def give_aways(release: Release, public: Mapping[str, Item]) -> list[str]:
    """Each with its remedy. `public` has the hidden items' public forms, by their private ids."""
    entries = [entry for entry in release.entries if entry.item.answer is not None]
    items = [entry.item for entry in entries]
    hidden = np.array([item.id in public for item in items], bool)
    if not hidden.any():
        return []
    chances = np.array([1 / len(item.choices or "yn") for item in items])
    has_options = np.array([bool(item.choices) for item in items])
    labels = np.array([answer_label(item)[:200] for item in items], object)
    by_option = [
        _by_option(items, key, rule, remedy)
        for rules, remedy in ((position_rules, POSITION_REMEDY), (length_rules, LENGTH_REMEDY))
        for key, rule in rules(items).items()
    ]
    found: dict[str, str] = {}
    for parts in _partitions(release, entries, public):
        for where, rows in parts.items():
            if (own := rows[hidden[rows]]).size < _FEWEST:
                continue
            label = Counter(labels[own]).most_common(1)[0][0]
            same = labels[rows] == label
            common = _Guess(excerpt(label), _ANSWER_REMEDY, _MOST_BY_ANSWER, same | True, same)
            tried = [(_among(guess, rows), has_options[rows]) for guess in by_option]
            for guess, concerned in (*tried, (common, common.made)):
                mine, tests = hidden[rows] & concerned, len(parts) * (len(by_option) + 1)
                if _tells(guess, mine, chances[rows], tests):
                    hits = f"{guess.right[mine].sum():,} of {mine.sum():,} hidden items"
                    found.setdefault(guess.remedy, f"the key is {guess.key} in {hits}{where}")
                    break
    return [f"{said}. {remedy}" for remedy, said in found.items()] + _dimensions(entries, public)


def _by_option(items: Sequence[Item], key: str, rule: Rule, remedy: str) -> _Guess:
    picks = [[LETTERS[at] for at in rule(item.choices)] if item.choices else [] for item in items]
    right = [item.answer in own for item, own in zip(items, picks, strict=True)]
    return _Guess(key, remedy, _MOST_BY_OPTION, np.array(list(map(bool, picks))), np.array(right))


def _among(guess: _Guess, rows: Array) -> _Guess:
    return _Guess(guess.key, guess.remedy, guess.most, guess.made[rows], guess.right[rows])


def _tells(guess: _Guess, hidden: Array, chances: Array, tests: int) -> bool:
    """The open splits show the same pattern, and so add to the evidence of a small hidden one."""
    made = guess.made & hidden
    gain = guess.right[made].sum() - chances[made].sum()
    if not made.any() or gain < guess.most * (1 - chances[hidden]).sum():
        return False
    tallies = (
        Tally(int(guess.right[rows].sum()), int(rows.sum()), float(chances[rows].mean()))
        for rows in (made, guess.made)
    )
    return any(own.stands_out(_FALSE_ALARMS, tests) for own in tallies)


def _partitions(
    release: Release, entries: Sequence[Entry], public: Mapping[str, Item]
) -> Iterator[dict[str, Array]]:
    """The sets of items that each public column tells apart, under the words for them."""
    columns = release.columns(["license", "weight"])

    def parts(names: Iterable[Iterable[str]]) -> dict[str, Array]:
        rows = defaultdict(list)
        for at, own in enumerate(names):
            for name in own:
                rows[name].append(at)
        return {name: np.array(own) for name, own in rows.items() if len(own) >= _FEWEST}

    sources = [f" of {entry.item.source}" for entry in entries]
    yield parts([""] for _ in entries)
    yield parts([source] for source in sources)
    pairs = list(zip(sources, entries, strict=True))
    yield parts([f"{source} in the dimension {excerpt(e.dimension)}"] for source, e in pairs)
    for name in ("license", "weight"):
        yield parts([f"{source} with the {name} {columns[e.item.id][name]}"] for source, e in pairs)
    yield parts(
        [f"{source} whose absent media are named with {word}" for word in _words(e.item, public)]
        for source, e in pairs
    )


def _words(item: Item, public: Mapping[str, Item]) -> list[str]:
    """An absent medium keeps its name, and to withhold that says something too."""
    media = public[item.id].media if item.id in public else ()
    names = [medium.reference for medium in media if not medium.hash]
    words = (word for name in names if name for word in re.findall(r"[^\W\d_]+|\d+", name))
    return sorted({*map(repr, words), *["their answer"] * (None in names)})


def _dimensions(entries: Sequence[Entry], public: Mapping[str, Item]) -> list[str]:
    hidden = [entry for entry in entries if entry.item.id in public]
    sizes = Counter(entry.item.source for entry in hidden)
    telling = Counter(e.item.source for e in hidden if loose(e.dimension) == answer_label(e.item))
    sources = sorted(source for source, count in telling.items() if 2 * count > sizes[source])
    said = f"the dimensions of {', '.join(sources)} are their items' answers. Build with others."
    return [said] * bool(sources)
