"""Players that need no model. They mark the floor and the ceiling of a release's scores."""

import json
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from random import Random
from typing import TYPE_CHECKING, Any

from ..core.errors import InputError, RowError, suggestion
from ..schemas.item import LETTERS
from ..schemas.release_reader import Entry
from .agent_tasks.items import is_task
from .pointing import winning_point
from .run import Protocol, Run, row_of
from .simulated.items import asks_reason, needs_world, right_reason
from .tool_use.names import Task

if TYPE_CHECKING:
    from .agent_tasks.running import TaskRunner
    from .views import View

_PREFIX = "baseline:"
_NAMES = [_PREFIX + kind for kind in ("random", "stop", "solver")]
# Raise it whenever a baseline would reply otherwise.
_VERSION = "1"
_REASONS = 4


def is_baseline(name: str) -> bool:
    return name.startswith(_PREFIX)


@dataclass(frozen=True)
class Baseline:
    name: str
    task: Task

    def __post_init__(self) -> None:
        if self.name not in _NAMES:
            raise InputError(f"no baseline is named '{self.name}'. {suggestion(self.name, _NAMES)}")

    @property
    def protocol(self) -> Protocol:
        unused = dict.fromkeys(("revision", "temperature", "effort", "coordinates", "inference"))
        named = {"model": self.name, "identity": self.name, "prompt_version": _VERSION}
        return Protocol.model_validate(
            unused | named | {"prompt": "", "picture_side": 0, "frames": 0}
        )

    def ask(
        self,
        entries: Sequence[Entry],
        run: Run,
        agent: "TaskRunner | None" = None,
        views: Sequence["View"] = (),
    ) -> None:
        """An agent's task takes `agent`, and its view."""
        answers: dict[tuple[str, str], list[str]] = defaultdict(list)
        for entry in entries:
            if entry.item.answer is not None:
                answers[entry.dimension, entry.item.answer_type].append(entry.item.answer)
        tasks = {view.entry.item.id: view for view in views if is_task(view.entry)}
        for entry in entries:
            try:
                reply = self._reply(entry, answers[entry.dimension, entry.item.answer_type])
                if agent and (view := tasks.get(entry.item.id)):
                    reply |= agent.staged(view, reply["response"], self.name.endswith(":solver"))
            except RowError as error:
                reply = {"response": f"{error.code}: {error.detail}", "stop": "not_asked"}
            run.keep(row_of(self.name, entry) | reply)
        run.save()

    def _reply(self, entry: Entry, others: list[str]) -> dict[str, Any]:
        kind, rng = self.name.removeprefix(_PREFIX), Random(f"{self.name} {entry.content_hash}")
        if needs_world(entry):
            from .simulated.baselines import played

            return played(entry, kind, rng)
        if kind == "stop":
            return {"response": "", "stop": "finished"}
        text = self._key(entry) if kind == "solver" else _guess(entry, others, rng)
        units = {"coordinates": "unit"} if entry.item.answer_type == "points" else {}
        return {"response": text, "stop": "finished"} | units

    def _key(self, entry: Entry) -> str:
        item = entry.item
        if item.answer is None:
            raise RowError("answer_hidden", "the solver has no key")
        if entry.scene:
            return (
                ", ".join(entry.scene.tools) if self.task == "recognition" else entry.scene.answer
            )
        if item.answer_type == "points":
            return json.dumps([winning_point(entry)])
        if reason := right_reason(entry):
            return f"Answer: {item.answer}\nReason: {reason}"
        return item.answer


def _guess(entry: Entry, others: list[str], rng: Random) -> str:
    """Where there is nothing to pick from, the answer of any like item."""
    item = entry.item
    if item.choices:
        letter = rng.choice(LETTERS[: len(item.choices)])
        reason = f"\nReason: {rng.randint(1, _REASONS)}" if asks_reason(entry) else ""
        return f"Answer: {letter}{reason}"
    if entry.scene:
        return ", ".join(rng.sample(entry.scene.tools, rng.randint(1, len(entry.scene.tools))))
    if item.answer_type == "yes_no":
        return rng.choice(("yes", "no"))
    if item.answer_type == "points":
        return f"[({rng.random():.3f}, {rng.random():.3f})]"
    if not others:
        raise RowError("answer_hidden", "there are no answers to draw from")
    return rng.choice(others)
