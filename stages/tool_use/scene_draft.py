"""A scene on its way through the gates, with everything that each gate found."""

import random
from collections.abc import Sequence
from typing import Literal

from pydantic import BaseModel

from ...core.hashing import derived_seed, digest
from ...schemas.item import Fate, Item, Medium
from ...schemas.tool_use.key import SceneKey, scene_name
from ...schemas.tool_use.names import tool_key
from ...schemas.tool_use.recipe import SCENES
from ..sources.media import BlobStore
from ..sources.values import as_json
from .bank import Bank

Likeness = Literal["look", "function", "trade"]
Gate = Literal["query", "QC-I", "QC-II", "render", "QC-III"]
# `corrected`: the gate mended the scene itself, and passed it.
Verdict = Literal["passed", "corrected", "failed", "doubtful"]

_DETAIL_CHARACTERS = 600


class Check(BaseModel):
    gate: Gate
    verdict: Verdict
    code: str | None = None
    detail: str | None = None
    # What the gate looked at: a text, or a picture's hash.
    text: str | None = None
    picture: str | None = None


class SceneDraft(BaseModel):
    set_id: str
    slot: int
    round: int
    # The number of targets as drafted, which is the quota that the scene counts towards.
    size: int
    trade: str
    task: str
    key: SceneKey
    # Whether the query came from a file of procedures, and so cannot be written again.
    given: bool = False
    instruction: str = ""
    setting: str = ""
    likeness: dict[str, Likeness] = {}
    description: str = ""
    picture: str | None = None
    # The files that a collage was made of.
    parts: list[str] = []
    checks: list[Check] = []
    # For each look at a picture: whether a tool that is not in it was reported as seen.
    decoys: list[bool] = []

    @property
    def source_id(self) -> str:
        return scene_name(self.set_id, self.slot)

    @property
    def id(self) -> str:
        return f"{SCENES}-{digest(SCENES, self.source_id)[:16]}"

    @property
    def failure(self) -> Check | None:
        return self.checks[-1] if self.checks and self.checks[-1].verdict == "failed" else None

    @property
    def doubt(self) -> Check | None:
        return self.checks[-1] if self.checks and self.checks[-1].verdict == "doubtful" else None

    @property
    def passed(self) -> bool:
        return self.picture is not None and not (self.failure or self.doubt)

    def chance(self, seed: int, *use: object) -> random.Random:
        return random.Random(derived_seed(seed, self.source_id, *use))

    def shuffled_tools(self, seed: int, decoy: str | None = None) -> list[str]:
        """In an order that says nothing of which are the targets."""
        names = [*self.key.tools, *filter(None, [decoy])]
        return sorted(names, key=lambda name: digest(seed, self.source_id, name))

    def note(
        self, gate: Gate, verdict: Verdict, code: str | None = None, detail: str | None = None
    ) -> None:
        check = Check(gate=gate, verdict=verdict, code=code)
        if verdict != "passed":
            check.detail = detail and " ".join(detail.split())[:_DETAIL_CHARACTERS]
            check.text = self.description if gate == "QC-II" else self.instruction
            check.picture = self.picture
        self.checks.append(check)

    def item(self, bank: Bank, blobs: BlobStore, licence: str | None) -> Item:
        key = self.key.model_copy(update={"aliases": _aliases(self.key.tools, bank)})
        meta = self.model_dump(include={"task", "setting", "description", "likeness", "parts"})
        item = Item(
            source=SCENES,
            origin=f"round {self.round}, {self.task[:60]}, scenario {self.slot + 1}",
            id=self.id,
            source_id=self.source_id,
            question=self.instruction,
            answer=key.answer,
            answer_type="tools",
            scoring=key.scoring,
            category=self.trade,
            group_keys=[self.set_id],
            license=licence,
            meta=as_json(meta | {"category": self.trade}),
        )
        if self.picture:
            item.media = [picture_medium(self.picture, blobs)]
        if failure := self.failure:
            item.drop(Fate.REJECTED, str(failure.code), f"{failure.gate}: {failure.detail}")
        elif doubt := self.doubt:
            item.doubt = f"{doubt.gate}: {doubt.detail}"
        return item


def picture_medium(hash_: str, blobs: BlobStore) -> Medium:
    return Medium("image", None, hash_, str(blobs.path(hash_)), hash_)


def consecutive(steps: Sequence[int], ordered: bool) -> tuple[list[int], bool]:
    """Steps from 1 with no gap. A set is ordered only if some tool must come before another."""
    ranks = {step: rank for rank, step in enumerate(sorted(set(steps)), 1)}
    ordered = ordered and len(ranks) > 1
    return [ranks[step] if ordered else 1 for step in steps], ordered


def _aliases(tools: Sequence[str], bank: Bank) -> dict[str, str]:
    """Synonyms, and `drill` for the cordless drill, wherever no other tool could be meant."""
    aliases = {}
    for tool in tools:
        rivals = [
            tool_key(name) for other in tools if other != tool for name in bank.names_of(other)
        ]
        names = [name for name in bank.names_of(tool) if bank.find(name) is bank.find(tool)]
        if not any(tool_key(tool.split()[-1]) in rival for rival in rivals):
            names.append(tool.split()[-1])
        for name in names:
            if tool_key(name) not in ("", tool_key(tool), *rivals):
                aliases[name.lower()] = tool
    return aliases
