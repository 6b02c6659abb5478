"""The command on two workers, against a server that misbehaves."""

import os
import random
import signal
import subprocess
import threading
import time
from collections import Counter
from contextlib import suppress

import pytest
from support import COMMAND, files_of, table
from support.chat import PRICE, SKILLS, skill_rows
from support.model_server import KEY, Http, by_first_word

ITEMS, CONCURRENCY = 120, 6
BUILD = ["build", "recipe.yaml", "--workers", "2"]


@pytest.fixture
def recipe(project):
    project.write("a.jsonl", skill_rows(ITEMS))
    entry = {"price": PRICE, "concurrency": CONCURRENCY, "timeout": 2}
    voters = ["openai:a", "gemini:b", "openai:a", "gemini:b", "openai:a"]
    models = {"openai:a": entry, "gemini:b": entry}
    project.recipe("a.jsonl", dimensions={"given": SKILLS, "voters": voters}, models=models)


def started(project):
    command = [COMMAND, *BUILD]
    with (project.folder / "killed.log").open("w") as log:
        return subprocess.Popen(command, cwd=project.folder, stderr=log, start_new_session=True)


@pytest.mark.slow
def test_faults_a_cap_and_a_kill_lose_no_item_and_repeat_only_calls_in_flight(
    server, project, recipe
):
    chance, answered, halfway = random.Random(0), [], threading.Event()
    faults = [
        Http(429, {"error": {"message": f"slow down, {KEY}"}}, {"retry-after-ms": 20}),
        Http(500),
        Http(200, b'{"choices": [{"mess'),
        "Bananas",
    ]

    def script(asked):
        if len(server.asked) in (30, 300):
            time.sleep(3)
            return Http(500)
        if chance.random() < 0.1:
            return chance.choice(faults)
        answered.append(asked.question)
        if len(answered) >= 2 * ITEMS:
            halfway.set()
        return by_first_word(asked)

    server.script = script
    capped = project.run(*BUILD, "--set", "budget.usd=0.05")
    assert capped.returncode == 1
    assert "the budget of $0.05 is reached" in capped.stderr
    assert 0.02 < server.dollars(2, 10) <= 0.05

    with started(project) as build:
        assert halfway.wait(120)
        os.killpg(build.pid, signal.SIGKILL)
    resumed = project.run(*BUILD)
    assert resumed.returncode == 0, resumed.stderr
    release = project.folder / "outputs/suite"
    assert Counter(entry["dimension"] for entry in table(release)) == dict.fromkeys(
        SKILLS, ITEMS // 3
    )
    assert len(answered) <= 3 * ITEMS + 2 * CONCURRENCY

    first = files_of(release)
    server.stop()
    offline = project.run("build", "recipe.yaml")
    assert (offline.returncode, files_of(release)) == (0, first)
    logs = "".join(run.stdout + run.stderr for run in (capped, resumed, offline))
    assert KEY not in logs
    assert "Traceback" not in logs
    assert "HTTP Request" not in logs
    assert [name for name, data in files_of(project.folder).items() if KEY.encode() in data] == []


@pytest.mark.slow
def test_workers_stop_spending_when_only_their_parent_is_killed(server, project, recipe):
    voting = threading.Event()

    def script(asked):
        if len(server.asked) > 10:
            voting.set()
        time.sleep(0.25)
        return by_first_word(asked)

    server.script = script
    with started(project) as build:
        assert voting.wait(120)
        build.kill()
    before = len(server.asked)
    time.sleep(3)
    with suppress(ProcessLookupError):
        os.killpg(build.pid, signal.SIGKILL)
    assert len(server.asked) <= before + 4 * CONCURRENCY


@pytest.mark.slow
def test_a_wrong_key_exits_with_one_before_anything_is_embedded(server, project, recipe):
    server.script = lambda asked: Http(401, {"error": {"message": f"Incorrect key: {asked.key}"}})
    result = project.run("build", "recipe.yaml")
    assert result.returncode == 1
    assert "did not accept the key" in result.stderr
    assert KEY not in result.stderr
    assert not (project.folder / "outputs/cache/stages/deduplicate").exists()
