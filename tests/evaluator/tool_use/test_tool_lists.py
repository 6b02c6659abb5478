# ruff: noqa: E501
import time

import pytest

from benchloom.evaluator.tool_use.tool_lists import read_tools

PLAN = ["tape measure", "hand saw", "sanding block"]
AWKWARD = ["mortar and pestle", "pliers, needle nose", "no. 2 pencil", "plumber\u2019s key (long)"]
KNOWN = {*PLAN, *AWKWARD, "hacksaw", "ruler", "3-in-1 oil", "first aid kit"}


@pytest.mark.parametrize(
    "reply",
    [
        "Tape Measure, Hand Saw, Sanding Block.",
        "tape measure; hand saw; sanding block",
        "1. Tape Measure\n2. Hand Saw\n3. Sanding Block",
        "1) Tape Measure 2) Hand Saw 3) Sanding Block",
        "Tape Measure\nHand Saw\nSanding Block",
        "Tape Measure,\nHand Saw, Sanding Block",
        "Sure! Here is the order:\n\n* **Tape Measure**\n* **Hand Saw**\n* **Sanding Block**\n\nGood luck!",
        "1. **Tape Measure** \u2013 to mark it, twice\n2. **Hand Saw**: not the hacksaw\n3. Sanding Block (for a smooth, even edge)",
        "Step 1: Measure: tape measure\nStep 2: Cut the board with the hand saw.\nStep 3: Use a sanding block to finish.",
        "1. Tape Measure\n   - Mark the length.\n2. Hand Saw\n- Cut, slowly.\n3. Sanding Block",
        "### 1. Tape Measure\nIt gives the length.\n### 2. Hand Saw\nIt cuts.\n### 3. Sanding Block\nIt smooths.",
        "On show:\n- Hacksaw\n- Ruler\n\nPlan:\n1. Tape Measure\n2. Hand Saw\n3. Sanding Block\n\nNot needed:\n- Hacksaw",
        "- Tape Measure\n- Hand Saw\n- Hacksaw: not needed\n- Sanding Block",
        "1. The board is too long.\n2. The ruler is short.\n\nTape Measure, Hand Saw, Sanding Block",
        "Tape Measure -> Hand Saw \u2192 Sanding Block",
        "First, use the tape measure, then the hand saw to cut and trim it, and finally a sanding block.",
        "To do this job, you will need a tape measure, a hand saw and a sanding block. That is all.",
        "First use the tape measure. Then use the hand saw. Do not use the hacksaw. Finally, the sanding block.",
        "Tools needed: tape measure, hand saw, sanding block, not the ruler",
        "<think>hacksaw, ruler?</think>Tape Measure, Hand Saw, Sanding Block",
        "I see a hacksaw, a ruler.\n**Answer:** Tape Measure, Hand Saw, Sanding Block\n\nThe ruler, sadly, is short.",
        "Answer: Hacksaw\nNo, wait.\nFinal answer:\n1. Tape Measure\n2. Hand Saw\n3. Sanding Block",
        "Answer: Tape Measure, Hand Saw, Sanding Block\nHacksaw, Ruler are for metal",
        "<answer>Tape Measure, Hand Saw, Sanding Block</answer>",
        '```json\n{"why": "ruler, short", "tools": ["Tape Measure", "Hand Saw", "Sanding Block"]}\n```',
        "['Tape Measure', 'Hand Saw', 'Sanding Block']",
        "| Step | Tool | Why |\n|---|---|---|\n| 1 | Tape Measure | marks |\n| 2 | Hand Saw | cuts, fast |\n| 3 | Sanding Block | smooths |",
    ],
)
def test_a_plan_is_read_however_it_is_dressed(reply):
    assert read_tools(reply, KNOWN) == PLAN


@pytest.mark.parametrize(
    ("reply", "names"),
    [
        ("Hand Saw, blowtorch, hand saw", ["hand saw", "blowtorch", "hand saw"]),
        ("Use the hand saw. Then use a blowtorch to heat it.", ["hand saw", "blowtorch"]),
        ("hand saw or hacksaw, ruler", ["hand saw or hacksaw", "ruler"]),
        ("Hand Saw and blowtorch", ["hand saw", "blowtorch"]),
        ("ruler, nut and bolt gauge", ["ruler", "nut and bolt gauge"]),
        ("awl, multi-use knife, hacksaw", ["awl", "multi-use knife", "hacksaw"]),
        ("The tools in the picture are an awl, a ruler.", ["awl", "ruler"]),
        ("Hand Saw, Ruler\nAnswer: none", None),
        ("measuring tape, wood saw", ["measuring tape", "wood saw"]),
        ("You will need a measuring tape, then a wood saw.", ["measuring tape", "wood saw"]),
        ("3-in-1 oil, First Aid Kit", ["3-in-1 oil", "first aid kit"]),
        ("3-in-1 oil\nFirst Aid Kit", ["3-in-1 oil", "first aid kit"]),
        (", ".join(AWKWARD), AWKWARD),
        ("I cannot see a picture.", None),
        ("The hacksaw and the ruler are not needed.", None),
        ("<think>hand saw, ruler", None),
        (" , ,..", None),
    ],
)
def test_wrong_names_and_repeats_stay_and_known_names_stay_whole(reply, names):
    assert read_tools(reply, KNOWN) == names


def test_recognition_joins_lists_under_headings():
    reply = "Cutting:\n- Hacksaw\n- Hand Saw\n\nMeasuring:\n- Ruler"
    assert read_tools(reply, KNOWN, every_list=True) == ["hacksaw", "hand saw", "ruler"]


@pytest.mark.parametrize("piece", ["(", " ", "a ", "- x\n", "answer: ", "1. ", "[", "x to ", "."])
def test_a_degenerate_reply_takes_little_time(piece):
    start = time.process_time()
    read_tools(f"x{piece * 20_000}x", KNOWN)
    assert time.process_time() - start < 2
