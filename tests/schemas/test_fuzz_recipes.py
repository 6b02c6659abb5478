"""Any recipe is read or explained. None is built, so nothing that one names is contacted."""

import json
import re
from contextlib import suppress
from functools import cache
from random import Random
from typing import get_args

import pytest
import yaml
from pydantic import BaseModel
from support import ROOT
from support.fuzz import HARD, ROUNDS, mutations

from benchloom.core.errors import InputError
from benchloom.pipelines.runtime.recipe_paths import worker_paths
from benchloom.schemas.recipe import recipe_model
from benchloom.schemas.recipe_file import load_recipe, validated

SAMPLES = sorted([*ROOT.glob("pipelines/recipes/*.yaml"), *ROOT.glob("benchmarks/m*.yaml")])
BASE = "sources: [{name: a, path: a.csv}]\n"
TAGS = [f"!!{tag} " for tag in "int float bool timestamp binary set pairs omap str map seq".split()]
PIECES = [*HARD, *TAGS, "&a ", "*a", "<<: ", "? ", "- ", ": ", "\n  ", '"\\0"', '"\\ud800"', "---"]
VALUES = [
    *(
        "null",
        "[]",
        "{}",
        "[[]]",
        "[null]",
        "{a: null}",
        "{null: a}",
        "[{}]",
        "{a: {b: [c]}}",
        "''",
    ),
    *("0", "-1", "1", "0.5", "1e999", "nan", "true", "9" * 30, "9" * 5000, "٣", "a", "[a, a]"),
    *("~nobody-here/a", "openai:m", "'http://['", "{a: 1}", "[3, 1]", "[1, 2, 3]", "3-1", "all"),
    *('"a\\0"', '"\\ud800"', "!!binary /w==", "!!set {a}", "!!bool a", "!!timestamp a", "!!int ''"),
]
RECIPE = recipe_model()


def check(path, overrides=()):
    """A recipe that is accepted can be stored in a manifest, and means the same from there."""
    with suppress(InputError):
        recipe = load_recipe(path, overrides)
        worker_paths(recipe, path.parent)
        stored = json.loads(recipe.model_dump_json())
        try:
            again = validated(RECIPE, stored, (), "the manifest")
        except InputError as error:
            pytest.fail(f"{overrides}: {error}")
        assert json.loads(again.model_dump_json()) == stored


@cache
def dotted_keys(kind=RECIPE):
    """Every key of every section."""
    if isinstance(kind, type) and issubclass(kind, BaseModel):
        fields = kind.model_fields.items()
        return [
            f".{key}{rest}" for key, own in fields for rest in ("", *dotted_keys(own.annotation))
        ]
    step = {list: ".0", dict: ".openai:m"}.get(getattr(kind, "__origin__", None), "")
    inner = (own for own in get_args(kind) if isinstance(own, type) or get_args(own))
    return [step + rest for own in inner for rest in dotted_keys.__wrapped__(own)]


def test_mutated_shipped_recipes(project):
    samples = [yaml.safe_dump(yaml.safe_load(path.read_bytes())) for path in SAMPLES]
    for text in mutations(samples, 300, PIECES):
        check(project.write("r.yaml", text.encode(errors="surrogatepass")))


def test_odd_values_for_every_key(project):
    keys = [key[1:] for key in dotted_keys() if not re.search(r"columns\.[^q]\w+\.", key)]
    assert {"sources.0.columns.question.map", "models.openai:m.price.input"} <= set(keys)
    files = {
        name: project.write(f"{name}.yaml", f"pipeline: {name}\n{name}: {{}}")
        for name in ("tools", "gym", "tabletop", "traces")
    }
    plain = project.write("r.yaml", BASE)
    for key in keys:
        for value in Random(key).sample(VALUES, min(3 * ROUNDS, len(VALUES))):
            check(files.get(key.partition(".")[0], plain), [f"{key}={value}"])


def test_mutated_overrides(project):
    samples = ["select.size=5", "sources.a.columns.id=[a, b]", "sources.0.path=b", "splits={a: 1}"]
    path = project.write("r.yaml", BASE)
    for override in mutations(samples, 300, PIECES):
        check(path, [override])


def doubling(first, level):
    return f"a0: &a0 {first}\n" + "".join(
        f"a{n + 1}: &a{n + 1} {level.replace('X', f'*a{n}')}\n" for n in range(60)
    )


@pytest.mark.parametrize(
    "text",
    [
        doubling("[x]", "[X, X]"),
        doubling("{k: v}", "{<<: [X, X]}"),
        doubling("[x]", "[X, X]") + "? *a60\n: key",
        doubling("[x]", "!!pairs [a: X, b: X]"),
        f"a: &a {'x' * 20_000}\nb: [{'*a,' * 1000}]",
        "a: " + "[" * 65 + "]" * 65,
    ],
    ids=["lists", "merges", "key", "pairs", "text", "nesting"],
)
def test_a_recipe_that_expands_is_refused_before_it_does(project, text):
    with pytest.raises(InputError, match="nested too deeply, or repeats too many aliases"):
        load_recipe(project.write("r.yaml", text))


@pytest.mark.parametrize(
    ("override", "message"),
    [
        ("seed=!!timestamp soon", "not valid YAML"),
        ('cache="a\\0"', "cannot be stored"),
        ("sources.a.license=\udcff", "UTF-8"),
        ("sources.a.columns.question.map={a: b, 'a ': c}", "given twice"),
        ("sources." + "1" * 5000 + ".path=b", "no entry"),
        ("seed" + ".a" * 2000 + "=1", "nested too deeply"),
    ],
    ids=range(6),
)
def test_odd_overrides_are_explained(project, override, message):
    with pytest.raises(InputError, match=message):
        load_recipe(project.write("r.yaml", BASE), [override])


def test_anchors_and_merges_still_serve(project):
    text = (
        "sources:\n- &a {name: a, path: a.csv}\n- &b {<<: *a, name: b}\n- {<<: *b, name: !!str 3}"
    )
    sources = load_recipe(project.write("r.yaml", text)).sources
    assert [(own.name, own.path) for own in sources] == [(name, "a.csv") for name in "ab3"]
