import pytest

from benchloom.schemas.item import Item
from benchloom.stages.dimensions.questions import bare_questions

ASKED = ["Where is the cat?", "Why is it wet?", "How tall is it?", "Who is there?"]


def bare(questions, source="s"):
    items = [Item(source, "", id=str(at), question=text) for at, text in enumerate(questions)]
    return list(bare_questions(items).values())


@pytest.mark.parametrize(
    "form",
    [
        "{}",
        "<image 1> These are frames of a video.\n{} Answer with one word.",
        "Question: {}\nA. here\nB. there\nReply with the letter.",
        "{} Choices: A. here. B. there. C. nowhere.",
        "{} (A) here (B) there",
    ],
)
def test_options_and_what_every_item_says_are_taken_off(form):
    assert bare(map(form.format, ASKED)) == ASKED


@pytest.mark.parametrize("task", ["Which move wins?", "Translate into French:"])
def test_a_shared_task_stays_where_only_the_data_varies(task):
    questions = [f"{task} e{at} d{at}" for at in range(5)]
    assert bare(f"{text}\nWrite the answer alone." for text in questions) == questions


def test_a_few_templates_are_not_boilerplate_however_often_they_are_asked():
    assert bare(["Count the dots. Be exact.", "Name the shape."] * 50)[:2] == [
        "Count the dots. Be exact.",
        "Name the shape.",
    ]


def test_a_letter_that_names_a_point_is_no_option():
    question = "A line runs from A. It ends at B. How long is it?"
    assert bare([question]) == [question]


def test_a_long_passage_keeps_its_ends():
    (text,) = bare(["Read this. " + "A. word " * 200_000 + "What is it about?"])
    assert len(text) < 700
    assert text.endswith("What is it about?")
