from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from ..core.errors import InputError
from ._arguments import (
    explained,
    local_path,
    optional_path,
    release_path,
)
from ._results import ScoreResult

# Takes the prompt and, if it has a second parameter, the pictures. Returns the reply.
Function = Callable[..., str]
Model = str | Function

_OWN_PROMPTS = "some items, such as those of several turns, keep their own prompts despite --prompt"


@explained()
def evaluate(
    release: str | Path,
    model: Model | Sequence[Model] | Mapping[str, Function],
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
    from ..evaluator.asking import Asking
    from ..evaluator.baselines import Baseline, is_baseline
    from ..evaluator.calling import CALLS, calling
    from ..evaluator.eval_agent.sandbox import Code
    from ..evaluator.kinds import Evaluation
    from ..evaluator.leaderboard import closed_part, leaderboard, require_room_for_scores
    from ..evaluator.run import USUAL_TASK, Run
    from ..evaluator.scoring import Scorer
    from ..evaluator.views import View, viewing
    from ..schemas.evaluation import load_settings
    from ..schemas.release_reader import Release

    (names, functions), folder = _models(model), local_path(out)
    baselines = [Baseline(name) for name in names if is_baseline(name)]
    names = [name for name in names if not is_baseline(name)]
    options: dict[str, Any] = {"coordinates": coordinates, "task": task, "match": match}
    options |= {"detector": detector, "rules": rules, "inference": inference, "scorer": scorer}
    settings = load_settings(optional_path(config), overrides, [*names, *filter(None, [judge])])
    evaluation = Evaluation(options, settings, judge, [folder], folder, on_progress)
    require_room_for_scores(folder)
    whole = evaluation.admitted(Release.open(release_path(release), split))
    asked = whole.first(limit)
    kinds = evaluation.grouped(asked.entries)
    evaluation.require_effect(whole, overrides, bool(prompt), bool(media_root))
    for kind, own in kinds.items():
        if on_environment and (environment := kind.environment(own)):
            on_environment(environment)
    asker, grader = (
        Code.read(local_path(path), sandbox) if path else None for path in (inference, scorer)
    )
    prompts = dict.fromkeys(evaluation.prompt_names, local_path(prompt)) if prompt else {}
    with calling(folder, settings, on_progress, prompts) as caller:
        run = Run(folder, asked.manifest.name, evaluation.options["task"] or USUAL_TASK)
        judging = caller.endpoint(judge) if judge else None
        endpoints = [caller.endpoint(name, run.revision(name)) for name in names]
        for name, function in functions.items():
            endpoints.append(caller.function(name, function))
            run.forget(name)
        parts: dict[str, Any] = {}
        for kind, own in kinds.items():
            parts |= kind.begin(caller, asked, own, run)
        askings = [Asking(caller, own, evaluation, asker, parts) for own in endpoints]
        run.admit(
            {asking.model.name: asking.protocol for asking in askings}
            | {baseline.name: baseline.protocol for baseline in baselines}
        )
        evaluation.prepare(asked)
        # A baseline needs no picture but those that tools work on.
        seen = [e for e in asked.entries if askings or evaluation.of(e).whole_pictures]
        root = optional_path(media_root)
        with viewing(asked.with_entries(seen), evaluation, root, folder / CALLS) as views:
            by_id = {view.entry.item.id: view for view in views}
            every = [by_id.get(entry.item.id) or View(entry) for entry in asked.entries]
            for baseline in baselines:
                baseline.ask(every, evaluation, run)
            for asking in askings:
                asking.ask(views, run)
        replies = run.replies({entry.item.id: entry.content_hash for entry in whole.entries})
        if judging:
            evaluation.ask_judge(caller, judging, asked, replies)
        apart = (evaluation.of(entry).has_own_prompt(entry) for entry in asked.entries)
        notes = [_OWN_PROMPTS] if prompt and any(apart) else []
        scored = closed_part(whole, whole.hidden_splits, notes)
        # A trial with a small limit must not cut down what earlier models were scored on.
        scored = scored.first(limit and max(limit, run.reach(scored.entries)))
        # Each reply says which coordinates it was asked for.
        evaluation.options["coordinates"] = None
        scoring = Scorer(scored, evaluation, grader)
        board = leaderboard(scoring, replies, scoring.outcomes(replies), notes)
        return ScoreResult(**board, spend=caller.spend())


def _models(given: Any) -> tuple[list[str], dict[str, Function]]:
    if isinstance(given, Mapping):
        named = list(given.items())
    else:
        models = [given] if isinstance(given, str) or callable(given) else list(given or ())
        named = [
            (own if isinstance(own, str) else _name(own), own) for own in dict.fromkeys(models)
        ]
    if not named or not all(own == name or callable(own) for name, own in named):
        raise InputError("give at least one --model: a name, or in Python a function.")
    if len(dict(named)) < len(named) or any(":" in name for name, own in named if callable(own)):
        raise InputError(
            'each function needs a name of its own, with no colon. Write {"NAME": function}.'
        )
    functions = {name: own for name, own in named if callable(own)}
    return [name for name, _ in named if name not in functions], functions


def _name(function: object) -> str:
    return str(getattr(function, "__name__", type(function).__name__)).strip("<>")
