import io
import json
from collections import Counter

import datasets
import numpy as np
import pytest
import yaml
from PIL import Image
from support import Project, files_of, rows_of, table
from support.play import visgym_episode

from benchloom import api
from benchloom.core.errors import InputError
from benchloom.exchange.visgym.reader import episode_files, read_episodes
from benchloom.schemas.recipe import recipe_model
from benchloom.schemas.simulated.key import Start
from benchloom.schemas.simulated.recipe import Gym
from benchloom.stages.simulated.gym import Drawing, demonstration
from benchloom.stages.sources.media import BlobStore
from benchloom.worlds.episode import replay
from benchloom.worlds.starts import open_start

pytestmark = pytest.mark.filterwarnings("ignore:Skipped an asset")

TABLE = "data/demonstrations/train-00000-of-00001.parquet"
GYM = {
    "tasks": ["maze_3d-easy", "matchstick_rotation", "jigsaw-easy"],
    "episodes": 4,
    "demonstrations": 4,
    "assets": {"photos": {"path": "photos", "license": "cc0-1.0"}},
    "episode_files": "visgym",
}


def photo(seed):
    """With enough detail for a jigsaw."""
    blotches = np.random.default_rng(seed).integers(0, 256, (15, 20, 3), dtype=np.uint8)
    Image.fromarray(blotches).resize((320, 240)).save(buffer := io.BytesIO(), "PNG")
    return buffer.getvalue()


def build(project, gym, **settings):
    recipe = {"pipeline": "gym", "name": "gym", "gym": gym} | settings
    return api.build(project.write("recipe.yaml", yaml.safe_dump(recipe)))


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("gym"))
    for number in range(10):
        project.write(f"photos/{number}.png", photo(number))
    for number in range(6):
        project.write(f"photos/cut{number}.png", photo(number)[:500])
    episodes = [visgym_episode(1), visgym_episode(2, reward=0), visgym_episode(1)]
    project.write("visgym/maze_2d/train/batch_000000.jsonl", episodes)
    return project, build(project, GYM, splits={"dev": 0.25, "test": 0.75})


def test_every_stored_episode_and_demonstration_replays_to_a_win(built):
    rows, taught = rows_of(built[1].release), table(built[1].release, TABLE)
    assert Counter(row["dimension"] for row in rows) == {
        "maze_3d": 4,
        "matchstick_rotation": 8,
        "jigsaw": 4,
    }
    plays = [(json.loads(r["scoring"])["world"]["start"], r["answer"].split("\n")) for r in rows]
    plays += [(json.loads(row["start"]), row["actions"]) for row in taught if row["start"]]
    assert len(plays) == 16 + 12
    assert all(replay(*open_start(Start(**start)), actions).reward for start, actions in plays)
    assert {row["setting"] for row in taught if row["start"]} == {"easy"}
    assert {row["strategy"] for row in taught if row["task"] == "jigsaw"} == {"reorder", "swap"}
    assert all(len(row["images"]) == len(row["prompts"]) == len(row["actions"]) for row in taught)


def test_no_start_or_asset_is_in_two_splits_and_the_audit_agrees(built):
    release = built[1].release
    suite = datasets.load_dataset(str(release))
    parts = [*suite.values(), datasets.load_dataset(str(release), "demonstrations")["train"]]
    keys = [{*part["state_hash"], *part["asset"]} - {None} for part in parts]
    assert sum(map(len, keys)) == len(set().union(*keys))
    assert all(any(part["asset"]) for part in parts[1:])
    assert {row["license"] for row in rows_of(release) if row["asset"]} == {"cc0-1.0"}
    assert api.audit(release).passed
    assert any(note.startswith("gym: skipped an asset: cut") for note in built[1].warnings)


def test_a_source_that_brings_a_demonstrations_start_fails_the_audit(project):
    # A maze of side 5 has so few starts that another seed's tests are among these demonstrations.
    gym = {"tasks": "maze_2d-easy", "settings": {"maze_2d": {"side": 5}}}
    first = build(project, gym | {"episodes": 500}, name="first")
    assert any("ran out of new starts" in warning for warning in first.warnings)
    source = {"name": "first", "path": str(first.release)}
    second = build(
        project,
        gym | {"episodes": 1, "demonstrations": 3},
        sources=[source],
        embed={"image": None},
        dimensions={"method": "column"},
    )
    assert second.audit["findings"]["split_leak"] == {"error": 3}
    assert second.counts["duplicate"] == 1
    assert not api.audit(second.release).passed


def test_demonstrations_use_up_what_the_tests_leave_and_no_more(tmp_path):
    settings = Gym(episodes=3, demonstrations=500, settings={"maze_2d": {"side": 5}})
    tests, taught = (Drawing(settings, tmp_path, 0, "maze_2d", "easy", r) for r in (True, False))
    taken = set()
    assert len(list(tests.test_items(taken, BlobStore(tmp_path)))) == 3
    hashes = [solved.state_hash for solved in taught.demonstrations(taken)]
    assert taught.counts["in_test"]
    assert len({*hashes, *taken}) == len(hashes) + 3 <= 16


def test_demonstrations_are_padded_and_in_text_if_asked(tmp_path):
    drawing = Drawing(Gym(demonstrations=1, length=18), tmp_path, 0, "maze_2d", "easy", False)
    (solved,) = drawing.demonstrations(())
    own = demonstration(solved, text=True)
    assert len(own.actions) >= 18
    assert not own.images
    assert all(prompt.startswith("#########") for prompt in own.prompts)


def test_a_rebuild_computes_nothing_and_a_new_photo_is_noticed(built):
    project, first = built
    before = files_of(first.release)
    again = api.build(project.folder / "recipe.yaml")
    assert not any(stage["computed"] for name, stage in again.stages.items() if name != "write")
    assert files_of(again.release) == before
    added = project.write("photos/new.png", photo(99))
    changed = api.build(project.folder / "recipe.yaml", dry_run=True)
    added.unlink()
    assert changed.stages["episodes"] == {"computed": 1, "cached": 2}
    assert "render" not in changed.stages


def test_sharegpt_has_a_picture_for_each_placeholder_and_no_test_episode(built, tmp_path):
    result = api.export(built[1].release, "sharegpt", tmp_path / "out")
    lines = list(map(json.loads, (result.out / "train.jsonl").read_text().splitlines()))
    assert result.items == len(lines) == 13
    for line in lines:
        turns = line["conversations"]
        assert [turn["from"] for turn in turns] == ["human", "gpt"] * len(line["images"])
        text = "".join(turn["value"] for turn in turns)
        assert (text.count("<image>"), text.count("<video>")) == (len(line["images"]), 0)
        assert "('stop', 'stop')" in turns[-1]["value"]
        assert all(max(Image.open(result.out / name).size) <= 336 for name in line["images"])
    info = json.loads((result.out / "dataset_info.json").read_text())
    assert info["gym"]["formatting"] == "sharegpt"


def test_sharegpt_refuses_a_release_of_test_items(mixed, tmp_path):
    with pytest.raises(InputError, match="no table to train on"):
        api.export(mixed, "sharegpt", tmp_path / "out")


def test_visgyms_won_episodes_are_imported_once(built):
    (row,) = (row for row in table(built[1].release, TABLE) if not row["start"])
    assert (row["task"], row["state_hash"]) == ("maze_2d", f"{1:064x}")
    assert row["origin"] == "visgym/maze_2d/train/batch_000000.jsonl, line 1"
    assert Image.open(io.BytesIO(row["images"][0]["bytes"])).size == (96, 64)
    counts = built[1].generation["gym"]["demonstrations"]["imported"]
    assert counts == {"drawn": 3, "repeated": 1, "in_test": 0, "not_won": 1, "kept": 1}


def imported(project, content, name="episodes.jsonl"):
    project.write(name, content)
    return list(read_episodes(episode_files([name], project.folder), Counter()))


@pytest.mark.parametrize("form", [lambda e: json.dumps(e, indent=1), lambda e: json.dumps([e])])
def test_an_episode_saved_as_one_document_is_read_too(project, form):
    (own,) = imported(project, form(visgym_episode(1) | {"env_id": "jigsaw/hard"}), "log.json")
    assert (own.task, own.setting, len(own.images)) == ("jigsaw", "hard", 2)


@pytest.mark.parametrize("frame", ["###\n#A#\n###", "1122\n1122\n" * 200, "# #\n#AT"])
def test_an_episode_in_text_keeps_its_frames(project, frame):
    (own,) = imported(project, [visgym_episode(1, image=frame)])
    assert (own.images, own.prompts[0].startswith(frame)) == ([], True)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (json.dumps(visgym_episode(2))[:-9], "not valid JSON"),
        (json.dumps({"question": "?"}), "stats: Field required"),
        (json.dumps(visgym_episode(2, image="frames/0.jpg")), "neither base64"),
        (json.dumps(visgym_episode(2, image="/9j/" + "A" * 80)), "cannot be decoded|is none of"),
        (json.dumps(visgym_episode(2, action=None, vlm_output="")), "no `action`"),
    ],
    ids=["cut", "other", "path", "broken", "no action"],
)
def test_a_damaged_episode_is_named_by_its_line(project, line, cause):
    with pytest.raises(InputError, match=rf"episodes.jsonl, line 2: .*({cause})"):
        imported(project, f"{json.dumps(visgym_episode(1))}\n{line}\n")


@pytest.mark.parametrize(
    ("gym", "message"),
    [
        ({"tasks": ["maze2d"]}, "Did you mean 'maze_2d'"),
        ({"tasks": "maze_2d", "settings": {"maze_2d": {"sid": 5}}}, "Did you mean 'side'"),
        (
            {"tasks": "jigsaw", "demonstrations": 1, "strategies": {"jigsaw": "swop"}},
            "Did you mean 'swap'",
        ),
        ({"tasks": "jigsaw", "settings": {"jigsaw": {"assets": "."}}}, "`gym.assets`"),
        ({"tasks": "jigsaw", "assets": {"photos": "nowhere"}}, "nowhere is not a folder"),
    ],
)
def test_a_fault_in_the_recipe_names_its_remedy(project, gym, message):
    with pytest.raises(InputError, match=message):
        build(project, gym)


def test_tasks_may_be_written_as_visgym_writes_them():
    recipe = recipe_model()(
        pipeline="gym", name="g", gym={"tasks": ["Maze_2D/easy", "fetch_reach"]}
    )
    assert recipe.gym.tested == {"maze_2d": ["easy"], "fetch_reach": ["single"]}
    assert recipe_model().model_validate(recipe.model_dump(mode="json")) == recipe
    assert sum(map(len, Gym().tested.values())) == 31
