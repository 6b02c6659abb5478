"""OpenVINO on the processor, in float32 or bfloat16."""

import os
from pathlib import Path
from queue import SimpleQueue
from typing import Any

from ...core.errors import BenchloomError
from .inputs import Arrays, Network

_FILE = "model.xml"
_TYPES = {"float32": "f32", "bfloat16": "bf16"}
_ELEMENTWISE = {"Add", "Subtract", "Multiply", "Gelu", "Relu", "Sigmoid", "Swish"}


def _openvino() -> Any:
    # It reports to its makers, from its import on, unless this is set.
    os.environ["OPENVINO_TELEMETRY_OPTOUT"] = "1"
    import openvino

    return openvino


def convert(module: Any, example: dict[str, Any], any_size: bool, folder: Path) -> None:
    openvino = _openvino()
    shapes = [[-1, -1] if any_size else list(tensor.shape) for tensor in example.values()]
    graph = openvino.convert_model(module, example_input=tuple(example.values()), input=shapes)
    for port, name in zip(graph.inputs, example, strict=True):
        port.get_tensor().set_names({name})
    _drop_unread_tokens(graph)
    try:
        openvino.save_model(graph, folder / _FILE, compress_to_fp16=False)
    except RuntimeError as error:
        # A full disk says nothing of the model, and must not be remembered as its fault.
        raise BenchloomError(
            f"a converted model could not be written to {folder}. Free some space there. {error}"
        ) from None


def _drop_unread_tokens(graph: Any) -> None:
    """Where a model's vector is its first token's, the last layer need not finish the others."""
    steps = _openvino().opset13
    narrowed: dict[str, Any] = {}
    readers: set[str] = set()
    for node in reversed(graph.get_ordered_ops()):
        if _takes_first_token(node):
            readers.add(node.get_name())
        elif _is_tokenwise(node) and all(
            target.get_node().get_name() in readers for target in node.output(0).get_target_inputs()
        ):
            readers.add(node.get_name())
            narrowed[node.get_name()] = node
    for node in narrowed.values():
        for port in node.inputs():
            source = port.get_source_output()
            if _rank(source) == 3 and source.get_node().get_name() not in narrowed:
                port.replace_source_output(steps.gather(source, [0], 1).output(0))
    graph.validate_nodes_and_infer_types()


def _rank(port: Any) -> int | None:
    rank = port.get_partial_shape().rank
    return rank.get_length() if rank.is_static else None


def _constant(port: Any) -> Any:
    node = port.get_node()
    return node.get_data().tolist() if node.get_type_name() == "Constant" else None


def _takes_first_token(node: Any) -> bool:
    if node.get_type_name() != "Gather":
        return False
    tokens, index, axis = node.input_values()
    return _rank(tokens) == 3 and _constant(index) == 0 and _constant(axis) == 1


def _is_tokenwise(node: Any) -> bool:
    kind, sources = node.get_type_name(), node.input_values()
    ranks = [_rank(source) for source in sources]
    if kind == "MatMul":
        return ranks == [3, 2] and not node.get_attributes()["transpose_a"]
    if kind == "MVN":
        return ranks[0] == 3 and _constant(sources[1]) in ([-1], [2])
    return kind in _ELEMENTWISE and 3 in ranks and set(ranks) <= {0, 1, 3}


def load(folder: Path, precision: str, threads: int) -> Network:
    openvino = _openvino()
    settings = {
        "INFERENCE_PRECISION_HINT": _TYPES[precision],
        # A stream of one thread for each of ours, which waits while its batch runs.
        "NUM_STREAMS": threads,
        "INFERENCE_NUM_THREADS": threads,
        "ENABLE_HYPER_THREADING": True,
        # Two workers would pin themselves to the same cores.
        "ENABLE_CPU_PINNING": False,
    }
    compiled = openvino.Core().compile_model(folder / _FILE, "CPU", settings)
    # It would go on in float32 without a word.
    if compiled.get_property("INFERENCE_PRECISION_HINT").get_type_name() != _TYPES[precision]:
        raise BenchloomError(
            f"OpenVINO cannot run {precision} on this processor. Set `embed.precision` to float32."
        )
    # Its bridge to numpy is set up at first use, and two threads doing that at once deadlock.
    _ = openvino.Tensor(openvino.Type.f32, [1]).data
    idle: SimpleQueue[Any] = SimpleQueue()
    for _ in range(threads):
        idle.put(compiled.create_infer_request())

    def network(arrays: Arrays) -> Any:
        request = idle.get()
        try:
            return request.infer(arrays)[0]
        finally:
            idle.put(request)

    return network
