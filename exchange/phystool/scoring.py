"""Score files in PhysTool-Bench's own formats, by the paper's rules or by the released code's."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

from ...core.errors import InputError, RowError, excerpt
from ...evaluator.tool_use import upstream
from ...evaluator.tool_use.metrics import Scored, scene_figures, scored, start_values
from ...evaluator.tool_use.names import Match, Task
from ...evaluator.tool_use.paper import Plan, Selection, k_name, score_plan, score_recognition
from ...evaluator.tool_use.scene_names import SceneNames
from ...stages.formats.files import find_files
from ...stages.formats.grid import readable_rows
from ...stages.formats.table import Row, Table
from ...stages.results.records import label as cell_text
from . import files
from .files import Label
from .results import PREDICTED, predicted, predicted_names, result_scene, task_of
from .scene_cells import alias_table

Result = dict[str, Any]


@dataclass(frozen=True)
class Prediction:
    row: Row
    names: list[str]
    # The name of the scene that it is about, which may have no label.
    scene: str


@contextmanager
def _at(name: str, place: str) -> Iterator[None]:
    try:
        yield
    except RowError as error:
        raise InputError(f"{name}, {place}: {error.detail}.") from None


def _file(written: str) -> Path:
    if not (path := Path(written).expanduser()).is_file():
        raise InputError(f"{written}: {'a folder; name a' if path.is_dir() else 'no such'} file.")
    return path


def _table(written: str) -> Table:
    _file(written)
    return files.open_records(find_files(written, Path.cwd()).data[0], written)


def read_labels(written: str, aliases: str | None, notes: list[str]) -> dict[str, Label]:
    labels: dict[str, Label] = {}
    repeated = []
    for row in readable_rows(_table(written), notes):
        with _at(written, row.place):
            label = files.read_label(row.fields)
        if labels.pop(label.name, label) != label:
            repeated.append(f"{excerpt(label.name)} in {row.place}")
        labels[label.name] = label
    if not labels:
        raise InputError(f"{written}: has no labels. Give a file such as corrected_tools.json.")
    _note(notes, repeated, "labels differ from an earlier one of their scene, and replace it")
    if aliases is None:
        return labels
    tables = files.read_alias_file(_file(aliases), aliases)
    for name, table in tables.items():
        with _at(aliases, f"scene {excerpt(name)}"):
            own = {"aliases": alias_table(table)}
        if name in labels:
            labels[name] = replace(labels[name], key=labels[name].key.model_copy(update=own))
    strangers = [excerpt(name) for name in tables if name not in labels]
    _note(notes, strangers, f"entries of {aliases} are not named ID_slot_SLOT after a label")
    return labels


def read_predictions(
    written: str, task: Task | None, labels: Mapping[str, Label], notes: list[str]
) -> tuple[Task, list[Prediction]]:
    table = _table(written)
    rows = list(readable_rows(table, notes))
    lacking = [row.place for row in rows if PREDICTED not in row.fields]
    if rows and len(lacking) == len(rows):
        found = ", ".join(list(rows[0].fields)[:12])
        raise InputError(
            f"{written}: no row has `{PREDICTED}`; the first has {found}. Give a results file of "
            "PhysTool-Bench, or use `benchloom score` on a release."
        )
    _note(notes, lacking, f"rows have no `{PREDICTED}`, and count as empty")
    task = task or task_of(table, rows)
    predictions = []
    for row in rows:
        with _at(written, row.place):
            names = predicted_names(predicted(table, row), task)
            predictions.append(Prediction(row, names, result_scene(row.fields, task, labels)))
    if len(models := {str(row.fields.get("model_used")) for row in rows} - {"None"}) > 1:
        notes.append(f"{written} mixes {len(models)} models in `model_used`; give each a file")
    return task, predictions


def _note(notes: list[str], cases: Sequence[str], what: str) -> None:
    if cases:
        notes.append(f"{what}: {len(cases):,}, such as {cases[0]}")


@dataclass(frozen=True)
class ToolFiles:
    labels: Mapping[str, Label]
    predictions: Sequence[Prediction]
    task: Task
    match: Match
    ks: Sequence[int]
    notes: list[str] = field(default_factory=list)

    def by_paper(self) -> tuple[Result, Result]:
        """The scores in their published layout, and the figures with intervals."""
        last = {prediction.scene: prediction.names for prediction in self.predictions}
        scores = {
            name: self._score(label, last.get(name, [])) for name, label in self.labels.items()
        }
        joined = [(p, self.labels.get(p.scene)) for p in self.predictions]
        self._note_coverage(joined, "count as empty answers", "only the last counts")
        self._note_lines()
        scenes = [scored(scores[n], len(label.key.targets), n) for n, label in self.labels.items()]
        rates = ("em", "tcr") * (self.task == "planning") + ("precision", "recall", "f1")
        summary: Result = {"scenes": len(scenes)}
        summary |= {rate: sum(s.values[rate] for s in scenes) / len(scenes) for rate in rates}
        if self.task == "planning":
            starts = [s.sr_at_k for s in scores.values() if isinstance(s, Plan) and s.sr_at_k]
            summary["sr_at_k"] = {
                name: {
                    "successes": sum(own[name] is True for own in starts),
                    "eligible": sum(own[name] is not None for own in starts),
                    "ordered": len(starts),
                }
                for name in map(k_name, self.ks)
            }
        layout = {"summary": summary, "scenes": {name: asdict(s) for name, s in scores.items()}}
        return layout, scene_figures(scenes)

    def by_upstream(self) -> tuple[Result, Result]:
        find = self._upstream_join()
        joined = [(prediction, find(prediction.row.fields)) for prediction in self.predictions]
        pairs = [(prediction, label) for prediction, label in joined if label]
        if not pairs:
            raise InputError(
                "no prediction has a label, so the upstream rules give no result. A row's "
                f"`original_id` must be a label's `id`, such as {excerpt(self._first.set_id)}."
            )
        self._note_coverage(joined, "upstream leaves them out", "upstream counts each")
        self._note_lines()
        rows = [self._upstream_row(prediction, label) for prediction, label in pairs]
        scenes = [
            Scored(_upstream_values(row), len(label.key.targets), str(at))
            for at, (row, (_, label)) in enumerate(zip(rows, pairs, strict=True))
        ]
        self._note_faults(pairs, rows, scenes)
        if self.task == "planning":
            return upstream.planning_result(rows, self.ks), scene_figures(scenes)
        return upstream.recognition_result(rows, self.match), scene_figures(scenes)

    @property
    def _first(self) -> Label:
        return next(iter(self.labels.values()))

    def _score(self, label: Label, names: Sequence[str]) -> Selection:
        scene = SceneNames.of(label.key, label.visible)
        if self.task == "planning":
            return score_plan(scene, names, self.ks)
        return score_recognition(scene, names, self.match)

    def _upstream_join(self) -> Callable[[Mapping[str, Any]], Label | None]:
        def text(fields: Mapping[str, Any], name: str) -> str:
            return cell_text(fields.get(name), name) or ""

        if self.task == "planning":
            places = {(label.set_id, label.slot): label for label in self.labels.values()}
            return lambda row: places.get((text(row, "original_id"), files.slot_of(row)))
        index = {
            name: label
            for label in self.labels.values()
            for name in (label.set_id, f"{label.set_id}_{label.slot}")
        }
        return lambda row: index.get(text(row, "id")) or index.get(text(row, "original_id"))

    def _upstream_row(self, prediction: Prediction, label: Label) -> Result:
        ids = {name: prediction.row.fields.get(name) for name in ("id", "original_id")}
        if self.task == "planning":
            row = upstream.planning_row(label.key, prediction.names, self.ks)
            return row | ids | {"slot": label.slot}
        visible = label.key.tools if label.visible is None else label.visible
        return ids | upstream.recognition_row(visible, prediction.names, self.match)

    def _note_coverage(
        self, joined: Sequence[tuple[Prediction, Label | None]], unanswered: str, repeated: str
    ) -> None:
        uses = Counter(label.name for _, label in joined if label)
        absent = [excerpt(name) for name in self.labels if name not in uses]
        _note(self.notes, absent, f"scenes with no row ({unanswered})")
        strays = [f"{excerpt(p.scene)} in {p.row.place}" for p, label in joined if not label]
        _note(self.notes, strays, "rows with no labelled scene (ignored)")
        twice = [excerpt(name) for name, count in uses.items() if count > 1]
        _note(self.notes, twice, f"scenes with several rows ({repeated})")

    def _note_lines(self) -> None:
        lines = [p.row.place for p in self.predictions if any("\n" in name for name in p.names)]
        what = "rows with names on several lines (only commas part names; `score` reads lists)"
        _note(self.notes, lines, what)

    def _note_faults(
        self,
        pairs: Sequence[tuple[Prediction, Label]],
        rows: Sequence[Result],
        scenes: Sequence[Scored],
    ) -> None:
        other_slot, differing, above_one = [], [], []
        for (prediction, label), row, scene in zip(pairs, rows, scenes, strict=True):
            place = prediction.row.place
            paper = scored(self._score(label, prediction.names), 0, "").values
            if prediction.scene in self.labels and prediction.scene != label.name:
                other_slot.append(place)
            elif any(abs(paper.get(n, v) - v) > 1e-9 for n, v in scene.values.items()):
                differing.append(place)
            if (order := row.get("pairwise_order_accuracy")) and order["value_1"] > 1:
                above_one.append(place)
        _note(self.notes, other_slot, "rows that upstream scores against another slot's tools")
        cause = "repeats, aliases or plurals" if self.task == "planning" else "repeats or order"
        _note(self.notes, differing, f"rows that the paper's rules score otherwise, for {cause}")
        _note(self.notes, above_one, "rows with a pairwise accuracy above 1, from unsorted steps")


def _upstream_values(row: Result) -> dict[str, float]:
    if "metrics" in row:
        return dict(row["metrics"])
    values = {"em": row["success_rate"]} | {n: row[n]["value"] for n in ("precision", "recall")}
    return values | start_values(row["success_rate_at_k"])
