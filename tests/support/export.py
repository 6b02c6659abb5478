"""A release with all that an export can meet, replies to it, and what `eval` makes of both."""

import io
import re
import shutil
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from support import picture, table
from support.benchmark_copies import video
from support.evaluation import corner_mask
from support.model_server import KEY, Http, ModelServer, Say
from support.phystool import scene_source, write_released

from benchloom import api

ODD_DIMENSION = '""" {{ 1/0 }} !function \'os.x\': #'
# By source: each row, with the reply that it gets and the score that this deserves.
CASES = {
    "quiz": [
        ({"question": "Which is red?", "choices": ["N/A", "a cube", "None"], "answer": "B"},
         "<think>A?</think>Answer: B", 1),
        ({"question": "Is <image 2> later than <image 1>?", "choices": ["yes", "no"],
          "answer": "A", "images": ["a.png", "b.jpg"]}, "Let me look.\n\nAnswer: B", 0),
        ({"question": "Which fits?", "choices": ["1.50", "007", "-3"], "answer": "A",
          "answers": ["C"], "images": "a.png"}, "(C)", 1),
        ({"question": '=1+1, "or"\tnot;\n@café\u2028{{ 7*7 }}?', "choices": ["+x", "-y", "@z"],
          "answer": "C", "category": ODD_DIMENSION}, "I cannot tell.", 0),
        ({"question": "Is the door open?", "answer": "yes"}, "Yes, it is.", 1),
        ({"question": "How cold is <image 1>?", "answer": "-3", "images": "b.jpg"}, "-3 °C", 1),
        ({"question": "What colour is the sky?", "answer": "blue"}, "Blue.", 1),
        ({"question": "How many are unseen?", "answer": "7", "images": "../../lost.png"}, "", None),
        ({"question": "How many fail?", "answer": "8"}, Http(400), None),
        ({"question": "How many are refused?", "answer": "0"}, Say("No.", "refusal"), 0),
        ({"question": "How many clips?", "answer": "1", "video": "a.mp4"}, "one", 1),
    ],
    "far": [({"question": "How far is it?", "answer": "10"}, "About 12.2 m.", 0.6)],
    "spots": [
        ({"question": "Point at it.", "images": "a.png", "mask": "mask.png"},
         "[(0.75, 0.25), (0.1, 0.9)]", 0.5),
    ],
    # The picture is sent at half its size, so this point is right only in the pixels asked for.
    "dots": [
        ({"question": "Point there.", "images": "wide.png", "mask": "mask.png"}, "[(1500, 5)]", 1),
    ],
    "why": [({"question": "Why is it wet?", "answer": "because it rained last night"}, "x", None)],
    "secret": [({"question": "Which is hidden?", "choices": ["this", "that"]}, "A", None)],
}  # fmt: skip
PLANS = {
    "Do the shelf job, part 0.": ("measuring tape, handsaw, sanding block", 1),
    "Do the shelf job, part 1.": ("Sanding Block, Hand Saw, Tape Measure", 0),
    "Do the drain job, part 0.": ("Answer: plunger", 1),
    "Do the salad job, part 0.": ("1. Grater\n2. Peeler", 1),
}
EXPECTED = PLANS | {row["question"]: tuple(rest) for own in CASES.values() for row, *rest in own}
_SETTINGS = {
    "quiz": {"missing_media": "keep", "frames": 2},
    "far": {"scoring": {"metric": "mean_relative_accuracy"}},
    "dots": {"scoring": {"coordinates": "pixels"}},
}


def with_a_vector(source):
    """So that a build needs no model."""
    return source | {"columns": source.get("columns", {}) | {"embedding": {"value": "[1, 0]"}}}


def build_whole(project, *sources, **settings):
    settings |= {"embed": {"image": None}, "duplicates": {"near": False}, "select": {"size": "all"}}
    return project.build(*map(with_a_vector, sources), **settings).release


def varied_release(project):
    project.write("a.png", picture(11))
    project.write("b.jpg", picture(12, form="JPEG"))
    project.write("wide.png", picture(13, size=(4096, 64)))
    project.write("mask.png", corner_mask())
    project.write("a.mp4", video())
    write_released(project)
    sources = [scene_source("bench")]
    for name, cases in CASES.items():
        rows = [{"id": f"{name}{at}", "category": name} | row for at, (row, *_) in enumerate(cases)]
        project.write(f"{name}.jsonl", rows)
        masks = {"columns": {"mask": "mask"}} if "mask" in rows[0] else {}
        sources.append({"name": name, "path": f"{name}.jsonl"} | masks | _SETTINGS.get(name, {}))
    return build_whole(project, *sources, name="MMBench mix", splits={"test": 0.6, "dev.1": 0.4})


def unmarked(text):
    return re.sub(r"[<[]image \d+[]>]", "", text)


def replying(replies):
    """A script for the model server, from the reply to each question."""
    by_text = {unmarked(question): reply for question, reply in replies.items()}
    longest_first = sorted(by_text, key=len, reverse=True)

    def script(asked):
        return by_text[next(filter(unmarked(asked.text).__contains__, longest_first))]

    return script


def varied_script():
    return replying({question: reply for question, (reply, _) in EXPECTED.items()})


@dataclass
class Reference:
    """What `benchloom eval` sent and scored."""

    release: Path
    run: Path
    # The parts of each message, by its text.
    sent: dict
    scores: dict

    @classmethod
    def of(cls, release, script, folder):
        server = ModelServer(script)
        try:
            with pytest.MonkeyPatch.context() as patch:
                patch.setenv("OPENAI_BASE_URL", f"{server.url}/v1")
                patch.setenv("OPENAI_API_KEY", KEY)
                api.evaluate(release, "openai:m", folder, overrides=["failures.limit=0.5"])
        finally:
            server.stop()
        sent = {asked.text: asked.parts for asked in server.asked}
        return cls(release, folder, sent, scores_in(folder))

    def figures(self, split):
        return api.score(self.release, self.run, split=split).models["openai:m"]

    def assert_sent(self, messages):
        """Each message is a list of texts and encoded pictures."""
        texts = ["".join(part for part in parts if isinstance(part, str)) for parts in messages]
        assert sorted(texts) == sorted(self.sent)
        for text, parts in zip(texts, messages, strict=True):
            for ours, theirs in zip(self.sent[text], parts, strict=True):
                assert ours == theirs or np.abs(_pixels(ours) - _pixels(theirs)).mean() < 0.5

    def asked_scores(self):
        """A harness ranks no model apart, so there a failed call always counts as wrong."""
        rows = table(self.run, "scores.parquet")
        return {
            row["id"]: 0 if row["status"] == "error" else row["score"]
            for row in rows
            if row["status"] != "missing"
        }


def _pixels(data):
    return np.asarray(Image.open(io.BytesIO(data)).convert("RGB"), float)


def scores_in(folder):
    return {row["id"]: row["score"] for row in table(folder, "scores.parquet")}


def moved_export(release, to, folder, **options):
    result = api.export(release, to, folder / "first", **options)
    return Path(shutil.move(result.out, folder / f"moved {to}")), result
