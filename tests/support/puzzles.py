"""Play and solve a puzzle world's easy setting."""

from random import Random

from benchloom.worlds.actions import Action
from benchloom.worlds.catalogue import open_world
from benchloom.worlds.episode import replay
from benchloom.worlds.solving import solve


def easy(task):
    return open_world(task, "easy")


def play(task, state, *actions):
    return replay(easy(task), state, map(repr, actions))


def feedback(episode):
    return [step.feedback for step in episode.steps]


def planned(task, state, strategy=None):
    return solve(easy(task), state, Random(0), strategy)[:-1]


def moves(*payloads):
    return [Action("move", payload) for payload in payloads]
