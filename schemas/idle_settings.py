"""Settings that have no effect beside the others. Whoever wrote one expects something else."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

from pydantic import BaseModel

from ..core.spelling import loose
from .agent_tasks.settings import Agent, Web
from .models import ModelSettings
from .recipe import Dimensions, Duplicates, Recipe, Select
from .section import Section
from .simulated.key import setting_name
from .simulated.recipe import ASSET_KINDS, Gym, Tabletop
from .tool_use.recipe import Tools

Key = tuple[str, ...]
# Keys, whether they are idle, and what they need.
_Rule = tuple[str, object, str]


def _dimensions(own: Dimensions) -> Iterator[_Rule]:
    roles, listed = own.roles(), isinstance(own.voters, list)
    yield "given", own.method != "given", "`dimensions.method: given`"
    inducing = "proposer reviewer trial_items rounds max_dimensions"
    yield inducing, own.method != "induce", "`dimensions.method: induce`"
    yield "early_stop max_pictures trial_items", not roles, "a language model in `dimensions.model`"
    yield "voters", own.method == "column", "a method that votes: `induce` or `given`"
    yield "assigner", listed and own.method != "induce", "a number, not a list, in `voters`"
    yield "model", own.model not in roles.values(), "a role that names no model of its own"


def _select(own: Select) -> Iterator[_Rule]:
    drawn = isinstance(own.size, int) or own.per_dimension
    yield "method", not drawn, "a number in `select.size` or `select.per_dimension`"
    yield "allocation", own.size is None, "`select.size`"


def _duplicates(own: Duplicates) -> Iterator[_Rule]:
    yield "threshold", not own.near, "`duplicates.near: true`"


def _tools(own: Tools) -> Iterator[_Rule]:
    yield "thresholds", not own.detector, "`tools.detector`"
    yield "one_by_one", "inspector" not in own.roles(), "`tools.inspector`"
    yield "cover", not own.is_collage, "`tools.renderer: collage`"
    yield "rounds", own.procedures, "queries that a model writes, not `tools.procedures`"
    yield "model", own.model not in own.roles().values(), "a role that names no model of its own"


def _tabletop(own: Tabletop) -> Iterator[_Rule]:
    yield "tracks", "execution" not in own.levels, "`execution` among `tabletop.levels`"


def _gym(own: Gym) -> Iterator[_Rule]:
    yield "strategies length text", not own.demonstrations, "`gym.demonstrations`"
    yield "test_share", not own.assets, "`gym.assets`"
    taught = {task: [own.taught(task)] * bool(own.demonstrations) for task in own.tested}
    built = {setting_name(t, s) for t, tested in own.tested.items() for s in (*tested, *taught[t])}
    for key in ("settings", "strategies"):
        for name in getattr(own, key).keys() - built - own.tested.keys():
            yield f"{key}.{name}", True, "that task among `gym.tasks`"
    for kind in own.assets.keys() - {ASSET_KINDS.get(task) for task in own.tested}:
        yield f"assets.{kind}", True, f"a task in `gym.tasks` that uses {kind}"


def _agent(own: Agent) -> Iterator[_Rule]:
    yield "code_seconds", own.mode != "code", "`mode: code`"


def _web(own: Web) -> Iterator[_Rule]:
    live = "allow_hosts upload_pictures key_env upload_key_env timeout services"
    yield live, own.backend != "live", "`backend: live`"
    yield "upload_key_env", not own.upload_pictures, "`upload_pictures: true`"


def _recipe(own: Recipe) -> Iterator[_Rule]:
    voting, crew, tools = own.dimensions.roles(), own.crew_roles(), own.tools
    written = tools and not tools.procedures
    readers = {
        "propose review": "proposer" in voting,
        "vote": voting,
        "bank_widen": tools and tools.widen,
        "bank_class bank_merge": "planner" in crew,
        "target_sets query": written,
        "query_audit": "auditor" in crew,
        "picture_describe picture_draw": "renderer" in crew,
        "picture_inspect picture_question": "inspector" in crew,
        "trace_describe trace_draft trace_read": "drafter" in crew,
    }
    for names, used in readers.items():
        for name in names.split():
            yield f"prompts.{name}", not used, "a model in the role that is sent this prompt"


_RULES: dict[type[Section], Callable[[Any], Iterator[_Rule]]] = {
    Recipe: _recipe,
    Dimensions: _dimensions,
    Select: _select,
    Duplicates: _duplicates,
    Tools: _tools,
    Tabletop: _tabletop,
    Gym: _gym,
    Agent: _agent,
    Web: _web,
}


def idle_settings(section: BaseModel, place: Key = ()) -> dict[Key, str]:
    """Each that differs from its default, with what it needs."""
    found: dict[Key, str] = {}
    for rules in (rules for kind, rules in _RULES.items() if isinstance(section, kind)):
        for names, is_idle, needs in rules(section):
            keys = (tuple(name.split(".")) for name in names.split() if is_idle)
            found = {(*place, *key): needs for key in keys if _is_given(section, key)} | found
    for name, inner in section:
        if isinstance(inner, Section):
            found |= idle_settings(inner, (*place, name))
    return found


def _is_given(section: BaseModel, key: Key) -> bool:
    if len(key) > 1:
        return value_at(section, key) is not None
    field = type(section).model_fields[key[0]]
    return bool(getattr(section, key[0]) != field.get_default())


def value_at(section: Any, key: Key) -> Any:
    for step in key:
        section = section.get(step) if isinstance(section, dict) else getattr(section, step, None)
    return section


def misspelt_entries(entries: Mapping[str, ModelSettings], asked: set[str]) -> dict[Key, str]:
    """Other entries that nothing uses may be meant for another command."""

    def letters(name: str) -> str:
        return "".join(filter(str.isalnum, loose(name)))

    plain = {name for name in asked if entries.get(name, ModelSettings()) == ModelSettings()}
    near = {letters(name): name for name in plain}
    return {
        ("models", name): f"the very name of the model, {near[letters(name)]}"
        for name in entries.keys() - asked
        if letters(name) in near
    }
