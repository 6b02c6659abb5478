"""Text and picture encoders. Torch is imported only when something has to be encoded."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from .pinning import OPENCLIP, PinnedModel, openclip_arguments, unavailable

Vectors = NDArray[np.float32]

# Small batches stay in the processor's cache and need little padding.
_TEXT_BATCH = 4
_PICTURE_BATCH = 2


def encode_texts(model: PinnedModel, texts: Sequence[str], threads: int) -> Vectors:
    by_length = sorted(range(len(texts)), key=lambda at: (len(texts[at]), texts[at]))
    vectors = _in_batches(_encoder(model), [texts[at] for at in by_length], _TEXT_BATCH, threads)
    return vectors[np.argsort(by_length)]


def encode_pictures(
    model: PinnedModel, openers: Sequence[Callable[[], Image.Image]], threads: int
) -> Vectors:
    encode = _encoder(model)
    return _in_batches(
        lambda batch: encode([_squared(opener()) for opener in batch]),
        openers,
        _PICTURE_BATCH,
        threads,
    )


def _in_batches(
    encode: Callable[[Any], Any], inputs: Sequence[Any], size: int, threads: int
) -> Vectors:
    """One thread to a batch: faster than splitting a batch, and the same sums on any core count."""
    import torch

    def run(start: int) -> Any:
        with torch.inference_mode():
            vectors = encode(inputs[start : start + size]).float()
            return torch.nn.functional.normalize(vectors, dim=1).numpy()

    before = torch.get_num_threads()
    pool = ThreadPoolExecutor(threads, initializer=torch.set_num_threads, initargs=(1,))
    try:
        return np.concatenate(list(pool.map(run, range(0, len(inputs), size))), dtype=np.float32)
    finally:
        pool.shutdown(cancel_futures=True)
        torch.set_num_threads(before)


def _squared(image: Image.Image) -> Image.Image:
    """Pad to a square, because models crop one from the middle and would miss a diagram's ends."""
    image.thumbnail((1024, 1024))
    side = max(image.size)
    square = Image.new("RGB", (side, side), "white")
    square.paste(image, ((side - image.width) // 2, (side - image.height) // 2))
    return square


# Held per process, because Dask sets a stage up again for every partition.
@lru_cache(maxsize=2)
def _encoder(model: PinnedModel) -> Callable[[Any], Any]:
    import torch
    import transformers

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    dtype = getattr(torch, model.precision)
    try:
        if model.kind == "text":
            return _sentence_encoder(model, dtype)
        if model.name.startswith(OPENCLIP):
            return _openclip_encoder(model, dtype)
        return _vision_encoder(model, dtype)
    except Exception as error:  # each library has its own errors for a model it cannot load
        raise unavailable(model.kind, model.name, error) from None


def _sentence_encoder(model: PinnedModel, dtype: Any) -> Callable[[Any], Any]:
    from sentence_transformers import SentenceTransformer

    network = SentenceTransformer(
        model.location, device="cpu", revision=model.commit, model_kwargs={"dtype": dtype}
    )

    def encode(texts: list[str]) -> Any:
        return network.encode(texts, convert_to_tensor=True, show_progress_bar=False)

    # The first call configures the tokenizer, which threads must not do at the same time.
    encode(["ready"])
    return encode


def _openclip_encoder(model: PinnedModel, dtype: Any) -> Callable[[Any], Any]:
    import open_clip
    import torch

    network, _, prepare = open_clip.create_model_and_transforms(*openclip_arguments(model.location))
    network = network.to(dtype).eval()
    return lambda images: network.encode_image(torch.stack(list(map(prepare, images))).to(dtype))


def _vision_encoder(model: PinnedModel, dtype: Any) -> Callable[[Any], Any]:
    from transformers import AutoImageProcessor, AutoModel

    prepare = AutoImageProcessor.from_pretrained(model.location, revision=model.commit)
    network, loading = AutoModel.from_pretrained(
        model.location, revision=model.commit, dtype=dtype, output_loading_info=True
    )
    # Dual encoders such as CLIP and SigLIP.
    network = getattr(network, "vision_model", network).eval()
    # A classifier's checkpoint has no pooler, and the one made in its place is random.
    pooled = not any("pooler" in key for key in loading["missing_keys"])

    def encode(images: list[Image.Image]) -> Any:
        output = network(pixel_values=prepare(images, return_tensors="pt").pixel_values.to(dtype))
        if pooled and getattr(output, "pooler_output", None) is not None:
            return output.pooler_output.flatten(1)
        return output.last_hidden_state.mean(dim=1)

    return encode
