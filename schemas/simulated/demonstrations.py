"""A release's table of solved episodes to train on."""

from dataclasses import dataclass, field
from typing import Any

DEMONSTRATIONS = "demonstrations"


@dataclass(frozen=True, kw_only=True)
class Demonstration:
    """The lists have an entry for each step. A demonstration in text has no pictures."""

    id: str
    # `gym`, or the file and line that it was imported from.
    origin: str
    task: str | None
    setting: str | None = None
    strategy: str | None = None
    state_hash: str
    asset: str | None = None
    license: str | None = None
    # As JSON; an imported one has none, and could not be replayed.
    start: str | None = None
    prompts: list[str]
    # What was seen before each action.
    images: list[bytes] = field(default_factory=list)
    actions: list[str]
    replies: list[str]
    feedback: list[str | None]
    # An imported episode's other fields, as JSON.
    meta: str = "{}"

    def row(self) -> dict[str, Any]:
        return vars(self) | {"images": [{"bytes": data, "path": None} for data in self.images]}


def demonstration_schema() -> Any:
    import datasets

    text = datasets.Value("string")
    columns = dict.fromkeys(Demonstration.__dataclass_fields__, text)
    lists = dict.fromkeys(("prompts", "actions", "replies", "feedback"), datasets.List(text))
    pictures = {"images": datasets.List(datasets.Image())}
    return datasets.Features(columns | lists | pictures).arrow_schema
