"""What an installation holds."""

import shutil
import subprocess
import sys
import zipfile

from support import ROOT

from benchloom.core.source import LAYERS


def test_the_wheel_holds_every_source_file(tmp_path):
    for layer in LAYERS:
        ignored = shutil.ignore_patterns("__pycache__")
        shutil.copytree(ROOT / layer, tmp_path / layer, ignore=ignored)
    files = (path for path in tmp_path.rglob("*") if path.is_file())
    expected = {f"benchloom/{path.relative_to(tmp_path).as_posix()}" for path in files}
    for name in ("pyproject.toml", "setup.py", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, tmp_path)
    command = [sys.executable, "-m", "build", "--wheel", "--no-isolation"]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
    with zipfile.ZipFile(next(tmp_path.glob("dist/*.whl"))) as wheel:
        assert {name for name in wheel.namelist() if name.startswith("benchloom/")} == expected
