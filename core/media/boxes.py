"""A box around something in a picture."""

from pydantic import BaseModel, ConfigDict


class Box(BaseModel):
    """Edges as shares of the picture's width and height, around the whole tool."""

    model_config = ConfigDict(frozen=True)

    tool: str
    left: float
    top: float
    right: float
    bottom: float
    # The share of the tool that no other covers, where that is known.
    visible: float | None = None
