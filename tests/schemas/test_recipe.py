import pytest

from benchloom.api import InputError
from benchloom.schemas.recipe import recipe_model
from benchloom.schemas.recipe_file import load_recipe

BASE = "sources:\n  - name: a\n    path: a.csv\n"


def load(project, extra="", *overrides):
    return load_recipe(project.write("suite.yaml", BASE + extra), overrides)


@pytest.mark.parametrize(
    ("extra", "message"),
    [
        ("selct: {size: 5}", "unknown key 'selct'. Did you mean 'select'"),
        ("    columns: {questoin: q}", "sources.0.columns: unknown key.*'question'"),
        ("    columns:\n      question: {caption}", "put the template in quotes"),
        ("    hub: a/b", "either `path` or `hub`"),
        ("    encoding: klingon", "not a text encoding"),
        ("  - {name: A, path: b.csv}", "two sources are named"),
        ("select: {size: 0}", "select.size: should be greater than 0, or should be 'all'"),
        ("select: {size: 5, per_dimension: 5}", "either `size` or `per_dimension`"),
        ("select: {size: 1.000}", "select.size"),
        ("select: {method: best}", "kmeans, spread, random"),
        ("dimensions: {method: given}", "needs `given"),
        ("dimensions: {given: a2evl}", "Did you mean 'a2eval'"),
        ("dimensions: {model: gpt-4o}", "the proposer is 'gpt-4o'. Write openai:NAME"),
        ("dimensions: {model: juge}\nmodels: {judge: {model: 'openai:m'}}", "Did you mean 'judge'"),
        ("dimensions: {voters: ['openai:m']}", "the proposer has no model"),
        ("dimensions: {method: column, model: 'openai:m'}", "asks no model"),
        ("models: {judge: {concurrency: 2}}", "models.judge: set `model` to"),
        ("models: {'local:m': {batch: true}}", "`batch` does not apply to a local"),
        ("models: {'openai:m': {base_url: 'localhost:8000'}}", "such as http://localhost"),
        ("budget: {usd: nan}", "budget.usd"),
        ("budget: {usd: '1,500'}", "budget.usd"),
        ("select: {per_dimension: 5, allocation: adaptive}", "adaptive allocation takes `size`"),
        ("  - {preset: erka}", "Did you mean 'erqa'"),
        ("splits: {train: 0.5, test: 0.2}", "add up to 0.7"),
        ("splits: {my-test: 1}", "cannot open a split named 'my-test'"),
        ("name: ../elsewhere", "a name has up to"),
        ("seed: 1\nseed: 2", "line 5.*'seed' is given twice"),
        ("\tseed: 1", "line 4: not valid YAML"),
        ("seed: !!python/object/apply:os.getpid []", "not valid YAML"),
        ("seed: &a [*a]", "nested too deeply"),
    ],
)
def test_mistakes_are_named(project, extra, message):
    with pytest.raises(InputError, match=message):
        load(project, extra)


@pytest.mark.parametrize(
    "setting",
    [
        "key_env: AIzaSECRET",
        "api_key: sk-SECRET",
        "base_url: 'https://me:SECRET@example.org'",
        "base_url: 'https://example.org?key=SECRET'",
    ],
)
def test_a_key_in_a_recipe_is_refused_and_not_repeated(project, setting):
    with pytest.raises(InputError, match="key") as caught:
        load(project, f"models: {{'openai:m': {{{setting}}}}}")
    assert "SECRET" not in str(caught.value)


def test_an_override_reaches_an_entry_with_a_dot_in_its_name(project):
    text = "dimensions: {model: 'openai:gpt-4.1'}\nmodels: {'openai:gpt-4.1': }"
    recipe = load(project, text, "models.openai:gpt-4.1.concurrency=3")
    assert recipe.models["openai:gpt-4.1"].concurrency == 3


def test_scalars_stay_as_typed(project):
    recipe = load(
        project, "    columns: {choices: {value: [yes, no, 1.10, 1:30]}}\nname: 2026-01-02"
    )
    assert recipe.sources[0].columns.choices.value == ["yes", "no", "1.10", "1:30"]
    assert recipe.name == "2026-01-02"


def test_overrides(project):
    changes = [
        "select.size=7",
        "sources.a.license=mit",
        "sources.0.columns.id=key",
        "embed.image=none",
    ]
    recipe = load(project, "select: {per_dimension: 3, method: Random}", *changes)
    assert (recipe.select.size, recipe.select.method, recipe.embed.image) == (7, "random", None)
    assert (recipe.sources[0].license, recipe.sources[0].columns.id.field) == ("mit", "key")


@pytest.mark.parametrize("override", ["size", "sources.b.path=x", "sources.a.path.deep=x"])
def test_bad_overrides(project, override):
    with pytest.raises(InputError, match="--set"):
        load(project, "", override)


def test_the_manifests_recipe_means_the_same_when_read_again(project):
    recipe = load(
        project,
        "    columns: {images: null, question: [a, b]}\n  - {preset: blink, path: b}\n"
        "dimensions: {given: a2eval, model: 'openai:m'}",
    )
    assert recipe_model().model_validate(recipe.model_dump(mode="json")) == recipe
