import csv
import io
import json

import pytest
from openpyxl import Workbook
from support import Project, embedded_rows
from support.evaluation import outcomes, right_replies, with_vectors

from benchloom import api
from benchloom.schemas.release_reader import Release
from benchloom.stages.results.matching import ItemIndex
from benchloom.stages.results.past import deal_folds
from benchloom.stages.results.read import Reader, result_files
from benchloom.stages.results.reference import read_reference

EXPECTED = {"m": {"q0": 1, "q1": 0.5}, "n": {"q0": 0, "q1": 1}}


@pytest.fixture(scope="module")
def release(tmp_path_factory):
    """`sums` and `Odd-Sums` share the ids q0 and q1, and only `sums` has q2 to q11."""
    project = Project(tmp_path_factory.mktemp("two"))
    project.write("sums.jsonl", embedded_rows(12))
    project.write("Odd-Sums.jsonl", embedded_rows(2, seed=50))
    return project.build("sums.jsonl", "Odd-Sums.jsonl").release


def scores(release, path, source="sums"):
    reader = Reader(ItemIndex.of_release(Release.open(release)), source)
    found = reader.scores(result_files([path], path.parent, "score"))
    ids = {item: row["source_id"] for item, row in reader.index.rows.items()}
    return {model: {ids[item]: v for item, v in own.items()} for model, own in found.items()}


def sheet(rows):
    book = Workbook()
    for row in rows:
        book.active.append(row)
    book.save(buffer := io.BytesIO())
    return buffer.getvalue()


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", "model,id,score\nm,q0,1\nm,q1,.5\nn,q0,0\nn,q1,1\nn,q2,\n"),
        (
            "a.csv",
            "Run of May\n\nModel;Question ID;Correct\nm;Q0;TRUE\nM. ;q1;0,5\nn;q0;no\nn;q1;100%",
        ),
        ("a.csv", "id,category,level,m,n\nq0,x,3,1,0\nq1,y,5,0.5,1\nq2,x,4,,\nTotal,,12,1.5,1\n"),
        ("a.tsv", "model\tq0\tq1\nm\t1\t0.5\nn\t0\t1\n"),
        ("a.xlsx", sheet([["source_id", "m", "n"], ["q0", True, 0], ["q1", 0.5, 1]])),
        ("a.jsonl", [{"id": "q0", "m": 1, "n": False}, {"id": "q1", "m": 0.5, "n": 1}]),
    ],
    ids=["long", "typed", "wide", "turned", "workbook", "lines"],
)
def test_every_layout_gives_the_same_scores(release, project, name, content):
    assert scores(release, project.write(name, content)) == EXPECTED


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("id,score\nq2,1\nq3,85\n", "line 3: the score is '85'; write a number from 0 to 1"),
        ("id,score\nq2,1\nq2,0\n", "line 3: a has another score for this item at .*line 2"),
        ("id,score\nq0,1\n", "line 2: the id 'q0' fits the sources Odd-Sums and sums"),
        ("id,score\n17,1\n", "no id, such as '17'"),
        ("id,score\n,1\n", "line 2: the id is empty"),
        ("model,id,score\n,q2,1\n", "line 2: the model is empty"),
        ("id,score\nq2,1,1\n", "line 2: 3 cells under 2"),
        ("id,response\nq2,1\n", "turns replies into scores"),
        ("id,score,content_hash\nq2,1,old\n", "no score for an item as it is now"),
        ("", "needs the columns"),
    ],
)
def test_bad_results_name_the_file_row_and_remedy(release, project, content, message):
    with pytest.raises(api.InputError, match=message) as raised:
        scores(release, project.write("a.csv", content), None)
    assert "a.csv" in str(raised.value)


def test_a_source_column_tells_ids_apart_and_foreign_rows_are_reported(release, project):
    text = "source,id,response\nsums,q0,0\nodd sums,q0,50\nother,q1,1\nsums,q99,1\n"
    result = api.score(release, project.write("m.csv", text))
    sources = result.models["m"]["sources"].values()
    assert [(own["value"], own["denominator"]) for own in sources] == [(1, 1), (1, 1)]
    assert "left out 2 of 4 results" in result.warnings[0]


def log(position, metric, **fields):
    row = {"doc_id": position, "target": str(position), "filtered_resps": [f"{position}"]}
    return row | {"input": f"What is {position} plus 0?", "acc": metric} | fields


def test_lmms_eval_logs_join_by_id_or_by_confirmed_position(release, project):
    folder = project.folder / "logs"
    project.write("logs/org__m/2026_results.json", json.dumps({"results": {"sums": {}}}))
    project.write("logs/org__m/2026_samples_sums_val.jsonl", [log(0, 1.0), log(10, {"score": 0})])
    shaped = [
        log(5, {"id": "q0", "is_correct": True}, target="50", resps="Answer: 50"),
        log(6, {"id": "q1", "pred": 1, "ground_truth": "2"}, target="51"),
    ]
    project.write("logs/n/2026_samples_odd_sums.jsonl", shaped)
    assert scores(release, folder, None) == {"org/m": {"q0": 1, "q10": 0}, "n": {"q0": 1, "q1": 0}}
    models = api.score(release, folder).models
    assert models["org/m"]["sources"]["sums"]["value"] == 1
    assert models["n"]["sources"]["Odd-Sums"]["value"] == 0.5

    shuffled = project.write("x/2026_samples_sums.jsonl", [log(3, 1, doc_id=4)])
    with pytest.raises(api.InputError, match="do not confirm"):
        scores(release, shuffled)
    with pytest.raises(api.InputError, match="metrics acc, f1 differ"):
        scores(release, project.write("x/2026_samples_sums.jsonl", [log(3, 1, f1=0.5)]))


def test_vlmevalkit_sheets(release, project):
    rows = [["index", "question", "A", "answer", "prediction"], ["q0", "?", "x", 0, 0]]
    rows += [["q1", "?", "x", 1, "Failed to obtain answer via API."], ["q2", "?", "x", 2, "7"]]
    project.write("out/llava_v1.5_7b_sums.xlsx", sheet(rows))
    judged = [[*row, hit] for row, hit in zip(rows, ["hit", 1, 0, 0], strict=True)]
    project.write("out/llava_v1.5_7b_sums_exact_matching_result.xlsx", sheet(judged))
    project.write("out/llava_v1.5_7b_sums_acc.csv", "split,Overall\nnone,0.3\n")
    assert scores(release, project.folder / "out", None) == {"llava_v1.5_7b": {"q0": 1, "q2": 0}}
    counts = api.score(release, project.folder / "out").models["llava_v1.5_7b"]["counts"]
    assert (counts["scored"], counts["error"]) == (2, 1)

    shifted = [rows[0], *([f"q{n}", "?", "x", n + 1, "1"] for n in range(8))]
    with pytest.raises(api.InputError, match="another right answer for 8 of 8"):
        api.score(release, project.write("m_sums.xlsx", sheet(shifted)))


def test_our_own_scores_are_results(release, project):
    replies = [row | {"source": "sums"} for row in right_replies(release) if row["id"] == "q5"]
    api.score(release, project.write("r.jsonl", replies), project.folder / "runs/one")
    project.write("runs/one/n.csv", "id,score\nq6,0\n")
    assert scores(release, project.folder / "runs", None) == {"m": {"q5": 1}, "n": {"q6": 0}}


def test_a_reference_takes_decimal_commas_unless_they_could_be_thousands(project):
    path = project.write("elo.csv", "Model;Elo\nA;1210,5\nb;1.100,25\nc;900\n")
    assert read_reference(path, list("abc"), []) == {"a": 1210.5, "b": 1100.25, "c": 900}
    with pytest.raises(api.InputError, match="line 2: '1,210' could be read in two ways"):
        read_reference(project.write("elo.csv", "Model;Elo\na;1,210\n"), ["a"], [])


def test_wide_replies_keep_their_line_breaks_and_statuses_are_read(mixed, project):
    csv.writer(text := io.StringIO()).writerows([["id", "m", "n"], ["cube", "A.\nAnswer: B", ""]])
    models = api.score(mixed, project.write("wide.csv", text.getvalue())).models
    assert {name: own["counts"]["scored"] for name, own in models.items()} == {"m": 1}
    rows = [
        {"id": "cube", "error": "timed out"},
        {"id": "cube", "response": "B"},
        {"id": "open", "response": "yes", "finish_reason": "length"},
        {"id": "cups", "response": None, "error": "timed out"},
        {"id": "colour", "response": "\ud83d"},
        {"id": "spot", "response": [[0.75, 0.25]]},
    ]
    api.score(mixed, project.write("m.jsonl", rows), project.folder)
    found = outcomes(project.folder)
    assert [found[row["id"]]["score"] for row in rows[1:]] == [1, 0, None, 0, 1]


def test_a_recipe_sets_the_scoring_and_hidden_answers_are_not_scored(project):
    project.write("near.jsonl", with_vectors([{"id": "a", "question": "How far?", "answer": 10}]))
    project.write("test.jsonl", with_vectors([{"id": "b", "question": "How high?"}]))
    near = {"name": "near", "path": "near.jsonl", "scoring": {"tolerance": 0.5}}
    release = project.build(near, "test.jsonl").release
    api.score(release, project.write("m.csv", "id,response\na,10.4\nb,3\n"), project.folder)
    found = outcomes(project.folder)
    assert (found["a"]["score"], found["b"]["detail"]) == (1, "answer_hidden")


def test_a_models_variants_share_a_fold():
    def together(models, stated=None):
        return {frozenset(fold) for fold in deal_folds(models, stated or {})}

    llama = ["Llama-2-7b-hf", "Meta-Llama-3_1-8B-Instruct", "local:meta-llama/llama4"]
    gpt, qwen = ["GPT4o", "ChatGPT3.5-CoT (Text)"], ["Qwen1.5-7B", "Qwen-VL-Max"]
    families = [llama, gpt, qwen, ["Yi-6B"], ["gemma-7b"]]
    assert together([m for family in families for m in family]) == set(map(frozenset, families))
    small, large = ["Qwen-7B", "Qwen-7B-Chat", "Qwen-7B-Instruct-v0.2"], ["Qwen-72B"]
    assert together(small + large) == {frozenset(small), frozenset(large)}
    assert together(["a", "b", "c"], {"a": "x", "b": "X"}) == {frozenset("ab"), frozenset("c")}
    assert len(together([f"model_{number}" for number in range(10)])) == 5
