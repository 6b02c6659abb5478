"""A dataset repository on the Hub, through the Hub's own client."""

import hashlib
import json
import re
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from huggingface_hub import CommitOperationAdd, CommitOperationDelete, HfApi, RepoFile, get_token
from huggingface_hub.errors import HFValidationError, RepositoryNotFoundError
from huggingface_hub.utils import validate_repo_id  # type: ignore[attr-defined]

from ..core.errors import InputError, excerpt
from ..schemas.release import DATA_FOLDER, MANIFEST

_KIND = "dataset"
_SHARD = re.compile(rf"{DATA_FOLDER}/[\w.]+-\d+-of-\d+\.parquet")
# A part of what git allows.
_TAG = re.compile(r"(?!.*\.\.)(?!.*\.lock\Z)\w([\w.+-]{0,98}\w)?", re.ASCII)
_LOG_IN = "Set HF_TOKEN to a token that may write, or run `hf auth login`."


@dataclass(frozen=True)
class Remote:
    """The repository at one commit. With no `head`, there is none that this token can see."""

    head: str | None = None
    private: bool = False
    files: Mapping[str, RepoFile] = field(default_factory=dict)
    # Of the release that is there, which may be in any format.
    manifest: Mapping[str, Any] = field(default_factory=dict)
    # The commit that has the tag asked for.
    tagged: str | None = None

    @property
    def release_files(self) -> set[str]:
        listed = self.manifest.get("checksums")
        own = {*listed, MANIFEST} if isinstance(listed, dict) else set()
        found = {name for name in self.files if name in own or _SHARD.fullmatch(name)}
        return found - {".gitattributes"}

    def holds(self, name: str, path: Path, sha256: str) -> bool:
        if (file := self.files.get(name)) is None or file.size != path.stat().st_size:
            return False
        if file.lfs:
            return file.lfs.sha256 == sha256
        blob = hashlib.new(
            "sha256" if len(file.blob_id) == 64 else "sha1", b"blob %d\0" % file.size
        )
        with path.open("rb") as content:
            return hashlib.file_digest(content, lambda: blob).hexdigest() == file.blob_id


class Repository:
    def __init__(self, name: str, tag: str | None, writing: bool) -> None:
        _check_names(name, tag)
        self.name, self.tag, self.token = name, tag, get_token()
        if self.token and not re.fullmatch(r"[!-~]+", self.token):
            raise InputError(f"the token has spaces or other stray characters in it. {_LOG_IN}")
        if writing and not self.token:
            raise InputError(f"there is no token for the Hub. {_LOG_IN}")
        self._api = HfApi(token=self.token or False, library_name="benchloom")
        self.url = f"{self._api.endpoint}/datasets/{name}"

    def look(self) -> Remote:
        try:
            info = self._api.dataset_info(self.name)
        except RepositoryNotFoundError:
            return Remote()
        tree = self._api.list_repo_tree(
            self.name, recursive=True, revision=info.sha, repo_type=_KIND
        )
        files = {entry.path: entry for entry in tree if isinstance(entry, RepoFile)}
        manifest = self._manifest(info.sha) if MANIFEST in files else {}
        return Remote(info.sha, bool(info.private), files, manifest, self._tagged())

    def read(self, remote: Remote, name: str) -> bytes:
        with tempfile.TemporaryDirectory() as work:
            path = self._api.hf_hub_download(
                self.name, name, repo_type=_KIND, revision=remote.head, cache_dir=work
            )
            return Path(path).read_bytes()

    def _manifest(self, commit: str | None) -> dict[str, Any]:
        content = self.read(Remote(commit), MANIFEST)
        try:
            data = json.loads(content)
        except (ValueError, RecursionError):
            return {}
        ours = isinstance(data, dict) and str(data.get("generator")).startswith("benchloom ")
        return data if ours else {}

    def _tagged(self) -> str | None:
        if not self.tag:
            return None
        refs = self._api.list_repo_refs(self.name, repo_type=_KIND)
        if any(branch.name == self.tag for branch in refs.branches):
            raise InputError(f"--tag {self.tag}: {self.name} has such a branch. Choose another.")
        if all(tag.name != self.tag for tag in refs.tags):
            return None
        # An annotated tag is an object of its own, so its commit is asked for.
        return self._api.dataset_info(self.name, revision=self.tag).sha

    def create(self, private: bool) -> None:
        self._api.create_repo(self.name, repo_type=_KIND, private=private or None, exist_ok=True)

    def commit(
        self, parent: str, folder: Path, added: Sequence[str], deleted: Sequence[str], message: str
    ) -> None:
        """Large files go up first and belong to no revision until the commit names them all."""
        operations: list[CommitOperationAdd | CommitOperationDelete] = [
            *(CommitOperationAdd(name, folder / name) for name in added),
            *(CommitOperationDelete(name, is_folder=False) for name in deleted),
        ]
        self._api.create_commit(
            self.name, operations, commit_message=message, repo_type=_KIND, parent_commit=parent
        )

    def put_tag(self, commit: str) -> None:
        self._api.create_tag(self.name, tag=str(self.tag), revision=commit, repo_type=_KIND)


def _check_names(name: str, tag: str | None) -> None:
    try:
        validate_repo_id(name)
        whole = name.count("/") == 1
    except HFValidationError:
        whole = False
    if not whole:
        # What was typed is not repeated: it may be an address with a token in it.
        raise InputError(
            "--repo takes OWNER/NAME, such as my-lab/my-suite: letters, digits, -, _ and ., "
            "with one slash and no address before it."
        )
    if tag is not None and (tag == "main" or not _TAG.fullmatch(tag)):
        raise InputError(
            f"--tag {excerpt(tag)} cannot name a tag. Use letters, digits, -, _ and ., as in v1.0."
        )
