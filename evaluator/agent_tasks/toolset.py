"""The tools that an agent is offered."""

from dataclasses import dataclass
from pathlib import Path

from ...agent_tools.pictures.images import IMAGE_TOOLS
from ...agent_tools.pictures.workbench import Instrument, Workbench
from ...agent_tools.web.corpus import read_corpus
from ...agent_tools.web.tools import web_tools
from ...core.hashing import digest
from ...models.chat.messages import Message, Tool
from ...prompts.library import Prompts
from ...schemas.agent_tasks.records import VIEW_SIDE
from ...schemas.agent_tasks.settings import Agent

# The folder in which web calls are recorded.
RECORD = "web"
PROMPTS = ("agent", "agent_task", "agent_last")


@dataclass(frozen=True)
class Toolset:
    settings: Agent
    prompts: Prompts
    instruments: list[Instrument]
    # What answers the web tools.
    web: str | None

    @classmethod
    def of(cls, settings: Agent, prompts: Prompts, corpus: Path | None, record: Path) -> "Toolset":
        live = settings.web.backend == "live"
        documents = read_corpus(corpus) if corpus and not live else None
        others = web_tools(settings.web, documents, record)
        if settings.perception:
            from ...agent_tools.pictures.perceiving import perception_tools

            others = [*perception_tools(settings.perception), *others]
        web = "live" if live else documents.identity if documents else None
        return cls(settings, prompts, [*IMAGE_TOOLS, *others], web)

    @property
    def tools(self) -> tuple[Tool, ...]:
        """Code calls them as functions of its own, which the prompt lists."""
        return () if self.settings.mode == "code" else tuple(own.tool for own in self.instruments)

    @property
    def system(self) -> Message:
        rules = None
        if self.settings.mode == "code":
            from .code import code_rules

            rules = code_rules(Workbench.of(self.instruments, []))
        text = self.prompts.render(
            "agent",
            side=VIEW_SIDE,
            web=self.web is not None,
            code_rules=rules,
            rounds=self.settings.rounds,
            calls=self.settings.calls,
        )
        return Message("system", (text,))

    @property
    def identity(self) -> str:
        tools = [[tool.name, tool.description, tool.schema] for tool in self.tools]
        return digest(self.system.text, tools, self.web)[:16]
