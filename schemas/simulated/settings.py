"""How a model plays in a world."""

from typing import Annotated, Literal

from ..section import Count, Keyword, Section, Side

PlanPrompt = Literal["bare", "format", "example", "analyse"]


class PlaySettings(Section):
    # Turns in a request, the present one counted. Left out: all, and on the tabletop 1.
    history: Annotated[Count | Literal["all"] | None, Keyword] = None
    text: bool = False
    feedback: bool = True
    goal_picture: bool = False
    think: bool = False
    # Left out: 336, and on the tabletop the frame's own size.
    frame_side: Side | None = None
    plan_prompt: Annotated[PlanPrompt, Keyword] = "example"
