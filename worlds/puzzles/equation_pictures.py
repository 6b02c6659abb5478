"""An equation of matches, as a picture and as text."""

from functools import lru_cache

from PIL import Image, ImageDraw

from ...core.drawing.lettering import letter
from .equations import SEGMENTS

_WIDTH, _HEIGHT, _SYMBOL_HEIGHT, _WIDEST = 336, 96, 72, 42
_FINER = 4
# From tail to head, in match lengths right and down from a symbol's centre.
_MATCHES = {
    0: (-0.5, -1, 0.5, -1),
    1: (0.5, -1, 0.5, 0),
    2: (0.5, 0, 0.5, 1),
    3: (0.5, 1, -0.5, 1),
    4: (-0.5, 1, -0.5, 0),
    5: (-0.5, 0, -0.5, -1),
    6: (-0.5, 0, 0.5, 0),
    7: (0, 0.5, 0, -0.5),
    8: (0.45, 0.5, -0.45, -0.5),
    9: (-0.45, 0.5, 0.45, -0.5),
    11: (-0.5, -0.22, 0.5, -0.22),
    12: (-0.5, 0.22, 0.5, 0.22),
}
# A character, and the (row, column) of each place where it is written.
_STROKES = {
    0: ("-", [(0, 1), (0, 2), (0, 3)]),
    1: ("|", [(1, 4)]),
    2: ("|", [(3, 4)]),
    3: ("-", [(4, 1), (4, 2), (4, 3)]),
    4: ("|", [(3, 0)]),
    5: ("|", [(1, 0)]),
    6: ("-", [(2, 1), (2, 2), (2, 3)]),
    7: ("|", [(1, 2), (2, 2), (3, 2)]),
    8: ("\\", [(1, 1), (2, 2), (3, 3)]),
    9: ("/", [(3, 1), (2, 2), (1, 3)]),
    11: ("-", [(1, 1), (1, 2), (1, 3)]),
    12: ("-", [(3, 1), (3, 2), (3, 3)]),
}


def picture(equation: str) -> Image.Image:
    image = Image.new("RGB", (_WIDTH, _HEIGHT), "white")
    pitch = min(_WIDEST, _WIDTH // len(equation))
    first = (_WIDTH - pitch * len(equation)) // 2
    for index, symbol in enumerate(equation):
        left = first + index * pitch
        image.paste(_symbol(symbol, pitch), (left, 2))
        letter(image, str(index), (left + pitch / 2, _SYMBOL_HEIGHT + 12), 15, (20, 60, 170))
    # A 1 stands at the right of its place. Without these lines it seems to lie between two indices.
    for left in range(first, first + pitch * len(equation) + 1, pitch):
        image.paste((200, 205, 215), (left, 0, left + 1, _HEIGHT))
    return image


@lru_cache(maxsize=128)
def _symbol(symbol: str, pitch: int) -> Image.Image:
    image = Image.new("RGB", (pitch * _FINER, _SYMBOL_HEIGHT * _FINER), "white")
    pen, length = ImageDraw.Draw(image), image.width * 0.64
    centre = complex(*image.size) / 2
    for segment in sorted(SEGMENTS[symbol]):
        x0, y0, x1, y1 = _MATCHES[segment]
        tail, head = centre + complex(x0, y0) * length, centre + complex(x1, y1) * length
        gap = (head - tail) * 0.1
        tail, head = tail + gap, head - gap * 1.3
        pen.line((tail.real, tail.imag, head.real, head.imag), (150, 100, 40), round(length / 7))
        pen.circle((head.real, head.imag), length / 10, (215, 30, 30))
    return image.reduce(_FINER)


def sketch(equation: str) -> str:
    grid = [[" "] * 6 * len(equation) for _ in range(5)]
    for index, symbol in enumerate(equation):
        for segment in sorted(SEGMENTS[symbol]):
            mark, places = _STROKES[segment]
            for row, column in places:
                grid[row][6 * index + column] = mark
        if symbol in "+*":
            grid[2][6 * index + 2] = "+" if symbol == "+" else "X"
    indices = "".join(f"  {index:<4}" for index in range(len(equation)))
    return "\n".join(line.rstrip() for line in [*map("".join, grid), "", indices])
