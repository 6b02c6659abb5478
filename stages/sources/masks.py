"""A pointing item's mask goes into its `scoring`, where no model sees it."""

import base64
import io
import json

import numpy as np
from PIL import Image
from scipy.ndimage import distance_transform_edt

from ...core.errors import RowError
from ...core.media.pictures import decode_picture, first_channel
from ...schemas.item import Item, Medium
from ...schemas.item_pictures import picture_bytes


def absorb_mask(item: Item, mask: Medium) -> None:
    """An item with no written answer gets the point that lies deepest in the mask."""
    scoring = json.loads(item.scoring)
    levels = np.asarray(decode_picture(picture_bytes(mask), first_channel))
    # Half the brightest level suits masks of 0 and 1, and is clear of JPEG's noise.
    inside = levels >= scoring.pop("mask_level", max(1, levels.max() / 2))
    if not inside.any():
        raise RowError("bad_answer", "marks no pixel; replace it")
    buffer = io.BytesIO()
    Image.fromarray(inside).save(buffer, "PNG")
    scoring["mask"] = base64.b64encode(buffer.getvalue()).decode()
    item.scoring = json.dumps(scoring, sort_keys=True)
    if item.answer is None:
        depth = distance_transform_edt(np.pad(inside, 1))[1:-1, 1:-1]
        y, x = (np.add(np.unravel_index(depth.argmax(), depth.shape), 0.5) / depth.shape).round(5)
        item.answer = f"[({x:g}, {y:g})]"
