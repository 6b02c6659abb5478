"""Detection, segmentation and depth, from transformers. A model is loaded when first used."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from ..core.errors import InputError
from .pinning import local_folder

_ONE_AT_A_TIME = threading.Lock()
# No model sees more, and masks and depths come back at the size given.
_SIDE = 1024
_TASKS = {"detector": "zero-shot-object-detection", "depth": "depth-estimation"}

# Left, top, right and bottom, each from 0 to 1.
Shares = tuple[float, ...]


@dataclass(frozen=True)
class Found:
    name: str
    score: float
    box: Shares


def find_objects(
    model: str, picture: Image.Image, names: Sequence[str], least: float
) -> list[Found]:
    """Every instance, likeliest first."""
    import torch
    from torchvision.ops import batched_nms  # type: ignore[import-untyped]

    small = _small(picture)
    with _using("detector", model) as detector:
        # OWL's text encoder takes 16 tokens. The others expect a caption that ends in a stop.
        owl = detector.model.config.model_type.startswith("owl")
        queries = {_query(name, detector.tokenizer, owl): name for name in names}
        raw = detector(small, candidate_labels=list(queries), threshold=least)
    corners = ("xmin", "ymin", "xmax", "ymax")
    boxes = torch.tensor([[own["box"][key] for key in corners] for own in raw]).reshape(-1, 4)
    boxes = (boxes / torch.tensor(small.size * 2)).clamp(0, 1)
    scores = torch.tensor([own["score"] for own in raw])
    kinds = torch.tensor([list(queries).index(own["label"]) for own in raw])
    return [
        Found(queries[raw[at]["label"]], raw[at]["score"], tuple(boxes[at].tolist()))
        for at in batched_nms(boxes, scores, kinds, 0.5).tolist()
    ]


def _query(name: str, tokenizer: Any, owl: bool) -> str:
    query = f"a photo of a {name}" if owl else name.lower()
    while len(tokenizer(query)["input_ids"]) > (16 if owl else 64):
        query = query[:-1]
    return query if owl else f"{query}."


def outline(model: str, picture: Image.Image, box: Shares) -> tuple[NDArray[np.bool_], float]:
    """The mask of the object in the box, at most 1,024 pixels long, and the model's trust in it."""
    small = _small(picture)
    corners = [edge * small.size[at % 2] for at, edge in enumerate(box)]
    with _using("segmenter", model) as (processor, network):
        inputs = processor(images=small, input_boxes=[[corners]], return_tensors="pt")
        output = network(**inputs.to(network.device), multimask_output=False)
        sizes = [inputs[key] for key in ("original_sizes", "reshaped_input_sizes") if key in inputs]
        (masks,) = processor.post_process_masks(output.pred_masks.cpu(), *sizes)
    return np.asarray(masks[0, 0], bool), min(float(output.iou_scores.max()), 1.0)


def nearness(model: str, picture: Image.Image) -> NDArray[np.float32]:
    """From 0, the farthest point, to 1, the nearest. At most 1,024 pixels long."""
    with _using("depth", model) as estimator:
        values = np.nan_to_num(estimator(_small(picture))["predicted_depth"].float().numpy())
        config = estimator.model.config
    # Models of relative depth give its inverse, and metric ones give distance.
    metric = getattr(config, "depth_estimation_type", "") == "metric"
    if metric or config.model_type in ("zoedepth", "glpn", "depth_pro"):
        values = -values
    return np.asarray((values - values.min()) / (np.ptp(values) or 1), np.float32)


def _small(picture: Image.Image) -> Image.Image:
    shrink = min(1, _SIDE / max(picture.size))
    # Processors take a side of 1 or 3 pixels for the channels.
    width, height = (max(4, round(side * shrink)) for side in picture.size)
    return picture.resize((width, height), Image.Resampling.LANCZOS)


@contextmanager
def _using(setting: str, name: str) -> Iterator[Any]:
    import torch

    with _ONE_AT_A_TIME:
        loaded = _load(setting, name)
        with torch.inference_mode():
            yield loaded


@cache
def _load(setting: str, name: str) -> Any:
    import torch
    import transformers

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    folder = local_folder(name, Path.cwd())
    location, _, revision = (str(folder), "", "") if folder else name.partition("@")
    options = {"revision": revision or None, "trust_remote_code": False}
    device = "cuda" if torch.cuda.is_available() else "cpu"
    try:
        if setting in _TASKS:
            return transformers.pipeline(_TASKS[setting], location, device=device, **options)
        processor = transformers.AutoProcessor.from_pretrained(location, **options)
        family = transformers.AutoConfig.from_pretrained(location, **options).model_type
        # SAM 2's checkpoints declare the video model, which holds the one for pictures.
        if family == "sam2_video":
            kind = transformers.Sam2Model
            processor = transformers.Sam2Processor(processor.image_processor)
        else:
            kind = transformers.AutoModelForMaskGeneration
        return processor, kind.from_pretrained(location, **options).to(device).eval()
    except Exception as error:  # each model family has its own errors for what it cannot load
        cause = " ".join(str(error).split())[:300]
        raise InputError(
            f"the {setting} model '{name}' could not be loaded: {cause}\nCheck the name and the "
            f"network, or set `{setting}` to another model, a folder, or null for no such tool."
        ) from None
