"""A setting that has no effect is an error."""

import pytest
import yaml
from support import ROOT, embedded_rows
from support.evaluation import right_replies

from benchloom import api
from benchloom.schemas.recipe_file import load_recipe

SHIPPED = ROOT / "pipelines/recipes"


def test_definitions_set_after_init_take_effect(project):
    recipe = api.init(project.write("a.jsonl", embedded_rows(3)), project.folder / "r.yaml").recipe
    assert load_recipe(recipe).dimensions.method == "induce"
    assert load_recipe(recipe, ["dimensions.given=a2eval"]).dimensions.method == "given"


@pytest.mark.parametrize(
    ("recipe", "overrides"),
    [
        ("demo-pool", "dimensions.method=induce dimensions.given=a2eval"),
        ("demo-pool", "dimensions.given=a2eval dimensions.max_dimensions=4"),
        ("demo-pool", "dimensions.given=a2eval dimensions.proposer=openai:m"),
        ("demo-pool", "dimensions.max_pictures=1"),
        ("demo-pool", "dimensions.method=column dimensions.voters=3"),
        ("demo-pool", "select.size=all select.method=spread"),
        ("demo-pool", "duplicates.near=false duplicates.threshold=0.8"),
        ("demo-pool", "prompts.vote=mine.txt"),
        ("demo-pool", "dimensions.model=openai:a models.openai:b.concurrency=2"),
        ("tools", "tools.thresholds.seen=0.5"),
        ("tools", "tools.one_by_one=true"),
        ("tools", "tools.rounds=5"),
        ("tools-paper", "tools.cover=0.1"),
        ("tabletop", "tabletop.levels=planning tabletop.tracks=clean"),
        ("gym", "gym.demonstrations=0 gym.length=9"),
        ("gym", "gym.tasks=jigsaw gym.settings.maze_2d.max_steps=9"),
        ("gym", "gym.tasks=maze_2d gym.assets.photos=mine"),
        ("traces", "traces.rollouts.model=openai:m traces.rollouts.code_seconds=9"),
        ("traces", "traces.rollouts.model=openai:m traces.rollouts.web.upload_pictures=true"),
    ],
)
def test_an_override_with_no_effect_is_refused_by_name(recipe, overrides):
    *others, last = overrides.split()
    load_recipe(SHIPPED / f"{recipe}.yaml", others)
    with pytest.raises(api.InputError, match="has no effect") as refusal:
        load_recipe(SHIPPED / f"{recipe}.yaml", [*others, last])
    assert last.startswith(str(refusal.value).split("`")[1])


def test_a_file_is_held_to_the_same_but_an_override_may_put_its_settings_out_of_use(project):
    with pytest.raises(api.InputError, match=r"`dimensions\.given` has no effect"):
        load_recipe(project.recipe("a.jsonl", dimensions={"method": "induce", "given": "a2eval"}))
    path = project.recipe("a.jsonl", dimensions={"given": "a2eval"})
    assert load_recipe(path, ["dimensions.method=column"]).dimensions.method == "column"


def test_an_entry_that_misspells_its_model_is_refused(project):
    models = {"openai:GPT4o": {"base_url": "http://localhost:1/v1"}, "openai:judge": {}}
    path = project.recipe("a.jsonl", dimensions={"model": "openai:gpt-4o"}, models=models)
    with pytest.raises(api.InputError, match=r"\A[^\n]*openai:GPT4o[^\n]*openai:gpt-4o[^\n]*\Z"):
        load_recipe(path)


@pytest.mark.parametrize(
    "setting",
    [
        "media_root: ..",
        "frames: 2",
        "sheet: a",
        "answer_format: index0",
        "scoring: {coordinates: unit}",
    ],
)
def test_a_sources_setting_that_no_row_uses_is_refused(project, setting):
    project.write("a.jsonl", embedded_rows(3))
    path = project.recipe({"name": "a", "path": "a.jsonl"} | yaml.safe_load(setting))
    with pytest.raises(api.InputError, match=f"source 'a': `{setting.split(':')[0]}.* no effect"):
        api.build(path, dry_run=True)


def test_the_options_of_eval_score_and_audit_too(project):
    project.write("a.jsonl", embedded_rows(3))
    release, out = project.build("a.jsonl").release, project.folder / "run"
    replies = project.write("m.jsonl", right_replies(release))
    for override in ("play.history=2", "agent.rounds=3", "frames=2", "models.openai:m.batch=true"):
        with pytest.raises(api.InputError, match="has no effect"):
            api.evaluate(release, "baseline:stop", out, overrides=[override])
    for override in ("max_tokens=9", "budget.usd=1"):
        with pytest.raises(api.InputError, match="has no effect"):
            api.score(release, replies, overrides=[override])
    with pytest.raises(api.InputError, match="--coordinates is for"):
        api.score(release, replies, coordinates="pixels")
    with pytest.raises(api.InputError, match="has no effect without --model"):
        api.audit(release, overrides=["budget.usd=1"])
