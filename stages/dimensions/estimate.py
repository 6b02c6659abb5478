"""What the language models of a build have yet to be asked, and what that is likely to cost."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from ...models.chat.client import Client, NotStoredError, UnusableReplyError
from ...models.chat.costs import likely_input_tokens, price
from ...models.chat.endpoint import Endpoint
from ...models.chat.messages import Request, Usage
from ...schemas.dimensions import Dimension, Round, given_set
from ...schemas.item import Item
from ...schemas.ready_dimensions import READY_DIMENSIONS
from ...schemas.recipe import Recipe
from .ballots import Ballot, ballot_key, with_other
from .loop import Trial, induce
from .model_roles import TRIAL_VOTERS, ModelRoles
from .polling import Poll
from .tally import votes_to_ask

# Assumed, as low and high, until the build has replies of its own to go by.
_VISIBLE_TOKENS = {"propose": (400, 1200), "review": (20, 500), "trial": (8, 16), "vote": (8, 16)}
_THINKING_TOKENS = (100, 1500)


@dataclass
class _Total:
    calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    usd: float | None = 0


@dataclass
class _Bill:
    client: Client
    # By stage and model: the low total and the high one.
    totals: dict[tuple[str, Endpoint], tuple[_Total, _Total]] = field(default_factory=dict)
    _means: dict[tuple[str, Endpoint], float | None] = field(default_factory=dict)

    def add(self, stage: str, request: Request, times: tuple[int, int]) -> None:
        model, input_tokens = request.model, likely_input_tokens(request)
        if (stage, model) not in self._means:
            self._means[stage, model] = self.client.account.mean_output_tokens(stage, model)
        for end, total in enumerate(self.totals.setdefault((stage, model), (_Total(), _Total()))):
            assumed = _VISIBLE_TOKENS[stage][end] + _THINKING_TOKENS[end] * model.thinks
            output = min(round(self._means[stage, model] or assumed), request.max_tokens)
            usage = Usage(input_tokens=input_tokens, output_tokens=output)
            usd = price(model, usage, batched=stage == "vote" and model.settings.batch)
            total.calls += times[end]
            total.input_tokens += times[end] * input_tokens
            total.output_tokens += times[end] * output
            total.usd = None if usd is None else (total.usd or 0) + times[end] * usd

    def rows(self) -> list[dict[str, Any]]:
        return [
            {"stage": stage, "model": model.name}
            | {
                name: None if value is None else {"low": value, "high": getattr(high, name)}
                for name, value in vars(low).items()
            }
            for (stage, model), (low, high) in self.totals.items()
        ]


def estimate_calls(
    client: Client,
    models: Mapping[str, Endpoint],
    recipe: Recipe,
    items: Sequence[Item],
    pool: Sequence[Item],
) -> list[dict[str, Any]]:
    """`client` only reads the cache. `pool` is the usable `items` without plain duplicates."""
    settings, bill = recipe.dimensions, _Bill(client)
    if settings.method == "given":
        dimensions = given_set(settings.given, []).dimensions
    else:
        roles = ModelRoles(client, models, recipe, items)
        try:
            dimensions = induce(roles, roles, roles, settings.rounds).dimensions
        except (NotStoredError, UnusableReplyError):
            dimensions = _add_rounds(bill, roles, settings.rounds)
    ballot = Ballot.of_voters(client.prompts, dimensions, models, settings)
    for item in {ballot_key(item): item for item in pool}.values():
        _add_votes(bill, ballot, item, settings.early_stop)
    return bill.rows()


def _add_rounds(bill: _Bill, roles: ModelRoles, rounds: int) -> list[Dimension]:
    """One round at least. The ready set stands in for the dimensions, as to their length."""
    dimensions = given_set(READY_DIMENSIONS["a2eval"], []).dimensions
    counts = {dimension.name: 0 for dimension in with_other(dimensions)}
    examples = {name: [item.question[:240] for item in roles.sample[:5]] for name in counts}
    memory: list[Round] = []
    for number in range(1, rounds + 1):
        times = (int(number == 1), 1)
        bill.add("propose", roles.proposal_request(memory), times)
        bill.add(
            "review", roles.review_request(dimensions, Trial(counts, 0, examples), memory), times
        )
        memory.append(
            Round(number=number, dimensions=dimensions, counts=counts, ties=0, findings=[])
        )
    for item in {ballot_key(item): item for item in roles.sample}.values():
        request = roles.ballot(dimensions).request(item, 0)
        bill.add("trial", request, (TRIAL_VOTERS, TRIAL_VOTERS * rounds))
    return dimensions


def _add_votes(bill: _Bill, ballot: Ballot, item: Item, early_stop: bool) -> None:
    poll, voters = Poll(item), len(ballot.voters)
    requests = [ballot.request(item, voter) for voter in range(voters)]
    stored = [bill.client.recall(request) for request in requests]
    while needed := votes_to_ask(poll.votes, voters, early_stop):
        start = len(poll.answers)
        wave = stored[start : start + needed]
        if not all(wave):
            break
        poll.answers += filter(None, wave)
    for voter, request in enumerate(requests):
        open_ = needed > 0 and stored[voter] is None
        bill.add("vote", request, (int(open_ and voter < start + needed), int(open_)))
