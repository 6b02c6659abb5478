"""What an installation holds."""

import re
import shutil
import subprocess
import sys
import tomllib
import zipfile
from email import message_from_bytes
from importlib.metadata import packages_distributions

import pytest
from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name
from support import ROOT

from benchloom.core.errors import InputError
from benchloom.core.extras import INSTALLS, not_installed, require
from benchloom.core.source import LAYERS, VERSION, source_files

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]


def names(requirements):
    return {canonicalize_name(Requirement(own).name) for own in requirements}


@pytest.fixture(scope="module")
def wheels(tmp_path_factory):
    """The source's files, and the files and metadata of each wheel."""
    folder = tmp_path_factory.mktemp("wheels")
    for layer in LAYERS:
        shutil.copytree(ROOT / layer, folder / layer, ignore=shutil.ignore_patterns("__pycache__"))
    paths = [path for path in folder.rglob("*") if path.is_file()]
    files = {"source": {f"benchloom/{own.relative_to(folder)}": own.read_bytes() for own in paths}}
    for name in ("pyproject.toml", "setup.py", "slim.py", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, folder)
    for command in ("-m build --wheel --no-isolation", "slim.py --no-build-isolation"):
        subprocess.run([sys.executable, *command.split()], cwd=folder, check=True)
    metadata = {}
    for name in ("benchloom", "benchloom_slim"):
        with zipfile.ZipFile(folder / f"dist/{name}-{VERSION}-py3-none-any.whl") as wheel:
            inside = (own for own in wheel.namelist() if own.startswith("benchloom/"))
            files[name] = {own: wheel.read(own) for own in inside}
            metadata[name] = message_from_bytes(wheel.read(f"{name}-{VERSION}.dist-info/METADATA"))
    return files, metadata


def required(wheels, name):
    return {own for own in wheels[1][name].get_all("Requires-Dist") if "extra ==" not in own}


def test_both_wheels_hold_every_source_file(wheels):
    assert wheels[0]["benchloom"] == wheels[0]["benchloom_slim"] == wheels[0]["source"]


def test_the_slim_wheel_asks_for_some_of_the_same_versions(wheels):
    slim, full = required(wheels, "benchloom_slim"), required(wheels, "benchloom")
    assert slim < full
    assert {"pandas", "pillow"} <= names(slim)
    assert {"apache-beam", "torch"} <= names(full - slim)


def test_each_imported_library_that_may_be_missing_names_the_install_that_has_it(wheels):
    slim = names(required(wheels, "benchloom_slim"))
    extras = PROJECT["optional-dependencies"].items()
    installs = {f"'.[{name}]'": names(own) for name, own in extras if name != "dev"}
    installs["."] = names(PROJECT["dependencies"]) - slim
    code = "\n".join(path.read_text("utf-8") for path in source_files("*.py"))
    imported = set(re.findall(r"^ *(?:import|from) (\w+)", code, re.MULTILINE))
    checked = set()
    for module, packages in packages_distributions().items():
        for target, added in installs.items():
            if module in imported and added & names(packages):
                error = ModuleNotFoundError(name=f"{module}.part")
                assert str(not_installed(error)).endswith(f"pip install {target}"), module
                checked.add(module)
    assert {"cv2", "google", "boto3"} <= checked
    assert set(INSTALLS) == installs.keys()


def test_a_module_that_is_none_of_ours_is_not_blamed_on_the_install():
    require("json", "numpy")
    with pytest.raises(InputError, match="no_such_library") as raised:
        require("numpy", "no_such_library.part")
    assert "pip install" not in str(raised.value)


@pytest.mark.parametrize("minor", [10, 11, 14, 15])
def test_make_admits_the_pythons_that_the_package_does(minor):
    check = re.search(r"-c '(import sys; sys.exit.*)'", (ROOT / "Makefile").read_text())[1]
    code = f"import sys; sys.version_info = (3, {minor}, 2); {check}"
    admitted = subprocess.run([sys.executable, "-c", code]).returncode == 0
    assert admitted == (f"3.{minor}.2" in SpecifierSet(PROJECT["requires-python"]))
