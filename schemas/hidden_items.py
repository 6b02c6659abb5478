"""An item whose answer is hidden, named only by what a model is shown.

An item's own id, content hash and group may be digests that cover its answer, so trying each
option would give the answer away. The owner computes the same public names from the private
release, and needs no secret or table to score replies to them.
"""

import json
import re
from collections import Counter
from collections.abc import Iterable, Mapping

from ..core.hashing import digest
from .item import Item, Medium
from .kinds import kind_of

# What asking depends on.
_SHOWN_SCORING = ("coordinates", "metric", "options_in_question")
# A shorter answer is found in file names by chance.
_SHORTEST_TELLING = 3


def hidden_items(items: Iterable[Item], origins: Mapping[str, str]) -> dict[str, Item]:
    """The public form of each item, by its private id. `origins` are the ledger's."""
    hidden: dict[str, Item] = {}
    seen: Counter[str] = Counter()
    # Items that look the same are numbered in an order that nobody can work out from their keys.
    for item in sorted(items, key=lambda item: digest(origins.get(item.id), item.source_id)):
        public = hidden[item.id] = _without_answer(item)
        stem = f"{item.source}-{digest(item.source, 'hidden', public.content_hash)[:16]}"
        # Items that now look the same get the same prompt, so either may take either reply.
        seen[stem] += 1
        public.id = f"{stem}-{seen[stem]}" if seen[stem] > 1 else stem
    return hidden


def _without_answer(item: Item) -> Item:
    stored = json.loads(item.scoring or "{}")
    scoring = {key: stored[key] for key in _SHOWN_SCORING if key in stored}
    scoring |= kind_of(item).hidden_scoring(item)
    return Item(
        source=item.source,
        origin="",
        question=item.question,
        choices=item.choices,
        answer_type=item.answer_type,
        scoring=json.dumps(scoring),
        media=[_nameless(medium, item) for medium in item.media],
    )


def _nameless(medium: Medium, item: Item) -> Medium:
    """A medium that was never at hand has no hash, and nothing but its name to be found by."""
    needed = not medium.hash and not _spells(medium.reference or "", item.answer_text or "")
    reference = medium.reference if needed else None
    name = reference or item.question
    alias = name if "://" in name else f"{item.source}/{name}"
    return type(medium)(medium.kind, reference, alias, hash=medium.hash)


def _spells(reference: str, answer: str) -> bool:
    name, words = (" ".join(re.findall(r"[^\W_]+", t.casefold())) for t in (reference, answer))
    return len(words) >= _SHORTEST_TELLING and f" {words} " in f" {name} "
