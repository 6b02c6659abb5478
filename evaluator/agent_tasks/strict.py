"""Mark checkpoints by what each step really showed."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from ...schemas.agent_tasks.key import Checkpoint, Evidence
from ...schemas.agent_tasks.records import Trace
from .answers import passes_check, says, states
from .image_store import Pictures
from .judge import Judge, Ruling
from .records import Mark
from .steps import (
    IN_CODE,
    family,
    is_visual,
    is_web,
    lineage,
    operation_in,
    stated,
    steps_of,
    written,
)
from .upstream import has_metric

# For each checkpoint that it judges. More pictures would be more chances of a lucky verdict.
_PICTURES_JUDGED = 3
_CHARACTERS_JUDGED = 16_000

# For each step that may meet a checkpoint, whether it does; None if that is not known.
_Findings = dict[int, bool | None]


def needs_judge(own: Checkpoint) -> bool:
    if own.axis == "S":
        return own.fact is None
    return own.axis == "V" and own.evidence is None and own.visual_check is not None


@dataclass
class Marking:
    trace: Trace
    pictures: Pictures
    judge: Judge

    def __post_init__(self) -> None:
        self._steps = {at: own for at, own in steps_of(self.trace.events).items() if own.ok}

    def marks(self, checkpoints: Sequence[Checkpoint]) -> list[Mark]:
        most = _PICTURES_JUDGED * sum(own.axis == "V" and needs_judge(own) for own in checkpoints)
        findings = [self._findings(own, most) for own in checkpoints]
        hits = [[at for at, met in own.items() if met] for own in findings]
        coded = [at for at, own in enumerate(checkpoints) if _is_coded(own)]
        tools = _one_each({at: self._operations(checkpoints[at]) for at in coded})
        # A step serves two checkpoints only where its content shows that it does.
        alone = {at: hits[at] for at in coded if checkpoints[at].evidence is None}
        taken, marks = _one_each(alone), []
        for at, own in enumerate(checkpoints):
            hit = taken.get(at) if at in alone else next(iter(hits[at]), None)
            unknown = None in findings[at].values() or (needs_judge(own) and not self.judge.present)
            passed = True if hit is not None else None if unknown else False
            tool = bool(passed) or at in tools if at in coded else None
            by_content = own.axis == "V" and (own.evidence or own.visual_check is not None)
            marks.append(Mark(own.id, own.axis, passed, hit, tool, passed if by_content else None))
        return marks

    def _findings(self, own: Checkpoint, most: int) -> _Findings:
        if needs_judge(own) and not self.judge.present:
            return {}
        if own.axis == "S":
            web = {at: stated(event) for at, event in self._steps.items() if is_web(event)}
            return {at: self._finds(own, at, text) for at, text in web.items() if text}
        if own.axis != "V":
            check = own.answer_check if own.axis == "R" else None
            answer = self.trace.answer
            return {len(self.trace.events): bool(check and answer and passes_check(answer, check))}
        if own.evidence:
            return self._exposing(own.evidence)
        if own.visual_check is not None:
            return self._judged(own, most)
        return dict.fromkeys(self._operations(own) if _is_coded(own) else (), True)

    def _finds(self, own: Checkpoint, at: int, text: str) -> bool | None:
        if own.fact is not None:
            return states(text, own.fact)
        call, result = written(self._steps[at]), text[:_CHARACTERS_JUDGED]
        ruling = self.judge.on_search(own.description, [call], [result])
        return bool(ruling.value.get("met")) if ruling and ruling.value else None

    def _exposing(self, evidence: Evidence) -> _Findings:
        """Up to the first step that does."""
        from ...agent_tools.pictures.evidence import exposes

        found: _Findings = {}
        for at, event in self._steps.items():
            if event.tool == "ocr" and evidence.text and states(stated(event), evidence.text):
                return {at: True}
            for index in event.images if is_visual(event) else ():
                original, picture = map(self.pictures.open, (evidence.image_index, index))
                if not (original and picture):
                    found[at] = None
                elif exposes(evidence, original, picture):
                    return {at: True}
        return found

    def _judged(self, own: Checkpoint, most: int) -> _Findings:
        """The judge sees the last pictures that come from the checkpoint's operation."""
        check, operations = own.visual_check or {}, set(self._operations(own))
        question, expected = (str(check.get(k, "")) for k in ("question", "expected_answer"))
        made = [
            (index, lineage(self.trace.events, at) & operations if _is_coded(own) else {at})
            for at, event in self._steps.items()
            for index in event.images
            if is_visual(event)
        ]
        found: _Findings = {}
        for index, steps in [pair for pair in made if pair[1]][-most:]:
            seen = _shows(self.judge.on_picture(question, self.pictures, index, True), expected)
            if seen is not False and not found.get(max(steps)):
                found[max(steps)] = seen
        return dict(sorted(found.items()))

    def _operations(self, own: Checkpoint) -> list[int]:
        """The steps of the kind that the checkpoint's verifier asks for."""
        verifier = str((own.code_check or {}).get("verifier") or "").strip().lower()
        kind, _, detail = (part.strip() for part in verifier.partition(":"))
        visual = {at: event for at, event in self._steps.items() if is_visual(event)}
        if kind.startswith("require_images"):
            least = max(int(detail[:9]), 1) if detail.isdecimal() else 1
            return [at for at, event in visual.items() for _ in event.images][least - 1 :]
        if kind.startswith("require_metrics"):
            name = str((own.code_check or {})["verifier"]).partition(":")[2].strip()
            return list(visual) if has_metric(self.trace, name) else []
        named = detail if kind == "require_op" else operation_in(verifier)
        wanted = {named} if named else {name.lower() for name in own.tools} or {IN_CODE}
        return [at for at, event in visual.items() if wanted & {event.tool, family(event), IN_CODE}]


def _is_coded(own: Checkpoint) -> bool:
    return own.axis == "V" and own.code_check is not None


def _shows(ruling: Ruling | None, expected: str) -> bool | None:
    if not (ruling and ruling.value):
        return None
    return bool(ruling.value.get("visible")) and says(str(ruling.value.get("answer")), expected)


def _one_each(options: Mapping[int, Sequence[int]]) -> dict[int, int]:
    """A step of its own for as many checkpoints as can have one, the earliest where it is free."""
    holders: dict[int, int] = {}

    def place(checkpoint: int, tried: set[int]) -> bool:
        for step in sorted(options[checkpoint], key=lambda step: step in holders):
            if step not in tried:
                tried.add(step)
                if step not in holders or place(holders[step], tried):
                    holders[step] = checkpoint
                    return True
        return False

    for checkpoint in options:
        place(checkpoint, set())
    return {checkpoint: step for step, checkpoint in holders.items()}
