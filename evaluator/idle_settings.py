"""Options of `eval` and `score` that no item of the release has a use for."""

from collections.abc import Sequence

from ..core.errors import InputError
from ..schemas.recipe_file import refuse_overrides
from ..schemas.release_reader import Release
from .agent_tasks.items import is_task
from .simulated.items import asks_reason, needs_world


def require_points(release: Release) -> None:
    if not any(entry.item.answer_type == "points" for entry in release.entries):
        raise InputError(
            f"--coordinates is for answers that are points, and {release.folder} has none."
        )


def require_prompted(release: Release) -> None:
    if all(needs_world(entry) or asks_reason(entry) or is_task(entry) for entry in release.entries):
        raise InputError(
            f"--prompt has no effect: the plans, episodes and agents' tasks of {release.folder} "
            "keep their own prompts. Leave it out."
        )


def require_used_in_asking(
    release: Release, overrides: Sequence[str], has_media_root: bool
) -> None:
    sections = {
        "play": (any(map(needs_world, release.entries)), "plans or episodes in the release"),
        "agent": (any(map(is_task, release.entries)), "tasks for agents in the release"),
        "frames": (has_media_root, "--media-root, as a release brings its own frames"),
    }
    refuse_overrides(
        overrides, {name: needs for name, (used, needs) in sections.items() if not used}
    )


def require_used_in_scoring(overrides: Sequence[str], has_judge: bool) -> None:
    asking = ("max_tokens", "picture_side", "frames", "play", "agent")
    judging = () if has_judge else ("models", "budget", "failures")
    needs = dict.fromkeys(asking, "`eval`, as `score` asks for no replies")
    refuse_overrides(overrides, needs | dict.fromkeys(judging, "--judge"))
