"""The baselines in a world. They take the same steps as a model, and are shown nothing."""

from itertools import islice, repeat
from random import Random
from typing import Any

from ...schemas.release_reader import Entry
from ...worlds.actions import STOP, Action
from ...worlds.episode import Episode
from .games import Game, open_game, step_text
from .items import is_episode
from .plans import plan_reply
from .playing import episode_row
from .records import Turn
from .turns import reply_text


def played(entry: Entry, kind: str, rng: Random) -> dict[str, Any]:
    game = open_game(entry)
    episode, turns = Episode(game.world, game.start), []
    actions = _actions(game, episode, kind, rng)
    if not is_episode(entry):
        return {"response": plan_reply(actions), "stop": "finished"}
    for action in actions:
        step = game.step(episode, response := reply_text(action.text))
        turns.append(Turn(response, "finished", step_text(step), step.outcome))
    return episode_row(game, episode, turns)


def _actions(game: Game, episode: Episode, kind: str, rng: Random) -> list[Action]:
    """Were stop drawn like any function, most random episodes would end within two steps."""
    if kind == "solver":
        return game.solution()
    drawn = (action for action in map(episode.random_action, repeat(rng)) if action != STOP)
    count = rng.randint(1, episode.limit - 1) if kind == "random" else 0
    return [*islice(drawn, count), STOP]
