"""What holds in every world. A new one gets these tests by being registered."""

import json
import pickle
import warnings
from random import Random

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

import benchloom.worlds  # noqa: F401
from benchloom.schemas.simulated.key import TASKS, setting_name
from benchloom.worlds.actions import STOP
from benchloom.worlds.catalogue import open_world
from benchloom.worlds.episode import Episode, clean_win, replay
from benchloom.worlds.solving import solve
from benchloom.worlds.starts import draw_start, state_hash

SETTINGS = [(task, setting) for task, settings in TASKS.items() for setting in settings]
MALFORMED = [
    ("", "unparsable"),
    ("go left", "unparsable"),
    ("__import__('os').getcwd()", "unparsable"),
    ("(" * 300 + ")" * 300, "unparsable"),
    ("('move', 1)" + " " * 5000, "unparsable"),
    ("('move', '\0')", "unparsable"),
    ("{[]: 1}", "unparsable"),
    (None, "unparsable"),
    ("'stop'", "wrong_shape"),
    ("('stop', 'stop', 'stop')", "wrong_shape"),
    ("([], 1)", "wrong_shape"),
    ("('fly', 1)", "unknown_function"),
]
BAD_PAYLOADS = ["None", "True", "1e999", "10" * 200, "1j", "{}", "b'a'", "[[]]", "(1e999,) "]


@pytest.fixture(scope="module", params=SETTINGS, ids=lambda pair: setting_name(*pair))
def named(request):
    if request.param[0].startswith("fetch"):
        pytest.importorskip("gymnasium_robotics", reason="the `robots` extra is not installed")
    return request.param


@pytest.fixture(scope="module")
def world(named):
    return open_world(*named)


@pytest.fixture(scope="module")
def starts(named, world):
    return [draw_start(world, seed) for seed in range(2 if "fetch" in named[0] else 5)]


@pytest.fixture(scope="module")
def env(named):
    return gymnasium.make(f"benchloom/{setting_name(*named)}-v0", render_mode="rgb_array")


def test_gymnasiums_checker_passes(env):
    with warnings.catch_warnings(action="error", category=UserWarning):
        check_env(env.unwrapped, skip_render_check=not env.unwrapped._world.has_text)


def test_the_solver_wins_through_gymnasium_and_only_at_its_stop(env):
    first, info = env.reset(seed=7)
    assert "('stop', 'stop')" in info["instruction"]
    *moves, stop = env.unwrapped.solve()
    for action in moves:
        last, reward, terminated, truncated, info = env.step(action)
        assert (reward, terminated, truncated, info["outcome"]) == (0, False, False, "done")
        assert last in env.observation_space
    assert env.step(stop)[1:4] == (1, True, False)
    assert not np.array_equal(first, last)


def test_every_strategy_wins_and_stopping_at_once_never_does(world, starts):
    for start in starts:
        assert replay(world, start, [STOP.text]).reward == 0
        assert solve(world, start, Random(1))
    for strategy in world.strategies:
        found = [(start, solve(world, start, Random(1), strategy)) for start in starts]
        won = [replay(world, start, [a.text for a in plan]) for start, plan in found if plan]
        assert won, strategy
        for episode in won:
            assert episode.reward == 1
            assert world.distance(episode.state) < world.distance(episode.start)
            assert 1 <= world.fewest(episode.start) < len(episode.steps)


def test_padding_lengthens_a_plan_and_keeps_within_the_limit(world, starts):
    grown = []
    for start in starts:
        plain = solve(world, start, Random(1))
        padded = solve(world, start, Random(1), length=len(plain) + 4)
        assert clean_win(world, start, padded[:-1])
        grown.append(len(padded) - len(plain))
    assert 4 <= max(grown) <= 7


def test_the_solver_recovers_from_random_actions(world, starts):
    rng = Random(0)
    for start in starts:
        episode = Episode(world, start)
        while len(episode.steps) < 4:
            if (action := episode.random_action(rng)) != STOP:
                assert episode.step(action.text).outcome in ("done", "refused")
        state = episode.state
        for action in world.plan(state, world.strategies[0], rng):
            state = world.apply(state, action)
        assert world.solved(state)


def test_malformed_actions_use_a_step_and_change_nothing(world, starts):
    names = Episode(world, starts[0]).functions
    bad = [(f"('{name}', {payload})", "bad_payload") for name in names for payload in BAD_PAYLOADS]
    for text, outcome in [*MALFORMED, *bad]:
        episode = Episode(world, starts[0])
        assert episode.step(text).outcome == outcome, text
        assert (episode.state, episode.used, episode.over) == (starts[0], 1, False)


def test_running_out_of_steps_ends_with_nothing(world, starts):
    episode = replay(world, starts[0], ["?"] * 100)
    assert (episode.over, episode.stopped, episode.reward) == (True, False, 0)
    assert len(episode.steps) == world.limit(starts[0])


def test_a_start_is_a_function_of_its_seed(named, world, starts):
    assert draw_start(open_world(*named), 1) == starts[1]
    assert len({state_hash(named[0], world, start) for start in starts}) > len(starts) // 2


def test_a_frame_is_the_callers_to_change(world, starts):
    first = world.render(starts[0])
    seen = first.tobytes()
    first.paste("magenta", (0, 0, 20, 20))
    assert world.render(starts[0]).tobytes() == seen


def test_a_saved_or_pickled_state_plays_on_alike(env):
    env.reset(seed=3)
    first, *rest = env.unwrapped.solve()
    seen = env.step(first)[0]
    saved = json.loads(json.dumps(env.unwrapped.export_state()))
    copy = pickle.loads(pickle.dumps(env.unwrapped))
    env.reset(seed=4)
    assert np.array_equal(env.reset(options={"state": saved})[0], seen)
    assert env.unwrapped.export_state() == saved
    assert [copy.step(action)[1] for action in rest][-1] == 1
