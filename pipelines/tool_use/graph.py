"""The `tools` graph."""

from typing import Any

from ..graph import curate_made, free_sources_first
from ..runtime.context import Context
from ..runtime.transforms import each, spread, together
from . import generation
from .preview import preview_scenes


def tools(pipeline: Any, context: Context, dry_run: bool) -> None:
    read, ready = free_sources_first(pipeline, context, dry_run)
    if dry_run:
        each(ready, "Preview", preview_scenes, context)
        return
    state = each(ready, "Tool bank", generation.start, context)
    # A Beam graph has no loop. A round that finds the quotas met passes straight through.
    for number in generation.settings_of(context).round_numbers:
        shares = each(state, f"Draft {number}", generation.draft, context)
        shares = spread(shares, f"Make {number}", generation.make, context)
        state = together(shares, f"Close {number}", generation.close, context)
    curate_made(each(state, "Scenes", generation.finish, context), read, context)
