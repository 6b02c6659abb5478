"""Items as `eval` would ask them, for the formats that a harness runs."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from ...core.errors import InputError
from ...evaluator.kinds import Evaluation
from ...evaluator.portable import packed_key, score_one
from ...evaluator.views import View, message_parts, viewing
from ...prompts.library import Prompts
from ...schemas.evaluation import EvalSettings
from ...schemas.item import Item, reason_code
from .code_copy import portable_rules
from .job import Job

SETTINGS = EvalSettings()

_NOT_ASKED = {
    "missing_media": "for lack of their pictures; give --media-root",
    "broken_media": "because a picture cannot be decoded",
    "too_large": "because a picture is too large",
    "closed_loop": "as only `benchloom eval` takes several turns",
    "no_start": "as they have no start",
    "no_world": "as their world cannot be opened here",
}
_NOT_SCORED = {
    "no_judge": "have open answers; give their replies to `benchloom score --judge`",
    "answer_hidden": "have hidden answers",
    "no_scorer": "have a type of answer with no built-in scorer",
    "no_region": "have no mask or polygon",
    "no_picture_size": "are answered in pixels and have no picture",
}
# Pixels with no picture show only once a reply has a point.
_PROBE = "[(0, 0)]"


@dataclass(frozen=True)
class Question:
    view: View
    prompt: str

    @property
    def item(self) -> Item:
        return self.view.entry.item

    @property
    def picture_size(self) -> tuple[int, int] | None:
        """What a reply in pixels is measured on."""
        pointed_at = self.item.answer_type == "points" and self.view.shown
        return self.view.shown[0].size if pointed_at else None

    @property
    def key(self) -> str:
        return packed_key(self.view.entry, self.picture_size)

    def parts(self, job: Job) -> list[dict[str, str]]:
        """The message, with its pictures stored in the export."""
        return [
            {"type": "text", "text": part}
            if isinstance(part, str)
            else {"type": "image", "image": job.store_picture(part.read())}
            for part in message_parts(self.view, self.prompt)
        ]


@contextmanager
def questions(job: Job) -> Iterator[dict[str, list[Question]]]:
    """By split. Their pictures can be read while the block lasts."""
    evaluation = Evaluation(settings=SETTINGS)
    with viewing(job.release, evaluation, job.media_root, job.folder) as views:
        lacks = [view.lack for view in views if view.lack]
        if len(lacks) == len(views):
            raise InputError(
                f"no item of {job.release.folder} can be asked. The first: {lacks[0]}. "
                "Give --media-root the folder with the pictures, or export to jsonl or csv."
            )
        for code, count in Counter(map(reason_code, lacks)).items():
            job.note(count, f"are left out, {_NOT_ASKED.get(code, code)}")
        prompts = Prompts()
        asked = {
            v.entry.item.id: Question(v, evaluation.of(v.entry).prompt(v, prompts))
            for v in views
            if not v.lack
        }
        yield {
            split: own
            for split, entries in job.splits.items()
            if (own := [asked[entry.item.id] for entry in entries if entry.item.id in asked])
        }


def note_unscored(job: Job, splits: dict[str, list[Question]]) -> None:
    rules = portable_rules()
    results = (score_one(rules, q.key, _PROBE) for own in splits.values() for q in own)
    codes = Counter(reason_code(result["detail"]) for result in results if "score" not in result)
    for code, count in codes.items():
        job.note(count, f"are asked but not scored, as they {_NOT_SCORED.get(code, code)}")


def may_get_formulas(splits: Mapping[str, Sequence[Question]]) -> bool:
    """Without Math-Verify, a harness would leave such replies out of its score."""
    return any(q.item.answer_type in ("number", "text") for own in splits.values() for q in own)
