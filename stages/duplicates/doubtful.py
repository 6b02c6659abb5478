"""Pairs of items that may be one, for a person to decide on."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from ...schemas.item import Item
from .context import Contexts
from .gist import terms_of
from .groups import shown
from .likeness import LIKELY, Asked, likeness
from .search import Index

# The share of their terms that two wordings of one answer have in common.
_SAME_ANSWER = 1 / 3


def doubtful_pairs(
    items: Sequence[Item], identity: Mapping[str, str], contexts: Contexts
) -> Iterator[tuple[Item, Item, float]]:
    """Each item that may repeat an earlier one, with the likeliest and their likeness."""
    scopes = [shown(item, identity) for item in items]
    sizes = Counter(scopes)
    rivals = [item for item, scope in zip(items, scopes, strict=True) if sizes[scope] > 1]
    index = Index(rivals, [scope for scope in scopes if sizes[scope] > 1])
    proposed = enumerate(index.proposals(index.entries))
    pairs = {(max(a, b), min(a, b)) for a, others in proposed for b in others if a != b}
    best: dict[int, tuple[float, int]] = {}
    for later, earlier in sorted(pairs):
        # By content, so that the order of the rows changes no likeness.
        ordered = sorted((earlier, later), key=lambda at: (rivals[at].question, rivals[at].id))
        one, other = map(index.asked, ordered)
        if not _answers_agree(one, other):
            continue
        score = likeness(one, other, index.weights)
        better = score >= LIKELY and score > best.get(later, (0, 0))[0]
        if better and len(contexts.apart([rivals[earlier], rivals[later]])[0]) == 1:
            best[later] = score, earlier
    for later, (score, earlier) in best.items():
        yield rivals[later], rivals[earlier], score


def _answers_agree(one: Asked, other: Asked) -> bool:
    if one.answer is None or other.answer is None or one.answer_tokens == other.answer_tokens:
        return True
    if one.plain_answer and one.plain_answer == other.plain_answer:
        return True
    ours, theirs = one.answer_terms, other.answer_terms
    if _overlap(ours, theirs) < _SAME_ANSWER:
        return False
    # One item's answer may be the other's wrong option.
    return all(
        _overlap(a.answer_terms, terms_of(option)) < _overlap(ours, theirs)
        for a, b in ((one, other), (other, one))
        for option in b.rest.split("\n")
        if option not in (b.answer or "")
    )


def _overlap(one: frozenset[str], other: frozenset[str]) -> float:
    return 2 * len(one & other) / max(1, len(one) + len(other))
