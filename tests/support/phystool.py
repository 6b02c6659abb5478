"""Scenes of tool use in PhysTool-Bench's layout, and a release made of them."""

import json

from support import picture

WOOD = ["Tape Measure", "Hand Saw", "Sanding Block"]
ALIASES = {"shelf_slot_0": {"measuring tape": "Tape Measure", "rule": "Ruler"}}
PHOTOGRAPHS = (
    "id,image,instruction,targets,steps,distractors\n"
    'p1,p1.png,Hang the frame.,"Spirit Level, Hammer",,Mallet; Chisel\n'
    "p2,p2.png,Beat the eggs.,Whisk,1,Ladle\n"
)


def label(set_id, targets, steps=None, distractors=("Hacksaw", "Ruler"), slot=0, **fields):
    taxonomy = {
        "target_tools": list(targets),
        "target_steps": steps or list(range(1, len(targets) + 1)),
        "negative_tools": list(distractors),
    }
    return {
        "id": set_id,
        "slot": slot,
        "task_instruct": f"Do the {set_id} job, part {slot}.",
        "shuffled_available_tools": sorted({*targets, *distractors}),
        "refined_taxonomy": taxonomy,
    } | fields


LABELS = [
    label("shelf", WOOD, segment="woodwork"),
    label("shelf", WOOD, [1, 1, 2], slot=1),
    label("drain", ["Plunger"], distractors=["Mop", "Bucket"]),
    label("salad", ["Peeler", "Grater"], distractors=["Corkscrew"], ordered=False),
]


def result_row(scene, predicted, **fields):
    set_id, _, slot = scene.rpartition("_slot_")
    row = {"id": scene, "original_id": set_id, "model_used": "m", "identified_tools": predicted}
    return row | ({} if isinstance(predicted, list) else {"slot": int(slot)}) | fields


def write_released(project, labels=LABELS, aliases=ALIASES, folder="bench"):
    inputs = []
    for number, own in enumerate(labels):
        project.write(f"{folder}/data/images/{number}.png", picture(number))
        name = f"{own['id']}_slot_{own['slot']}"
        inputs.append(
            {"id": name, "original_id": own["id"], "slot": own["slot"], "seed": number}
            | {"task_instruct": own["task_instruct"], "image_path": f"./images/{number}.png"}
        )
    files = {"corrected_tools": labels, "generation_checkpoint": inputs}
    for name, content in (files | {"final_matching_info": aliases}).items():
        project.write(f"{folder}/data/{name}.json", json.dumps(content))
    return project.folder / folder / "data"


def scene_source(path, preset="phystool-bench", **settings):
    """With a vector from each row, so that a build needs no model."""
    columns = {"embedding": {"value": "[1, 0]"}}
    return {"preset": preset, "path": path, "columns": columns, **settings}


def build_scenes(project, *sources, out=None):
    settings = {"embed": {"image": None}, "duplicates": {"near": False}, "select": {"size": "all"}}
    return project.build(*sources, out=out, **settings).release


def scene_release(project):
    write_released(project)
    project.write("real/p1.png", picture(21))
    project.write("real/p2.png", picture(22, form="JPEG"))
    project.write("real/labels.csv", PHOTOGRAPHS)
    return build_scenes(project, scene_source("bench"), scene_source("real", "photographs"))
