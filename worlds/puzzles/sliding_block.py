"""Slide numbered blocks until the board matches a target."""

from collections.abc import Iterator, Mapping
from functools import cache, lru_cache
from itertools import pairwise, product
from math import inf
from random import Random
from typing import Annotated, ClassVar

from PIL import Image, ImageDraw
from pydantic import AfterValidator, Field

from ...core.drawing.lettering import letter
from ...schemas.section import Count
from ..actions import Action, InvalidActionError
from ..payloads import Payload, Several, Whole
from ..world import Frozen, Settings, World
from .grading import Graded
from .memory import forget, remembered

# For each block, the reading-order number of its top left cell.
Position = bytes
ROWS, COLUMNS = 5, 4
# As (height, width), from block 1 on.
SHAPES = ((2, 2), (1, 2), *[(2, 1)] * 4, *[(1, 1)] * 4)
HOME = bytes((1, 9, 0, 3, 8, 11, 16, 19, 13, 14))
# As (row, column): up, right, down, left.
DIRECTIONS = ((-1, 0), (0, 1), (1, 0), (0, -1))
_CORNERS = range(ROWS * COLUMNS)
# No episode leads further from the start. It bounds the search for a board that is out of reach.
_FARTHEST = 60
_CELL, _MARGIN, _TITLE = 50, 12, 34
_WIDTH, _HEIGHT = COLUMNS * _CELL + 2 * _MARGIN, ROWS * _CELL + _TITLE + _MARGIN
_COLOURS = {
    (2, 2): (240, 115, 105),
    (1, 2): (250, 205, 85),
    (2, 1): (125, 180, 240),
    (1, 1): (135, 210, 140),
}
_PICTURE = """\
The picture shows two boards of 5 rows and 4 columns: the target on the left, and the current \
board on the right. Each holds ten numbered blocks, and the two dark cells are empty."""
_TEXT = """\
The text shows two boards of 5 rows and 4 columns: the target on the left, and the current board \
on the right. Each holds ten blocks. A cell shows the number of the block that covers it, with 0 \
for block 10, and '.' is an empty cell."""
_RULES = """\
Slide the blocks of the current board until each is where the block with the same number is on the \
target, then stop. Blocks of the same shape cannot stand in for each other.

Actions:
- ('move', (block, d)) slides a block, from 1 to 10, by one cell: d is 0 for up, 1 for right, 2 \
for down and 3 for left. It can only slide into empty cells of the board.
- ('stop', 'stop') ends the episode. You win if the two boards are then the same.

For example, ('move', (4, 2)) slides block 4 one cell down."""


def covered(block: int, row: int, column: int) -> int:
    """A bit for each cell, or 0 if the block would stick out. Here blocks count from 0."""
    height, width = SHAPES[block]
    if not (0 <= row <= ROWS - height and 0 <= column <= COLUMNS - width):
        return 0
    return sum(((1 << width) - 1) << ((row + i) * COLUMNS + column) for i in range(height))


def _exits(block: int, corner: int) -> list[tuple[int, int, bytes]]:
    """Each direction, with the cells that must be free and the new corner."""
    row, column = divmod(corner, COLUMNS)
    return [
        (direction, cells & ~covered(block, row, column), bytes([corner + down * COLUMNS + right]))
        for direction, (down, right) in enumerate(DIRECTIONS)
        if (cells := covered(block, row + down, column + right))
    ]


_COVERED = [[covered(block, *divmod(at, COLUMNS)) for at in _CORNERS] for block in range(len(HOME))]
_EXITS = [[_exits(block, at) for at in _CORNERS] for block in range(len(HOME))]


def slides(position: Position) -> Iterator[tuple[tuple[int, int], Position]]:
    """Each legal (block from 1, direction), with the position that it leads to."""
    taken = sum(map(list.__getitem__, _COVERED, position))
    for block, corner in enumerate(position):
        for direction, needed, moved in _EXITS[block][corner]:
            if not needed & taken:
                yield (block + 1, direction), position[:block] + moved + position[block + 1 :]


def ring(centre: Position, radius: int) -> frozenset[Position]:
    """The positions that take exactly `radius` moves to reach."""
    return (_home_ring if centre == HOME else _other_ring)(centre, radius)


def _ring(centre: Position, radius: int) -> frozenset[Position]:
    if radius <= 0:
        return frozenset([centre] if radius == 0 else [])
    # A move changes the parity of the blocks' rows and columns, so none stays within a ring.
    near = {after for position in ring(centre, radius - 1) for _, after in slides(position)}
    return frozenset(near - ring(centre, radius - 2))


# Every episode starts at HOME, so its rings are a table that all seeds share.
_home_ring, _other_ring = cache(_ring), remembered(256)(_ring)


@remembered(256)
def shortest(first: Position, last: Position, limit: float = inf) -> tuple[Position, ...]:
    """Breadth-first from both ends, which it includes. Empty past `limit` moves."""
    if first == HOME != last:
        return shortest(last, first, limit)[::-1]
    out = back = 0
    while not (met := ring(first, out) & ring(last, back)):
        if out + back == limit or not ring(first, out):
            return ()
        # The rings round `last` serve the next search too, so they grow further.
        if len(ring(last, back)) <= 12 * len(ring(first, out)):
            back += 1
        else:
            out += 1
    middle = min(met)
    return (*_inward(middle, first, out)[::-1], middle, *_inward(middle, last, back))


def _inward(position: Position, centre: Position, radius: int) -> list[Position]:
    way = []
    for inner in reversed(range(radius)):
        position = next(after for _, after in slides(position) if after in ring(centre, inner))
        way.append(position)
    return way


class SlidingSettings(Graded):
    max_steps: Annotated[Count, Field(le=_FARTHEST)] = 20
    max_moves: Annotated[Count, Field(le=40)]


def _reachable(corners: tuple[int, ...]) -> tuple[int, ...]:
    taken = 0
    for block, corner in enumerate(corners):
        cells = covered(block, *divmod(corner, COLUMNS))
        if not cells or cells & taken:
            raise ValueError(f"block {block + 1} sticks out or lies on another")
        taken |= cells
    if not shortest(bytes(corners), HOME, _FARTHEST):
        raise ValueError(f"{_FARTHEST} moves from the start do not lead to this board")
    return corners


Board = Annotated[
    tuple[int, ...], Field(min_length=len(HOME), max_length=len(HOME)), AfterValidator(_reachable)
]


class Boards(Frozen):
    """For each block, the reading-order number of its top left cell."""

    current: Board
    target: Board


class SlidingBlock(World[SlidingSettings, Boards]):
    state_type = Boards
    presets: ClassVar[Mapping[str, Settings]] = {
        "easy": SlidingSettings(min_moves=6, max_moves=15),
        "hard": SlidingSettings(min_moves=16, max_moves=25, max_steps=30),
    }
    has_text = True

    def draw(self, rng: Random) -> Boards:
        forget()
        target = rng.choice(_targets(self.settings.lengths))
        return Boards(current=tuple(HOME), target=tuple(target))

    def functions(self, state: Boards) -> Mapping[str, Payload]:
        return {"move": Several(Whole(1, len(HOME)), Whole(0, 3))}

    def apply(self, state: Boards, action: Action) -> Boards:
        after = dict(slides(bytes(state.current))).get(action.payload)
        if after is None:
            raise InvalidActionError("Another block or the edge of the board is in the way.")
        return state.model_copy(update={"current": tuple(after)})

    def solved(self, state: Boards) -> bool:
        return state.current == state.target

    def distance(self, state: Boards) -> float:
        return self.fewest(state)

    def plan(self, state: Boards, strategy: str, rng: Random) -> list[Action]:
        # The two boards are joined through the start, so the search ends by itself.
        way = shortest(bytes(state.current), bytes(state.target))
        return [
            next(Action("move", move) for move, after in slides(before) if after == wanted)
            for before, wanted in pairwise(way)
        ]

    def detour(self, state: Boards, upcoming: Action | None, rng: Random) -> list[Action]:
        block, direction = rng.choice([move for move, _ in slides(bytes(state.current))])
        return [Action("move", (block, direction)), Action("move", (block, (direction + 2) % 4))]

    def render(self, state: Boards) -> Image.Image:
        image = Image.new("RGB", (2 * _WIDTH, _HEIGHT))
        image.paste(_panel("Target", state.target))
        image.paste(_panel("Current", state.current), (_WIDTH, 0))
        return image

    def text(self, state: Boards) -> str:
        rows = zip(_lines(state.target), _lines(state.current), strict=True)
        return "\n".join(f"{left:<12}{right}" for left, right in [("Target", "Current"), *rows])

    def instruction(self, state: Boards, as_text: bool) -> str:
        return f"{_TEXT if as_text else _PICTURE} {_RULES}"


@lru_cache(maxsize=4)
def _targets(lengths: range) -> list[Position]:
    return sorted(position for length in lengths for position in ring(HOME, length))


def _blocks(board: Board) -> Iterator[tuple[int, int, int, tuple[int, int]]]:
    for number, (corner, shape) in enumerate(zip(board, SHAPES, strict=True), 1):
        yield number, corner // COLUMNS, corner % COLUMNS, shape


def _lines(board: Board) -> list[str]:
    grid = [["."] * COLUMNS for _ in range(ROWS)]
    for number, row, column, shape in _blocks(board):
        for down, right in product(*map(range, shape)):
            grid[row + down][column + right] = str(number % 10)
    return [" ".join(line) for line in grid]


@remembered(8)
def _panel(title: str, board: Board) -> Image.Image:
    image = Image.new("RGB", (_WIDTH, _HEIGHT), "white")
    letter(image, title, (_WIDTH / 2, _TITLE / 2), 22)
    image.paste(
        (55, 55, 62), (_MARGIN - 2, _TITLE - 2, _WIDTH - _MARGIN + 2, _HEIGHT - _MARGIN + 2)
    )
    pen = ImageDraw.Draw(image)
    for number, row, column, (height, width) in _blocks(board):
        left, top = _MARGIN + column * _CELL, _TITLE + row * _CELL
        right, bottom = left + width * _CELL, top + height * _CELL
        pen.rectangle((left + 2, top + 2, right - 3, bottom - 3), _COLOURS[height, width])
        letter(image, str(number), ((left + right) / 2, (top + bottom) / 2), 28)
    return image
