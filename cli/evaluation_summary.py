"""What `eval`, `score`, `fidelity` and `eval-agent` print."""

from collections.abc import Callable, Mapping
from typing import Any

from ..api import AgentResult, FidelityResult, ScoreResult
from ..core.registry import Registry
from ..schemas.evaluation import scope_words
from .terminal import plain, print_spend, print_table, ranged

_STATUSES = ("scored", "unparsed", "truncated", "error", "missing", "unscorable")
# By their name in a model's figures, or in the result.
_FIGURES: Registry[Callable[[ScoreResult, Mapping[str, Any]], None]] = Registry(
    "part of the figures",
    {
        "tools": "cli.tool_use:print_scenes",
        "ceiling": "cli.tool_use:print_ceiling",
        "play": "cli.simulated:print_play",
        "traces": "cli.agent_tasks:print_traces",
    },
)


def _number(value: float | None) -> str:
    return "-" if value is None else f"{value:.3f}"


def print_scores(result: ScoreResult) -> None:
    models = result.models
    print(plain(f"{result.release}: {scope_words(vars(result))}\n"))
    if any(model["counts"]["askable"] for model in models.values()):
        _print_models(result)
    else:
        print("None of these items can be scored here; the warnings say why.")
    for name in (name for name in _FIGURES if getattr(result, name, None)):
        _FIGURES[name](result, getattr(result, name))
    print_spend(result.spend)
    if result.page:
        print(f"Page:    {result.page}")


def _print_models(result: ScoreResult) -> None:
    models = result.models
    if len(models) == 1:
        (only,) = models.values()
        for kind in ("dimension", "source"):
            parts = only[f"{kind}s"].items()
            rows = [(name, ranged(part), f"{part['denominator']:,}") for name, part in parts]
            if len(rows) > 1:
                print_table((kind, "score", "items"), rows)
    apart = next((name for name, model in models.items() if not model["rank"]), None)
    for name, model in models.items():
        counts, estimate = model["counts"], model["pool_estimate"]
        doubt = ", approximate" * (estimate["approximate"] and estimate["value"] is not None)
        outcomes = ", ".join(f"{counts[s]:,} {s}" for s in _STATUSES if counts[s])
        if name == apart:
            print("Not ranked, and scored only on the replies that they have:")
        rank = f"{model['rank']}. " if model["rank"] else ""
        print(rank + plain(name) + " (a baseline, not a model)" * model["baseline"])
        print(
            f"  score {ranged(model['score'])}; plain accuracy {ranged(model['accuracy'])}; "
            f"pool estimate {ranged(estimate)}{doubt}"
        )
        print(f"  over {counts['denominator']:,} of {counts['items']:,} items: {outcomes}")
        for metric, figure in model.get("metrics", {}).items():
            print(f"  {metric} {ranged(figure, 1, 3)}, over {figure['denominator']:,} replies")
        for kind in filter(model.get, _FIGURES):
            _FIGURES[kind](result, model[kind])
    places = {name: at for at, name in enumerate(models)}
    for pair in result.comparisons:
        if places[pair["second"]] == places[pair["first"]] + 1:
            verdict = "significant" if pair["significant"] else "not significant"
            gap = ranged(pair["difference"])
            print(plain(f"{pair['first']} minus {pair['second']}: {gap}, {verdict}"))


def print_fidelity(result: FidelityResult) -> None:
    print(
        f"{result.size:,} of {result.pool:,} items, {result.allocation}; "
        f"{sum(map(len, result.folds))} models in {len(result.folds)} folds; errors in points"
    )
    rows = [
        (
            name,
            f"{method['error']:.2f}",
            ranged(method["ratio"], 1, 2),
            _number(method["spearman"]),
            _number(method["kendall"]),
            "-" if method["coverage"] is None else f"{method['coverage']:.1%}",
        )
        for name, method in result.methods.items()
    ]
    if own := result.release:
        ranks = (_number(own["spearman"]), _number(own["kendall"]))
        rows.append(("this release", f"{own['error']:.2f}", "", *ranks, ""))
    print_table(("method", "error", "x uniform", "Spearman", "Kendall", "covered"), rows)
    needed = (f"{name} {method['size_needed']:,}" for name, method in result.methods.items())
    print(f"Items for an error of {result.wanted_error:g}: {', '.join(needed)}")
    if result.reference:
        print(f"Against the outside ranking of {len(result.reference['models'])} models:")
        print_table(
            ("ranked on", "score: Spearman", "Kendall", "pool: Spearman", "Kendall"),
            [
                (name, *(_number(value) for by in own.values() for value in by.values()))
                for name, own in result.reference["agreement"].items()
            ],
        )
    if result.page:
        print(f"Page:    {result.page}")


def print_agent(result: AgentResult) -> None:
    files = {"evaluator": result.inference, "scorer": result.scorer}
    for role, rounds in result.rounds.items():
        print(f"{role.capitalize()}: {files[role]}, after round {len(rounds)}")
    agreement = result.agreement
    print(
        f"On {agreement['replies']:,} replies that it was not tried on, the scorer failed on "
        f"{agreement['failed']:,} and handed {agreement['handed_over']:,} to the built-in one."
    )
    for key, other in (("built_in", "the built-in scorer"), ("verdicts", "the given verdicts")):
        if own := agreement[key]:
            print(f"Agreement with {other}: {own['share']:.1%} of {own['compared']:,}")
    print_spend(result.spend)
    inference = f"--inference {result.inference} " if result.inference else ""
    print(f"Read the code, then use it with {inference}--scorer {result.scorer}")
