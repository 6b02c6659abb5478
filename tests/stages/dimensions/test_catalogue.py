import pytest

from benchloom.core.errors import InputError
from benchloom.schemas.ready_dimensions import READY_DIMENSIONS
from benchloom.stages.dimensions.catalogue import load_catalogue


def test_the_standard_catalogue_rolls_up_to_a2evals_eight():
    catalogue = load_catalogue([None])
    parts = [name for own in READY_DIMENSIONS["a2eval"] for name in catalogue.named(own)]
    assert len(parts) == len(set(parts)) == 23
    assert all(len(catalogue.named(name)) > 1 for name in READY_DIMENSIONS["a2eval"])
    assert all(len(own) >= 14 for own in catalogue.examples.values())
    assert not [
        text for text in catalogue.texts for name in catalogue.fillers if f"<{name}>" in text
    ]


def test_a_later_file_adds_to_an_entry_in_any_spelling(project):
    text = "capabilities: {COUNTING: {examples: Tally the <part> in <b>.}}\nfillers: {part: bolts}"
    catalogue = load_catalogue([None, project.write("own.yaml", text)])
    standard = load_catalogue([None])
    assert catalogue.capabilities.keys() == standard.capabilities.keys()
    assert catalogue.examples["Counting"] == [
        *standard.examples["Counting"],
        ["Tally the bolts in <b>."],
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("- a list", "not a catalogue"),
        ("Chess: {definition: d}", "unknown key 'Chess'"),
        ("capabilities: {Chess: {examples: [e4]}}", "'Chess' has no `definition`"),
        ("capabilities: {Chess: {definition: d}}", "'Chess' has no `examples`"),
        ("capabilities: {other: {definition: d, examples: e}}", "where doubtful items go"),
        ("capabilities: {A: {definition: d, examples: e, group: Planing}}", "'Planning'"),
        ("capabilities: {A: {definition: d, examples: [Say: yes]}}", "A.examples.0"),
        (f"capabilities: {{A: {{definition: d, examples: {list(range(5000))}}}}}", "the limit"),
    ],
    ids=range(8),
)
def test_a_faulty_file_is_named_with_its_fault(project, text, message):
    with pytest.raises(InputError, match=rf"own\.yaml.*{message}"):
        load_catalogue([None, project.write("own.yaml", text)])


def test_a_missing_file_stops_the_build_before_any_source_is_read(project):
    with pytest.raises(InputError, match=r"`dimensions.catalogue`: .*nowhere.yaml is not a file"):
        project.build("absent.jsonl", dimensions={"catalogue": "nowhere.yaml"})
