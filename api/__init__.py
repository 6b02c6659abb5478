"""Benchloom's public Python interface: one function for each command."""

from ..schemas.errors import BenchloomError, InputError
from ._build import BuildResult, build
from ._eval_agent import AgentResult, eval_agent
from ._evaluate import evaluate
from ._fidelity import FidelityResult, fidelity
from ._init import InitResult, init
from ._results import ScoreResult
from ._score import score

__all__ = [
    "AgentResult",
    "BenchloomError",
    "BuildResult",
    "FidelityResult",
    "InitResult",
    "InputError",
    "ScoreResult",
    "build",
    "eval_agent",
    "evaluate",
    "fidelity",
    "init",
    "score",
]
