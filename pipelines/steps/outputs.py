"""What the steps hand on to each other."""

from dataclasses import dataclass, field
from typing import Any

from ...schemas.audit import Audit
from ...schemas.dimensions import Agreement, DimensionSet
from ...stages.rules.fields import Derived
from ...stages.rules.filters import Ruling
from ...stages.selection.select import Selection
from ..runtime.cache import Output


@dataclass(frozen=True)
class Read:
    inputs: dict[str, str]
    notes: list[str]
    items: int
    shards: int
    # The hash of the embeddings that the items brought.
    embeddings: str | None


@dataclass(frozen=True)
class Checks:
    # The items that a decision was applied to, and the hashes of all media.
    decided: list[str]
    media: list[str]
    # As in `Read`.
    embeddings: str | None


@dataclass(frozen=True)
class Generated:
    """What a step adds to the manifest and the report."""

    figures: dict[str, Any] = field(default_factory=dict)
    examples: list[dict[str, Any]] = field(default_factory=list)
    models: dict[str, dict[str, str]] = field(default_factory=dict)
    prompts: dict[str, str] = field(default_factory=dict)
    inputs: dict[str, dict[str, str]] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Dropped:
    # By item: its twin, and the code and detail of the reason.
    duplicates: dict[str, tuple[str, str, str]]
    # By item, the code and detail of why it is rejected here.
    left_out: dict[str, tuple[str, str]]


@dataclass(frozen=True)
class Votes:
    # Each distinct assignment as JSON, and by item the number of its own.
    distinct: list[str]
    numbers: dict[str, int]


@dataclass(frozen=True)
class Voting:
    # By item, the reason and the raw reply.
    failures: dict[str, tuple[str, str]]
    agreement: Agreement | None
    voted: int
    notes: list[str]


READ = Output[Read]("read", Read)
BLOBS = Output[list[str]]("blobs", list[str])
CHECKS = Output[Checks]("checks", Checks)
# By location, each named file's hash: None if it is absent, and empty if it may not be read.
MEDIA_FILES = Output[dict[str, str | None]]("media_files", dict[str, str | None])
THUMBNAILS = Output[dict[str, str]]("thumbnails", dict[str, str])
FLAGGED = Output[dict[str, tuple[str, str]]]("flagged", dict[str, tuple[str, str]])
RULING = Output[Ruling]("ruling", Ruling)
DERIVED = Output[Derived]("derived", Derived)
# By item, the name that pins it.
PINNED = Output[dict[str, str]]("pinned", dict[str, str])
GENERATED = Output[Generated]("generated", Generated)
DROPPED = Output[Dropped]("dropped", Dropped)
# By item its group, and by group the split that it has to stay in or goes to.
GROUPS = Output[dict[str, str]]("groups", dict[str, str])
FIXED_SPLITS = Output[dict[str, str]]("fixed", dict[str, str])
SPLITS = Output[dict[str, str]]("splits", dict[str, str])
DIMENSIONS = Output[DimensionSet]("dimensions", DimensionSet)
# By item, the discovered dimension that it stands as an example of.
MEMBERS = Output[dict[str, str]]("members", dict[str, str])
# By item: the key-less voters' dimension, their confidence, and their chance for each dimension.
_Guesses = dict[str, tuple[str, float, list[float]]]
GUESSES = Output[_Guesses]("guesses", _Guesses)
VOTES = Output[Votes]("votes", Votes)
VOTING = Output[Voting]("voting", Voting)
SELECTION = Output[Selection]("selection", Selection)
FIDELITY = Output[dict[str, Any]]("fidelity", dict[str, Any])
VALIDATION = Output[dict[str, Any]]("validation", dict[str, Any])
AUDIT = Output[Audit]("audit", Audit)
