"""The tutorial does what it says, and the links between the docs lead somewhere."""

import json
import logging
import re
import shlex
import shutil
import subprocess
from contextlib import redirect_stdout
from io import BytesIO, StringIO
from pathlib import Path

import pyarrow.parquet as pq
import pytest
from support import ROOT
from support.hub_server import WRITES, HubServer
from typer.testing import CliRunner

from benchloom.cli.main import app

FENCED = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]


class Reader:
    """Follows the page: runs its commands, saves its recipe, and compares what it says they print.

    Commands run in this process, so that the heavy libraries are imported only once.
    """

    def __init__(self, hub, monkeypatch, home):
        self.hub, self.monkeypatch, self.home = hub, monkeypatch, home
        self.printed, self.statuses = "", []

    def sh(self, block):
        self.printed = ""
        for line in block.splitlines():
            program, *arguments = shlex.split(line, comments=True)
            if program == "benchloom":
                self.benchloom(arguments)
            elif program == "cd":
                self.monkeypatch.chdir(*arguments)
            else:
                subprocess.run([program, *arguments], check=True)

    def benchloom(self, arguments):
        if arguments[0] == "publish":
            # Only now, because the build takes its encoders from the usual cache.
            self.hub.stand_in(self.monkeypatch, self.home)
            assert not WRITES & set(self.hub.asked)
            if "--dry-run" in arguments:
                self.monkeypatch.delenv("HF_TOKEN")
        result = CliRunner().invoke(app, arguments, catch_exceptions=False)
        self.printed += result.output
        self.statuses.append((arguments[0], result.exit_code))

    def yaml(self, block):
        Path("recipe.yaml").write_text(block, "utf-8")

    def python(self, block):
        with redirect_stdout(StringIO()) as printed:
            exec(block, {})
        self.printed = printed.getvalue()

    def text(self, block):
        """Each line must have been printed, in this order, however the terminal wrapped it."""
        rest = " ".join(self.printed.split())
        for line in block.splitlines():
            if line != "...":
                _, found, rest = rest.partition(" ".join(line.split()))
                assert found, f"{line!r} is not in:\n{self.printed}"


@pytest.fixture
def hub():
    server = HubServer()
    yield server
    server.stop()
    # `build` silences the log of its process.
    logging.disable(logging.NOTSET)


def test_the_tutorial_leads_from_raw_files_to_a_published_suite(hub, monkeypatch, tmp_path):
    shutil.copytree(ROOT / "examples/tutorial", tmp_path / "examples/tutorial")
    monkeypatch.chdir(tmp_path)
    reader = Reader(hub, monkeypatch, tmp_path)
    for language, block in FENCED.findall((ROOT / "docs/tutorial.md").read_text("utf-8")):
        getattr(reader, language)(block)

    assert reader.statuses == [
        ("init", 0),
        ("build", 0),
        ("build", 0),
        ("audit", 1),
        ("audit", 0),
        ("eval", 0),
        ("publish", 0),
        ("publish", 0),
    ]
    dev, test = (
        pq.read_table(f"outputs/suite/data/default/{split}-00000-of-00001.parquet").to_pylist()
        for split in ("dev", "test")
    )
    assert {(row["question"].split()[0], row["dimension"]) for row in dev + test} == {
        ("How", "Counting"),
        ("On", "Position"),
        ("Which", "Tool use"),
    }
    in_dev, in_test = ({m["hash"] for row in rows for m in row["media"]} for rows in (dev, test))
    assert in_dev
    assert in_test
    assert not in_dev & in_test
    assert "Tool use" in Path("outputs/suite/report.html").read_text("utf-8")
    assert "Tool use" in Path("outputs/run/leaderboard.html").read_text("utf-8")
    models = json.loads(Path("outputs/run/scores.json").read_bytes())["models"]
    assert models["baseline:random"]["score"]["high"] < models["baseline:solver"]["score"]["low"]

    repo = hub.repos["my-lab/suite"]
    assert repo.tags == {"v1.0": repo.head}
    for split, answers in (("dev", [row["answer"] for row in dev]), ("test", [None] * len(test))):
        name = f"data/default/{split}-00000-of-00001.parquet"
        assert repo.files[name] == Path("outputs/public", name).read_bytes()
        assert pq.read_table(BytesIO(repo.files[name]))["answer"].to_pylist() == answers


def prose(page):
    return FENCED.sub("", page.read_text("utf-8"))


def links(page):
    """The relative ones."""
    text = re.sub(r"`[^`\n]*`", "", prose(page))
    return [link for link in re.findall(r"\]\(([^)\s]+)\)", text) if not re.match(r"\w+:", link)]


def anchors(page):
    """As GitHub derives them from the headings."""
    found = set()
    for heading in re.findall(r"^#+ (.+)$", prose(page), re.MULTILINE):
        words = re.sub(r"\]\([^)]*\)|[^\w -]", "", heading.lower()).replace(" ", "-")
        names = (words, *(f"{words}-{number}" for number in range(1, len(found) + 1)))
        found.add(next(name for name in names if name not in found))
    return found


def test_every_relative_link_and_anchor_resolves():
    found = [(page, link) for page in PAGES for link in links(page)]
    assert (ROOT / "README.md", "docs/tutorial.md") in found
    broken = []
    for page, link in found:
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            broken.append(f"{page.relative_to(ROOT)}: {link}")
    assert not broken, "\n".join(broken)


def test_the_index_lists_every_page():
    index = ROOT / "docs/README.md"
    assert {page.name for page in index.parent.glob("*.md")} - set(links(index)) == {index.name}
