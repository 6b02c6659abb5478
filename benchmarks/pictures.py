"""Plant rescaled JPEG copies among real pictures; count those found and the false matches."""

import random
from pathlib import Path

from benchloom.core.hashing import file_digest
from benchloom.schemas.item import Medium
from benchloom.schemas.item_pictures import open_picture
from benchloom.stages.duplicates.pictures import copied_pictures, thumbnail

COPIES = 200
# Scale and JPEG quality.
CHANGES = [(1.0, 70), (0.75, 85), (0.5, 85), (0.5, 60), (0.3, 80)]


def measure(shared: Path, work: Path) -> None:
    folders = (shared / "data/pool", shared / "data/math-vision")
    paths = sorted(
        p for folder in folders for p in folder.rglob("*") if p.suffix in (".jpg", ".png")
    )
    real = {medium.key: medium for medium in map(_medium, paths)}
    thumbnails = {key: thumbnail(open_picture(medium)) for key, medium in real.items()}
    matched = len(copied_pictures(real, thumbnails))
    print(f"{len(real)} different files; matched to each other: {matched}")
    (work / "copies").mkdir(parents=True, exist_ok=True)
    for scale, quality in CHANGES:
        planted, pairs = {}, set()
        for key in random.Random(0).sample(sorted(real), COPIES):
            image, path = open_picture(real[key]), work / "copies" / f"{key}.jpg"
            size = tuple(max(1, round(side * scale)) for side in image.size)
            image.resize(size).save(path, quality=quality)
            copy = _medium(path)
            planted[copy.key], thumbnails[copy.key] = copy, thumbnail(open_picture(copy))
            pairs.add(frozenset((key, copy.key)))
        found = set(map(frozenset, copied_pictures(real | planted, thumbnails).items()))
        hits, false = len(found & pairs), len(found - pairs)
        print(f"scale {scale}, quality {quality}: found {hits} of {COPIES}, {false} false")


def _medium(path: Path) -> Medium:
    return Medium("image", path.name, path.name, str(path), file_digest(path))
