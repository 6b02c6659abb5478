"""Move matches to make an equation true."""

from collections.abc import Generator, Mapping
from functools import lru_cache
from itertools import islice
from random import Random
from typing import Annotated, ClassVar, Self

from PIL import Image, ImageDraw
from pydantic import Field, model_validator

from ...core.drawing.lettering import letter
from ..actions import UNDO, Action, InvalidActionError
from ..payloads import Payload, Several, Whole, Word
from ..world import Frozen, Settings, World
from .equations import (
    FORM,
    LONGEST,
    SEGMENTS,
    Move,
    is_true,
    legal_moves,
    mending,
    moved,
    true_equation,
)
from .memory import forget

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
Budget = Annotated[int, Field(ge=1, le=3)]
# In most orders a whole search takes more steps than an episode has, so `dfs` tries several.
_ORDERS = 200
_PICTURE = "The picture shows a false equation made of matches."
_TEXT = """\
The text shows a false equation made of matches. Each symbol is drawn 5 characters wide and 5 high \
with -, |, / and \\. Where two matches cross there is a + or an X."""
_RULES = """\
The number under each symbol is its index. Make the equation true by moving at most {matches}, \
then stop. Any true equation counts. Times and divide come before plus and minus. Only a number \
that is zero may begin with 0.

Each match of a symbol is a numbered segment: 0 top, 1 upper right, 2 lower right, 3 bottom, 4 \
lower left, 5 upper left, 6 middle, 7 the upright of plus, 8 the diagonal \\, 9 the diagonal /, 11 \
and 12 the bars of equals. These are the only symbols, each with its segments:
{symbols}

Actions:
- ('move', [i, s, j, t]) takes segment s from symbol i and adds it to symbol j as segment t. i and \
j must differ and run from 0 to {last}. Both must be symbols from the list after each move.
- ('undo', 'undo') takes back your last move, which then no longer counts.
- ('stop', 'stop') ends the episode. You win if the equation is then true.

For example, if symbol 0 were an 8 and symbol 2 a 1, ('move', [0, 6, 2, 0]) would make them a 0 \
and a 7."""
_NAMES = {"-": "minus", "+": "plus", "*": "times", "/": "divide", "=": "equals"}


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


class EquationSettings(Settings):
    # How many moves a start needs, and may have standing at once.
    moves: Budget


class Matches(Frozen):
    # As it was before any move.
    given: Annotated[str, Field(pattern=FORM, max_length=LONGEST)]
    budget: Budget
    standing: tuple[Move, ...] = ()

    @model_validator(mode="after")
    def _can_be_mended(self) -> Self:
        if len(self.standing) > self.budget or not self.equation:
            raise ValueError("the standing moves are illegal, or more than the budget")
        if mending(self.given, self.budget) is None:
            raise ValueError("the equation cannot be made true within the budget")
        return self

    @property
    def equation(self) -> str:
        equation = self.given
        for move in self.standing:
            equation = moved(equation, move) or ""
        return equation

    @property
    def spare(self) -> int:
        return self.budget - len(self.standing)

    def after(self, move: Move) -> Self:
        return self.model_copy(update={"standing": (*self.standing, move)})

    def undone(self) -> Self:
        return self.model_copy(update={"standing": self.standing[:-1]})


class MatchstickEquation(World[EquationSettings, Matches]):
    state_type = Matches
    presets: ClassVar[Mapping[str, Settings]] = {
        "easy": EquationSettings(moves=1),
        "hard": EquationSettings(moves=2, max_steps=30),
    }
    strategies = ("bfs", "dfs", "sos")
    has_text = True

    def draw(self, rng: Random) -> Matches | None:
        forget()
        equation, budget = true_equation(rng), self.settings.moves
        for _ in range(budget):
            if not (options := list(legal_moves(equation))):
                return None
            _, equation = rng.choice(options)
        too_easy = mending(equation, budget - 1) is not None
        return None if too_easy else Matches(given=equation, budget=budget)

    def functions(self, state: Matches) -> Mapping[str, Payload]:
        symbol, segment = Whole(0, len(state.given) - 1), Whole(0, 12)
        return {"move": Several(symbol, segment, symbol, segment), UNDO.name: Word(UNDO.payload)}

    def apply(self, state: Matches, action: Action) -> Matches:
        if action == UNDO:
            if not state.standing:
                raise InvalidActionError("There is no move to undo.")
            return state.undone()
        if not state.spare:
            raise InvalidActionError("You have used all your moves. Undo one first.")
        if not moved(state.equation, action.payload):
            raise InvalidActionError(_why_illegal(state.equation, action.payload))
        return state.after(action.payload)

    def solved(self, state: Matches) -> bool:
        return is_true(state.equation)

    def distance(self, state: Matches) -> float:
        return self.fewest(state)

    def plan(self, state: Matches, strategy: str, rng: Random) -> list[Action]:
        actions: list[Action] = []
        for action in _shortest(state):
            if action != UNDO and strategy == "dfs":
                room = self.settings.max_steps - 1 - len(actions)
                return actions + _search_within(room, state, rng)
            if action != UNDO and strategy == "sos" and state.spare > 1:
                actions += _dead_ends(state, rng.randint(1, 3), rng)
            actions.append(action)
            state = self.apply(state, action)
        return actions

    def detour(self, state: Matches, upcoming: Action | None, rng: Random) -> list[Action]:
        if state.spare:
            return _dead_ends(state, 1, rng)
        return [UNDO, Action("move", state.standing[-1])]

    def render(self, state: Matches) -> Image.Image:
        return picture(state.equation)

    def text(self, state: Matches) -> str:
        return sketch(state.equation)

    def instruction(self, state: Matches, as_text: bool) -> str:
        rules = _RULES.format(
            matches="1 match" if state.budget == 1 else f"{state.budget} matches",
            symbols="; ".join(f"{_NAMES.get(s, s)} {sorted(own)}" for s, own in SEGMENTS.items()),
            last=len(state.given) - 1,
        )
        return f"{_TEXT if as_text else _PICTURE} {rules}"


def _why_illegal(equation: str, move: Move) -> str:
    source, taken, goal, added = move
    if source == goal:
        return "The match must go to another symbol."
    if taken not in SEGMENTS[equation[source]]:
        return f"Symbol {source} has no segment {taken}."
    if added in SEGMENTS[equation[goal]]:
        return f"Symbol {goal} has segment {added} already."
    return "That would leave a shape that is not a symbol."


def _shortest(state: Matches) -> list[Action]:
    """Mending it from here may take more actions than undoing first, or more than the budget."""
    moves = mending(state.equation, state.spare)
    plans = [] if moves is None else [[Action("move", move) for move in moves]]
    if state.standing:
        plans.append([UNDO, *_shortest(state.undone())])
    return min(plans, key=len)


def _dead_ends(state: Matches, count: int, rng: Random) -> list[Action]:
    """Up to `count` moves that leave it false, each undone."""
    options = [move for move, after in legal_moves(state.equation) if not is_true(after)]
    tried = rng.sample(options, min(count, len(options)))
    return [action for move in tried for action in (Action("move", move), UNDO)]


def _search_within(room: int, state: Matches, rng: Random) -> list[Action]:
    """A whole search of at most `room` actions or, if none of the orders gives one, a longer."""
    for _ in range(_ORDERS):
        search = _depth_first(state.equation, state.spare, rng)
        if len(actions := list(islice(search, max(room, 0) + 1))) <= room:
            break
    return [*actions, *search]


def _depth_first(equation: str, spare: int, rng: Random) -> Generator[Action, None, bool]:
    """Every move and undo of a search in random order. Returns whether it ended true."""
    if is_true(equation):
        return True
    options = list(legal_moves(equation)) if spare else []
    rng.shuffle(options)
    for move, after in options:
        yield Action("move", move)
        if (yield from _depth_first(after, spare - 1, rng)):
            return True
        yield UNDO
    return False
