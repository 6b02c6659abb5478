"""Convert a stock encoder into a folder, and run it from there."""

import json
import warnings
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from ..pinning import PinnedModel
from . import onnx_engine, openvino_engine
from .inputs import Arrays, Encoder, PictureInputs, TextInputs
from .stock import Stock

_INPUTS = "inputs.json"
_CONVERTERS = {"openvino": openvino_engine.convert, "onnx": onnx_engine.convert}
_LOADERS = {"openvino": openvino_engine.load, "onnx": onnx_engine.load}


def convert(stock: Stock, model: PinnedModel, folder: Path) -> None:
    import torch

    inputs = stock.inputs()
    example = _example(inputs)

    class Traced(torch.nn.Module):  # type: ignore[misc]
        def __init__(self) -> None:
            super().__init__()
            self.module = stock.module

        def forward(self, *tensors: Any) -> Any:
            return stock.forward(dict(zip(example, tensors, strict=True)))

    # Tracing warns of each branch that it fixes. The probes show whether that did harm.
    with warnings.catch_warnings(action="ignore"):
        tensors = {name: torch.from_numpy(array) for name, array in example.items()}
        _CONVERTERS[model.engine](Traced().eval(), tensors, model.kind == "text", folder)
    (folder / _INPUTS).write_text(json.dumps(asdict(inputs)), "ascii")


def _example(inputs: PictureInputs | TextInputs) -> Arrays:
    example: Arrays = {}

    def note(arrays: Arrays) -> Any:
        example.update(arrays)
        return np.zeros((1, 1))

    encoder = inputs.encoder(note)
    # Texts of two lengths, so that the mask is traced.
    texts = ["Where is the cup on the table?", "Here"]
    values = texts if isinstance(inputs, TextInputs) else [Image.new("RGB", (8, 8))]
    encoder.run([encoder.prepare(value) for value in values])
    return example


def load_converted(model: PinnedModel, threads: int) -> Encoder:
    folder = Path(model.converted)
    kind = TextInputs if model.kind == "text" else PictureInputs
    inputs: PictureInputs | TextInputs = kind(**json.loads((folder / _INPUTS).read_bytes()))
    return inputs.encoder(_LOADERS[model.engine](folder, model.precision, threads))
