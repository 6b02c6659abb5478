"""The description that a picture is drawn from, and QC-II: it must name every tool."""

from collections.abc import Sequence

from ...models.chat.messages import Request
from ...models.chat.role_models import failure_of
from ...schemas.tool_use.names import unnamed
from .scene_context import SceneContext
from .scene_draft import SceneDraft


def description_request(context: SceneContext, scene: SceneDraft, attempt: int) -> Request:
    """The writer is not told which tools are the targets, so it cannot favour them."""
    return context.models.request(
        "picture_describe",
        repeat=attempt,
        instruction=scene.instruction,
        setting=scene.setting,
        tools=scene.shuffled_tools(context.seed),
        problem=scene.failure and scene.failure.detail,
    )


def describe(context: SceneContext, scenes: Sequence[SceneDraft]) -> None:
    # A collage follows no description, so none is paid for.
    if context.settings.is_collage or not context.models.has("writer"):
        for scene in scenes:
            tools = ", ".join(scene.shuffled_tools(context.seed))
            scene.description = f"{scene.setting} Scattered on a work surface: {tools}.".strip()
            _check(scene)
        return
    for attempt in range(1 + context.settings.repairs):
        requests = [description_request(context, scene, attempt) for scene in scenes]
        for scene, answer in zip(
            scenes, context.models.ask("describe", "writer", requests), strict=True
        ):
            if answer.fault:
                scene.note("QC-II", "failed", *failure_of(answer))
            else:
                scene.description = answer.value
                _check(scene)
        scenes = [scene for scene in scenes if scene.failure]


def _check(scene: SceneDraft) -> None:
    if lacking := unnamed(scene.description, scene.key.tools):
        detail = f"the description does not name {', '.join(sorted(lacking))}"
        scene.note("QC-II", "failed", "tool_not_described", detail)
    else:
        scene.note("QC-II", "passed")
