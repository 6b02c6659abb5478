"""Draw a scene, its goal and its disturbance."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations, pairwise, permutations, product
from random import Random
from typing import Annotated, Self

from pydantic import Field, model_validator

from ...schemas.section import Count
from ..world import Settings
from .picture import LEAST_SHOWN, covers
from .rules import DESK, ROOM, Arrangement, Goal, Slip, Task
from .scene import (
    BUILDS,
    COLUMNS,
    HUES,
    JITTER,
    MOST_THINGS,
    SHAPES,
    SIZES,
    ZONES,
    Container,
    Place,
    Scene,
    Thing,
    Zone,
    can_be_met,
)
from .solver import Solver, solver

_Actions = Annotated[Count, Field(ge=4, le=24)]
_Objects = Annotated[Count, Field(ge=3, le=MOST_THINGS)]
_Containers = Annotated[Count, Field(le=COLUMNS // 2)]
# The chances that an object starts in an open container, and on a block, where it can.
_INSIDE, _STACKED = 0.25, 0.35
# An object must show more at the start, where a whole plan is made from one picture.
_SHOWN_AT_START = 0.55
_TALLEST, _BEHIND_BLOCK = 3, 0.1
# Of these the longest is kept, since a single draw tends to fall short of the length.
_GOAL_DRAWS = 3
# Zones always fit a short plan, and would otherwise be most of its goals.
_GOAL_WEIGHTS = {"in": 2, "on": 4, "at": 1}


class TabletopSettings(Settings):
    # These three give the least and the most. `actions` is of a shortest plan with no disturbance.
    actions: tuple[_Actions, _Actions]
    objects: tuple[_Objects, _Objects] = (3, MOST_THINGS)
    containers: tuple[_Containers, _Containers] = (1, COLUMNS // 2)
    closed_chance: float = Field(default=0.5, ge=0, le=1)
    max_plans: Annotated[Count, Field(le=100_000)] = 1000
    disturbed: bool = False
    # The step limit is `limit_factor` times the fewest actions, plus `limit_slack`...
    limit_factor: Count = 2
    limit_slack: int = Field(default=4, ge=1)
    # ...and no more than this, which the presets never reach.
    max_steps: Count = 100
    # An episode passes only with a smaller share of invalid actions.
    max_invalid_share: float = Field(default=0.3, gt=0, le=1)

    @model_validator(mode="after")
    def _ranges_are_in_order(self) -> Self:
        for name in ("actions", "objects", "containers"):
            least, most = getattr(self, name)
            if least > most:
                raise ValueError(f"{name} gives the least first: [{most}, {least}]")
        return self


def draw_scene(settings: TabletopSettings, rng: Random) -> Scene | None:
    scene = _huddled(_layout(settings, rng), rng)
    if not _legible(scene, _SHOWN_AT_START):
        return None
    least, most = settings.actions
    length = rng.randint(least, most)
    tasks = (_task(scene, length, rng) for _ in range(_GOAL_DRAWS))
    longest = max(tasks, key=lambda task: Solver(task).bound(scene.now))
    # In an order that says nothing of the plan's.
    goals = sorted(longest.goals, key=lambda goal: (not goal.target, goal.subject))
    scene = scene.model_copy(update={"goals": tuple(goals)})
    search, now = solver(scene.task), scene.now
    if search.within(now, least - 1) or not search.within(now, most):
        return None
    return scene if search.count(now) <= settings.max_plans and _stays_legible(scene) else None


def disturb(scene: Scene, rng: Random) -> Scene:
    """With a slip that costs steps and leaves the object in view, if any slip does."""
    task, now = scene.task, scene.now
    search = solver(task)
    unmet = [goal for goal in scene.goals if goal.target and not task.holds(now, goal)]
    slips = [Slip(goal.subject, target) for goal in unmet for target in (None, goal.target)]
    free = _free_places(scene)
    tried = [
        scene.model_copy(update={"now": now._replace(slip=slip), "landing": landing})
        for slip, landing in rng.sample([*product(slips, free)], len(slips) * len(free))
    ]
    costly = (own for own in tried if not search.within(own.now, search.fewest(now)))
    return next(filter(_stays_legible, costly), tried[0])


def _stays_legible(scene: Scene) -> bool:
    """All through the reference plan."""
    for action in next(solver(scene.task).plans(scene.now)):
        slip, scene = scene.now.slip, scene.after(action)
        if (action.name == "place" or slip != scene.now.slip) and not _legible(scene, LEAST_SHOWN):
            return False
    return True


def _legible(scene: Scene, least_shown: float) -> bool:
    supports, blocks = scene.supports, scene.task.blocks
    # An object whose foot a block hides would seem to stand on it.
    clear = [name for name in blocks if name not in scene.now.rests]
    return all(
        shares[name] >= least_shown
        and _height(supports, name) <= _TALLEST
        and all(shares[b] < _BEHIND_BLOCK for b in clear if name not in (b, supports[b]))
        for name, shares in covers(scene).items()
    )


def _height(supports: dict[str, str], name: str) -> int:
    return 1 + _height(supports, supports[name]) if name in supports else 0


def _bare_places(zones: tuple[Zone, ...]) -> list[Place]:
    zoned = {zone.column for zone in zones}
    return [place for place in product(range(COLUMNS), range(ROOM)) if place[0] not in zoned]


def _free_places(scene: Scene) -> list[Place]:
    supports = scene.supports
    taken = {thing.place for thing in scene.things if supports[thing.name] == DESK}
    return [place for place in _bare_places(scene.zones) if place not in taken]


def _containers(count: int, rng: Random) -> tuple[Container, ...]:
    apart = [
        columns
        for columns in combinations(range(COLUMNS - 1), count)
        if all(right - left > 1 for left, right in pairwise(columns))
    ]
    return tuple(
        Container(colour=colour, build=rng.choice(BUILDS), column=column)
        for colour, column in zip(rng.sample(HUES, count), rng.choice(apart), strict=True)
    )


def _layout(settings: TabletopSettings, rng: Random) -> Scene:
    containers = _containers(rng.randint(*settings.containers), rng)
    closed = sorted(own.name for own in containers if rng.random() < settings.closed_chance)
    columns = sorted(rng.sample(range(COLUMNS), len(ZONES)))
    letters = rng.sample(ZONES, len(ZONES))
    zones = tuple(Zone(letter=a, column=at) for a, at in zip(letters, columns, strict=True))

    flat = [(DESK, place) for place in _bare_places(zones)]
    flat += [(zone.name, (zone.column, row)) for zone in zones for row in range(ROOM)]
    # A closed container starts empty: a plan could not allow for what it held.
    inside = [
        (c.name, (0, slot)) for c in containers if c.name not in closed for slot in range(ROOM)
    ]
    tops: list[tuple[str, Place]] = []
    things: list[Thing] = []
    supports = {}
    kinds = rng.sample([*product(HUES, SHAPES)], rng.randint(*settings.objects))
    for colour, shape in sorted(kinds, key=lambda kind: kind[1] != "block"):
        spots = tops if tops and rng.random() < _STACKED else flat
        spots = inside if inside and rng.random() < _INSIDE else spots
        support, place = spots.pop(rng.randrange(len(spots)))
        jitter = rng.randint(-JITTER, JITTER), rng.randint(-JITTER, JITTER)
        # A large object would hide a small block's top, and seem to stand behind it.
        perched = any(own.name == support and own.size == "small" for own in things)
        size = "small" if perched else rng.choice(SIZES)
        thing = Thing(colour=colour, shape=shape, size=size, place=place, jitter=jitter)
        things.append(thing)
        supports[thing.name] = support
        if shape == "block" and spots is not inside and _height(supports, thing.name) < _TALLEST:
            tops.append((thing.name, (0, 0)))
    things.sort(key=lambda thing: thing.name)
    now = Arrangement(tuple(supports[thing.name] for thing in things), tuple(closed))
    return Scene(things=tuple(things), containers=containers, zones=zones, goals=(), now=now)


def _huddled(scene: Scene, rng: Random) -> Scene:
    """With one object moved close behind a large one, if there is room, to be partly hidden."""
    supports, free = scene.supports, _free_places(scene)
    pairs = [
        (front, back, behind)
        for front, back in permutations(scene.things, 2)
        if supports[front.name] == DESK and front.size == "large" and front.shape != "block"
        if (behind := (front.place[0], front.place[1] + 1)) in free
        if supports[back.name] in (DESK, *scene.task.zones) and back.name not in scene.now.rests
    ]
    if not pairs:
        return scene
    front, back, behind = rng.choice(pairs)
    moved = {
        front: front.model_copy(update={"jitter": (rng.randint(0, JITTER), JITTER)}),
        back: back.model_copy(update={"place": behind, "jitter": (back.jitter[0], -JITTER)}),
    }
    things = tuple(moved.get(thing, thing) for thing in scene.things)
    now = scene.now._replace(rests=tuple((supports | {back.name: DESK}).values()))
    return scene.model_copy(update={"things": things, "now": now})


def _task(scene: Scene, length: int, rng: Random) -> Task:
    """Goals are added while the solver's bound stays within `length`."""
    task = scene.task
    for goal in _candidates(task, scene.now, rng):
        longer = replace(task, goals=(*task.goals, goal))
        if (task.goals or goal.target) and can_be_met(longer):
            idle = task.holds(scene.now, goal) and all(g.target != goal.subject for g in task.goals)
            if not idle and Solver(longer).bound(scene.now) <= length:
                task = longer
    return task


def _candidates(task: Task, now: Arrangement, rng: Random) -> Iterator[Goal]:
    for thing in rng.sample(task.things, len(task.things)):
        kinds = [
            [Goal("in", thing, name) for name in task.containers],
            [Goal("on", thing, name) for name in task.blocks if name != thing],
            [Goal("at", thing, name) for name in task.zones],
        ]
        unmet = [left for own in kinds if (left := [g for g in own if not task.holds(now, g)])]
        goal = rng.choice(rng.choices(unmet, [_GOAL_WEIGHTS[own[0].kind] for own in unmet])[0])
        yield goal
        if rng.random() < 0.5:
            lid = goal.target if goal.target in task.containers else rng.choice(task.containers)
            yield Goal("open" if rng.random() < 0.3 else "closed", str(lid))
