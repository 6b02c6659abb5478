import numpy as np
import pytest
import skimage.data
from PIL import Image, ImageEnhance, ImageFilter, ImageOps
from support.cues import KINDS, label, planted

from benchloom.agent_tools.pictures import workbench
from benchloom.agent_tools.pictures.evidence import exposes
from benchloom.agent_tools.pictures.images import IMAGE_TOOLS
from benchloom.agent_tools.pictures.perceiving import perception_tools
from benchloom.agent_tools.pictures.workbench import Workbench
from benchloom.core.errors import InputError
from benchloom.schemas.agent_tasks.key import Evidence
from benchloom.schemas.agent_tasks.settings import Perception

ASTRONAUT = Image.fromarray(skimage.data.astronaut())
PHOTO = ASTRONAUT.crop((150, 60, 283, 161))
LANCZOS = Image.Resampling.LANCZOS


def call(tool, *pictures, models=None, **arguments):
    """The output, and the last picture."""
    tools = [*IMAGE_TOOLS, *perception_tools(Perception(**models or {}))]
    bench = Workbench.of(tools, pictures or [PHOTO])
    return bench.call(tool, {"image_index": 0} | arguments).output, bench.pictures[-1]


def grey_row(*tones):
    return Image.fromarray(np.array([tones], np.uint8)).convert("RGB")


def test_a_crop_truncates_swaps_and_clamps_its_corners():
    output, made = call("crop", bbox_2d=[1200, 999, 505, -3], zoom_scale=1.5, label="face")
    assert output == {
        "ok": "true",
        "op": "crop",
        "source_image_index": 0,
        "new_image_index": 1,
        "size": [99, 150],
        "label": "face",
        "zoom_scale": 1.5,
        "bbox_normalized": [1200, 999, 505, -3],
        "bbox_absolute": [67, 0, 133, 100],
    }
    assert made == PHOTO.crop((67, 0, 133, 100)).resize((99, 150), LANCZOS)
    assert call("crop", bbox_2d=[0, 0, 1000, 1000], zoom_scale=0.5)[1] == PHOTO


@pytest.mark.parametrize(
    ("tool", "arguments", "expected"),
    [
        ("rotate", {"angle": 90}, Image.fromarray(np.rot90(PHOTO))),
        ("rotate", {"angle": -30, "expand": False}, PHOTO.rotate(-30, Image.Resampling.NEAREST)),
        ("flip", {"direction": "sideways"}, ImageOps.mirror(PHOTO)),
        ("flip", {"direction": "vertical"}, ImageOps.flip(PHOTO)),
        ("flip", {"direction": "both"}, PHOTO.rotate(180)),
        ("resize", {"width": 9, "height": 7, "scale": 3}, PHOTO.resize((9, 7), LANCZOS)),
        ("resize", {"width": 9, "scale": 0.5}, PHOTO.resize((66, 50), LANCZOS)),
        ("enhance", {}, PHOTO),
        (
            "enhance",
            {"contrast": 0.5, "brightness": 3},
            ImageEnhance.Contrast(ImageEnhance.Brightness(PHOTO).enhance(3)).enhance(0.5),
        ),
        ("grayscale", {}, PHOTO.convert("L")),
        ("invert", {}, Image.fromarray(255 - np.asarray(PHOTO))),
        ("equalize", {}, ImageOps.equalize(PHOTO)),
        ("sharpen", {}, PHOTO.filter(ImageFilter.SHARPEN)),
        ("autocontrast", {"cutoff": 9}, ImageOps.autocontrast(PHOTO, 9)),
        ("blur", {}, PHOTO.filter(ImageFilter.GaussianBlur(2))),
        ("edge_detect", {"method": "simple"}, PHOTO.convert("L").filter(ImageFilter.FIND_EDGES)),
    ],
)
def test_an_operation_gives_its_picture_in_rgb(tool, arguments, expected):
    assert call(tool, **arguments)[1] == expected.convert("RGB")


def test_the_operations_of_opencv():
    modes = {"binary": (0, 255), "binary_inv": (255, 0), "trunc": (128, 128), "tozero": (0, 129)}
    for mode, tones in modes.items():
        assert call("threshold", grey_row(128, 129), mode=mode)[1] == grey_row(*tones)
    steps = grey_row(0, 0, 10, 10, 200, 200)
    assert call("edge_detect", steps, method="sobel")[1] == grey_row(0, 40, 40, 255, 255, 0)
    assert call("edge_detect", steps)[1] == grey_row(0, 0, 0, 255, 0, 0)
    grain = np.random.default_rng(0).normal((200, 90, 40), 6, (40, 40, 3)).astype(np.uint8)
    clean = np.asarray(call("denoise", Image.fromarray(grain))[1])
    assert np.abs(clean - np.array([200, 90, 40])).mean() < 2


@pytest.mark.parametrize(
    ("tool", "arguments", "error"),
    [
        ("crop", {"bbox_2d": [0.1, 0.1, 0.9, 0.9]}, "holds no pixel"),
        ("crop", {"bbox_2d": [0, 0, 9]}, "bbox_2d"),
        ("crop", {"bbox_2d": [0, 0, 1000, 1000], "zoom_scale": 5}, "Crop first"),
        ("rotate", {"angle": "nan"}, "finite"),
        ("rotate", {"angle": 45}, "Crop first"),
        ("resize", {"width": 9}, "together"),
        ("resize", {"scale": 1e-9}, "no pixel"),
        ("resize", {"width": 20_000, "height": 1}, "stretches"),
        ("denoise", {}, "Crop first"),
        ("blur", {"radius": 10**9}, "radius"),
        ("invert", {"image_index": -1}, "from 0 to 0"),
        ("difference", {"other_index": 1}, "other_index must be"),
    ],
)
def test_a_bad_or_huge_call_fails_and_adds_nothing(tool, arguments, error):
    tall = Image.new("RGB", (700, 19_000))
    output, last = call(tool, tall, **arguments)
    assert output["ok"] == "false"
    assert error in output["error"]
    assert last is tall


def test_a_bench_holds_only_so_much(monkeypatch):
    bench = Workbench.of(IMAGE_TOOLS, [grey_row(0)])
    assert sum(bench.call("invert", {"image_index": 0}).ok for _ in range(101)) == 99
    monkeypatch.setattr(workbench, "MOST_PIXELS_HELD", 20_000)
    assert "no room" in call("invert")[0]["error"]


@pytest.mark.parametrize("kind", KINDS)
def test_evidence_is_exposed_only_whole_upright_and_legible(kind):
    evidence, scene, shown, hidden = planted(KINDS.index(kind))
    # Whole pictures are slow to search, so they are tried for one kind.
    results = {
        name: own
        for name, own in (shown | hidden).items()
        if kind == "dark" or max(own.size) < 1600 or name == "too wide"
    }
    passed = [name for name, own in results.items() if exposes(evidence, scene, own)]
    assert passed == [name for name in results if name in shown]


def test_what_is_legible_from_the_start_must_be_brought_closer():
    scene = ASTRONAUT.copy()
    scene.paste(plate := label("R7K2", 24), (100, 300))
    evidence = Evidence(box=(100, 300, 100 + plate.width, 300 + plate.height), text="R7K2")
    assert not exposes(evidence, scene, scene.filter(ImageFilter.SHARPEN))
    assert exposes(evidence, scene, scene.crop((50, 250, 300, 400)))
    for size in ((1, 1), (1, 900), (900, 2)):
        assert not exposes(evidence, scene, scene.resize(size))
    assert not exposes(Evidence(box=(600, 0, 700, 50)), scene, plate)


def test_ocr_finds_dark_and_light_lines_in_a_photograph():
    scene = ASTRONAUT.resize((1000, 1000))
    scene.paste(label("GATE 47", 14), (600, 100))
    scene.paste(label("Harbour Road", 50, "white", "navy"), (100, 700))
    output, last = call("ocr", scene)
    # Texture is read too, with little confidence.
    sure = [line["text"] for line in output["lines"] if line["confidence"] > 0.7]
    assert sure == ["GATE 47", "Harbour Road"]
    assert last is scene
    (line,) = call("ocr", scene, bbox_2d=[500, 50, 800, 200])[0]["lines"]
    assert line["bbox_2d"][:2] == pytest.approx([606, 106], abs=2)
    assert call("ocr", grey_row(0))[0]["lines"] == []


def test_ocr_reads_a_page_in_shadow():
    text = call("ocr", Image.fromarray(skimage.data.page()).convert("RGB"))[0]["text"]
    assert "\nthe markers are found at the two extreme parts of the\nhistogram of" in text


@pytest.mark.slow
def test_a_missing_model_stops_the_run_and_is_not_swapped(tmp_path, monkeypatch):
    with pytest.raises(InputError, match="set `depth` to another model"):
        call("depth", models={"depth": str(tmp_path)})
    with pytest.raises(InputError, match="tesseract-ocr-LANGUAGE"):
        call("ocr", label("GATE", 20), models={"ocr": "eng+absent"})
    monkeypatch.setenv("PATH", "")
    with pytest.raises(InputError, match="apt install tesseract-ocr"):
        call("ocr")
    assert "no such tool" in call("depth", models={"depth": None})[0]["error"]


@pytest.mark.slow
def test_a_real_detector_finds_each_instance():
    cat = Image.fromarray(skimage.data.chelsea()).resize((300, 200))
    scene = Image.new("RGB", (1000, 500), "white")
    for corner in ((50, 50), (600, 250)):
        scene.paste(cat, corner)
    models = {"detector": "google/owlvit-base-patch32"}
    output, marked = call("detect", scene, models=models, names="cat")
    centres = sorted(
        np.reshape(own["bbox_2d"], (2, 2)).mean(0).tolist() for own in output["objects"]
    )
    assert np.array(centres) == pytest.approx(np.array([[200, 300], [750, 700]]), abs=60)
    assert marked.size == scene.size
    assert marked != scene


@pytest.mark.slow
def test_a_real_segmenter_outlines_what_is_in_the_box():
    scene = Image.new("RGB", (1200, 600), "tan")
    horse = Image.fromarray(~skimage.data.horse())
    scene.paste("brown", (700, 200), horse)
    output, shown = call("segment", scene, bbox_2d=[580, 320, 930, 900])
    found = np.asarray(shown)[..., 0] > 100
    true = np.asarray(scene)[..., 1] < 100
    assert (found & true).sum() / (found | true).sum() > 0.9
    assert output["area_share"] == pytest.approx(true.mean(), rel=0.1)


def test_depth_runs_through_the_real_library_and_nearer_is_brighter(tmp_path):
    import torch
    import transformers as t

    torch.manual_seed(0)
    backbone = t.Dinov2Config(
        **{"hidden_size": 8, "num_hidden_layers": 4, "num_attention_heads": 1, "image_size": 56},
        **{"out_indices": [1, 2, 3, 4], "reshape_hidden_states": False},
    )
    sizes = {"neck_hidden_sizes": [4] * 4, "fusion_hidden_size": 4, "head_hidden_size": 4}
    settings = t.DepthAnythingConfig(backbone_config=backbone, reassemble_hidden_size=8, **sizes)
    network = t.AutoModelForDepthEstimation.from_config(settings)
    for name, weights in network.named_parameters():
        if name.startswith(("neck", "head")):
            torch.nn.init.uniform_(weights, 0, 0.08)
    maps = []
    # The same weights, read as inverse depth and then as distance.
    for kind in ("relative", "metric"):
        network.config.depth_estimation_type = kind
        network.save_pretrained(folder := tmp_path / kind)
        t.DPTImageProcessor(size={"height": 56, "width": 56}).save_pretrained(folder)
        points = [[500, 200], [1000, 1000]]
        output, shown = call("depth", models={"depth": str(folder)}, points_2d=points)
        maps.append(tones := np.asarray(shown)[..., 0] / 255)
        assert (shown.size, tones.min(), tones.max()) == (PHOTO.size, 0, 1)
        assert output["nearness"] == pytest.approx([tones[20, 66], tones[-1, -1]], abs=0.003)
    assert np.corrcoef(maps[0].ravel(), maps[1].ravel())[0, 1] < -0.9


def test_a_difference_lists_the_changed_regions():
    before = Image.new("RGB", (200, 100), (90, 90, 90))
    after = Image.new("RGB", before.size, (99, 90, 90))
    after.paste((90, 90, 200), (100, 50, 140, 80))
    after.paste("black", (10, 10, 12, 12))
    output, _ = call("difference", before, after, other_index=1)
    assert output["regions"] == [[500, 500, 700, 800], [50, 100, 60, 120]]
    assert output["changed_share"] == 0.0602
    assert call("difference", before, before.reduce(2), other_index=1)[0]["regions"] == []
    assert "proportions" in call("difference", before, PHOTO, other_index=1)[0]["error"]
