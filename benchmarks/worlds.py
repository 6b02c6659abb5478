"""How fast the worlds make episodes, whether every seed is won, and a contact sheet of each."""

import time
from pathlib import Path
from random import Random

from PIL import Image

from benchloom.evaluator.simulated.turns import GYM_SIDE
from benchloom.schemas.simulated.key import TASKS, setting_name
from benchloom.worlds.actions import STOP
from benchloom.worlds.catalogue import open_world
from benchloom.worlds.episode import replay
from benchloom.worlds.solving import solve
from benchloom.worlds.starts import draw_start, state_hash

SETTINGS = [(task, setting) for task, settings in TASKS.items() for setting in settings]
# Episodes a second of VisGym's own code on one such core, and how many times that we aim for.
UPSTREAM = {
    "maze_2d-easy": (192, 1),
    "maze_2d-hard": (119, 1),
    "matchstick_equation-easy": (216, 1),
    "matchstick_equation-hard": (69, 1),
    "patch_reassembly-easy": (41, 10),
    "patch_reassembly-hard": (1.0, 10),
    "sliding_block": (1.9, 10),
    "matchstick_rotation": (3.3, 10),
    "mental_rotation_3d_cube": (0.75, 10),
}
SECONDS = 3
SHEET_ROWS = 4


def _episode(world, seed):
    start = draw_start(world, seed)
    return replay(world, start, [action.text for action in solve(world, start, Random(seed))])


def _frames(episode):
    """The first, and one after each action but the stop."""
    states = [episode.start, *(step.state for step in episode.steps[:-1])]
    return [episode.world.render(state) for state in states]


def measure_speed(shared: Path, work: Path) -> None:
    for task, setting in SETTINGS:
        world, name = open_world(task, setting), setting_name(task, setting)
        _frames(_episode(world, 0))
        began, done = time.process_time(), 0
        while (spent := time.process_time() - began) < SECONDS:
            done += 1
            _frames(_episode(world, done))
        line = f"{name:36} {done / spent:7.1f} episodes/s"
        if upstream := UPSTREAM.get(name) or UPSTREAM.get(task):
            line += f"  {done / spent / upstream[0]:6.1f} times VisGym's (aim: {upstream[1]})"
        print(line, flush=True)


def measure_wins(shared: Path, work: Path) -> None:
    (work / "sheets").mkdir(parents=True, exist_ok=True)
    for task, setting in SETTINGS:
        world, name = open_world(task, setting), setting_name(task, setting)
        episodes = [_episode(world, seed) for seed in range(20 if "fetch" in task else 200)]
        won = sum(episode.reward for episode in episodes)
        free = sum(replay(world, episode.start, [STOP.text]).reward for episode in episodes)
        distinct = len({state_hash(task, world, episode.start) for episode in episodes})
        print(
            f"{name:36} {won:.0f} of {len(episodes)} won, {free:.0f} by stopping at once, "
            f"{distinct} distinct",
            flush=True,
        )
        _sheet(episodes[:SHEET_ROWS]).save(work / "sheets" / f"{name}.png")
    print(f"Contact sheets: {work / 'sheets'}")


def _sheet(episodes) -> Image.Image:
    """A row for each episode: its first, middle and last frame, at the size that models see."""
    rows = [[own[0], own[len(own) // 2], own[-1]] for own in map(_frames, episodes)]
    for frame in (frame for row in rows for frame in row):
        frame.thumbnail((GYM_SIDE, GYM_SIDE))
    width, height = GYM_SIDE + 8, max(row[0].height for row in rows) + 8
    sheet = Image.new("RGB", (3 * width, len(rows) * height), "grey")
    for down, row in enumerate(rows):
        for across, frame in enumerate(row):
            sheet.paste(frame, (across * width + 4, down * height + 4))
    return sheet
