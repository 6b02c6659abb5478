"""Key-less labelling in whole builds, with the real encoder."""

import json
import shutil

from support import embedded_rows
from support.labelling import THINGS, by_kind, rows_of_kinds

from benchloom.schemas.decisions import Decision, add_decision


def stored(labelled):
    return json.loads((labelled.result.release / "dimensions.json").read_bytes())


def relabel(labelled, entry, dimension):
    subject = {key: entry[key] for key in ("id", "content_hash")}
    decision = Decision(**subject, decision="relabel", dimension=dimension)
    add_decision(labelled.folder / "suite.review.jsonl", decision)


def test_induced_dimensions_are_capabilities_and_the_rest_is_discovered(labelled):
    sources = rows_of_kinds("count", "why", "sum"), rows_of_kinds("colour"), rows_of_kinds("french")
    assert by_kind(labelled.label(*sources)) == {
        "count": {"Counting"},
        "why": {"Causal explanation"},
        "sum": {"Arithmetic"},
        "colour": {"Attribute recognition"},
        "french": {"\u201cTranslate into French\u201d questions"},
    }
    assert "The labels are unchecked" in labelled.card
    assert "Fleiss" not in labelled.card


def test_a_discovered_dimension_takes_the_name_of_its_category(labelled):
    french = [row | {"category": "machine_translation"} for row in rows_of_kinds("french")]
    assert by_kind(labelled.label(rows_of_kinds("count"), french))["french"] == {
        "Machine translation"
    }


def test_absent_dimensions_stay_empty_and_foreign_items_go_to_other(labelled):
    ledger = labelled.label(rows_of_kinds("count", "colour", "route", "sum"), given="a2eval")
    assert by_kind(ledger) == {
        "count": {"QuantNum"},
        "colour": {"PercepObj"},
        "route": {"DecPlan"},
        "sum": {"Other"},
    }
    assert all(0.5 < entry["confidence"] < 1 for entry in ledger.values())
    assert "The pool has no item of AffdFunc, DynScene, PhysCaus" in labelled.card
    assert any("no item belongs to" in note for note in labelled.result.warnings)


def test_a_definition_draws_on_the_catalogue_and_examples_teach_the_rest(labelled):
    given = {
        "Tally": "How many things there are",
        "T7": {"definition": "The seventh task", "examples": ["Translate into German: good day"]},
        "Chess": "Openings and endgames in chess",
    }
    ledger = labelled.label(rows_of_kinds("count", "french", "why"), given=given)
    assert by_kind(ledger) == {"count": {"Tally"}, "french": {"T7"}, "why": {"Other"}}
    assert [d["capabilities"] for d in stored(labelled)["dimensions"]] == [["Counting"], [], []]


def test_a_users_catalogue_extends_or_replaces_the_standard_one(labelled):
    examples = [f"Translate into Spanish: {thing} are cheap." for thing in THINGS]
    entry = {"definition": "Put a text into another language.", "examples": examples}
    labelled.write("own.yaml", json.dumps({"capabilities": {"Translation": entry}}))
    sources = rows_of_kinds("count"), rows_of_kinds("french")
    both = by_kind(labelled.label(*sources, catalogue=["standard", "own.yaml"]))
    assert both == {"count": {"Counting"}, "french": {"Translation"}}
    alone = by_kind(labelled.label(*sources, catalogue="own.yaml"))
    assert alone == {"count": {"\u201cHow many\u201d questions"}, "french": {"Translation"}}
    labelled.write("own.yaml", json.dumps({"capabilities": {"Languages": entry}}))
    assert by_kind(labelled.label(*sources, catalogue="own.yaml"))["french"] == {"Languages"}


def test_relabels_teach_the_voters_and_do_not_count_as_their_success(labelled):
    truth = {"count": "QuantNum", "route": "SpatGeo"}
    rows = [row | {"truth": truth[row["id"].split()[0]]} for row in rows_of_kinds(*truth)]
    before = labelled.label(rows, given="a2eval", labels="truth")
    assert by_kind(before)["route"] == {"DecPlan"}
    for thing in THINGS[:4]:
        relabel(labelled, before[f"route {thing}"], "SpatGeo")
    after = labelled.label(rows, given="a2eval", labels="truth")
    assert by_kind(after) == {"count": {"QuantNum"}, "route": {"SpatGeo"}}
    own = after[f"route {THINGS[0]}"]
    assert (own["confidence"], set(own["votes"])) == (1, {"DecPlan"})
    figures = labelled.result.agreement["labels"]
    assert (figures["accuracy"], figures["precision"]["SpatGeo"]["checked"]) == (0.8333, 8)
    assert "| 100% (68% to 100%; 8 of 8) |" in labelled.card


def test_an_extended_release_keeps_its_dimensions_and_labels_new_items_by_them(labelled):
    first = labelled.label(rows_of_kinds("count", "why", "french", things=THINGS[:8]))
    earlier = stored(labelled)["dimensions"]
    shutil.copytree(labelled.result.release, labelled.folder / "first")
    rows = rows_of_kinds("count", "why", "french", "sum")
    second = labelled.label(rows, settings={"extends": "first"})
    assert stored(labelled)["dimensions"] == earlier
    assert by_kind(second) == by_kind(first) | {"sum": {"Other"}}
    assert all(second[name]["confidence"] == entry["confidence"] for name, entry in first.items())


def test_sources_with_their_own_vectors_need_no_encoder_to_get_capabilities(labelled):
    pairs = zip(rows_of_kinds("count", "why"), embedded_rows(24), strict=True)
    rows = [row | {"embedding": own["embedding"]} for row, own in pairs]
    ledger = labelled.label(rows, settings={"embed": {"text": "no/such-model"}})
    assert by_kind(ledger) == {"count": {"Counting"}, "why": {"Causal explanation"}}


def test_generated_items_keep_their_levels_beside_other_sources(labelled):
    settings = {"pipeline": "tabletop", "tabletop": {"per_level": 2}, "embed": {"image": None}}
    labelled.label(rows_of_kinds("count"), settings=settings)
    sizes = {name.casefold(): own["pool"] for name, own in labelled.result.dimensions.items()}
    levels = dict.fromkeys(("perception", "reasoning", "planning", "execution"), 2)
    assert sizes == {"counting": 12} | levels
