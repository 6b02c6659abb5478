"""The rules of the photo worlds, what they refuse to ask, and how they read the user's files."""

import colorsys
import json
import shutil
from pathlib import Path
from random import Random

import numpy as np
import pytest
import skimage.data
from PIL import Image, ImageDraw, ImageOps
from support.photos import (
    BENT,
    HEIGHT,
    POINTING,
    WIDTH,
    after,
    coco,
    patchwork,
    refuses_all,
    square,
    start,
)

from benchloom.core.errors import InputError
from benchloom.worlds.catalogue import open_world
from benchloom.worlds.episode import Episode, replay
from benchloom.worlds.photos.colorization import Tint
from benchloom.worlds.photos.embedded import opened
from benchloom.worlds.solving import solve
from benchloom.worlds.starts import draw_start, open_start, saved_start, state_hash

PHOTO_TASKS = ["colorization", "jigsaw", "zoom_in_puzzle", "mental_rotation_2d"]


def gap(one, other):
    return np.abs(np.asarray(one, int) - np.asarray(other, int)).mean()


@pytest.fixture(scope="module")
def real(tmp_path_factory):
    folder = tmp_path_factory.mktemp("real")
    for name in ("astronaut.png", "chelsea.png", "coffee.png", "rocket.jpg"):
        shutil.copy(Path(skimage.data.__file__).with_name(name), folder)
    return folder


@pytest.mark.parametrize("task", PHOTO_TASKS)
def test_a_start_from_a_real_photograph_plays_once_the_file_is_gone(task, real, tmp_path):
    folder = shutil.copytree(real, tmp_path / "photos")
    world, state = start(task, "hard", assets=folder, license="cc0-1.0")
    assert (folder / world.asset(state).name).exists()
    assert world.asset(state).license == "cc0-1.0"
    saved = saved_start(task, "hard", world, state)
    shutil.rmtree(folder)
    assert str(tmp_path) not in saved.model_dump_json()
    assert len(json.dumps(world.canonical(state))) < 500
    again, same = open_start(saved)
    assert again.render(same) == world.render(state)
    assert replay(again, same, [one.text for one in solve(again, same, Random(0))]).reward == 1


@pytest.mark.parametrize("task", [*PHOTO_TASKS, "counting", POINTING[0], "video_unshuffle"])
def test_each_seed_generates_its_own_asset(task):
    world = open_world(task, "single" if task == POINTING[0] else "hard")
    assets = [world.asset(draw_start(world, seed)) for seed in range(3)]
    assert len({asset.id for asset in assets}) == 3
    assert {asset.name for asset in assets} == {None}


def test_shares_are_disjoint_across_worlds_and_between_a_folder_and_its_coco_file(tmp_path):
    file = coco(tmp_path, [{"segmentation": BENT, "phrases": "the bent one"}, square(150)], 4)
    sources = [("counting", "easy", file), (*POINTING, file), ("jigsaw", "easy", file)]
    used = [
        {
            start(task, setting, seed, assets=assets, share=share)[1].asset.id
            for task, setting, assets in [*sources, ("jigsaw", "easy", tmp_path)]
            for seed in range(3)
        }
        for share in ((0, 0.5), (0.5, 1))
    ]
    assert (len(used[0]), len(used[1]), len(used[0] | used[1])) == (2, 2, 4)


def test_turned_deep_palette_and_transparent_files_are_read_as_they_look(tmp_path):
    upright, exif = patchwork(size=(324, 216)), Image.Exif()
    exif[274] = 6
    grey = ImageOps.autocontrast(upright.convert("L"))
    clear, behind = upright.convert("RGBA"), upright.copy()
    clear.paste((0, 0, 0, 0), (0, 0, 80, 80))
    behind.paste("white", (0, 0, 80, 80))
    cases = {
        "turned.JPG": (upright.rotate(90, expand=True), {"exif": exif, "quality": 95}, upright),
        "deep.png": (Image.fromarray(np.asarray(grey, np.uint16) * 257), {}, grey),
        "palette.gif": (upright.quantize(), {}, upright),
        "clear.png": (clear, {}, behind),
        "print.tif": (upright.convert("CMYK"), {}, upright),
    }
    for name, (stored, options, looks) in cases.items():
        (folder := tmp_path / name).mkdir()
        stored.save(folder / name, **options)
        assert gap(opened(start("jigsaw", assets=folder)[1].photo), looks.convert("RGB")) < 8, name


def test_an_unusable_file_is_named_once_and_does_not_change_what_a_seed_gives(tmp_path):
    (tmp_path / "broken.jpg").write_bytes(b"not a picture")
    with pytest.raises(InputError, match=r"no asset can be used: .*broken\.jpg is none of JPEG"):
        start("jigsaw", assets=tmp_path)
    folder = tmp_path / "mixed"
    folder.mkdir()
    patchwork().save(folder / "good.png")
    patchwork(size=(40, 40)).save(folder / "tiny.png")
    with (folder / "huge.png").open("wb") as file:
        file.truncate(129 * 2**20)
    world = open_world("jigsaw", "easy", {"assets": str(folder)})
    with pytest.warns(UserWarning, match="Skipped") as caught:
        first = [draw_start(world, seed) for seed in range(6)]
    huge, tiny = sorted(str(warning.message) for warning in caught)
    assert "huge.png is larger than 128 MiB" in huge
    assert "tiny.png is 40 x 40 pixels" in tiny
    assert [draw_start(world, seed) for seed in range(6)] == first


@pytest.mark.parametrize(
    ("task", "change"),
    [
        ("jigsaw", {"photo": "AAAA"}),
        ("jigsaw", {"order": [0, 0, 1, 2]}),
        ("jigsaw", {"order": [1, 0, 2]}),
        ("zoom_in_puzzle", {"windows": []}),
        ("colorization", {"centre": [0, 0]}),
    ],
)
def test_a_damaged_saved_start_is_refused(task, change, real):
    saved = saved_start(task, "easy", *start(task, assets=real))
    with pytest.raises(InputError, match=f"not a state of {task}"):
        open_start(saved.model_copy(update={"state": saved.state | change}))


def test_jigsaw_actions_move_the_tiles_as_the_instruction_says(real):
    world, state = start("jigsaw", assets=real)
    whole = state.model_copy(update={"order": (0, 1, 2, 3)})

    def tiles(*texts):
        rows = np.vsplit(np.asarray(world.render(after(world, whole, *texts))), 2)
        return [tile.tobytes() for row in rows for tile in np.hsplit(row, 2)]

    a, b, c, d = tiles()
    assert tiles("('reorder', [1, 2, 3, 0])") == [b, c, d, a]
    assert tiles("('swap', ((0, 1), (1, 1)))") == [a, d, c, b]
    assert Episode(world, state).step("('swap', ((0, 1), (0, 1)))").outcome == "refused"
    assert state_hash("jigsaw", world, whole) != state_hash("jigsaw", world, state)


def test_the_swap_solver_takes_the_fewest_swaps_in_an_order_that_the_seed_gives(real):
    world, state = start("jigsaw", "hard", assets=real, min_swaps=7)
    assert world.distance(state) >= 7
    two_cycles = state.model_copy(update={"order": (1, 2, 3, 0, 4, 6, 7, 5, 8)})
    one, same, other = (solve(world, two_cycles, Random(seed), "swap") for seed in (1, 1, 2))
    assert one == same != other
    assert len(one) == len(other) == 3 + 2 + 1


def twice(image):
    return Image.fromarray(np.tile(np.asarray(image), (1, 2, 1)))


def parted(image):
    ImageDraw.Draw(image).rectangle((0, HEIGHT / 2 - 8, WIDTH, HEIGHT / 2 + 8), "white")
    return image


def half_turn(image):
    return Image.fromarray(np.vstack([image, image.rotate(180)]))


SHADED = Image.linear_gradient("L")


@pytest.mark.parametrize(
    ("task", "photo"),
    [
        ("jigsaw", twice(patchwork())),
        ("jigsaw", parted(patchwork())),
        ("jigsaw", SHADED),
        ("zoom_in_puzzle", SHADED),
        ("mental_rotation_2d", half_turn(patchwork())),
        ("mental_rotation_2d", Image.radial_gradient("L")),
        ("colorization", Image.new("RGB", (99, 99), (128, 126, 120))),
        ("colorization", Image.new("RGB", (99, 99), (26, 14, 14))),
    ],
    ids=["repeated", "parted", "smooth", "no detail", "half turn", "round", "grey", "dark"],
)
def test_a_photograph_with_no_single_answer_is_never_used(task, photo, tmp_path):
    photo.save(tmp_path / "photo.png")
    assert refuses_all(task, tmp_path)


def test_crops_nest_unless_that_is_turned_off_and_slots_count_from_one(real):
    def nests(state):
        return all(
            outer.left <= inner.left <= outer.left + outer.size - inner.size
            and outer.top <= inner.top <= outer.top + outer.size - inner.size
            for outer, inner in zip(state.windows, state.windows[1:], strict=False)
        )

    world, state = start("zoom_in_puzzle", "hard", assets=real)
    assert nests(state)
    assert not nests(start("zoom_in_puzzle", "hard", assets=real, nested=False)[1])
    zooms = [1000 / window.size for window in state.windows]
    assert zooms == pytest.approx([1.5, 2.25, 3, 3.75, 4.5], abs=0.6)
    state = state.model_copy(update={"order": (2, 0, 1, 3, 4)})
    assert [one.payload for one in world.plan(state, "swap", Random(0))] == [(1, 2), (2, 3)]
    assert world.solved(after(world, state, "('reorder', [2, 3, 1, 4, 5])"))
    assert open_world("zoom_in_puzzle", "hard", {"strip": True}).render(state).width > 6 * 224


def test_a_positive_turn_is_clockwise_and_the_tolerance_is_exact(real):
    world, state = start("mental_rotation_2d", "hard", assets=real, parts=6)
    home = state.model_copy(update={"angle": 0})
    image = world.render(after(world, home, "('rotate', 90)"))
    target, current = (image.crop((left + 26, 42, left + 114, 130)) for left in (0, 140))
    assert gap(target.transpose(Image.Transpose.ROTATE_270), current) < 1
    wins = [world.solved(after(world, home, f"('rotate', {by})")) for by in (5, -5, 6, -6)]
    assert wins == [True, True, False, False]
    assert len(solve(world, state, Random(0))) == 7


@pytest.mark.parametrize("colour", [(40, 90, 180), (200, 30, 32)])
def test_the_answer_is_the_photographs_colour_and_the_disc_shows_the_choice(colour, tmp_path):
    Image.new("RGB", (99, 99), colour).save(tmp_path / "plain.png")
    world, state = start("colorization", "hard", assets=tmp_path)
    hue, saturation, _ = colorsys.rgb_to_hsv(*colour)
    truth = Tint(hue=int(360 * hue), saturation=round(255 * saturation))
    assert world.distance(state.model_copy(update={"chosen": truth})) < 6
    solved = after(world, state, *(one.text for one in solve(world, state, Random(0))))
    centre = 256 + state.centre[0], state.centre[1]
    assert gap(world.render(solved).getpixel(centre), colour) < 3
    assert gap(world.render(state).getpixel(centre), colour) > 10


def test_hue_wraps_saturation_stops_and_hard_is_the_stricter(real):
    world, state = start("colorization", "hard", assets=real)
    tint = Tint(hue=350, saturation=200)
    state = state.model_copy(update={"answer": tint, "chosen": tint})
    moved = after(world, state, "('rotate', 20)", "('saturate', 255)")
    assert moved.chosen == Tint(hue=10, saturation=255)
    assert (world.fewest(moved), world.fewest(after(world, moved, "('rotate', 2)"))) == (1, 2)
    assert open_world("colorization", "easy").solved(moved)
    assert [world.solved(after(world, state, f"('rotate', {by})")) for by in (21, 22)] == [1, 0]
