"""Draw each scene, and draw it again while QC-III finds fault with the picture."""

import io
from collections.abc import Sequence
from typing import Any

from ...core.errors import RowError
from ...core.hashing import derived_seed
from ...core.media.pictures import decode_picture, scaled_jpeg
from ...models.chat.messages import Request
from ...schemas.tool_use.key import Box
from .collage import SIZE, scatter
from .inspection import inspect
from .role_models import trouble
from .scene import Scene
from .scene_context import Workshop
from .tool_pictures import Shelf

# The replies of one wave are in memory together.
_DRAWN_AT_ONCE = 64


def render(shop: Workshop, scenes: Sequence[Scene]) -> None:
    for attempt in range(1 + shop.settings.redraws):
        if not scenes:
            return
        if shop.shelf:
            shop.plan("collage", len(scenes))
            for scene in scenes:
                _collage(shop, shop.shelf, scene, attempt)
        else:
            for start in range(0, len(scenes), _DRAWN_AT_ONCE):
                _draw(shop, scenes[start : start + _DRAWN_AT_ONCE], attempt)
        inspect(shop, [scene for scene in scenes if not scene.failure], attempt)
        scenes = [scene for scene in scenes if scene.failure]


def _collage(shop: Workshop, shelf: Shelf, scene: Scene, attempt: int) -> None:
    pictures = {name: shelf.of(shop.bank.names_of(name)) for name in sorted(scene.key.tools)}
    seed, cover = derived_seed(shop.seed, scene.source_id, attempt), shop.settings.cover

    def compute() -> dict[str, Any]:
        collage = scatter(pictures, seed, cover)
        return {
            "picture": shop.blobs.put_file(io.BytesIO(scaled_jpeg(collage.image, max(SIZE)))),
            "boxes": [box.model_dump() for box in collage.boxes],
            "parts": sorted(part.name for part in collage.parts),
        }

    files = {name: [(part.name, part.hash) for part in parts] for name, parts in pictures.items()}
    made = shop.remember("collage", [files, seed, cover], compute)
    scene.picture, scene.parts = made["picture"], made["parts"]
    scene.key.boxes = [Box(**box) for box in made["boxes"]]
    scene.note("render", "passed")


def draw_request(shop: Workshop, scene: Scene, attempt: int) -> Request:
    failure = scene.failure
    return shop.crew.request(
        "picture_draw",
        repeat=attempt,
        tools=scene.shuffled_tools(shop.seed),
        description=scene.description,
        # Naming the tool that was missed would have it put in the foreground.
        problem=failure.code if failure and failure.gate == "QC-III" else None,
    )


def _draw(shop: Workshop, scenes: Sequence[Scene], attempt: int) -> None:
    requests = [draw_request(shop, scene, attempt) for scene in scenes]
    for scene, answer in zip(scenes, shop.crew.ask("draw", "renderer", requests), strict=True):
        scene.picture = None
        if answer.fault:
            scene.note("render", "failed", *trouble(answer))
            continue
        # A model that thinks may send its sketches first.
        data = answer.reply.pictures[-1]
        try:
            darkest, lightest = decode_picture(data).convert("L").getextrema()
            scene.picture = shop.blobs.put(data, "image").hash
        except RowError as error:
            scene.note("render", "failed", error.code, f"the picture {error.detail}")
            continue
        if darkest == lightest:
            scene.note("render", "failed", "blank_picture", "the picture is of one colour")
        else:
            scene.note("render", "passed")
