"""An item whose answer cannot be settled until the rest of its column has been read."""

from dataclasses import dataclass, field

from ...core.errors import RowError
from ...schemas.item import Fate, Item


@dataclass(slots=True)
class Draft:
    item: Item
    file: str
    written_answer: str | None = None
    # The source's own names for the options.
    labels: list[str] = field(default_factory=list)
    # The answer is stored as a number although the options are stored as text.
    typed_apart: bool = False
    # A `label` of 0 or 1 is a verdict; an `answer` of 0 or 1 may be a count.
    answer_is_label: bool = False
    # Stands in for the content of a row that could not be read.
    raw_digest: str | None = None

    def reject(self, error: RowError) -> None:
        self.item.drop(Fate.REJECTED, error.code, f"{self.item.origin}: {error.detail}")
