"""The Proposer, Reviewer and Assigner loop. It knows the roles, not who works them."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Protocol

from ...schemas.dimensions import OTHER, Change, Dimension, DimensionSet, Finding, Round


@dataclass(frozen=True)
class Trial:
    """Items per dimension, with those that fit nowhere under OTHER."""

    counts: dict[str, int]
    ties: int
    examples: dict[str, list[str]] = field(default_factory=dict)
    # Two dimensions, and how many items got both as labels.
    confusions: list[tuple[str, str, int]] = field(default_factory=list)


class Proposer(Protocol):
    def propose(self, memory: Sequence[Round]) -> list[Dimension]: ...


class Assigner(Protocol):
    def try_out(self, dimensions: Sequence[Dimension]) -> Trial: ...


class Reviewer(Protocol):
    def review(
        self, dimensions: Sequence[Dimension], trial: Trial, memory: Sequence[Round]
    ) -> list[Finding]: ...


def induce(proposer: Proposer, assigner: Assigner, reviewer: Reviewer, rounds: int) -> DimensionSet:
    """Until the Reviewer asks for no change, the Proposer makes none, or the rounds run out."""
    memory: list[Round] = []
    stable = False
    while not stable and len(memory) < rounds:
        dimensions = proposer.propose(memory)
        changes = changes_between(memory[-1].dimensions, dimensions) if memory else []
        if memory and not changes:
            stable = True
            break
        trial = assigner.try_out(dimensions)
        findings = reviewer.review(dimensions, trial, memory)
        memory.append(
            Round(
                number=len(memory) + 1,
                dimensions=dimensions,
                changes=changes,
                counts=trial.counts,
                ties=trial.ties,
                findings=findings,
            )
        )
        # Items that fit nowhere are reported, not acted on.
        stable = all(finding.action == "uncovered" for finding in findings)
    return DimensionSet(
        method="induce", dimensions=memory[-1].dimensions, other=OTHER, rounds=memory, stable=stable
    )


def changes_between(earlier: Sequence[Dimension], later: Sequence[Dimension]) -> list[Change]:
    """A dimension descends from those that it `replaces`, and from its namesake."""
    definitions = {dimension.name: dimension.definition for dimension in earlier}
    parents = {
        new.name: [old for old in definitions if old in (new.name, *new.replaces)] for new in later
    }
    heirs = {old: [new for new in parents if old in parents[new]] for old in definitions}
    changes = [
        Change(action="split" if names else "drop", before=[old], after=names)
        for old, names in heirs.items()
        if len(names) != 1
    ]
    for new in later:
        before, after = parents[new.name], [new.name]
        if len(before) != 1:
            changes.append(Change(action="merge" if before else "add", before=before, after=after))
        elif len(heirs[before[0]]) == 1 and before != after:
            changes.append(Change(action="rename", before=before, after=after))
        elif len(heirs[before[0]]) == 1 and definitions[new.name] != new.definition:
            changes.append(Change(action="redefine", before=before, after=after))
    return changes
