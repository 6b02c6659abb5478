"""The Gymnasium environment of every world."""

from collections.abc import Mapping
from random import Random
from typing import Any

import gymnasium
import numpy as np
from gymnasium.error import ResetNeeded
from numpy.typing import NDArray
from pydantic import ValidationError

from ..core.errors import BenchloomError, InputError, first_fault
from ..schemas.simulated.key import Start
from .actions import LONGEST_ACTION
from .catalogue import open_world
from .episode import Episode
from .solving import solve
from .starts import draw_start, open_start, saved_start

Pixels = NDArray[np.uint8]
Observation = Pixels | str
_ASCII = "".join(map(chr, range(32, 127))) + "\n"
_LONGEST_TEXT = 10_000


class Actions(gymnasium.spaces.Text):
    """Any text is an action. A sample is a well-formed one."""

    def __init__(self, episode: Episode) -> None:
        super().__init__(LONGEST_ACTION, min_length=0, charset=_ASCII)
        self.episode = episode

    def sample(self, mask: Any = None, probability: Any = None) -> str:
        return self.episode.random_action(Random(int(self.np_random.integers(2**63)))).text

    def contains(self, x: Any) -> bool:
        return isinstance(x, str)


class Pictures(gymnasium.spaces.Space[Pixels]):
    """RGB pictures of any size."""

    def sample(self, mask: Any = None, probability: Any = None) -> Pixels:
        return self.np_random.integers(256, size=(224, 224, 3), dtype=np.uint8)

    def contains(self, x: Any) -> bool:
        return isinstance(x, np.ndarray) and x.dtype == np.uint8 and x.shape[2:] == (3,)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Pictures)


class WorldEnv(gymnasium.Env[Observation, str]):
    """With `text`, observations are ASCII. Other keywords change the setting's values."""

    metadata = {"render_modes": ["rgb_array", "ansi"], "render_fps": 2}

    def __init__(
        self,
        task: str,
        setting: str,
        render_mode: str | None = None,
        text: bool = False,
        **changes: Any,
    ) -> None:
        self._task, self._setting, self._as_text = task, setting, text
        self._world = open_world(task, setting, changes)
        if (text or render_mode == "ansi") and not self._world.has_text:
            raise InputError(f"{task} has no text form.")
        modes = ["rgb_array", *(["ansi"] if self._world.has_text else [])]
        self.metadata = {"render_modes": modes, "render_fps": 2}
        self.render_mode = render_mode
        self._episode = Episode(self._world, draw_start(self._world, 0))
        self._actions = self.action_space = Actions(self._episode)
        self._named, self._seed = setting, 0
        self.observation_space = self._observations()

    def _observations(self) -> gymnasium.spaces.Space[Any]:
        if self._as_text:
            return gymnasium.spaces.Text(_LONGEST_TEXT, charset=_ASCII)
        if not self._world.fixed_size:
            return Pictures()
        return gymnasium.spaces.Box(0, 255, np.shape(self._observe(False)), np.uint8)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        """`options={"state": ...}` takes what `export_state` gave."""
        super().reset(seed=seed)
        self._seed = int(self.np_random.integers(2**63)) if seed is None else seed
        if (saved := (options or {}).get("state")) is None:
            self._episode = Episode(self._world, draw_start(self._world, self._seed))
            self._named = self._setting
        else:
            start = self._read(saved)
            self._episode, self._named = Episode(*open_start(start)), start.setting
        self._actions.episode = self._episode
        return self._observe(self._as_text), self._info() | {"instruction": self.instruction()}

    def _read(self, saved: Mapping[str, Any]) -> Start:
        try:
            start = Start.model_validate(saved)
        except ValidationError as error:
            raise InputError(f"not a saved state: {first_fault(error)}") from None
        if start.task != self._task:
            raise InputError(f"this is {self._task}, and the state is one of {start.task}.")
        return start

    def step(self, action: str) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        episode = self._episode
        if episode.over:
            raise ResetNeeded("The episode is over. Call reset.")
        step = episode.step(action)
        info = self._info() | {"feedback": step.feedback, "outcome": step.outcome}
        truncated = episode.over and not episode.stopped
        return self._observe(self._as_text), episode.reward, episode.stopped, truncated, info

    def _info(self) -> dict[str, Any]:
        episode = self._episode
        truth = {"solved": episode.world.solved(episode.state), "state": episode.state}
        return {"steps_left": episode.limit - episode.used, "truth": truth}

    def _observe(self, as_text: bool) -> Observation:
        world, state = self._episode.world, self._episode.state
        return world.text(state) if as_text else np.array(world.render(state))

    def render(self) -> Any:
        return self._observe(self.render_mode == "ansi") if self.render_mode else None

    def instruction(self) -> str:
        return self._episode.world.instruction(self._episode.start, self._as_text)

    def export_state(self) -> dict[str, Any]:
        """The present state as JSON values, with any pictures that it needs."""
        episode = self._episode
        return saved_start(self._task, self._named, episode.world, episode.state).model_dump()

    def solve(self, strategy: str | None = None, length: int | None = None) -> list[str]:
        """Actions that win from here, ending in stop, and padded to about `length`."""
        episode = self._episode
        actions = solve(episode.world, episode.state, Random(self._seed), strategy, length)
        if actions is None:
            raise BenchloomError("this strategy does not win from here within the step limit.")
        return [action.text for action in actions]
