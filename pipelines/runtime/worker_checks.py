"""Whether a worker elsewhere has what the process that started the build has."""

import socket
import uuid
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path

from ...core import plugins
from ...core.errors import BenchloomError
from ...core.hashing import digest, file_digest
from ...core.source import source_files
from ...core.storage import store
from ...models.hardware import find_hardware
from ...stages.release.upload import beside
from .cache import source_digest
from .context import Context
from .recipe_paths import worker_paths

SAME_VERSION = "does not run this version of Benchloom. Install it there, and start that again."


@cache
def installation_digest() -> str:
    files = source_files("*.txt")
    return digest(source_digest(), list(map(file_digest, files)))


def machine() -> str:
    return socket.gethostname()


def expectations(context: Context) -> dict[str, object]:
    """By the complaint about a worker that differs, what is found here."""
    mark, own = _place_mark(context), uuid.uuid4().hex.encode()
    if found := store.object_at(mark):
        found.swap(own, None)
    else:
        with suppress(OSError), mark.open("xb") as file:
            file.write(own)
    return {complaint: found for complaint, found in _findings(context) if found}


def shortcoming(context: Context) -> str | None:
    wanted = context.expected
    try:
        return next(
            (text for text, own in _findings(context) if wanted.get(text, own) != own), None
        )
    except (BenchloomError, OSError) as error:
        return f"is not ready: {error}"


def _findings(context: Context) -> Iterator[tuple[str, object]]:
    yield SAME_VERSION, installation_digest()
    context.plugins.keep_only()
    yield (
        "has other packages of plug-ins. Install the same there, and start that again.",
        digest([plugin.digest for plugin in plugins.loaded()]),
    )
    paths = worker_paths(context.recipe, context.base)
    if any(map(store.is_mirrored, [context.cache.root, context.out, *paths.values()])):
        yield f"has another {store.MIRROR_VARIABLE}. Set it there as it is here.", store.mirror()
        store.own_folder("cache")
    cache = context.cache.root
    yield f"cannot see the cache, {cache}. {_remedy(cache)}", context.journal.visible
    yield (
        f"does not share file locks in {cache}, so no budget or rate would hold. "
        "Mount that with locks, or put `cache` on S3.",
        not context.journal.abandoned,
    )
    out, mark = context.out, _place_mark(context)
    marked = store.exists(mark) and store.read(mark)
    yield f"cannot see the release's place, {out.parent}. {_remedy(out)}", marked
    for what, path in paths.items():
        yield f"cannot see {what}, or has another copy. {_remedy(path)}", _outline(path)
    if context.device == "cuda":
        yield "has no GPU. Give it one, or set `device: cpu`.", find_hardware("auto").device
    for model in context.endpoints:
        if model.provider.url:
            yield (
                f"would ask another server for {model.name}. Set {model.url_variable} there as "
                "it is here.",
                digest(model.identity),
            )
            yield (
                f"has no key for {model.name}. Set {' or '.join(model.key_variables)} there.",
                model.has_key,
            )


def _place_mark(context: Context) -> Path:
    """Tells a shared folder from one of the same name on a worker's own disk."""
    return beside(context.out, "place")


def _remedy(path: Path) -> str:
    if store.is_mirrored(path):
        return "Give it the AWS variables that are set here."
    return "Put it on a folder that every worker has under that path, or on S3."


def _outline(path: Path) -> object:
    if store.is_mirrored(path):
        return store.exists(path) or store.has_files(path)
    return "folder" if path.is_dir() else path.is_file() and f"{path.stat().st_size} bytes"
