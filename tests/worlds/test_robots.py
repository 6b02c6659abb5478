import math
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from random import Random

import gymnasium
import numpy as np
import pytest

from benchloom.core.errors import InputError
from benchloom.worlds.actions import STOP, Action
from benchloom.worlds.catalogue import open_world
from benchloom.worlds.episode import replay
from benchloom.worlds.solving import solve
from benchloom.worlds.starts import draw_start, open_start, saved_start

pytest.importorskip("gymnasium_robotics", reason="the `robots` extra is not installed")

from benchloom.worlds.robots import cameras, engine, simulator

REACH, PICK = "fetch_reach", "fetch_pick_and_place"


@pytest.fixture(scope="module")
def reach():
    return open_world(REACH, "single")


@pytest.fixture(scope="module")
def pick():
    return open_world(PICK, "single")


def after(world, state, *actions):
    for action in actions:
        state = world.apply(state, Action(*action))
    return state


def python(code, **variables):
    own = {k: v for k, v in os.environ.items() if k not in ("MUJOCO_GL", "PYOPENGL_PLATFORM")}
    command = [sys.executable, "-c", code]
    return subprocess.run(command, env=own | variables, capture_output=True, text=True, timeout=300)


@pytest.mark.parametrize("task", [REACH, PICK])
def test_seeds_replay_to_a_win_in_the_stock_environment_too(task):
    """The stock one runs on, and is never restored."""
    world = open_world(task, "single")
    stock = gymnasium.make(world.state_type.scene).unwrapped
    for seed in range(3):
        start = draw_start(world, seed)
        plan = solve(world, start, Random(seed))
        assert replay(world, start, [action.text for action in plan]).reward == 1
        assert replay(world, start, [STOP.text]).reward == 0
        stock.reset(seed=0)
        stock.data.qpos[:] = start.physics.positions
        engine.mujoco.mj_forward(stock.model, stock.data)
        fingers = -1
        for name, payload in plan[:-1]:
            fingers = fingers if name == "move" else 1 - 2 * payload
            move = payload if name == "move" else [0, 0, 0]
            reached = stock.step(np.array([*move, fingers], float))[0]["achieved_goal"]
        assert math.dist(reached, start.goal) < world.settings.tolerance


def test_goals_and_cubes_are_drawn_in_their_ranges(reach, pick):
    rng = Random(0)
    for state in filter(None, (reach.draw(rng) for _ in range(60))):
        assert abs(state.goal - state.grip).max() <= 0.1501
    heights = []
    for state in filter(None, (pick.draw(rng) for _ in range(150))):
        cube, goal = (state.mover - state.grip)[:2], (state.goal - state.grip)[:2]
        assert abs(np.array([cube, goal])).max() <= 0.1501
        assert np.linalg.norm(cube) >= 0.0999
        heights.append(state.goal[2] - state.mover[2])
    assert 0.35 < np.mean(np.array(heights) < 0.001) < 0.7
    assert 0.35 < max(heights) <= 0.4501


def test_a_marker_behind_the_arm_in_the_table_or_out_of_frame_is_not_in_sight(reach):
    state = draw_start(reach, 0)
    palm = np.add(state.grip, (0, 0, 0.1))
    points = [state.goal, palm - 0.15 * state.camera.view[2], (1.3, 0.75, 0.38), (1.3, 0.75, 1.5)]
    seen = [cameras.in_sight(state.scene, state.physics, state.camera, np.array(p)) for p in points]
    assert seen == [True, False, False, False]


@pytest.mark.parametrize("axis", range(3))
def test_a_unit_moves_about_3_cm_the_way_that_the_arrows_point(reach, axis):
    def marker(state):
        pixels = np.array(reach.render(state), int)[:340, :480]
        rows, columns = np.nonzero(pixels[..., 0] > 60 + 2 * pixels[..., 1:].max(axis=2))
        return np.array([columns.mean(), -rows.mean()])

    start, unit = draw_start(reach, 0), np.eye(3)[axis]
    moved = after(reach, start, ("move", unit.tolist())).grip - start.grip
    assert moved == pytest.approx(0.03 * unit, abs=0.004)
    here = np.add(start.grip, (0.12, 0, 0))
    one, other = (start.model_copy(update={"goal": tuple(at)}) for at in (here, here + 0.05 * unit))
    shift, arrow = marker(other) - marker(one), start.camera.view[:2, axis]
    assert shift @ arrow > 0.97 * np.linalg.norm(shift) * np.linalg.norm(arrow)


def test_the_fingers_hold_their_setting_and_a_cube_that_is_let_go_falls(pick):
    start = next(s for s in (draw_start(pick, seed) for seed in range(20)) if s.goal[2] > 0.6)
    wait = [("move", (0, 0, 0))] * 6
    held = after(pick, start, *pick.plan(start, "diagonal", Random(0)), *wait)
    assert pick.solved(held)
    dropped = after(pick, held, ("gripper", 0), *wait)
    assert not dropped.closed
    assert dropped.mover[2] < held.mover[2] - 0.1


def test_by_axis_moves_along_one_axis_in_whole_units(reach, pick):
    for world in (reach, pick):
        plan = world.plan(draw_start(world, 1), "by-axis", Random(0))
        moves = [sorted(map(abs, payload)) for name, payload in plan if name == "move"]
        assert moves == [[0, 0, 1]] * max(len(moves), 3)


def test_threads_play_and_draw_as_one_does(reach, pick):
    def play(state):
        physics = state.physics
        for move in ((1, 0, -1), (0, 1, -1), (-1, 0, -1), (0, 0, -1)):
            physics = simulator.stepped.__wrapped__(state.scene, physics, move, True)
        return physics, cameras.photograph(state.scene, physics, state.camera, state.goal).tobytes()

    jobs = [draw_start(world, seed) for seed in range(2) for world in (reach, pick)]
    alone = [play(job) for job in jobs]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(play, jobs[::-1])) == alone[::-1]
    assert len(set(alone)) == len(jobs)


def test_a_state_with_another_scenes_joints_is_refused(reach):
    saved = saved_start(PICK, "single", reach, draw_start(reach, 0))
    with pytest.raises(InputError, match="joints are not those of FetchPickAndPlace"):
        open_start(saved)


def test_drawing_is_silent_and_survives_a_fork_and_tritons_llvm():
    """Triton is the part of torch that clashes."""
    pytest.importorskip("triton")
    done = python(
        "import gymnasium, benchloom.worlds\n"
        "envs = gymnasium.make_vec('benchloom/fetch_reach-v0', 1, 'async',\n"
        "    vector_kwargs={'shared_memory': False})\n"
        "forked = envs.reset(seed=1)[0][0]\n"
        "envs.close()\n"
        "import triton\n"
        "assert (gymnasium.make('benchloom/fetch_reach-v0').reset(seed=1)[0] == forked).all()",
    )
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")


def test_triton_loads_even_where_the_user_has_set_mujoco_gl():
    pytest.importorskip("triton")
    assert (
        python("import benchloom.worlds.robots.engine, triton", MUJOCO_GL="osmesa").returncode == 0
    )


def test_a_missing_extra_names_its_install_command(monkeypatch):
    for name in [name for name in sys.modules if name.startswith("benchloom.worlds.robots.")]:
        monkeypatch.delitem(sys.modules, name)
    monkeypatch.setitem(sys.modules, "gymnasium_robotics", None)
    with pytest.raises(InputError, match=r"pip install '\.\[robots\]'"):
        open_world(REACH, "single")


def test_a_missing_osmesa_names_its_package(monkeypatch):
    monkeypatch.setattr(engine, "_OSMESA", "libOSMesa.so.absent")
    with pytest.raises(InputError, match="apt-get install libosmesa6"):
        engine._osmesa.__wrapped__()
