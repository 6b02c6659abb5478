import json

import pytest
from support.audit import as_items

from benchloom.schemas.item import Medium
from benchloom.stages.sources.shuffle import shuffle_options


def orders(choices, question="Which?", pictured=False, answer="B"):
    """The places that each option takes over many seeds."""
    places = [set() for _ in choices]
    for seed in range(40):
        (item,) = as_items([{"question": question, "choices": choices, "answer": answer}])
        item.answers = ["A"] * bool(answer)
        item.media = [Medium("image", "a.png", "a.png")] * pictured
        shuffle_options([item], seed)
        order = json.loads(item.meta).get("option_order", "ABCDEF"[: len(choices)])
        assert item.choices == [choices["ABCDEF".index(letter)] for letter in order]
        if answer:
            assert item.answer_text == choices[1]
            assert item.choices["ABCDEF".index(item.answers[0])] == choices[0]
        for place, option in enumerate(item.choices):
            places[choices.index(option)].add(place)
    return ["".join(map(str, sorted(own))) for own in places]


@pytest.mark.parametrize(
    ("choices", "places"),
    [
        (["cat", "dog", "A hen"], ["012"] * 3),
        (["1", "2", "3"], ["012"] * 3),
        (["above", "below", "left"], ["012"] * 3),
        (["cat", "dog", "None of the above"], ["01", "01", "2"]),
        (["cat", "dog", "All of these", "hen", "elk"], ["01", "01", "2", "34", "34"]),
        (["cat", "dog", "hen", "elk", "Both A and B"], ["0", "1", "23", "23", "4"]),
        (["cat", "dog", "hen", "elk", "(a) and (c) only"], ["0", "13", "2", "13", "4"]),
        (["cat", "dog", "hen", "elk", "both 1 and 2"], ["0", "1", "23", "23", "4"]),
        (["cat", "dog", "hen", "Larger than option C"], ["01", "01", "2", "3"]),
        (["cat", "dog", "hen", "elk", "A and B would do"], ["0", "1", "23", "23", "4"]),
        (["cat", "dog", "hen", "The first two"], list("0123")),
    ],
)
def test_what_an_option_refers_to_stays_in_place(choices, places):
    assert orders(choices) == places


@pytest.mark.parametrize(
    "choices",
    [
        ["A", "B", "C"],
        ["(a)", "(b)", "(c)"],
        ["Point A", "Point B", "Cannot tell"],
        ["A is closer", "B is closer", "Equal"],
        ["Picture 1", "Picture 2", "Picture 3"],
        ["<image 2>", "<image 3>", "<image 4>"],
        ["the second image", "the third image", "neither"],
    ],
)
def test_options_that_label_parts_of_the_picture_stay_put(choices):
    assert orders(choices, pictured=True) == list("012")


def test_options_stay_if_the_question_lists_them_or_the_key_is_hidden():
    assert orders(["cat", "dog"], "Which?\nA. cat\nB. dog") == list("01")
    assert orders(["cat", "dog"], "Which? (A) cat (B) dog") == list("01")
    assert orders(["cat", "dog"], answer=None) == list("01")


def test_the_new_order_says_nothing_of_the_old():
    rows = [{"choices": list(order), "answer": "A"} for order in ("wxyz", "zyxw", "ywzx")]
    shuffle_options(items := as_items(rows), 0)
    assert len({tuple(item.choices) for item in items}) == 1
