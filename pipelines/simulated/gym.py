"""The steps that make the gym's episodes. They cost nothing, so all are cached."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any, TypeVar

import pyarrow.parquet as pq

from ...core.hashing import digest, file_digest
from ...core.storage.store import pull
from ...prompts.library import Prompts
from ...schemas.simulated.key import DEMONSTRATIONS, demonstration_schema, setting_name
from ...schemas.simulated.recipe import ASSET_KINDS, GYM, Gym
from ...stages.formats.files import absolute
from ...stages.sources.draft import SourceItems
from ...stages.sources.media import BlobStore
from ..generator import Generator
from ..runtime.cache import CacheEntry, Output
from ..runtime.context import Context
from ..runtime.transforms import each, spread, together
from ..steps.ingest import Shard, made_with_blobs, save_shards
from ..steps.item_files import load_items, save_items
from ..steps.outputs import GENERATED, Generated
from ..steps.pieces import Piece, in_order, items_of, shards_named

_SHARE_DEMONSTRATIONS = 50
_IMPORTED = "imported"
_ROWS = "rows.parquet"
# By setting for the tests, and plain for one task's demonstrations.
_TEST_COUNTS = Output[dict[str, dict[str, int]]]("test_counts", dict[str, dict[str, int]])
_COUNTS = Output[dict[str, int]]("counts", dict[str, int])
_SKIPPED = Output[dict[str, str]]("skipped", dict[str, str])
_INPUTS = Output[dict[str, str]]("inputs", dict[str, str])
_HELD_OUT = Output[list[str]]("held_out", list[str])

T = TypeVar("T")


def _solved(number: int) -> Output[list[dict[str, Any]]]:
    return Output(f"solved-{number}", list[dict[str, Any]])


def _merged(entries: Iterable[CacheEntry], output: Output[dict[str, T]]) -> dict[str, T]:
    return {key: value for entry in entries for key, value in output.load_or(entry, {}).items()}


class GymGenerator(Generator[Gym]):
    settings_type = Gym

    def shards(self, start: Any, context: Context, dry_run: bool) -> Any:
        if dry_run:
            # Demonstrations are no items, so a dry run has nothing to say of them.
            context = context.with_section(self.settings.model_copy(update={"demonstrations": 0}))
        pieces = each(start, "Share tasks", share_gym, context)
        pieces = spread(pieces, "Draw tests", draw_tests, context)
        pieces = together(pieces, "Gather tests", gather_tests, context)
        pieces = spread(pieces, "Solve", solve_demonstrations, context)
        pieces = spread(pieces, "Render", render_demonstrations, context)
        return together(pieces, "Episodes", finish_gym, context)


def _drawing(context: Context, task: str, setting: str, for_tests: bool) -> Any:
    from ...stages.simulated.gym import Drawing

    return Drawing(
        context.section(Gym), context.base, context.recipe.seed, task, setting, for_tests
    )


def _assets_below(folder: Path, context: Context) -> Iterator[Path]:
    """What a build writes may lie there too, and must not count as a change."""
    written = (context.cache.root, context.out)
    for parent, folders, files in os.walk(folder):
        own = (name for name in folders if not name.startswith("."))
        folders[:] = [name for name in own if Path(parent, name).resolve() not in written]
        yield from (Path(parent, name) for name in files if not name.startswith("."))


def _task_key(context: Context, task: str, *keys: str) -> list[object]:
    """A folder of assets counts by its files' names, sizes and times: COCO's has 18 GB."""
    settings, listing = context.section(Gym), []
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

    settings = context.section(Gym)
    episode_files(settings.episode_files, context.base)
    for task, tested in settings.tested.items():
        _drawing(context, task, settings.taught(task), False).strategies()
        for setting in tested:
            _drawing(context, task, setting, True)
    context.plan("episodes", len(settings.tested))
    return map(Piece, settings.tested)


def draw_tests(context: Context, piece: Piece) -> Iterator[Piece]:
    task, tested = piece.source, context.section(Gym).tested[piece.source]

    def compute(folder: Path, blobs: BlobStore) -> None:
        drawings, taken = [_drawing(context, task, own, True) for own in tested], set[str]()
        items = [item for drawing in drawings for item in drawing.test_items(taken, blobs)]
        save_items(folder / "items.parquet", items)
        _TEST_COUNTS.save(folder, {setting_name(task, own.setting): own.counts for own in drawings})
        _SKIPPED.save(folder, {note: task for own in drawings for note in own.world.skipped})

    key = [_task_key(context, task, "episodes"), tested]
    yield Piece(task, entry=made_with_blobs(context, "episodes", key, compute))


def gather_tests(context: Context, pieces: list[Piece]) -> Iterator[Piece]:
    """Yields the tests themselves, and the work on demonstrations, which avoids all of them."""
    pieces, settings = in_order(pieces), context.section(Gym)

    def compute(folder: Path) -> None:
        save_items(folder / "items.parquet", items := items_of(pieces))
        _HELD_OUT.save(folder, sorted({key for item in items for key in item.group_keys}))
        entries = [piece.made for piece in pieces]
        _TEST_COUNTS.save(folder, _merged(entries, _TEST_COUNTS))
        _SKIPPED.save(folder, _merged(entries, _SKIPPED))

    tests = context.stage("tests", [piece.made.digest for piece in pieces], compute)
    work = [*(settings.tested if settings.demonstrations else ())]
    work += [_IMPORTED] * bool(settings.episode_files)
    if work:
        context.plan("solve", len(work))
    return (Piece(name, basis=tests) for name in [GYM, *work])


def solve_demonstrations(context: Context, piece: Piece) -> Iterator[Piece]:
    """One worker draws a task's starts, to keep them distinct. All share the rendering."""
    settings, task, tests = context.section(Gym), piece.source, piece.basis
    assert tests
    if task in (GYM, _IMPORTED):
        yield piece if task == GYM else _imported(context)
        return

    def compute(folder: Path, _: BlobStore) -> None:
        drawing = _drawing(context, task, settings.taught(task), False)
        solved = drawing.demonstrations(set(_HELD_OUT.load(tests)))
        shares = iter(lambda: list(islice(solved, _SHARE_DEMONSTRATIONS)), [])
        for number, share in enumerate(shares, 1):
            _solved(number).save(folder, [own.model_dump() for own in share])
        _COUNTS.save(folder, drawing.counts)
        _SKIPPED.save(folder, dict.fromkeys(drawing.world.skipped, task))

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

    files = episode_files(context.section(Gym).episode_files, context.base)
    inputs = {name: file_digest(path) for name, path in files.items()}

    def compute(folder: Path, _: BlobStore) -> None:
        _write_demonstrations(folder, read_episodes(files, counts := Counter[str]()))
        _COUNTS.save(folder, counts)
        _INPUTS.save(folder, inputs)

    return Piece(_IMPORTED, entry=made_with_blobs(context, "solve", inputs, compute))


def render_demonstrations(context: Context, piece: Piece) -> Iterator[Piece]:
    if not piece.number:
        yield piece
        return
    share, text = _solved(piece.number).load(piece.made), context.section(Gym).text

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
        taught = {piece.source: _COUNTS.load(piece.made) for piece in others if not piece.number}
        figures = gym_figures(items, _TEST_COUNTS.load(tests), taught)
        entries = [tests, *(piece.made for piece in others)]
        notes = shortfalls(figures, context.section(Gym), list(_merged(entries, _SKIPPED)))
        save_shards(folder, SourceItems(items, notes), _merged(entries, _INPUTS))
        GENERATED.save(folder, Generated({GYM: figures}))
        if any(counts.get("kept") for counts in taught.values()):
            files = (piece.made.folder / _ROWS for piece in others)
            _join([path for path in files if path.exists()], folder)

    sizes = context.section(Gym).model_dump(include={"episodes", "demonstrations"})
    key = [tests.digest, [piece.made.digest for piece in others], sizes]
    yield from shards_named(context, GYM, context.stage(GYM, key, compute))


def _join(files: list[Path], folder: Path) -> None:
    target = folder / f"table-{DEMONSTRATIONS}.parquet"
    with pq.ParquetWriter(target, demonstration_schema()) as writer:
        for file in map(pq.ParquetFile, files):
            for group in range(file.num_row_groups):
                writer.write_table(file.read_row_group(group))
