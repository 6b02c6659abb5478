"""Tiny encoders with random weights."""

import json

from support import picture


def tiny_openclip(folder):
    import open_clip
    import torch

    config = {
        "embed_dim": 16,
        "vision_cfg": {"image_size": 32, "layers": 1, "width": 64, "patch_size": 16},
        "text_cfg": {"context_length": 8, "vocab_size": 64, "width": 16, "heads": 1, "layers": 1},
    }
    folder.mkdir()
    torch.save(open_clip.CLIP(**config).state_dict(), folder / "open_clip_pytorch_model.bin")
    (folder / "open_clip_config.json").write_text(json.dumps({"model_cfg": config}))
    return "openclip:model"


_VISION = {
    "hidden_size": 16,
    "num_hidden_layers": 1,
    "num_attention_heads": 1,
    "intermediate_size": 16,
}


def tiny_classifier(folder):
    from transformers import ViTConfig, ViTForImageClassification, ViTImageProcessor

    ViTForImageClassification(ViTConfig(**_VISION)).save_pretrained(folder)
    ViTImageProcessor().save_pretrained(folder)
    return "model"


def tiny_clip(folder):
    from transformers import CLIPConfig, CLIPImageProcessor, CLIPModel

    CLIPModel(CLIPConfig(text_config=_VISION, vision_config=_VISION)).save_pretrained(folder)
    CLIPImageProcessor().save_pretrained(folder)
    return "model"


def write_source(project, name, count):
    rows = [
        {"id": at, "question": f"What is in {name} {at}?", "answer": "a blur"}
        for at in range(count)
    ]
    for at, row in enumerate(rows[1:]):
        row["image"] = project.write(f"{name}{at}.png", picture(at + 100 * count)).name
    return project.write(f"{name}.jsonl", rows).name
