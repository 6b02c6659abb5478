"""What each check runs, and when it cannot."""

from collections.abc import Iterable

from ...core.storage.store import fetched
from ...schemas.audit import Finding
from ...schemas.item import reason_code
from . import (
    biases,
    media,
    repeats,
    shortcut_gate,
    table_rules,
    text_shortcut,
    wording,
)
from .contamination import contamination
from .licences import licences
from .run import AuditRun, Check


def _table_rules(run: AuditRun) -> Iterable[Finding]:
    suites = [fetched(run.base, name) for name in run.settings.suites]
    return table_rules.table_rules(run.dataset, suites)


def _judged_by_results(run: AuditRun) -> Iterable[Finding]:
    # Its imports are slow, and most audits have no results.
    from .past_results import judged_by_results

    return judged_by_results(run)


def _without_options(run: AuditRun) -> str | bool:
    return not run.dataset.single_choices and "no keyed options"


def _without_keys(run: AuditRun) -> str | bool:
    items = run.dataset.items
    refused = any(reason_code(item.reason or "") == "answer_not_in_choices" for item in items)
    return not (run.dataset.keyed or refused) and "no key was read"


def _one_split(run: AuditRun) -> str | bool:
    splits = len(set(run.dataset.splits.values())) + bool(run.dataset.trained_on)
    return splits < 2 and "fewer than two splits"


CHECKSUM = Check(skip=lambda run: not run.dataset.is_release and "not a release")
SCHEMA = DUPLICATE_ID = Check(_table_rules)
MISSING_MEDIA = Check(lambda run: media.missing_media(run.dataset), droppable=True)
BROKEN_MEDIA = Check(lambda run: media.broken_media(run.dataset), droppable=True)
ANSWER_NOT_IN_CHOICES = Check(lambda run: (), _without_keys)
CONFLICTING_ANSWERS = Check(
    lambda run: repeats.conflicting_answers(run.dataset), _without_keys, droppable=True
)
SPLIT_LEAK = Check(lambda run: repeats.split_leak(run.dataset), _one_split)
REPEATED_CHOICES = wording.RepeatedChoices().as_check()
DUPLICATE = Check(lambda run: repeats.duplicate(run.dataset))
ANSWER_IN_QUESTION = Check(
    lambda run: wording.answer_in_question(run.dataset, run.rate), _without_keys, droppable=True
)
POSITION_BIAS = Check(lambda run: biases.position_bias(run.dataset, run.rate), _without_options)
LENGTH_BIAS = Check(lambda run: biases.length_bias(run.dataset, run.rate), _without_options)
IMBALANCE = Check(
    lambda run: biases.imbalance(run.dataset, run.rate),
    # Uneven dimensions show without keys.
    lambda run: (
        (why := _without_keys(run)) and not any(biases.imbalance(run.dataset, run.rate)) and why
    ),
)
TEXT_SHORTCUT = Check(
    lambda run: text_shortcut.text_shortcut(run.dataset, run.rate),
    lambda run: (
        not text_shortcut.testable_sources(run.dataset)
        and f"no source has {text_shortcut.FEWEST_ITEMS} keyed items"
    ),
    starts_early=True,
)
SHORTCUT_GATE = Check(
    lambda run: shortcut_gate.shortcut_gate(run.dataset, run.settings, run.shortcuts, run.notes),
    lambda run: (
        not shortcut_gate.gated_sources(run.dataset)
        and f"no generator has {shortcut_gate.FEWEST_ITEMS} keyed items with pictures"
    ),
)
LICENSE = Check(lambda run: licences(run.dataset), droppable=True)
CONTAMINATION = Check(
    lambda run: contamination(run.dataset, run.settings.against, run.base, run.notes),
    lambda run: not run.settings.against and "needs a training set",
    droppable=True,
)
ANSWERABLE_BLIND = Check(skip=lambda run: "needs a model")
SUSPECT_KEY = NO_DISCRIMINATION = Check(
    _judged_by_results,
    lambda run: (
        not (run.settings.results or run.settings.predictions) and "needs predictions or results"
    ),
    droppable=True,
)
