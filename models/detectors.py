"""An open-vocabulary detector from transformers: OWL-ViT, OWLv2 or Grounding DINO."""

import threading
from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from functools import cache
from typing import Any

from PIL import Image

from ..core.media.boxes import Box
from .pinning import PinnedModel, loading_options, unavailable

_ONE_AT_A_TIME = threading.Lock()


@dataclass(frozen=True)
class Detection:
    score: float
    box: Box


def detect(model: PinnedModel, image: Image.Image, names: Sequence[str]) -> dict[str, Detection]:
    """The best place for each name, however poor. The caller sets the threshold."""
    import torch

    # Autocast, as these models mix in tensors of their own. bfloat16 has too few digits for a box.
    half = model.device == "cuda" and model.precision != "float32"
    mixed = torch.autocast("cuda", torch.float16) if half else nullcontext()
    with _ONE_AT_A_TIME, torch.inference_mode(), mixed:
        processor, network = _load(model)
        family = network.config.model_type
        if family.startswith("owl"):
            # Their text encoder takes 16 tokens.
            queries = [[f"a photo of a {name}" for name in names]]
            inputs = processor(text=queries, images=image, return_tensors="pt", truncation=True)
            output = network(**inputs.to(network.device))
            columns = list(output.logits[0].T)
            # A box counts for its likeliest name alone, as in the library's own post-processing.
            best = output.logits[0].max(-1).values
            found = [(own.where(own == best, -torch.inf), output.pred_boxes[0]) for own in columns]
        else:
            # These score the tokens of one caption, so each name gets a caption of its own.
            found = []
            for name in names:
                inputs = processor(text=f"{name.lower()}.", images=image, return_tensors="pt")
                output = network(**inputs.to(network.device))
                found.append((output.logits[0].max(-1).values, output.pred_boxes[0]))
    # OWLv2 pads the picture to a square, at the right and the bottom.
    side = max(image.size)
    stretch = (side / image.width, side / image.height) if family == "owlv2" else (1.0, 1.0)
    return {
        name: Detection(float(logits.max().sigmoid()), _box(name, boxes[logits.argmax()], stretch))
        for name, (logits, boxes) in zip(names, found, strict=True)
    }


def _box(name: str, centred: Any, stretch: tuple[float, float]) -> Box:
    x, y, width, height = centred.tolist()
    corners = (x - width / 2, y - height / 2, x + width / 2, y + height / 2)
    left, top, right, bottom = (
        round(min(max(edge * stretch[at % 2], 0), 1), 4) for at, edge in enumerate(corners)
    )
    return Box(tool=name, left=left, top=top, right=right, bottom=bottom)


@cache
def _load(pinned: PinnedModel) -> tuple[Any, Any]:
    import transformers

    where = loading_options(pinned)
    try:
        processor = transformers.AutoProcessor.from_pretrained(pinned.location, **where)
        kind = transformers.AutoModelForZeroShotObjectDetection
        network = kind.from_pretrained(pinned.location, **where)
        return processor, network.to(pinned.device).eval()
    except Exception as error:  # each model family has its own errors for what it cannot load
        raise unavailable(pinned.kind, pinned.name, error) from None
