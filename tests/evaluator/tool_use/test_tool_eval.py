"""Releases with scenes of tool use: import, export, `eval` and `score`."""

import json
import re
import shutil

import pytest
import yaml
from support import Project, files_of, picture, rows_of
from support.evaluation import outcomes
from support.model_server import Http
from support.phystool import (
    LABELS,
    WOOD,
    build_scenes,
    label,
    result_row,
    scene_release,
    scene_source,
    write_released,
)

from benchloom import api
from benchloom.core.media.boxes import Box
from benchloom.evaluator.tool_use import ceiling
from benchloom.models.detectors import Detection
from benchloom.schemas.source_recipe import Source
from benchloom.schemas.tool_use.key import SceneKey
from benchloom.stages.sources.read import input_digests

PLANS = {
    "shelf job, part 0": "1. Measuring tape\n2. **Hand saw**\n3. Sanding block",
    "shelf job, part 1": "Sanding block -> hand saw -> tape measure",
    "drain": "Answer: force cup",
    "salad": "Graters, peeler, corkscrew",
    "frame": "Spirit level, then the hammer.",
    "eggs": "I cannot tell.",
}


@pytest.fixture(scope="module")
def scenes(tmp_path_factory):
    return scene_release(Project(tmp_path_factory.mktemp("scenes")))


def planning(asked):
    return next(reply for word, reply in PLANS.items() if word in asked.text)


def key_of(item):
    return SceneKey.model_validate_json(item.scoring)


def test_the_released_files_become_scenes_and_bad_records_are_rejected(project):
    unlisted = label("odd", ["Awl"], shuffled_available_tools=["Awl", "Hacksaw", "Ruler", "Vise"])
    bad = [label("short", WOOD, [1]), label("hid", ["Awl"], shuffled_available_tools=["Ruler"])]
    data = write_released(project, [*LABELS, unlisted, *bad, label("lost", ["Awl"])])
    labels = [*LABELS, unlisted, *bad, label("new", ["Awl"])]
    (data / "corrected_tools.json").write_text(json.dumps(labels))
    first, second, _, salad, odd, *rejected = project.read("bench", preset="phystool-bench")
    assert (first.source_id, first.answer_type) == ("shelf_slot_0", "tools")
    assert first.group_keys == second.group_keys != salad.group_keys
    assert key_of(first).aliases["measuring tape"] == "Tape Measure"
    assert json.loads(first.meta) == {"category": "tool use", "seed": 0, "segment": "woodwork"}
    assert (key_of(salad).ordered, key_of(odd).distractors[-1]) == (False, "Vise")
    causes = ["record 6: 3 targets have 1", "record 7: 'awl' is not in", "record 8: no model input"]
    for item, cause in zip(rejected, [*causes, "record 8: this input has no label"], strict=True):
        assert cause in item.reason
    assert rejected[0].source_id == "short_slot_0"


def test_init_knows_the_released_folder_and_a_build_sees_changed_aliases(project):
    data = write_released(project)
    recipe = api.init([str(data.parent)], project.folder / "r.yaml").recipe
    source = Source.model_validate(yaml.safe_load(recipe.read_text("utf-8"))["sources"][0])
    assert source.preset == "phystool-bench"
    before = input_digests(source, project.folder)
    (data / "final_matching_info.json").write_text("{}")
    assert input_digests(source, project.folder) != before
    assert len(project.read(None, hub="bench", preset="phystool")) == len(LABELS)


def test_photographs_are_read_from_a_table_as_people_type_it(project):
    project.write("a.png", picture(1))
    sheet = (
        "My workshop\n\nPhoto;Instruction;Targets;Steps;Ordered;Distractors;Aliases\n"
        "a.png;Fit it.;Saw, Rule | Vise;2 1 1;;Mop;ruler=Rule\n"
        "a.png;Tidy.;['Pliers, bent', 'Mop'];;No;;\n"
        "a.png;Sand.;Saw, Vise;1.2;;;\n"
        "a.png;Wipe.;Mop;;;mop;\n"
        ";Cut.;Saw;;;;\n"
    )
    fit, tidy, *rejected = project.read("p.csv", sheet, preset="photographs")
    assert (fit.answer, key_of(fit).aliases) == ("Rule, Vise, Saw", {"ruler": "Rule"})
    expected = {"targets": ["Pliers, bent", "Mop"], "steps": [1, 2], "ordered": False}
    assert key_of(tidy) == SceneKey(**expected, photograph=True)
    causes = ["line 6: `steps` holds '1.2'", "line 7: 'mop' is a target and", "line 8: a scene has"]
    assert all(cause in item.reason for item, cause in zip(rejected, causes, strict=True))


def test_planning_is_scored_with_its_outcomes_and_the_photographs_beside_it(
    scenes, server, tmp_path
):
    server.script = planning
    result = api.evaluate(scenes, "openai:m", tmp_path)
    assert {name: row["detail"] for name, row in outcomes(tmp_path).items()} == {
        "shelf_slot_0": "exact",
        "shelf_slot_1": "out_of_order",
        "drain_slot_0": "substitute",
        "salad_slot_0": "extra_only",
        "p1": "exact",
        "p2": None,
    }
    tools = result.models["openai:m"]["tools"]
    values = {
        name: tools["metrics"][name]["value"] for name in ("em", "tcr", "sr@3", "sr@3_ordered")
    }
    assert values == pytest.approx(
        {"em": 2 / 6, "tcr": 3 / 6, "sr@3": 1 / 2, "sr@3_ordered": 1 / 5}
    )
    assert tools["by_targets"]["1"]["outcomes"]["missing_only"]["count"] == 1
    assert tools["control"]["difference"]["em"]["value"] == pytest.approx(1 / 2 - 1 / 4)
    assert not any("Hacksaw" in asked.text for asked in server.asked)
    assert "Photographs as a control" in result.page.read_text("utf-8")
    # A run need not have a task or a prompt for scenes on record.
    record = json.loads((tmp_path / "run.json").read_text())
    del record["task"], record["models"]["openai:m"]["scene_prompt"]
    (tmp_path / "run.json").write_text(json.dumps(record))
    assert api.evaluate(scenes, "openai:m", tmp_path).models == result.models
    assert len(server.asked) == 6
    edited = (tmp_path / "run.json").read_text().replace("in the order in which", "as")
    (tmp_path / "run.json").write_text(edited)
    with pytest.raises(api.InputError, match="under another `scene_prompt`"):
        api.evaluate(scenes, "openai:m", tmp_path)


def test_recognition_sees_no_instruction_and_never_mixes_with_planning(scenes, server, project):
    server.script = lambda asked: "- Mops\n- Bucket\n- plunger head"
    seen, planned = project.folder / "seen", project.folder / "planned"
    api.evaluate(scenes, "openai:m", seen, task="recognition")
    assert len({asked.text for asked in server.asked}) == 1
    assert outcomes(seen)["drain_slot_0"]["score"] == pytest.approx(2 / 3)
    assert api.score(scenes, seen, project.folder / "loose", match="string").task == "recognition"
    assert outcomes(project.folder / "loose")["drain_slot_0"]["score"] == 1
    api.evaluate(scenes, "openai:m", planned, limit=1)
    for mixing in (
        lambda: api.evaluate(scenes, "openai:other", seen),
        lambda: api.score(scenes, [seen, planned]),
        lambda: api.score(scenes, seen, task="planning"),
        lambda: api.score(scenes, seen, planned),
    ):
        with pytest.raises(api.InputError, match=r"for (planning|recognition)"):
            mixing()
    own = project.write("own.txt", "{{ question }} List them.")
    with pytest.raises(api.InputError, match="'question' is undefined"):
        api.evaluate(scenes, "openai:m", project.folder / "own", task="recognition", prompt=own)


def test_options_for_scenes_are_refused_on_a_release_without_any(mixed, server, tmp_path):
    for options in ({"task": "recognition"}, {"detector": "some/detector"}):
        with pytest.raises(api.InputError, match="has none"):
            api.evaluate(mixed, "openai:m", tmp_path, **options)
    with pytest.raises(api.InputError, match="has no scenes"):
        api.export(mixed, "phystool-bench", tmp_path / "out")
    assert not (tmp_path / "out").exists()


def judging(meanings):
    def script(asked):
        names = json.loads(re.search(r"^Names: (.*)", asked.text, re.MULTILINE)[1])
        return json.dumps({"names": [{"name": n, "could_mean": meanings(n, asked)} for n in names]})

    return script


def test_a_judge_resolves_only_unmatched_names_that_mean_one_tool(scenes, server, project):
    said = {"drain_slot_0": "force cup", "shelf_slot_0": "measuring tape, saw, sanding blocks"}
    rows = [{"model": "m", "id": name, "response": text} for name, text in said.items()]
    replies, out = project.write("replies.jsonl", rows), project.folder / "out"
    meanings = {"force cup": ["Plunger"], "saw": ["hand saw", "hacksaw"]}
    server.script = judging(lambda name, asked: meanings.get(name, []))
    result = api.score(scenes, replies, out, judge="openai:judge")
    assert [outcomes(out)[name]["detail"] for name in said] == ["exact", "substitute"]
    tool_pictures = next(asked.text for asked in server.asked if "shelf job" in asked.text)
    assert '"hacksaw"' in tool_pictures
    assert "measuring tape" not in tool_pictures
    shutil.rmtree(out / "calls")
    assert api.score(scenes, replies, out).models == result.models
    assert len(server.asked) == 2
    assert result.models["m"]["tools"]["unanswered"] == 4
    assert result.models["m"]["tools"]["control"] is None
    later = project.write("later.jsonl", [{"id": "drain_slot_0", "response": "sucker"}])
    assert any("1 tool names have no verdict" in w for w in api.score(scenes, later, out).warnings)


def test_a_judge_that_fails_or_credits_anything_is_reported(scenes, server, project):
    rows = [{"id": row["id"], "response": "gadget"} for row in rows_of(scenes)]
    replies = project.write("m.jsonl", rows)
    first_target = re.compile(r'job needs: \["(.*?)"')
    server.script = judging(lambda name, asked: first_target.findall(asked.text))
    result = api.score(scenes, replies, project.folder / "a", judge="openai:judge")
    assert "gave credit to 6 of 6" in result.errors[0]
    good = judging(lambda name, asked: [])
    server.script = lambda asked: Http(400) if "drain" in asked.text else good(asked)
    options = {"judge": "openai:judge", "overrides": ["failures.limit=1"]}
    api.score(scenes, replies, project.folder / "b", **options)
    assert outcomes(project.folder / "b")["drain_slot_0"]["status"] == "error"
    server.script = good
    assert (
        api.score(scenes, replies, project.folder / "b", **options).models["m"]["counts"]["scored"]
        == 6
    )


def test_the_ceiling_needs_the_right_place_and_a_score_above_absent_tools(project, monkeypatch):
    here = {"left": 0, "top": 0, "right": 0.4, "bottom": 0.4}
    boxes = [Box(tool="Awl", **here), Box(tool="Vise", left=0.5, top=0.5, right=1, bottom=1)]
    boxed = label("a", ["Awl"], distractors=["Vise"], benchloom={"boxes": list(map(dict, boxes))})
    write_released(project, [boxed, label("b", ["Mop"], distractors=["Rake"])])
    release = build_scenes(project, scene_source("bench"))
    asked = []

    def detect(model, image, names):
        asked.append(names)
        scores = dict.fromkeys(names, 0.3) | dict.fromkeys(names[:2], 0.8) | {"mop": 0.2}
        return {name: Detection(scores[name], Box(tool=name, **here)) for name in names}

    monkeypatch.setattr(ceiling, "detect", detect)
    detector = str(project.write("detector/config.json", "{}").parent)
    replies, out = (
        project.write("m.jsonl", [{"id": "a_slot_0", "response": "awl"}]),
        project.folder / "out",
    )
    found = api.score(release, replies, out, detector=detector).ceiling
    assert sorted(map(sorted, asked)) == [["awl", "mop", "rake", "vise"]] * 2
    assert found["threshold"] == pytest.approx(0.3)
    assert {name: own["value"] for name, own in found["metrics"].items()} == {
        "recall": 0.5,
        "recall_anywhere": 0.75,
        "target_recall": 0.5,
        "every_target": 0.5,
        "false_finds": 0,
    }
    assert found["curve"][0]["metrics"]["false_finds"]["value"] == 1
    assert api.score(release, replies, out).ceiling == found
    assert api.score(release, replies, out, detector=detector).ceiling == found
    assert len(asked) == 2


def test_an_export_reads_back_and_scores_as_its_release_does(scenes, project):
    out = api.export(scenes, "phystool-bench", project.folder / "copy").out

    def content(release):
        columns = ("content_hash", "scoring", "dimension", "meta")
        return sorted([row[name] for name in columns] for row in rows_of(release))

    assert content(build_scenes(project, scene_source("copy"))) == content(scenes)
    plans = {
        "shelf_slot_0": "measuring tape, Hand Saw",
        "p1_slot_0": "spirit level, hammer, chisel",
    }
    labels = json.loads((out / "data/corrected_tools.json").read_bytes())
    plans = {f"{own['id']}_slot_{own['slot']}": "mop" for own in labels} | plans
    for said in (plans, {name: plan.split(", ") for name, plan in plans.items()}):
        results = project.write("results.json", json.dumps([result_row(*p) for p in said.items()]))
        files = {"aliases": out / "data/final_matching_info.json", "match": "exact"}
        direct = api.score_tools(out / "data/corrected_tools.json", results, **files)
        tools = api.score(scenes, results).models["m"]["tools"]
        assert direct.scores["summary"]["recall"] > 0
        for name, own in direct.figures["metrics"].items():
            assert tools["metrics"][name]["value"] == pytest.approx(own["value"])


def test_an_export_hides_the_targets_and_keeps_to_its_folder(project):
    def exported(name, targets, distractors):
        labels = [label(own, targets, None, distractors) for own in ("../../up", "A", "a")]
        write_released(project, labels, {}, name)
        release = build_scenes(project, scene_source(name), out=f"{name}-release")
        return api.export(release, "phystool-bench", project.folder / f"{name}-out").out

    first, second = exported("x", WOOD, ["Mop", "Awl"]), exported("y", ["Awl"], ["Mop", *WOOD])
    shown = [
        [own["shuffled_available_tools"] for own in json.loads(path.read_bytes())]
        for path in (out / "data/corrected_tools.json" for out in (first, second))
    ]
    assert shown[0] == shown[1]
    assert len({path.name.lower() for path in (first / "data/images").iterdir()}) == 3


def test_an_export_replaces_only_what_an_export_wrote(scenes, project):
    out = project.write("out/results/notes.txt", "mine").parents[1]
    api.export(scenes, "phystool-bench", out)
    written = files_of(out)
    api.export(scenes, "PhysTool_Bench", out)
    assert files_of(out) == written
    assert written["results/notes.txt"] == b"mine"
    project.write("out/data/final_matching_info.json", '{"edited": {}}')
    edited = files_of(out)
    with pytest.raises(api.InputError, match=r"final_matching_info\.json would be overwritten"):
        api.export(scenes, "phystool-bench", out)
    assert files_of(out) == edited
