"""What a build makes of a person's decisions."""

from collections.abc import Collection, Iterable
from pathlib import Path

from ...core.errors import InputError, RowError
from ...schemas.decisions import AWAITING, REVIEWED_OUT, Decisions, DecisionState, state_of
from ...schemas.item import Fate, Item
from .corrections import changed_fields, corrected, traced_meta


def apply_decisions(items: Iterable[Item], decisions: Decisions, path: Path) -> list[str]:
    """Change and reject items as a person decided, and hold back what is still in doubt.

    Returns the ids of the items whose decisions have not lapsed. One that is rejected or held
    keeps its source's form, under which the ledger and the file then both know it.
    """
    named, decided = {id_ for id_, _ in decisions}, []
    for item in items:
        state, forms = _chain(item, decisions, path) if item.id in named else (DecisionState(), [])
        if state:
            decided.append(item.id)
        if item.fate is None and item.doubt and state.decision is None:
            item.drop(Fate.REJECTED, AWAITING, item.doubt)
        elif item.fate is None and state:
            _apply(item, state, forms)
    return decided


def forms_of(item: Item, state: DecisionState, path: Path) -> list[Item]:
    """The item as its source has it, and after each correction."""
    forms = [item]
    for number, correction in state.corrections.items():
        try:
            forms.append(corrected(forms[-1], correction))
        except RowError as error:
            raise InputError(
                f"{path}, line {number}: this correction does not fit {item.id}: {error.detail}. "
                "Mend or delete that line."
            ) from None
    return forms


def _chain(item: Item, decisions: Decisions, path: Path) -> tuple[DecisionState, list[Item]]:
    """A decision may name the source's form of an item, or one that corrections gave it."""
    hashes = {item.content_hash}
    while True:
        state = state_of(decisions, item.id, hashes)
        forms = forms_of(item, state, path) if item.fate is None else [item]
        if hashes >= (reached := {form.content_hash for form in forms}):
            return state, forms
        hashes |= reached


def _apply(item: Item, state: DecisionState, forms: list[Item]) -> None:
    if state.decision == "reject":
        item.review = "rejected"
        item.drop(Fate.REJECTED, REVIEWED_OUT, state.note or "rejected in review")
        return
    # The ledger may be published without the answers, so this text has no key and no note.
    said = ["accepted"] if state.decision else []
    if changed := changed_fields(item, forms[-1]):
        said.append(f"corrected {', '.join(changed)}")
        item.meta = traced_meta(item, [form.content_hash for form in forms])
        for name in changed:
            setattr(item, name, getattr(forms[-1], name))
    if state.dimension:
        said.append(f"relabelled as {state.dimension}")
    # A build that shuffles options applies decisions to the forms before and after that.
    item.review = "; ".join(dict.fromkeys(filter(None, [item.review, *said]))) or None
    item.label = state.dimension or item.label
    if check := state.last("check"):
        item.checked, item.checked_among = check.dimension, check.among


def lapse_notes(decisions: Decisions, decided: Collection[str], file: str) -> list[str]:
    """An item that was reviewed again after it changed is no longer counted."""
    if not (lapsed := {id_ for id_, _ in decisions}.difference(decided)):
        return []
    return [
        f"the review decisions on {len(lapsed):,} items, such as {min(lapsed)}, have lapsed, "
        f"because the items changed or are gone; review them again, or delete their lines in {file}"
    ]
