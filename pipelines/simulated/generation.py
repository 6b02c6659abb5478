"""The steps that turn simulated worlds into sources. They cost nothing, so all are cached."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import pyarrow.parquet as pq

from ...core.hashing import digest, file_digest
from ...core.storage.store import pull
from ...prompts.library import Prompts
from ...schemas.simulated.demonstrations import DEMONSTRATIONS, demonstration_schema
from ...schemas.simulated.key import TABLETOP, setting_name
from ...schemas.simulated.recipe import ASSET_KINDS, GYM, Gym
from ...stages.formats.files import absolute
from ...stages.sources.media import BlobStore
from ...stages.sources.read import SourceItems
from ..runtime.cache import CacheEntry, save
from ..runtime.context import Context
from ..steps.ingest import Shard, made_with_blobs, save_shards
from ..steps.item_files import load_items, save_items
from ..steps.pieces import Piece, in_order, items_of, shards_named

_SHARE_PLACES = 24
_SHARE_DEMONSTRATIONS = 50
_IMPORTED = "imported"
_ROWS = "rows.parquet"


def _merged(entries: Iterable[CacheEntry], name: str) -> dict[str, Any]:
    return {key: value for entry in entries for key, value in entry.load_if_saved(name).items()}


def share_tabletop(context: Context, _: object) -> Iterator[Piece]:
    assert context.recipe.tabletop
    firsts = range(0, context.recipe.tabletop.per_level, _SHARE_PLACES)
    context.plan(TABLETOP, len(firsts))
    return (Piece(TABLETOP, first) for first in firsts)


def make_tabletop(context: Context, piece: Piece) -> Iterator[Piece]:
    settings = context.recipe.tabletop
    assert settings
    places = range(piece.number, min(piece.number + _SHARE_PLACES, settings.per_level))

    def compute(folder: Path, blobs: BlobStore) -> None:
        from ...stages.simulated.tabletop import tabletop_items

        items = tabletop_items(settings, context.recipe.seed, places, blobs)
        save_items(folder / "items.parquet", items)

    key = [settings.model_dump(exclude={"per_level"}), places.start, places.stop]
    yield Piece(TABLETOP, piece.number, made_with_blobs(context, TABLETOP, key, compute))


def finish_tabletop(context: Context, pieces: list[Piece]) -> Iterator[Shard]:
    pieces = in_order(pieces)

    def compute(folder: Path) -> None:
        from ...stages.simulated.metrics import tabletop_figures

        save_shards(folder, SourceItems(items := items_of(pieces)), {})
        save(folder, "generation", {"figures": {TABLETOP: tabletop_figures(items)}})

    key = [piece.made.digest for piece in pieces]
    yield from shards_named(context, TABLETOP, context.stage("levels", key, compute))


def _gym(context: Context) -> Gym:
    assert context.recipe.gym
    return context.recipe.gym


def _drawing(context: Context, task: str, setting: str, for_tests: bool) -> Any:
    from ...stages.simulated.gym import Drawing

    return Drawing(_gym(context), context.base, context.recipe.seed, task, setting, for_tests)


def _assets_below(folder: Path, context: Context) -> Iterator[Path]:
    """What a build writes may lie there too, and must not count as a change."""
    written = (context.cache.root, context.out)
    for parent, folders, files in os.walk(folder):
        own = (name for name in folders if not name.startswith("."))
        folders[:] = [name for name in own if Path(parent, name).resolve() not in written]
        yield from (Path(parent, name) for name in files if not name.startswith("."))


def _task_key(context: Context, task: str, *keys: str) -> list[object]:
    """A folder of assets counts by its files' names, sizes and times: COCO's has 18 GB."""
    settings, listing = _gym(context), []
    if assets := settings.assets.get(ASSET_KINDS.get(task)):  # type: ignore[arg-type]
        for root in (absolute(context.base, own) for own in assets.paths.values()):
            # A COCO file's photographs lie beside it by default.
            beside = root.parent if root.is_file() and not assets.media_root else root
            pull(beside)
            files = sorted(filter(os.path.isfile, {root, *_assets_below(beside, context)}))
            listing += [(str(path), (s := path.stat()).st_size, s.st_mtime_ns) for path in files]
    own = {name: value for name, value in settings.settings.items() if name.startswith(task)}
    shared = settings.model_dump(include={"test_share", "license", *keys})
    return [task, own, shared, assets and assets.model_dump(), digest(listing)]


def share_gym(context: Context, _: object) -> Iterator[Piece]:
    """Opens every world first, so that a fault in the recipe shows before any is drawn."""
    from ...exchange.visgym.reader import episode_files

    settings = _gym(context)
    episode_files(settings.episode_files, context.base)
    for task, tested in settings.tested.items():
        _drawing(context, task, settings.taught(task), False).strategies()
        for setting in tested:
            _drawing(context, task, setting, True)
    context.plan("episodes", len(settings.tested))
    return map(Piece, settings.tested)


def draw_tests(context: Context, piece: Piece) -> Iterator[Piece]:
    task, tested = piece.source, _gym(context).tested[piece.source]

    def compute(folder: Path, blobs: BlobStore) -> None:
        drawings, taken = [_drawing(context, task, own, True) for own in tested], set[str]()
        items = [item for drawing in drawings for item in drawing.test_items(taken, blobs)]
        save_items(folder / "items.parquet", items)
        save(folder, "counts", {setting_name(task, own.setting): own.counts for own in drawings})
        save(folder, "skipped", {note: task for own in drawings for note in own.world.skipped})

    key = [_task_key(context, task, "episodes"), tested]
    yield Piece(task, entry=made_with_blobs(context, "episodes", key, compute))


def gather_tests(context: Context, pieces: list[Piece]) -> Iterator[Piece]:
    """Yields the tests themselves, and the work on demonstrations, which avoids all of them."""
    pieces, settings = in_order(pieces), _gym(context)

    def compute(folder: Path) -> None:
        save_items(folder / "items.parquet", items := items_of(pieces))
        save(folder, "held_out", sorted({key for item in items for key in item.group_keys}))
        for name in ("counts", "skipped"):
            save(folder, name, _merged((piece.made for piece in pieces), name))

    tests = context.stage("tests", [piece.made.digest for piece in pieces], compute)
    work = [*(settings.tested if settings.demonstrations else ())]
    work += [_IMPORTED] * bool(settings.episode_files)
    if work:
        context.plan("solve", len(work))
    return (Piece(name, basis=tests) for name in [GYM, *work])


def solve_demonstrations(context: Context, piece: Piece) -> Iterator[Piece]:
    """One worker draws a task's starts, to keep them distinct. All share the rendering."""
    settings, task, tests = _gym(context), piece.source, piece.basis
    assert tests
    if task in (GYM, _IMPORTED):
        yield piece if task == GYM else _imported(context)
        return

    def compute(folder: Path, _: BlobStore) -> None:
        drawing = _drawing(context, task, settings.taught(task), False)
        solved = drawing.demonstrations(set(tests.load("held_out")))
        shares = iter(lambda: list(islice(solved, _SHARE_DEMONSTRATIONS)), [])
        for number, share in enumerate(shares, 1):
            save(folder, f"solved-{number}", [own.model_dump() for own in share])
        save(folder, "counts", drawing.counts)
        save(folder, "skipped", dict.fromkeys(drawing.world.skipped, task))

    key = [_task_key(context, task, "demonstrations", "strategies", "length"), tests.digest]
    entry = made_with_blobs(context, "solve", key, compute)
    shares = len(list(entry.folder.glob("solved-*")))
    context.plan("render", shares)
    # Piece 0 carries the counts on.
    yield from (Piece(task, number, entry) for number in range(shares + 1))


def _write_demonstrations(folder: Path, demonstrations: Iterator[Any]) -> None:
    from ...stages.release.tables import write_rows

    write_rows(folder / _ROWS, (own.row() for own in demonstrations), demonstration_schema())


def _imported(context: Context) -> Piece:
    from ...exchange.visgym.reader import episode_files, read_episodes

    files = episode_files(_gym(context).episode_files, context.base)
    inputs = {name: file_digest(path) for name, path in files.items()}

    def compute(folder: Path, _: BlobStore) -> None:
        _write_demonstrations(folder, read_episodes(files, counts := Counter[str]()))
        save(folder, "counts", counts)
        save(folder, "inputs", inputs)

    return Piece(_IMPORTED, entry=made_with_blobs(context, "solve", inputs, compute))


def render_demonstrations(context: Context, piece: Piece) -> Iterator[Piece]:
    if not piece.number:
        yield piece
        return
    share, text = piece.made.load(f"solved-{piece.number}"), _gym(context).text

    def compute(folder: Path, _: BlobStore) -> None:
        from ...stages.simulated.gym import Solved, demonstration

        _write_demonstrations(folder, (demonstration(Solved(**own), text) for own in share))

    key = [share, text, Prompts().stamp("play_turn")]
    yield Piece(piece.source, piece.number, made_with_blobs(context, "render", key, compute))


def finish_gym(context: Context, pieces: list[Piece]) -> Iterator[Shard]:
    (tests,) = (piece.basis for piece in pieces if piece.source == GYM)
    others = [piece for piece in in_order(pieces) if piece.source != GYM]
    assert tests

    def compute(folder: Path) -> None:
        from ...stages.simulated.metrics import gym_figures, shortfalls

        items = load_items(tests.folder / "items.parquet")
        taught = {piece.source: piece.made.load("counts") for piece in others if not piece.number}
        figures = gym_figures(items, tests.load("counts"), taught)
        entries = [tests, *(piece.made for piece in others)]
        notes = shortfalls(figures, _gym(context), list(_merged(entries, "skipped")))
        save_shards(folder, SourceItems(items, notes), _merged(entries, "inputs"))
        save(folder, "generation", {"figures": {GYM: figures}})
        if any(counts.get("kept") for counts in taught.values()):
            files = (piece.made.folder / _ROWS for piece in others)
            _join([path for path in files if path.exists()], folder)

    sizes = _gym(context).model_dump(include={"episodes", "demonstrations"})
    key = [tests.digest, [piece.made.digest for piece in others], sizes]
    yield from shards_named(context, GYM, context.stage(GYM, key, compute))


def _join(files: list[Path], folder: Path) -> None:
    target = folder / f"table-{DEMONSTRATIONS}.parquet"
    with pq.ParquetWriter(target, demonstration_schema()) as writer:
        for file in map(pq.ParquetFile, files):
            for group in range(file.num_row_groups):
                writer.write_table(file.read_row_group(group))
