import json
import re
import signal
import subprocess
import sys
from collections import Counter

import pytest
from support import COMMAND, Project, embedded_rows, files_of, rows_of, table

# A test run in the background would hand down an ignored SIGINT.
INTERRUPTIBLE = {
    "stderr": subprocess.PIPE,
    "text": True,
    "preexec_fn": lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
}


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("demo"))
    result = project.run("build", "demo-pool")
    assert result.returncode == 0, result.stderr
    return project.folder / "outputs/demo-pool", result


def test_the_demo_finds_its_planted_faults_and_balances_the_rest(demo):
    release, result = demo
    assert f"Report:  {release / 'report.html'}" in result.stdout
    reasons = Counter(
        entry["reason"].partition(":")[0] for entry in table(release) if entry["reason"]
    )
    assert [
        reasons[code] for code in ("broken_media", "missing_media", "answer_not_in_choices")
    ] == [1, 1, 1]
    assert reasons["near_duplicate"] == 12
    rows = rows_of(release)
    assert len(rows) == 60
    assert list(Counter(row["dimension"] for row in rows).values()) == [15] * 4
    assert len({row["dimension"] for row in rows if row["choices"] == ["left", "right"]}) == 1
    assert all(row["images"] for row in rows)


@pytest.mark.slow
def test_a_killed_build_resumes_on_two_workers_and_gives_the_same_release(demo, project):
    command = [COMMAND, "build", "demo-pool"]
    with subprocess.Popen(command, cwd=project.folder, stderr=subprocess.PIPE, text=True) as build:
        next(line for line in build.stderr if re.match(r"embed text: ([\d,]+)/\1$", line))
        build.send_signal(signal.SIGKILL)
    assert not (project.folder / "outputs/demo-pool").exists()
    resumed = project.run("build", "demo-pool", "--workers", 2, "--json")
    stages = json.loads(resumed.stdout)["stages"]
    assert stages["embed text"]["computed"] == 0 < stages["embed image"]["computed"]
    assert files_of(project.folder / "outputs/demo-pool") == files_of(demo[0])


@pytest.mark.slow
def test_ctrl_c_exits_with_one_and_no_traceback(project):
    command = [COMMAND, "build", "demo-pool"]
    with subprocess.Popen(command, cwd=project.folder, **INTERRUPTIBLE) as build:
        next(line for line in build.stderr if line.startswith("embed text"))
        build.send_signal(signal.SIGINT)
        rest = build.stderr.read()
    assert build.returncode == 1
    assert rest.splitlines()[-1] == "error: interrupted. Run the same command again to resume."
    assert "Traceback" not in rest


@pytest.mark.slow
def test_the_dask_runner_gives_the_same_release(project):
    project.write("a.jsonl", embedded_rows(20))
    local = files_of(project.build("a.jsonl", select={"size": 9}).release)
    (project.folder / "outputs").rename(project.folder / "earlier")
    result = project.run("build", "recipe.yaml", "--runner", "dask")
    assert result.returncode == 0, result.stderr
    assert files_of(project.folder / "outputs/suite") == local


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["absent.yaml"], "no such recipe"),
        (["recipe.yaml", "--set", "select.sise=3"], "Did you mean 'size'"),
        (["recipe.yaml", "stray"], "Beam options go after --"),
        (["recipe.yaml", "--runner", "nope"], "use local, dask"),
        (["recipe.yaml", "--workers", "2"], "source 'a': a.jsonl: no data file"),
    ],
)
def test_errors_exit_with_two_and_no_traceback(project, arguments, message):
    project.recipe("a.jsonl")
    result = project.run("build", *arguments, "--json")
    assert result.returncode == 2
    assert message in json.loads(result.stdout)["error"]
    assert message in result.stderr
    assert "Traceback" not in result.stderr


def test_a_dry_run_shows_an_item_safely_and_writes_no_release(project):
    project.write("a.jsonl", [{"question": "\x1b[2JWhy [bold]?", "answer": "so"}, {"answer": "x"}])
    result = project.run("build", project.recipe("a.jsonl"), "--dry-run")
    assert "question: \\x1b[2JWhy [bold]?" in result.stdout
    assert "rejected: no_question: a.jsonl, line 2" in result.stdout
    assert not (project.folder / "outputs/suite").exists()


@pytest.mark.parametrize("arguments", [["--help"], ["build", "demo-pool", "--set", "sed=1"]])
def test_help_and_recipe_errors_load_nothing_heavy(arguments):
    command = [sys.executable, "-X", "importtime", COMMAND, *arguments]
    lines = subprocess.run(command, capture_output=True, text=True).stderr.splitlines()
    imported = {line.rpartition("|")[2].strip() for line in lines}
    assert "pydantic" in imported
    assert not imported & {"apache_beam", "faiss", "numpy", "pandas", "pyarrow", "torch"}
