"""Copy our own scoring code into an export, so that there is no second scorer to keep true.

Whole modules would bring pyarrow and the model client with them. So each keeps only the
top-level statements that `evaluator.portable` and the kinds' rules reach, as they are written.
"""

import ast
from collections import defaultdict
from dataclasses import dataclass
from functools import cache
from importlib.util import find_spec, resolve_name
from pathlib import Path

from ...core.files import write_text
from ...core.hashing import digest
from ...evaluator import portable
from ...evaluator.kinds import EVALUATORS
from ...evaluator.outcomes import Rule

_ENTRY_POINTS = (portable.score_one.__name__, portable.headline.__name__)
_NOTICE = "# Part of Benchloom (Apache-2.0), copied by `benchloom export`.\n"
_EVERYTHING = "*"


@dataclass(frozen=True)
class _Statement:
    # With the comments and empty lines before it.
    text: str
    defines: set[str]
    uses: set[str]
    # Modules of ours, each with the name that is taken from it.
    imports: list[tuple[str, str]]


def portable_rules() -> dict[str, Rule]:
    """By kind of item. A plug-in's code is not ours to copy."""
    rules = {name: evaluator.rule for name, evaluator in EVALUATORS.items()}
    return {name: rule for name, rule in rules.items() if rule.__module__.startswith("benchloom.")}


def _entry_module() -> str:
    """What a harness imports."""
    rules = portable_rules()
    imports = {
        f"from {own.__module__.removeprefix('benchloom')} import {own.__name__}\n"
        for own in rules.values()
    }
    table = "".join(f"    {name!r}: {rule.__name__},\n" for name, rule in rules.items())
    return (
        "from functools import partial\n\nfrom .evaluator import portable\n"
        f"{''.join(sorted(imports))}\nRULES = {{\n{table}}}\n"
        "headline, score_one = portable.headline, partial(portable.score_one, RULES)\n"
    )


def copy_scorer(folder: Path) -> str:
    """Returns the package's name. It follows the code, as one process may load two exports."""
    sources = _sources() | {"benchloom.scorer": _entry_module()}
    package = f"benchloom_scorer_{digest(sources)[:8]}"
    for module, text in sources.items():
        path = Path(package, *module.split(".")[1:]).with_suffix(".py")
        write_text(folder / path, _NOTICE + text)
        for parent in path.parents[:-1]:
            (folder / parent / "__init__.py").touch()
    return package


@cache
def _sources() -> dict[str, str]:
    statements: dict[str, list[_Statement]] = {}
    kept: dict[str, set[int]] = defaultdict(set)
    wanted = [(portable.__name__, name) for name in _ENTRY_POINTS]
    wanted += [(rule.__module__, rule.__name__) for rule in portable_rules().values()]
    while wanted:
        module, name = wanted.pop()
        if module not in statements:
            statements[module] = _statements(module)
        for at, statement in enumerate(statements[module]):
            # One that defines nothing is there for its effect, or is the docstring.
            needed = name == _EVERYTHING or name in statement.defines or not statement.defines
            if needed and at not in kept[module]:
                kept[module].add(at)
                wanted += [*((module, used) for used in statement.uses), *statement.imports]
    return {
        module: "".join(statements[module][at].text for at in sorted(places))
        for module, places in sorted(kept.items())
    }


def _statements(module: str) -> list[_Statement]:
    spec = find_spec(module)
    assert spec
    source = Path(str(spec.origin)).read_text("utf-8")
    lines, statements, start = source.split("\n"), [], 0
    for node in ast.parse(source).body:
        if isinstance(node, ast.Import | ast.ImportFrom):
            # A line for each name, as a module may need only some of them.
            for alias in list(node.names):
                node.names, bound = [alias], (alias.asname or alias.name).partition(".")[0]
                text = ast.unparse(node) + "\n"
                statements.append(_Statement(text, {bound}, set(), _imports(node, module)))
        else:
            text = "\n".join(lines[start : node.end_lineno]) + "\n"
            uses = {inner.id for inner in ast.walk(node) if isinstance(inner, ast.Name)}
            statements.append(_Statement(text, _defined(node), uses, _imports(node, module)))
        start = node.end_lineno or start
    return statements


def _defined(node: ast.stmt) -> set[str]:
    if isinstance(node, ast.FunctionDef | ast.ClassDef):
        return {node.name}
    names = (inner for inner in ast.walk(node) if isinstance(inner, ast.Name))
    return {name.id for name in names if isinstance(name.ctx, ast.Store)}


def _imports(node: ast.stmt, module: str) -> list[tuple[str, str]]:
    found = []
    for inner in ast.walk(node):
        if isinstance(inner, ast.ImportFrom) and inner.level:
            written = "." * inner.level + (inner.module or "")
            origin = resolve_name(written, module.rpartition(".")[0])
            for alias in inner.names:
                is_module = inner.module is None
                whole = (f"{origin}.{alias.name}", _EVERYTHING)
                found.append(whole if is_module else (origin, alias.name))
    return found
