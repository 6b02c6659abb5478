"""The two matchstick worlds."""

from random import Random

import numpy as np
import pytest
from support.puzzles import easy, feedback, moves, planned, play

from benchloom.worlds.actions import STOP, UNDO
from benchloom.worlds.catalogue import open_world
from benchloom.worlds.episode import replay
from benchloom.worlds.puzzles import equations
from benchloom.worlds.puzzles.matchstick_equation import Matches
from benchloom.worlds.puzzles.matchstick_rotation import Pose, Sticks
from benchloom.worlds.solving import solve
from benchloom.worlds.starts import draw_start

STICKS = Sticks(stick=Pose(x=20, y=20, angle=170), target=Pose(x=60, y=50, angle=20), scale=2)


@pytest.mark.parametrize(
    ("equation", "true"),
    [
        ("2+3*4=14", True),
        ("2+3*4=20", False),
        ("9-3-2=4", True),
        ("8/4/2=1", True),
        ("1/49*49=1", True),
        ("7/2=3", False),
        ("0/0=0/0", False),
        ("01+1=2", False),
        ("00+1=1", True),
    ],
)
def test_an_equation_is_judged_exactly(equation, true):
    assert equations.is_true(equation) is true


def test_the_symbols_one_match_apart():
    pairs = {less + more for less, gains in equations.WITH.items() for more in gains.values()}
    assert pairs == {"08", "17", "39", "56", "59", "68", "98", "-+", "/*"}


def test_a_match_moves_within_a_budget_that_undo_refunds():
    tried = [(0, 0, 0, 6), (0, 1, 2, 0), (0, 0, 2, 0), (0, 0, 2, 4), (0, 4, 2, 5), (0, 4, 2, 5)]
    state = Matches(given="6+3=14", budget=1)
    undo = tuple(UNDO)
    episode = play("matchstick_equation", state, undo, *[("move", m) for m in tried], undo)
    assert feedback(episode) == [
        "There is no move to undo.",
        "The match must go to another symbol.",
        "Symbol 0 has no segment 1.",
        "Symbol 2 has segment 0 already.",
        "That would leave a shape that is not a symbol.",
        "Done.",
        "You have used all your moves. Undo one first.",
        "Done.",
    ]
    assert (episode.steps[5].state.equation, episode.state) == ("5+9=14", state)


def test_the_equation_as_text():
    assert easy("matchstick_equation").text(Matches(given="7*1=7", budget=1)).splitlines() == [
        " ---                     ---",
        "    |  \\ /      |  ---      |",
        "        X",
        "    |  / \\      |  ---      |",
        "",
        "",
        "  0     1     2     3     4",
    ]


def test_dfs_leaves_a_move_only_after_trying_everything_below_it():
    world, exhausted = open_world("matchstick_equation", "hard", {"max_steps": 300}), 0
    for seed in range(5):
        start = draw_start(world, seed)
        plan = solve(world, start, Random(seed), "dfs")
        below = set()
        for step in replay(world, start, [action.text for action in plan]).steps[:-1]:
            if len(step.state.standing) == 2:
                assert step.state.standing not in below
                below.add(step.state.standing)
            elif not step.state.standing:
                ((first, _), *_) = below
                after = equations.moved(start.given, first)
                assert below == {(first, move) for move, _ in equations.legal_moves(after)}
                below, exhausted = set(), exhausted + 1
    assert exhausted


def test_sos_has_detours_only_with_a_move_to_spare():
    for setting, detours in (("easy", {0}), ("hard", {1, 2, 3})):
        world = open_world("matchstick_equation", setting)
        plans = [solve(world, draw_start(world, seed), Random(seed), "sos") for seed in range(12)]
        assert {plan.count(UNDO) for plan in plans} == detours


def test_a_unit_moves_the_stick_by_the_scale_once_and_the_edge_holds_it():
    steps = play("matchstick_rotation", STICKS, ("move", [1, -2, 15]), ("move", [99, -99, 0])).steps
    assert [step.state.stick for step in steps] == [
        Pose(x=22, y=16, angle=5),
        Pose(x=120, y=0, angle=5),
    ]


@pytest.mark.parametrize(
    ("move", "reward"),
    [([17, 11, 30], 1), ([17, 10.9, 30], 0), ([20, 15, 45], 1), ([20, 15, 45.1], 0)],
)
def test_tolerances_are_in_canvas_units_and_degrees_whichever_end_leads(move, reward):
    for half_turn in (0, 180):
        action = ("move", [*move[:2], move[2] + half_turn])
        assert play("matchstick_rotation", STICKS, action, tuple(STOP)).reward == reward


def test_probe_tries_a_unit_twice_whatever_the_scale_and_split_goes_in_three_parts():
    assert planned("matchstick_rotation", STICKS, "probe") == moves(*[(1, 1, 0)] * 2, (18, 13, 30))
    slower = STICKS.model_copy(update={"scale": 0.5})
    assert planned("matchstick_rotation", slower, "probe") == moves(*[(1, 1, 0)] * 2, (78, 58, 30))
    parts = np.array([action.payload for action in planned("matchstick_rotation", STICKS, "split")])
    assert parts.shape == (3, 3)
    assert parts.min() > 0
    assert parts.sum(axis=0) == pytest.approx([20, 15, 30])


def test_the_stick_is_drawn_with_y_up_and_angles_counter_clockwise_and_its_scale_unseen():
    world = easy("matchstick_rotation")
    state = STICKS.model_copy(update={"stick": Pose(x=20, y=100, angle=45)})
    image = world.render(state)
    # The canvas's (25, 105) and (25, 95).
    assert [image.getpixel((106, y)) for y in (78, 106)] == [(30, 90, 230), (255, 255, 255)]
    other = state.model_copy(update={"scale": 0.5})
    assert world.render(other) == image
    assert world.instruction(other, False) == world.instruction(state, False)
