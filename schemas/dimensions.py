"""The contents of a release's `dimensions.json`."""

from typing import Literal

from pydantic import BaseModel

from .release import FORMAT

# The bucket for items that fit no dimension.
OTHER = "Other"


class Dimension(BaseModel):
    name: str
    definition: str
    examples: list[str] = []


class Finding(BaseModel):
    """One point of the Reviewer's critique."""

    action: Literal["merge", "split", "drop", "uncovered"]
    dimensions: list[str]
    evidence: str
    examples: list[str] = []


class Round(BaseModel):
    """A proposal, how its trial assignment went, and what the Reviewer made of it."""

    number: int
    dimensions: list[Dimension]
    counts: dict[str, int]
    ties: int
    findings: list[Finding]


class DimensionSet(BaseModel):
    format: int = FORMAT
    method: str
    dimensions: list[Dimension]
    # The name of the bucket, unless there is none or a dimension has its name.
    other: str | None = None
    # In the order of the ledger's `votes`.
    voters: list[str] = []
    rounds: list[Round] = []
    stable: bool | None = None


class Assignment(BaseModel):
    dimension: str
    votes: list[str] = []
    tie: bool = False
