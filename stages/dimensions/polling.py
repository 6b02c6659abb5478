"""Have language models vote on items, in waves, until each item's winner is certain."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from ...models.chat.client import Client, too_many_failures
from ...models.chat.reply_validation import Answer
from ...schemas.dimensions import OTHER, Assignment
from ...schemas.item import Item, reason_code
from .ballots import Ballot

# A model's accuracy starts as this, with the weight of a few items, and has a limit.
_USUAL_ACCURACY, _FEW, _BEST_ACCURACY, _STEPS = 0.8, 5, 0.9, 30
# Count an item's votes, and say how many more it needs. A failed vote is None.
Votes = Sequence[str | None]


def _lead(votes: Votes) -> int:
    first, second, *_ = [*sorted(Counter(filter(None, votes)).values(), reverse=True), 0, 0]
    return first - second


def _unknown(votes: Votes, voters: int) -> int:
    return voters - len(list(filter(None, votes)))


def votes_to_ask(votes: Votes, voters: int, early_stop: bool = True) -> int:
    """The fewest further votes that could make the winner certain; none if it is, or cannot be."""
    left = voters - len(votes)
    if not early_stop:
        return left
    needed = max(0, (_unknown(votes, voters) - _lead(votes)) // 2 + 1)
    return needed if needed <= left else 0


def winner(votes: Votes, voters: int) -> str | None:
    """None if failed votes could have changed or tied it.

    A tie goes to the tied dimension that was voted for first. Other loses every tie.
    """
    unknown = _unknown(votes, voters)
    if unknown and _lead(votes) <= unknown:
        return None
    counts = Counter(filter(None, votes))
    return max(counts, key=lambda name: (counts[name], name.casefold() != OTHER.casefold()))


def is_tie(votes: Votes) -> bool:
    return _lead(votes) == 0


@dataclass
class Poll:
    item: Item
    # In the order of the voters.
    answers: list[Answer] = field(default_factory=list)

    @property
    def votes(self) -> list[str | None]:
        return [None if answer.fault else answer.value.dimension for answer in self.answers]

    @property
    def written_votes(self) -> list[str]:
        return [f"({a.fault.code})" if a.fault else a.value.dimension for a in self.answers]

    def assignment(self, voters: int) -> Assignment | None:
        name = winner(self.votes, voters)
        if name is None:
            return None
        return Assignment(dimension=name, votes=self.written_votes, tie=is_tie(self.votes))

    def failure(self, ballot: Ballot) -> tuple[str, str]:
        """The ledger's reason for the first failed vote, and its raw reply."""
        at, fault = next((at, a.fault) for at, a in enumerate(self.answers) if a.fault)
        voter = f"voter {at + 1}, {ballot.voters[at].name}"
        votes = ", ".join(self.written_votes)
        reason = f"{fault.code}: {voter}: {fault.detail}; no winner is certain from {votes}"
        return reason, self.answers[at].reply.text


def hold_polls(
    client: Client,
    stage: str,
    ballot: Ballot,
    items: Sequence[Item],
    early_stop: bool,
    *,
    again: bool = False,
    live: bool = False,
) -> list[Poll]:
    polls = [Poll(item) for item in items]
    while wave := [
        (poll, len(poll.answers) + ahead)
        for poll in polls
        for ahead in range(votes_to_ask(poll.votes, len(ballot.voters), early_stop))
    ]:
        # A local model is asked voter by voter, since one voter's prompts share their opening.
        wave.sort(key=lambda asked: asked[1] if ballot.voters[asked[1]].pinned else 0)
        requests = [ballot.request(poll.item, voter) for poll, voter in wave]
        answers = client.ask_all(stage, requests, again=again, live=live)
        for (poll, _), answer in zip(wave, answers, strict=True):
            poll.answers.append(answer)
    return polls


def require_few_failures(failures: Sequence[Sequence[str]], total: int, limit: float) -> None:
    """Each failure is a reason and a raw reply."""
    if len(failures) > limit * total or len(failures) == total:
        commonest = Counter(reason_code(reason) for reason, _ in failures).most_common(1)[0][0]
        reason, reply = next(pair for pair in failures if reason_code(pair[0]) == commonest)
        raise too_many_failures(
            f"{len(failures)} of {total} items got no label", limit, reason, reply
        )


def with_confidence(
    voted: Mapping[str, Assignment], chances: Mapping[str, Sequence[float]], names: Sequence[str]
) -> dict[str, Assignment]:
    """Weigh each winner against the key-less voters' `chances`, which are in the order of `names`.

    Models that agree may all be wrong, so their share of the votes is no chance. How often they
    are right is estimated from how often the key-less voters bear them out.
    """
    weighed = {}
    for unanimous in (True, False):
        own = {i: a for i, a in voted.items() if (len(set(a.votes)) == 1) == unanimous}
        prior = np.array([chances[item][names.index(a.dimension)] for item, a in own.items()])
        accuracy, posterior = _USUAL_ACCURACY, prior
        for _ in range(_STEPS):
            wrong = (1 - accuracy) * (1 - prior) / max(len(names) - 1, 1)
            posterior = accuracy * prior / (accuracy * prior + wrong + 1e-9)
            accuracy = (posterior.sum() + _USUAL_ACCURACY * _FEW) / (len(own) + _FEW)
            accuracy = min(accuracy, _BEST_ACCURACY)
        for (item, assignment), chance in zip(own.items(), posterior, strict=True):
            confidence = min(round(float(chance), 2), 0.99)
            weighed[item] = assignment.model_copy(update={"confidence": confidence})
    return weighed
