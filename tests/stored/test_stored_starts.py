"""A start of each world as releases store it. The file is never edited."""

import gzip
import json

import pytest
from support import ROOT

from benchloom.schemas.simulated.key import Start
from benchloom.worlds.episode import replay
from benchloom.worlds.starts import open_start, state_hash

LINES = gzip.decompress((ROOT / "tests/stored/starts/version-1.jsonl.gz").read_bytes()).splitlines()
STORED = list(map(json.loads, LINES))


@pytest.mark.parametrize("stored", STORED, ids=lambda own: own["start"]["task"])
def test_a_stored_start_keeps_its_hash_and_its_solution(stored):
    start = Start(**stored["start"])
    if start.task.startswith("fetch"):
        pytest.importorskip("gymnasium_robotics", reason="the `robots` extra is not installed")
    world, state = open_start(start)
    assert state_hash(start.task, world, state) == stored["state_hash"]
    assert replay(world, state, stored["actions"]).reward == 1
