"""Audit a release, derive its public form, and upload that."""

import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pyarrow as pa
from jinja2 import UndefinedError

from ..core.errors import BenchloomError, InputError, excerpt, suggestion
from ..core.hashing import file_digest
from ..schemas.audit import Audit
from ..schemas.release import CARD, Manifest, Published, is_release, read_manifest
from ..schemas.release_reader import Release
from ..stages.audit.release import audit_release
from ..stages.release.placement import replacing, require_replaceable
from .give_aways import give_aways
from .hub import Repository
from .public_copy import PublicCopy
from .upload import Upload
from .warnings import hiding_warnings, media_warnings, restricted_media


@dataclass(frozen=True, kw_only=True)
class Request:
    release: Path
    repo: str
    tag: str | None
    private: bool
    force: bool
    dry_run: bool
    hide_answers: Sequence[str]
    # True stands for every source.
    without_media: bool | Sequence[str]
    keep: Sequence[str]
    without_fields: Sequence[str]
    out: Path | None


def publish_release(
    request: Request, on_progress: Callable[[str, int, int], None]
) -> dict[str, Any]:
    manifest = read_manifest(request.release)
    published = _wanted(request, manifest)
    _check_out(request, manifest.name)
    repository = Repository(request.repo, request.tag, writing=not request.dry_run)
    audit = audit_release(request.release)
    published.failed = _failed(audit, request)
    on_progress("audit", 1, 1)
    with tempfile.TemporaryDirectory(prefix="benchloom-") as work:
        folder = request.out or Path(work)
        with _readable(request.release):
            form = PublicCopy(_opened(request.release, manifest), published)
            warnings = _admitted(request, form, manifest)
            with (
                replacing(folder, manifest.name) if request.out else nullcontext(folder) as partial
            ):
                written = form.write(audit.summary(), partial, link=not request.out)
        on_progress("derive", 1, 1)
        upload = Upload(repository, folder, written, form, request.private, request.force)
        remote, changes = upload.rehearse() if request.dry_run else upload.carry_out()
        on_progress("compare" if request.dry_run else "upload", 1, 1)
        size = sum((folder / name).stat().st_size for name in changes.added)
    return {
        "repo": request.repo,
        "url": repository.url,
        "commit": None if request.dry_run else remote.head,
        "tag": request.tag,
        "private": remote.private if remote.head else request.private,
        "dry_run": request.dry_run,
        "added": changes.added,
        "deleted": changes.deleted,
        "unchanged": sorted(upload.files.keys() - changes.added),
        "size": size,
        "failed_checks": published.failed,
        "hidden": published.hidden,
        "without_media": published.without_media,
        "withheld": form.private.withheld,
        "fields": form.private.fields,
        "compared": upload.compared,
        "out": request.out,
        "warnings": warnings + upload.warnings,
    }


def _wanted(request: Request, manifest: Manifest) -> Published:
    """What an already published form lacks stays lacking."""
    earlier, bare = manifest.published or Published(repo=request.repo), request.without_media
    sources = list(manifest.sources) if bare is True else bare or ()
    return Published(
        repo=request.repo,
        hidden=_among([*request.hide_answers, *earlier.hidden], manifest.splits, "split"),
        without_media=_among([*sources, *earlier.without_media], manifest.sources, "source"),
        kept=sorted(set(request.keep)),
        without_fields=sorted({*request.without_fields, *earlier.without_fields}),
    )


def _among(written: Sequence[str], known: Iterable[str], kind: str) -> list[str]:
    for name in written:
        if name not in known:
            raise InputError(
                f"the release has no {kind} {excerpt(name)}. {suggestion(name, known)}"
            )
    return sorted(set(written))


def _check_out(request: Request, name: str) -> None:
    if (out := request.out) is None:
        return
    one, other = out.resolve(), request.release.resolve()
    if one.is_relative_to(other) or other.is_relative_to(one):
        raise InputError(f"--out {out} overlaps the release itself. Give a folder beside it.")
    if is_release(out) and not read_manifest(out).published:
        raise InputError(f"--out {out} holds a built release, which would be lost. Give another.")
    require_replaceable(out, name)


def _failed(audit: Audit, request: Request) -> list[str]:
    failed = list(dict.fromkeys(f.check for f in audit.findings if f.severity == "error"))
    if failed and not request.force:
        raise BenchloomError(
            f"{request.release} fails its audit at {', '.join(failed)}, so nothing was published. "
            "`benchloom audit` shows the findings; --force publishes it with a notice on its card."
        )
    return failed


def _opened(folder: Path, manifest: Manifest) -> Release:
    """The release as its files now are."""
    found = {n: file_digest(folder / n) for n in manifest.checksums if (folder / n).is_file()}
    for name in sorted(name for name in found if found[name] != manifest.checksums[name]):
        # A stranger's release must not be able to have a file of the user's uploaded.
        if not (folder / name).resolve().is_relative_to(folder.resolve()):
            raise InputError(f"{folder / name} links to another file than the release's own.")
    return Release(folder, manifest.model_copy(update={"checksums": found}))


def _admitted(request: Request, form: PublicCopy, manifest: Manifest) -> list[str]:
    """Refuses what could not be taken back, and returns what to warn of."""
    release, published, public = form.release, form.published, form.hidden.items
    refusals = [f"hiding would be in vain: {leak}" for leak in give_aways(release, public)]
    refusals += [] if request.private else restricted_media(release, published)
    if refusals and not request.force:
        raise BenchloomError(
            "\n".join([*refusals, "Nothing was published; --force overrules this."])
        )
    notes = refusals
    if release.manifest.checksums.get(CARD) != manifest.checksums.get(CARD):
        notes.append(
            f"the card is written anew, without the changes made to {release.folder / CARD}"
        )
    if published.failed:
        notes.append(f"it failed its audit at {', '.join(published.failed)}, and its card says so")
    return notes + media_warnings(release, published) + hiding_warnings(release, published, public)


@contextmanager
def _readable(release: Path) -> Iterator[None]:
    """A forced release may be damaged in any way."""
    try:
        yield
    except (
        pa.ArrowException,
        FileNotFoundError,
        LookupError,
        TypeError,
        UndefinedError,
        ValueError,
    ) as error:
        raise InputError(
            f"{release} is too damaged to publish ({excerpt(str(error), 200)}). "
            "Fetch or build it again."
        ) from None
