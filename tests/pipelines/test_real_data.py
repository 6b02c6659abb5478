import json
from itertools import combinations

import yaml
from sklearn.metrics import cohen_kappa_score, normalized_mutual_info_score
from support import ROOT, SHARED, needs_shared, table

from benchloom import api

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
    assert cohen_kappa_score(*labels) >= 0.50
    for one, other in combinations(range(5), 2):
        assert sum(e["votes"][one] != e["votes"][other] for e in ledger) > 0.03 * len(ledger)
    assert any(entry["tie"] for entry in ledger)
    assert normalized_mutual_info_score(*labelled({"method": "induce"})[1:]) >= 0.48
