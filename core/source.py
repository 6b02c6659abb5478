"""Benchloom's own files."""

from pathlib import Path

VERSION = "0.1.0"
ROOT = Path(__file__).parent.parent
# Imports run down this list, never up.
LAYERS = (
    "cli",
    "api",
    "web",
    "publish",
    "pipelines",
    "exchange",
    "stages",
    "evaluator",
    "agent_tools",
    "worlds",
    "models",
    "prompts",
    "schemas",
    "core",
)


def source_files(pattern: str) -> list[Path]:
    return [path for layer in LAYERS for path in sorted((ROOT / layer).rglob(pattern))]
