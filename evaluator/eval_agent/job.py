"""One job of the Eval Agent: its samples, its files, and the record of its rounds."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ...core.errors import BenchloomError, InputError
from ...core.files import write_json, write_text
from ...models.chat.endpoint import Endpoint
from ...schemas.release_reader import Entry, Release
from ..outcomes import Replies, SavedReply, settled_outcome
from ..scoring import Scorer
from ..views import View
from . import roles
from .inference import infer_all
from .roles import Case, varied
from .sandbox import Code
from .writing import Writer, Written

FORMAT = 1
_RECORD = "agent.json"
_FILES = {"evaluator": "infer.py", "scorer": "score.py"}


@dataclass
class AgentJob:
    writer: Writer
    release: Release
    notes: str
    samples: int
    # The most items that a model is asked for the agreement figure.
    limit: int
    source: str | None
    _rounds: dict[str, list[dict[str, Any]]] = field(default_factory=dict)
    _files: dict[str, Path] = field(default_factory=dict)
    _warnings: list[str] = field(default_factory=list)

    @property
    def _entries(self) -> list[Entry]:
        own = (e for e in self.release.entries if self.source in (None, e.item.source))
        return varied(entry for entry in own if entry.item.answer is not None)

    @property
    def asked(self) -> Release:
        return self.release.with_entries(self._entries[: self.samples + self.limit])

    def write_inference(self, target: Endpoint, views: Sequence[View]) -> Replies:
        if not (views := [view for view in views if not view.lack_for(target)]):
            raise InputError("no item has an answer and its pictures. Give --media-root.")
        written = roles.write_inference(self.writer, target, views[: self.samples], self.notes)
        inferred = infer_all(self._saved("evaluator", written), self.writer.caller, target, views)
        if faults := [own.fault for own in inferred if own.fault]:
            self._warnings.append(f"infer.py failed on {len(faults)} of {len(views)}: {faults[0]}")
        own = (SavedReply(own.reply.text, own.reply.stop) for own in inferred)
        return {target.name: {v.entry.item.id: r for v, r in zip(views, own, strict=True)}}

    def write_scorer(
        self, replies: Replies, verdicts: Mapping[str, Mapping[str, float]]
    ) -> dict[str, Any]:
        """The agreement is measured on items that the Scorer never saw."""
        if len(replies) == len(verdicts) == 1:
            verdicts = dict(zip(replies, verdicts.values(), strict=True))
        by_item = [
            [
                Case(entry, own[entry.item.id], verdicts.get(model, {}).get(entry.item.id))
                for model, own in replies.items()
                if not settled_outcome(entry, own.get(entry.item.id))
            ]
            for entry in self._entries
        ]
        if not (by_item := list(filter(None, by_item))):
            raise InputError("there is no finished reply to an item whose answer is known.")
        if verdicts and all(case.verdict is None for cases in by_item for case in cases):
            raise InputError("--verdicts has no model and item in common with --predictions.")
        count = min(self.samples, (len(by_item) + 1) // 2)
        shown = [cases[at % len(cases)] for at, cases in enumerate(by_item[:count])]
        scorer = Scorer(self.release)
        written = roles.write_scorer(self.writer, scorer, shown, self.notes)
        code = self._saved("scorer", written)
        if all(round_["problems"] for round_ in written.rounds):
            self._warnings.append("score.py still differs from the verdicts on some samples")
        held_out = [case for cases in by_item[count:] for case in cases]
        agreement = roles.agreement(code, scorer, held_out)
        if not (agreement["built_in"] or agreement["verdicts"]):
            self._warnings.append("nothing could check score.py; read it, or give --verdicts")
        self._record(agreement)
        return {
            "inference": self._files.get("evaluator"),
            "scorer": self._files["scorer"],
            "rounds": self._rounds,
            "agreement": agreement,
            "warnings": self._warnings,
        }

    def _saved(self, role: str, written: Written) -> Code:
        self._rounds[role] = written.rounds
        record = self._record(None)
        if written.code is None:
            raise BenchloomError(
                f"the {role.capitalize()}'s code did not work in {len(written.rounds)} rounds. "
                f"Its last problem: {written.rounds[-1]['problems'][0]}\n"
                f"{record} has every round. Raise --rounds, add --notes, or name a stronger agent."
            )
        name = " ".join(self.writer.model.full_name.split())
        text = f"# Model-written, by {name}.\n{written.code.text.rstrip()}\n"
        path = record.with_name(_FILES[role])
        if path.exists() and path.read_bytes() != text.encode():
            # The user may have edited it.
            free = (path.with_suffix(f".{number}.py") for number in range(1, 10_000))
            aside = path.rename(next(other for other in free if not other.exists()))
            self._warnings.append(f"the earlier {path.name} is now {aside.name}")
        self._files[role] = write_text(path, text)
        return written.code

    def _record(self, agreement: dict[str, Any] | None) -> Path:
        prompts, path = self.writer.caller.client.prompts, self.writer.caller.folder / _RECORD
        record = {
            "format": FORMAT,
            "agent": self.writer.model.full_name,
            "prompts": {name: prompts.stamp(name) for name in (*self._rounds, "mend")},
            "notes": self.notes,
            "sandboxed": self.writer.sandboxed,
            "rounds": self._rounds,
            "agreement": agreement,
        }
        write_json(path, record)
        return path
