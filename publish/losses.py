"""What a commit would give away or overwrite, given what the repository holds."""

import io
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from ..core.errors import excerpt
from ..core.hashing import bytes_digest
from ..schemas.hidden_items import hidden_items
from ..schemas.release import CARD, DATA_FOLDER, LEDGER, Published
from .hub import Remote, Repository
from .public_copy import PublicCopy

_OPTIONS = {
    "hidden": ("the answers of", "--hide-answers"),
    "without_media": ("the media of", "--without-media-of"),
    "without_fields": ("the field", "--without-field"),
}


def losses(
    repository: Repository, remote: Remote, form: PublicCopy, added: Sequence[str]
) -> list[str]:
    """Each with its remedy."""
    name, there = repository.name, remote.manifest.get("name")
    other = (
        f"{name} holds the release {excerpt(there)}, which this would replace. Give another --repo."
    )
    forgotten = list(_forgotten(name, remote, form))
    return [
        *[other] * (there not in (None, form.stored.name)),
        *(forgotten or _moved_answers(repository, remote, form)),
        *_files_in_the_way(repository, remote, form, added),
    ]


def _withheld(remote: Remote, key: str) -> set[str]:
    published = remote.manifest.get("published")
    return _names(published.get(key) if isinstance(published, dict) else None)


def _names(value: Any) -> set[str]:
    return set(map(str, value)) if isinstance(value, list | dict) else set()


def _forgotten(name: str, remote: Remote, form: PublicCopy) -> Iterator[str]:
    parts: list[Iterable[str]] = [form.stored.splits, form.stored.sources, form.private.fields]
    for (key, (what, option)), own in zip(_OPTIONS.items(), parts, strict=True):
        if shown := _withheld(remote, key).intersection(own) - set(getattr(form.published, key)):
            yield (
                f"{name} withholds {what} {', '.join(sorted(shown))}, and this would publish "
                f"them. Give {option} {min(shown)}."
            )


def _moved_answers(repository: Repository, remote: Remote, form: PublicCopy) -> Iterator[str]:
    """A build that does not extend the last one deals its items into splits anew."""
    hidden, release = _withheld(remote, "hidden"), form.release
    if LEDGER not in remote.files or not (hidden or form.published.hidden):
        return
    try:
        ledger = pq.read_table(io.BytesIO(repository.read(remote, LEDGER)), columns=["id", "split"])
    except pa.ArrowException:
        return
    splits = dict(zip(*ledger.drop_null().to_pydict().values(), strict=True))
    shown = (e.item for e in release.entries if e.split not in form.published.hidden)
    public_ids = (item.id for item in hidden_items(shown, release.by_id("origin")).values())
    if count := sum(splits.get(item) in hidden for item in public_ids):
        yield (
            f"{repository.name} hides the answers of {count:,} items that this would publish in an "
            "open split. Build with `extends`, which keeps every item in its split."
        )
    if count := sum(item in splits and splits[item] not in hidden for item in form.hidden.items):
        yield (
            f"{repository.name} has the answers of {count:,} items that this would hide, and its "
            "history will keep them. Give a new --repo."
        )


def _files_in_the_way(
    repository: Repository, remote: Remote, form: PublicCopy, added: Sequence[str]
) -> Iterator[str]:
    others = remote.files.keys() - remote.release_files
    if CARD in added and CARD in remote.files:
        card, listed = repository.read(remote, CARD), remote.manifest.get("checksums")
        written = listed.get(CARD) if isinstance(listed, dict) else None
        # The Hub gives a new repository a card that is all front matter.
        has_text = card.split(b"---", 2)[-1].strip() if card.startswith(b"---") else card.strip()
        if has_text and bytes_digest(card) != written:
            yield (
                f"the card of {repository.name} has text that Benchloom did not write, which this "
                "would erase. Move that text to another file there, and delete the card."
            )
    for name in sorted(others.intersection(added) - {CARD}):
        yield f"{name} in {repository.name} came from no release, and would be replaced. Move it."
    starts = tuple(f"{DATA_FOLDER}/{split}-" for split in form.stored.splits)
    for name in sorted(others):
        if name.startswith(starts) and name.endswith(".parquet"):
            yield f"`datasets` would take {name} in {repository.name} for a shard. Move it."


def late_media(name: str, remote: Remote, published: Published) -> list[str]:
    """No reason to refuse, which would leave them in the newest commit as well."""
    had = _names(remote.manifest.get("sources")) - _withheld(remote, "without_media")
    if not (late := had.intersection(published.without_media)):
        return []
    return [
        f"earlier commits of {name} have the media of {', '.join(sorted(late))}, which anyone who "
        "can read it can still fetch; use a new repository to withhold them"
    ]
