"""Builds dist/benchloom_slim-*.whl: the full wheel's files, with the first of its dependencies.

Arguments are passed to `pip wheel`.
"""

import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from runpy import run_path

ROOT = Path(__file__).parent
EDITS = {
    r'^name = "benchloom"$': 'name = "benchloom-slim"',
    r"^    # The slim wheel leaves out the rest\..*?^\]": "]",
}

project = (ROOT / "pyproject.toml").read_text("utf-8")
for pattern, replacement in EDITS.items():
    project, count = re.subn(pattern, replacement, project, flags=re.MULTILINE | re.DOTALL)
    if count != 1:
        sys.exit(f"pyproject.toml must match {pattern} once.")

# A project's name cannot be set from outside, so the wheel is built from a copy.
with tempfile.TemporaryDirectory() as copy:
    for layer in run_path(str(ROOT / "core" / "source.py"))["LAYERS"]:
        shutil.copytree(ROOT / layer, Path(copy, layer))
    for name in ("setup.py", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, copy)
    Path(copy, "pyproject.toml").write_text(project, "utf-8")
    command = ["pip", "wheel", "--no-deps", "--wheel-dir", str(ROOT / "dist"), *sys.argv[1:], copy]
    sys.exit(subprocess.call([sys.executable, "-m", *command]))
