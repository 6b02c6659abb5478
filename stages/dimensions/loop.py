"""The Proposer, Reviewer and Assigner loop. It knows the roles, not who works them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from ...schemas.dimensions import Dimension, Finding, Round


@dataclass(frozen=True)
class Trial:
    """Items per dimension, with those that fit nowhere under OTHER."""

    counts: dict[str, int]
    ties: int


class Proposer(Protocol):
    def propose(self, memory: Sequence[Round]) -> list[Dimension]: ...


class Assigner(Protocol):
    def try_out(self, dimensions: Sequence[Dimension]) -> Trial: ...


class Reviewer(Protocol):
    def review(
        self, dimensions: Sequence[Dimension], trial: Trial, memory: Sequence[Round]
    ) -> list[Finding]: ...


def induce(proposer: Proposer, assigner: Assigner, reviewer: Reviewer, rounds: int) -> list[Round]:
    """Every round, until one is stable or the rounds run out."""
    memory: list[Round] = []
    for number in range(1, rounds + 1):
        dimensions = proposer.propose(memory)
        trial = assigner.try_out(dimensions)
        findings = reviewer.review(dimensions, trial, memory)
        memory.append(
            Round(
                number=number,
                dimensions=dimensions,
                counts=trial.counts,
                ties=trial.ties,
                findings=findings,
            )
        )
        if is_stable(memory[-1]):
            break
    return memory


def is_stable(round_: Round) -> bool:
    """Nothing is asked to change; items that fit nowhere are reported, not acted on."""
    return all(finding.action == "uncovered" for finding in round_.findings)
