"""Small releases of plans and episodes, made without a build."""

import base64
import io
import json
import shutil
from functools import cache
from random import Random

import pyarrow as pa
import pyarrow.parquet as pq
from support import ROOT, picture

from benchloom.core.hashing import bytes_digest, digest, folder_digests
from benchloom.evaluator.simulated.games import Game
from benchloom.schemas.release import ITEM_SCHEMA, LEDGER_SCHEMA
from benchloom.schemas.simulated.key import WorldKey
from benchloom.worlds.catalogue import open_world
from benchloom.worlds.solving import solve
from benchloom.worlds.starts import draw_start, saved_start, state_hash


@cache
def game(task, seed=0, setting="easy", level=None, kind=None):
    world = open_world(task, setting, {"disturbed": True} if kind == "disturbed" else {})
    start = draw_start(world, seed)
    key = WorldKey(
        task=task,
        setting=setting,
        state_hash=state_hash(task, world, start),
        level=level,
        kind=kind,
        start=saved_start(task, setting, world, start),
        fewest=world.fewest(start),
    )
    return Game(key, world, start)


def desk(seed=0, kind="clean", setting="easy"):
    return game("tabletop", seed, setting, "execution", kind)


def planned(seed=0, setting="easy"):
    return game("tabletop", seed, setting, "planning")


def winning(own):
    return [action.text for action in solve(own.world, own.start, Random(0))]


def row(name, own, key=None, **changes):
    """The item of a game. `key` changes its key."""
    own.world.render(own.start).save(buffer := io.BytesIO(), "PNG")
    plan, frame = own.key.level == "planning", buffer.getvalue()
    world_key = own.key.model_copy(update=key or {})
    return {
        "id": name,
        "source": "worlds",
        "source_id": name,
        "content_hash": digest(name),
        "question": own.world.goal(own.start) if plan else own.world.instruction(own.start, False),
        "answer": "\n".join(winning(own)),
        "answer_type": "plan" if plan else "episode",
        "scoring": world_key.scoring,
        "images": [{"bytes": frame}],
        "media": [{"kind": "image", "hash": bytes_digest(frame), "present": True}],
        "dimension": world_key.level or world_key.task,
        "group": name,
    } | changes


def question(name, level, reason=None):
    key = {"level": level, "kind": "ramp", "reason": reason, "start": None, "fewest": None}
    choices = {"choices": ["It stays.", "It slides."], "answer": "B", "answer_type": "choice"}
    return row(name, planned(), key, question=f"What of the {name}?", **choices)


def release_of(folder, rows):
    """A stored release, with these rows in the place of its own."""
    shutil.copytree(ROOT / "tests/stored/releases/format-1", folder, ignore=lambda *_: ["data"])
    (data := folder / "data/default").mkdir(parents=True)
    pq.write_table(pa.Table.from_pylist(rows, ITEM_SCHEMA), data / "test-00000-of-00001.parquet")
    kept = [own | {"origin": own["id"], "fate": "kept"} for own in rows]
    pq.write_table(pa.Table.from_pylist(kept, LEDGER_SCHEMA), folder / "ledger.parquet")
    manifest = json.loads((folder / "manifest.json").read_text())
    (folder / "manifest.json").unlink()
    dimensions = [own["dimension"] for own in rows]
    manifest["dimensions"] = {
        name: dict.fromkeys(("pool", "kept"), dimensions.count(name)) for name in dimensions
    }
    manifest["counts"]["kept"] = len(rows)
    manifest |= {"splits": {"test": len(rows)}, "checksums": folder_digests(folder)}
    (folder / "manifest.json").write_text(json.dumps(manifest))
    return folder


def stored(folder, model="openai:m"):
    rows = map(json.loads, (folder / "replies.jsonl").read_text().splitlines())
    return {own["id"]: own for own in rows if own["model"] == model}


def visgym_episode(number, reward=1, **changes):
    image = base64.b64encode(picture(number, form="JPEG")).decode()
    history = [
        {
            "step": step,
            "prompt": f"Step {step}. A stray <video> tag.",
            "image": image,
            "action": action,
            "vlm_output": f"<think></think><answer>{action}</answer>",
            "info": {"env_feedback": "ok"},
        }
        | changes
        for step, action in enumerate(["('move', 1)", "('stop', 'stop')"])
    ]
    stats = {"step": 2, "reward": reward, "terminated": True, "truncated": False}
    return {"episode": number, "hash": f"{number:064x}", "stats": stats, "history": history}
