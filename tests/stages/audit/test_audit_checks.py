"""Each check by itself: what it finds, and what it leaves alone."""

import json
import random

import pytest
from support.audit import fair_rows, findings

from benchloom.core.threads import using_threads
from benchloom.stages.audit.training_set import training_rows


def ids(found):
    return [item.id for finding in found for item in finding.items]


@pytest.mark.parametrize("check", ["position_bias", "length_bias", "imbalance", "text_shortcut"])
def test_fair_data_raises_no_more_alarms_than_stated(check):
    alarms = sum(bool(findings(fair_rows(80, s), check, false_alarms=0.1)) for s in range(30))
    assert alarms <= 6


def test_a_key_that_is_always_first_is_one_finding_with_its_evidence():
    rows = [row | {"answer": "A", "category": "xy"[n % 2]} for n, row in enumerate(fair_rows(60))]
    (finding,) = findings(rows, "position_bias")
    assert "option A in 100.0% of 60 items, where chance gives 25.0%" in finding.message
    assert finding.evidence["p_value"] == pytest.approx(0.25**60, rel=0.05)
    assert not findings(rows, "text_shortcut")


def test_a_bias_in_one_dimension_shows_though_the_whole_hides_it():
    rows = [row | {"category": "wide"} for row in fair_rows(1000)]
    for row in rows[:16]:
        row |= {"category": "narrow", "answer": "C"}
    (finding,) = findings(rows, "position_bias")
    assert finding.message.startswith("s, dimension narrow: the key is option C")


def test_copies_of_one_item_are_no_evidence_of_a_bias():
    rows = fair_rows(40)
    assert not findings(rows + [rows[0] | {"id": f"c{n}"} for n in range(60)], "position_bias")


def test_the_last_option_is_tested_where_counts_differ():
    rows = [row for n in (3, 4, 5, 6) for row in fair_rows(4, n, n)]
    rows = [
        r | {"id": str(n), "answer": "ABCDEF"[len(r["choices"]) - 1]} for n, r in enumerate(rows)
    ]
    assert "the last option" in findings(rows, "position_bias")[0].message


def test_words_of_the_question_that_give_the_answer_are_a_shortcut():
    def rows(tell):
        draw = random.Random(1)
        for row in fair_rows(300):
            yes = draw.random() < 0.5
            extra = " indeed" * (tell and yes)
            answer = {"answer": "yes" if yes else "no", "answer_type": "yes_no"}
            yield {"question": row["question"] + extra} | answer

    here = findings(rows(True), "text_shortcut")
    assert here[0].evidence["hits"] > 200
    assert not findings(rows(False), "text_shortcut")
    with pytest.MonkeyPatch.context() as patch, using_threads(2):
        patch.setattr("benchloom.stages.audit.text_shortcut._WORTH_A_PROCESS", 0)
        # Only another process can do without it.
        patch.delattr("benchloom.stages.audit.word_classifier._picks")
        assert findings(rows(True), "text_shortcut") == here


def test_a_common_answer_is_imbalance_and_no_shortcut():
    rows = [
        {"question": row["question"], "answer": "yes" if n % 5 else "no", "answer_type": "yes_no"}
        for n, row in enumerate(fair_rows(200))
    ]
    assert "80.0% have the answer 'yes'" in findings(rows, "imbalance")[0].message
    assert not findings(rows, "text_shortcut")


def test_a_lone_item_that_weighs_as_a_whole_dimension_is_imbalance():
    rows = [row | {"category": "xyz"[n % 3]} for n, row in enumerate(fair_rows(400))]
    rows[7]["category"] = "Other"
    assert ids(findings(rows, "imbalance")) == ["q7"]


@pytest.mark.parametrize(
    ("options", "repeated"),
    [
        (["A cat", "a dog", "A  cat."], True),
        (["Left", "left"], True),
        (["it\u2019s red", "it's red"], True),
        (["Co", "CO"], False),
        (["AABB x aabb", "aabb x aabb", "Aabb x aabb"], False),
        (["x\u00b2", "x2"], False),
        (["-1", "1"], False),
    ],
)
def test_repeated_options(options, repeated):
    row = {"question": "Which?", "choices": options, "answer": "A"}
    assert bool(findings([row], "repeated_choices")) == repeated


@pytest.mark.parametrize(
    ("question", "choices", "answer", "leaks"),
    [
        ("Which is it? The answer is B.", ["x", "y"], "B", True),
        ("Which is it? Answer: (B)", ["x", "y"], "B", True),
        ("What is 6 times 7? Answer: 42", None, "42", True),
        ("What colour is the purple ball?", ["purple", "wooden"], "A", False),
        ("What is the wooden chair made of?", ["wooden", "metal"], "A", True),
        ("Paris is the capital. What is the capital?", None, "Paris", True),
        ("Is it a sofa or a chair?", None, "sofa", False),
        ("Is it a sofa or a chair?", ["sofa", "chair"], "A", False),
        ("Which is it? The answer is A or B.", ["x", "y"], "A", False),
        ("Is it hot? The answer is yes or no.", None, "yes", False),
        ("What is 6 times 1?", None, "6", False),
    ],
)
def test_answer_in_question(question, choices, answer, leaks):
    row = {"question": question, "choices": choices, "answer": answer}
    assert bool(findings([row], "answer_in_question")) == leaks


def test_where_questions_name_any_option_only_an_aside_is_a_leak():
    rows = fair_rows(80)
    for number, row in enumerate(rows):
        row["question"] = f"{row['choices'][number % 4]} {row['question']}"
    rows[0] |= {"question": "What is it? It is a walrus.", "choices": ["walrus", "seal"]}
    assert ids(findings([rows[0] | {"answer": "A"}, *rows[1:]], "answer_in_question")) == ["q0"]


def test_keys_conflict_by_their_text_whatever_the_order_of_options():
    def found(choices, answer, **more):
        first = {"question": "Which is red?", "choices": ["rose", "sky"], "answer": "A"}
        other = {"question": "which is  red", "choices": choices, "answer": answer} | more
        return [f.severity for f in findings([first, other], "conflicting_answers")]

    assert found(["sky", "rose"], "A") == ["error"]
    assert found(["sky", "rose"], "B") == []
    assert found(["rose", "sky"], "B", answers=["A"]) == []
    assert found(["rose", "blood"], "B") == []


def test_one_question_on_two_scenes_is_no_error():
    def row(answer, scene):
        return {"question": "What is here?", "answer": answer, "meta": json.dumps({"scene": scene})}

    apart = [row("a cup", 1), row("a pan", 2)]
    (finding,) = findings(apart, "conflicting_answers")
    assert (finding.severity, "'scene'" in finding.message) == ("warning", True)
    assert not findings(apart, "split_leak", splits={"q0": "dev", "q1": "test"})
    (finding,) = findings([*apart, row("a pot", 2)], "conflicting_answers")
    assert (finding.severity, ids([finding])) == ("error", ["q1", "q2"])


def test_a_mistyped_copy_is_a_duplicate_with_no_embeddings():
    rows = fair_rows(5)
    rows[0]["question"] = "Which instrument measures the pressure of the atmosphere?"
    copy = rows[0] | {"id": "copy", "question": rows[0]["question"].replace("ssure", "sure")}
    (finding,) = findings([*rows, copy], "duplicate")
    assert [(item.id, item.related) for item in finding.items] == [("copy", ["q0"])]


@pytest.mark.parametrize(
    ("licence", "said"),
    [(None, "no known"), ("CC BY-NC 4.0", "commercial"), ("cc-by-nd-4.0", "changed"), ("mit", "")],
)
def test_licences(licence, said):
    found = findings([{"question": "?", "answer": "x", "license": licence}], "license")
    assert [said in finding.message for finding in found] == [True] * bool(said)


def test_contamination_needs_more_than_a_common_question(project):
    rows = fair_rows(30)
    rows[1] |= {"question": "What is on the table?", "choices": None, "answer": "a lamp"}
    rows[2] |= {"question": "What is on the shelf?", "choices": None, "answer": "a vase"}
    rows[3]["question"] = "桌子上的红色杯子旁边放着的是什么东西"
    said = [
        f"Q: {rows[0]['question'].upper()} Think first.",
        "What is on the table? A cat.",
        "What is on the shelf? There is a vase.",
        f"问题{rows[3]['question']}",
        " ".join(rows[4]["question"].split()[:7]),
    ]
    project.write("chat.jsonl", [{"messages": [{"role": "user", "content": s}]} for s in said])
    project.write("corpus.txt", "\n".join(said))
    for name in ("chat.jsonl", "corpus.txt"):
        (finding,) = findings(rows, "contamination", project.folder, against=[name])
        assert ids([finding]) == ["q0", "q2", "q3"]
        assert finding.items[1].note.startswith(f"{name}, line 3 has")


def test_a_training_row_that_is_cut_short_is_still_searched(project):
    project.write("train.jsonl", '{"text": "whole"}\n{"text": "what lies left of the lamp\n')
    rows = list(training_rows("train.jsonl", project.folder, project.folder))
    assert [row.readable for row in rows] == [True, False]
    assert "what lies left of the lamp" in rows[1].text
