import json
import re
from itertools import combinations

import yaml
from sklearn.metrics import adjusted_rand_score, cohen_kappa_score, normalized_mutual_info_score
from support import ROOT, SHARED, needs_shared, table

from benchloom import api
from benchloom.stages.dimensions.catalogue import load_catalogue

pytestmark = needs_shared


def test_nine_real_sources_are_read_whole(project):
    cache = f"cache={project.folder / 'cache'}"
    result = api.build(ROOT / "benchmarks/pool.yaml", overrides=[cache], dry_run=True)
    assert result.counts == {"read": 14_474, "rejected": 0}
    assert {name: example["answer_type"] for name, example in result.examples.items()}.items() >= {
        "vsr": "yes_no",
        "nlvr": "yes_no",
        "piqa": "choice",
        "algopuzzlevqa": "choice",
    }.items()


def test_real_answers_point_at_the_right_options(project):
    pool = SHARED / "data/pool"
    for path in [pool / "spatialmqa/test.jsonl", *pool.glob("algopuzzlevqa/*.json")]:
        expected = [json.loads(line)["answer"] for line in path.read_text().splitlines()]
        assert [item.answer_text for item in project.read(str(path))] == expected
    labels = pool / "piqa/valid-labels.lst"
    items = project.read(str(pool / "piqa/valid.jsonl"), join={"label": str(labels)})
    assert [item.answer for item in items] == ["AB"[int(n)] for n in labels.read_text().split()]


def test_repeated_captions_and_file_names_stay_distinct(project):
    sources = [
        {"name": name, "path": str(SHARED / "data/pool" / path), "missing_media": "keep"}
        for name, path in (("vsr", "vsr/test.jsonl"), ("egothink", "egothink"))
    ]
    result = project.build(*sources)
    assert result.counts["kept"] == 2195 + 700
    assert len({entry["group"] for entry in table(result.release)}) == 1874 + 700


def test_dimensions_agree_with_open_eqas_human_categories(project):
    path = SHARED / "data/pool/open-eqa/open-eqa-v0.json"
    human = {row["question_id"]: row["category"] for row in json.loads(path.read_text())}
    columns = {"video": "episode_history", "category": None}
    source = {"name": "eqa", "path": str(path), "columns": columns, "missing_media": "keep"}

    def labelled(dimensions):
        ledger = [
            e for e in table(project.build(source, dimensions=dimensions).release) if e["votes"]
        ]
        return ledger, [human[e["source_id"]] for e in ledger], [e["dimension"] for e in ledger]

    given = yaml.safe_load((SHARED / "cases/open-eqa-dimensions.yaml").read_text())
    ledger, *labels = labelled({"method": "given", "given": given})
    assert cohen_kappa_score(*labels) >= 0.60
    for one, other in combinations(range(5), 2):
        assert sum(e["votes"][one] != e["votes"][other] for e in ledger) > 0.01 * len(ledger)
    assert normalized_mutual_info_score(*labelled({"method": "induce"})[1:]) >= 0.52


CAPABILITIES = {
    "objects": "PercepObj",
    "activity": "SceneAct",
    "space": "SpatGeo",
    "number": "QuantNum",
    "function": "AffdFunc",
    "cause": "PhysCaus",
    "planning": "DecPlan",
    "time": "DynScene",
}


def test_capabilities_are_found_across_benchmarks_and_an_absent_one_stays_empty(project):
    path = SHARED / "data/capabilities/items.jsonl"
    rows = [json.loads(line) | {"id": str(at)} for at, line in enumerate(path.open())]

    def labelled(dimensions, without=None):
        names = sorted({row["source"] for row in rows})
        for name in names:
            own = (r for r in rows if r["source"] == name and r["capability"] != without)
            shown = ("id", "question", "choices", "answer")
            project.write(f"{name}.jsonl", [{key: row[key] for key in shown} for row in own])
        result = project.build(*(f"{name}.jsonl" for name in names), dimensions=dimensions)
        ledger = [entry for entry in table(result.release) if entry["dimension"]]
        truth = [CAPABILITIES[rows[int(entry["source_id"])]["capability"]] for entry in ledger]
        return ledger, truth, [entry["dimension"] for entry in ledger]

    ledger, truth, given = labelled({"given": "a2eval"})
    assert cohen_kappa_score(truth, given) >= 0.78
    for low, high in ((0, 0.7), (0.7, 0.9), (0.9, 1)):
        own = [
            (entry["confidence"], entry["dimension"] == right)
            for entry, right in zip(ledger, truth, strict=True)
            if low <= entry["confidence"] < high and entry["dimension"] != "Other"
        ]
        assert abs(sum(sure - right for sure, right in own)) / len(own) < 0.2
    assert adjusted_rand_score(*labelled({"method": "induce"})[1:]) >= 0.60
    motionless = labelled({"given": "a2eval"}, without="time")[2]
    assert motionless.count("DynScene") <= 0.005 * len(motionless)


def test_no_example_of_the_catalogue_is_a_question_of_these_benchmarks():
    data, asked = SHARED / "data", set()
    for path in data.glob("*/items.jsonl"):
        asked |= {json.loads(line).get("question") or "" for line in path.open()}
    for path in [
        *data.glob("pool/egothink/**/annotations.json"),
        *data.glob("pool/open-eqa/*.json"),
    ]:
        asked |= {row["question"] for row in json.loads(path.read_bytes())}

    def plain(text):
        return " ".join(re.findall(r"\w+", text.lower()))

    assert set(map(plain, load_catalogue([None]).texts)) & set(map(plain, asked)) == set()
