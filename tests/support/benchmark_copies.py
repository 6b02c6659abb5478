"""Small files in the layouts that the ten preset benchmarks are described to have."""

import base64
import io
import json
import tarfile
import zipfile

import av
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from PIL import Image
from support import picture

LETTER_ONLY = "Please answer with the letter."
OPTIONS = ["a cup", "a pan", "a box", "a mop"]
LETTERED = [f"{letter}. {option}" for letter, option in zip("ABCD", OPTIONS, strict=True)]


def video(tint=0, count=48, form="mp4", codec="libx264", keyframes=10, rotation=0):
    """Frame n has 5n in its red channel."""
    buffer = io.BytesIO()
    with av.open(buffer, "w", format=form) as file:
        stream = file.add_stream(codec, rate=24, options={"g": str(keyframes), "sc_threshold": "0"})
        stream.width, stream.height, stream.pix_fmt = 64, 48, "yuv420p"
        if rotation:
            stream.set_display_rotation(rotation)
        for number in range(count):
            pixels = np.full((48, 64, 3), (5 * number, 40 * tint % 256, 128), np.uint8)
            file.mux(stream.encode(av.VideoFrame.from_ndarray(pixels, "rgb24")))
        file.mux(stream.encode())
    return buffer.getvalue()


def mask(level=255, form="PNG", mode="RGB"):
    """The box from (60, 10) to (80, 30) of a 96 by 64 picture."""
    pixels, buffer = np.zeros((64, 96), np.uint8), io.BytesIO()
    pixels[10:30, 60:80] = level
    Image.fromarray(pixels).convert(mode).save(buffer, form)
    return buffer.getvalue()


def cell(data):
    return {"bytes": data, "path": None}


def parquet(rows):
    buffer = io.BytesIO()
    pq.write_table(pa.Table.from_pylist(rows), buffer)
    return buffer.getvalue()


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return buffer.getvalue()


def tarred(files):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w:gz") as archive:
        for name, data in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(data)
            archive.addfile(member, io.BytesIO(data))
    return buffer.getvalue()


def cosmos():
    def pair(question, **answer):
        return {"question": question, "index2ans": {"A": "yes", "B": "no", "C": None}} | answer

    robot = [pair("Was the cup lifted?", answer="B"), pair("Is it done?", correct_answer="A")]
    return {
        "robovqa/robovqa_benchmark_qa_pairs.json": json.dumps(
            [{"video": "clips/1.mp4", "qa_pairs": robot}]
        ),
        "robovqa/clips.tar.gz": tarred({"./clips/1.mp4": video(1)}),
        "agibot/agibot_benchmark_qa_pairs.json": json.dumps(
            [{"video": "clips/1.mp4", "qa_pairs": pair("What comes next?", answer="A")}]
        ),
    }


def erqa():
    def row(number, question, offsets, count):
        return {
            "question_id": f"ERQA_{number}",
            "question": f"{question} {LETTER_ONLY}",
            "question_type": "Pointing",
            "answer": "B",
            "images": [cell(picture(10 * number + at)) for at in range(count)],
            "visual_indices": offsets,
        }

    rows = [
        row(1, "From  to , what moved? Choices: A. Plan B. B. A cup.", [9, 5], 2),
        row(2, f"What is held? Choices: {' '.join(LETTERED)}", [], 2),
        row(3, "Which dot is the handle?", [0], 1),
    ]
    return {"data/test-00000-of-00001.parquet": parquet(rows)}


def where2place():
    row = {"question_id": 0, "question": "Find free space by the cup.", "question_type": "seen"}
    media = {"image": cell(picture(40)), "mask": cell(mask(form="JPEG"))}
    return {"data/test-00000-of-00001.parquet": parquet([row | media])}


def vsi():
    scene = {"dataset": "arkitscenes", "scene_name": "41069025"}
    count = {"id": 0, "question_type": "object_counting", "question": "How many chairs are there?"}
    near = {
        "id": 7,
        "question_type": "object_rel_distance",
        "question": "What is nearest the sofa?",
    }
    rows = [
        scene | count | {"options": None, "ground_truth": "4"},
        scene | near | {"options": LETTERED, "ground_truth": "C"},
    ]
    return {
        "test.jsonl": rows,
        "test_debiased.parquet": parquet(rows),
        "arkitscenes.zip": zipped({"arkitscenes/41069025.mp4": video(2), "arkitscenes/x.mp4": "x"}),
    }


def omnispatial():
    tasks = ["Complex_Logic", "Dynamic_Reasoning"]
    rows = [
        {"id": "3_0", "question": f"What turns, in {task}?", "options": OPTIONS, "answer": 1}
        | {"task_type": task, "sub_task_type": "Motion_Analysis"}
        for task in tasks
    ]
    pictures = {f"OmniSpatial-test/{task}/3.png": picture(50 + at) for at, task in enumerate(tasks)}
    return {
        "OmniSpatial-test.zip": zipped({"OmniSpatial-test/data.json": json.dumps(rows)} | pictures),
        "OmniSpatial-train.zip": zipped({"OmniSpatial-train/data.json": "[]"}),
    }


def egoschema():
    row = {"question_idx": "00001", "question": "Why does C stir?", "video_idx": "ab-1"}
    row["option"] = [*LETTERED, "E. a tap"]
    return {
        "Subset/test-00000-of-00001.parquet": parquet([row | {"answer": "3"}]),
        "MC/test-00000-of-00001.parquet": parquet([row | {"answer": None}]),
        "videos_chunked_01.zip": zipped({"videos/other.mp4": "x"}),
        "videos_chunked_02.zip": zipped({"videos/ab-1.MP4": video(3)}),
    }


def blink():
    def row(split, task, seed):
        return {
            "idx": f"{split}_{task}_1",
            "question": "Which is closer?",
            "sub_task": task.replace("_", " "),
            "image_1": cell(picture(seed)),
            "image_2": cell(picture(seed + 1)),
            "image_3": None,
            "image_4": None,
            "choices": ["A is closer", "B is closer"],
            "answer": "hidden" if split == "test" else "(B)",
            "prompt": "Which is closer?\n(A) A is closer\n(B) B is closer",
        }

    parts = [(split, task) for split in ("val", "test") for task in ("Jigsaw", "Relative_Depth")]
    return {
        f"{task}/{split}-00000-of-00001.parquet": parquet([row(split, task, 60 + 2 * at)])
        for at, (split, task) in enumerate(parts)
    }


def refspatial():
    row = {"id": 0, "object": "the mug", "suffix": "Use 0 to 1.", "step": 2, "mask": cell(mask(1))}
    return {
        f"data/{split}-00000-of-00001.parquet": parquet(
            [row | {"prompt": f"Point at the {split} spot.", "image": cell(picture(70 + at))}]
        )
        for at, split in enumerate(["location", "placement", "unseen"])
    }


def robospatial():
    def row(category, question, answer, masked=None):
        media = {"img": cell(picture(80)), "depth_image": cell(picture(81)), "mask": masked}
        return {"category": category, "question": question, "answer": answer} | media

    corners = "[(0.6, 0.2), (0.8, 0.2), (0.8, 0.4)]"
    parts = {
        "context": [
            row("context", "Mark free space left of the bed.", corners, cell(mask())),
            row("context", "Mark free space behind the lamp.", corners),
        ],
        "compatibility": [row("compatibility", "Can the bin fit there?", "Yes", cell(mask(0)))],
        "configuration": [row("configuration", "Is the lamp above the bed?", "No")],
    }
    return {f"data/{name}-00000-of-00001.parquet": parquet(rows) for name, rows in parts.items()}


def embspatial():
    row = {"question_id": "mp3d_0", "data_source": "mp3d", "question": "Which is closest to you?"}
    row |= {"answer_options": OPTIONS, "answer": 2, "relation": "close"}
    row["image"] = base64.b64encode(picture(90, form="JPEG")).decode()
    return {"embspatial_bench.json": json.dumps([row]), "embspatial_sft.json": '[{"other": 1}]'}


COPIES = {
    "cosmos-reason1": cosmos,
    "erqa": erqa,
    "where2place": where2place,
    "vsi-bench": vsi,
    "omnispatial": omnispatial,
    "egoschema": egoschema,
    "blink": blink,
    "refspatial-bench": refspatial,
    "robospatial-home": robospatial,
    "embspatial-bench": embspatial,
}


def write_copy(project, preset):
    for name, content in COPIES[preset]().items():
        project.write(f"{preset}/{name}", content)
