"""Which library calls amount to which tool, and the count that upstream makes from the source."""

import ast
import warnings
from collections.abc import Iterator

_PICTURE = "PIL.Image.Image"

# By the module or class that has them, each call and the tool that it usually amounts to.
CALLS: dict[str, dict[str, str]] = {
    _PICTURE: {
        "crop": "crop",
        "rotate": "rotate",
        "transpose": "flip",
        "transform": "rotate",
        **dict.fromkeys(("resize", "thumbnail", "reduce"), "resize"),
        **dict.fromkeys(("filter", "point"), "enhance"),
        "convert": "grayscale",
    },
    "PIL.ImageEnhance._Enhance": {"enhance": "enhance"},
    "PIL.ImageChops": {"invert": "invert"},
    "PIL.ImageOps": {
        **{name: name for name in ("crop", "flip", "autocontrast", "equalize", "invert")},
        "grayscale": "grayscale",
        "mirror": "flip",
        **dict.fromkeys(("scale", "fit", "contain", "cover", "pad"), "resize"),
        **dict.fromkeys(("posterize", "solarize", "colorize"), "enhance"),
    },
    "cv2": {
        "getRectSubPix": "crop",
        **dict.fromkeys(("rotate", "warpAffine", "warpPerspective"), "rotate"),
        **dict.fromkeys(("flip", "transpose"), "flip"),
        **dict.fromkeys(("resize", "pyrUp", "pyrDown"), "resize"),
        "cvtColor": "grayscale",
        "bitwise_not": "invert",
        **dict.fromkeys(("equalizeHist", "createCLAHE"), "equalize"),
        "normalize": "autocontrast",
        **dict.fromkeys(("blur", "boxFilter", "GaussianBlur", "stackBlur"), "blur"),
        **dict.fromkeys(("medianBlur", "bilateralFilter", "fastNlMeansDenoising"), "denoise"),
        "fastNlMeansDenoisingColored": "denoise",
        **dict.fromkeys(("Canny", "Sobel", "Scharr", "Laplacian"), "edge_detect"),
        **dict.fromkeys(("threshold", "adaptiveThreshold", "inRange"), "threshold"),
        **dict.fromkeys(("convertScaleAbs", "addWeighted", "LUT", "detailEnhance"), "enhance"),
        **dict.fromkeys(("filter2D", "erode", "dilate", "morphologyEx"), "enhance"),
    },
    "numpy": {"rot90": "rotate", **dict.fromkeys(("flip", "fliplr", "flipud"), "flip")},
}

_MOST_DECLARED = 10_000
_Loop = ast.For | ast.comprehension


def family(tool: str) -> str:
    """Upstream files an image operation under one of five."""
    return tool if tool in ("crop", "rotate", "flip", "resize") else "enhance"


def declared_operations(code: str) -> list[str]:
    """The families of the Pillow and OpenCV calls in the source, whether or not they would run.

    A call in a loop counts once for each turn where that number is a constant, else once.
    """
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(code)
        constants = {
            node.targets[0].id: node.value
            for node in ast.walk(tree)
            if isinstance(node, ast.Assign) and isinstance(node.targets[0], ast.Name)
        }
        declared: list[str] = []
        for name, times in _calls(tree, 1, constants):
            declared += [name] * min(times, _MOST_DECLARED - len(declared))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return []
    return declared


def _calls(node: ast.AST, times: int, constants: dict[str, ast.expr]) -> Iterator[tuple[str, int]]:
    loops: list[_Loop] = [node] if isinstance(node, ast.For) else getattr(node, "generators", [])
    inside = times
    for loop in loops:
        inside = min(inside * _turns(loop.iter, constants), _MOST_DECLARED)
    once = [*loops, *(loop.iter for loop in loops), *getattr(node, "orelse", ())] if loops else []
    for child in ast.iter_child_nodes(node):
        yield from _calls(child, times if child in once else inside, constants)
    if isinstance(node, ast.Call) and (tool := _tool(node)):
        yield family(tool), times


def _turns(values: ast.expr, constants: dict[str, ast.expr]) -> int:
    def known(node: ast.expr) -> ast.expr:
        return constants.get(node.id, node) if isinstance(node, ast.Name) else node

    values = known(values)
    if isinstance(values, ast.Call) and values.args and ast.unparse(values.func) == "enumerate":
        values = known(values.args[0])
    match values:
        case ast.List(items) | ast.Tuple(items) | ast.Set(items):
            return len(items)
        case ast.Call(ast.Name("range"), bounds):
            try:
                return len(
                    range(*(ast.literal_eval(known(own)) for own in bounds))[:_MOST_DECLARED]
                )
            except (ValueError, TypeError):
                return 1
    return 1


def _tool(call: ast.Call) -> str | None:
    if not isinstance(call.func, ast.Attribute):
        return None
    name, owner = (
        call.func.attr,
        getattr(call.func.value, "id", getattr(call.func.value, "attr", "")),
    )
    if owner in ("np", "numpy"):
        return None
    modules = [calls for module, calls in CALLS.items() if module.rpartition(".")[2] == owner]
    tool = (modules[0] if modules else CALLS[_PICTURE] | {"enhance": "enhance"}).get(name)
    if name in ("transpose", "convert", "cvtColor"):
        given = " ".join(map(ast.unparse, [*call.args, *call.keywords]))
        if name == "transpose":
            return "rotate" if "ROTATE" in given else tool
        return tool if "2GRAY" in given or "'L'" in given else None
    return tool
