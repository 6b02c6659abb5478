"""A board and its patches, as a picture and as text."""

from functools import lru_cache

from PIL import Image, ImageDraw

from ...core.drawing.lettering import letter
from .memory import remembered
from .patches import Anchors, Shape, extent

_RULER, _GAP = 18, 8
_LINE, _WHITE = (60, 60, 60), (255, 255, 255)
_COLOURS = (
    (245, 130, 120),
    (120, 180, 245),
    (135, 215, 130),
    (250, 215, 80),
    (205, 155, 240),
    (110, 225, 220),
    (245, 170, 90),
)


@remembered(1)
def picture(shapes: tuple[Shape, ...], anchors: Anchors, side: int) -> Image.Image:
    """Made from the picture with one patch fewer on the board. Copy it before changing it."""
    board, cell = _board(side)
    small, bays = _parking(shapes, _RULER + side * cell + _GAP, board.width, cell)
    if laid := [(patch, anchor) for patch, anchor in enumerate(anchors) if anchor]:
        patch, (row, column) = laid[-1]
        image = picture(shapes, (*anchors[:patch], None, *anchors[patch + 1 :]), side).copy()
        (left, width, height), (x, y) = extent(shapes[patch]), bays[patch]
        image.paste(_WHITE, (x, y, x + width * small + 1, y + height * small + 1))
        corner = _RULER + (column + left) * cell, _RULER + row * cell
        _draw(image, shapes[patch], patch, corner, cell)
    else:
        image = board.copy()
        for patch, shape in enumerate(shapes):
            _draw(image, shape, patch, bays[patch], small)
    return image


def _draw(image: Image.Image, shape: Shape, patch: int, corner: tuple[int, int], cell: int) -> None:
    left, top, length = corner[0] - extent(shape)[0] * cell, corner[1], 0
    for row, column in shape:
        length += 1
        if (row, column + 1) not in shape:
            first = column + 1 - length
            strip = _strip(patch, length, cell, numbered=row == first == 0)
            image.paste(strip, (left + first * cell, top + row * cell))
            length = 0


@lru_cache(maxsize=512)
def _strip(patch: int, length: int, cell: int, numbered: bool) -> Image.Image:
    """Cells side by side. Pasting these is faster than drawing each cell."""
    image = Image.new("RGB", (length * cell + 1, cell + 1))
    pen = ImageDraw.Draw(image)
    for left in range(0, length * cell, cell):
        pen.rectangle((left, 0, left + cell, cell), _COLOURS[patch], _LINE)
    if numbered:
        letter(image, str(patch), ((cell + 1) / 2, (cell + 1) / 2), min(cell, 22))
    return image


@lru_cache(maxsize=8)
def _board(side: int) -> tuple[Image.Image, int]:
    """With the size of a cell."""
    size = 288 if side <= 6 else 336
    cell = size // 2 // side
    image = Image.new("RGB", (size, size), _WHITE)
    pen = ImageDraw.Draw(image)
    for row in range(side):
        top = _RULER + row * cell
        letter(image, str(row), (_RULER / 2, top + cell / 2), 15)
        letter(image, str(row), (top + cell / 2, _RULER / 2), 15)
        for left in range(_RULER, _RULER + side * cell, cell):
            pen.rectangle((left, top, left + cell, top + cell), (238, 238, 238), (150, 150, 150))
    return image, cell


@remembered(16)
def _parking(
    shapes: tuple[Shape, ...], board: int, size: int, cell: int
) -> tuple[int, dict[int, tuple[int, int]]]:
    """The largest cell at which all fit beside and below the board, and each patch's corner."""
    boxes = sorted(enumerate(map(extent, shapes)), key=lambda box: -box[1][2])
    for small in range(min(cell, 18), 0, -1):
        # Free rectangles. A patch takes the first that holds it, and leaves two smaller ones.
        free, corners = [(board, _GAP, size, board), (_GAP, board, size, size)], {}
        for patch, (_, columns, rows) in boxes:
            width, height = columns * small + _GAP, rows * small + _GAP
            room = next((r for r in free if r[2] - r[0] >= width and r[3] - r[1] >= height), None)
            if room is None:
                break
            left, top, right, bottom = room
            corners[patch] = left, top
            free.remove(room)
            free += [(left + width, top, right, top + height), (left, top + height, right, bottom)]
        else:
            break
    return small, corners


def sketch(shapes: tuple[Shape, ...], anchors: Anchors, side: int) -> str:
    board = [["."] * side for _ in range(side)]
    parked = []
    for patch, (shape, anchor) in enumerate(zip(shapes, anchors, strict=True)):
        left, width, height = extent(shape)
        grid = board if anchor else [[" "] * width for _ in range(height)]
        top, first = anchor or (0, -left)
        for row, column in shape:
            grid[top + row][first + column] = str(patch)
        if not anchor:
            grid[top][first] = "*"
            parked += ["", f"Patch {patch}:", *(" ".join(row).rstrip() for row in grid)]
    lines = [f"{number} | {' '.join(row)}" for number, row in enumerate(board)]
    ruler = ["    " + " ".join(map(str, range(side))), "  +" + "--" * side]
    return "\n".join([*ruler, *lines, *parked])
