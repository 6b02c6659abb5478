"""The outcome of a plan or an episode."""

from dataclasses import replace

from ...core.errors import RowError
from ...schemas.release_reader import Entry
from ..outcomes import Outcome, SavedReply
from .episodes import episode_outcome
from .games import open_game
from .items import is_episode
from .plans import plan_outcome
from .records import PlanResult


def play_outcome(entry: Entry, reply: SavedReply | None, settled: Outcome | None) -> Outcome:
    """An item that cannot be played is nobody's loss, whatever was `settled` by its reply."""
    try:
        game = open_game(entry)
        if reply and not settled:
            if is_episode(entry):
                return episode_outcome(game, reply)
            return plan_outcome(game, reply.response)
    except RowError as error:
        return Outcome("unscorable", detail=f"{error.code}: {error.detail}")
    assert settled
    if settled.score is None:
        return settled
    if is_episode(entry):
        return replace(settled, play=episode_outcome(game, SavedReply("")).play)
    cut_off = settled.status == "truncated"
    return replace(settled, play=PlanResult("truncated" if cut_off else "format_error"))
