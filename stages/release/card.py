"""The dataset card, whose front matter tells `datasets` and the Hub how to open the release."""

import re
from collections import defaultdict
from collections.abc import Mapping
from typing import Any

from datasets import DatasetInfo, SplitDict, SplitInfo
from datasets.info import DatasetInfosDict
from huggingface_hub import DatasetCardData

from ...schemas.release import DATA_FOLDER, Manifest, table_file
from ..pages.render import render
from .contents import Contents

# The Hub refuses a card whose licence is not one of its identifiers.
_HUB_LICENCE = re.compile(
    r"mit|apache-2\.0|afl-3\.0|bsd(-[23]-clause)?|cc0-1\.0|cc-by-(2\.0|2\.5|3\.0|4\.0)"
    r"|cc-by-(sa|nc|nc-sa|nc-nd)-[34]\.0|cc-by-nd-4\.0|odc-by|odbl|pddl|gpl-[23]\.0|agpl-3\.0"
    r"|mpl-2\.0|cdla-(sharing-1|permissive-[12])\.0|unlicense|unknown"
)
_SIZE_CATEGORIES = ("n<1K", "1K<n<10K", "10K<n<100K", "100K<n<1M", "1M<n<10M", "10M<n<100M")


def _hub_licence(licence: str) -> str:
    identifier = "-".join(licence.lower().split())
    return identifier if _HUB_LICENCE.fullmatch(identifier) else "other"


def render_card(
    manifest: Manifest, contents: Contents, features: Any, sizes: Mapping[str, tuple[int, int]]
) -> str:
    licences: dict[str, set[str]] = defaultdict(set)
    for item in contents.items:
        licences[item.source].add(item.license or "unknown")
    released = sorted({_hub_licence(item.license or "unknown") for item in contents.kept})
    pictured = sum(bool(item.pictures) for item in contents.kept)
    digits = len(str(len(contents.kept)))
    files = [{"split": split, "path": f"{DATA_FOLDER}/{split}-*.parquet"} for split in sizes]
    others = [
        {"config_name": name, "data_files": [{"split": "train", "path": table_file(name)}]}
        for name in manifest.tables
    ]
    data = DatasetCardData(
        pretty_name=manifest.name,
        license=released if len(released) > 1 else released[0],
        task_categories=["visual-question-answering" if pictured else "question-answering"],
        size_categories=[_SIZE_CATEGORIES[min(max(digits - 3, 0), len(_SIZE_CATEGORIES) - 1)]],
        tags=["benchloom", "benchmark"],
        configs=[{"config_name": "default", "data_files": files, "default": True}, *others],
    )
    splits = SplitDict()
    for split, (rows, size) in sizes.items():
        splits.add(SplitInfo(split, num_bytes=size, num_examples=rows))
    info = DatasetInfo(config_name="default", features=features, splits=splits)
    DatasetInfosDict({"default": info}).to_dataset_card_data(data)
    return render(
        "card.md",
        front_matter=data.to_yaml(),
        manifest=manifest,
        licences={source: ", ".join(sorted(names)) for source, names in licences.items()},
        definitions={d.name: d.definition for d in contents.dimensions.dimensions},
        dimension_set=contents.dimensions,
        voter_models=sorted({m["name"] for role, m in manifest.models.items() if "voter" in role}),
        fidelity=contents.fidelity,
        pictured=pictured,
        features=features,
        absent=sum(any(not m.present for m in item.media) for item in contents.kept),
    )
