"""Small tasks for agents, made without a build, and models that follow a script."""

import io
import json
from functools import cache
from pathlib import Path

import pyarrow.parquet as pq
from PIL import Image, ImageDraw, ImageFont
from support.model_server import Say
from support.play import release_of

from benchloom.agent_tools.web.corpus import corpus_table
from benchloom.core.hashing import bytes_digest, digest, folder_digests
from benchloom.evaluator.agent_tasks.attempt import Work
from benchloom.evaluator.agent_tasks.image_store import ImageStore, Pictures
from benchloom.evaluator.agent_tasks.toolset import Toolset
from benchloom.prompts.library import Prompts
from benchloom.schemas.agent_tasks.key import Call, Checkpoint, Evidence, TraceKey
from benchloom.schemas.agent_tasks.records import Document, Turn
from benchloom.schemas.agent_tasks.settings import Agent
from benchloom.schemas.release import table_file

CODES = {"left": "KX47", "right": "MB92"}
_CORNERS = {"left": (200, 100), "right": (1500, 100)}
DOCUMENTS = [
    Document(url="https://a.example/kx", title="KX47", text="KX47 was registered in Ashby."),
    Document(url="https://a.example/mb", title="MB92", text="MB92 was registered in Corby."),
]


def crop(*box, index=0):
    return "crop", {"image_index": index, "bbox_2d": list(box)}


def search(query):
    return "google_search", {"query": query}


LEFT, RIGHT, ELSEWHERE = crop(80, 250, 150, 470), crop(730, 250, 800, 470), crop(400, 0, 460, 200)
EMPTY, FIND = crop(5, 5, 5, 5), search("KX47")
FETCH = "fetch_webpage", {"url": DOCUMENTS[0].url}


@cache
def scene():
    """Two labels that are too small to read in the view, and the box of each."""
    picture, boxes = Image.new("RGB", (2000, 300), (120, 150, 130)), {}
    pen, font = ImageDraw.Draw(picture), ImageFont.load_default(20)
    for side, corner in _CORNERS.items():
        left, top, right, bottom = pen.textbbox(corner, CODES[side], font)
        boxes[side] = (left - 6, top - 6, right + 6, bottom + 6)
        pen.rectangle((left - 10, top - 10, right + 10, bottom + 10), "white")
        pen.text(corner, CODES[side], "black", font)
    picture.save(buffer := io.BytesIO(), "PNG")
    return buffer.getvalue(), boxes


def look(side="left", name="V1", **changes):
    evidence = Evidence(box=scene()[1][side], text=CODES[side])
    own = {"code_check": {"verifier": "verify_crop_ast"}, "evidence": evidence}
    return Checkpoint(id=name, axis="V", tools=["python_image_processing"], **own | changes)


def find(name="S1", **changes):
    own = {"description": "Look it up (expected: Ashby)", "tools": [FIND[0]], "fact": "Ashby"}
    return Checkpoint(id=name, axis="S", **own | changes)


def key_with(*checkpoints, reference=(LEFT, FIND), order=(), gap=15, **others):
    return TraceKey(
        checkpoints=checkpoints,
        ordering_constraints=[{"sequence": order, "max_gap": gap}] if order else [],
        efficiency={
            "reference_tool_calls": len(reference),
            "max_tool_calls": 6,
            "penalty_per_extra_call": 0.1,
        },
        reference=[Call(tool=tool, arguments=arguments) for tool, arguments in reference],
        **others,
    )


def chain():
    return key_with(look(), find(), order=["V1", "S1"], level=2)


def task(name, key=None, answer="Ashby", copies=1):
    data = scene()[0]
    return {
        "id": name,
        "source": "tasks",
        "source_id": name,
        "content_hash": digest(name),
        "question": f"Task {name}: where was the crate on the left registered?",
        "answer": answer,
        "answer_type": "trace",
        "scoring": (key or chain()).scoring,
        "images": [{"bytes": data}] * copies,
        "media": [{"kind": "image", "hash": bytes_digest(data), "present": True}] * copies,
        "dimension": f"Level {(key or chain()).level}",
        "group": name,
    }


def release_with(folder, rows, corpus=True):
    manifest = json.loads((release_of(folder, rows) / "manifest.json").read_text())
    if corpus:
        (path := folder / table_file("corpus")).parent.mkdir()
        pq.write_table(corpus_table(DOCUMENTS), path)
        manifest["tables"] = {"corpus": len(DOCUMENTS)}
    (folder / "manifest.json").unlink()
    manifest["checksums"] = folder_digests(folder)
    (folder / "manifest.json").write_text(json.dumps(manifest))
    return folder


def kit_in(folder, **settings):
    pq.write_table(corpus_table(DOCUMENTS), corpus := Path(folder, "corpus.parquet"))
    return Toolset.of(Agent(**settings), Prompts(), corpus, folder / "web")


def acted(toolset, folder, calls, answer="Ashby"):
    """The pictures, with their trace, of one call a turn."""
    work = Work(ImageStore(folder), [lambda: scene()[0]])
    with work.bench(toolset.instruments) as bench:
        for turn, (tool, arguments) in enumerate(calls):
            bench.call(tool, arguments, turn)
    turns = [Turn(text="")] * (len(calls) + 1)
    return Pictures(work.trace(item_id="a", turns=turns, answer=answer), folder, [scene()[0]])


def turn_of(asked):
    messages = asked.body.get("messages") or asked.body["contents"]
    return sum(message["role"] in ("assistant", "model") for message in messages)


def following(*moves, **by_task):
    """A move is a call, or whatever else the server can send."""

    def script(asked):
        named = (own for name, own in by_task.items() if f"Task {name}:" in asked.text)
        move = next(named, moves)[turn_of(asked)]
        return Say("Next.", tool=move) if isinstance(move, tuple) else move

    return script


def code(*lines):
    opening = [
        "import os, numpy as np",
        "from PIL import Image",
        "out = os.environ['PROCESSED_IMAGE_SAVE_PATH'] + '/cut.png'",
        "whole = Image.open('pictures/0.png')",
    ]
    return "<code>\n" + "\n".join([*opening, *lines]) + "\n</code>"


SLICE = code("Image.fromarray(np.asarray(whole)[75:141, 160:300]).save(out)")
SEARCHING = "<code>print(google_search('KX47')['context'])</code>"
ANSWER = "It is <answer>Ashby</answer>"
