"""What a file of capabilities may say."""

from typing import Annotated, Literal

from .section import Keyword, Listed, Section, Text

# In `dimensions.catalogue`, the one that comes with Benchloom.
STANDARD = "standard"

Texts = Annotated[list[Text], Listed]
Shown = Annotated[Literal["image", "video", "none"], Keyword]
Answered = Annotated[Literal["number", "points"], Keyword]


class Group(Section):
    # It may be left out where a later file adds to an entry.
    definition: Text | None = None
    # Other names by which `dimensions.given` can mean it.
    aliases: Texts = []


class Capability(Group):
    group: Text | None = None
    examples: Texts = []
    # What its items usually show, and the kinds of answer that speak for it.
    media: Annotated[list[Shown], Listed] = []
    answers: Annotated[list[Answered], Listed] = []


class CatalogueFile(Section):
    groups: dict[Text, Group] = {}
    capabilities: dict[Text, Capability] = {}
    # For each `<name>` in an example, the words that can stand there.
    fillers: dict[Text, Texts] = {}
