"""A release with a plan, an episode and an agent's task, and the solver's run, in format 1."""

from support import ROOT

from benchloom import api

STORED = ROOT / "tests/stored/runs/format-1-agents"


def test_stored_episodes_and_traces_are_rescored():
    solver = api.score(STORED / "release", STORED / "run").models["baseline:solver"]
    assert (solver["score"]["value"], solver["counts"]["scored"]) == (1, 5)
    assert [solver["traces"]["all"][axis]["value"] for axis in "sv"] == [1, 1]
