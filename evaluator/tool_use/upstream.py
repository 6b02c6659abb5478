"""What PhysTool-Bench's released scorers compute, faults included, in their own layout."""

from collections.abc import Sequence
from itertools import combinations
from typing import Any

from ...schemas.tool_use.key import SceneKey
from .names import FUZZY_THRESHOLD, Match, other_numbers, same_words, similarity, trimmed
from .paper import k_name, ratio

Result = dict[str, Any]

_STRING_SCORE = "Exact/String Match"


def recognition_row(visible: Sequence[str], names: Sequence[str], match: Match) -> Result:
    """Unrounded. Each name in turn takes a tool from those that are left."""
    pool, pairs, unmatched = list(map(trimmed, visible)), [], []
    for name in map(trimmed, names):
        if found := _pick(name, pool, match):
            tool, score = found
            pool.remove(tool)
            pairs.append({"predicted": name, "ground_truth_match": tool, "similarity_score": score})
        else:
            unmatched.append(name)
    return {
        "metrics": {
            "precision": ratio(len(pairs), len(names)),
            "recall": ratio(len(pairs), len(visible)),
        },
        "matching_details": {
            "matched_pairs": pairs,
            "unmatched_predictions": unmatched,
            "missed_ground_truth": pool,
        },
    }


def _pick(name: str, pool: Sequence[str], match: Match) -> tuple[str, float | str] | None:
    if match == "string":
        return next(((tool, _STRING_SCORE) for tool in pool if same_words(name, tool, pool)), None)
    scores = [similarity(name, tool) for tool in pool]
    best = max(scores, default=0.0)
    return (pool[scores.index(best)], round(best, 3)) if best else None


def recognition_result(rows: Sequence[Result], match: Match) -> Result:
    summary: Result = {"match_method_used": match}
    for rate in ("precision", "recall"):
        summary[f"average_{rate}"] = round(sum(row["metrics"][rate] for row in rows) / len(rows), 4)
    summary["total_images_evaluated"] = len(rows)
    if match == "fuzzy":
        summary["fuzzy_threshold"] = FUZZY_THRESHOLD
    rounded = [
        row | {"metrics": {name: round(rate, 4) for name, rate in row["metrics"].items()}}
        for row in rows
    ]
    return {"summary": summary, "per_image_results": rounded}


def planning_row(key: SceneKey, names: Sequence[str], ks: Sequence[int]) -> Result:
    targets, said = [target.lower() for target in key.targets], list(dict.fromkeys(names))
    matched = _matches(key, targets, said)
    step_of = {target: key.steps[targets.index(target)] for target in targets}
    steps = [step_of[matched[name]] for name in said if name in matched]

    def starts_well(k: int) -> bool:
        if len(said) < k or not all(name in matched for name in said[:k]):
            return False
        earlier = {target for target, step in step_of.items() if step < max(steps[:k])}
        return steps[:k] == sorted(steps[:k]) and earlier <= {matched[name] for name in said[:k]}

    hits, count = len(matched), len(targets)
    starts = {k_name(k): starts_well(k) if k <= count else None for k in ks}
    return {
        "identified_tools": list(names),
        "matched_details": matched,
        "num_identified": len(said),
        "num_target": count,
        "ordered": key.ordered,
        "success_rate": len(said) == hits == count and (not key.ordered or steps == sorted(steps)),
        "success_rate_at_k": starts if key.ordered else None,
        "precision": {
            "correct_tools": hits,
            "total_predicted": len(said),
            "value": ratio(hits, len(said)),
        },
        "recall": {"correct_tools": hits, "total_target": count, "value": ratio(hits, count)},
        "pairwise_order_accuracy": _pairwise(key.steps, steps) if key.ordered else None,
    }


def _matches(key: SceneKey, targets: Sequence[str], said: Sequence[str]) -> dict[str, str]:
    """Aliases first, then equal names, then plurals; each target goes to its earliest name."""
    meanings = {name.lower(): tool.lower() for name, tool in key.aliases.items()}
    for name in said:
        if name in targets:
            meanings.setdefault(name, name)
    plurals = {form: target for target in reversed(targets) for form in other_numbers(target)}
    for name in said:
        if name in plurals:
            meanings.setdefault(name, plurals[name])
    earliest: dict[str, str] = {}
    predicted = set(said)
    for name, tool in meanings.items():
        if name in predicted and tool in targets:
            earliest.setdefault(tool, name)
    return {name: tool for tool, name in earliest.items()}


def _pairwise(labelled: Sequence[int], predicted: Sequence[int]) -> Result | None:
    if not (in_labels := sum(first < second for first, second in combinations(labelled, 2))):
        return None
    rising = [first < second for first, second in combinations(predicted, 2) if first != second]
    return {
        "correct_pairs": sum(rising),
        "total_pairs_1": in_labels,
        "total_pairs_2": len(rising),
        "value_1": sum(rising) / in_labels,
        "value_2": ratio(sum(rising), len(rising)),
    }


def planning_result(rows: Sequence[Result], ks: Sequence[int]) -> Result:
    ordered = [row for row in rows if row["ordered"]]
    paired = [pairs for row in rows if (pairs := row["pairwise_order_accuracy"])]
    exact = sum(row["success_rate"] for row in rows)

    def at(name: str) -> Result:
        valid = [start for row in ordered if (start := row["success_rate_at_k"][name]) is not None]
        share = ratio(sum(valid), len(valid))
        return {"success_count": sum(valid), "valid_tasks": len(valid), "percentage": share}

    def mean(values: Sequence[float]) -> float | None:
        return sum(values) / len(values) if values else None

    summary = {
        "total_evaluated": len(rows),
        "ordered_tasks": len(ordered),
        "unordered_tasks": len(rows) - len(ordered),
        "success_rate": {"count": exact, "percentage": ratio(exact, len(rows))},
        "success_rate_at_k": {name: at(name) for name in map(k_name, ks)} if ordered else None,
        "average_precision": mean([row["precision"]["value"] for row in rows]),
        "average_recall": mean([row["recall"]["value"] for row in rows]),
        "overall_average_pairwise_order_accuracy": mean([pairs["value_1"] for pairs in paired]),
        "average_correct_pairwise_order_accuracy": mean([pairs["value_2"] for pairs in paired]),
    }
    return {"summary": summary, "evaluations": list(rows)}
