"""The tabletop's rules, solver, pictures and questions. test_world_contract.py has the rest."""

import re
from collections import Counter, defaultdict
from itertools import product
from math import atan, degrees, radians, tan
from random import Random

import numpy as np
import pytest

from benchloom.core.errors import InputError
from benchloom.worlds.actions import STOP, Action, InvalidActionError
from benchloom.worlds.catalogue import open_world
from benchloom.worlds.episode import clean_win, replay
from benchloom.worlds.starts import draw_start, open_start, saved_start, state_hash
from benchloom.worlds.tabletop import perception, reasoning
from benchloom.worlds.tabletop.picture import covers
from benchloom.worlds.tabletop.questions import dealt
from benchloom.worlds.tabletop.rules import PRIMITIVES, Arrangement, Goal, Slip, Task
from benchloom.worlds.tabletop.scene import Container, Scene, Thing, Zone
from benchloom.worlds.tabletop.solver import Solver

TIERS = {"easy": (4, 6), "medium": (7, 12), "hard": (13, 20)}
WORLD = open_world("tabletop", "medium")


def scene(*things, goals=(), slip=None):
    """Each thing is a name, a size, what it rests on, a place, and perhaps a jitter."""
    return Scene(
        things=[
            Thing(colour=name.split()[0], shape=name.split()[1], size=size, place=place, jitter=by)
            for name, size, _, place, by, *_ in ((*own, (0, 0)) for own in things)
        ],
        containers=[
            Container(colour="blue", build="box", column=0),
            Container(colour="green", build="drawer", column=3),
        ],
        zones=[Zone(letter=letter, column=at) for at, letter in enumerate("ABC")],
        goals=goals,
        now=Arrangement(tuple(own[2] for own in things), ("green drawer",), slip=slip),
        landing=(4, 0),
    )


THINGS = (
    ("red block", "large", "desk", (5, 0)),
    ("yellow ball", "small", "red block", (0, 0)),
    ("purple block", "small", "blue box", (0, 1)),
    ("green cup", "large", "zone A", (0, 0)),
    ("orange cylinder", "small", "zone A", (0, 1)),
    ("blue ball", "small", "zone A", (0, 2)),
)
CUP_IN_BOX = Goal("in", "green cup", "blue box")
DESK = scene(*THINGS, goals=[CUP_IN_BOX, Goal("closed", "blue box")])
TAKE_BALL = "move yellow ball; grasp yellow ball"
CUP_TO_BOX = "move green cup; grasp green cup; move blue box; place blue box"


def actions(text):
    return [Action(*step.split(" ", 1)) for step in text.split("; ")]


def play(text, start=DESK):
    return replay(WORLD, start, [action.text for action in actions(text)])


@pytest.mark.parametrize(
    ("steps", "feedback"),
    [
        ("move pink ball", "Nothing of that name"),
        ("move desk", "Nothing of that name"),
        ("move blue box; close blue box; move purple block", "Nothing of that name"),
        ("move blue box; close blue box; grasp purple block", "Nothing of that name"),
        ("grasp yellow ball", "not over"),
        ("move zone A; grasp green cup", "not over"),
        ("move purple block; close blue box", "not over"),
        ("move red block; grasp red block", "Something is on it"),
        ("move blue box; grasp blue box", "Only an object"),
        ("move blue box; open blue box", "open already"),
        ("move green drawer; close green drawer", "closed already"),
        ("move zone A; open zone A", "Only a container"),
        ("move zone B; place zone B", "holds nothing"),
        (f"{TAKE_BALL}; move yellow ball", "holds that"),
        (f"{TAKE_BALL}; place red block", "not over"),
        (f"{TAKE_BALL}; move green cup; grasp green cup", "not empty"),
        (f"{TAKE_BALL}; move green drawer; open green drawer", "not empty"),
        (f"{TAKE_BALL}; move green drawer; place green drawer", "is closed"),
        (f"{TAKE_BALL}; move zone A; place zone A", "is full"),
        (f"{TAKE_BALL}; move green cup; place green cup", "only a block"),
        (f"{TAKE_BALL}; move purple block; place purple block", "in a container"),
        ("move green cup; grasp green cup; move red block; place red block", "Something is on it"),
    ],
)
def test_an_action_is_refused_for_its_own_reason(steps, feedback):
    *before, last = play(steps).steps
    assert all(step.outcome == "done" for step in before)
    assert last.outcome == "refused"
    assert feedback in last.feedback


@pytest.mark.parametrize(
    "steps",
    [
        "move blue box; grasp purple block",
        f"{TAKE_BALL}; move zone B; place zone B; grasp yellow ball; place zone B",
        f"{TAKE_BALL}; move blue box; place blue box; grasp purple block",
    ],
)
def test_the_gripper_is_over_contents_and_over_what_it_placed(steps):
    assert all(step.outcome == "done" for step in play(steps).steps)


def test_a_goal_needs_every_part_and_an_empty_gripper():
    assert WORLD.goal(DESK) == (
        "At the end, the green cup is in the blue box, the blue box is closed, and the gripper is "
        "empty."
    )
    plan = f"{CUP_TO_BOX}; close blue box"
    assert WORLD.shortest_plans(DESK) == [actions(plan)]
    assert WORLD.limit(DESK) == 14
    ends = (CUP_TO_BOX, plan, f"{plan}; {TAKE_BALL}")
    assert [WORLD.solved(play(steps).state) for steps in ends] == [False, True, False]


@pytest.mark.parametrize(("target", "taken", "fewest"), [(None, 2, 6), ("blue box", 4, 8)])
def test_a_slip_happens_once_and_shows_only_in_the_picture(target, taken, fewest):
    start = scene(*THINGS, goals=[CUP_IN_BOX], slip=Slip("green cup", target))
    calm = scene(*THINGS, goals=[CUP_IN_BOX])
    steps = "; ".join(CUP_TO_BOX.split("; ")[:taken])
    slipped, steady = play(steps, start), play(steps, calm)
    assert [step.feedback for step in slipped.steps] == [step.feedback for step in steady.steps]
    assert WORLD.instruction(start, False) == WORLD.instruction(calm, False)
    assert WORLD.render(start) == WORLD.render(calm)
    assert WORLD.render(slipped.state) != WORLD.render(steady.state)
    assert (slipped.state.supports["green cup"], slipped.state.things[3].place) == ("desk", (4, 0))
    assert WORLD.fewest(start) == fewest
    assert clean_win(WORLD, start, actions(f"{steps}; {CUP_TO_BOX}"))


@pytest.mark.parametrize("tier", TIERS)
def test_both_tracks_share_a_scene_of_the_tier_and_a_drop_costs_steps(tier):
    clean, disturbed = (open_world("tabletop", tier, {"disturbed": d}) for d in (False, True))
    for seed in range(10):
        calm, start = draw_start(clean, seed), draw_start(disturbed, seed)
        assert state_hash("tabletop", clean, calm) == state_hash("tabletop", disturbed, start)
        assert TIERS[tier][0] <= clean.fewest(calm) <= TIERS[tier][1]
        assert 0 < disturbed.fewest(start) - clean.fewest(calm) <= 4
        assert clean_win(disturbed, start, disturbed.plan(start, "shortest", Random(0)))
        assert all(covers(calm)[thing.name][thing.name] >= 0.55 for thing in calm.things)
        plans = clean.shortest_plans(calm)
        assert len(set(map(tuple, plans))) == len(plans) <= 1000
        assert clean_win(clean, calm, plans[-1])
        assert not clean_win(disturbed, start, plans[0])


def test_scenes_with_too_many_plans_are_not_drawn():
    world = open_world("tabletop", "medium", {"max_plans": 1})
    assert {len(world.shortest_plans(draw_start(world, seed))) for seed in range(8)} == {1}


def breadth_first(task, start):
    """For every reachable state, the length and number of its shortest plans, by single actions."""
    before, queue, seen = defaultdict(list), [start], {start}
    tried = [Action(*pair) for pair in product(PRIMITIVES, task.names)]
    for now, action in ((now, action) for now in queue for action in tried):
        try:
            after = task.step(now, action)
        except InvalidActionError:
            continue
        before[after].append(now)
        if after not in seen:
            seen.add(after)
            queue.append(after)
    queue = [now for now in queue if task.solved(now)]
    lengths, counts = dict.fromkeys(queue, 0), Counter(queue)
    for after in queue:
        for now in before[after]:
            if now not in lengths:
                lengths[now] = lengths[after] + 1
                queue.append(now)
            counts[now] += counts[after] * (lengths[now] == lengths[after] + 1)
    assert lengths.keys() == seen
    return lengths, counts


@pytest.mark.parametrize(
    ("things", "blocks", "goals", "slip"),
    [
        ("abc", "ab", [("on", "a", "b"), ("in", "c", "box"), ("closed", "box")], ("c", "box")),
        ("abc", "ab", [("on", "a", "b"), ("at", "b", "Y"), ("open", "box")], ("a", "b")),
        ("abc", "abc", [("on", "a", "b"), ("on", "b", "c"), ("closed", "box")], ("b",)),
        # Four objects can fill a zone or the box.
        ("abcd", "", [("in", "a", "box"), ("at", "b", "Y")], None),
    ],
)
def test_the_solver_agrees_with_breadth_first_search(things, blocks, goals, slip):
    task = Task((*things,), (*blocks,), ("box",), ("Y", "Z"), tuple(Goal(*own) for own in goals))
    rests = ("desk", "box", "Z", "box")[: len(things)]
    lengths, counts = breadth_first(task, Arrangement(rests, (), slip=slip and Slip(*slip)))
    solver = Solver(task)
    assert len(lengths) > 1000
    for now, length in lengths.items():
        assert solver.bound(now) <= length == solver.fewest(now), now
        assert solver.count(now) == counts[now], now
    most = max(counts, key=counts.get)
    assert len(set(solver.plans(most))) == counts[most]


@pytest.mark.parametrize(
    ("name", "target", "read"),
    [
        ("MOVE", " The  Red_Block.", ("move", "red block")),
        ("pick_up", "a small yellow sphere", ("grasp", "yellow ball")),
        ("moveTo", "GreenCup", ("move", "green cup")),
        ("put", "Zone-a", ("place", "zone A")),
        ("place", "A", ("place", "zone A")),
        ("place", "the A zone", ("place", "zone A")),
        ("shut", "box_blue", ("close", "blue box")),
        ("Done", "", STOP),
        ("stop", "stop", STOP),
        ("grasp", "block", ("grasp", "block")),
        ("grasp", "red ball", ("grasp", "red ball")),
        ("throw", "red block", ("throw", "red block")),
        ("", "", ("", "")),
    ],
)
def test_a_step_is_read_forgivingly_and_never_guessed(name, target, read):
    assert WORLD.read_step(DESK, name, target) == read


@pytest.mark.parametrize(
    ("changes", "fault"),
    [
        (
            {"goals": [["on", "red block", "purple block"], ["on", "purple block", "red block"]]},
            "met",
        ),
        ({"goals": [["on", "blue ball", "green cup"]]}, "met"),
        ({"goals": [["open", "blue box"], ["closed", "blue box"]]}, "met"),
        ({"goals": [["at", own[0], "zone B"] for own in THINGS[:4]]}, "met"),
        ({"now": [["desk"], []]}, "one thing that it rests on"),
        ({"now": [["red block", *["desk"] * 5], []]}, "cannot rest"),
        ({"now": [["hand", *["desk"] * 5], [], ["red block"]]}, "over its load"),
        ({"now": [["desk"] * 6, [], [], ["red block"]]}, "a slip needs"),
    ],
)
def test_a_saved_state_that_cannot_be_played_is_refused(changes, fault):
    saved = saved_start("tabletop", "medium", WORLD, DESK)
    assert open_start(saved)[1] == DESK
    with pytest.raises(InputError, match=fault):
        open_start(saved.model_copy(update={"state": saved.state | changes}))


def test_every_action_shows_and_what_is_shut_in_does_not():
    episode = play(f"{CUP_TO_BOX}; close blue box; move green drawer; open green drawer")
    frames = [WORLD.render(state) for state in (DESK, *(step.state for step in episode.steps))]
    assert len({frame.tobytes() for frame in frames}) == len(frames)
    assert frames[0].size == (640, 480)

    def purple(frame):
        red, green, blue = np.asarray(frame, int).transpose(2, 0, 1)
        return ((red > green + 50) & (blue > red + 20)).sum()

    assert purple(frames[0]) > 300
    assert purple(frames[-1]) == 0


def answers(state, kind):
    asked = (perception.ask(WORLD, state, kind, turn, Random(turn)) for turn in range(24))
    return {(own.text, own.choices[own.answer]) for own in asked if own}


def test_perception_answers_on_a_known_scene():
    state = scene(
        ("red cylinder", "large", "desk", (4, 0), (7, 7)),
        ("green ball", "small", "desk", (4, 1), (7, -7)),
        ("blue cup", "small", "zone B", (1, 2)),
    )
    assert 0.3 < covers(state)["green ball"]["green ball"] < 0.88
    assert {answer for _, answer in answers(state, "occlusion")} == {"green"}
    assert answers(state, "place") == {("In which zone is the blue cup?", "zone B")}
    assert answers(state, "size") == {
        ("Which of these objects is the largest?", "the red cylinder")
    }
    colours = {(text.split()[4].strip("?"), answer) for text, answer in answers(state, "colour")}
    assert colours == {("cylinder", "red"), ("ball", "green"), ("cup", "blue")}
    shapes = {(text.split()[5], answer) for text, answer in answers(state, "shape")}
    assert shapes == {("red", "a cylinder"), ("green", "a ball"), ("blue", "a cup")}
    relations = {(text.split()[6], answer) for text, answer in answers(state, "relation")}
    assert relations == {
        ("blue", "to the left and behind"),
        ("red", "to the right and in front"),
        ("green", "to the right and in front"),
    }


def test_nothing_is_asked_that_the_picture_does_not_settle():
    # One row, size and shape, with nothing hidden: only their colours tell them apart.
    names = ("red ball", "green ball", "blue ball")
    state = scene(*((name, "small", "desk", (3 + at, 0)) for at, name in enumerate(names)))
    assert {kind for kind in perception.KINDS if answers(state, kind)} == {"shape"}
    buried = scene(
        ("red block", "large", "desk", (4, 0), (7, 7)),
        ("yellow block", "large", "red block", (0, 0)),
        ("green ball", "small", "desk", (4, 1), (-7, -7)),
    )
    assert covers(buried)["green ball"]["green ball"] < 0.3
    assert not any("green" in str(answers(buried, kind)) for kind in perception.KINDS)


def test_turns_deal_each_value_evenly_and_cycles_do_not_run_in_step():
    pairs = [(dealt(range(4), turn, "one"), dealt(range(4), turn, "two")) for turn in range(400)]
    assert set(Counter(one for one, _ in pairs).values()) == {100}
    assert len(Counter(pairs)) == 16
    assert max(Counter(pairs).values()) < 40


def drawn(monkeypatch, kind, painter):
    """Each question's right conclusion and reason, and what its picture was drawn from."""
    monkeypatch.setattr(reasoning, painter, lambda setup: setup)
    asked = [reasoning.ask(kind, t, turn, Random(turn)) for t in TIERS for turn in range(48)]
    assert len(set(Counter(own.answer for own in asked).values())) == 1
    assert Counter(own.reason for own in asked) == dict.fromkeys((1, 2, 3, 4), 36)
    for own in asked:
        reasons = dict(re.findall(r"^(\d)\. (.*)", own.text, re.MULTILINE))
        assert len(set(reasons.values())) == 4
        yield own.choices[own.answer], reasons[str(own.reason)], own.picture


def test_a_block_slides_when_the_tangent_clearly_exceeds_the_friction(monkeypatch):
    for conclusion, reason, ramp in drawn(monkeypatch, "ramp", "ramp_picture"):
        shown = tan(radians(round(degrees(atan(ramp.slope)))))
        shown = round(ramp.slope * ramp.run) / ramp.run if ramp.run else shown
        assert ("slides" in conclusion) == (shown > ramp.friction)
        assert abs(degrees(atan(shown) - atan(ramp.friction))) > 5
        assert f" {shown:.2f} " in reason


def test_water_follows_the_drawn_tilts(monkeypatch):
    for conclusion, reason, cascade in drawn(monkeypatch, "water", "cascade_picture"):
        route = []
        for row in cascade.tilts:
            route.append("right" if row[route.count("right")] > 0 else "left")
        assert conclusion == f"the {cascade.cups[route.count('right')]} cup"
        assert re.findall("left|right", reason) == route


def test_an_object_stays_in_its_box(monkeypatch):
    monkeypatch.setattr(reasoning, "boxes_picture", lambda setup: setup)
    places = ("far left", "second from the left", "second from the right", "far right")
    for turn, tier in enumerate([*TIERS] * 16):
        own = reasoning.ask("permanence", tier, turn, Random(turn))
        before, after = own.picture
        (hue,) = (h for h in before if any(f"the {t.name}?" in own.text for t in before[h]))
        assert own.choices[own.answer].endswith(places[after.index(hue)])
        assert f"\n{own.reason}. It was in the {hue} box" in own.text


@pytest.mark.parametrize("kind", reasoning.KINDS)
def test_reasoning_pictures_differ(kind):
    asked = [reasoning.ask(kind, tier, turn, Random(turn)) for tier in TIERS for turn in range(4)]
    assert len({own.picture.tobytes() for own in asked}) == 12
