"""Settle the answers of a column of drafts, now that all of them can be seen."""

from collections.abc import Sequence

from ...core.errors import RowError, excerpt
from ...core.spelling import loose
from ...schemas.item import LETTERS
from .choice_answers import answer_letter, infer_formats, readings
from .draft import Draft
from .free_answers import (
    is_almost_number,
    needs_decimal_setting,
    prose_type,
    read_number,
    typed_answer,
)


def settle_answers(
    drafts: Sequence[Draft],
    answer_format: str | None,
    answer_type: str | None,
    decimal: str | None,
    notes: list[str],
) -> None:
    # A source that withholds its answers says so in every row; elsewhere "hidden" is a word.
    if all(loose(draft.written_answer or "hidden") == "hidden" for draft in drafts):
        for draft in drafts:
            draft.item.answer_type = "choice" if draft.item.choices else answer_type or "text"
            draft.item.answers = []
        if drafts:
            notes.append(
                f"{drafts[0].file}: no answers found, so they are stored as hidden; "
                "if a column holds them, name it in `columns.answer`"
            )
        return
    for draft in drafts:
        if draft.written_answer is None:
            draft.reject(RowError("no_answer", "the answer is empty; fill it in"))
    answered = [draft for draft in drafts if draft.item.fate is None]
    if with_options := [draft for draft in answered if draft.item.choices]:
        _settle_choices(with_options, answer_format, notes)
    if without_options := [draft for draft in answered if not draft.item.choices]:
        _settle_free(without_options, answer_type, decimal, notes)


def _settle_choices(drafts: list[Draft], answer_format: str | None, notes: list[str]) -> None:
    column = [
        readings(
            str(draft.written_answer), draft.item.choices or [], draft.labels, draft.typed_apart
        )
        for draft in drafts
    ]
    formats = [answer_format] if answer_format else infer_formats(column, drafts[0].file, notes)
    for draft, row in zip(drafts, column, strict=True):
        item = draft.item
        item.answer_type = "choice"
        try:
            if row.positions or loose(row.written) != "hidden":
                item.answer = answer_letter(row, formats)
            others = (readings(other, row.options, draft.labels) for other in item.answers)
            item.answers = sorted({answer_letter(o, formats) for o in others} - {item.answer})
        except RowError as error:
            draft.reject(error)


def _settle_free(
    drafts: list[Draft], declared: str | None, decimal: str | None, notes: list[str]
) -> None:
    written = [str(draft.written_answer) for draft in drafts]
    if declared is None and {read_number(text, None) for text in written} <= {"0", "1"}:
        if all(draft.answer_is_label for draft in drafts):
            declared = "yes_no"
        else:
            notes.append(
                f"{drafts[0].file}: every answer is 0 or 1 and was read as a number; "
                "set `answer_type` to yes_no or number"
            )
    prose = []
    for draft, text in zip(drafts, written, strict=True):
        try:
            draft.item.answer, found = typed_answer(text, declared, decimal)
        except RowError as error:
            draft.reject(error)
            continue
        if found is None:
            prose.append(draft)
        else:
            draft.item.answer_type = found
    kind = prose_type([str(draft.written_answer) for draft in prose])
    for draft in prose:
        draft.item.answer_type = kind
    if unclear := [draft for draft in prose if needs_decimal_setting(str(draft.written_answer))]:
        notes.append(
            f"{unclear[0].item.origin}: {excerpt(unclear[0].written_answer)} was kept as text "
            f"({len(unclear)} such answers); if it is a number, set `decimal` to point or comma"
        )
    almost = [draft for draft in prose if is_almost_number(str(draft.written_answer))]
    if almost and 2 * sum(draft.item.answer_type == "number" for draft in drafts) >= len(drafts):
        notes.append(
            f"{almost[0].item.origin}: {excerpt(almost[0].written_answer)} was kept as text "
            f"({len(almost)} such answers) among numbers; if it is one, write it plainly"
        )
    if declared is None and all(text.strip("()") in LETTERS for text in written):
        notes.append(
            f"{drafts[0].file}: every answer is a letter, but no options were found; "
            "name them in `columns.choices`, or set `answer_type: text`"
        )
