"""The Evaluator and the Scorer: what each is told, and how its code is tried and measured."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain, zip_longest
from typing import Any

from ...core.errors import excerpt
from ...models.chat.endpoint import Endpoint
from ...schemas.release_reader import Entry
from ..outcomes import Outcome, SavedReply
from ..scorers import NO_VERDICT
from ..scoring import Scorer
from ..views import View
from .inference import MOST_CALLS, infer_all, item_to_infer
from .sandbox import Code
from .scorer import item_to_score, score_all
from .writing import Trial, Writer, Written, catches_exceptions

_SHOWN_CHARACTERS = 1500
_SAME_SCORE = 1e-6


@dataclass(frozen=True)
class Case:
    entry: Entry
    reply: SavedReply
    verdict: float | None = None


def varied(entries: Iterable[Entry]) -> list[Entry]:
    """Each source's answer types take turns, so that the first few show them all."""
    kinds: dict[tuple[str, str], list[Entry]] = defaultdict(list)
    for entry in entries:
        kinds[entry.item.source, entry.item.answer_type].append(entry)
    return [v for v in chain.from_iterable(zip_longest(*kinds.values())) if v is not None]


def _shortened(sample: dict[str, Any]) -> dict[str, Any]:
    half = _SHOWN_CHARACTERS // 2
    return {
        key: f"{value[:half]} [...] {value[-half:]}"
        if isinstance(value, str) and len(value) > _SHOWN_CHARACTERS
        else value
        for key, value in sample.items()
    }


def write_inference(writer: Writer, target: Endpoint, views: Sequence[View], notes: str) -> Written:
    def trial(code: Code) -> Trial:
        if catches_exceptions(code):
            return Trial(["it catches exceptions; let them through"])
        inferred = infer_all(code, writer.caller, target, views)
        faults = [own.fault for own in inferred if own.fault]
        if not faults and all(own.reply.stop != "finished" for own in inferred):
            last = inferred[0].reply
            faults = [f"no call was answered in full ({last.stop}): {excerpt(last.text, 400)}"]
        return Trial(faults)

    samples = [_shortened(item_to_infer(view)) for view in views]
    brief = {"target": target.full_name, "most_calls": MOST_CALLS, "notes": notes}
    return writer.write("evaluator", trial, samples=samples, **brief)


def _outcomes(code: Code, scorer: Scorer, cases: Sequence[Case]) -> list[tuple[Outcome, bool]]:
    """Each with whether the code left it to the built-in scorer."""
    coded = score_all(code, [(case.entry, case.reply) for case in cases])
    return [
        (own, False)
        if isinstance(own, Outcome)
        else (scorer.built_in(case.entry, SavedReply(own)), True)
        for case, own in zip(cases, coded, strict=True)
    ]


def _failed(outcome: Outcome) -> bool:
    """An open answer may be left for a judge."""
    return outcome.score is None and outcome != NO_VERDICT


def write_scorer(writer: Writer, scorer: Scorer, cases: Sequence[Case], notes: str) -> Written:
    silent = [Case(case.entry, SavedReply("")) for case in cases]

    def trial(code: Code) -> Trial:
        faults, disputes = [], []
        tried = [*cases, *silent]
        for case, (outcome, _) in zip(tried, _outcomes(code, scorer, tried), strict=True):
            about = f"on the reply {excerpt(case.reply.response[-200:], 220)}"
            if _failed(outcome):
                faults.append(f"{about}: {outcome.detail}")
            elif outcome.score is None:
                continue
            elif not case.reply.response and outcome.score:
                faults.append("it gave credit for an empty reply")
            elif case.verdict is not None and abs(outcome.score - case.verdict) > _SAME_SCORE:
                disputes.append(f"{about} it gave {outcome.score:g}, not {case.verdict:g}")
        return Trial(faults, disputes)

    samples = [
        {"item": _shortened(item_to_score(case.entry))}
        | _shortened({"reply": case.reply.response})
        | ({} if case.verdict is None else {"expected": case.verdict})
        for case in cases
    ]
    return writer.write("scorer", trial, samples=samples, notes=notes)


def agreement(code: Code, scorer: Scorer, cases: Sequence[Case]) -> dict[str, Any]:
    """A case on which the code fails counts as a disagreement."""
    outcomes = _outcomes(code, scorer, cases)

    def against(others: Sequence[float | None]) -> dict[str, Any] | None:
        compared = [
            (case, outcome.score, other)
            for case, (outcome, _), other in zip(cases, outcomes, others, strict=True)
            if other is not None and outcome != NO_VERDICT
        ]
        differing = [
            {"id": case.entry.item.id, "reply": case.reply.response, "code": own, "other": other}
            for case, own, other in compared
            if own is None or abs(own - other) > _SAME_SCORE
        ]
        if not compared:
            return None
        share = 1 - len(differing) / len(compared)
        return {"share": share, "compared": len(compared), "examples": differing[:20]}

    # Where the built-in scorer read nothing, or did the code's work, it is no witness.
    built_in = [scorer.built_in(case.entry, case.reply) for case in cases]
    witnessed = [
        other.score if other.status == "scored" and not handed else None
        for other, (_, handed) in zip(built_in, outcomes, strict=True)
    ]
    return {
        "replies": len(cases),
        "failed": sum(_failed(outcome) for outcome, _ in outcomes),
        "handed_over": sum(handed for _, handed in outcomes),
        "built_in": against(witnessed),
        "verdicts": against([case.verdict for case in cases]),
    }
