"""A start of each world as releases store it. The file is never edited."""

import gzip
import json

import pytest
from support import ROOT

from benchloom.core.hashing import bytes_digest
from benchloom.schemas.simulated.key import Start
from benchloom.worlds.episode import replay
from benchloom.worlds.starts import open_start, state_hash

LINES = gzip.decompress((ROOT / "tests/stored/starts/version-1.jsonl.gz").read_bytes()).splitlines()
STORED = list(map(json.loads, LINES))
# Of each world's instruction. It is in the content hash of items, and in paid requests.
INSTRUCTIONS = {
    "maze_2d": "5d85a3ba4629",
    "maze_3d": "496d3eaae5e1",
    "sliding_block": "657d847b32be",
    "patch_reassembly": "28c65fd07b63",
    "matchstick_equation": "964ed68c4f8d",
    "matchstick_rotation": "b62fa923c6ac",
    "mental_rotation_3d_cube": "97a426ee8c33",
    "colorization": "7cbbeb50689f",
    "counting": "8a31aff8f110",
    "referring_dot_pointing": "acb38a501b1f",
    "jigsaw": "bd1c1135e261",
    "zoom_in_puzzle": "bb39217be53b",
    "video_unshuffle": "c7386b2ff091",
    "mental_rotation_2d": "c01dbfd259eb",
    "mental_rotation_3d_objaverse": "8359d9646304",
    "fetch_reach": "ec040b030111",
    "fetch_pick_and_place": "43aabeda6326",
    "tabletop": "a18d41810fd3",
}


@pytest.mark.parametrize("stored", STORED, ids=lambda own: own["start"]["task"])
def test_a_stored_start_keeps_its_hash_its_instruction_and_its_solution(stored):
    start = Start(**stored["start"])
    if start.task.startswith("fetch"):
        pytest.importorskip("gymnasium_robotics", reason="the `robots` extra is not installed")
    world, state = open_start(start)
    assert state_hash(start.task, world, state) == stored["state_hash"]
    assert replay(world, state, stored["actions"]).reward == 1
    assert bytes_digest(world.instruction(state, False).encode())[:12] == INSTRUCTIONS[start.task]
