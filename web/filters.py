"""Which items a person is going through. The address holds it, so each tab has its own."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import asdict, dataclass, fields
from urllib.parse import urlencode

from .cases import FLAGGED, HELD_BACK, LEFT_OUT, SPLIT_VOTE, TIE
from .queue import STATES, Queue

DOUBTFUL = "any"
DOUBT_TITLES = {
    DOUBTFUL: "any doubt",
    HELD_BACK: "held back",
    FLAGGED: "flagged by the audit",
    TIE: "tied vote",
    SPLIT_VOTE: "split vote",
    LEFT_OUT: "left out after review",
}


@dataclass(frozen=True)
class Filters:
    state: str = ""
    doubt: str = ""
    source: str = ""
    dimension: str = ""
    split: str = ""
    search: str = ""

    @classmethod
    def of(cls, query: Mapping[str, str]) -> "Filters":
        return cls(**{own.name: query.get(own.name, "") for own in fields(cls)})

    def link(self, place: object, **more: object) -> str:
        query = urlencode({name: value for name, value in asdict(self).items() if value} | more)
        return f"{place}?{query}" if query else str(place)


class Finder:
    def __init__(self, queue: Queue) -> None:
        self._queue, cases = queue, queue.cases
        self._doubts = [
            [DOUBTFUL, *own] if (own := case.doubts) and not case.left_out else own
            for case in cases
        ]
        doubts = Counter(name for own in self._doubts for name in own)
        present = [case for case in cases if not case.left_out]
        sources = Counter(case.item.source for case in present)
        splits = Counter(case.row["split"] for case in present if case.row["split"])
        # For each filter, its values and their titles.
        self.menus = {
            "state": {state: state for state in STATES},
            "doubt": {n: f"{DOUBT_TITLES.get(n, n)} ({count:,})" for n, count in doubts.items()},
            "source": {name: f"{name} ({count:,})" for name, count in sorted(sources.items())},
            "dimension": {name: name for name in queue.dimensions.names},
            "split": {name: f"{name} ({count:,})" for name, count in splits.items()},
        }

    def matches(self, filters: Filters) -> list[int]:
        """Items that the release left out show only to someone who looks for them."""
        queue, words = self._queue, filters.search.casefold().split()
        sought = words or filters.doubt or filters.state not in ("", "undecided")
        return [
            at
            for at, (case, status) in enumerate(zip(queue.cases, queue.statuses, strict=True))
            if (sought or not case.left_out)
            and (not filters.state or filters.state in status.states)
            and (not filters.doubt or filters.doubt in self._doubts[at])
            and filters.source in ("", case.item.source)
            and filters.dimension in ("", status.dimension)
            and filters.split in ("", case.row["split"])
            and (not words or self._holds(at, words))
        ]

    def _holds(self, at: int, words: list[str]) -> bool:
        status = self._queue.statuses[at]
        item, notes = status.item, (line.note for line in status.decided.lines.values())
        own = (item.id, item.source_id, item.question, item.answer, *item.answers, *notes)
        text = "\n".join(filter(None, (*own, *(item.choices or ())))).casefold()
        return all(word in text for word in words)
