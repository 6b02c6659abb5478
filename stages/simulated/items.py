"""What a world made, as the item record."""

import io
import json
from collections.abc import Iterable

import pyarrow as pa
from PIL import Image

from ...core.hashing import digest
from ...schemas.item import Item, Medium
from ...schemas.simulated.key import WorldKey, setting_name, world_key
from ..sources.media import BlobStore

_COLUMNS = pa.schema(
    [(name, pa.string()) for name in "id task setting level kind state_hash asset".split()]
    + [("fewest", pa.int64())]
)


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


def world_columns(items: Iterable[Item]) -> pa.Table | None:
    """The keys of the simulated items among `items`, as typed columns of a release."""
    rows = [dict(key) | {"id": item.id} for item in items if (key := world_key(item))]
    return pa.Table.from_pylist(rows, _COLUMNS) if rows else None
