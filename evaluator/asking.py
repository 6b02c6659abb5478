"""Ask one model every item, and keep each reply as it came."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from ..core.errors import RowError
from ..core.hashing import digest
from ..models.chat.endpoint import Endpoint
from ..models.chat.messages import Message, Reply, Request
from ..schemas.scoring import Coordinates
from .agent_tasks.items import is_task
from .calling import Caller
from .conversations import Conversation, converse
from .eval_agent.inference import infer_all
from .eval_agent.sandbox import Code
from .pointing import convention
from .prompting import item_prompt, message_parts
from .run import Protocol, Run, row_of
from .tool_use.names import Task
from .views import CLOSED_LOOP, View

if TYPE_CHECKING:
    from .agent_tasks.running import TaskRunner

_PLAY_PROMPTS = ("play_turn", "play_plan", "play_reason")


@dataclass(frozen=True)
class Asking:
    caller: Caller
    model: Endpoint
    coordinates: Coordinates | None
    inference: Code | None = None
    # None where there are no scenes of tool use to ask.
    task: Task | None = None
    # Whether there are plans, episodes or reasons to ask for.
    plays: bool = False
    # None where there are no tasks for agents.
    agent: "TaskRunner | None" = None

    @property
    def protocol(self) -> Protocol:
        prompts, settings, model = self.caller.client.prompts, self.caller.settings, self.model
        play = settings.play.model_dump() | {name: prompts.text(name) for name in _PLAY_PROMPTS}
        return Protocol(
            model=model.full_name,
            identity=digest(model.identity)[:16],
            revision=model.pinned.revision if model.pinned else None,
            prompt_version=prompts.stamp("answer"),
            prompt=prompts.text("answer"),
            temperature=model.settings.temperature,
            effort=model.settings.effort,
            coordinates=self.coordinates,
            picture_side=settings.picture_side,
            frames=settings.frames,
            inference=self.inference.text if self.inference else None,
            scene_prompt=prompts.text(f"scene_{self.task}") if self.task else None,
            play=play if self.plays else None,
            agent=self.agent.protocol if self.agent else None,
        )

    def ask(self, views: Sequence[View], run: Run) -> None:
        """What was answered is in the run afterwards, however the asking ended."""
        played = [view for view in views if self._is_played(view)]
        episodes = [view for view in played if not is_task(view.entry)]
        try:
            for view in views:
                if (lack := view.lack_for(self.model)) and not self._is_played(view):
                    run.keep(self._row(view) | {"stop": "not_asked", "response": lack})
            askable = [view for view in views if not view.lack_for(self.model)]
            if self.inference:
                inferred = infer_all(self.inference, self.caller, self.model, askable)
                for view, own in zip(askable, inferred, strict=True):
                    run.keep(self._row(view) | {"calls": own.calls} | self._came(own.reply))
            else:
                self._by_prompt(askable, run)
            if episodes:
                stage, games = f"play {self.model.name}", self._games(episodes, run)
                converse(self.caller, stage, self.model, games, len(episodes))
            if self.agent:
                self.agent.ask(self.model, [view for view in played if is_task(view.entry)])
        finally:
            run.save()

    def _is_played(self, view: View) -> bool:
        return view.lack == CLOSED_LOOP and not self.inference

    def _games(self, views: Sequence[View], run: Run) -> Iterator[Conversation]:
        from .simulated.games import open_game
        from .simulated.playing import Playing

        stamp = self.caller.client.prompts.stamp("play_turn")
        for view in views:

            def keep(came: dict[str, Any], view: View = view) -> None:
                run.keep(self._row(view) | came)

            try:
                yield Playing(open_game(view.entry), self.model, self.caller.settings, stamp, keep)
            except RowError as error:
                keep({"stop": "not_asked", "response": f"{error.code}: {error.detail}"})

    def _by_prompt(self, views: Sequence[View], run: Run) -> None:
        library, variant = self.caller.client.prompts, self.caller.settings.play.plan_prompt
        prompts = [item_prompt(library, v, self.coordinates, self.task, variant) for v in views]
        requests = list(map(self._request, views, prompts))
        try:
            self.caller.ask(f"ask {self.model.name}", requests)
        finally:
            for view, prompt, request in zip(views, prompts, requests, strict=True):
                if answer := self.caller.client.recall(request):
                    run.keep(self._row(view) | {"prompt": prompt} | self._came(answer.reply))

    def _request(self, view: View, prompt: str) -> Request:
        message = Message("user", message_parts(view, prompt))
        tokens = self.caller.settings.max_tokens
        return Request(self.model, (message,), reply_tokens=tokens, as_it_comes=True)

    def _row(self, view: View) -> dict[str, Any]:
        entry = view.entry
        row = row_of(self.model.name, entry)
        if entry.item.answer_type == "points":
            row["coordinates"] = convention(entry, self.coordinates)
            row["picture_size"] = view.shown[0].size if view.shown else None
        return row

    def _came(self, reply: Reply) -> dict[str, Any]:
        return {
            "response": reply.text,
            "stop": reply.stop,
            "max_tokens": self.model.token_limit(self.caller.settings.max_tokens),
            "served_by": reply.model,
            "usage": reply.usage and reply.usage.model_dump(exclude_defaults=True),
        }
