"""Find Agentic-MME's run folders, and the task that each is about."""

import glob
import json
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from ...core.errors import InputError, RowError, excerpt
from ...evaluator.agent_tasks.items import is_task
from ...evaluator.outcomes import Outcomes, Replies, SavedReply
from ...evaluator.run import is_run
from ...schemas.release_reader import Entry, Release
from ...stages.formats.files import absolute
from ...stages.results.read import Reader
from ...stages.results.records import Record
from .run_reader import META, RunFolder

# As in runs/MODE/MODEL/TASK, with a folder to spare above.
_DEPTH = 4


def _run_folders(folder: Path, depth: int = _DEPTH) -> Iterator[Path]:
    if not folder.is_dir() or is_run(folder):
        return
    # A run that crashed has its input pictures, and no more.
    if (folder / META).exists() or any(folder.glob("orig.png")) or any(folder.glob("orig_0.png")):
        yield folder
    elif depth:
        inner = (path for path in sorted(folder.glob("[!._]*")) if not path.is_symlink())
        yield from (found for path in inner for found in _run_folders(path, depth - 1))


@dataclass
class RunFolders:
    release: Release
    reader: Reader
    # By the folder that holds one model's runs.
    _found: dict[Path, dict[Path, None]] = field(default_factory=lambda: defaultdict(dict))

    def take(self, given: str) -> bool:
        """Whether this folder, or glob, holds any."""
        if not self._tasks:
            return False
        path = absolute(Path.cwd(), given)
        places = [path] if path.exists() else map(Path, sorted(glob.glob(str(path))))
        folders = [folder for place in places for folder in _run_folders(place)]
        for folder in folders:
            self._found[folder.parent][folder] = None
        return bool(folders)

    def beside(self, replies: Replies) -> Replies:
        """A model with runs in two folders, such as one for each mode, is told apart by them."""
        read = {parent: self._of_model(parent, list(own)) for parent, own in self._found.items()}
        uses = Counter([*replies, *(name for name, _ in read.values())])
        modes = Counter((name, parent.parent.name) for parent, (name, _) in read.items())
        for parent, (name, own) in read.items():
            place = parent.parent.name if modes[name, parent.parent.name] == 1 else parent
            replies[name if uses[name] == 1 else f"{name} ({place})"] = own
        return replies

    def write(self, out: Path, release: Release, replies: Replies, outcomes: Outcomes) -> None:
        from .run_writer import write_runs

        write_runs(out, release, replies, outcomes)

    @cached_property
    def _tasks(self) -> dict[str, Entry]:
        return {entry.item.id: entry for entry in self.release.entries if is_task(entry)}

    def _of_model(self, parent: Path, folders: list[Path]) -> tuple[str, dict[str, SavedReply]]:
        runs = list(map(RunFolder, folders))
        named = {run: self._find(run, run.task_id) for run in runs if run.task_id}
        numbered = self._by_number({run.folder.name: item for run, item in named.items() if item})
        held: dict[str, RunFolder] = {}
        unknown = []
        for run in runs:
            name = run.folder.name
            item = named[run] if run in named else numbered.get(name.zfill(4))
            if not (item := item or (None if run in named else self._find(run, name))):
                unknown.append(run)
            elif held.setdefault(item, run) is not run:
                raise InputError(
                    f"{run.folder} and {held[item].folder} are runs of one task. Keep one."
                )
        if unknown:
            example = f"{excerpt(unknown[0].task_id or unknown[0].folder.name)}"
            if not held:
                raise InputError(
                    f"{parent}: no run is about a task of this release, such as {example}. "
                    "Check the folder and the release."
                )
            self.reader.notes.append(
                f"{parent}: left out {len(unknown):,} of {len(runs):,} runs whose task is not in "
                f"the release or cannot be told, such as {example}"
            )
        models = Counter(filter(None, (run.model for run in runs)))
        if len(models) > 1:
            raise InputError(
                f"{parent} holds runs of {' and '.join(map(excerpt, list(models)[:2]))}. "
                "Give each model a folder of its own."
            )
        own = {
            item: run.reply(self._tasks[item]) for item, run in held.items() if item in self._tasks
        }
        return next(iter(models), parent.name), own

    def _find(self, run: RunFolder, name: str | None) -> str | None:
        try:
            return self.reader.index.find(Record("", "", None, id=name), self.reader.source)
        except RowError as error:
            raise InputError(f"{run.folder}: {error.detail}.") from None

    def _by_number(self, known: dict[str, str]) -> dict[str, str]:
        """For a run that crashed, whose folder has nothing but the number of its task's file.

        A task that was not imported got its number from an export, which may have been of another
        split. So those numbers are trusted only if the finished runs bear them out.
        """
        from .reader import NUMBER
        from .writer import task_numbers

        numbers, metas = task_numbers(self.release), self.release.columns(["meta"])
        borne_out = known and all(numbers.get(item) == name for name, item in known.items())
        return {
            number: item
            for item, number in numbers.items()
            if borne_out
            or str(json.loads(metas[item]["meta"] or "{}").get(NUMBER)).zfill(4) == number
        }
