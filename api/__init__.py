"""Benchloom's public Python interface: one function for each command."""

from ..schemas.errors import BenchloomError, InputError
from ._build import BuildResult, build
from ._init import InitResult, init

__all__ = ["BenchloomError", "BuildResult", "InitResult", "InputError", "build", "init"]
