from collections.abc import Callable, Sequence
from pathlib import Path

from ..core.errors import InputError
from ._arguments import (
    Paths,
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


def score(
    release: str | Path,
    predictions: Paths,
    out: str | Path | None = None,
    *,
    split: str | None = None,
    limit: int | None = None,
    source: str | None = None,
    coordinates: str | None = None,
    judge: str | None = None,
    task: str | None = None,
    match: str | None = None,
    detector: str | None = None,
    rules: str | None = None,
    runs_out: str | Path | None = None,
    config: str | Path | None = None,
    overrides: Sequence[str] = (),
    scorer: str | Path | None = None,
    sandbox: bool = True,
    on_progress: Callable[[str, int, int], None] | None = None,
) -> ScoreResult:
    """Score saved replies: files, globs, or the folders of runs. No model is asked but a judge."""
    from ..evaluator.eval_agent.sandbox import Code
    from ..evaluator.idle_settings import require_points, require_used_in_scoring
    from ..evaluator.leaderboard import closed_part, leaderboard, require_room_for_scores
    from ..evaluator.run import require_task
    from ..evaluator.scoring import Scorer
    from ..evaluator.tool_use.ceiling import Detections
    from ..evaluator.tool_use.replies import SceneRules
    from ..evaluator.verdicts import Verdicts
    from ..exchange.agentic_mme.run_folders import RunFolders
    from ..schemas.evaluation import load_settings
    from ..schemas.release_reader import Release
    from ..stages.results.matching import ItemIndex, require_known_order
    from ..stages.results.read import Reader, result_files

    folder, chosen = optional_path(out), read_coordinates(coordinates)
    marking = read_rules(rules)
    if judge and not folder:
        raise InputError("--judge needs --out, where its verdicts are kept.")
    with explained():
        settings = load_settings(optional_path(config), overrides, [judge] if judge else [])
        opened = Release.open(release_path(release), split)
        require_used_in_scoring(overrides, bool(judge))
        if coordinates:
            require_points(opened)
        if folder:
            require_room_for_scores(folder, opened.manifest.name)
        code = Code.read(local_path(scorer), sandbox) if scorer else None
        if rules or runs_out:
            opened.require_tasks("--rules" if rules else "--runs-out")
        reader = Reader(ItemIndex.of_release(opened), source, task=read_task(task))
        runs = RunFolders(opened, reader)
        others = [own for own in listed(predictions, "--predictions") if not runs.take(own)]
        files = result_files(others, Path.cwd(), "response")
        replies = runs.beside(reader.replies(files) if others else {})
        require_known_order(opened, reader.index)
        scenes = SceneRules.of(reader.task, read_match(match))
        if folder:
            require_task(folder, scenes.task)
        if scenes.task == "recognition":
            opened = opened.for_task(scenes.task)
        hidden = {*opened.hidden_splits, *reader.index.hidden_splits}
        opened = closed_part(opened, hidden, reader.notes).first(limit)
        stores = dict.fromkeys([*(file.path.parent for file in files), *filter(None, [folder])])
        verdicts, spend = Verdicts(stores, judge), {}
        detections = Detections(stores, detector)
        if detector:
            from ..evaluator.calling import pinned

            opened.require_scenes("--detector")
            looking = pinned("detector", detector, detections.revision)
            detections.look(looking, opened, folder, on_progress)
        if judge and folder:
            from ..evaluator.agent_tasks.grading import judge_traces
            from ..evaluator.calling import calling
            from ..evaluator.judge import judge_replies
            from ..evaluator.tool_use.name_judge import judge_names

            with calling(folder, settings, on_progress) as caller:
                judging = caller.endpoint(judge)
                judge_replies(caller, judging, opened.entries, replies, verdicts)
                judge_names(caller, judging, opened.entries, replies, verdicts, scenes)
                judge_traces(caller, judging, opened, replies, verdicts, marking)
                spend = caller.spend()
        scoring, ceiling = (
            Scorer(opened, verdicts, chosen, code, scenes, marking),
            detections.ceiling(opened.entries),
        )
        board = leaderboard(
            scoring, replies, folder, reader.notes, ceiling, optional_path(runs_out)
        )
    if not any(figures["counts"]["askable"] for figures in board["models"].values()):
        board["errors"].append("none of these items can be scored. The warnings say why.")
    return ScoreResult(**board, spend=spend)
