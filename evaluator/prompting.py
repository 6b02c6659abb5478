"""What a model is sent for an item, by `eval` and by the harnesses that run an export."""

from ..models.chat.messages import Picture
from ..models.chat.showing import interleaved
from ..prompts.library import Prompts
from ..schemas.evaluation import PlanPrompt
from ..schemas.item import LETTERS
from ..schemas.scoring import Coordinates
from .pointing import convention
from .simulated.items import asks_reason, needs_world
from .tool_use.names import Task
from .views import View


def item_prompt(
    prompts: Prompts,
    view: View,
    coordinates: Coordinates | None = None,
    task: Task | None = None,
    variant: PlanPrompt = "example",
) -> str:
    entry, item = view.entry, view.entry.item
    if task == "recognition":
        # The instruction would hint at the tools, so this prompt cannot use it.
        return prompts.render("scene_recognition", answer_type="tools")
    if needs_world(entry):
        from .simulated.games import open_game
        from .simulated.plans import plan_prompt

        return plan_prompt(prompts, open_game(entry), item.question, variant)
    options = list(zip(LETTERS, item.choices or (), strict=False))
    listed = entry.scoring.get("options_in_question") or all(
        text.strip("()") == letter for letter, text in options
    )
    return prompts.render(
        "scene_planning" if entry.scene else "play_reason" if asks_reason(entry) else "answer",
        question=item.question,
        options=[] if listed else [{"letter": a, "text": text} for a, text in options],
        letters=[letter for letter, _ in options],
        answer_type=item.answer_type,
        coordinates=convention(entry, coordinates),
        size=view.shown[0].size if view.shown else None,
        frames=sum(shown.is_frame for shown in view.shown),
    )


def message_parts(view: View, prompt: str) -> tuple[str | Picture, ...]:
    pictures = {number: shown.picture for number, shown in enumerate(view.shown, 1)}
    return tuple(interleaved(prompt, pictures))
