"""The worlds that are built on masks and clips: counting, pointing and ordering frames."""

import json
from random import Random

import numpy as np
import pytest
from PIL import Image
from pycocotools import mask as rle
from support.photos import (
    BENT,
    HEIGHT,
    POINTING,
    WIDTH,
    after,
    coco,
    patchwork,
    refuses_all,
    sliding,
    square,
    start,
    write_clip,
)

from benchloom.core.drawing.scenes import Thing
from benchloom.core.errors import InputError
from benchloom.worlds.actions import STOP
from benchloom.worlds.catalogue import open_world
from benchloom.worlds.episode import Episode, replay
from benchloom.worlds.photos.clips import sample
from benchloom.worlds.photos.embedded import opened
from benchloom.worlds.photos.phrases import describe
from benchloom.worlds.solving import solve
from benchloom.worlds.starts import draw_start

PAIR = [square(10), square(100)]


def runs(left, compressed):
    mask = np.zeros((HEIGHT, WIDTH), np.uint8, order="F")
    mask[40:60, left : left + 20] = 1
    ends = np.flatnonzero(np.diff(mask.ravel("F"), append=2)) + 1
    counts = (
        rle.encode(mask)["counts"].decode() if compressed else np.diff(ends, prepend=0).tolist()
    )
    return {"size": [HEIGHT, WIDTH], "counts": counts}


def test_polygons_and_both_kinds_of_runs_are_counted_and_only_the_last_guess_counts(tmp_path):
    spoon = {"segmentation": square(190), "category_id": 2}
    shapes = [square(10), runs(60, False), runs(110, True), spoon]
    file = coco(tmp_path, shapes, image={"license": 4}, licenses=[{"id": 4, "name": "CC BY 2.0"}])
    world, state = start("counting", assets=file, license="other")
    assert (state.category, state.asset.license) == ("tea cup", "CC BY 2.0")
    *marks, guess, _ = solve(world, state, Random(0), "mark_all")
    centres = [(x / WIDTH, 50 / HEIGHT) for x in (20, 70, 120)]
    assert np.allclose([mark.payload for mark in marks], centres, atol=0.003)
    assert guess == ("guess", 3)
    assert replay(world, state, ["('guess', 3)", "('guess', 4)", STOP.text]).reward == 0
    assert after(world, state, "('mark', (0, 1))", "('undo', 'undo')") == state
    assert Episode(world, state).step("('undo', 'undo')").outcome == "refused"


def test_the_highest_count_is_drawn_though_marking_it_all_takes_too_long():
    world, state = start("counting", "hard", min_count=30)
    assert solve(world, state, Random(0)) == [("guess", 30), STOP]
    assert solve(world, state, Random(0), "mark_all") is None


def test_lvis_names_its_photographs_by_address(tmp_path):
    (folder := tmp_path / "train2017").mkdir()
    image = {"file_name": "", "coco_url": "http://example.org/train2017/0.png"}
    file = coco(folder, PAIR, image=image)
    with pytest.raises(InputError, match="Set `media_root`"):
        start("counting", assets=file)
    assert len(start("counting", assets=file, media_root=tmp_path)[1].objects) == 2


@pytest.mark.parametrize("third", [square(150, side=2), square(100)], ids=["speck", "twice"])
def test_a_count_that_cannot_be_seen_is_never_asked(third, tmp_path):
    assert refuses_all("counting", coco(tmp_path, [*PAIR, third]))


@pytest.mark.parametrize(
    ("third", "image", "message"),
    [
        ({"segmentation": square(150), "iscrowd": 1}, {}, "fully labelled"),
        (square(150), {"not_exhaustive_category_ids": [1]}, "fully labelled"),
        (square(150), {"width": 448, "height": 224}, "its masks are for 448 x 224"),
        (square(150), {"file_name": "../0.png"}, "lies below `media_root`"),
        (square(150), {"width": "wide"}, r"images\.0\.width"),
        ({"segmentation": square(150), "id": 0}, {}, "2 annotations have the id"),
        ({"segmentation": square(150), "category_id": 9}, {}, "`category_id` of annotation '2'"),
        ({"segmentation": []}, {}, "no mask"),
        ([[150, 40, 20, 20]], {}, "no mask"),
        (square(900), {}, "leaves the photograph"),
        ([[1, 2, 3, "4", 5, 6]], {}, "not a list of x and y"),
        (runs(150, False) | {"size": [WIDTH, HEIGHT]}, {}, "a mask of size"),
        (runs(150, False) | {"counts": [5, 5]}, {}, "do not add up"),
        (runs(150, True) | {"counts": "55"}, {}, "do not add up"),
        (runs(150, True) | {"counts": "0ooo1"}, {}, "do not add up"),
    ],
)
def test_annotations_that_do_not_fit_are_refused(third, image, message, tmp_path):
    with pytest.raises(InputError, match=message):
        start("counting", assets=coco(tmp_path, [*PAIR, third], image=image))


def test_masks_follow_an_exif_turn_only_where_the_shape_proves_it(tmp_path):
    file, exif = coco(tmp_path, PAIR), Image.Exif()
    exif[274] = 6
    patchwork().rotate(90, expand=True).save(tmp_path / "0.png", exif=exif)
    assert opened(start("counting", assets=file)[1].photo).size == (448, 224)
    exif[274] = 3
    patchwork().save(tmp_path / "0.png", exif=exif)
    with pytest.raises(InputError, match="turned by its EXIF data"):
        start("counting", assets=file)


def test_the_solver_ends_inside_a_bent_object_and_only_the_last_dot_counts(tmp_path):
    file, phrases = coco(tmp_path, [BENT, square(150)]), tmp_path / "refs.json"
    sentences = [{"raw": "The bent cup", "sent": "the bent\ncup"}]
    phrases.write_text(json.dumps([{"ann_id": 0, "image_id": 0, "sentences": sentences}]))
    world, state = start(*POINTING, assets=file, phrases=phrases)
    assert ": the bent cup\n" in world.instruction(state, False)
    *_, last, _ = plan = solve(world, state, Random(0))
    assert len(plan) == 4
    assert 16 < last.payload[0] * WIDTH < 22
    centroid, other = "('mark', (0.19, 0.61))", "('mark', (0.71, 0.45))"
    assert not any(world.solved(after(world, state, last.text, one)) for one in (centroid, other))
    world, state = start(*POINTING, assets=file, phrases=phrases, any_of_category=True)
    assert world.solved(after(world, state, other))


def test_phrases_that_are_shared_foreign_or_pickled_are_refused(tmp_path):
    shapes = [{"segmentation": PAIR[0], "phrases": "A cup"}, {"segmentation": PAIR[1]}]
    file = coco(tmp_path, shapes)
    for name, entry, message in [
        ("refs.json", {"ann_id": 1}, "has a phrase of its own"),
        ("foreign.json", {"ann_id": 7}, "entry 1: the COCO file has no annotation '7'"),
        ("moved.json", {"ann_id": 1, "image_id": 5}, "in that photograph"),
        ("refs(unc).p", {}, "is a pickle"),
    ]:
        (phrases := tmp_path / name).write_text(json.dumps([entry | {"sentences": ["a  cup"]}]))
        with pytest.raises(InputError, match=message):
            start(*POINTING, assets=file, phrases=phrases)


def test_a_generated_phrase_fits_one_thing_by_a_clear_margin():
    placed = [("car", "red", 50), ("car", "blue", 200), ("car", "blue", 210), ("cow", None, 20)]
    placed += [("pig", None, 230), ("hen", None, 30), ("duck", None, 300)]
    things = [Thing(kind, colour, None, None, (x, 200, x + 8, 208)) for kind, colour, x in placed]
    assert {describe(things, 3, Random(seed)) for seed in range(40)} == {
        ("the red car", 0),
        ("the car nearest the left edge", 0),
        ("the car nearest the cow", 0),
    }


def test_a_generated_mask_lies_on_the_thing_that_its_phrase_names():
    world, channels = open_world(*POINTING), {"red": 0, "blue": 2}
    states = (draw_start(world, seed) for seed in range(60))
    state = next(one for one in states if one.phrase.split()[1] in channels)
    inside = np.asarray(opened(state.photo))[np.asarray(opened(state.mask))[..., 0] > 0]
    means, own = inside.mean(axis=0), channels[state.phrase.split()[1]]
    assert means[own] > 1.2 * np.delete(means, own).max()


def test_each_sampler_picks_the_frames_that_its_rule_names():
    frames = [Image.new("L", (8, 8), level) for level in (0, 30, 40, 70, 80, 110, 255, 130, 140)]
    assert sample("salient", frames, 4, 0.15) == [0, 2, 4, 6]
    assert sample("uniform", frames, 3, 0.15) == [2, 4, 6]
    assert sample("salient", frames, 3, 0.9) == [2, 4, 6]
    assert sample("distinct", frames, 4, 0.15) == [0, 3, 6, 7]


@pytest.mark.parametrize("sampler", ["salient", "uniform", "distinct"])
def test_solving_a_clip_puts_its_frames_in_time_order(sampler, tmp_path):
    write_clip(tmp_path / "17.mp4", sliding(16))
    (tmp_path / "captions.json").write_text('[{"id": 17, "label": "a square slides right"}]')
    world, state = start("video_unshuffle", assets=tmp_path, sampler=sampler, strip=True)
    assert "a square slides right" in world.instruction(state, False)
    solved = after(world, state, solve(world, state, Random(0))[0].text)
    slots = np.hsplit(np.asarray(world.render(solved).convert("L"))[100, 8:], 4)
    places = [np.flatnonzero(slot[:224] > 128).mean() for slot in slots]
    assert places == sorted(set(places))


def test_a_still_clip_is_never_used(tmp_path):
    write_clip(tmp_path / "still.mp4", sliding(12, step=0), "nothing moves")
    assert refuses_all("video_unshuffle", tmp_path)


@pytest.mark.parametrize(
    ("count", "caption", "message"),
    [
        (12, None, "has 0 captions"),
        (12, "word " * 99, "1 to 300 characters"),
        (5, "short", "has 5 frames, and needs 6"),
        (0, "broken", "cannot be decoded"),
    ],
)
def test_an_unusable_clip_is_named(count, caption, message, tmp_path):
    write_clip(tmp_path / "clip.mp4", sliding(count or 1), caption)
    if not count:
        (tmp_path / "clip.mp4").write_bytes(b"not a clip")
    with pytest.raises(InputError, match=rf"clip\.mp4 .*{message}"):
        start("video_unshuffle", assets=tmp_path)
