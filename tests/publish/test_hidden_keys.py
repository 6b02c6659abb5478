"""Nothing public tells a hidden key."""

import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from support import Project, embedded_rows, files_of, rows_of, table
from support.hub_server import REPO, HubServer
from support.key_guessing import guessing_accuracy

from benchloom import api

SPLITS = {"dev": 0.3, "test": 0.7}


@pytest.fixture
def hub(monkeypatch, tmp_path):
    server = HubServer()
    server.stand_in(monkeypatch, tmp_path)
    yield server
    server.stop()


def hide(release, **options):
    out = release.with_name(f"{release.name}-public")
    api.publish(release, REPO, hide_answers="test", dry_run=True, out=out, **options)
    return out


def quiz(keys, seed=0):
    return [
        row | {"choices": [f"up {row['id']}", f"on {row['id']}"], "answer": "AB"[key]}
        for row, key in zip(embedded_rows(len(keys), seed=seed), keys, strict=True)
    ]


def built(project, keys, method, way):
    """Earlier models' results depend on the keys, as those of models that favour A do."""
    rows = quiz(keys)
    select = {"size": len(rows) // 2, "method": method}
    if way == "results":
        past = pd.DataFrame({"id": [row["id"] for row in rows], "ant": 1 - keys, "bee": keys})
        project.write("past.csv", past.to_csv(index=False))
        select["results"] = "past.csv"
    earlier = {}
    if way == "extends":
        project.write("a.jsonl", rows[: len(rows) // 2])
        first = select | {"size": len(rows) // 3}
        project.build("a.jsonl", out="v1", select=first, splits=SPLITS)
        earlier = {"extends": "v1"}
    project.write("a.jsonl", rows)
    return project.build("a.jsonl", select=select, splits=SPLITS, **earlier).release


@pytest.mark.parametrize("way", ["plain", "results", "extends"])
@pytest.mark.parametrize("method", ["kmeans", "spread", "random"])
def test_a_classifier_on_every_public_column_only_guesses(project, hub, monkeypatch, method, way):
    # The figures of fidelity are not published with hidden answers, and take most of the time.
    monkeypatch.setattr("benchloom.stages.fidelity.measure._MOST_SUBSETS", 4)
    release = built(project, np.random.default_rng(1).integers(0, 2, 800), method, way)
    assert guessing_accuracy(release, hide(release)) < 0.59


def test_that_classifier_finds_the_keys_once_it_has_the_order_of_the_draw(
    project, hub, monkeypatch
):
    monkeypatch.setattr("benchloom.stages.fidelity.measure._MOST_SUBSETS", 4)
    shown = ("source", "dimension", "fate", "split", "draw_order")
    monkeypatch.setattr("benchloom.publish.hidden_files._OF_LEDGER", shown)
    release = built(project, np.random.default_rng(1).integers(0, 2, 800), "spread", "results")
    assert guessing_accuracy(release, hide(release)) > 0.8


@pytest.mark.parametrize("way", ["plain", "extends"])
@pytest.mark.parametrize("method", ["kmeans", "spread", "random"])
@settings(max_examples=2, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.integers(1, 2**32))
def test_other_hidden_keys_give_the_same_public_bytes(tmp_path_factory, hub, method, way, seed):
    keys = np.random.default_rng(seed).integers(0, 2, 48)
    project = Project(tmp_path_factory.mktemp("keys"))
    release = built(project, keys, method, way)
    public, others = files_of(hide(release)), keys.copy()
    shown = [int(row["source_id"][1:]) for row in table(release) if row["split"] == "dev"]
    changed = np.setdiff1d(range(48), shown)
    others[changed] = np.random.default_rng(seed + 1).integers(0, 2, len(changed))
    assert (others != keys).any()
    assert files_of(hide(built(project, others, method, way), force=True)) == public


def test_no_finding_twin_or_number_of_look_alikes_tells_a_key(project, hub):
    def published(first, second):
        asked = {"question": "Is it on?", "embedding": [1.0]}
        rows = [asked | {"scene": 1, "answer": first, "category": "a"}] * 3
        rows.append(asked | {"scene": 2, "answer": second, "category": "b"})
        stated = {"question": f"The answer is {first}. Is it?", "answer": "yes", "category": "a"}
        project.write(
            "a.jsonl", [*rows, asked | stated | {"question": "The answer is yes. Is it?"}]
        )
        result = project.build("a.jsonl")
        assert "conflicting_answers" in result.audit["findings"]
        return hide(result.release)

    public = published("yes", "no")
    assert json.loads((public / "manifest.json").read_bytes())["audit"]["findings"].keys() == {
        "license"
    }
    assert {row["twin"] for row in table(public)} == {None}
    assert files_of(public) == files_of(published("no", "yes"))


def biased(kind, row, at):
    key, tag = at % 2, f"{at:03}"
    if kind == "position":
        return row | {"choices": [f"good {tag}", f"poor {tag}"], "answer": "A"}
    if kind == "one dimension":
        answer = "A" if row["category"] == "near" else "AB"[key]
        return row | {"choices": [f"good {tag}", f"poor {tag}"], "answer": answer}
    if kind == "length":
        options = [f"no {tag}", f"a careful answer {tag}"]
        return row | {"choices": options[::-1] if key == 0 else options, "answer": "AB"[key]}
    answer = ("yes", "no")[key]
    named = {"category": ("true", "false")[key], "names": f"{('pos', 'neg')[key]}/{tag}.png"}
    return (
        row
        | {"answer": answer}
        | ({"category": named[kind]} if kind == "category" else {"image": named[kind]})
    )


@pytest.mark.parametrize(
    ("kind", "message"),
    [
        ("position", "option A in 42 of 42 hidden items. Build with `shuffle_options: true`"),
        ("one dimension", "option A in .* in the dimension 'near'"),
        ("length", "the longest option in 42 of 42 hidden items. Rewrite"),
        ("category", "the key is '(yes|no)' in .* in the dimension"),
        ("names", "whose absent media are named with '(pos|neg)'"),
    ],
)
def test_a_split_that_gives_its_keys_away_is_refused(project, hub, kind, message):
    project.write("a.jsonl", [biased(kind, row, at) for at, row in enumerate(embedded_rows(60))])
    source = {"name": "a", "path": "a.jsonl", "missing_media": "keep"}
    # Turning the audit's checks off does not turn this off.
    quiet = {"splits": SPLITS, "audit": {"severity": {"position_bias": "off"}}}
    release = project.build(source, **quiet).release
    with pytest.raises(api.BenchloomError, match=message) as refusal:
        api.publish(release, REPO, hide_answers="test")
    assert (refusal.value.exit_code, hub.asked) == (1, [])
    if kind == "position":
        release = project.build(source, shuffle_options=True, **quiet).release
        assert api.publish(release, REPO, hide_answers="test").commit


def test_only_the_hidden_split_counts_for_an_outsider(project, hub):
    project.write("a.jsonl", quiz(np.arange(60) % 2))
    release = project.build("a.jsonl", splits=SPLITS).release
    public = hide(release)
    # Copies the open answers, and has nothing for the rest.
    copied = [{"id": row["id"], "response": row["answer"] or "no idea"} for row in rows_of(public)]
    copied[-1]["response"] = "A"
    rows = [row | {"model": "outsider"} for row in copied]
    rows += [
        {"model": "own", "id": row["id"], "response": row["answer"]} for row in rows_of(release)
    ]
    path = project.write("r.jsonl", rows)
    result = api.score(release, path)
    assert (result.split, result.items) == ("test", 42)
    assert result.models["outsider"]["score"]["value"] < 0.05
    assert api.score(release, path, split="dev").models["outsider"]["score"]["value"] == 1
    limited = api.score(release, path, limit=10)
    assert (limited.split, limited.models["outsider"]["counts"]["answered"]) == ("test", 10)
    on_public = api.score(public, project.write("o.jsonl", copied))
    assert (on_public.split, on_public.models["o"]["score"]["value"]) == ("test", None)


def test_a_rebuild_that_moves_items_between_splits_is_refused(project, hub):
    project.write("a.jsonl", quiz(np.arange(60) % 2))
    api.publish(
        project.build("a.jsonl", out="v1", splits=SPLITS).release, REPO, hide_answers="test"
    )
    anew = project.build("a.jsonl", out="v2", splits=SPLITS, seed=1).release
    with pytest.raises(api.BenchloomError, match=r"(?s)in an open split.*history will keep them"):
        api.publish(anew, REPO, hide_answers="test")
    kept = project.build("a.jsonl", out="v3", splits=SPLITS, seed=1, extends="v1").release
    assert api.publish(kept, REPO, hide_answers="test").commit
