"""The models that make and check scenes, each in its role."""

from ...models.chat.messages import Message, Picture, ReplyType, Request
from ...models.chat.role_models import RoleModels

# The role that each prompt is put to, and the room for its reply, in tokens.
PROMPTS = {
    "bank_widen": ("planner", 2048),
    "bank_class": ("planner", 4096),
    "bank_merge": ("planner", 16),
    "target_sets": ("planner", 3072),
    "query": ("writer", 1024),
    "query_audit": ("auditor", 768),
    "picture_describe": ("writer", 1536),
    "picture_draw": ("renderer", 8192),
    "picture_inspect": ("inspector", 1024),
    "picture_question": ("inspector", 32),
}


class SceneModels(RoleModels):
    def request(
        self,
        prompt: str,
        reply_type: type[ReplyType] | None = None,
        repeat: int = 0,
        picture: Picture | None = None,
        **values: object,
    ) -> Request:
        role, tokens = PROMPTS[prompt]
        self.prompts.add(prompt)
        text = self.client.prompts.render(prompt, **values)
        message = Message("user", (picture, text) if picture else (text,))
        model, draw = self.endpoints[role], role == "renderer"
        return Request(model, (message,), reply_type, draw=draw, reply_tokens=tokens, repeat=repeat)
