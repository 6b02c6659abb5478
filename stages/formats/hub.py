"""Datasets on the Hugging Face Hub."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from ...core.errors import InputError, suggestion
from ...core.parquet import BATCH_ROWS
from ...schemas.source_recipe import Source
from .arrow_rows import arrow_table
from .table import Table


@contextmanager
def _explained(name: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # the clients pass on what their file and HTTP layers raise
        raise InputError(
            f"{name}: could not be loaded from the Hub: {error}\n"
            "Check `hub`, `config` and `revision`; a gated dataset needs `hf auth login`."
        ) from None


def _splits(source: Source, base: Path, config: str | None) -> Any:
    import datasets

    name = str(source.hub)
    where = str(base / name) if (base / name).is_dir() else name
    with _explained(name):
        return datasets.load_dataset(where, config, revision=source.revision)


def split_names(source: Source, base: Path) -> list[str]:
    return [str(split) for split in _splits(source, base, source.configs[0])]


def hub_facts(source: Source) -> tuple[list[str], str | None]:
    """The repository's files, and the licence on its card."""
    from huggingface_hub import dataset_info

    with _explained(str(source.hub)):
        info = dataset_info(str(source.hub), revision=source.revision)
    licence = info.card_data and info.card_data.get("license")
    stated = ", ".join(licence) if isinstance(licence, list) else licence
    return [file.rfilename for file in info.siblings or ()], stated or None


def open_hub(source: Source, base: Path, root: Path) -> list[tuple[Table, list[Path]]]:
    """The rows of each config and split, and the local files that hold them."""
    name, tables = str(source.hub), []
    for config in source.configs:
        splits = _splits(source, base, config)
        names = [str(split) for split in splits]
        for asked in source.splits:
            split = asked or (names[0] if len(names) == 1 else "test")
            if split not in names:
                hint = suggestion(split, names)
                raise InputError(f"{name}: no split '{split}'; set `split`. {hint}")
            dataset = splits[split].with_format("arrow")
            part = f"{config}/{split}" if len(source.configs) > 1 else split
            batches = partial(dataset.iter, BATCH_ROWS)
            table = arrow_table(
                f"{name} ({part})", root / "_", dataset.features.arrow_schema, batches
            )
            if asked is None and len(names) > 1:
                note = f"read the split 'test' of {', '.join(names)}; `split` names another"
                table.notes.append(note)
            tables.append((table, [Path(file["filename"]) for file in dataset.cache_files]))
    return tables


def local_folders(source: Source, base: Path) -> list[Path]:
    """Where the clients put this repository's files, and the contents of its archives."""
    from datasets import config
    from huggingface_hub import constants

    name = str(source.hub)
    fetched = Path(constants.HF_HUB_CACHE, f"datasets--{name.replace('/', '--')}", "snapshots")
    own = base / name if (base / name).is_dir() else fetched
    return [own, Path(config.EXTRACTED_DATASETS_PATH)]


def download_files(source: Source, base: Path, patterns: Sequence[str]) -> Path:
    """A folder with the repository's files that match."""
    from huggingface_hub import snapshot_download

    name = str(source.hub)
    if (base / name).is_dir():
        return base / name
    # The Hub client's `*` crosses folders, as `**/` does here.
    wanted = [pattern.replace("**/", "*") for pattern in patterns]
    with _explained(name):
        return Path(
            snapshot_download(
                name, repo_type="dataset", revision=source.revision, allow_patterns=wanted
            )
        )
