"""Hub sources, through the real `datasets` client against a loopback server."""

import hashlib
import io
import json
import os
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote, urlparse

import datasets
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from support import embedded_rows, picture, rows_of
from support.benchmark_copies import omnispatial

COMMIT = "a" * 40
CARD = """---
configs:
- config_name: main
  default: true
  data_files:
  - {split: test, path: test.parquet}
  - {split: train, path: train.parquet}
---
"""


def parquet(count):
    rows = [
        row | {"image": {"bytes": picture(at), "path": ""}}
        for at, row in enumerate(embedded_rows(count))
    ]
    features = datasets.Features.from_arrow_schema(pa.Table.from_pylist(rows).schema)
    features["image"] = datasets.Image()
    buffer = io.BytesIO()
    pq.write_table(pa.Table.from_pylist(rows, features.arrow_schema), buffer)
    return buffer.getvalue()


FILES = {"README.md": CARD.encode(), "test.parquet": parquet(3), "train.parquet": parquet(5)}
# A repository of plain files and archives, as some presets have.
FILES |= omnispatial()
LISTING = [
    {"type": "file", "path": name, "size": len(data), "oid": COMMIT} for name, data in FILES.items()
]


class Hub(BaseHTTPRequestHandler):
    def do_GET(self):
        path = unquote(urlparse(self.path).path)
        name = path.rpartition("/")[2]
        if "/lab/quiz" not in path:
            self.reply(404, b"{}", "RepoNotFound")
        elif "/resolve/" in path:
            self.reply(*((200, FILES[name]) if name in FILES else (404, b"", "EntryNotFound")))
        elif "/tree/" in path:
            self.reply(200, json.dumps(LISTING).encode())
        else:
            siblings = [{"rfilename": name} for name in FILES]
            self.reply(
                200, json.dumps({"id": "lab/quiz", "sha": COMMIT, "siblings": siblings}).encode()
            )

    do_HEAD = do_GET

    def do_POST(self):
        asked = unquote(self.rfile.read(int(self.headers["Content-Length"])).decode())
        self.reply(200, json.dumps([entry for entry in LISTING if entry["path"] in asked]).encode())

    def reply(self, status, body, error=None):
        self.send_response(status)
        self.send_header("Content-Length", str(len(body)))
        self.send_header("ETag", hashlib.sha1(body).hexdigest())
        self.send_header("X-Repo-Commit", COMMIT)
        if error:
            self.send_header("X-Error-Code", error)
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(body)

    def log_message(self, *arguments):
        pass


@pytest.fixture
def environment(tmp_path):
    server = ThreadingHTTPServer(("127.0.0.1", 0), Hub)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    yield os.environ | {
        "HF_ENDPOINT": f"http://127.0.0.1:{server.server_port}",
        "HF_HOME": str(tmp_path / "hf"),
        "HF_HUB_DISABLE_TELEMETRY": "1",
    }
    server.shutdown()
    server.server_close()


def test_init_and_build_from_a_hub_id(project, environment):
    started = project.run("init", "lab/quiz", "--json", env=environment)
    assert json.loads(started.stdout)["sources"]["quiz"]["items"] == 3, started.stderr
    assert "read the split 'test'" in started.stderr
    settings = ["--set", "sources.quiz.split=train", "--set", f"sources.quiz.revision={COMMIT}"]
    built = project.run("build", "recipe.yaml", "--out", "out", *settings, env=environment)
    assert built.returncode == 0, built.stderr
    assert {row["images"][0]["bytes"] for row in rows_of(project.folder / "out")} == set(
        map(picture, range(5))
    )


@pytest.mark.slow
def test_a_preset_downloads_its_own_files_only(project, environment):
    project.recipe({"preset": "omnispatial", "hub": "lab/quiz"})
    result = project.run("build", "recipe.yaml", "--dry-run", "--json", env=environment)
    assert json.loads(result.stdout)["counts"] == {"read": 2, "rejected": 0}, result.stderr
    fetched = project.folder.glob("hf/hub/*/snapshots/*/*")
    assert [path.name for path in fetched] == ["OmniSpatial-test.zip"]


def test_an_unknown_dataset_is_explained(project, environment):
    result = project.run("init", "lab/nothing", env=environment)
    assert result.returncode == 2
    assert "lab/nothing: could not be loaded from the Hub" in result.stderr


def test_an_audit_reads_every_split_of_a_hub_dataset(project, environment):
    result = project.run("audit", "lab/quiz", "--json", env=environment)
    audit = json.loads(result.stdout)
    assert (result.returncode, audit["items"]) == (1, 8), result.stderr
    (leak,) = (finding for finding in audit["findings"] if finding["check"] == "split_leak")
    assert leak["evidence"] == {"splits": {"test": 3, "train": 3}}
