"""What the tables of conversations to train on have in common."""

import re

# LLaMA-Factory wants a file for each of these in a conversation.
_PLACEHOLDER = re.compile(r"<(image|video|audio)>")


def without_placeholders(text: str) -> str:
    return _PLACEHOLDER.sub(r"[\1]", text)
