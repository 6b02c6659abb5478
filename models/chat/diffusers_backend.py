"""A text-to-image model run in this process by diffusers, one picture at a time."""

import io
import threading
from functools import cache
from typing import Any

from ..pinning import PinnedModel, loading_options, unavailable
from .messages import Reply, Request, Usage
from .service import FailureKind, ServiceError

_ONE_AT_A_TIME = threading.Lock()
_NO_TOKENS = Usage(input_tokens=0, output_tokens=0)


class DiffusersBackend:
    def __init__(self, pinned: PinnedModel) -> None:
        self._revision = pinned.revision
        with _ONE_AT_A_TIME:
            self._pipeline = _load(pinned)

    def send(self, request: Request) -> Reply:
        import torch

        settings = request.model.settings
        options = {"num_inference_steps": settings.steps, "guidance_scale": settings.guidance}
        try:
            with _ONE_AT_A_TIME:
                output = self._pipeline(
                    prompt="\n\n".join(message.text for message in request.messages),
                    # On the processor, so that the noise is the same whatever the device.
                    generator=torch.Generator("cpu").manual_seed(int(request.key[:8], 16)),
                    **{name: value for name, value in options.items() if value is not None},
                )
        except (ValueError, TypeError, RuntimeError) as error:
            raise ServiceError(FailureKind.REQUEST, f"{type(error).__name__}: {error}") from None
        # The safety checker hands back a black picture.
        if any(getattr(output, "nsfw_content_detected", None) or ()):
            return Reply(stop="refused", usage=_NO_TOKENS, model=self._revision)
        buffer = io.BytesIO()
        output.images[0].save(buffer, "PNG")
        pictures = (buffer.getvalue(),)
        return Reply(stop="finished", pictures=pictures, usage=_NO_TOKENS, model=self._revision)


@cache
def _load(pinned: PinnedModel) -> Any:
    import diffusers
    import torch

    diffusers.utils.logging.set_verbosity_error()
    diffusers.utils.logging.disable_progress_bar()
    try:
        pipeline = diffusers.AutoPipelineForText2Image.from_pretrained(
            pinned.location,
            dtype=getattr(torch, pinned.precision),
            **loading_options(pinned),
        )
        pipeline.set_progress_bar_config(disable=True)
        return pipeline.to(pinned.device)
    except Exception as error:  # each model family has its own errors for what it cannot load
        raise unavailable(pinned.kind, pinned.name, error) from None
