"""Make a repository hold a form, in one commit. Every attempt first looks at what is there."""

from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from ..core.errors import BenchloomError, InputError
from ..core.hashing import file_digest
from ..schemas.release import MANIFEST, Manifest
from .hub import Remote, Repository
from .hub_errors import UnreachableError, patiently
from .losses import late_media, losses
from .public_copy import PublicCopy


@dataclass(frozen=True)
class Changes:
    added: list[str]
    deleted: list[str]

    def __bool__(self) -> bool:
        return bool(self.added or self.deleted)


@dataclass
class Upload:
    repository: Repository
    folder: Path
    manifest: Manifest
    form: PublicCopy
    private: bool
    force: bool
    warnings: list[str] = field(default_factory=list)
    # As the repository was first seen, and what that called for.
    first: tuple[Remote, Changes] | None = None

    @property
    def compared(self) -> bool:
        return self.first is not None

    @cached_property
    def files(self) -> dict[str, str]:
        return self.manifest.checksums | {MANIFEST: file_digest(self.folder / MANIFEST)}

    def rehearse(self) -> tuple[Remote, Changes]:
        def compare() -> tuple[Remote, Changes]:
            return (remote := self.repository.look()), self._admitted(remote)

        try:
            found = patiently(self.repository, compare, attempts=1)
        except UnreachableError:
            self.warnings.append(
                f"{self.repository.url} did not answer, so every file is listed as new. Not "
                "compared: which files differ or would be deleted, the tag, whether the repository "
                "is private, and which release, card and hidden answers it holds"
            )
            return Remote(), self._changes(Remote())
        if not self.repository.token:
            self.warnings.append("there is no token, so a private repository looks like none")
        return found

    def carry_out(self) -> tuple[Remote, Changes]:
        """The repository afterwards, and what was changed."""
        remote = patiently(self.repository, self._attempt)
        return remote, self.first[1] if self.first else Changes([], [])

    def _attempt(self) -> Remote:
        repository = self.repository
        if (remote := repository.look()).head is None:
            repository.create(self.private)
            remote = repository.look()
        if remote.head is None:
            raise InputError(f"{repository.name} exists, but the token may not read it.")
        if changes := self._admitted(remote):
            if self.first and remote.head != self.first[0].head:
                raise BenchloomError(
                    f"someone changed {repository.name} during the upload, so it was left as they "
                    "made it. Look at their commit, then run the command again."
                )
            count = self.manifest.counts["kept"]
            message = f"Publish {self.manifest.name}: {count:,} items"
            repository.commit(remote.head, self.folder, changes.added, changes.deleted, message)
            remote = repository.look()
            if lacking := self._changes(remote).added:
                raise BenchloomError(
                    f"{repository.name} lacks this release's {lacking[0]} after the commit. If its "
                    ".gitignore names that file, remove the line and run the command again."
                )
        if repository.tag and not remote.tagged:
            repository.put_tag(str(remote.head))
        return remote

    def _changes(self, remote: Remote) -> Changes:
        added = (n for n, own in self.files.items() if not remote.holds(n, self.folder / n, own))
        return Changes(sorted(added), sorted(remote.release_files - self.files.keys()))

    def _admitted(self, remote: Remote) -> Changes:
        name, changes = self.repository.name, self._changes(remote)
        if self.private and remote.head and not remote.private:
            raise InputError(
                f"{name} is public, and --private was given, so nothing was uploaded. "
                "Make it private in its settings, or give another --repo."
            )
        if remote.tagged and (changes or remote.tagged != remote.head):
            raise InputError(
                f"the tag {self.repository.tag} already names commit {remote.tagged[:8]} of "
                f"{name}, and a tag is never moved. Give another --tag."
            )
        if not self.first:
            lost = losses(self.repository, remote, self.form, changes.added)
            if lost and not self.force:
                raise BenchloomError(
                    "\n".join([*lost, "Nothing was uploaded; --force overrules this."])
                )
            self.warnings += lost + late_media(name, remote, self.form.published)
            self.first = (remote, changes)
        return changes
