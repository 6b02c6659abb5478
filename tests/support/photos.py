"""Photographs, COCO files and clips for the tests of the photo worlds."""

import json
from random import Random

import av
import numpy as np
from PIL import Image, ImageDraw

from benchloom.worlds.catalogue import open_world
from benchloom.worlds.episode import replay
from benchloom.worlds.starts import draw_start

WIDTH, HEIGHT = 224, 112
POINTING = "referring_dot_pointing", "single"
# An L, whose centroid lies outside it.
BENT = [[10, 10, 26, 10, 26, 90, 110, 90, 110, 100, 10, 100]]


def after(world, state, *texts):
    return replay(world, state, texts).state


def refuses_all(task, folder, **changes):
    world = open_world(task, "easy", {"assets": str(folder), **changes})
    return all(world.draw(Random(seed)) is None for seed in range(4))


def start(task, setting="easy", seed=0, **changes):
    changes = {key: str(v) if hasattr(v, "parts") else v for key, v in changes.items()}
    world = open_world(task, setting, changes)
    return world, draw_start(world, seed)


def patchwork(seed=0, size=(WIDTH, HEIGHT)):
    colours = np.random.default_rng(seed).integers(256, size=(9, 15, 3), dtype=np.uint8)
    return Image.fromarray(colours).resize(size, Image.Resampling.NEAREST)


def square(left, top=40, side=20):
    return [[left, top, left + side, top, left + side, top + side, left, top + side]]


def coco(folder, shapes, photos=1, image=None, **fields):
    """Each shape is a segmentation, or an annotation's fields. Every photograph has them all."""
    images, annotations = [], []
    for number in range(photos):
        patchwork(number).save(folder / f"{number}.png")
        entry = {"id": number, "file_name": f"{number}.png", "width": WIDTH, "height": HEIGHT}
        images.append(entry | (image or {}))
        for shape in shapes:
            own = shape if "segmentation" in shape else {"segmentation": shape}
            annotations.append({"id": len(annotations), "image_id": number, "category_id": 1} | own)
    document = {
        "images": images,
        "annotations": annotations,
        "categories": [{"id": 1, "name": "tea_cup"}, {"id": 2, "name": "spoon"}],
    }
    path = folder / "coco.json"
    path.write_text(json.dumps(document | fields))
    return path


def sliding(count, step=8):
    """Frames of a white square that moves to the right."""
    frames = [Image.new("RGB", (160, 96)) for _ in range(count)]
    for at, frame in enumerate(frames):
        ImageDraw.Draw(frame).rectangle((at * step, 30, at * step + 30, 60), "white")
    return frames


def write_clip(path, frames, caption=None):
    with av.open(path, "w") as file:
        stream = file.add_stream("mpeg4", rate=10)
        stream.width, stream.height = frames[0].size
        for frame in frames:
            file.mux(stream.encode(av.VideoFrame.from_image(frame)))
        file.mux(stream.encode())
    if caption:
        path.with_suffix(".txt").write_text(caption)
