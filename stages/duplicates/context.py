"""Unmapped fields that may name the scene of a question. Rows that differ in one are two items."""

import json
import re
from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from typing import Any

from ...schemas.item import Item
from ..formats.table import column_key

# These say where a row came from or how it is solved, and not what it asks about.
_BOOKKEEPING = re.compile(
    r"category|part|split|(first)?source|dataset|optionorder|correctedfrom|licen[cs]e|level"
    r"|difficulty|explanation|rationale|solution|notes?|comments?|(annotat|worker|author).*"
    r"|(created|updated).*|(question|item|sample|example|q|u|uu)?id|index|idx|row|line|unnamed\d*"
)
_SCENE = re.compile(
    r"scene|scan|episode|video|clip|image|img|picture|photo|frame|house|room|env|map|world|passage"
)
# Where items have their media, only a place within those can still tell them apart.
_PLACE = re.compile(
    r"(start|end)(time|frame|sec.*)?|time(stamp)?|frame(id|idx|index)?|b?box|region"
)
# A field is a mere label if it has fewer values than this for each row, and sets as few rows
# apart from others with the same question.
_LABEL_SHARE = 0.05
_FEWEST_SET_APART = 10


def other_fields(item: Item) -> dict[str, Any]:
    fields: dict[str, Any] = json.loads(item.meta)
    return fields


class Contexts:
    def __init__(self, items: Sequence[Item]) -> None:
        self._items = items
        self._varied = cache(self._varied_fields)

    def apart(self, same: Sequence[Item]) -> tuple[list[list[Item]], set[str]]:
        """Items that ask the same, by scene and in order; and the fields that parted them."""
        if len({item.meta for item in same}) == 1:
            return [list(same)], set()
        contexts = self._contexts(same)
        kinds = {frozenset(context) for context in contexts}
        scenes: list[list[Item]] = []
        # Only the fields that both rows have are compared, so a scene is filed for each set.
        places: dict[object, int] = {}
        for item, context in zip(same, contexts, strict=True):
            own = frozenset(context)
            shared = {kind: frozenset((n, context[n]) for n in own & kind) for kind in kinds}
            known = (places.get((kind, own, shared[kind]), len(scenes)) for kind in kinds)
            if (place := min(known)) == len(scenes):
                scenes.append([])
                for kind in kinds:
                    places.setdefault((own, kind, shared[kind]), place)
            scenes[place].append(item)
        return scenes, _differing(contexts) if len(scenes) > 1 else set()

    def _contexts(self, same: Sequence[Item]) -> list[dict[str, str]]:
        fields = list(map(_candidates, same))
        differing = _differing(fields)
        return [
            {name: own[name] for name in own.keys() & differing if self._counts(item, name)}
            for item, own in zip(same, fields, strict=True)
        ]

    def _counts(self, item: Item, name: str) -> bool:
        if item.media:
            return bool(_PLACE.fullmatch(column_key(name)))
        return bool(_SCENE.search(column_key(name))) or name in self._varied(item.source)

    def _varied_fields(self, source: str) -> set[str]:
        asked: dict[str, list[tuple[int, int]]] = defaultdict(list)
        for item in (item for item in self._items if item.source == source):
            question = hash((item.question, *(item.choices or ())))
            for name, value in _candidates(item).items():
                asked[name].append((question, hash(value)))
        return {name for name, rows in asked.items() if not _is_label(rows)}


def _candidates(item: Item) -> dict[str, str]:
    fields = ((name, str(value)) for name, value in other_fields(item).items())
    return {
        name: value
        for name, value in fields
        if value != item.category and not _BOOKKEEPING.fullmatch(column_key(name))
    }


def _differing(contexts: Sequence[dict[str, str]]) -> set[str]:
    first: dict[str, str] = {}
    pairs = (pair for context in contexts for pair in context.items())
    return {name for name, value in pairs if first.setdefault(name, value) != value}


def _is_label(rows: Sequence[tuple[int, int]]) -> bool:
    questions, values = map(set, zip(*rows, strict=True))
    most = _LABEL_SHARE * len(rows)
    return len(values) <= most and len(set(rows)) - len(questions) <= max(most, _FEWEST_SET_APART)
