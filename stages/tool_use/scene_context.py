"""What the steps that make a scene work with."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

from ...models.pinning import PinnedModel
from ...schemas.tool_use.recipe import Tools
from ..sources.media import BlobStore
from .bank import Bank, Tool
from .role_models import SceneModels
from .tool_pictures import ToolPictures

# Given a stage, a key and a function, returns that function's JSON value, computed or stored.
Remember = Callable[[str, object, Callable[[], dict[str, Any]]], dict[str, Any]]


@dataclass(frozen=True)
class SceneContext:
    settings: Tools
    seed: int
    models: SceneModels
    bank: Bank
    # None where a model draws, which needs no pictures of tools.
    tool_pictures: ToolPictures | None
    detector: PinnedModel | None
    blobs: BlobStore
    remember: Remember
    # Announces so many pieces of a stage's work.
    plan: Callable[[str, int], None]

    def can_show(self, name: str) -> bool:
        return self.tool_pictures is None or bool(self.tool_pictures.of(self.bank.names_of(name)))

    def showable(self, tools: Iterable[Tool]) -> list[Tool]:
        return [tool for tool in tools if self.can_show(tool.name)]
