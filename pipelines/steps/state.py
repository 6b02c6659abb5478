"""What passes from step to step once the items are embedded."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar, cast

from ...schemas.dimensions import Assignment, DimensionSet
from ...schemas.item import Fate, Item
from ...stages.dimensions.questions import bare_questions
from ...stages.release.contents import Contents
from ...stages.selection.select import Selection
from ...stages.versions.carried_over import CarriedOver
from ..runtime.cache import CacheEntry, Output
from ..runtime.context import Context
from . import outputs, versions
from .embed import Embedded
from .ingest import Ingested
from .item_files import forget_pool

T = TypeVar("T")
_UNSET = CacheEntry(Path("unset"), "")


@dataclass
class _Loaded:
    """Steps that follow each other in one process read the pool once. It is never sent on."""

    items: list[Item] | None = None
    questions: dict[str, str] | None = None
    contents: Contents | None = None
    outputs: dict[tuple[str, CacheEntry], Any] = field(default_factory=dict)

    def __reduce__(self) -> tuple[type["_Loaded"], tuple[()]]:
        return _Loaded, ()


@dataclass(frozen=True)
class Build:
    """References to what the stages so far have decided."""

    embedded: Embedded
    # Each is set by its step.
    deduplicated: CacheEntry = _UNSET
    defined: CacheEntry = _UNSET
    guessed: CacheEntry = _UNSET
    voted: CacheEntry = _UNSET
    selected: CacheEntry = _UNSET
    split: CacheEntry = _UNSET
    validated: CacheEntry = _UNSET
    audited: CacheEntry = _UNSET
    # What generators add once the splits are known.
    added: tuple[CacheEntry, ...] = ()
    _loaded: _Loaded = field(default_factory=_Loaded, repr=False, compare=False)

    @property
    def ingested(self) -> Ingested:
        return self.embedded.plan.ingested

    @property
    def labelled_key(self) -> list[str]:
        return [entry.digest for entry in (self.deduplicated, self.defined, self.voted)]

    @property
    def split_key(self) -> list[str]:
        return [*self.labelled_key, self.selected.digest, self.split.digest]

    def items(self) -> list[Item]:
        """Later steps get the same objects, so none may change them."""
        if self._loaded.items is None:
            self._loaded.items = self.ingested.items()
        return self._loaded.items

    def _once(self, output: Output[T], entry: CacheEntry) -> T:
        if (key := (output.name, entry)) not in self._loaded.outputs:
            self._loaded.outputs[key] = output.load(entry)
        return cast(T, self._loaded.outputs[key])

    def groups(self) -> dict[str, str]:
        return self._once(outputs.GROUPS, self.deduplicated)

    def selection(self) -> Selection:
        return self._once(outputs.SELECTION, self.selected)

    def usable(self) -> list[Item]:
        return [item for item in self.items() if item.fate is None]

    def reviewed_out(self) -> list[Item]:
        return [item for item in self.items() if item.is_reviewed_out]

    def questions(self) -> dict[str, str]:
        if self._loaded.questions is None:
            self._loaded.questions = bare_questions(self.usable())
        return self._loaded.questions

    def pool(self) -> list[Item]:
        found = outputs.DROPPED.load(self.deduplicated)
        dropped = found.duplicates.keys() | found.left_out.keys()
        return [item for item in self.usable() if item.id not in dropped]

    def carried_over(self, context: Context) -> CarriedOver:
        return versions.carried_over(context, self.ingested)

    def due(self, context: Context) -> list[Item]:
        """The part of the pool that is yet to be voted on."""
        return self.carried_over(context).due(self.pool())

    def dimensions(self) -> DimensionSet:
        return outputs.DIMENSIONS.load(self.defined)

    def assignments(self) -> dict[str, Assignment]:
        """Items with equal votes share one object."""
        stored = self._once(outputs.VOTES, self.voted)
        distinct = list(map(Assignment.model_validate_json, stored.distinct))
        return {item: distinct[number] for item, number in stored.numbers.items()}

    def contents(self) -> Contents:
        if self._loaded.contents is None:
            # They are about to get their fates, so `usable` would have to load its own.
            items, self._loaded.items = self._loaded.items, None
            items = items or self.ingested.items()
            forget_pool()
            self._loaded.contents = self._with_fates(items)
        return self._loaded.contents

    def _with_fates(self, items: list[Item]) -> Contents:
        dropped, voting = outputs.DROPPED.load(self.deduplicated), outputs.VOTING.load(self.voted)
        duplicates, left_out, failures = dropped.duplicates, dropped.left_out, voting.failures
        selection = self.selection()
        for item in items:
            # A duplicate has no twin in the pool if that got no label, and shares its fate.
            voted = duplicates[item.id][0] if item.id in duplicates else item.id
            if item.id in left_out:
                item.drop(Fate.REJECTED, *left_out[item.id])
            elif voted in failures:
                reason, item.reply = failures[voted]
                code, _, detail = reason.partition(": ")
                detail += "" if voted == item.id else f" (for its duplicate, {voted})"
                item.drop(Fate.REJECTED, code, f"{item.origin}: {detail}")
            elif item.id in duplicates:
                item.twin, code, detail = duplicates[item.id]
                item.drop(Fate.DUPLICATE, code, detail)
            elif item.is_reviewed_out:
                item.twin = selection.successors.get(item.id)
            elif item.id in selection.weights:
                item.fate, item.reason = Fate.KEPT.value, selection.reasons.get(item.id)
            elif item.id in selection.reasons:
                item.fate, item.reason = Fate.NOT_SELECTED.value, selection.reasons[item.id]
        groups, splits = self.groups(), outputs.SPLITS.load(self.split)
        dimensions = self.dimensions()
        dimensions.agreement = voting.agreement or dimensions.agreement
        drawn = (selection.weights, splits, selection.draw_order, selection.strata)
        fidelity = outputs.FIDELITY.load_or(self.selected, {})
        return Contents(items, dimensions, self.assignments(), groups, *drawn, fidelity)
