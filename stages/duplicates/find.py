"""Find duplicates: items with the same media and answer that ask the same thing."""

from collections import Counter, defaultdict
from collections.abc import Callable, Container, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import chain
from typing import NamedTuple

import numpy as np

from ...core.hashing import digest
from ...core.threads import in_parallel
from ...schemas.item import Item
from ...schemas.recipe import Duplicates
from ..vectors import Indices, VectorRows, Vectors, own_neighbours
from .context import Contexts
from .groups import assign_groups, picture_identities, shown
from .likeness import Asked, is_beyond_doubt
from .options import are_edited, stands_without_options
from .wording import Words, could_be_rewording, differ_by_typos, is_telling, words

CANDIDATES = 16
# A typo splits a word into other tokens, which moves an embedding more than a synonym does.
_TYPO_SLACK = 0.25
_ROUNDING = 1e-4
# An answer that more items than this have is no evidence that two of them are one.
_RARE_ANSWER = 10
_RUN_ITEMS = 2000

Search = Callable[[Vectors, int], tuple[Vectors, Indices]]


@dataclass(frozen=True)
class Match:
    twin: str
    code: str
    detail: str


class _Form(NamedTuple):
    """An item without what does not tell items apart."""

    media: tuple[str, ...]
    options: tuple[Words, ...]
    answer: Words | None
    question: Words


def find_duplicates(
    items: Sequence[Item],
    vectors: VectorRows,
    thumbnails: Mapping[str, bytes],
    settings: Duplicates,
    search: Search = own_neighbours,
) -> tuple[dict[str, Match], dict[str, str]]:
    """The match of each duplicate and the group of each item. Of twins, the earlier stays."""
    identity = picture_identities(items, thumbnails, settings.near)
    forms = [_form(item, identity) for item in items]
    matches = _within_scenes(items, _Judge(items, forms, vectors, settings, search).all_matches())
    own_keys = {
        item.id: [*form.media, *item.group_keys, digest(form.media, form.options, form.question)]
        for item, form in zip(items, forms, strict=True)
    }
    for duplicate, match in matches.items():
        own_keys[duplicate] += own_keys[match.twin]
    return matches, assign_groups(own_keys)


def match_duplicates(
    items: Sequence[Item],
    encode: Callable[[Sequence[Item]], Vectors],
    identity: Mapping[str, str],
    settings: Duplicates,
) -> dict[str, Match]:
    """Whatever their other fields say. Only the items that have a rival are encoded."""
    answers = Counter(map(_answer, items))
    # An item whose answer no other has is compared with none, so its options need not be read.
    forms = [_form(item, identity, answers[_answer(item)] > 1) for item in items]
    rows = [at for block in _blocks(forms) for at in block]
    encoded = encode([items[at] for at in rows]) if rows else np.zeros((0, 1), np.float32)
    vectors = np.zeros((len(items), encoded.shape[1]), np.float32)
    vectors[rows] = encoded
    return _Judge(items, forms, vectors, settings, own_neighbours).all_matches()


def large_searches(items: Sequence[Item], least: int) -> Iterator[list[Item]]:
    """The sets of over `least` items with no media among which `find_duplicates` will search."""
    blocks: dict[object, list[Item]] = defaultdict(list)
    for item in (item for item in items if not item.media):
        blocks[_options(item), _answer(item)].append(item)
    for block in (block for block in blocks.values() if len(block) > least):
        distinct: dict[Words, Item] = {}
        for item in block:
            distinct.setdefault(words(item.question), item)
        yield from [list(distinct.values())] * (len(distinct) > least)


def twins(items: Sequence[Item], matches: Mapping[str, Match]) -> list[list[Item]]:
    """Each item that has duplicates, followed by them."""
    stayed = {match.twin for match in matches.values()}
    sets = {item.id: [item] for item in items if item.id in stayed}
    for item in (item for item in items if item.id in matches):
        sets[matches[item.id].twin].append(item)
    return list(sets.values())


def _within_scenes(items: Sequence[Item], matches: Mapping[str, Match]) -> dict[str, Match]:
    contexts = Contexts(items)
    return {
        copy.id: replace(matches[copy.id], twin=first.id)
        for same in twins(items, matches)
        for first, *copies in contexts.apart(same)[0]
        for copy in copies
    }


# Options and answers recur.
_short_words = lru_cache(maxsize=65_536)(words)


def _options(item: Item) -> tuple[Words, ...]:
    return tuple(sorted(map(_short_words, item.choices))) if item.choices else ()


def _answer(item: Item) -> Words | None:
    return None if (answer := item.answer_text) is None else _short_words(answer)


def _form(item: Item, identity: Mapping[str, str], has_rival: bool = True) -> _Form:
    options = _options(item) if has_rival else ((),) * bool(item.choices)
    return _Form(shown(item, identity), options, _answer(item), words(item.question))


def _blocks(forms: Sequence[_Form]) -> list[list[int]]:
    """The sets of several items that agree in media, options and answer."""
    blocks: dict[object, list[int]] = defaultdict(list)
    for at, form in enumerate(forms):
        blocks[form.media, form.options, form.answer].append(at)
    return [block for block in blocks.values() if block[1:]]


def _runs(blocks: list[list[int]]) -> Iterator[list[list[int]]]:
    """Small blocks together, so that each run is worth handing to a thread."""
    run, size = [], 0
    for block in blocks:
        run.append(block)
        if (size := size + len(block)) >= _RUN_ITEMS:
            yield run
            run, size = [], 0
    yield run


class _Judge:
    def __init__(
        self,
        items: Sequence[Item],
        forms: Sequence[_Form],
        vectors: VectorRows,
        settings: Duplicates,
        search: Search,
    ) -> None:
        self.search = search
        self.items, self.forms, self.vectors, self.settings = items, forms, vectors, settings
        questions = {form.question for form in forms}
        self.frequency = Counter(chain.from_iterable(map(set, questions)))
        self.answer_counts = Counter((form.options, form.answer) for form in forms)

    def all_matches(self) -> dict[str, Match]:
        def within(blocks: list[list[int]]) -> list[tuple[str, Match]]:
            return [match for block in blocks for match in self.matches(block)]

        # One thread searches while the other compares words.
        found = dict(chain.from_iterable(in_parallel(within, _runs(_blocks(self.forms)), 2)))
        edited = dict(self._with_edited_options(found)) if self.settings.near else {}
        return {item: edited.get(match.twin, match) for item, match in found.items()} | edited

    def _with_edited_options(self, gone: Container[str]) -> Iterator[tuple[str, Match]]:
        asked: dict[object, list[int]] = defaultdict(list)
        for at, form in enumerate(self.forms):
            if form.options:
                asked[form.media, form.question].append(at)
        for same in asked.values():
            # A question that has several answers is a template, which its options fill in.
            if len(same) < 2 or len({self.forms[at].answer for at in same}) > 1:
                continue
            staying: list[int] = []
            for at in same:
                item, options = self.items[at], self.forms[at].options
                if item.id in gone or not stands_without_options(item):
                    continue
                earlier = (own for own in staying if are_edited(self.forms[own].options, options))
                if (twin := next(earlier, None)) is not None:
                    detail = "the same question and answer, with edited options"
                    yield item.id, Match(self.items[twin].id, "near_duplicate", detail)
                elif len(staying) < CANDIDATES:
                    staying.append(at)

    def matches(self, block: list[int]) -> Iterator[tuple[str, Match]]:
        """The duplicates among items that agree in media, options and answer."""
        exact: dict[int, int] = {}
        near: dict[int, tuple[int, str]] = {}
        by_text: dict[object, int] = {}
        by_words: dict[Words, int] = {}
        for at in block:
            item = self.items[at]
            text = (item.question, tuple(item.choices or ()), item.answer)
            stored = tuple(medium.hash for medium in item.media)
            if (first := by_text.setdefault((text, stored), at)) != at:
                exact[at] = first
            elif (first := by_words.setdefault(self.forms[at].question, at)) != at:
                near[at] = first, self._difference(at, first)
        near = (near | self._similar(list(by_words.values()))) if self.settings.near else {}
        for at in [*exact, *near]:
            twin, detail = (exact[at], None) if at in exact else near[at]
            while twin in near:
                twin, detail = near[twin]
            code = "near_duplicate" if detail else "exact_duplicate"
            detail = detail or "the same question, options, answer and media"
            yield self.items[at].id, Match(self.items[twin].id, code, detail)

    def _difference(self, at: int, first: int) -> str:
        one, other = self.items[at], self.items[first]
        if [medium.hash for medium in one.media] != [medium.hash for medium in other.media]:
            return "the same question on a rescaled or re-encoded copy of the picture"
        return "differs only in case, punctuation, filler words or the order of options"

    def _similar(self, block: list[int]) -> dict[int, tuple[int, str]]:
        found: dict[int, tuple[int, str]] = {}
        if len(block) < 2 or not (vectors := self.vectors[block]).any():
            return found
        distances, rows = self.search(vectors, CANDIDATES)
        # Between vectors of length one, the squared distance is 2 - 2 cos.
        close = distances <= 2 - 2 * (self.settings.threshold - _TYPO_SLACK) + _ROUNDING
        for query, place in np.argwhere(close & (rows < np.arange(len(block))[:, None])).tolist():
            at, earlier = block[query], block[rows[query, place]]
            if at not in found and earlier not in found:
                cosine = float(vectors[query] @ vectors[rows[query, place]])
                if why := self._verdict(at, earlier, cosine):
                    found[at] = earlier, why
        return found

    def _verdict(self, at: int, earlier: int, cosine: float) -> str | None:
        if cosine < self.settings.threshold - _TYPO_SLACK:
            return None
        form, other = self.forms[at], self.forms[earlier]
        if differ_by_typos(form.question, other.question, self.frequency):
            return f"differs only in spelling (cosine {cosine:.2f})"
        telling = is_telling(form.answer or ())
        rare = self.answer_counts[form.options, form.answer] <= _RARE_ANSWER
        alike = cosine >= self.settings.threshold
        if alike and telling and rare and could_be_rewording(form.question, other.question):
            return f"reworded, with the same uncommon answer (cosine {cosine:.2f})"
        if alike and is_beyond_doubt(Asked.by(self.items[at]), Asked.by(self.items[earlier])):
            return f"reworded, with the same numbers and answer (cosine {cosine:.2f})"
        return None
