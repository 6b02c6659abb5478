"""Count an item's votes, and say how many more it needs. A failed vote is None."""

from collections import Counter
from collections.abc import Sequence

from ...schemas.dimensions import OTHER

Votes = Sequence[str | None]


def _lead(votes: Votes) -> int:
    first, second, *_ = [*sorted(Counter(filter(None, votes)).values(), reverse=True), 0, 0]
    return first - second


def _unknown(votes: Votes, voters: int) -> int:
    return voters - len(list(filter(None, votes)))


def votes_to_ask(votes: Votes, voters: int, early_stop: bool = True) -> int:
    """The fewest further votes that could make the winner certain; none if it is, or cannot be."""
    left = voters - len(votes)
    if not early_stop:
        return left
    needed = max(0, (_unknown(votes, voters) - _lead(votes)) // 2 + 1)
    return needed if needed <= left else 0


def winner(votes: Votes, voters: int) -> str | None:
    """None if failed votes could have changed or tied it.

    A tie goes to the tied dimension that was voted for first. Other loses every tie.
    """
    unknown = _unknown(votes, voters)
    if unknown and _lead(votes) <= unknown:
        return None
    counts = Counter(filter(None, votes))
    return max(counts, key=lambda name: (counts[name], name.casefold() != OTHER.casefold()))


def is_tie(votes: Votes) -> bool:
    return _lead(votes) == 0
