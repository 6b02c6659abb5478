import json
import shutil

import pytest
from support import ROOT, Project, embedded_rows
from support.evaluation import knowing, outcomes, right_replies

from benchloom import api
from benchloom.evaluator.eval_agent.sandbox import Code

needs_sandbox = pytest.mark.skipif(not shutil.which("bwrap"), reason="bubblewrap is not installed")

INFER = """
def infer(item, ask):
    first = ask([*item["pictures"], item["question"]], system="Speak backwards.")
    return ask(["Again: " + first])[::-1]
"""
HAND_OVER = "def score(item, reply):\n    return reply"
HEX = "def score(item, reply):\n    return int(reply, 16) == int(item['answer']) if reply else None"


def block(code):
    return f"Here it is.\n```python\n{code}\n```"


def run(body, count=1):
    code = Code(f"import os, socket, sys\ndef score(item, reply):\n    {body}")
    results = code.run("score", [{"item": at, "reply": ""} for at in range(count)])
    return results if count > 1 else results[0]


@needs_sandbox
def test_the_sandbox_has_no_files_keys_or_network(server, tmp_path):
    (secret := tmp_path / "secret").write_text("private")
    assert run(f"return [os.path.exists(p) for p in {[str(secret), str(ROOT), '/proc']}]") == {
        "value": [False] * 3
    }
    assert not [name for name in run("return list(os.environ)")["value"] if "API" in name]
    own_server = f"socket.create_connection(('127.0.0.1', {server.server_port}), 1)"
    assert "PermissionError" in run(own_server)["error"]
    assert "Read-only" in run("open(os.path.dirname(os.__file__) + '/new', 'w')")["error"]
    assert "PermissionError" in run("os.fork()")["error"]
    assert run("import decimal, re, zlib; print('noise'); return 1") == {"value": 1}


@needs_sandbox
def test_time_memory_and_output_are_capped_and_cost_only_their_own_case(monkeypatch):
    monkeypatch.setattr("benchloom.evaluator.eval_agent.sandbox.SECONDS", 1)
    first, stuck, last = run("while item == 1: pass", 3)
    assert (first, last) == ({"value": None}, {"value": None})
    assert "more than 1 seconds" in stuck["error"]
    deaf = "import signal; signal.alarm(0)\n    while True: pass"
    assert "more than 1 seconds" in run(deaf)["error"]
    assert "MemoryError" in run("bytearray(2**31)")["error"]
    assert "too large" in run("while True: print('x' * 2**20)")["error"]
    assert "No space" in run("[open(str(n), 'w').write('x' * 2**23) for n in range(9)]")["error"]
    flooding, after = run("return 'x' * 2**25 * (1 - item)", 2)
    assert "16 MiB" in flooding["error"]
    assert after == {"value": ""}
    assert all("status 3" in result["error"] for result in run("os._exit(3)", 2000))


def test_without_bubblewrap_code_runs_only_on_request(mixed, project, server, monkeypatch):
    monkeypatch.setenv("PATH", str(project.folder))
    replies = project.write("m.jsonl", [{"id": "cube", "response": "?"}])
    code = project.write(
        "score.py", "import os\ndef score(*_): return 'OPENAI_API_KEY' not in os.environ"
    )
    with pytest.raises(api.InputError, match="--no-sandbox"):
        api.score(mixed, replies, scorer=code)
    with pytest.raises(api.InputError, match="--no-sandbox"):
        api.eval_agent(mixed, "openai:a", project.folder, predictions=replies)
    assert not server.asked
    assert api.score(mixed, replies, scorer=code, sandbox=False).models["m"]["score"]["value"] == 1


@needs_sandbox
def test_the_evaluator_is_repaired_from_its_errors_and_its_code_runs_a_release(
    mixed, server, project
):
    drafts = [
        "def infer(item, ask):\n    return item['answer']",
        "def infer(item, ask):\n    try:\n        pass\n    except Exception:\n        pass",
        "def infer(item, ask):\n    return ask(item['question'])",
        INFER,
        HAND_OVER,
    ]

    def script(asked):
        if asked.model == "agent":
            return block(drafts.pop(0))
        return asked.text[7:] if asked.text.startswith("Again") else knowing(asked)[::-1]

    server.script = script
    options = ["--agent", "openai:agent", "--model", "openai:m", "--samples", "4", "--out", "code"]
    done = project.run("eval-agent", mixed, *options, "--notes", "It speaks backwards.")
    assert "Evaluator: code/infer.py, after round 4" in done.stdout, done.stderr
    briefs = [asked.text for asked in server.asked if asked.model == "agent"]
    wanted = ["speaks backwards", "KeyError: 'answer'", "catches exceptions", "send every picture"]
    assert all(words in brief for words, brief in zip(wanted, briefs, strict=False))
    assert "because of the rain" not in briefs[0]
    assert "nothing could check score.py" in done.stderr

    code, out = project.folder / "code", project.folder / "run"
    assert (code / "infer.py").read_text().startswith("# Model-written, by openai:agent.")
    files = {"inference": code / "infer.py", "scorer": code / "score.py"}
    counts = api.evaluate(mixed, "openai:m", out, **files).models["openai:m"]["counts"]
    assert counts["scored"] == sum(row["score"] or 0 for row in outcomes(out).values()) == 5
    rows = map(json.loads, (out / "replies.jsonl").read_text().splitlines())
    (door,) = (row for row in rows if row["source_id"] == "open")
    assert [call["reply"] for call in door["calls"]] == [".si ti ,seY"] * 2


@needs_sandbox
@pytest.mark.parametrize(
    ("body", "problem"),
    [
        ("return 'B'", "without asking"),
        ("while True: ask('door')", "more than 8 times"),
        ("ask([{'picture': 9}])", "neither a string nor"),
        ("import random; ask(f'door {random.random()}')", "another call"),
    ],
)
def test_inference_that_breaks_the_rules_is_an_error(mixed, server, project, body, problem):
    server.script = knowing
    code = project.write("infer.py", f"def infer(item, ask):\n    {body}")
    result = api.evaluate(mixed, "openai:m", project.folder / "run", inference=code)
    assert problem in result.warnings[-1]
    row = outcomes(project.folder / "run")["cube"]
    assert (row["status"], problem in row["detail"]) == ("error", True)


@pytest.fixture(scope="module")
def in_hex(tmp_path_factory):
    """Every third reply is wrong."""
    project = Project(tmp_path_factory.mktemp("hex"))
    project.write("sums.jsonl", embedded_rows(30))
    release = project.build("sums.jsonl").release
    rows = [
        row | {"response": f"{int(row['response']) + (at % 3 == 0):x}", "correct": at % 3 != 0}
        for at, row in enumerate(right_replies(release))
    ]
    return release, project.write("replies.jsonl", rows)


@needs_sandbox
def test_the_scorer_is_measured_on_replies_that_it_never_saw(in_hex, server, tmp_path):
    release, replies = in_hex
    drafts = ["def score(item, reply): return 1", "def score(item, reply): return 0", HEX]
    server.script = lambda asked: block(drafts.pop(0))
    (tmp_path / "score.py").write_text("edited")
    result = api.eval_agent(release, "openai:a", tmp_path, predictions=replies, verdicts=replies)
    problems = [round_["problems"] for round_ in result.rounds["scorer"]]
    assert problems[0] == ["it gave credit for an empty reply"]
    assert "it gave 0, not 1" in problems[1][0]
    assert result.agreement["verdicts"] == {"share": 1, "compared": 22, "examples": []}
    # The built-in scorer takes hexadecimal 10 for ten.
    assert 0 < result.agreement["built_in"]["share"] < 1
    assert (tmp_path / "score.1.py").read_text() == "edited"
    scored = api.score(release, replies, scorer=result.scorer)
    assert scored.models["m"]["sources"]["sums"]["value"] == pytest.approx(2 / 3)


@needs_sandbox
def test_when_the_rounds_run_out_no_code_is_offered(in_hex, server, tmp_path):
    server.script = lambda asked: "I would rather not."
    with pytest.raises(api.BenchloomError, match=r"(?s)did not work in 2 rounds.*SyntaxError"):
        api.eval_agent(in_hex[0], "openai:a", tmp_path, predictions=in_hex[1], rounds=2)
    assert len(json.loads((tmp_path / "agent.json").read_text())["rounds"]["scorer"]) == 2
    assert not (tmp_path / "score.py").exists()
