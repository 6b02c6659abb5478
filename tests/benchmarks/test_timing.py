"""The measure behind the memory figures in the docs."""

import runpy
import sys

import pytest
from support import ROOT

timed = runpy.run_path(ROOT / "benchmarks/timing.py")["timed"]


@pytest.mark.parametrize("megabytes", [0, 150])
def test_a_commands_peak_memory_is_its_own_and_not_its_callers(tmp_path, megabytes):
    ballast = b"x" * 300_000_000
    run = timed([sys.executable, "-c", f"print(len(b'x' * {megabytes} * 10**6))"], tmp_path)
    assert int(run.output) == megabytes * 10**6
    assert megabytes * 10**6 < run.peak_gigabytes * 1e9 < len(ballast)


def test_a_failed_command_gives_its_words_and_no_figure(tmp_path):
    with pytest.raises(SystemExit, match="no such pool"):
        timed([sys.executable, "-c", "raise SystemExit('no such pool')"], tmp_path)
