"""The description that a picture is drawn from, and QC-II: it must name every tool."""

from collections.abc import Sequence

from ...models.chat.messages import Request
from ...schemas.tool_use.names import unnamed
from .role_models import trouble
from .scene import Scene
from .scene_context import Workshop


def description_request(shop: Workshop, scene: Scene, attempt: int) -> Request:
    """The writer is not told which tools are the targets, so it cannot favour them."""
    return shop.crew.request(
        "picture_describe",
        repeat=attempt,
        instruction=scene.instruction,
        setting=scene.setting,
        tools=scene.shuffled_tools(shop.seed),
        problem=scene.failure and scene.failure.detail,
    )


def describe(shop: Workshop, scenes: Sequence[Scene]) -> None:
    # A collage follows no description, so none is paid for.
    if shop.settings.is_collage or not shop.crew.has("writer"):
        for scene in scenes:
            tools = ", ".join(scene.shuffled_tools(shop.seed))
            scene.description = f"{scene.setting} Scattered on a work surface: {tools}.".strip()
            _check(scene)
        return
    for attempt in range(1 + shop.settings.repairs):
        requests = [description_request(shop, scene, attempt) for scene in scenes]
        for scene, answer in zip(
            scenes, shop.crew.ask("describe", "writer", requests), strict=True
        ):
            if answer.fault:
                scene.note("QC-II", "failed", *trouble(answer))
            else:
                scene.description = answer.value
                _check(scene)
        scenes = [scene for scene in scenes if scene.failure]


def _check(scene: Scene) -> None:
    if lacking := unnamed(scene.description, scene.key.tools):
        detail = f"the description does not name {', '.join(sorted(lacking))}"
        scene.note("QC-II", "failed", "tool_not_described", detail)
    else:
        scene.note("QC-II", "passed")
