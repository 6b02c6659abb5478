"""Lock format 1: JSON Lines, with a line for each item, so that git shows what changed."""

import json
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter

from ...core import limits
from ...core.compact_json import encoder
from ...core.errors import InputError
from ...schemas.dimensions import Assignment
from .history import ItemHistory
from .lock import FORMAT, Header, Lock, Place, Seen

_NOTE = "Written by `benchloom build`. Keep it in git beside the recipe, and do not edit it."
_line = encoder(spaced=False, ascii_only=True, sort_keys=False)
_PLACES, _SEEN, _END = "released", "labelled", "end"
# A dimension's number, the confidence, the votes or else how many agree, and whether they tied.
_Label = tuple[int, float | None, int | list[int], int]
_PLACE = TypeAdapter[Any](
    tuple[
        str,
        str,
        str | None,
        str,
        int,
        str | None,
        int | None,
        tuple[str, str, str],
        list[str],
        _Label,
    ]
)
_ONE_SEEN = TypeAdapter[Any](tuple[str, str | None, int | None, _Label])


def lock_lines(lock: Lock) -> Iterator[str]:
    """An item with no label is left out, so the next build considers it again."""
    labels = {id(own.label): own.label for own in lock.seen.values() if own.label}
    every = [*labels.values(), *(own.history.assignment for own in lock.places.values())]
    names = lock.header.dimensions.names
    names += sorted({name for own in every for name in (own.dimension, *own.votes)} - set(names))
    numbers = {name: number for number, name in enumerate(names)}

    def packed(own: Assignment) -> _Label:
        agree = set(own.votes) <= {own.dimension}
        votes = len(own.votes) if agree else [numbers[vote] for vote in own.votes]
        return numbers[own.dimension], own.confidence, votes, int(own.tie)

    def lines() -> Iterator[object]:
        yield {"benchloom_lock": _NOTE, "names": names} | lock.header.model_dump(mode="json")
        yield _PLACES
        for item, place in sorted(lock.places.items()):
            own = place.history
            named = (item, own.source, own.source_id, own.split, place.since, place.row)
            known = (place.draw_order, own.marks, own.links, packed(own.assignment))
            yield (*named, *known, *filter(None, [place.successor]))
        yield _SEEN
        short = {key: packed(own) for key, own in labels.items()}
        for item in sorted(lock.seen):
            if (seen := lock.seen[item]).label:
                yield item, seen.content, seen.stratum, short[id(seen.label)]
        yield _END

    return (_line(line) + "\n" for line in lines())


def read_header(path: Path) -> Header:
    return _read(path, whole=False).header


def read_lock(path: Path) -> Lock:
    return _read(path, whole=True)


def _read(path: Path, whole: bool) -> Lock:
    @cache
    def label(name: int, confidence: float | None, votes: Any, tie: int) -> Assignment:
        own = [name] * min(votes, 1000) if isinstance(votes, int) else votes
        named = [names[vote] for vote in own]
        return Assignment(dimension=names[name], votes=named, tie=bool(tie), confidence=confidence)

    def unpacked(own: _Label) -> Assignment:
        return label(*own[:2], own[2] if isinstance(own[2], int) else tuple(own[2]), own[3])

    number, part = 1, None
    try:
        with path.open(encoding="utf-8-sig") as file:
            first = json.loads(file.readline(limits.LINE_CHARACTERS))
            if "benchloom_lock" in first and first["format"] > FORMAT:
                raise InputError(f"{path} has lock format {first['format']}. Upgrade Benchloom.")
            names, lock = first["names"], Lock(Header.model_validate(first), {}, {})
            for number, line in enumerate(file if whole else (), 2):  # noqa: B007
                if not line.strip():
                    continue
                if isinstance(row := json.loads(line), str):
                    part = row
                elif part == _PLACES:
                    place = _place(row, unpacked)
                    lock.places[place.history.id] = place
                else:
                    item, content, stratum, voted = _ONE_SEEN.validate_python(row)
                    lock.seen[item] = Seen(content, unpacked(voted), stratum)
        if part == _END or not whole:
            return lock
    except (ValueError, LookupError, TypeError, RecursionError):
        pass
    raise InputError(
        f"{path}, line {number}: this lock is damaged, cut short or not Benchloom's. After a "
        "merge, take either side's whole file. Otherwise restore it, or select anew with --fresh."
    )


def _place(row: Any, unpacked: Callable[[_Label], Assignment]) -> Place:
    known, (successor,) = _PLACE.validate_python(row[:10]), row[10:] or [None]
    item, source, source_id, split, since, digest, order, marks, links, voted = known
    label = dict(unpacked(voted))
    own = ItemHistory(item, source, source_id, split, marks=list(marks), links=links, **label)
    return Place(own, since, digest, order, successor and str(successor))
