"""Names of tools that a scene does not hold, which test a judge and a detector."""

import random
import re
from collections.abc import Iterable

from ...schemas.tool_use.key import SceneKey
from .names import distinct
from .scene_names import SceneNames

_TRIES_FOR_EACH = 10


class AbsentTools:
    def __init__(self, keys: Iterable[SceneKey]) -> None:
        self._tools = sorted(distinct(tool for key in keys for tool in key.tools))

    def to(self, scene: SceneNames, count: int) -> list[str]:
        """Tools of other scenes that share no word with a name in this one; always the same."""
        taken = {word for name in scene.spellings for word in _words(name)}
        tries = min(len(self._tools), count * _TRIES_FOR_EACH)
        drawn = random.Random(ascii(scene.visible)).sample(self._tools, tries)
        return [tool for tool in drawn if taken.isdisjoint(_words(tool))][:count]


def _words(name: str) -> list[str]:
    return re.findall(r"\w+", name)
