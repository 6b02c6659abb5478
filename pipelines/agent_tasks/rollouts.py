"""The step that rolls a model out on one split's tasks, and sorts its traces for training."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pyarrow.parquet as pq

from ...core.errors import InputError
from ...core.hashing import digest
from ...core.storage.store import fetched
from ...models.chat.bill import Bill
from ...models.chat.client import Client
from ...models.chat.endpoint import Endpoint
from ...schemas.agent_tasks.key import ROLLOUTS, TRAINING, trace_key
from ...schemas.agent_tasks.settings import Rollouts
from ...schemas.evaluation import EvalSettings
from ...schemas.item import Item
from ..runtime.cache import code_digest, save
from ..runtime.context import Context
from ..steps.build import Build
from ..steps.ingest import Ingested
from ..steps.language import asking, provenance

if TYPE_CHECKING:
    from ...evaluator.agent_tasks.toolset import Toolset

_ROLE = "agent"


def settings_of(context: Context) -> Rollouts | None:
    """Refuses what cannot work."""
    recipe = context.recipe
    if not (settings := recipe.traces and recipe.traces.rollouts):
        return None
    if settings.split not in recipe.splits:
        raise InputError(
            f"traces.rollouts: there is no split '{settings.split}' to take tasks from. Add it, "
            f"as in `splits: {{{settings.split}: 0.5, test: 0.5}}`."
        )
    if _ROLE not in context.crew:
        raise InputError("build `tools` and `traces.rollouts` apart, then join their releases.")
    if settings.corpus and not fetched(context.base, settings.corpus).exists():
        raise InputError(f"traces.rollouts.corpus: {settings.corpus} is no file or folder.")
    return settings


def without_rollouts(context: Context) -> Context:
    """For the steps that make tasks, which need not run again when only rollouts change."""
    assert context.recipe.traces
    traces = context.recipe.traces.model_copy(update={"rollouts": None})
    return replace(context, recipe=context.recipe.model_copy(update={"traces": traces}))


def _model(context: Context, settings: Rollouts) -> Endpoint:
    """A model that thinks allows no choice of temperature."""
    model = context.crew[_ROLE]
    sampling = {} if model.thinks else {"temperature": settings.temperature}
    return replace(model, settings=model.settings.model_copy(update=sampling))


def _kit(context: Context, settings: Rollouts, client: Client, ingested: Ingested) -> "Toolset":
    from ...evaluator.agent_tasks.toolset import RECORD, Toolset
    from ...stages.agent_tasks.corpora import joined_corpus

    corpus = None
    if settings.corpus:
        corpus = fetched(context.base, settings.corpus)
    elif corpora := ingested.corpora():
        pq.write_table(joined_corpus(corpora), corpus := context.scratch / "corpus.parquet")
    return Toolset.of(settings, client.prompts, corpus, context.cache.root / RECORD)


def _is_usable(item: Item) -> bool:
    whole = len(item.pictures) == len(item.media)
    return item.answer_type == "trace" and item.answer is not None and whole


def roll_out(context: Context, build: Build) -> Iterator[Build]:
    from ...evaluator.agent_tasks.toolset import PROMPTS

    settings, contents = settings_of(context), build.contents()
    assert settings
    model = _model(context, settings)
    due = [item for item in contents.kept if contents.split_of(item) == settings.split]
    others = [item for item in contents.kept if contents.split_of(item) != settings.split]
    with asking(context) as client:
        toolset = _kit(context, settings, client, build.embedded.plan.ingested)
        stamps = {name: client.prompts.stamp(name) for name in PROMPTS}

        def compute(folder: Path) -> None:
            made = _curate(context, client, toolset, due, others, folder)
            save(folder, "generation", made | {"prompts": stamps})

        tasks = [
            [[i.id, i.content_hash, i.scoring, i.license] for i in own] for own in (due, others)
        ]
        asked = [model.identity, model.settings.model_dump(), settings.model_dump(mode="json")]
        key = [code_digest(), tasks, asked, toolset.identity, stamps]
        # Replies are stored, so going through them again pays only for the calls that failed.
        entry, _ = context.cache.run(ROLLOUTS, key, compute, lambda own: not own.load("failed"))
    yield build.then(ROLLOUTS, entry)


def _curate(
    context: Context,
    client: Client,
    toolset: "Toolset",
    due: list[Item],
    others: list[Item],
    folder: Path,
) -> dict[str, Any]:
    from ...evaluator.calling import Caller
    from ...stages.agent_tasks.training import rolling
    from ...stages.agent_tasks.training.conversations import table_row, table_schema
    from ...stages.agent_tasks.training.metrics import rollout_examples, rollout_figures
    from ...stages.agent_tasks.training.sorting import HeldOut, sort_task
    from ...stages.release.tables import write_rows

    settings = settings_of(context)
    assert settings
    model, tasks = _model(context, settings), list(filter(_is_usable, due))
    caller = Caller(context.scratch, EvalSettings(failures=context.recipe.failures), client)
    made, held = rolling.roll_out(caller, model, toolset, settings, tasks), HeldOut(others)
    everything = [own for some in made for own in sort_task(some, settings, held)]
    for name in TRAINING:
        # Mixed, so that a task's rollouts do not follow each other.
        kept = [own for own in everything if own.fate == name]
        kept.sort(key=lambda own: digest(own.rollout.item.id, own.rollout.trace.rollout))
        if kept:
            rows = (table_row(own, toolset.tools) for own in kept)
            write_rows(folder / f"table-{name}.parquet", rows, table_schema(name))
    figures = {"model": model.name, "mode": settings.mode, "split": settings.split}
    counts = rollout_figures(everything)
    failed = counts["dropped"].get("call_failed", 0)
    left_out = sum(item.answer_type == "trace" for item in due) - len(tasks)
    notes = {
        f"{failed:,} rollouts failed at the service; build again to retry them": failed,
        f"{left_out:,} tasks lack an answer or a picture, and were not rolled out": left_out,
        "no rollout was kept, so there is nothing to train on": not any(counts["kept"].values()),
    }
    save(folder, "failed", failed)
    save(folder, "notes", [note for note, applies in notes.items() if applies])
    served = {_ROLE: {own.rollout.ended.last.model for own in everything}}
    return {
        "figures": {ROLLOUTS: figures | counts},
        "examples": rollout_examples(everything),
        "models": provenance({_ROLE: model}, served),
    }


def estimate(context: Context, ingested: Ingested) -> list[dict[str, Any]]:
    """Which tasks fall in the split is not known yet, so stored replies are not counted off."""
    if not (settings := settings_of(context)):
        return []
    from ...stages.agent_tasks.training.rolling import estimate_rollouts

    recipe = context.recipe
    assert recipe.traces
    keys = (trace_key(item) for item in ingested.items() if item.fate is None)
    calls = [key.efficiency.reference_tool_calls for key in keys if key]
    calls += [1] * recipe.traces.tasks * bool(recipe.traces.model)
    most = recipe.select.size if isinstance(recipe.select.size, int) else len(calls)
    share = recipe.splits[settings.split] * min(1, most / max(len(calls), 1))
    with asking(context, offline=True) as client:
        toolset, model = _kit(context, settings, client, ingested), _model(context, settings)
        return estimate_rollouts(Bill(client.account), model, toolset, settings, calls, share)
