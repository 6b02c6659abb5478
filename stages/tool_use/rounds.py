"""A round drafts scenes towards the quotas, makes them, and returns new distractors to the bank.

The planned rounds share the quotas, so that later ones draw on a wider bank. Each makes up for what
failed before it, and further rounds do only that.
"""

import math
from collections import Counter
from collections.abc import Sequence

from ...core.errors import InputError
from .bank import Tool
from .descriptions import describe
from .progress import Progress, Round
from .queries import same_tools, settle_queries
from .rendering import render
from .scene import Scene
from .scene_context import Workshop
from .sets import Planner, draft_procedures
from .start import few
from .widening import class_tools, widen

# Below this yield, replacing would pay for the same fault over and over.
_LOWEST_YIELD = 0.25
_FEWEST_JUDGED = 20


def prepare_bank(shop: Workshop, progress: Progress) -> None:
    count = shop.settings.widen
    if count and (bare := widen(shop.crew, shop.bank, progress.trades, count)):
        progress.notes.append(f"the planner added no tool to {few(bare)}")
    if shop.crew.has("planner"):
        class_tools(shop.crew, shop.bank, 0)
    progress.tools = list(shop.bank)
    require_enough_tools(shop, progress)


def require_enough_tools(shop: Workshop, progress: Progress) -> None:
    if progress.procedures:
        return
    trades = shop.bank.by_trade().values()
    most = max((len(shop.showable(tools)) for tools in trades), default=0)
    if most < (size := max(progress.quotas)):
        what, remedy = (" with a picture", "pictures") if shop.shelf else ("", "bank")
        raise InputError(
            f"tools.sets asks for sets of {size}, and no trade has more than {most} tools{what}. "
            f"Add to `{remedy}`, or ask for smaller sets."
        )


def wanted(shop: Workshop, progress: Progress, number: int) -> dict[int, int]:
    settings, passed = shop.settings, progress.passed()
    share = min(number / settings.planned_rounds, 1)
    due = {
        size: min(quota, settings.scenarios * math.ceil(share * quota / settings.scenarios))
        for size, quota in progress.quotas.items()
    }
    return {size: count - passed[size] for size, count in due.items() if count > passed[size]}


def draft(shop: Workshop, progress: Progress, number: int) -> list[Scene]:
    if progress.given_up or not (short := wanted(shop, progress, number)):
        return []
    settings, formed = shop.settings, progress.formed
    if progress.procedures:
        scenes = draft_procedures(progress.procedures, short, formed, settings, shop.seed, number)
    else:
        dropped = Counter(progress.dropped)
        arguments = (settings, shop.seed, number, shop.can_show, formed, dropped)
        scenes = Planner(shop.crew, shop.bank, *arguments).draft(short)
        progress.dropped = dict(sorted(dropped.items()))
    if not scenes and not progress.scenes and progress.procedures:
        sizes = sorted({len(procedure.targets) for procedure in progress.procedures})
        raise InputError(f"tools.sets: no procedure has that many targets. They have {sizes}.")
    if not scenes:
        progress.given_up = True
        lack = "no unused procedure is left" if progress.procedures else "no new set was formed"
        progress.notes.append(f"generation ended in round {number}: {lack}")
    return scenes


def make(shop: Workshop, scenes: Sequence[Scene]) -> None:
    settle_queries(shop, scenes)
    describe(shop, [scene for scene in scenes if not scene.failure])
    render(shop, [scene for scene in scenes if not scene.failure])


def close(shop: Workshop, progress: Progress, scenes: Sequence[Scene], number: int) -> None:
    if not scenes:
        return
    scenes, bank = sorted(scenes, key=lambda scene: scene.source_id), shop.bank
    for scene in (scene for scene in scenes if not scene.failure):
        for name in (name for name in scene.key.tools if not bank.find(name)):
            bank.add(Tool(name=name, trades=[scene.trade], origin="distractor", round=number))
    if shop.crew.has("planner"):
        class_tools(shop.crew, bank, number)
    progress.tools = list(bank)
    progress.scenes += scenes
    # Only now is it known whether an invented name is another one for a tool beside it.
    for scene in progress.scenes:
        if not scene.failure and (fault := same_tools(bank, scene)):
            scene.note("QC-I", "failed", *fault)
    passed = sum(scene.passed for scene in scenes)
    progress.rounds.append(Round(number=number, drafted=len(scenes), passed=passed, bank=len(bank)))
    if len(scenes) >= _FEWEST_JUDGED and passed < _LOWEST_YIELD * len(scenes):
        progress.given_up = True
        progress.notes.append(
            f"generation ended after round {number}, in which only {passed} of {len(scenes)} "
            "scenes passed; the report shows why"
        )
