"""Resolve a model's name to exact weights, so that cached vectors never mix two versions."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from ..core.errors import InputError
from ..core.extras import require
from ..core.hashing import digest, file_digest, folder_digests
from .hardware import require_gpu

OPENCLIP = "openclip:"

EncoderKind = Literal["text", "image"]
ModelKind = EncoderKind | Literal["language", "drawing", "detector"]

_SETTINGS = {
    "language": "the `local:` name",
    "drawing": "the `diffusers:` name",
    "detector": "the detector",
}


@dataclass(frozen=True)
class PinnedModel:
    kind: ModelKind
    # As the recipe has it.
    name: str
    # A Hub id, an OpenCLIP architecture and tag, or an absolute folder.
    location: str
    # The Hub commit, or the hash of the weights.
    revision: str
    precision: str
    device: str = "cpu"
    engine: str = "torch"
    # The folder of the converted model, for any engine but torch.
    converted: str = ""

    @property
    def running(self) -> dict[str, str]:
        return {"engine": self.engine, "device": self.device, "precision": self.precision}

    @property
    def commit(self) -> str | None:
        return None if Path(self.location).is_absolute() else self.revision


def local_folder(name: str, base: Path) -> Path | None:
    folder = base / Path(name.removeprefix(OPENCLIP)).expanduser()
    return folder.resolve() if folder.is_dir() else None


def folder_revision(folder: Path) -> str:
    return digest(folder_digests(folder))


def remote_revision(kind: ModelKind, name: str) -> tuple[str, str]:
    """The location and revision that a name means today."""
    require("huggingface_hub")
    try:
        if name.startswith(OPENCLIP):
            location = name.removeprefix(OPENCLIP)
            return location, file_digest(_openclip_checkpoint(location))
        from huggingface_hub import hf_hub_download

        repository, _, revision = name.partition("@")
        if kind == "text" and "/" not in repository:
            repository = f"sentence-transformers/{repository}"
        # The Hub's cache names the folder of a snapshot after its commit.
        index = "model_index.json" if kind == "drawing" else "config.json"
        config = hf_hub_download(repository, index, revision=revision or None)
        return repository, Path(config).parent.name
    except Exception as error:  # the Hub client passes on the errors of its HTTP layer
        raise unavailable(kind, name, error) from None


def loading_options(pinned: PinnedModel) -> dict[str, object]:
    """For `from_pretrained`. This also checks the device, and turns off log and progress bars."""
    import transformers

    if pinned.device == "cuda":
        require_gpu()
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    return {"revision": pinned.commit, "trust_remote_code": False}


def openclip_arguments(location: str) -> tuple[str, str | None]:
    if Path(location).is_absolute():
        return f"local-dir:{location}", None
    architecture, _, tag = location.partition("/")
    return architecture, tag


def _openclip_checkpoint(location: str) -> Path:
    import open_clip

    config = open_clip.get_pretrained_cfg(*openclip_arguments(location))
    if not config:
        raise ValueError("write openclip:ARCHITECTURE/TAG, a pair from open_clip.list_pretrained()")
    return Path(open_clip.download_pretrained(config))


def unavailable(kind: ModelKind, name: str, error: Exception) -> InputError:
    cause = " ".join(str(error).split())[:300]
    other = "facebook/dinov2-small, or none" if kind == "image" else "a local folder"
    setting = _SETTINGS.get(kind, f"`embed.{kind}`")
    return InputError(
        f"the {kind} model '{name}' could not be loaded: {cause}\n"
        f"Check the name and the network, or set {setting} to another model, such as {other}."
    )
