"""The items of a release that a person may decide on, the doubtful ones first."""

import json
from dataclasses import dataclass
from pathlib import Path

import pyarrow.parquet as pq

from ...evaluator.suite import Entry, open_suite
from ...schemas.decisions import Decision, Subject, add_decision, read_decisions
from ...schemas.errors import InputError
from ...schemas.item import Item
from ...schemas.release import HELD, table_file, verified_file


@dataclass(frozen=True)
class Case:
    item: Item
    content_hash: str
    # None for an item that is held back.
    entry: Entry | None

    @property
    def subject(self) -> Subject:
        return self.item.id, self.content_hash

    @property
    def distractors(self) -> list[str]:
        return list(json.loads(self.item.scoring or "{}").get("distractors", ()))


class Queue:
    def __init__(self, release: Path, path: Path | None) -> None:
        self._suite = suite = open_suite(release)
        self.name = suite.manifest.name
        self.path = path or _usual_file(release, self.name, suite.manifest.recipe.get("review"))
        self.decisions = read_decisions(self.path)
        self.cases = self._held() + [Case(e.item, e.content_hash, e) for e in suite.entries]

    def _held(self) -> list[Case]:
        if HELD not in self._suite.manifest.tables:
            return []
        path = verified_file(self._suite.folder, self._suite.manifest, table_file(HELD))
        own = ["source", "id", "source_id", "question", "answer", "scoring", "doubt"]
        return [
            Case(Item(origin=HELD, **{name: row[name] for name in own}), row["content_hash"], None)
            for row in pq.read_table(path, columns=[*own, "content_hash"]).to_pylist()
        ]

    def pictures(self, case: Case) -> list[bytes]:
        if case.entry:
            return next(self._suite.pictures([case.entry]))[1]
        path, own = self._suite.folder / table_file(HELD), [("id", "=", case.item.id)]
        (images,) = pq.read_table(path, columns=["images"], filters=own)["images"].to_pylist()
        return [image["bytes"] for image in images]

    def decide(self, decision: Decision) -> None:
        add_decision(self.path, decision)
        self.decisions[decision.id, decision.content_hash] = decision

    def next_open(self, start: int) -> int:
        """Past the end if every item from `start` on is decided."""
        later = range(start, len(self.cases))
        open_ = (at for at in later if self.cases[at].subject not in self.decisions)
        return next(open_, len(self.cases))

    def counts(self) -> dict[str, int]:
        made = [self.decisions.get(case.subject) for case in self.cases]
        said = [decision.decision for decision in made if decision]
        waiting = sum(not (d or case.entry) for d, case in zip(made, self.cases, strict=True))
        return {
            "accepted": said.count("accept"),
            "rejected": said.count("reject"),
            "waiting": waiting,
        }


def _usual_file(release: Path, name: str, written: object) -> Path:
    """Beside the recipe, if the release lies where a build puts it by default.

    A release may be a stranger's, so it can name only a .jsonl file below that folder.
    """
    parent = release.absolute().parent
    base = parent.parent if parent.name == "outputs" else Path.cwd()
    path = base / str(written or f"{name}.review.jsonl")
    if path.suffix != ".jsonl" or not path.resolve().is_relative_to(base.resolve()):
        raise InputError(
            f"the release keeps its decisions in {path}. Name the file in --decisions."
        )
    return path
