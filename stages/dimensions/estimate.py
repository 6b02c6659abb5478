"""What the language models of a build have yet to be asked, and what that is likely to cost."""

from collections.abc import Mapping, Sequence
from typing import Any

from ...models.chat.bill import Bill
from ...models.chat.client import Client, NotStoredError, UnusableReplyError
from ...models.chat.endpoint import Endpoint
from ...models.chat.messages import Request
from ...schemas.dimensions import Dimension, DimensionSet, Round, given_set
from ...schemas.item import Item
from ...schemas.ready_dimensions import READY_DIMENSIONS
from ...schemas.recipe import Dimensions, Recipe
from .ballots import Ballot, ballot_key, with_other
from .catalogue import Catalogue
from .loop import Trial, induce
from .model_roles import TRIAL_VOTERS, ModelRoles
from .polling import Poll, votes_to_ask

# Assumed, as low and high, until the build has replies of its own to go by.
_VISIBLE_TOKENS = {"propose": (400, 1200), "review": (20, 500), "trial": (8, 16), "vote": (8, 16)}


def _add(bill: Bill, stage: str, request: Request, times: tuple[int, int]) -> None:
    bill.add(stage, request, times, _VISIBLE_TOKENS[stage], batched=stage == "vote")


def estimate_calls(
    client: Client,
    models: Mapping[str, Endpoint],
    recipe: Recipe,
    catalogue: Catalogue,
    items: Sequence[Item],
    pool: Sequence[Item],
    settled: DimensionSet | None = None,
) -> list[dict[str, Any]]:
    """`client` only reads the cache. `pool` is those of the usable `items` that need a vote."""
    settings, bill = recipe.dimensions, Bill(client.account)
    if settled:
        dimensions = settled.dimensions
    elif settings.method == "given":
        dimensions = given_set(settings.given, []).dimensions
    else:
        roles = ModelRoles(client, models, recipe, items, catalogue)
        try:
            dimensions = induce(roles, roles, roles, settings.rounds).dimensions
        except (NotStoredError, UnusableReplyError):
            dimensions = _add_rounds(bill, roles, settings.rounds)
    ballot = Ballot.of_voters(client.prompts, dimensions, models, settings)
    for item in {ballot_key(item): item for item in pool}.values():
        _add_votes(client, bill, ballot, item, settings)
    return bill.rows()


def _add_rounds(bill: Bill, roles: ModelRoles, rounds: int) -> list[Dimension]:
    """One round at least. The ready set stands in for the dimensions, as to their length."""
    dimensions = [Dimension(name=n, definition=d) for n, d in READY_DIMENSIONS["a2eval"].items()]
    counts = {dimension.name: 0 for dimension in with_other(dimensions)}
    examples = {name: [item.question[:240] for item in roles.sample[:5]] for name in counts}
    memory: list[Round] = []
    for number in range(1, rounds + 1):
        times = (int(number == 1), 1)
        _add(bill, "propose", roles.proposal_request(memory), times)
        _add(
            bill,
            "review",
            roles.review_request(dimensions, Trial(counts, 0, examples), memory),
            times,
        )
        memory.append(
            Round(number=number, dimensions=dimensions, counts=counts, ties=0, findings=[])
        )
    for item in {ballot_key(item): item for item in roles.sample}.values():
        request = roles.ballot(dimensions).request(item, 0)
        _add(bill, "trial", request, (TRIAL_VOTERS, TRIAL_VOTERS * rounds))
    return dimensions


def _add_votes(
    client: Client, bill: Bill, ballot: Ballot, item: Item, settings: Dimensions
) -> None:
    poll, voters = Poll(item), len(ballot.voters)
    requests = [ballot.request(item, voter) for voter in range(voters)]
    stored = [client.recall(request) for request in requests]
    while needed := votes_to_ask(poll.votes, voters, settings.early_stop):
        start = len(poll.answers)
        wave = stored[start : start + needed]
        if not all(wave):
            break
        poll.answers += filter(None, wave)
    for voter, request in enumerate(requests):
        open_ = needed > 0 and stored[voter] is None
        # Which items are doubtful is not known before they are embedded.
        certain = open_ and voter < start + needed and settings.ask == "all"
        _add(bill, "vote", request, (int(certain), int(open_)))
