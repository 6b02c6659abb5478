"""How actions, plans and reasons are read, and how a replay is judged."""

import json
from functools import cache
from itertools import cycle, islice

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.play import desk, game, planned, winning

from benchloom.evaluator.outcomes import SavedReply
from benchloom.evaluator.simulated.episodes import episode_outcome
from benchloom.evaluator.simulated.plans import edit_score, plan_outcome, plan_reply
from benchloom.evaluator.simulated.reasons import read_reasoned
from benchloom.evaluator.simulated.written_plans import read_action_text
from benchloom.worlds.actions import STOP, Action
from benchloom.worlds.episode import Episode, replay

STOPS = STOP.text


@pytest.mark.parametrize(
    ("reply", "read"),
    [
        ("('move', 2)", "('move', 2)"),
        ('Action: ("move", 2).', '("move", 2)'),
        ("```python\n(move, 2)\n```", "('move', 2)"),
        ("(stop, stop)", STOPS),
        ("(stop, 'stop')", STOPS),
        ("<|begin_of_box|>('move', [1,\n 2])<|end_of_box|>", "('move', [1, 2])"),
        (
            "Not ('move', 1) but ('move', ((0, 0), (1, 1))) (I hope, anyway)",
            "('move', ((0, 0), (1, 1)))",
        ),
        ("('move', ('left', 1))", "('move', ('left', 1))"),
        ("<think>('move', 1)</think><answer>('move', 3)</answer> or ('move', 0)", "('move', 3)"),
        ("<think>so <answer>('move', 3)</answer>", "('move', 3)"),
        ("<think><answer>('move', 1)</answer></think>no idea", "no idea"),
        ("<think>('move', 1)", ""),
        ("('move', 1) then ('move', 2", "('move', 1)"),
        ("Action: ['move', 2]", "['move', 2]"),
        ("('fly', 1)", "('fly', 1)"),
    ],
)
def test_an_action_is_the_last_balanced_pair(reply, read):
    assert read_action_text(reply, ("move", "stop")) == read


@pytest.mark.parametrize(
    ("reply", "read"),
    [
        ("Answer: B\nReason: 3", ("B", 3)),
        ("**Reason:** 3. It stays only on a gentle slope.\n**Answer:** B", ("B", 3)),
        ("Answer: B, Reason: (3)", ("B", 3)),
        ("Reason: 3, Answer: B", ("B", 3)),
        ('{"answer": "B", "reason": 3}', ("B", 3)),
        ("B3", ("B", 3)),
        ("It is steep.\nAnswer: (B) 3", ("B", 3)),
        ("The answer is B, by reason 3.", ("B", 3)),
        ("Reason 1 fails. Reason 2 fails.\nAnswer: B\nReason: 4", ("B", 4)),
        ("It slides.", ("B", None)),
        ("Answer: B\nReason: 2 or 3", ("B", None)),
        ("Answer: B\nReason: 0.6 is below the slope", ("B", None)),
        ("Answer: B. Reason 3 is wrong.", ("B", None)),
        ("Answer: B\nReason 1: friction\nReason 2: weight", ("B", None)),
        ("Reason: 3", (None, 3)),
    ],
)
def test_a_choice_and_its_reason_are_read_apart(reply, read):
    assert read_reasoned(reply, ["It stays.", "It slides."]) == read


def names():
    scene = planned().start
    return scene.task.things[0], scene.task.containers[0]


def steps():
    thing, box = names()
    return [("move", thing), ("grasp", thing), ("move", box), ("place", box)]


def filled(form):
    thing, box = names()
    return form.replace("THING", thing.upper()).replace("thing", thing).replace("bin", box)


@pytest.mark.parametrize(
    "form",
    [
        '```json\n{"Actions": [{"Target": "the THING", "action": "Move"}, {"action": "pick_up", '
        '"object": "thing"}, {"action": "go to", "target": "bin"}, {"action": "put", "object": '
        '"thing", "destination": "bin"}]}\n```',
        "{'plan': [('move', 'thing'), ('grasp', 'thing'), ('move', 'bin'), ('place', 'bin'),],}",
        '{"actions": []} No: {"actions": ["move(thing)", "grasp thing", "move(bin)", "place(bin)"]',
        '{"action": "move", "target": "thing"}\n{"action": "grasp", "target": "thing"}\n'
        '{"action": "move", "target": "bin"}\n{"action": "place", "target": "bin"}',
        "('move', 'thing')\n('grasp', 'thing')\n('move', 'bin')\n('place', 'bin')",
        "Plan: move(thing), grasp(thing), then move(bin) -> place(thing, bin)\nOpen to ideas.",
        "I see [a desk]:\n1. The thing is near.\n2. So is the bin.\n\n"
        "Plan:\n1. Move to the thing.\n"
        "That gets us there.\n2. **Pick up** the thing from the desk - gently\n   - it is small\n"
        "3. Move the gripper over the bin\n4. Place the thing in the bin.\n\n"
        "Note that open(bin) is not needed.",
        "1. Fetch it:\n  - move(thing)\n  - grasp(thing)\n"
        "2. Stow it:\n  - move(bin)\n  - place(bin)",
        "Move to the thing, grasp the thing, move to the bin and place it in the bin.",
        "- move: thing\n- grasp: thing\n- move: bin\n- place: bin",
    ],
)
def test_a_plan_is_read_in_any_usual_form(form):
    assert planned().plan_in(filled(form)) == steps()


@pytest.mark.parametrize(
    "form",
    [
        "",
        "I would put the thing into the bin, if I could see it.",
        '{"actions": [{"action": "move", "target": "thing"}, {"action": "grasp", "target": ',
        '{"actions": [{"action": "move", "target": "thing"} {"action": "grasp"}]}',
        '{"actions": [{"action": "move", "target": "thing"}, 7]}',
        "{'action': ['move', 'zone A', 'zone B'], 'target': ['zone A', 'zone B']}}",
        "1. The desk is brown.\n2. The thing is on it.",
        json.dumps(["move thing"] * 1001),
        "[" * 50_000 + "]" * 50_000,
    ],
    ids=lambda form: form[:40],
)
def test_what_is_no_whole_plan_is_a_format_error(form):
    outcome = plan_outcome(planned(), filled(form))
    assert (outcome.status, outcome.score, outcome.result.cause) == ("unparsed", 0, "format_error")


def test_a_step_that_is_not_understood_keeps_its_place():
    form = "1. move(thing)\n2. Finish by waving\n3. grasp(pink cone)\n4. grasp(thing)\n5. Done."
    first, second = steps()[:2]
    assert planned().plan_in(filled(form)) == [first, None, None, second, STOP]


@given(st.text("()[]{}'\",: \n1.-<>/movegraspanswerthink", max_size=60))
def test_no_reply_breaks_a_reader(reply):
    assert 0 <= plan_outcome(planned(), reply).score <= 1
    assert read_reasoned(reply, ["a", "b"])[0] in (None, "A", "B")
    for own in (game("maze_2d"), desk()):
        episode = Episode(own.world, own.start)
        assert own.step(episode, reply).outcome == "done" or episode.state == own.start


def levenshtein(first, second):
    @cache
    def between(a, b):
        if not a or not b:
            return a + b
        kept = between(a - 1, b - 1) + (first[a - 1] != second[b - 1])
        return min(kept, between(a - 1, b) + 1, between(a, b - 1) + 1)

    return between(len(first), len(second))


@given(
    st.lists(st.sampled_from([*"abcd", None]), max_size=9),
    st.lists(st.lists(st.sampled_from("abc"), min_size=5, max_size=5), min_size=1, max_size=4),
)
def test_the_edit_score_is_the_best_over_the_shortest_plans(plan, shortest):
    best = max(1 - levenshtein(plan, other) / max(len(plan), 5) for other in shortest)
    assert edit_score(plan, shortest) == pytest.approx(best)


def test_plans_get_an_edit_score_and_are_replayed():
    own = next(
        g for g in (planned(s, "medium") for s in range(9)) if g.world.shortest_plans(g.start)[1:]
    )
    first, *_, last = own.world.shortest_plans(own.start)
    size = len(first)

    def judged(actions):
        outcome = plan_outcome(own, plan_reply(actions))
        return pytest.approx(outcome.score), outcome.result.cause

    assert first != last
    assert judged(first) == judged(last) == (1, None)
    assert judged([first[0], *first]) == (size / (size + 1), None)
    assert judged(first[:-1]) == (1 - 1 / size, "goal_missed")
    assert judged(first[1:]) == (1 - 1 / size, "illegal_step")
    assert judged([Action("wave", "hand"), *first]) == (size / (size + 1), "unknown_step")
    assert judged([]) == (0, "goal_missed")
    assert plan_outcome(own, "\n".join([*winning(own), first[0].text])).score == 1


def result(own, texts):
    return episode_outcome(own, SavedReply("\n".join(texts))).result


def test_the_tabletop_passes_only_on_goal_few_invalid_steps_and_the_cap():
    own = next(g for g in map(desk, range(20)) if g.fewest == 4)
    *plan, stop = winning(own)
    idle, limit = plan[0], 2 * 4 + 4

    def judged(texts):
        found = result(own, texts)
        return found.cause, found.at_goal, found.step_ratio

    assert judged([*plan, "done"]) == (None, True, 1)
    assert judged([*["?"] * 2, idle, *plan, stop]) == (None, True, 7 / 4)
    assert judged([*["?"] * 3, *[idle] * 3, *plan, stop]) == ("too_many_invalid", True, 10 / 4)
    assert judged([*[idle] * (limit - 4), *plan]) == (None, True, 3)
    assert judged([*[idle] * (limit - 3), *plan, stop]) == ("out_of_steps", False, None)
    assert judged([stop]) == ("stopped_unsolved", False, None)


def test_a_turn_on_the_tabletop_is_read_as_kindly_as_a_plan_but_is_one_action():
    own, (thing, _) = desk(), names()
    for reply, action in [
        (f"I will go on with ('Move To', 'the {thing.upper()}')", ("move", thing)),
        (f'{{"target": "{thing}", "action": "move"}}', ("move", thing)),
        (f"Action: move({thing})", ("move", thing)),
        ("Done.", STOP),
        ("('move', 'pink cone')", ("move", "pink cone")),
        (f"1. move({thing})\n2. grasp({thing})", None),
    ]:
        assert own.step(Episode(own.world, own.start), reply).action == action


def test_the_four_failure_modes():
    maze = game("maze_2d")
    *plan, stop = winning(maze)
    moves = [f"('move', {way})" for way in range(4)]
    back = [moves[(moves.index(move) + 2) % 4] for move in plan]
    walls = [m for m in moves if replay(maze.world, maze.start, [m]).steps[0].outcome == "refused"]

    def modes(*texts):
        return set(result(maze, texts).modes)

    assert modes(*plan, stop) == set()
    assert modes(*plan[:-1], stop) == {"early_stop"}
    assert modes(*islice(cycle([plan[0], back[0]]), 19), stop) == {"looping"}
    assert modes(plan[0], back[0], plan[0], back[0], plan[0]) == set()
    assert modes(*[walls[0]] * 3) == modes("eh", "what", "no") == {"looping"}
    assert modes(walls[0], plan[0], back[0], walls[0]) == {"mismanagement"}
    assert modes(*plan, back[-1]) == {"ignored_evidence"}
    assert modes(*plan[:3], *back[:3][::-1]) == {"ignored_evidence"}
    assert modes(*plan[:3], *back[1:3][::-1]) == set()
    # The same move again and again is no loop while it gets nearer.
    assert any(len(set(plan[at : at + 3])) == 1 for at in range(len(plan) - 2))
    assert (result(maze, plan).cause, modes(*plan)) == ("never_stopped", set())
