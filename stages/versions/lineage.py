"""What a release records of the versions before it."""

from collections import Counter
from dataclasses import dataclass, replace
from functools import cached_property

import pyarrow as pa

from ...schemas.item import reason_code
from ...schemas.release_reader import Entry, entry_of
from ..release.contents import Contents
from ..release.writer import Provenance
from .carried_over import SPLIT_CONFLICT, CarriedOver
from .changes import compare
from .earlier import INDUCING_PROMPTS, Earlier
from .history import HISTORY, history, history_table

_INDUCING_ROLES = ("proposer", "assigner", "reviewer")
# How far a split may lie from its share before that is worth a word.
_SHARE_TOLERANCE = 0.1


@dataclass(frozen=True)
class Lineage:
    earlier: Earlier
    carried_over: CarriedOver
    contents: Contents

    @cached_property
    def _rows(self) -> dict[str, Entry]:
        own = self.contents
        return {
            i.id: entry_of(
                i, i.content_hash, own.dimension_of(i), own.groups[i.id], own.split_of(i)
            )
            for i in own.kept
        }

    def tables(self) -> dict[str, pa.Table]:
        histories = dict(self.earlier.histories)
        for item, row in self._rows.items():
            before = histories.pop(self.carried_over.forebears.get(item, item), None)
            histories[item] = history(row, self.contents.assignments[item], before)
        return {HISTORY: history_table(histories)}

    def credited(self, provenance: Provenance, voted: int, approximate: bool) -> Provenance:
        """With the lineage, and the models and prompts whose work was taken over."""
        old, dimensions = self.earlier.manifest, self.contents.dimensions
        ledger = {entry["id"]: entry for entry in self.contents.ledger.to_pylist()}
        changes = compare(self.earlier.rows, self._rows, self.earlier.ledger, ledger)
        lineage = {
            "name": old.name,
            "manifest": self.earlier.manifest_hash,
            "counts": changes.counts,
            "voted": voted,
            "approximate": approximate,
        }
        roles = [*_INDUCING_ROLES] if dimensions.rounds else []
        prompts = [*INDUCING_PROMPTS] if dimensions.rounds else []
        if dimensions.voters and not voted:
            roles += [role for role in old.models if role.startswith("voter")]
            prompts += ["vote", "repair"]
        return replace(
            provenance,
            extends=lineage,
            models=provenance.models | {r: old.models[r] for r in roles if r in old.models},
            prompts=provenance.prompts | {p: old.prompts[p] for p in prompts if p in old.prompts},
            warnings=[*self.carried_over.notes, *provenance.warnings, *self._notes(provenance)],
        )

    def _notes(self, provenance: Provenance) -> list[str]:
        notes, items = [], self.contents.items
        if count := sum(reason_code(item.reason or "") == SPLIT_CONFLICT for item in items):
            notes.append(f"{count:,} items were left out to keep the splits apart; see the ledger")
        sizes = Counter(row.split for row in self._rows.values())
        for split, share in provenance.recipe.splits.items():
            if sizes[split] - share * sizes.total() > max(1, _SHARE_TOLERANCE * sizes.total()):
                notes.append(
                    f"split '{split}' has {sizes[split] / sizes.total():.0%} of the items, not "
                    f"{share:.0%}, because no group is divided or changes its split"
                )
        return notes
