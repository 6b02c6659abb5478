"""Each layer is a folder at the root, and installs below `benchloom`."""

from pathlib import Path
from runpy import run_path

from setuptools import find_namespace_packages, setup

SOURCE = run_path(str(Path(__file__).parent / "core" / "source.py"))
LAYERS = SOURCE["LAYERS"]
FOLDERS = find_namespace_packages(
    include=[*LAYERS, *(f"{layer}.*" for layer in LAYERS)], exclude=["*.__pycache__"]
)

setup(
    version=SOURCE["VERSION"],
    packages=[f"benchloom.{folder}" for folder in FOLDERS],
    package_dir={f"benchloom.{layer}": layer for layer in LAYERS},
)
