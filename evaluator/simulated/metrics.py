"""A model's figures in the worlds. Each level, track and setting has a row of its own."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from statistics import fmean
from typing import Any, NamedTuple, get_args

import numpy as np

from ...schemas.release_reader import Entry
from ...schemas.simulated.key import ONLY, TABLETOP, TASKS, Level
from ...schemas.simulated.settings import PlaySettings
from ..intervals import Figure, balanced_shares, weighted_mean
from ..outcomes import Outcome, SavedReply
from .items import play_of
from .records import EpisodeCause, EpisodeResult, Mode, PlanCause, PlanResult

_Scored = list[tuple[Entry, Outcome]]
_ORDER = [None, *get_args(Level), *TASKS, "easy", "medium", "hard"]


class _Part(NamedTuple):
    """None stands for all of them."""

    level: str | None
    task: str | None
    kind: str | None
    setting: str | None


def play_figures(
    entries: Sequence[Entry], outcomes: Sequence[Outcome], replies: dict[str, SavedReply]
) -> dict[str, Any]:
    """`questions`, `plans` and `episodes`, each a list of rows."""
    parts: dict[tuple[str, _Part], _Scored] = defaultdict(list)
    for entry, outcome in zip(entries, outcomes, strict=True):
        if key := entry.scoring.get("world"):
            section = {"plan": "plans", "episode": "episodes"}.get(entry.item.answer_type)
            for part in _parts(key):
                parts[section or "questions", part].append((entry, outcome))
    figures: dict[str, Any] = {section: [] for section in _SECTIONS}
    for (section, part), own in sorted(parts.items(), key=lambda pair: _place(pair[0][1])):
        if part.task or len(set(_tasks(own))) > 1:
            scored = [pair for pair in own if pair[1].score is not None]
            counts = {"items": len(scored), "left_out": len(own) - len(scored)}
            figures[section].append(part._asdict() | counts | _SECTIONS[section](scored))
    plays = list(filter(None, map(play_of, replies.values())))
    figures["switches"] = next((play.switches for play in plays), {})
    figures["environments"] = sorted({play.environment for play in plays})
    return figures


def _parts(key: dict[str, Any]) -> Iterator[_Part]:
    level, task, kind, setting = (key.get(name) for name in _Part._fields)
    if task != TABLETOP:
        yield _Part(None, task, None, setting)
        # As published, a task with one setting counts among the easy.
        yield _Part(None, None, None, "easy" if setting == ONLY else setting)
    elif level == "execution":
        yield from (_Part(level, task, kind, None), _Part(level, task, kind, setting))
    else:
        yield from (_Part(level, task, None, None), _Part(level, task, None, setting))
        if kind and level != "planning":
            yield _Part(level, task, kind, None)


def _place(part: _Part) -> list[Any]:
    level, task, setting = (
        _ORDER.index(name) if name in _ORDER else len(_ORDER)
        for name in (part.level, part.task, part.setting)
    )
    return [part.level is None, part.task is None, level, task, part.kind or "", setting]


def _tasks(scored: _Scored) -> list[str]:
    return [entry.scoring["world"]["task"] for entry, _ in scored]


def _mean(scored: _Scored, values: Sequence[Any]) -> Figure:
    """Tasks are weighed as dimensions are."""
    weights = balanced_shares(np.array(_tasks(scored)))
    groups = np.array([entry.group for entry, _ in scored])
    return weighted_mean(np.array(values, np.float64), weights, groups)


def _counted(names: Any, found: Sequence[str | None]) -> dict[str, int]:
    counts = Counter(found)
    return {name: counts[name] for name in get_args(names)}


def _questions(scored: _Scored) -> dict[str, Any]:
    scores = [outcome.score for _, outcome in scored]
    return {"score": _mean(scored, scores), "conclusion": _mean(scored, list(map(bool, scores)))}


def _succeeded(outcome: Outcome) -> bool:
    return outcome.result is not None and outcome.result.cause is None


def _plans(scored: _Scored) -> dict[str, Any]:
    # Code in the parser's place may give a score and no plan.
    read = [(entry, own) for entry, own in scored if own.result or own.status != "scored"]
    causes = [own.result.cause for _, own in read if isinstance(own.result, PlanResult)]
    return {
        "score": _mean(scored, [outcome.score for _, outcome in scored]),
        "success": _mean(read, [_succeeded(own) for _, own in read]),
        "causes": _counted(PlanCause, causes),
    }


def _episodes(scored: _Scored) -> dict[str, Any]:
    results = [o.result for _, o in scored if isinstance(o.result, EpisodeResult)]
    ratios = [result.step_ratio for result in results if result.step_ratio is not None]
    names = ("steps", "invalid", "unreadable", "truncated")
    steps = {name: sum(getattr(result, name) for result in results) for name in names}
    return {
        "success": _mean(scored, [_succeeded(own) for _, own in scored]),
        "goal_rate": _mean(scored, [getattr(own.result, "at_goal", False) for _, own in scored]),
        "step_ratio": fmean(ratios) if ratios else None,
        "invalid_share": steps["invalid"] / steps["steps"] if steps["steps"] else None,
        "causes": _counted(EpisodeCause, [result.cause for result in results]),
        "modes": _counted(Mode, [mode for result in results for mode in result.modes]),
    } | steps


_SECTIONS: dict[str, Callable[[_Scored], dict[str, Any]]] = {
    "questions": _questions,
    "plans": _plans,
    "episodes": _episodes,
}


def part_name(row: Mapping[str, Any]) -> str:
    first = row["level"] or row["task"] or "mean of the gym's tasks"
    return ", ".join(word for word in (first, row["kind"], row["setting"]) if word and word != ONLY)


def switch_words(switches: Mapping[str, Any]) -> str:
    """Those that are not at their defaults, as `--set` would give them."""
    defaults = PlaySettings().model_dump()
    changed = (pair for pair in switches.items() if pair[1] != defaults.get(pair[0]))
    return ", ".join(f"{name}={str(value).lower()}" for name, value in changed)
