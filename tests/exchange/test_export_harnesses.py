"""The real lmms-eval and Inspect AI, each in an environment of its own: `make harnesses`."""

import json
import os
import subprocess
from pathlib import Path

import pytest
from support import SHARED, Project, needs_shared, rows_of
from support.export import (
    Reference,
    build_whole,
    moved_export,
    replying,
    scores_in,
    varied_release,
    varied_script,
)
from support.model_server import KEY, ModelServer, Say

from benchloom import api

MATH_VISION = SHARED / "data/math-vision"


class CountingServer(ModelServer):
    """Inspect needs the total of tokens, which Benchloom never reads."""

    def answer(self, *request, **options):
        reply = super().answer(*request, **options)
        if usage := reply.body.get("usage"):
            usage["total_tokens"] = usage["prompt_tokens"] + usage["completion_tokens"]
        return reply


def environment_of(variable):
    if not os.environ.get(variable):
        pytest.skip(f"{variable} names no environment with the harness; run `make harnesses`")
    return Path(os.environ[variable]).absolute()


def run_harness(command, server, folder):
    """With nothing of ours on its path, and only the loopback server to talk to."""
    variables = {
        "PATH": os.defpath,
        "HOME": str(folder / "home"),
        "OPENAI_API_KEY": KEY,
        "OPENAI_BASE_URL": f"{server.url}/v1",
        "OPENAI_API_BASE": f"{server.url}/v1",
        "HF_HUB_OFFLINE": "1",
        "HF_HUB_DISABLE_TELEMETRY": "1",
        "WANDB_MODE": "disabled",
    }
    options = {"cwd": folder, "env": variables, "capture_output": True, "text": True}
    python = Path(command[0]).with_name("python")
    assert subprocess.run([python, "-c", "import benchloom"], **options).returncode
    done = subprocess.run(command, timeout=900, **options)
    assert done.returncode == 0, done.stdout[-3000:] + done.stderr[-3000:]
    return done


class LmmsEval:
    format, variable = "lmms-eval", "BENCHLOOM_LMMS_EVAL"

    @staticmethod
    def run(environment, export, server, folder):
        """Each item's score, and each task's."""
        tasks = ",".join(path.stem for path in export.glob("*.yaml"))
        settings = f"model=m,base_url={server.url}/v1,api_key={KEY},max_retries=1,timeout=120"
        command = [environment / "bin/lmms-eval", "--include_path", export, "--tasks", tasks]
        command += ["--model", "openai", "--model_args", settings]
        done = run_harness([*command, "--log_samples", "--output_path", "logs"], server, folder)
        summaries = list(folder.glob("logs/*/*_results.json"))
        assert summaries, done.stdout[-3000:] + done.stderr[-3000:]
        logs = folder.glob("logs/*/*_samples_*.jsonl")
        marks = [
            json.loads(line)["score"] for log in logs for line in log.read_bytes().splitlines()
        ]
        results = json.loads(summaries[0].read_bytes())["results"]
        headlines = {task: {"value": result["score,none"]} for task, result in results.items()}
        return {mark["id"]: mark.get("score") for mark in marks}, headlines


class Inspect:
    format, variable = "inspect", "BENCHLOOM_INSPECT"

    @staticmethod
    def run(environment, export, server, folder):
        command = [environment / "bin/inspect", "eval", export.relative_to(folder) / "task.py"]
        command += ["--model", "openai/m", "-M", "responses_api=false", "--display", "plain"]
        run_harness([*command, "--log-format", "json", "--log-dir", "logs"], server, folder)
        scores, headlines = {}, {}
        for log in (json.loads(path.read_bytes()) for path in folder.glob("logs/*.json")):
            assert log["status"] == "success", log.get("error")
            for sample in log["samples"]:
                value = (sample.get("scores") or {}).get("benchloom", {}).get("value")
                scores[sample["id"]] = value if value == value else None
            metrics = log["results"]["scores"][0]["metrics"]
            names = {"value": "score", "low": "low", "high": "high"}
            headlines[log["eval"]["task"]] = {k: metrics[n]["value"] for k, n in names.items()}
        return scores, headlines


@pytest.fixture(params=[LmmsEval, Inspect], ids=["lmms-eval", "inspect"])
def compare(request, tmp_path):
    """Runs `eval` and the harness on one scripted model, and requires the same of both."""
    harness = request.param
    environment = environment_of(harness.variable)

    def run(release, script, splits):
        ours = Reference.of(release, script, tmp_path / "run")
        export, _ = moved_export(release, harness.format, tmp_path)
        server = CountingServer(script)
        try:
            scores, headlines = harness.run(environment, export, server, tmp_path)
        finally:
            server.stop()
        ours.assert_sent([asked.parts for asked in server.asked])
        assert scores == ours.asked_scores()
        assert len(headlines) == len(splits)
        for (task, figure), split in zip(sorted(headlines.items()), splits, strict=True):
            own = ours.figures(split)
            # With no rank, our score leaves failed calls out, and the floor does not.
            expected = own["score"] if own["rank"] else {"value": own["floor"]}
            print(f"{task}: {figure['value']} here, {expected['value']} by benchloom score")
            for name in figure.keys() & expected.keys():
                assert figure[name] == pytest.approx(expected[name], abs=1e-12)
        back = api.score(release, tmp_path / "logs", tmp_path / "back")
        assert [name.removeprefix("openai/") for name in back.models] == ["m"]
        assert scores_in(tmp_path / "back") == ours.scores
        return scores

    run.harness = harness
    return run


def test_every_type_of_answer(compare, tmp_path):
    release = varied_release(Project(tmp_path / "project"))
    scores = compare(release, varied_script(), ["dev.1", "test"])
    assert set(scores.values()) == {None, 0, 0.5, 0.6, 1}


def test_inspect_counts_a_reply_that_was_cut_off_as_wrong(compare, tmp_path):
    if compare.harness is LmmsEval:
        pytest.skip("lmms-eval does not tell a task why a reply ended")
    project = Project(tmp_path / "project")
    project.write("a.jsonl", [{"question": f"{n}?", "answer": 4, "category": "c"} for n in "XY"])
    release = build_whole(project, {"name": "a", "path": "a.jsonl"})
    scores = compare(release, replying({"X?": Say("4", "length"), "Y?": "4"}), ["test"])
    assert sorted(scores.values()) == [0, 1]


@needs_shared
@pytest.mark.parametrize("model", range(3))
def test_real_replies_to_math_vision(compare, tmp_path, model):
    def lines(name):
        return map(json.loads, (MATH_VISION / name).read_bytes().splitlines())

    # Each model gets another third of the questions. The server knows an item by its wording.
    rows = list({row["question"]: row for row in lines("items.jsonl")}.values())[model::3]
    project = Project(tmp_path / "project")
    project.write("items.jsonl", rows)
    source = {"name": "math-vision", "path": "items.jsonl", "media_root": str(MATH_VISION)}
    release = build_whole(project, source)
    name = sorted({row["model"] for row in lines("responses.jsonl")})[model]
    said = {row["id"]: row["response"] for row in lines("responses.jsonl") if row["model"] == name}
    replies = {row["question"]: said[row["source_id"]] for row in rows_of(release)}
    scores = compare(release, replying(replies), ["test"])
    print(f"{name}: {len(scores)} items, {sum(scores.values()):g} right")
    assert len(scores) > 900
    assert 0 < sum(scores.values()) < len(scores) / 2
