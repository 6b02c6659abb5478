"""Benchloom's public Python interface: one function for each command."""

from ..schemas.errors import BenchloomError, InputError
from ._build import BuildResult, build
from ._eval_agent import AgentResult, eval_agent
from ._evaluate import evaluate
from ._export import ExportResult, export
from ._fidelity import FidelityResult, fidelity
from ._init import InitResult, init
from ._results import ScoreResult
from ._review import ReviewResult, review
from ._score import score
from ._score_tools import ToolScores, score_tools

__all__ = [
    "AgentResult",
    "BenchloomError",
    "BuildResult",
    "ExportResult",
    "FidelityResult",
    "InitResult",
    "InputError",
    "ReviewResult",
    "ScoreResult",
    "ToolScores",
    "build",
    "eval_agent",
    "evaluate",
    "export",
    "fidelity",
    "init",
    "review",
    "score",
    "score_tools",
]
