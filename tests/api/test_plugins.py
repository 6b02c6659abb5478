import json
import os
import shutil
import textwrap

import pytest
from support import ROOT, embedded_rows, rows_of, table
from support.hub_server import HubServer

from benchloom import api
from benchloom.core import plugins

EXAMPLES = ROOT / "examples"
CLOCKS, LONG_KEY = EXAMPLES / "clocks.py", EXAMPLES / "long_key.py"


def plugin(project, text, name="own.py"):
    return project.write(name, "from benchloom import api\n" + textwrap.dedent(text))


def choice_rows(count=12):
    rows = [
        row | {"choices": ["one", "two"], "answer": "AB"[at % 2]}
        for at, row in enumerate(embedded_rows(count))
    ]
    rows[0]["choices"] = ["by far the longest of them", "no"]
    return rows


def test_the_example_generator_builds_audits_publishes_and_scores(project, monkeypatch):
    recipe = shutil.copy(EXAMPLES / "clocks.yaml", project.folder)
    refused = project.run("build", recipe)
    assert (refused.returncode, "needs its --plugin" in refused.stderr) == (2, True)
    built = project.run("build", recipe, "--plugin", CLOCKS, "--workers", "2")
    assert built.returncode == 0, built.stderr
    release = project.folder / "outputs/clocks"
    rows = rows_of(release)
    assert {(row["answer_type"], len(row["images"])) for row in rows} == {("clock", 1)}
    assert "The source `clocks` is generated. Each item" in (release / "README.md").read_text()
    assert list(json.loads((release / "manifest.json").read_text())["plugins"]) == ["clocks"]

    # The release does not make the plug-in run.
    unknown = api.evaluate(release, "baseline:solver", project.folder / "without")
    assert unknown.models["baseline:solver"]["details"] == {"no_scorer": len(rows)}

    api.load_plugin(CLOCKS)
    assert api.audit(release).passed
    late = [
        json.loads(row["scoring"])["key"]["minutes"] + 2 + at % 2 for at, row in enumerate(rows)
    ]
    replies = [
        {"id": row["id"], "response": f"It is {minutes // 60}:{minutes % 60:02}."}
        for row, minutes in zip(rows, late, strict=True)
    ]
    accuracy = api.score(release, replies).models["predictions"]["accuracy"]["value"]
    assert accuracy == sum(1 - at % 2 for at in range(len(rows))) / len(rows)
    public = project.folder / "public"
    # Not before the build, which may have to download its encoder.
    (hub := HubServer()).stand_in(monkeypatch, project.folder)
    api.publish(release, "lab/clocks", dry_run=True, hide_answers="test", out=public)
    hub.stop()
    hidden = table(public, "data/default/test-00000-of-00001.parquet")
    assert {(row["answer"], row["scoring"]) for row in hidden} == {(None, "{}")}
    assert not hub.repos


def test_the_example_check_flags_and_drops(project):
    file = project.write("a.jsonl", choice_rows())
    found = project.run("audit", file, "--plugin", LONG_KEY, "--json")
    (own,) = (f for f in json.loads(found.stdout)["findings"] if f["check"] == "long_key")
    assert [item["source_id"] for item in own["items"]] == ["q0"]
    api.load_plugin(LONG_KEY)
    built = project.build("a.jsonl", audit={"drop": "long_key"})
    assert (built.counts["kept"], built.reasons) == (11, {"long_key": 1})


def test_a_failed_check_still_counts_where_its_plugin_is_absent(project):
    project.write("a.jsonl", choice_rows())
    api.load_plugin(LONG_KEY)
    release = project.build("a.jsonl", audit={"severity": {"long_key": "error"}}).release
    plugins.unload("benchloom_plugin_long_key")
    audit = api.audit(release)
    assert (audit.passed, audit.findings[0]["check"]) == (False, "long_key")


FORMAT = """
    @api.register
    class Lines(api.SourceFormat):
        name = "qa"

        def rows(self, path):
            for at, line in enumerate(path.read_text().splitlines()):
                question, answer = line.split("|")
                given = {"embedding": [at, 1.0], "category": "all"}
                yield {"question": question + "%s", "answer": answer} | given

    @api.register
    class Last(api.SelectionMethod):
        name = "last"

        def choose(self, pool, rows, quota, seed):
            return sorted(rows, key=lambda row: pool.vectors[row][0])[-quota:]
"""


def test_a_format_and_a_method_are_used_and_an_edit_reaches_the_cache(project):
    project.write("a.qa", "".join(f"What is {at}|{at}\n" for at in range(6)))
    for mark in "?!":
        api.load_plugin(plugin(project, FORMAT % mark))
        built = project.build("a.qa", select={"size": 2, "method": "last"})
        questions = {row["question"] for row in rows_of(built.release)}
        assert questions == {f"What is 4{mark}", f"What is 5{mark}"}
    assert project.build("a.qa", select={"size": 2, "method": "last"}).stages["read"]["cached"]
    figures = api.evaluate(built.release, "baseline:solver", project.folder / "run").models
    estimate = figures["baseline:solver"]["pool_estimate"]
    assert (estimate["approximate"], estimate["low"]) == (True, None)


def test_a_method_that_returns_other_rows_is_refused(project):
    project.write("a.qa", "".join(f"What is {at}|{at}\n" for at in range(6)))
    api.load_plugin(plugin(project, (FORMAT % "?").replace("[-quota:]", "[:1] * quota")))
    with pytest.raises(api.BenchloomError, match="has to return 2 different rows"):
        project.build("a.qa", select={"size": 2, "method": "last"})


MODEL = """
    asked = []

    @api.register
    class Adder(api.PythonProvider):
        name = "adder"

        def reply(self, model, prompt, pictures):
            asked.append(prompt)
            return f"Answer: {int(prompt.split()[2]) + int(model)}"

    @api.register
    class Length(api.Metric):
        name = "length"

        def value(self, entry, reply, outcome):
            return len(reply.response)

    @api.register
    class Short(api.Metric):
        name = "short"

        def value(self, entry, reply, outcome):
            return len(reply.response) < 10 if entry.item.source_id != "q0" else None
"""


def test_a_provider_is_asked_once_and_metrics_stand_beside_the_score(project):
    project.write("a.jsonl", embedded_rows(12))
    release, run = project.build("a.jsonl").release, project.folder / "run"
    api.load_plugin(plugin(project, MODEL))
    for uncounted in (24, None):
        result = api.evaluate(release, ["adder:0", "adder:1"], run)
        assert result.spend.get("uncounted_calls") == uncounted
    assert len(__import__("benchloom_plugin_own").asked) == 24
    assert [own["score"]["value"] for own in result.models.values()] == [1, 0]
    length, short = result.models["adder:0"]["metrics"].values()
    assert length == {
        "value": pytest.approx(110 / 12),
        "low": None,
        "high": None,
        "denominator": 12,
    }
    assert (short["value"], short["denominator"]) == (pytest.approx(9 / 11), 11)
    assert short["low"] < short["value"] < short["high"]
    assert "9.167" in result.page.read_text()
    api.load_plugin(plugin(project, MODEL.replace("+ int", "- int")))
    with pytest.raises(api.InputError, match="under another address or set of weights"):
        api.evaluate(release, "adder:1", run)


def test_an_installed_package_is_found_by_its_entry_point(project):
    site = project.folder / "site"
    project.write("site/labs_checks.py", LONG_KEY.read_text())
    project.write("site/labs-1.dist-info/METADATA", "Name: labs\nVersion: 1\n")
    project.write(
        "site/labs-1.dist-info/entry_points.txt", "[benchloom.plugins]\nlab = labs_checks\n"
    )
    project.write("a.jsonl", choice_rows())
    path = os.pathsep.join(filter(None, [str(site), os.environ.get("PYTHONPATH")]))
    recipe, own = (
        project.recipe("a.jsonl", audit={"drop": "long_key"}),
        os.environ | {"PYTHONPATH": path},
    )
    built = project.run("build", recipe, "--json", env=own)
    assert json.loads(built.stdout)["reasons"] == {"long_key": 1}
    project.write("site/labs_checks.py", "import no_such_library")
    broken = project.run("build", recipe, env=own)
    assert broken.stderr.strip().endswith("Correct it, or run: pip uninstall labs")


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("x = (", r"own\.py, line 2: SyntaxError"),
        ("\n1 / 0", r"own\.py, line 3: ZeroDivisionError"),
        ("x = 1", "it registers nothing"),
        ("api.register(dict)", "line 2: `register` takes a subclass"),
        ("api.register(type('A', (api.Metric,), {}))", "give it a `name`"),
        ("api.register(type('A', (api.ItemKind,), {'name': 'text'}))", "named 'text' already"),
    ],
)
def test_a_faulty_plugin_is_named_and_leaves_nothing_behind(project, text, said):
    with pytest.raises(api.InputError, match=said):
        api.load_plugin(plugin(project, text))
    assert not plugins.loaded()


def test_an_error_in_a_plugins_step_gives_its_line(project):
    project.write("a.qa", "no bar\n")
    built = project.run("build", project.recipe("a.qa"), "--plugin", plugin(project, FORMAT % ""))
    assert "own.py, line 9: ValueError: not enough values" in built.stderr
    assert (built.returncode, "Traceback" in built.stderr) == (1, False)


def test_a_recipe_cannot_name_code(project):
    project.write("a.jsonl", embedded_rows(3))
    project.write("own.py", "open('ran', 'w')")
    for settings in (
        {"plugins": "own.py"},
        {"select": {"size": 1, "method": "own:choose"}},
        {"pipeline": "own"},
    ):
        assert project.run("build", project.recipe("a.jsonl", **settings)).returncode == 2
    assert not (project.folder / "ran").exists()


def test_a_notebooks_plugin_works_in_its_own_process_only(project):
    project.write("a.jsonl", choice_rows())
    for _ in range(2):
        exec(LONG_KEY.read_text(), {"__name__": "__main__"})
    recipe = project.recipe("a.jsonl", audit={"drop": "long_key"})
    assert api.build(recipe).reasons == {"long_key": 1}
    with pytest.raises(api.InputError, match="cannot reach other workers"):
        api.build(recipe, workers=2)
