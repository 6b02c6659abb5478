from collections.abc import Callable, Sequence
from pathlib import Path

from ..core.errors import InputError
from ._arguments import (
    explained,
    listed,
    local_path,
    optional_path,
    read_coordinates,
    read_match,
    read_rules,
    read_task,
    release_path,
)
from ._results import ScoreResult

_OWN_PROMPTS = "plans, episodes, reasons and agents' tasks keep their own prompts, despite --prompt"


def evaluate(
    release: str | Path,
    model: str | Sequence[str],
    out: str | Path,
    *,
    split: str | None = None,
    limit: int | None = None,
    judge: str | None = None,
    prompt: str | Path | None = None,
    media_root: str | Path | None = None,
    coordinates: str | None = None,
    task: str | None = None,
    match: str | None = None,
    detector: str | None = None,
    rules: str | None = None,
    config: str | Path | None = None,
    overrides: Sequence[str] = (),
    inference: str | Path | None = None,
    scorer: str | Path | None = None,
    sandbox: bool = True,
    on_progress: Callable[[str, int, int], None] | None = None,
    on_environment: Callable[[str], None] | None = None,
) -> ScoreResult:
    """Ask each model the release's items, keep the replies in `out`, and score all in there."""
    from ..evaluator.agent_tasks.items import is_task
    from ..evaluator.asking import Asking
    from ..evaluator.baselines import Baseline, is_baseline
    from ..evaluator.calling import CALLS, calling, pinned
    from ..evaluator.eval_agent.sandbox import Code
    from ..evaluator.idle_settings import require_points, require_prompted, require_used_in_asking
    from ..evaluator.judge import judge_replies
    from ..evaluator.leaderboard import closed_part, leaderboard, require_room_for_scores
    from ..evaluator.run import Run
    from ..evaluator.scoring import Scorer
    from ..evaluator.simulated.items import asks_reason, needs_world
    from ..evaluator.tool_use.ceiling import Detections
    from ..evaluator.tool_use.name_judge import judge_names
    from ..evaluator.tool_use.replies import SceneRules
    from ..evaluator.verdicts import Verdicts
    from ..evaluator.views import viewing
    from ..schemas.evaluation import load_settings
    from ..schemas.release_reader import Release

    names, folder = list(dict.fromkeys(listed(model, "--model"))), local_path(out)
    chosen, marking = read_coordinates(coordinates), read_rules(rules)
    scenes = SceneRules.of(read_task(task), read_match(match))
    if inference and scenes.task == "recognition":
        raise InputError("--inference is handed the instruction, so it cannot ask for recognition.")
    baselines = [Baseline(name, scenes.task) for name in names if is_baseline(name)]
    names = [name for name in names if not is_baseline(name)]
    replaced = [f"scene_{scenes.task}", *["answer"] * (scenes.task == "planning")]
    prompts = dict.fromkeys(replaced, local_path(prompt)) if prompt else {}
    with explained():
        settings = load_settings(optional_path(config), overrides, [*names, *filter(None, [judge])])
        require_room_for_scores(folder)
        whole = Release.open(release_path(release), split).for_task(scenes.task)
        opened = whole.first(limit)
        require_used_in_asking(whole, overrides, bool(media_root))
        if coordinates:
            require_points(whole)
        if prompt:
            require_prompted(whole)
        if detector:
            opened.require_scenes("--detector")
        if rules:
            opened.require_tasks("--rules")
        scene_task = scenes.task if any(entry.scene for entry in opened.entries) else None
        plays = any(needs_world(entry) or asks_reason(entry) for entry in opened.entries)
        if plays and on_environment:
            from ..evaluator.simulated.environment import environment_hash

            on_environment(environment_hash())
        asker, grader = (
            Code.read(local_path(path), sandbox) if path else None for path in (inference, scorer)
        )
        with calling(folder, settings, on_progress, prompts) as caller:
            run = Run(folder, opened.manifest.name, scenes.task)
            detections = Detections([folder], detector)
            looking = pinned("detector", detector, detections.revision) if detector else None
            judging = caller.endpoint(judge) if judge else None
            endpoints = [caller.endpoint(name, run.revision(name)) for name in names]
            agent = None
            if any(map(is_task, opened.entries)):
                from ..evaluator.agent_tasks.running import TaskRunner

                agent = TaskRunner.of(caller, opened, run)
            askings = [
                Asking(caller, own, chosen, asker, scene_task, plays, agent) for own in endpoints
            ]
            run.admit(
                {asking.model.name: asking.protocol for asking in askings}
                | {baseline.name: baseline.protocol for baseline in baselines}
            )
            if looking:
                detections.look(looking, opened, folder, on_progress)
            # A baseline needs no picture but those that an agent's tools work on.
            seen = opened if askings else opened.with_entries([*filter(is_task, opened.entries)])
            with viewing(seen, settings, optional_path(media_root), folder / CALLS) as views:
                for baseline in baselines:
                    baseline.ask(opened.entries, run, agent, views)
                for asking in askings:
                    asking.ask(views, run)
            replies = run.replies({entry.item.id: entry.content_hash for entry in whole.entries})
            verdicts = Verdicts([folder], judge)
            if judging:
                judge_replies(caller, judging, opened.entries, replies, verdicts)
                judge_names(caller, judging, opened.entries, replies, verdicts, scenes)
            if judging and agent:
                from ..evaluator.agent_tasks.grading import judge_traces

                judge_traces(caller, judging, opened, replies, verdicts, marking)
            notes = [_OWN_PROMPTS] if (plays or agent) and prompt else []
            scored = closed_part(whole, whole.hidden_splits, notes)
            # A trial with a small limit must not cut down what earlier models were scored on.
            scored = scored.first(limit and max(limit, run.reach(scored.entries)))
            scoring = Scorer(scored, verdicts, None, grader, scenes, marking)
            notes += agent.warnings(opened) if agent else []
            board = leaderboard(scoring, replies, folder, notes, detections.ceiling(opened.entries))
            return ScoreResult(**board, spend=caller.spend())
