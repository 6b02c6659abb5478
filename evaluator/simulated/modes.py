"""The four ways of failing that a replay shows with no judge."""

from collections.abc import Iterator
from functools import cache

from ...worlds.episode import Episode
from .records import Mode

_LONGEST_CYCLE = 3
_RUNNING = 3


def failure_modes(episode: Episode) -> tuple[Mode, ...]:
    """Any number of them. Replies that were no action count as one and the same."""
    trace = _Trace(episode)
    stopped_early = episode.stopped and episode.used < episode.limit
    found: dict[Mode, bool] = {
        "looping": any(trace.distance(end) >= trace.distance(at) for at, end in trace.cycles()),
        "mismanagement": trace.retries_a_refusal(),
        "early_stop": stopped_early and not episode.world.solved(episode.state),
        "ignored_evidence": trace.leaves_the_goal() or trace.moves_away(),
    }
    return tuple(mode for mode, seen in found.items() if seen)


class _Trace:
    """Step `at` leads from state `at` to state `at + 1`."""

    def __init__(self, episode: Episode) -> None:
        self._world, self._steps = episode.world, episode.steps[: -1 if episode.stopped else None]
        self._states = [episode.start, *(step.state for step in self._steps)]
        self._actions = [step.action for step in self._steps]
        # A distance may take a search.
        self._distance = cache(episode.world.distance)

    def distance(self, at: int) -> float:
        return self._distance(self._states[at])

    def cycles(self) -> Iterator[tuple[int, int]]:
        for size in range(1, _LONGEST_CYCLE + 1):
            for at in range(len(self._actions) - size * _RUNNING + 1):
                end = at + size * _RUNNING
                if self._actions[at:end] == self._actions[at : at + size] * _RUNNING:
                    yield at, end

    def retries_a_refusal(self) -> bool:
        """A state decides what is refused, so the second try is refused too."""
        last_tried: dict[tuple[object, ...], int] = {}
        for at, step in enumerate(self._steps):
            if step.outcome == "refused":
                tried = (step.state, step.action)
                if last_tried.get(tried, at) < at - 1:
                    return True
                last_tried[tried] = at
        return False

    def leaves_the_goal(self) -> bool:
        solved = list(map(self._world.solved, self._states))
        return True in solved and not all(solved[solved.index(True) :])

    def moves_away(self) -> bool:
        accepted = [at for at, step in enumerate(self._steps) if step.outcome == "done"]
        return any(
            all(self.distance(at + 1) > self.distance(at) for at in accepted[end - _RUNNING : end])
            for end in range(_RUNNING, len(accepted) + 1)
        )
