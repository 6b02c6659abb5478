"""What all puzzle worlds share, and the rules of the mazes, sliding blocks and patches."""

from collections import Counter
from contextlib import suppress
from itertools import product
from random import Random

import numpy as np
import pytest
from pydantic import ValidationError
from support.puzzles import easy, feedback, moves, planned, play

from benchloom.core.errors import InputError
from benchloom.worlds.actions import STOP, Action, InvalidActionError
from benchloom.worlds.catalogue import open_world
from benchloom.worlds.episode import replay
from benchloom.worlds.puzzles import equations, mazes, patch_pictures, patches, sliding_block
from benchloom.worlds.puzzles.matchstick_equation import Matches
from benchloom.worlds.puzzles.maze_3d import Walker
from benchloom.worlds.puzzles.mazes import Maze, draw_maze
from benchloom.worlds.puzzles.memory import forget
from benchloom.worlds.puzzles.patch_reassembly import Patchwork
from benchloom.worlds.puzzles.sliding_block import Boards
from benchloom.worlds.solving import solve
from benchloom.worlds.starts import draw_start, state_hash

ROWS = ("#####", "#   #", "# # #", "# # #", "#####")
MAZE = Maze(rows=ROWS, agent=(3, 1), goal=(1, 3))
WALKER = Walker(**dict(MAZE), heading=1)
HOME = tuple(sliding_block.HOME)
# Blocks 9, 10, 2 and 1 have each gone down a row.
BOARDS = Boards(current=HOME, target=(5, 13, 0, 3, 8, 11, 16, 19, 17, 18))
# They tile as 001 / 011 / 222, or with the bar on top.
SHAPES = (((0, 0), (0, 1), (1, 0)), ((0, 0), (1, -1), (1, 0)), ((0, 0), (0, 1), (0, 2)))
PATCHES = Patchwork(side=3, shapes=SHAPES, anchors=(None,) * 3)


@pytest.mark.parametrize(
    ("task", "setting", "least", "most"),
    [
        ("maze_2d", "easy", 12, 16),
        ("maze_2d", "hard", 20, 28),
        ("maze_3d", "easy", 9, 17),
        ("maze_3d", "hard", 18, 27),
        ("sliding_block", "easy", 6, 15),
        ("sliding_block", "hard", 16, 25),
        ("patch_reassembly", "easy", 5, 5),
        ("patch_reassembly", "hard", 6, 6),
        ("matchstick_equation", "easy", 1, 1),
        ("matchstick_equation", "hard", 2, 2),
        ("matchstick_rotation", "easy", 1, 1),
        ("matchstick_rotation", "hard", 1, 1),
    ],
)
def test_starts_are_graded_by_their_shortest_solution_and_every_strategy_wins(
    task, setting, least, most
):
    world = open_world(task, setting)
    for seed in range(15):
        start = draw_start(world, seed)
        assert least <= world.fewest(start) <= most
        for strategy in world.strategies:
            plan = solve(world, start, Random(seed), strategy)
            assert replay(world, start, [action.text for action in plan]).reward == 1


@pytest.mark.parametrize(
    ("task", "search"),
    [
        ("maze_2d", mazes.cells_away),
        ("maze_3d", mazes.cells_away),
        ("sliding_block", sliding_block.shortest),
        ("patch_reassembly", patches.tilings),
        ("matchstick_equation", equations.mending),
    ],
)
def test_a_repeated_seed_searches_as_much_as_a_fresh_one(task, search):
    forget()
    draw_start(easy(task), 0)
    fresh = search.cache_info()
    draw_start(easy(task), 0)
    assert fresh.misses > 0
    assert search.cache_info() == fresh


@pytest.mark.parametrize(
    ("task", "changes", "message"),
    [
        ("maze_2d", {"side": 8}, "odd number"),
        ("maze_2d", {"min_moves": 20}, "below max_steps"),
        ("maze_2d", {"max_moves": 11}, "drew 500 starts"),
        ("sliding_block", {"max_moves": 41}, "less than or equal to 40"),
        ("matchstick_rotation", {"scale": (2, 1)}, "least value"),
    ],
)
def test_settings_that_leave_no_start_are_refused(task, changes, message):
    with pytest.raises(InputError, match=message):
        draw_start(open_world(task, "easy", changes), 0)


@pytest.mark.parametrize(
    ("state", "changes", "message"),
    [
        (MAZE, {"rows": ("## ##", *ROWS[1:])}, "outer wall has a gap"),
        (MAZE, {"rows": (ROWS[0], "# # #", *ROWS[2:])}, "no way leads"),
        (MAZE, {"goal": (-2, 3)}, "not on the floor"),
        (WALKER, {"rows": (*ROWS[:3], "#   #", ROWS[4])}, "has a loop"),
        (BOARDS, {"current": (0, *HOME[1:])}, "block 3 sticks out or lies on another"),
        (PATCHES, {"shapes": (SHAPES[0], SHAPES[0], SHAPES[2])}, "do not tile"),
        (PATCHES, {"anchors": ((0, 0), None, (0, 0))}, "lies on another"),
        (Matches(given="1+1=2", budget=1), {"given": "1+1=1"}, "cannot be made true"),
        (Matches(given="1+1=2", budget=1), {"given": "2**9=1"}, "should match pattern"),
    ],
)
def test_a_saved_state_that_cannot_be_played_is_refused(state, changes, message):
    with pytest.raises(ValidationError, match=message):
        type(state)(**dict(state) | changes)


def test_every_maze_without_loops_is_about_as_likely():
    rng = Random(0)
    counts = Counter(draw_maze(7, rng).rows for _ in range(3840))
    # A grid of 3 by 3 rooms has 192 spanning trees. The bound is chi-squared's 99.9% point.
    assert len(counts) == 192
    assert sum((count - 20) ** 2 / 20 for count in counts.values()) < 257


def test_the_flat_maze_is_walked_right_up_left_down():
    assert planned("maze_2d", MAZE) == moves(1, 1, 0, 0)
    episode = play("maze_2d", MAZE, ("move", 0), ("move", 1))
    assert feedback(episode) == ["A wall is in the way.", "Done."]
    assert easy("maze_2d").text(episode.state) == "#####\n#  T#\n#A# #\n# # #\n#####"


def test_the_flat_maze_shows_wall_floor_agent_and_goal():
    image = easy("maze_2d").render(MAZE)
    cells = [(2, 2), (1, 1), (3, 1), (1, 3)]
    seen = [image.getpixel((25 * column + 12, 25 * row + 12)) for row, column in cells]
    assert seen == [(110, 110, 110), (255, 255, 255), (30, 90, 230), (225, 40, 40)]


def red_columns(state):
    red, green, _ = np.array(easy("maze_3d").render(state), dtype=int).transpose(2, 0, 1)
    return np.flatnonzero((red > 4 * green).any(axis=0))


def test_turns_are_left_right_and_about():
    headings = [play("maze_3d", WALKER, ("turn", turn)).state.heading for turn in (1, 2, 3)]
    assert headings == [2, 0, 3]
    assert planned("maze_3d", WALKER) == [*moves(0, 0), ("turn", 2), *moves(0, 0)]


def test_the_ball_is_hidden_at_first_and_fills_a_third_only_in_its_own_cell():
    for seed in range(8):
        start = draw_start(easy("maze_3d"), seed)
        assert start.heading in mazes.openings(start.rows, start.agent)
        assert not len(red_columns(start))
    near = [Walker(rows=ROWS, agent=(1, column), goal=(1, 3), heading=0) for column in (1, 2, 3)]
    # 336 · tan(asin(0.15 / d)) for an eye 2.4, 1.4 and 0.4 cells away, in whole pixels a side.
    assert [len(red_columns(state)) for state in near] == [22, 36, 136]


def test_an_opening_on_the_right_shows_on_the_right():
    image = easy("maze_3d").render(Walker(rows=ROWS, agent=(1, 1), goal=(3, 3), heading=1))
    left, right = image.getpixel((10, 290)), image.getpixel((325, 280))
    # Bricks are warm, and the floor is blue.
    assert (left[0] > left[2], right[0] > right[2]) == (True, False)


def test_a_maze_turned_on_the_map_is_the_same_puzzle_from_inside():
    world = easy("maze_3d")
    turned = Walker(rows=ROWS[::-1], agent=(1, 3), goal=(3, 1), heading=3)
    assert world.render(turned) == world.render(WALKER)
    assert state_hash("maze_3d", world, turned) == state_hash("maze_3d", world, WALKER)


def test_blocks_slide_up_right_down_left_into_empty_cells():
    tried = [(1, 0), (1, 2), (7, 3), (7, 1), (7, 0), (7, 3), (9, 2), (9, 0)]
    episode = play("sliding_block", BOARDS, *[("move", move) for move in tried])
    assert [step.outcome == "done" for step in episode.steps] == [0, 0, 0, 1, 0, 1, 1, 1]
    assert episode.state == BOARDS
    plan = planned("sliding_block", BOARDS)
    assert (set(plan[:2]), plan[2:]) == (set(moves((9, 2), (10, 2))), moves((2, 2), (1, 2)))


def test_blocks_of_one_shape_do_not_stand_in_for_each_other():
    swapped = Boards(current=HOME, target=(*HOME[:8], 14, 13))
    assert play("sliding_block", swapped, tuple(STOP)).reward == 0
    assert easy("sliding_block").fewest(swapped) == 4


def test_the_boards_as_text():
    assert easy("sliding_block").text(BOARDS).splitlines() == [
        "Target      Current",
        "3 . . 4     3 1 1 4",
        "3 1 1 4     3 1 1 4",
        "5 1 1 6     5 2 2 6",
        "5 2 2 6     5 9 0 6",
        "7 9 0 8     7 . . 8",
    ]


def test_the_search_from_both_ends_agrees_with_a_plain_one_and_the_targets_are_counted():
    away, queue = {sliding_block.HOME: 0}, [sliding_block.HOME]
    for position in queue:
        for _, after in sliding_block.slides(position) if away[position] < 25 else ():
            if after not in away:
                away[after] = away[position] + 1
                queue.append(after)
    assert sum(6 <= length <= 15 for length in away.values()) == 3969
    assert sum(length >= 16 for length in away.values()) == 9090
    for position in queue[::500]:
        assert len(sliding_block.shortest(sliding_block.HOME, position)) == away[position] + 1


def test_a_patch_is_laid_by_its_anchor_and_may_be_moved():
    laid = [("place", place) for place in [(1, 0, 0), (1, 0, 1), (0, 0, 0), (1, 0, 2)]]
    episode = play("patch_reassembly", PATCHES, ("remove", 0), *laid)
    assert feedback(episode) == [
        "That patch is parked already.",
        "The patch would stick out of the board.",
        "Done.",
        "The patch would lie on another.",
        "Done.",
    ]
    assert easy("patch_reassembly").text(episode.state) == (
        "    0 1 2\n  +------\n0 | . . 1\n1 | . 1 1\n2 | . . .\n"
        "\nPatch 0:\n* 0\n0\n\nPatch 2:\n* 2 2"
    )


def test_any_tiling_wins():
    both = [((0, 0), (0, 2), (2, 0)), ((1, 0), (1, 2), (0, 0))]
    assert patches.tilings(SHAPES, 3) == both
    for tiling in both:
        laid = [("place", (patch, *at)) for patch, at in enumerate(tiling)]
        assert play("patch_reassembly", PATCHES, *laid, tuple(STOP)).reward == 1


def test_plans_are_shortest_from_every_position_even_where_patches_block_each_other():
    world = open_world("patch_reassembly", "easy", {"side": 4, "patches": 4})
    start = draw_start(world, 2)
    cells = list(product(range(4), repeat=3))
    actions = [*(Action("place", at) for at in cells), *(Action("remove", p) for p in range(4))]
    queue = [start.model_copy(update={"anchors": at}) for at in patches.tilings(start.shapes, 4)]
    away = dict.fromkeys(queue, 0)
    for state in queue:
        for action in actions:
            with suppress(InvalidActionError):
                if (after := world.apply(state, action)) not in away:
                    away[after] = away[state] + 1
                    queue.append(after)
    plans = {state: world.plan(state, "backtracking", Random(0)) for state in queue}
    assert {state: len(plan) for state, plan in plans.items()} == away
    assert {action.name for plan in plans.values() for action in plan} == {"place", "remove"}


def test_padding_lays_a_patch_wrongly_or_else_lifts_one():
    world, last = easy("patch_reassembly"), Action("place", (2, 2, 0))
    assert world.detour(PATCHES.moved(1, (1, 2)), last, Random(0)) == [("place", (2, 0, 0))]
    lifted, back = world.detour(PATCHES.moved(0, (0, 0)).moved(1, (0, 2)), last, Random(0))
    assert (lifted, back) == (("remove", 1), ("place", (1, 0, 2)))


@pytest.mark.parametrize("setting", ["easy", "hard"])
def test_every_cell_of_a_parked_patch_shows(setting):
    world = open_world("patch_reassembly", setting)
    for seed in range(20):
        start = draw_start(world, seed)
        areas = {colour: area for area, colour in world.render(start).getcolors(10_000)}
        for shape, colour in zip(start.shapes, patch_pictures._COLOURS, strict=False):
            # No cell is under 14 pixels inside, and the anchor's is partly under its number.
            assert areas[colour] > (len(shape) - 1) * 14**2


def test_drawing_on_a_frame_leaves_the_next_alone():
    world = easy("patch_reassembly")
    before = world.render(PATCHES).tobytes()
    world.render(PATCHES).paste((0, 0, 0), (0, 0, 99, 99))
    assert world.render(PATCHES).tobytes() == before
