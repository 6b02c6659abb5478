import io
import json

import numpy as np
import pytest
from PIL import Image, ImageDraw
from support import SHARED, needs_shared, rows_of, table
from support.model_server import Say
from support.scenes import Workshop, build_scenes, config

from benchloom import api
from benchloom.core.errors import InputError
from benchloom.core.media.boxes import Box
from benchloom.models import classifiers, detectors
from benchloom.models.detectors import Detection
from benchloom.models.pinning import PinnedModel, remote_revision
from benchloom.schemas.tool_use.key import SceneKey
from benchloom.stages.tool_use import collage, inspection
from benchloom.stages.tool_use.bank import Bank, Tool
from benchloom.stages.tool_use.metrics import placement_auc
from benchloom.stages.tool_use.scene_draft import SceneDraft
from benchloom.stages.tool_use.tool_pictures import cut_out, read_tool_pictures

COLOURS = {"red": (255, 0, 0), "lime": (0, 255, 0), "blue": (0, 0, 255), "magenta": (255, 0, 255)}
LENGTHS = dict.fromkeys([*COLOURS, "drill", "hammer"], 50)
PROCEDURES = """
- {name: one, steps: [hammer, drill], scenarios: [Fix it.], distractors: [pliers, hard hat, awl]}
- {name: two, steps: [froe], scenarios: [Split it.], distractors: [pliers, hard hat]}
"""


def saved(image, form="PNG"):
    buffer = io.BytesIO()
    image.save(buffer, form)
    return buffer.getvalue()


def bar(colour, backdrop=(0, 0, 0, 0)):
    image = Image.new("RGBA", (300, 120), backdrop)
    ImageDraw.Draw(image).rectangle((20, 30, 279, 89), colour)
    return saved(image)


@pytest.fixture
def bars(project):
    for name in COLOURS:
        project.write(f"parts/{name}.png", bar(name))
    return read_tool_pictures(["parts"], project.folder, Bank()).parts


@pytest.mark.parametrize("seed", range(6))
def test_boxes_and_cover_are_what_the_pixels_show(bars, monkeypatch, seed):
    monkeypatch.setattr(collage, "_PILED_SHARE", 1)
    made = collage.scatter(bars, LENGTHS, seed, 0.3)
    pixels, covered = np.asarray(made.image, int), 0
    for box in made.boxes:
        colour = np.array(COLOURS[box.tool]) > 0
        # A shadow darkens a colour, and leaves its empty channels empty.
        own = (pixels[..., colour] > 110).all(axis=2) & (pixels[..., ~colour] < 45).all(axis=2)
        rows, columns = np.nonzero(own)
        seen = np.array([columns.min(), rows.min(), columns.max() + 1, rows.max() + 1])
        edges = np.array([box.left, box.top, box.right, box.bottom]) * (collage.SIZE * 2)
        inset = (seen - edges) * (1, 1, -1, -1)
        assert inset.min() >= -0.01
        assert box.visible >= 0.7
        if box.visible == 1:
            assert inset.max() < 4
        covered += box.visible < 1
    assert covered
    assert collage.scatter(dict(reversed(bars.items())), LENGTHS, seed, 0.3).image == made.image


def test_the_visible_share_is_measured_on_the_tool_and_not_its_box(monkeypatch):
    monkeypatch.setattr(collage, "_PILED_SHARE", 1)
    bench = collage._Bench(0.5, np.random.default_rng(0))
    picture = Image.open(io.BytesIO(bar("red")))
    masks = []
    for _ in range(12):
        tool, left, top = bench.lay(picture, 330)
        canvas = Image.new("L", collage.SIZE)
        canvas.paste(tool.getchannel("A"), (left, top))
        masks.append(np.asarray(canvas) > 127)
    shown = [(m & ~np.any(masks[at + 1 :], axis=0)).sum() / m.sum() for at, m in enumerate(masks)]
    assert bench.visible() == pytest.approx(shown)
    assert min(shown) < 1


def test_a_folder_of_pictures_is_read_as_people_arrange_it(project):
    noise = Image.fromarray(np.random.default_rng(0).integers(0, 256, (90, 120, 3), np.uint8))
    project.write("parts/Hammers/IMG_1.JPG", saved(noise, "JPEG"))
    project.write("parts/all/hand_saw (2).png", bar("red", "white"))
    project.write("parts/spanner-1.png", bar("red"))
    project.write("parts/awl.png", b"no picture")
    project.write("parts/froe.png", bar((0, 0, 0, 0)))
    project.write("parts/._awl.png", b"")
    names = {"hammer": [], "hand saw": [], "wrench": ["spanner"], "awl": []}
    bank = Bank(Tool(name=name, synonyms=other, origin="") for name, other in names.items())
    tool_pictures = read_tool_pictures(["parts"], project.folder, bank)
    (hammer,), (saw,), (_,), () = (tool_pictures.of(bank.names_of(name)) for name in names)
    assert cut_out(hammer).size == (120, 90)
    assert cut_out(saw).size == pytest.approx((260, 60), abs=5)
    (note,) = tool_pictures.notes
    assert note.startswith("2 tool pictures were left out: awl.png is none of")


def test_a_tool_with_no_picture_is_reported(project):
    for name, colour in zip(("hammer", "drill", "pliers", "hard hat"), COLOURS, strict=True):
        project.write(f"parts/{name}.png", bar(colour))
    project.write("parts/yo-yo.png", bar("red"))
    project.write("own.yaml", PROCEDURES)
    tools = {"procedures": "own.yaml", "pictures": "parts", "distractors": {"min": 2}}
    with pytest.raises(InputError, match=r"no picture of awl, froe, so 1 of the 2 .*: two\."):
        build_scenes(project, tools)
    project.write("own.yaml", PROCEDURES.partition("- {name: two")[0])
    result = build_scenes(project, tools | {"twins": 1})
    (row,) = rows_of(result.release)
    assert row["license"] is None
    assert (row["answer"], row["distractors"]) == ("hammer, drill", ["hard hat", "pliers"])
    assert json.loads(row["meta"])["parts"] == [
        "drill.png",
        "hammer.png",
        "hard hat.png",
        "pliers.png",
    ]
    assert "scenes: 1 tools have no picture, and are in no scene: awl" in result.warnings
    assert "scenes: no tool in the bank has the name of these pictures: yo yo" in result.warnings
    pictures = {t["name"]: t["pictures"] for t in config(result.release, "tool_bank")}
    assert (pictures["hammer"], pictures["awl"]) == (1, 0)


@pytest.mark.slow
def test_the_shipped_recipe_needs_no_key_and_says_what_it_is(project, monkeypatch):
    monkeypatch.chdir(project.folder)
    result = vars(
        api.build(
            "tools", overrides=["tools.sets={1: 1, 2: 2, 3: 2}", "splits={dev: 0.4, test: 0.6}"]
        )
    )
    assert (result["reasons"], result["warnings"], result["spend"]) == ({}, [], {})
    rows = rows_of(result["release"])
    keys = [SceneKey.model_validate_json(row["scoring"]) for row in rows]
    assert all({box.tool for box in key.boxes} == set(key.tools) for key in keys)
    splits = {(row["group"], row["split"]) for row in table(result["release"])}
    assert len(splits) == len({group for group, _ in splits}) == 5
    card = (project.folder / "outputs/tools/README.md").read_text()
    assert all(
        words in card
        for words in ("model-written", "no audit", "not photographs", "license: apache-2.0")
    )


def test_a_model_writes_queries_for_collages_of_the_tools_that_have_pictures(project, server):
    server.script = Workshop()
    result = build_scenes(project, {"model": "openai:m", "sets": {2: 1}, "scenarios": 1})
    assert [len(row["boxes"]) >= 5 for row in rows_of(result.release)] == [True] * 4
    assert not any(asked.text.startswith(("Describe", "Inspect")) for asked in server.asked)


@pytest.mark.parametrize(("pull", "least", "most"), [(0, 0.4, 0.55), (0.5, 0.7, 1)])
def test_the_classifier_finds_targets_that_lie_nearer_the_centre(pull, least, most):
    random, scenes = np.random.default_rng(0), []
    for number in range(150):
        places = random.uniform(-0.4, 0.4, (6, 2))
        places[:2] *= 1 - pull
        boxes = [
            Box(tool=name, left=x + 0.4, top=y + 0.4, right=x + 0.6, bottom=y + 0.6, visible=1)
            for name, (x, y) in zip("abcdef", places, strict=True)
        ]
        key = SceneKey(targets=["a", "b"], steps=[1, 2], boxes=boxes)
        scenes.append(
            SceneDraft(set_id=str(number), slot=0, round=1, size=2, trade="", task="", key=key)
        )
    assert least < placement_auc(scenes, 0) < most


def test_place_and_light_single_a_detected_tool_out():
    def box(tool, x, y, side):
        return Box(tool=tool, left=x - side, top=y - side, right=x + side, bottom=y + side)

    plain = Image.new("RGB", (200, 200), (90, 90, 90))
    others = [box("a", 0.1, 0.1, 0.1), box("b", 0.9, 0.9, 0.1)]
    assert inspection.singled_out(plain, [*others, box("c", 0.5, 0.5, 0.1)]) is None
    assert inspection.singled_out(plain, [*others, box("c", 0.75, 0.3, 0.25)]) is None
    assert "c fills the centre" in inspection.singled_out(plain, [*others, box("c", 0.5, 0.5, 0.3)])
    ImageDraw.Draw(plain).ellipse((110, 10, 190, 90), "white")
    assert "c lies in a spot" in inspection.singled_out(plain, [*others, box("c", 0.75, 0.25, 0.1)])


def test_a_detector_passes_doubts_or_fails_a_picture_by_its_scores(project, monkeypatch):
    scores = iter([0.5, 0.05, 0.01, 0.01])

    def detect(model, image, names):
        score, box = next(scores), Box(tool="", left=0, top=0, right=1, bottom=1)
        return dict.fromkeys(names, Detection(score, box))

    monkeypatch.setattr(inspection, "detect", detect)
    project.write("detector/config.json", "{}")
    tools = {"procedures": "library", "sets": {2: 1}, "detector": "detector", "redraws": 1}
    result = build_scenes(project, tools | {"sets": {2: 3}, "twins": 1, "replacements": 0})
    checks = [c["verdict"] for c in config(result.release, "checks") if c["gate"] == "QC-III"]
    assert sorted(checks) == ["doubtful", "failed", "failed", "passed"]
    assert result.reasons == {"awaiting_review": 1, "tool_not_seen": 1}


def test_a_classifier_fails_a_collage_whose_box_shows_another_tool(project, monkeypatch):
    def logits_of(model, images, captions):
        """Each crop is taken for the colour at its middle."""
        middles = [image.getpixel((image.width // 2, image.height // 2)) for image in images]
        colours = [COLOURS.get(caption.split()[-1].rstrip("."), (0, 0, 0)) for caption in captions]
        return -np.abs(np.array(middles)[:, None] - np.array(colours)).sum(axis=2)

    monkeypatch.setattr(inspection, "logits_of", logits_of)
    project.write("siglip/config.json", "{}")
    for name in COLOURS:
        project.write(f"parts/{name}.png", bar("red" if name == "magenta" else name))
    jobs = [
        {"name": name, "steps": [name], "scenarios": [f"Job {at}."], "distractors": ["red"]}
        for at, name in enumerate(("lime", "magenta"))
    ]
    project.write("own.yaml", json.dumps(jobs))
    tools = {"procedures": "own.yaml", "pictures": "parts", "classifier": "siglip", "cover": 0}
    result = build_scenes(project, tools | {"twins": 1, "distractors": {"min": 1}, "redraws": 0})
    reasons = {entry["reason"] for entry in table(result.release)}
    assert reasons == {None, "tool_not_seen: QC-III: magenta cannot be seen"}


@pytest.mark.slow
@needs_shared
def test_a_real_classifier_tells_photographs_of_tools_apart(project):
    name, names = "google/siglip-base-patch16-224", ["drill", "hammer", "hard hat"]
    model = PinnedModel("detector", name, *remote_revision("detector", name), "float32")
    pictures = read_tool_pictures([str(SHARED / "data/tool-photos")], project.folder, Bank())
    images = [cut_out(pictures.of([own])[1]).convert("RGB") for own in names]
    logits = classifiers.logits_of(model, images, [f"a photo of a {own}." for own in names])
    assert logits.argmax(axis=1).tolist() == [0, 1, 2]


@needs_shared
def test_a_real_detector_tells_which_photographs_a_collage_holds(project):
    name = "google/owlvit-base-patch32"
    model = PinnedModel("detector", name, *remote_revision("detector", name), "float32")
    parts = read_tool_pictures([str(SHARED / "data/tool-photos")], project.folder, Bank()).parts
    assert {key: len(own) for key, own in parts.items()} == {
        "drill": 15,
        "hammer": 30,
        "hardhat": 21,
        "plier": 50,
        "screwdriver": 49,
    }
    made = collage.scatter(
        {"drill": parts["drill"][:1], "hammer": parts["hammer"][1:2]}, LENGTHS, 0, 0
    )
    found = detectors.detect(model, made.image, ["drill", "hammer", "hard hat"])
    assert found["drill"].score > 0.1 > found["hard hat"].score
    true, own = made.boxes[0], found["drill"].box
    assert true.left < (own.left + own.right) / 2 < true.right
    assert true.top < (own.top + own.bottom) / 2 < true.bottom


@pytest.mark.parametrize("family", ["owlv2", "grounding-dino"])
def test_other_detectors_run_through_the_real_library(tmp_path, family):
    import transformers as t

    small = {"hidden_size": 32, "intermediate_size": 8, "num_attention_heads": 2}
    small["num_hidden_layers"] = 1
    if family == "owlv2":
        words = {"<|startoftext|>": 1, "<|endoftext|>": 2, "!": 0}
        tokenizer = t.CLIPTokenizer(vocab=words, merges=[], model_max_length=16, pad_token="!")
        side = {"height": 32, "width": 32}
        processor = t.Owlv2Processor(t.Owlv2ImageProcessor(size=side), tokenizer)
        text = small | {"vocab_size": 3, "bos_token_id": 1, "eos_token_id": 2}
        vision = small | {"image_size": 32, "patch_size": 8}
        settings = t.Owlv2Config(text_config=text, vision_config=vision, projection_dim=32)
    else:
        # The model finds the ends of phrases by BERT's own numbers for these tokens.
        words = {f"w{at}": at for at in range(1030) if at not in (0, 100, 101, 102, 1012)}
        words |= {"[PAD]": 0, "[UNK]": 100, "[CLS]": 101, "[SEP]": 102, ".": 1012}
        images = t.GroundingDinoImageProcessor(size={"shortest_edge": 64, "longest_edge": 128})
        processor = t.GroundingDinoProcessor(images, t.BertTokenizer(vocab=words))
        swin = t.SwinConfig(
            embed_dim=8, depths=[1] * 3, num_heads=[1] * 3, window_size=2, out_indices=[1, 2, 3]
        )
        settings = t.GroundingDinoConfig(
            backbone_config=swin,
            text_config=t.BertConfig(vocab_size=1031, **small),
            **{"d_model": 32, "encoder_layers": 1, "decoder_layers": 2, "num_queries": 4},
            **{"encoder_ffn_dim": 32, "decoder_ffn_dim": 8},
        )
    processor.save_pretrained(tmp_path)
    t.AutoModelForZeroShotObjectDetection.from_config(settings).save_pretrained(tmp_path)
    model = PinnedModel("detector", family, str(tmp_path), family, "float32")
    found = detectors.detect(model, Image.new("RGB", (90, 60), "red"), ["awl", "a very " * 20])
    assert 0 < max(own.score for own in found.values()) <= 1
    assert all(0 <= own.box.top <= own.box.bottom <= 1 for own in found.values())
    assert [own.box.tool for own in found.values()] == list(found)


def tiny_diffusion(folder):
    """Stable Diffusion's architecture, a few thousand random weights in size."""
    import diffusers
    import torch
    import transformers

    torch.manual_seed(0)
    blocks = {"block_out_channels": (4, 4), "norm_num_groups": 2, "layers_per_block": 1}
    unet = diffusers.UNet2DConditionModel(
        sample_size=16,
        down_block_types=("DownBlock2D", "CrossAttnDownBlock2D"),
        up_block_types=("CrossAttnUpBlock2D", "UpBlock2D"),
        cross_attention_dim=8,
        attention_head_dim=2,
        **blocks,
    )
    coders = {
        "down_block_types": ("DownEncoderBlock2D",) * 2,
        "up_block_types": ("UpDecoderBlock2D",) * 2,
    }
    vocabulary = {
        token: at for at, token in enumerate(["<|startoftext|>", "<|endoftext|>", "a</w>"])
    }
    sizes = {"hidden_size": 8, "intermediate_size": 8, "num_attention_heads": 2}
    text = transformers.CLIPTextConfig(
        vocab_size=3, num_hidden_layers=1, bos_token_id=0, eos_token_id=1, **sizes
    )
    diffusers.StableDiffusionPipeline(
        unet=unet,
        vae=diffusers.AutoencoderKL(**coders, **blocks),
        scheduler=diffusers.DDIMScheduler(steps_offset=1, clip_sample=False),
        text_encoder=transformers.CLIPTextModel(text),
        tokenizer=transformers.CLIPTokenizer(vocab=vocabulary, merges=[], model_max_length=77),
        safety_checker=None,
        feature_extractor=None,
        requires_safety_checker=False,
    ).save_pretrained(folder)


@pytest.mark.slow
def test_diffusers_draws_each_scene_from_its_own_seed_and_only_once(project, server):
    tiny_diffusion(project.folder / "tiny")
    server.script = lambda asked: "yes"
    tools = {"procedures": "library", "sets": {2: 2}, "renderer": "artist", "one_by_one": True}
    tools |= {"inspector": "openai:m", "twins": 1}

    def pictures(steps, **settings):
        models = {"artist": {"model": "diffusers:tiny", "steps": steps}}
        result = build_scenes(project, tools, models=models, **settings)
        return result.stages["draw"], [row["images"][0]["bytes"] for row in rows_of(result.release)]

    work, first = pictures(2)
    assert work == {"computed": 2, "cached": 0}
    assert Image.open(io.BytesIO(first[0])).size == (32, 32)
    assert first[0] != first[1]
    assert pictures(2, cache="elsewhere")[1] == first
    assert pictures(2) == ({"computed": 0, "cached": 2}, first)
    assert pictures(3)[1] != first


def test_openai_draws_and_a_blank_picture_is_drawn_again(project, server):
    workshop, blanks = Workshop(), [saved(Image.new("RGB", (64, 64)))]

    def script(asked):
        drawing = asked.text.startswith("Photograph")
        return Say(picture=blanks.pop()) if drawing and blanks else workshop(asked)

    server.script = script
    tools = {"model": "gemini:m", "renderer": "openai:gpt-image-1", "sets": {2: 1}, "scenarios": 1}
    gate = build_scenes(project, tools | {"twins": 1}).generation["gates"]["render"]
    assert (gate["mended"], gate["found"]) == (1, {"blank_picture": 1})
    assert [a.provider for a in server.asked if a.text.startswith("Photograph")] == ["openai"] * 2
