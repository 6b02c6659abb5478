"""Give each item an id that does not depend on the order of rows."""

import re
from collections import defaultdict
from collections.abc import Sequence

from ...core.hashing import digest
from ...core.spelling import plain_punctuation
from .draft import Draft


def content_key(draft: Draft) -> str:
    """Pictures count by name, so an id survives the arrival of a picture that was absent."""
    item = draft.item
    media = [medium.alias for medium in item.media]
    answer = draft.written_answer if item.fate else item.answer
    texts = [item.question, answer or "", *(item.choices or ())]
    return draft.raw_digest or digest(list(map(plain_punctuation, texts)), media)


def restore_whole_ids(drafts: Sequence[Draft]) -> None:
    """pandas saves a column of whole numbers as 1.0, 2.0 as soon as one of them is missing."""
    items = [draft.item for draft in drafts if draft.item.source_id]
    if all(re.fullmatch(r"\d+\.0", str(item.source_id)) for item in items):
        for item in items:
            item.source_id = str(item.source_id).removesuffix(".0")


def assign_ids(drafts: Sequence[Draft], notes: list[str]) -> None:
    by_name: dict[str, list[Draft]] = defaultdict(list)
    for draft in drafts:
        item = draft.item
        # The entries of an exploded row share its id, and their positions are row numbers.
        entry = plain_punctuation(item.question) if draft.is_entry else None
        own = ("id", item.source_id) if item.source_id else ("content", content_key(draft))
        by_name[digest(item.source, own, item.part, entry)].append(draft)
    reused = []
    for name, named in by_name.items():
        if len(named) == 1:
            named[0].item.id = f"{named[0].item.source}-{name[:16]}"
            continue
        namesakes = [(content_key(draft), draft) for draft in named]
        contents_differ = len({content for content, _ in namesakes}) > 1
        # One clip may be asked the same question with other options.
        if contents_differ and not namesakes[0][1].is_entry:
            reused.append(namesakes[0][1].item.source_id)
        copies: dict[str, int] = defaultdict(int)
        for content, draft in sorted(namesakes, key=_copy_order):
            copies[content] += 1
            stem = digest(name, content) if contents_differ else name
            suffix = f"-{copies[content]}" if copies[content] > 1 else ""
            draft.item.id = f"{draft.item.source}-{stem[:16]}{suffix}"
    if reused:
        notes.append(
            f"{len(reused)} ids, such as '{min(map(str, reused))}', name several different rows, "
            "which were told apart by content; if they count within a video or figure, list "
            "its field too in `columns.id`"
        )


def _copy_order(namesake: tuple[str, Draft]) -> tuple[object, ...]:
    item = namesake[1].item
    return item.content_hash, item.meta, bytes(item.embedding or b""), item.origin
