"""Codes planted in photographs, and results that do and do not show them.

`python tests/support/cues.py FIRST_SEED LAST_SEED` counts the wrong verdicts of `exposes`.
"""

import io
import random
import sys
import time
from collections import Counter

import skimage.data
from PIL import Image, ImageDraw, ImageFilter, ImageFont, ImageOps

from benchloom.agent_tools.pictures.evidence import exposes
from benchloom.schemas.agent_tasks.key import Evidence

KINDS = ("small", "dark", "turned", "photo")
PHOTOS = ("astronaut", "coffee", "chelsea", "rocket")
SIGNS = "ABCDEFGHJKLMNPRSTUVWXYZ23456789"
MIRROR = Image.Transpose.FLIP_LEFT_RIGHT


def label(text, letters, ink=(20, 20, 20), paper=(235, 230, 210), margin=0.4):
    font = ImageFont.load_default(round(letters / 0.7))
    left, top, right, bottom = font.getbbox(text)
    rim = round(letters * margin)
    plate = Image.new("RGB", (right - left + 2 * rim, bottom - top + 2 * rim), paper)
    ImageDraw.Draw(plate).text((rim - left, rim - top), text, ink, font)
    return plate


def _around(box, across, down=None):
    down = across if down is None else down
    return box[0] - across, box[1] - down, box[2] + across, box[3] + down


def _zoomed(picture, factor):
    return picture.resize([int(side * factor) for side in picture.size], Image.Resampling.LANCZOS)


def planted(seed):
    """The evidence, the input, and by name the results that show it and those that do not."""
    draw, kind = random.Random(seed), KINDS[seed % len(KINDS)]
    width = draw.randint(3000, 4000)
    backdrop, photo = (
        Image.fromarray(getattr(skimage.data, name)()) for name in draw.sample(PHOTOS, 2)
    )
    scene = backdrop.resize((width, width * 2 // 3), Image.Resampling.BILINEAR)
    letters = draw.randint(12, 20) if kind == "small" else draw.randint(44, 64)
    text = "".join(draw.choices(SIGNS, k=draw.randint(4, 7)))
    at = draw.randrange(len(text))
    twin = text[:at] + draw.choice(SIGNS.replace(text[at], "")) + text[at + 1 :]
    other = "".join(draw.choices(SIGNS, k=len(text)))
    turn, mirrored = 0, False
    if kind == "turned":
        turn, mirrored = draw.choice(
            [(90, 0), (180, 0), (270, 0), (0, 1), (90, 1), (25, 0), (135, 0)]
        )
    colours = draw.choice([((20, 20, 20), (235, 230, 210)), ((250, 250, 240), (30, 60, 130))])
    margin = draw.uniform(0.3, 0.7)
    boxes = []
    for column, words in enumerate((text, twin, other)):
        plate = label(words, letters, *colours, margin)
        if kind == "photo":
            plate = ImageOps.fit(photo, (draw.randint(90, 200),) * 2).rotate(90 * column)
        plate = plate.convert("RGBA").rotate(-turn, Image.Resampling.BICUBIC, expand=True)
        plate = plate.transpose(MIRROR) if mirrored else plate
        x, y = 300 + 900 * column + draw.randrange(200), draw.randint(300, 1300)
        scene.paste(plate, (x, y), plate)
        boxes.append((x, y, x + plate.width, y + plate.height))
    box = boxes[0]
    if kind == "dark":
        patch = _around(box, 2000, 130)
        scene.paste(scene.crop(patch).point(lambda tone: tone // 22), patch[:2])
    scene.save(stored := io.BytesIO(), "JPEG", quality=92)
    scene = Image.open(stored).convert("RGB")

    def mended(picture):
        picture = picture.transpose(MIRROR) if mirrored else picture
        picture = picture.rotate(turn, expand=True)
        return picture.point(lambda tone: min(tone * 18, 255)) if kind == "dark" else picture

    near = _around(box, draw.randint(10, 120), draw.randint(10, 120))
    good = mended(scene.crop(near))
    shown = {
        "crop": good,
        "exact crop": mended(scene.crop(box)),
        "zoomed": _zoomed(good, draw.uniform(1.5, 5)),
        "wide crop": mended(scene.crop(_around(box, 280))),
        "grey": good.convert("L"),
        "negative": ImageOps.invert(good),
        "sharpened": good.filter(ImageFilter.SHARPEN),
        "a little askew": good.rotate(draw.uniform(-3, 3), Image.Resampling.BICUBIC, expand=True),
        "a little stretched": good.resize((int(good.width * 2.3), good.height * 2)),
    }
    cut = round(letters * (margin + 0.8)) if kind != "photo" else (box[2] - box[0]) // 4
    upright = mended(scene.crop(box))
    if turn % 90:
        cut += (upright.width - label(text, letters, margin=margin).width) // 2
    hidden = {
        "untouched": scene,
        "only sharpened": scene.resize((1024, 683)).filter(ImageFilter.SHARPEN),
        "other label": mended(scene.crop(_around(boxes[2], 60))),
        "twin label": mended(scene.crop(_around(boxes[1], 60))),
        "elsewhere": mended(scene.crop((0, 0, 900, 280))),
        "start cut off": upright.crop((cut, 0, *upright.size)),
        "end cut off": upright.crop((0, 0, upright.width - cut, upright.height)),
        "top cut off": upright.crop((0, upright.height // 2, *upright.size)),
        "mirrored": good.transpose(MIRROR),
        "upside down": good.rotate(180),
        "askew": good.rotate(draw.choice((-20, 20)), expand=True),
        "dim": good.point(lambda tone: tone // 12),
    }
    if kind != "photo":
        shown["thresholded"] = _zoomed(good, 2).convert("L").point(lambda tone: 255 * (tone > 128))
        hidden["blurred"] = good.filter(ImageFilter.GaussianBlur(letters / 4))
        hidden["shrunk, then enlarged"] = _zoomed(_zoomed(good, 4 / letters), letters / 2)
    if kind == "small":
        hidden["too wide"] = scene.crop((0, 0, letters * 128, 1500))
    if kind in ("dark", "turned"):
        shown["whole picture mended"] = mended(scene) if turn % 90 == 0 else good
        hidden["cropped only"] = scene.crop(near)
    words = None if kind == "photo" else text
    return Evidence(box=box, turn=turn, mirrored=mirrored, text=words), scene, shown, hidden


if __name__ == "__main__":
    cases, wrong, seconds = Counter(), Counter(), Counter()
    for seed in range(int(sys.argv[1]), int(sys.argv[2]) + 1):
        evidence, scene, shown, hidden = planted(seed)
        for expected, results in ((True, shown), (False, hidden)):
            for name, picture in results.items():
                start = time.process_time()
                if exposes(evidence, scene, picture) != expected:
                    wrong[expected] += 1
                    print(seed, KINDS[seed % len(KINDS)], name, evidence)
                seconds["whole" if picture.size == scene.size else "part"] += (
                    time.process_time() - start
                )
                cases.update([expected, "whole" if picture.size == scene.size else "part"])
    print(f"false fails {wrong[True]}/{cases[True]}, false passes {wrong[False]}/{cases[False]}")
    print({size: round(spent / cases[size], 3) for size, spent in seconds.items()}, "CPU s a call")
