"""Give every item an outcome for every model."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from ..core.media.pictures import decode_picture
from ..schemas.item import reason_code
from ..schemas.release_reader import Entry, Release
from ..schemas.scoring import Coordinates
from .agent_tasks.items import is_task
from .agent_tasks.records import Rules
from .eval_agent.sandbox import Code
from .eval_agent.scorer import score_all
from .outcomes import UNPARSED, Outcome, Replies, SavedReply
from .pointing import convention
from .scorers import score_reply
from .simulated.items import is_episode, needs_world
from .tool_use.replies import SceneRules
from .verdicts import Verdicts

Outcomes = dict[str, list[Outcome]]

_NO_REPLY = Outcome("missing", detail="no_reply")
_DETAIL_CHARACTERS = 300


@dataclass(frozen=True)
class BuiltIn:
    """The built-in rules, for one reply at a time. They need no release and no world."""

    verdicts: Verdicts
    coordinates: Coordinates | None = None
    scenes: SceneRules = field(default_factory=SceneRules)

    def outcome(self, entry: Entry, reply: SavedReply | None) -> Outcome:
        settled = settled_outcome(entry, reply)
        if reply and not settled:
            return _noting_empty(self.of_text(entry, reply), reply)
        if settled and settled.score == 0:
            # If no reply to this item could count as right, none counts as wrong.
            blank = self.of_text(entry, SavedReply(""))
            return blank if blank.status == "unscorable" else settled
        return settled or _NO_REPLY

    def of_text(self, entry: Entry, reply: SavedReply) -> Outcome:
        if entry.item.answer_type == "open":
            return self.verdicts.outcome(entry, reply.response)
        if entry.scene:
            return self.scenes.outcome(entry, entry.scene, reply.response, self.verdicts)
        return score_reply(entry, reply, self.coordinates)


@dataclass(frozen=True)
class Scorer:
    release: Release
    verdicts: Verdicts
    coordinates: Coordinates | None = None
    code: Code | None = None
    scenes: SceneRules = field(default_factory=SceneRules)
    traces: Rules = "strict"

    def outcomes(self, replies: Replies) -> Outcomes:
        """In the order of the suite's entries."""
        sizes = self._picture_sizes()
        if not any(map(is_task, self.release.entries)):
            return {model: self._of_model(own, sizes) for model, own in replies.items()}
        from .agent_tasks.grading import task_outcomes

        tasks = task_outcomes(self.release, replies, self.verdicts, self.traces)
        outcomes: Outcomes = {}
        for model, own in replies.items():
            others = {item: reply for item, reply in own.items() if (model, item) not in tasks}
            pairs = zip(self.release.entries, self._of_model(others, sizes), strict=True)
            outcomes[model] = [tasks.get((model, e.item.id), other) for e, other in pairs]
        return outcomes

    def can_score(self, entry: Entry, outcomes: Sequence[Outcome]) -> bool:
        """Whether any reply to this item could count, given what became of the models' own."""
        if entry.item.answer is None:
            return False
        if is_task(entry):
            return True
        if self.code and not is_episode(entry):
            return all(outcome.status != "unscorable" for outcome in outcomes)
        if any(reason_code(outcome.detail or "") == "no_picture_size" for outcome in outcomes):
            return False
        return self._outcome(entry, SavedReply("", "refused")).status != "unscorable"

    def built_in(self, entry: Entry, reply: SavedReply) -> Outcome:
        if needs_world(entry):
            return self._outcome(entry, reply)
        return self._rules.of_text(entry, reply)

    def _outcome(self, entry: Entry, reply: SavedReply | None) -> Outcome:
        if not needs_world(entry):
            return self._rules.outcome(entry, reply)
        from .simulated.rules import play_outcome

        return play_outcome(entry, reply, settled_outcome(entry, reply))

    @cached_property
    def _rules(self) -> BuiltIn:
        return BuiltIn(self.verdicts, self.coordinates, self.scenes)

    def _of_model(
        self, replies: dict[str, SavedReply], sizes: dict[str, tuple[int, int]]
    ) -> list[Outcome]:
        replies = replies | {
            item: replace(replies[item], picture_size=size)
            for item, size in sizes.items()
            if item in replies and not replies[item].picture_size
        }
        pairs = [(entry, replies.get(entry.item.id)) for entry in self.release.entries]
        if not self.code:
            return [self._outcome(*pair) for pair in pairs]
        # Code sees one reply, which an episode is not.
        settled = [
            self._outcome(*pair) if is_episode(pair[0]) else settled_outcome(*pair)
            for pair in pairs
        ]
        outcomes = [outcome or _NO_REPLY for outcome in settled]
        due = {at: (e, reply) for at, (e, reply) in enumerate(pairs) if reply and not settled[at]}
        coded = score_all(self.code, list(due.values()))
        for (at, (entry, reply)), own in zip(due.items(), coded, strict=True):
            if not isinstance(own, Outcome):
                own = self.built_in(entry, reply if own is None else replace(reply, response=own))
            outcomes[at] = _noting_empty(own, reply)
        return outcomes

    def _picture_sizes(self) -> dict[str, tuple[int, int]]:
        """A mask need not be as large as its picture, and a polygon has no size."""
        in_pixels = [
            entry
            for entry in self.release.entries
            if entry.item.answer_type == "points"
            and "pixels" in (convention(entry, None), self.coordinates)
        ]
        return {
            entry.item.id: decode_picture(pictures[0]).size
            for entry, pictures in (self.release.pictures(in_pixels) if in_pixels else ())
            if pictures
        }


def settled_outcome(entry: Entry, reply: SavedReply | None) -> Outcome | None:
    """The outcome, where it does not depend on what the reply says."""
    if reply is None:
        return _NO_REPLY
    if reply.content_hash not in (None, entry.content_hash):
        return Outcome("missing", detail="item_changed: the reply is to another form of it")
    if reply.stop == "not_asked":
        return Outcome("missing", detail=reply.response)
    if reply.stop == "error":
        return Outcome("error", detail=f"call_failed: {reply.response[-_DETAIL_CHARACTERS:]}")
    if entry.item.answer is None:
        return Outcome("unscorable", detail="answer_hidden")
    if reply.stop == "truncated":
        return Outcome("truncated", 0.0)
    return Outcome("unparsed", 0.0, detail="refused") if reply.stop == "refused" else None


def _noting_empty(outcome: Outcome, reply: SavedReply) -> Outcome:
    empty = outcome is UNPARSED and not reply.response.strip()
    return replace(UNPARSED, detail="empty") if empty else outcome
