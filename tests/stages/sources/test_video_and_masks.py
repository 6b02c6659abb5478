import io
import json

import av
import numpy as np
import pytest
from PIL import Image
from support import picture
from support.benchmark_copies import mask, tarred, video, zipped

from benchloom.api import InputError
from benchloom.schemas.item_pictures import open_picture, stored_mask

ROW = {"question": "What happens?", "answer": "it reddens", "video": "clips/a.mp4"}


def redness(image):
    return np.asarray(image)[..., 0].mean()


@pytest.mark.parametrize(
    ("form", "codec"),
    [
        ("mp4", "libx264"),
        ("matroska", "libx264"),
        ("mpegts", "libx264"),
        ("webm", "libvpx-vp9"),
        ("avi", "mpeg4"),
    ],
)
@pytest.mark.parametrize("keyframes", [5, 250])
def test_frames_are_evenly_spaced(project, form, codec, keyframes):
    path = project.write("clips/a.mp4", video(form=form, codec=codec, keyframes=keyframes))
    with av.open(path) as file:
        every = [redness(frame.to_image()) for frame in file.decode(video=0)]
    (item,) = project.read("a.jsonl", [ROW], frames=4)
    assert [redness(open_picture(m)) for m in item.pictures] == pytest.approx(every[6::12], abs=2)


def test_frames_of_a_video_filmed_on_its_side_are_upright(project):
    project.write("clips/a.mp4", video(rotation=90))
    (item,) = project.read("a.jsonl", [ROW], frames=1)
    assert open_picture(item.pictures[0]).size == (48, 64)


def test_a_short_video_gives_each_frame_once_and_zero_frames_decodes_nothing(project):
    project.write("clips/a.MP4", video(count=3))
    assert len(project.read("a.jsonl", [ROW])[0].pictures) == 3
    project.write("clips/a.MP4", "not a video")
    (item,) = project.read("a.jsonl", frames=0)
    assert (item.fate, item.media[0].present, item.pictures) == (None, True, [])


@pytest.mark.parametrize(
    "content", [b"", b"not a video", video()[:900], b"ffconcat version 1.0\nfile b.mp4\n"], ids=len
)
def test_a_broken_video_or_a_playlist_is_rejected(project, content):
    project.write("clips/b.mp4", video())
    project.write("clips/a.mp4", content)
    (item,) = project.read("a.jsonl", [ROW])
    assert item.reason.startswith("broken_media: a.jsonl, line 1: video 'clips/a.mp4'")


@pytest.mark.parametrize(
    ("name", "pack", "member"),
    [
        ("media.zip", zipped, "clips/a.mp4"),
        ("media.zip", zipped, "release-1/clips/a.mp4"),
        ("clips.tar.gz", tarred, "a.mp4"),
        ("elsewhere/media.tgz", tarred, "./clips/a.mp4"),
    ],
)
def test_an_archive_gives_the_same_item_as_its_files(project, name, pack, member):
    project.write("plain/clips/a.mp4", video())
    (plain,) = project.read("plain/a.jsonl", [ROW])
    project.write(name, pack({"../../escape.mp4": b"x", member: video()}))
    (packed,) = project.read("a.jsonl", [ROW], archives=name)
    assert (packed.id, packed.content_hash) == (plain.id, plain.content_hash)
    assert len(list(project.folder.glob(".blobs/*/*"))) == 1 + 8


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({}, "no .zip.* file matches"),
        ({"a.zip": zipped({"clips/a.mp4": "x"})[:-9]}, "a.zip: not a whole"),
        ({"a.tgz": tarred({"clips/a.mp4": picture(1)})[:-900]}, "a.tgz: not a whole"),
        ({"a.zip": zipped({"clips/a.mp4": bytes(2_000_000)})}, "unpacks to over 100 times"),
        ({"a.zip": zipped({"x/clips/a.mp4": "1", "y/clips/a.mp4": "2"})}, "may be a.zip:x/"),
    ],
)
def test_bad_archives_are_explained(project, monkeypatch, files, message):
    monkeypatch.setattr("benchloom.core.limits.ARCHIVE_BYTES", 1_000_000)
    for name, data in files.items():
        project.write(name, data)
    with pytest.raises(InputError, match=message):
        project.read("a.jsonl", [ROW], archives="a.*")


def transparent_outside():
    image, buffer = Image.new("RGBA", (96, 64), "white"), io.BytesIO()
    image.putalpha(Image.open(io.BytesIO(mask(mode="L"))))
    image.save(buffer, "PNG")
    return buffer.getvalue()


@pytest.mark.parametrize(
    "content",
    [mask(), mask(1), mask(mode="1"), mask(mode="I;16"), mask(form="JPEG"), transparent_outside()],
    ids=["rgb", "ones", "bits", "16-bit", "jpeg", "alpha"],
)
def test_a_mask_in_any_form_makes_a_pointing_item(project, content):
    project.write("m.png", content)
    project.write("p.png", picture(1))
    rows = [
        {"question": "Where?", "image": "p.png", "region": name} for name in ("m.png", "no.png")
    ]
    item, absent = project.read("a.jsonl", rows, columns={"mask": "region"}, missing_media="keep")
    assert (item.answer_type, json.loads(item.scoring)["metric"]) == ("points", "share_in_mask")
    assert stored_mask(item).getbbox() == (60, 10, 80, 30)
    assert [medium.reference for medium in item.media] == ["p.png"]
    assert absent.reason.startswith("missing_media")


def test_a_row_with_two_masks_or_with_options_too_is_rejected(project):
    project.write("m.png", mask())
    row = {"question": "Where?", "region": "m.png"}
    rows = [row | {"region": ["m.png", "m.png"]}, row | {"choices": ["here", "there"]}]
    items = project.read("a.jsonl", rows, columns={"mask": "region"})
    assert [item.reason.partition(":")[0] for item in items] == ["bad_answer", "bad_choices"]
