"""The contents of a release's `dimensions.json`."""

from collections.abc import Iterable, Mapping
from typing import Literal

from pydantic import BaseModel

from ..core.hashing import digest
from .recipe import Given
from .release import FORMAT

# The bucket for items that fit no dimension.
OTHER = "Other"


class Dimension(BaseModel):
    name: str
    definition: str
    examples: list[str] = []
    # The dimensions of the round before whose items it takes over.
    replaces: list[str] = []
    # The entries of the catalogue whose examples taught the key-less voters what it is.
    capabilities: list[str] = []


Action = Literal["merge", "split", "rename", "redefine", "add", "drop"]


class Change(BaseModel):
    """What became of dimensions between one round and the next."""

    action: Action
    before: list[str]
    after: list[str]


class Finding(BaseModel):
    """One point of the Reviewer's critique."""

    action: Action | Literal["uncovered"]
    dimensions: list[str]
    evidence: str
    examples: list[str] = []


class Round(BaseModel):
    """A proposal, how its trial assignment went, and what the Reviewer made of it."""

    number: int
    dimensions: list[Dimension]
    changes: list[Change] = []
    counts: dict[str, int]
    ties: int
    findings: list[Finding]


class Precision(BaseModel):
    """Of the checked items that voters gave a dimension, those that belong there."""

    right: int
    checked: int
    # Wilson's 95% interval.
    low: float
    high: float

    def __str__(self) -> str:
        share = self.right / self.checked
        return (
            f"{share:.0%} ({self.low:.0%} to {self.high:.0%}; {self.right:,} of {self.checked:,})"
        )


class LabelAgreement(BaseModel):
    """The voters' labels against labels that no voter saw."""

    # None for a sample that was labelled blind in review.
    column: str | None
    labelled: int
    nmi: float
    # The items whose label names a dimension, and the figures over those.
    compared: int
    accuracy: float | None
    kappa: float | None
    precision: dict[str, Precision] = {}


class Agreement(BaseModel):
    items: int
    votes: int
    unanimous: int
    ties: int
    # Items that no listed voter was asked about: clear ones, or those of a generator.
    unasked: int = 0
    # Over the first `fleiss_voters`, whom every item has, so that stopping early does not bias it.
    fleiss_kappa: float | None
    fleiss_voters: int
    labels: LabelAgreement | None = None
    sample: LabelAgreement | None = None

    @property
    def check(self) -> LabelAgreement | None:
        """What says how often the labels are right, if anything does."""
        return next((own for own in (self.sample, self.labels) if own and own.precision), None)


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
    agreement: Agreement | None = None

    @property
    def names(self) -> list[str]:
        """With the bucket's."""
        return [*(dimension.name for dimension in self.dimensions), *filter(None, [self.other])]

    @property
    def token(self) -> str:
        """Stands for the list that a person chose from."""
        return digest(sorted(self.names))[:16]


def own_other(names: Iterable[str]) -> str | None:
    """The dimension that has the bucket's name, in whatever case."""
    return next((name for name in names if name.casefold() == OTHER.casefold()), None)


def given_set(given: Mapping[str, Given] | None, voters: list[str]) -> DimensionSet:
    return DimensionSet(
        method="given",
        dimensions=[Dimension(name=name, **dict(own)) for name, own in (given or {}).items()],
        other=None if own_other(given or ()) else OTHER,
        voters=voters,
    )


def carried_set(old: DimensionSet, given: Mapping[str, Given] | None) -> DimensionSet:
    """The set of a next version: the recipe's definitions or, in place of an induction, the old."""
    if given:
        new = given_set(given, old.voters)
        matched = {own.name: own.capabilities for own in old.dimensions}
        for dimension in new.dimensions:
            dimension.capabilities = matched.get(dimension.name, [])
        return new
    other = old.other or (None if own_other(old.names) else OTHER)
    method = "given" if old.method == "column" else old.method
    return old.model_copy(update={"agreement": None, "other": other, "method": method})


class Assignment(BaseModel):
    dimension: str
    votes: list[str] = []
    tie: bool = False
    # The chance that the dimension is right. None for a source's own category.
    confidence: float | None = None
