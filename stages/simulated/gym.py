"""The gym's test episodes, and the demonstrations that share no start or asset with them."""

from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from random import Random
from typing import Any

from pydantic import BaseModel

from ...core.errors import BenchloomError, InputError, suggestion
from ...core.hashing import world_seed
from ...core.media.pictures import scaled_jpeg
from ...core.storage.store import pull
from ...evaluator.simulated.turns import GYM_SIDE, reply_text, turn_prompt
from ...schemas.item import Item
from ...schemas.simulated.key import Demonstration, Start, WorldKey, setting_name
from ...schemas.simulated.recipe import ASSET_KINDS, GYM, Gym
from ...worlds.catalogue import open_world
from ...worlds.episode import Episode, replay
from ...worlds.solving import solve
from ...worlds.starts import draw_start, open_start, saved_start, state_hash
from ...worlds.world import AnyWorld
from ..formats.files import absolute
from ..sources.media import BlobStore
from .items import stored_frame, world_item

# After this many draws in a row with nothing to keep, a setting counts as used up.
_PATIENCE = 200


class Solved(BaseModel):
    """A demonstration that is yet to be replayed and rendered."""

    start: Start
    state_hash: str
    strategy: str
    actions: list[str]
    asset: str | None
    license: str | None


@dataclass
class Drawing:
    """The draws of one setting, for tests or for demonstrations, and what became of them."""

    settings: Gym
    base: Path
    seed: int
    task: str
    setting: str
    for_tests: bool
    counts: Counter[str] = field(default_factory=Counter)

    def __post_init__(self) -> None:
        changes: dict[str, Any] = {}
        for own in self.settings.for_setting(self.settings.settings, self.task, self.setting):
            changes |= own
        self.world = open_world(self.task, self.setting, changes | self._assets())
        self._misses = 0

    def _assets(self) -> dict[str, Any]:
        kind = ASSET_KINDS.get(self.task)
        if not (assets := kind and self.settings.assets.get(kind)):
            return {}
        edge = self.settings.test_share
        paths = {name: str(absolute(self.base, path)) for name, path in assets.paths.items()}
        # A COCO file's photographs lie beside it by default.
        if "media_root" not in paths and Path(paths.get("assets", "")).is_file():
            pull(Path(paths["assets"]).parent)
        if self.task != "referring_dot_pointing":
            paths.pop("phrases", None)
        return paths | {
            "license": assets.license,
            # The same with and without demonstrations, so that adding them changes no test.
            "share": (0, edge) if self.for_tests else (edge, 1),
        }

    def _starts(self, wanted: int) -> Iterator[tuple[int, Any, str]]:
        for number in count():
            if self.counts["kept"] >= wanted or self._misses >= _PATIENCE:
                return
            seed = world_seed(self.seed, self.task, self.setting, self.for_tests, number)
            state = draw_start(self.world, seed)
            yield seed, state, state_hash(self.task, self.world, state)

    def _count(self, fate: str) -> None:
        self.counts.update(["drawn", fate])
        self._misses = 0 if fate == "kept" else self._misses + 1

    def _credit(self, state: Any) -> tuple[str | None, str | None]:
        """The asset's id and the licence, which for a user's file is never assumed."""
        if (asset := self.world.asset(state)) is None:
            return None, self.settings.license
        return asset.id, asset.license if asset.name else self.settings.license

    def test_items(self, taken: set[str], blobs: BlobStore) -> Iterator[Item]:
        """Adds each start's hash to `taken`."""
        for seed, state, hash_ in self._starts(self.settings.episodes):
            self._count("repeated" if hash_ in taken else "kept")
            if hash_ not in taken:
                taken.add(hash_)
                yield self._item(seed, state, hash_, blobs)

    def _item(self, seed: int, state: Any, hash_: str, blobs: BlobStore) -> Item:
        world, (asset, licence) = self.world, self._credit(state)
        start = saved_start(self.task, self.setting, world, state)
        actions = [action.text for action in solve(world, state, Random(seed)) or ()]
        _replayed(start, actions)
        key = WorldKey(
            task=self.task,
            setting=self.setting,
            state_hash=hash_,
            asset=asset,
            start=start,
            fewest=world.fewest(state),
        )
        item = world_item(GYM, key, seed, stored_frame(world.render(state), blobs))
        item.question, item.answer = world.instruction(state, False), "\n".join(actions)
        item.answer_type, item.license = "episode", licence
        return item

    def strategies(self) -> list[str]:
        named = self.settings.for_setting(self.settings.strategies, self.task, self.setting)
        chosen: list[str] = named[-1] if named else list(self.world.strategies)
        for name in (name for name in chosen if name not in self.world.strategies):
            raise InputError(
                f"gym.strategies: {self.task} has no strategy '{name}'. "
                f"{suggestion(name, self.world.strategies)}"
            )
        return chosen

    def demonstrations(self, held_out: Collection[str]) -> Iterator[Solved]:
        """`held_out` has the hashes of the starts and assets of every task's tests."""
        seen, strategies = set(), self.strategies()
        for seed, state, hash_ in self._starts(self.settings.demonstrations):
            asset, licence = self._credit(state)
            strategy = strategies[self.counts["kept"] % len(strategies)]
            if hash_ in held_out or asset in held_out:
                self._count("in_test")
            elif hash_ in seen:
                self._count("repeated")
            elif actions := solve(self.world, state, Random(seed), strategy, self.settings.length):
                seen.add(hash_)
                self._count("kept")
                yield Solved(
                    start=saved_start(self.task, self.setting, self.world, state),
                    state_hash=hash_,
                    strategy=strategy,
                    actions=[action.text for action in actions],
                    asset=asset,
                    license=licence,
                )
            else:
                self._count("not_won")


def _replayed(start: Start, actions: list[str]) -> Episode:
    """From the start as it is stored, which is what the evaluator will open."""
    episode = replay(*open_start(start), actions)
    if not episode.reward or len(episode.steps) != len(actions):
        raise BenchloomError(
            f"a solved start of {setting_name(start.task, start.setting)} does not win when it is "
            "replayed. This is a fault in Benchloom; leave the task out, and report it."
        )
    return episode


def demonstration(solved: Solved, text: bool) -> Demonstration:
    """Each turn is as the evaluator would show it."""
    start, episode = solved.start, _replayed(solved.start, solved.actions)
    world: AnyWorld = episode.world
    as_text = text and world.has_text
    seen = [episode.start, *(step.state for step in episode.steps[:-1])]
    feedback: list[str | None] = [step.feedback for step in episode.steps]
    prompts = [
        (f"{world.text(state)}\n\n" if as_text else "")
        + turn_prompt(world, episode.start, step, last, as_text)
        for step, (state, last) in enumerate(zip(seen, [None, *feedback], strict=False))
    ]
    return Demonstration(
        id=f"{start.task}-{solved.state_hash[:16]}",
        origin=GYM,
        task=start.task,
        setting=start.setting,
        start=start.model_dump_json(),
        prompts=prompts,
        images=[] if as_text else [scaled_jpeg(world.render(s), GYM_SIDE) for s in seen],
        replies=list(map(reply_text, solved.actions)),
        feedback=feedback,
        **solved.model_dump(exclude={"start"}),
    )
