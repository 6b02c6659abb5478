"""Score an episode by replaying its raw replies."""

from ...core.errors import RowError
from ...worlds.episode import Episode
from ...worlds.tabletop.world import Tabletop
from ..outcomes import Outcome, SavedReply
from .games import Game, step_text
from .items import play_of
from .modes import failure_modes
from .records import EpisodeCause, EpisodeResult


def replayed(game: Game, reply: SavedReply) -> tuple[Episode, list[str]]:
    """The episode, and the reply of each step. One from outside a run has an action a line."""
    episode = Episode(game.world, game.start)
    if not (play := play_of(reply)):
        lines = list(filter(str.strip, reply.response.splitlines()))
        for line in lines:
            if not episode.over:
                game.step(episode, line)
        return episode, lines[: len(episode.steps)]
    if play.start != game.start_hash:
        raise RowError("item_changed", "the episode began at another start")
    turns = play.turns
    for number, turn in enumerate(turns, 1):
        step = game.step(episode, turn.response, turn.stop)
        as_then = (step_text(step), step.outcome) == (turn.action, turn.outcome)
        # No later reply rests on the last turn, so that one may be read anew.
        if not episode.over and (not as_then or number == len(turns)):
            raise RowError("replay_differs", f"step {number} no longer goes as it did")
        if episode.over:
            break
    return episode, [turn.response for turn in turns[: len(episode.steps)]]


def episode_outcome(game: Game, reply: SavedReply) -> Outcome:
    try:
        episode, _ = replayed(game, reply)
    except RowError as error:
        return Outcome("missing", detail=f"{error.code}: {error.detail}")
    moves = len(episode.steps) - episode.stopped
    invalid = sum(step.outcome != "done" for step in episode.steps)
    at_goal = game.world.solved(episode.state)
    cause = _cause(episode, at_goal, invalid)
    turns = play.turns[: len(episode.steps)] if (play := play_of(reply)) else ()
    truncated = sum(turn.stop == "truncated" for turn in turns)
    result = EpisodeResult(
        cause=cause,
        at_goal=at_goal,
        step_ratio=moves / game.fewest if at_goal else None,
        steps=episode.used,
        invalid=invalid,
        unreadable=sum(step.action is None for step in episode.steps) - truncated,
        truncated=truncated,
        modes=failure_modes(episode) if cause else (),
    )
    return Outcome("scored", float(not cause), action_lines(episode), cause, result=result)


def action_lines(episode: Episode) -> str:
    return "\n".join(map(step_text, episode.steps))


def _cause(episode: Episode, at_goal: bool, invalid: int) -> EpisodeCause | None:
    if not episode.reward:
        if episode.stopped:
            return "stopped_unsolved"
        return "out_of_steps" if episode.over and not at_goal else "never_stopped"
    world = episode.world
    if isinstance(world, Tabletop) and invalid / episode.used >= world.settings.max_invalid_share:
        return "too_many_invalid"
    return None
