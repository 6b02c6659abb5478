"""What a recipe may say. Paths stay as written, so a manifest holds none of this machine's."""

import math
import re
from typing import Annotated, Any, Literal, Self

from pydantic import (
    Field,
    field_validator,
    model_validator,
)

from ..core.errors import suggestion
from .agent_tasks.key import TRACES
from .agent_tasks.recipe import Traces
from .audit import AuditSettings
from .models import Budget, Failures, ModelSettings, check_entries, check_role
from .ready_dimensions import READY_DIMENSIONS
from .section import Count, Keyword, Listed, Name, Section, Text, require_distinct
from .simulated.key import TABLETOP
from .simulated.recipe import GYM, Gym, Tabletop
from .source_recipe import Source, Texts
from .tool_use.recipe import SCENES, Tools

DEFAULT_TEXT_MODEL = "sentence-transformers/all-MiniLM-L6-v2"
DEFAULT_IMAGE_MODEL = "openclip:ViT-B-32/laion2b_s34b_b79k"


class Embed(Section):
    text: Text = DEFAULT_TEXT_MODEL
    image: Text | None = DEFAULT_IMAGE_MODEL
    precision: Annotated[Literal["auto", "float32", "bfloat16", "float16"], Keyword] = "auto"
    engine: Annotated[Literal["auto", "torch", "openvino", "onnx"], Keyword] = "auto"

    @model_validator(mode="after")
    def _engine_has_the_precision(self) -> Self:
        lacking = {"openvino": ("float16",), "onnx": ("float16", "bfloat16")}
        if self.precision in lacking.get(self.engine, ()):
            raise ValueError(f"{self.engine} does not run {self.precision}; set either to auto")
        return self

    @field_validator("image", mode="before")
    @classmethod
    def _none_is_null(cls, name: Any) -> Any:
        return None if isinstance(name, str) and name.lower() == "none" else name


class Duplicates(Section):
    near: bool = True
    threshold: Annotated[float, Field(ge=0.5, le=1)] = 0.9


class Dimensions(Section):
    method: Annotated[Literal["induce", "given", "column"], Keyword] = "induce"
    given: dict[Text, Text] | None = None
    model: Text | None = None
    proposer: Text | None = None
    reviewer: Text | None = None
    assigner: Text | None = None
    voters: (
        Annotated[int, Field(ge=1, le=25)]
        | Annotated[list[Text], Field(min_length=1, max_length=25)]
    ) = 5
    early_stop: bool = True
    max_pictures: Annotated[int, Field(ge=0, le=64)] = 4
    trial_items: Count = 200
    labels: Text | None = None
    rounds: Annotated[int, Field(ge=1, le=50)] = 8
    max_dimensions: Annotated[int, Field(ge=1, le=100)] = 16

    @model_validator(mode="before")
    @classmethod
    def _definitions_imply_given(cls, data: Any) -> Any:
        if isinstance(data, dict) and data.get("given") and "method" not in data:
            return {**data, "method": "given"}
        return data

    @field_validator("given", mode="before")
    @classmethod
    def _ready_set(cls, given: Any) -> Any:
        if not isinstance(given, str):
            return given
        if (name := given.strip().lower()) not in READY_DIMENSIONS:
            raise ValueError(
                f"write name: definition, or name a ready set. {suggestion(name, READY_DIMENSIONS)}"
            )
        return READY_DIMENSIONS[name]

    @property
    def voter_count(self) -> int:
        return self.voters if isinstance(self.voters, int) else len(self.voters)

    def roles(self) -> dict[str, str]:
        """The language model of each role that this method has; empty if embeddings do the work."""
        return {role: model for role, model in self._roles().items() if model}

    def _roles(self) -> dict[str, str | None]:
        listed = [] if isinstance(self.voters, int) else self.voters
        assigner = self.assigner or self.model or next(iter(listed), None)
        voters = (listed[at] if listed else assigner for at in range(self.voter_count))
        roles = {f"voter {number}": model for number, model in enumerate(voters, 1)}
        if self.method != "induce":
            return roles
        return {
            "proposer": self.proposer or self.model,
            "assigner": assigner,
            "reviewer": self.reviewer or self.model,
        } | roles

    @model_validator(mode="after")
    def _every_role_is_worked(self) -> Self:
        if self.roles() and self.method == "column":
            raise ValueError("method `column` asks no model; remove the model, or the method")
        if self.labels and self.method == "column":
            raise ValueError("method `column` has no votes to compare with `labels`; remove one")
        idle = [role for role, model in self._roles().items() if not model]
        if self.roles() and idle:
            raise ValueError(f"the {idle[0]} has no model; set `{idle[0]}`, or `model` for all")
        return self

    @model_validator(mode="after")
    def _given_has_definitions(self) -> Self:
        if self.method == "given" and not self.given:
            raise ValueError("method `given` needs `given: {name: definition, ...}`")
        require_distinct(list(self.given or ()), "dimension")
        return self


class Select(Section):
    size: Annotated[Count | Literal["all"] | None, Keyword] = None
    per_dimension: Count | None = None
    method: Annotated[Literal["kmeans", "spread", "random"], Keyword] = "kmeans"
    allocation: Annotated[Literal["balanced", "proportional", "adaptive"], Keyword] = "balanced"
    results: Annotated[Texts | None, Listed] = None

    @property
    def saw_results(self) -> bool:
        return self.method == "spread" and self.results is not None

    @model_validator(mode="after")
    def _one_size(self) -> Self:
        if self.size is not None and self.per_dimension is not None:
            raise ValueError("give either `size` or `per_dimension` (set the other to null)")
        if self.per_dimension is not None and self.allocation != "balanced":
            raise ValueError(f"{self.allocation} allocation takes `size`, not `per_dimension`")
        return self


class PromptFiles(Section):
    propose: Text | None = None
    review: Text | None = None
    vote: Text | None = None
    bank_widen: Text | None = None
    bank_class: Text | None = None
    bank_merge: Text | None = None
    target_sets: Text | None = None
    query: Text | None = None
    query_audit: Text | None = None
    picture_describe: Text | None = None
    picture_draw: Text | None = None
    picture_inspect: Text | None = None
    picture_question: Text | None = None
    trace_describe: Text | None = None
    trace_draft: Text | None = None
    trace_read: Text | None = None


_SIMULATED = (TABLETOP, GYM, TRACES)


def _made(name: str) -> Source:
    """Stands for what is generated, and has no file."""
    return Source.model_construct(name=name, missing_media="reject")


class Recipe(Section):
    pipeline: Annotated[Literal["curate", "tools", "tabletop", "gym", "traces"], Keyword] = "curate"
    name: Name
    seed: int = 0
    cache: Text = "outputs/cache"
    device: Annotated[Literal["auto", "cpu", "cuda"], Keyword] = "auto"
    sources: list[Source] = []
    tools: Tools | None = None
    tabletop: Tabletop | None = None
    gym: Gym | None = None
    traces: Traces | None = None
    extends: Text | None = None
    review: Text | None = None
    shuffle_options: bool = False
    audit: AuditSettings = AuditSettings()
    embed: Embed = Embed()
    duplicates: Duplicates = Duplicates()
    dimensions: Dimensions = Dimensions()
    select: Select = Select()
    splits: dict[str, Annotated[float, Field(gt=0, le=1)]] = {"test": 1.0}
    models: dict[Text, ModelSettings] = {}
    prompts: PromptFiles = PromptFiles()
    budget: Budget = Budget()
    failures: Failures = Failures()

    @property
    def free_sources(self) -> list[Source]:
        """Those that are read, then those that are simulated. None needs a model."""
        made = (name for name in _SIMULATED if getattr(self, name) and name not in self._paid)
        return [*self.sources, *map(_made, made)]

    @property
    def _paid(self) -> list[str]:
        return [SCENES] * bool(self.tools) + [TRACES] * bool(self.traces and self.traces.model)

    @property
    def all_sources(self) -> list[Source]:
        return [*self.free_sources, *map(_made, self._paid)]

    def crew_roles(self) -> dict[str, str]:
        """The model of each role in generation."""
        return next((own.roles() for own in (self.tools, self.traces) if own), {})

    @property
    def review_file(self) -> str:
        return self.review or f"{self.name}.review.jsonl"

    @model_validator(mode="before")
    @classmethod
    def _simulated_defaults(cls, data: Any) -> Any:
        """Simulated items come with their dimension, and are told apart by state, not picture."""
        pipeline = str(data.get("pipeline")).strip().lower() if isinstance(data, dict) else None
        if pipeline not in _SIMULATED:
            return data
        data = data | {pipeline: data.get(pipeline) or {}}
        if data.get("sources") or data.get("tools"):
            return data
        if isinstance(embed := data.get("embed") or {}, dict):
            data["embed"] = {"image": None} | embed
        return data | {"dimensions": data.get("dimensions") or {"method": "column"}}

    @model_validator(mode="after")
    def _has_what_its_pipeline_needs(self) -> Self:
        sections = [name for name in ("tools", *_SIMULATED) if getattr(self, name)]
        if self.pipeline not in (sections or ["curate"]):
            name = sections[0] if self.pipeline == "curate" else self.pipeline
            raise ValueError(
                f"`pipeline: {name}` and a `{name}` section go together; add the other"
            )
        if len(self._paid) > 1:
            raise ValueError("build `tools` and `traces.pictures` apart, then join their releases")
        if not self.all_sources:
            raise ValueError("sources: Field required; list at least one")
        require_distinct([source.name for source in self.all_sources], "source")
        return self

    @model_validator(mode="after")
    def _engine_suits_the_device(self) -> Self:
        if self.device == "cuda" and self.embed.engine not in ("auto", "torch"):
            raise ValueError(
                f"`embed.engine: {self.embed.engine}` runs on the CPU; set it or `device` to auto"
            )
        return self

    @model_validator(mode="after")
    def _models_are_known(self) -> Self:
        check_entries(self.models)
        for role, name in self.dimensions.roles().items():
            check_role("dimensions", role, name, self.models)
        for role, name in self.tools.roles().items() if self.tools else ():
            check_role("tools", role, name, self.models)
            if role == "inspector" and name in self.models and not self.models[name].vision:
                raise ValueError(f"tools: the inspector, {name}, has `vision: false`; name another")
        for role, name in self.traces.roles().items() if self.traces else ():
            check_role("traces", role, name, self.models)
            if name in self.models and not self.models[name].vision:
                raise ValueError(f"traces: the {role}, {name}, has `vision: false`; name another")
        return self

    @field_validator("sources")
    @classmethod
    def _distinct_sources(cls, sources: list[Source]) -> list[Source]:
        require_distinct([source.name for source in sources], "source")
        return sources

    @field_validator("splits")
    @classmethod
    def _usable_splits(cls, splits: dict[str, float]) -> dict[str, float]:
        for name in splits:
            if not re.fullmatch(r"\w+(\.\w+)*", name) or name.lower() == "all":
                raise ValueError(
                    f"`datasets` cannot open a split named '{name}'; "
                    "use letters, digits and _, and not 'all'"
                )
        require_distinct(list(splits), "split")
        total = sum(splits.values())
        if not math.isclose(total, 1, abs_tol=0.011):
            raise ValueError(f"the shares add up to {total:g}; they must add up to 1")
        return splits
