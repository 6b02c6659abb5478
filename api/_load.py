from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..core.errors import InputError
from ._arguments import explained, release_path
from ._display import Displayed

if TYPE_CHECKING:
    import pandas as pd

    from ..schemas.release_reader import Release


class LoadedRelease(Displayed):
    def __init__(self, release: "Release") -> None:
        self._release, self.path, self.name = release, release.folder, release.manifest.name
        self.manifest = release.manifest.model_dump(mode="json")
        self.splits = {name: release.manifest.splits[name] for name in release.splits}
        self.warnings = release.manifest.audit_notes

    def __len__(self) -> int:
        return len(self._release.entries)

    @cached_property
    def items(self) -> list[dict[str, Any]]:
        """Every column but the pictures, and the `split`."""
        import pyarrow.parquet as pq

        rows = []
        for split, path in self._files():
            columns = [name for name in pq.read_schema(path).names if name != "images"]
            rows += [
                own | {"split": split} for own in pq.read_table(path, columns=columns).to_pylist()
            ]
        return rows

    @cached_property
    @explained()
    def ledger(self) -> "pd.DataFrame":
        """What became of every row that was read."""
        return self._release.ledger.to_pandas()

    @explained()
    def to_dataset(self, split: str | None = None) -> Any:
        """A `datasets.Dataset`, whose `images` are PIL pictures."""
        import datasets

        if not (files := [str(path) for own, path in self._files() if split in (None, own)]):
            raise InputError(f"no split is named '{split}'. Choose from: {', '.join(self.splits)}.")
        return datasets.Dataset.from_parquet(files)

    def _files(self) -> list[tuple[str, Path]]:
        files = self._release.manifest.data_files
        return [(split, self.path / name) for split in self.splits for name in files(split)]

    def _headline(self) -> str:
        return f"{self.name}: " + ", ".join(f"{n:,} items in {s}" for s, n in self.splits.items())

    def _rows(self) -> list[dict[str, Any]]:
        return self.items

    def _overview(self) -> list[dict[str, Any]]:
        keys = ("id", "split", "dimension", "question", "choices", "answer")
        return [{key: item[key] for key in keys} for item in self.items]


@explained()
def load(release: str | Path, split: str | None = None) -> LoadedRelease:
    """Open a release, or one split of it. Its files are compared with their checksums."""
    from ..schemas.release_reader import Release

    return LoadedRelease(Release.open(release_path(release), split))
