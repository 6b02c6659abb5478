"""VisGym's episode files, as demonstrations."""

import json
import os
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from ...core.errors import InputError, RowError, first_fault
from ...core.hashing import digest
from ...core.media.pictures import decode_picture
from ...schemas.simulated.key import TASKS, Demonstration
from ...stages.formats.files import find_files, open_file
from ...stages.formats.table import ReadOptions
from ...stages.sources.media import decoded_media, is_base64_picture

_OPTIONS = ReadOptions(
    "utf-8-sig", None, None, {"history", "stats", "episode", "hash"}.__contains__
)


class _Open(BaseModel):
    model_config = ConfigDict(extra="allow", allow_inf_nan=False)


class _Step(_Open):
    step: int | None = None
    prompt: str
    # Base64; in VisGym's text mode, the ASCII frame.
    image: str | None = None
    action: str | None = None
    vlm_output: str | None = None
    info: dict[str, Any] | None = None


class _Stats(_Open):
    reward: float


class _Episode(_Open):
    hash: str | None = None
    stats: _Stats
    history: list[_Step] = Field(min_length=1)


def episode_files(written: Sequence[str], base: Path) -> dict[str, Path]:
    """By a name that keeps the folders below the recipe's path, which say the task."""
    found = {}
    for own in written:
        files = find_files(own, base)
        if not files.data:
            raise InputError(f"gym.episode_files: {own} has no JSON or JSON Lines file.")
        for path in files.data:
            # Whole, so that a public copy knows which folders to withhold.
            whole = Path(own).is_absolute() and not path.is_relative_to(base)
            found[(path if whole else Path(os.path.relpath(path, base))).as_posix()] = path
    return found


def read_episodes(files: dict[str, Path], counts: Counter[str]) -> Iterator[Demonstration]:
    """Those that won, each once. `counts` gains the fate of every episode."""
    seen = set()
    for name, path in files.items():
        for row in open_file(path, name, _OPTIONS).rows():
            origin = f"{name}, {row.place}"
            try:
                if row.problem:
                    raise RowError("", row.problem)
                episode = _Episode.model_validate(row.fields)
                own = _demonstration(episode, origin, path) if episode.stats.reward == 1 else None
            except (ValidationError, RowError) as error:
                cause = error.detail if isinstance(error, RowError) else first_fault(error)
                raise InputError(
                    f"gym.episode_files: {origin}: {cause}. A VisGym episode has `stats` and a "
                    "`history` of steps; mend or remove this one."
                ) from None
            fate = "not_won" if own is None else "repeated" if own.id in seen else "kept"
            counts.update(["drawn", fate])
            if own and fate == "kept":
                seen.add(own.id)
                yield own


def _demonstration(episode: _Episode, origin: str, path: Path) -> Demonstration:
    steps = sorted(episode.history, key=lambda step: step.step or 0)
    prompts, images, replies = [], [], []
    for number, step in enumerate(steps):
        if is_base64_picture(step.image or ""):
            data = decoded_media(str(step.image), "image") or b""
            decode_picture(data)
            images.append(data)
            prompts.append(step.prompt)
        elif step.image and "\n" not in step.image:
            raise RowError("", f"the image of step {number} is neither base64 nor ASCII art")
        else:
            repeated = not step.image or step.image in step.prompt
            prompts.append(step.prompt if repeated else f"{step.image}\n\n{step.prompt}")
        if not (reply := step.vlm_output or step.action):
            raise RowError("", f"step {number} has no `action` or `vlm_output`")
        replies.append(reply)
    if 0 < len(images) < len(steps):
        raise RowError("", f"only {len(images)} of its {len(steps)} steps have an image")
    others = episode.model_dump(exclude={"history"})
    named = str(others.get("env_id") or "").split("/")
    task = next((part for part in [*named, *reversed(path.parts)] if part in TASKS), None)
    start = episode.hash or digest(steps[0].prompt, steps[0].image)
    feedback = [(step.info or {}).get("env_feedback") for step in steps]
    return Demonstration(
        id=f"visgym-{digest(task, start, replies)[:16]}",
        origin=origin,
        task=task,
        setting=named[1] if len(named) > 1 else None,
        state_hash=start,
        prompts=prompts,
        images=images,
        actions=[step.action or reply for step, reply in zip(steps, replies, strict=True)],
        replies=replies,
        feedback=[None if line is None else str(line) for line in feedback],
        meta=json.dumps(others, ensure_ascii=False),
    )
