"""ONNX Runtime, in float32."""

import os
from pathlib import Path
from typing import Any

from ...core.extras import require
from .inputs import Network

_FILE = "model.onnx"


def require_onnx() -> None:
    require("onnx", "onnxruntime")


def convert(module: Any, example: dict[str, Any], any_size: bool, folder: Path) -> None:
    import torch

    torch.onnx.export(
        module,
        tuple(example.values()),
        str(folder / _FILE),
        dynamo=False,
        input_names=list(example),
        dynamic_axes={name: {0: "texts", 1: "tokens"} for name in example if any_size},
    )


def load(folder: Path, precision: str, threads: int) -> Network:
    # It reports to its makers unless this is set before it is imported.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    # A batch then runs on the thread that brings it.
    options.intra_op_num_threads = 1
    options.log_severity_level = 3
    session = onnxruntime.InferenceSession(folder / _FILE, options, ["CPUExecutionProvider"])
    # The exporter leaves out an input that the model does not read.
    names = [port.name for port in session.get_inputs()]
    return lambda arrays: session.run(None, {name: arrays[name] for name in names})[0]
