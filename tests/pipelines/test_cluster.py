"""Builds on a real Dask scheduler and two workers. The last two tests take it apart."""

import os
import socket
import sqlite3
from collections import Counter
from contextlib import closing, contextmanager
from itertools import pairwise

import pytest
import yaml
from support import ROOT, Project, embedded_rows, files_of, picture, rows_of, table
from support.chat import PRICE, SKILLS, skill_rows
from support.cluster import CONFINABLE, Cluster, shrink_shares
from support.model_server import KEY, ModelServer, Say, by_first_word
from support.scenes import Workshop, scene_recipe
from support.shares import STAGES, lower_sizes, write_pool
from support.store_server import SECRET, serving
from support.traces import turn_of

from benchloom import api
from benchloom.core.errors import BenchloomError, InputError

own_disks = pytest.mark.skipif(not CONFINABLE, reason="bubblewrap is not installed")


@pytest.fixture(scope="module")
def models():
    server = ModelServer()
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("OPENAI_BASE_URL", f"{server.url}/v1")
        patch.setenv("GOOGLE_GEMINI_BASE_URL", server.url)
        for variable in ("OPENAI_API_KEY", "GEMINI_API_KEY"):
            patch.setenv(variable, KEY)
        yield server
    server.stop()


@pytest.fixture
def server(models):
    models.script, models.asked, models.most_in_flight = by_first_word, [], 0
    models.probed = []
    return models


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    (folder := tmp_path_factory.mktemp("cluster")).joinpath("private").mkdir()
    return folder


@pytest.fixture(scope="module")
def s3(folder):
    with serving(folder / "private") as server:
        yield server


@pytest.fixture(scope="module")
def cluster(folder, models, s3):
    cluster = Cluster(folder)
    yield cluster
    cluster.stop()


def alone(project, **options):
    """The files of the same recipe, built afresh without Dask."""
    (project.folder / "outputs").rename(project.folder / f"was-{len(os.listdir(project.folder))}")
    return files_of(api.build(project.folder / "recipe.yaml", fresh=True, **options).release)


def voters(**model):
    dimensions = {"given": SKILLS, "model": "openai:a", "voters": 1}
    return {"dimensions": dimensions, "models": {"openai:a": {"price": PRICE} | model}}


def voting(project, rows=24, **model):
    project.write("a.jsonl", skill_rows(rows))
    return project.recipe("a.jsonl", **voters(**model))


def test_one_process_two_processes_and_two_workers_give_the_same_files(cluster, project):
    for seed, name in enumerate("ab"):
        project.write(f"{name}.jsonl", embedded_rows(30, seed=seed))
    recipe, shown = project.recipe("a.jsonl", "b.jsonl", select={"size": 9}), []
    result = cluster.build(recipe, on_progress=lambda *step: shown.append(step))
    files = files_of(result.release)
    assert [own["check"] for own in cluster.computed()] == [1, 1]
    assert {("check", 60, 60), ("write", 1, 1)} <= set(shown)
    assert files == alone(project) == alone(project, workers=2)


@pytest.mark.parametrize(
    ("settings", "shared"),
    [
        pytest.param({"tabletop": {"per_level": 2}}, "tabletop", marks=pytest.mark.slow),
        (
            {"gym": {"tasks": ["maze_2d", "sliding_block"], "episodes": 2, "demonstrations": 1}},
            "episodes",
        ),
        pytest.param(
            {"traces": {"tasks": 2, "levels": 2, "cues": "small"}},
            "draw tasks",
            marks=pytest.mark.slow,
        ),
    ],
    ids=["tabletop", "gym", "traces"],
)
def test_generators_share_their_work_and_give_the_same_files(
    cluster, project, settings, shared, monkeypatch
):
    shrink_shares(monkeypatch)
    recipe = {"pipeline": next(iter(settings)), "name": "made"} | settings
    files = files_of(cluster.build(project.write("recipe.yaml", yaml.safe_dump(recipe))).release)
    assert [own[shared] for own in cluster.computed()] == [1, 1]
    assert cluster.threads_given() == {max(1, len(os.sched_getaffinity(0)) // 2)}
    assert files == alone(project)


def test_a_plugin_reaches_the_workers_and_so_does_its_next_version(cluster, project):
    text = (
        (ROOT / "examples/clocks.py")
        .read_text()
        .replace("    settings_type,", "    share_size = 2\n    settings_type,")
    )
    recipe = project.write("recipe.yaml", "{pipeline: clocks, clocks: {count: 8}}")
    for word in ("show", "give"):
        api.load_plugin(project.write("clocks.py", text.replace("clock show", f"clock {word}")))
        questions = {row["question"] for row in rows_of(cluster.build(recipe).release)}
        assert questions == {f"What time does the clock {word}? Write it as H:MM."}
        assert sum(own["clocks"] for own in cluster.computed()) == 4


@pytest.mark.slow
def test_a_source_on_two_branches_is_checked_once_and_scenes_are_made_on_both_workers(
    cluster, project, server, s3
):
    """On S3, so that its drafts and pictures have to pass through the store."""
    server.script, bucket = Workshop(), s3.bucket()
    project.write("a.jsonl", embedded_rows(5))
    tools = {"model": "openai:gpt-4o", "renderer": "gemini:gemini-3-pro-image-preview"}
    tools |= {"trades": "Woodwork", "sets": {2: 2}, "rounds": 1, "scenarios": 1}
    settings = {"sources": [{"name": "a", "path": "a.jsonl"}], "cache": f"{bucket.url}/cache"}
    recipe = scene_recipe(project, tools, **settings)
    result = cluster.build(recipe)
    assert all("query" in own for own in cluster.computed())
    assert result.stages["read"] == {"computed": 1, "cached": 0}
    assert result.stages["check"] == {"computed": result.counts["read"], "cached": 0}
    assert result.sources["a"]["read"] == 5 < result.counts["read"]
    asked, files = len(server.asked), files_of(result.release)
    assert (alone(project), len(server.asked)) == (files, asked)


@own_disks
@pytest.mark.slow
def test_workers_with_no_disk_in_common_build_from_s3_to_s3_under_one_cap(cluster, server, s3):
    project, bucket = Project(cluster.private / "project"), s3.bucket()
    server.script = lambda asked: Say(by_first_word(asked), usage=(2000, 0))
    rows = [row | {"image": f"{row['id']}.png"} for row in skill_rows(12)]
    for at, row in enumerate(rows):
        project.write(f"in/{row['image']}", picture(at))
    for at, name in enumerate("ab"):
        project.write(f"in/{name}.jsonl", rows[at::2])
    bucket.upload(project.folder / "in", "in")
    sources = [{"name": name, "path": f"{bucket.url}/in/{name}.jsonl"} for name in "ab"]
    recipe = project.recipe(*sources, cache=f"{bucket.url}/cache", **voters(concurrency=2))
    with pytest.raises(BenchloomError, match=r"the budget of \$0.02 is reached"):
        cluster.build(recipe, f"{bucket.url}/suite", overrides=["budget.usd=0.02"])
    assert 0 < server.dollars(2, 10) <= 0.02
    assert [own["check"] for own in cluster.computed()] == [1, 1]
    result = cluster.build(recipe, f"{bucket.url}/suite")
    assert all("vote" in own for own in cluster.computed())
    assert (len(server.asked), result.counts["kept"]) == (12, 12)
    assert server.most_in_flight <= 2
    assert result.spend["total_usd"] == pytest.approx(server.dollars(2, 10))
    assert all(
        list((cluster.folder / name).glob("benchloom-s3/files/*/in/*.png"))
        for name in ("one", "two")
    )
    files = bucket.files("suite")
    assert files == files_of(api.build(recipe, fresh=True).release)
    stored = b"".join(map(bucket.read, bucket.listing()))
    assert KEY.encode() not in stored
    assert SECRET.encode() not in stored


@own_disks
@pytest.mark.slow
def test_both_workers_take_shares_of_each_large_step_through_s3(cluster, server, s3):
    project, bucket = Project(cluster.private / "shares"), s3.bucket()
    write_pool(project.folder / "in/a.parquet")
    bucket.upload(project.folder / "in", "in")
    source = {"name": "a", "path": f"{bucket.url}/in/a.parquet"}
    settings = {"dimensions": {"max_dimensions": 3}, "select": {"size": 150}}
    recipe = project.recipe(source, cache=f"{bucket.url}/cache", **settings)
    with cluster.patched(lower_sizes):
        stages = cluster.build(recipe, f"{bucket.url}/suite").stages
        assert [stages[name]["workers"] for name in STAGES] == [2] * len(STAGES)
        here = api.build(recipe, overrides=["cache=cache"], fresh=True).release
    data = [
        {name: own for name, own in files.items() if name.endswith(".parquet")}
        for files in (bucket.files("suite"), files_of(here))
    ]
    assert data[0] == data[1]


@own_disks
@pytest.mark.slow
def test_both_workers_roll_out_with_no_disk_in_common(cluster, server, s3):
    project, bucket = Project(cluster.private / "rollouts"), s3.bucket()
    crop = ("crop", {"image_index": 0, "bbox_2d": [0, 0, 500, 500]})
    server.script = lambda asked: "<answer>no</answer>" if turn_of(asked) else Say("", tool=crop)
    recipe = project.recipe(
        pipeline="traces",
        traces={"tasks": 4, "levels": 1, "rollouts": {"model": "openai:a", "attempts": 1}},
        splits={"train": 1.0},
        embed={"image": None},
        models={"openai:a": {"price": PRICE}},
        cache=f"{bucket.url}/cache",
    )
    result = cluster.build(recipe, f"{bucket.url}/suite")
    assert result.stages["roll out in shares"]["workers"] == 2
    assert result.generation["rollouts"]["dropped"] == {"wrong_answer": 4}
    assert len(server.asked) == 8


def test_the_cap_and_the_rates_hold_across_workers(cluster, project, server):
    recipe = voting(project, 48, concurrency=2, requests_per_minute=1200)
    with pytest.raises(BenchloomError, match=r"the budget of \$0.006 is reached"):
        cluster.build(recipe, overrides=["budget.usd=0.006"])
    assert 0.002 < server.dollars(2, 10) <= 0.006
    # Too few to finish a share, so that both workers have calls left to make.
    assert len(server.asked) < 24
    result = cluster.build(recipe)
    assert all("vote" in own for own in cluster.computed())
    assert len(server.asked) == 48
    assert server.most_in_flight <= 2
    assert result.spend["total_usd"] == pytest.approx(server.dollars(2, 10))
    starts = booked(project.folder / "outputs/cache/spend/suite.sqlite")
    assert min(later - earlier for earlier, later in pairwise(starts)) >= 0.05


def booked(path):
    with closing(sqlite3.connect(path)) as account:
        return [time for (time,) in account.execute("SELECT started FROM calls ORDER BY 1")]


@pytest.mark.slow
def test_a_workers_error_reaches_the_command_without_a_traceback(cluster, project):
    result = project.run(
        "build",
        project.recipe("a.jsonl"),
        "--runner",
        "dask",
        "--",
        "--dask_scheduler_file",
        cluster.file,
    )
    assert result.returncode == 2
    assert result.stderr.splitlines()[-1].startswith("error: source 'a': a.jsonl: no data file")
    assert "Traceback" not in result.stderr


def test_an_absent_scheduler_or_worker_is_named(cluster, project):
    recipe, brief = project.recipe("a.jsonl"), "--dask_connection_timeout=1"
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        address = f"--dask_client_address=tcp://127.0.0.1:{unheard.getsockname()[1]}"
        with pytest.raises(InputError, match="no Dask scheduler answers at tcp://127"):
            api.build(recipe, runner="dask", beam_options=[address, brief])
    with pytest.raises(InputError, match=r"absent\.json: no such file"):
        api.build(recipe, runner="dask", beam_options=["--dask_scheduler_file=absent.json"])
    options = [f"--dask_client_address={cluster.address}", brief]
    with pytest.raises(BenchloomError, match="2 of 3 workers have joined"):
        api.build(recipe, runner="dask", workers=3, beam_options=options)


@contextmanager
def one_worker_changed(cluster, change):
    """`change` is called there with a `MonkeyPatch`."""

    def patch(dask_worker):
        from benchloom.pipelines.runtime import worker_checks

        dask_worker.patch = pytest.MonkeyPatch()
        change(dask_worker.patch)
        worker_checks.installation_digest.cache_clear()

    def undo(dask_worker):
        from benchloom.pipelines.runtime import worker_checks

        dask_worker.patch.undo()
        worker_checks.installation_digest.cache_clear()

    workers = sorted(cluster.client.nthreads())[:1]
    cluster.client.run(patch, workers=workers)
    try:
        yield workers[0]
    finally:
        cluster.client.run(undo, workers=workers)


@pytest.mark.parametrize(
    ("change", "complaint"),
    [
        (
            lambda p: p.setattr("benchloom.pipelines.runtime.worker_checks.source_digest", str),
            "does not run this version",
        ),
        (lambda p: p.delenv("OPENAI_API_KEY"), "has no key for openai:a. Set OPENAI_API_KEY"),
        (
            lambda p: p.setenv("OPENAI_BASE_URL", os.environ["OPENAI_BASE_URL"] + "/b"),
            "would ask another server",
        ),
        (lambda p: p.setattr("fcntl.flock", lambda *_: None), "does not share file locks"),
    ],
    ids=["code", "key", "server", "locks"],
)
def test_an_unfit_worker_is_named_before_any_work(cluster, project, server, change, complaint):
    with one_worker_changed(cluster, change) as worker, pytest.raises(InputError) as refusal:
        cluster.build(voting(project))
    assert f"worker {worker} {complaint}" in str(refusal.value)
    assert (cluster.computed(), server.asked) == ([{}, {}], [])


@own_disks
@pytest.mark.parametrize("unseen", ["the cache", "the release's place", "`sources`", "`review`"])
def test_a_folder_that_workers_cannot_see_is_named(cluster, project, unseen):
    own = Project(cluster.private)
    source = (own if unseen == "`sources`" else project).write("a.jsonl", embedded_rows(3))
    settings = {
        "the cache": {"cache": str(own.folder / "cache")},
        "`review`": {"review": str(own.write("review.jsonl", ""))},
    }
    recipe = project.recipe(str(source), **settings.get(unseen, {}))
    with pytest.raises(InputError, match=f"worker tcp://.* cannot see {unseen}"):
        cluster.build(recipe, own.folder / "suite" if "release" in unseen else None)


@pytest.mark.slow
def test_a_killed_workers_share_is_redone_and_no_stored_reply_is_paid_again(
    cluster, project, server
):
    def script(asked):
        if len(server.asked) == 10:
            cluster.kill("one")
        return by_first_word(asked)

    server.script = script
    result = cluster.build(voting(project, concurrency=3, requests_per_minute=1200, timeout=15))
    assert len(cluster.client.nthreads()) == 1
    assert Counter(row["dimension"] for row in table(result.release)) == dict.fromkeys(SKILLS, 8)
    assert len(server.asked) <= 24 + 3
    assert result.spend["total_usd"] >= server.dollars(2, 10) - 1e-9
    server.script = by_first_word
    assert files_of(result.release) == alone(project)


@pytest.mark.slow
def test_a_lost_scheduler_is_reported(cluster, project, server):
    server.script = lambda asked: cluster.kill("scheduler") or by_first_word(asked)
    options = [f"--dask_client_address={cluster.address}", "--dask_connection_timeout=3"]
    with pytest.raises(BenchloomError, match="the Dask scheduler was lost"):
        api.build(voting(project), runner="dask", beam_options=options)
