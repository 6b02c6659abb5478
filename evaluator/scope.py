"""What a table of scores is about, in words."""

from collections.abc import Mapping
from typing import Any


def scope_words(scope: Mapping[str, Any]) -> str:
    splits = f"split{'s' * (',' in scope['split'])} {scope['split']}"
    limit = f"limit {scope['limit']:,}" if scope["limit"] else "no limit"
    size = f"{scope['items']:,} of the release's {scope['release_items']:,} items"
    return f"{splits}; {limit}; {size}"
