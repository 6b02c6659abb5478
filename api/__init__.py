"""Benchloom's public Python interface: one function for each command."""

from ..core.errors import BenchloomError, InputError
from ._audit import AuditResult, audit
from ._build import BuildResult, build
from ._diff import DiffResult, diff
from ._eval_agent import AgentResult, eval_agent
from ._evaluate import evaluate
from ._export import ExportResult, export
from ._fidelity import FidelityResult, fidelity
from ._init import InitResult, init
from ._publish import PublishResult, publish
from ._results import ScoreResult
from ._review import ReviewResult, review
from ._score import score
from ._tool_use import ToolScores, score_tools

__all__ = [
    "AgentResult",
    "AuditResult",
    "BenchloomError",
    "BuildResult",
    "DiffResult",
    "ExportResult",
    "FidelityResult",
    "InitResult",
    "InputError",
    "PublishResult",
    "ReviewResult",
    "ScoreResult",
    "ToolScores",
    "audit",
    "build",
    "diff",
    "eval_agent",
    "evaluate",
    "export",
    "fidelity",
    "init",
    "publish",
    "review",
    "score",
    "score_tools",
]
