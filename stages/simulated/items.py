"""What a world made, as the item record."""

import io
import json

from PIL import Image

from ...core.hashing import digest
from ...schemas.item import Item, Medium
from ...schemas.simulated.key import WorldKey, setting_name
from ..sources.media import BlobStore


def stored_frame(picture: Image.Image, blobs: BlobStore) -> Medium:
    buffer = io.BytesIO()
    picture.save(buffer, "PNG")
    return blobs.put(buffer.getvalue(), "image")


def world_item(source: str, key: WorldKey, seed: int, frame: Medium) -> Item:
    """As yet without its question and answer."""
    name = setting_name(key.task, key.setting)
    source_id = "/".join(filter(None, [name, key.level, key.kind, str(seed)]))
    return Item(
        source=source,
        origin=f"{name}, seed {seed}",
        id=f"{source}-{digest(source, source_id)[:16]}",
        source_id=source_id,
        scoring=key.scoring,
        media=[frame],
        category=key.level or key.task,
        group_keys=key.held_out,
        meta=json.dumps({"seed": seed}),
    )
