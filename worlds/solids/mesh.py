"""Turn a mesh, the user's or a generated one, to match a target."""

import warnings
from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path
from random import Random
from typing import ClassVar, Self

import numpy as np
from pydantic import Field, model_validator

from ...core.errors import RowError
from ...core.hashing import bytes_digest, file_digest
from ..assets import AssetSettings, Picker, asset_files
from ..world import Asset, Settings
from .mesh_files import SUFFIXES, UnusableMeshError, read_surface
from .primitives import compose
from .raster import Floats, Ints, Solid, facing
from .rotation import (
    Posed,
    RotationSettings,
    RotationWorld,
    Shape,
    draw_poses,
    matrix,
    random_turn,
    solid_of,
)
from .symmetry import ambiguous
from .thinning import FACES, thinned

# A file is skipped if its pose cannot be told from any of so many views.
_VIEWS = 12


class Mesh(Shape):
    """Three little-endian numbers for each point, face and colour, of 16, 16 and 8 bits."""

    points: bytes = Field(max_length=18 * FACES, repr=False)
    faces: bytes = Field(min_length=6, max_length=6 * FACES, repr=False)
    colours: bytes = Field(repr=False)

    @classmethod
    def pack(cls, points: Floats, faces: Ints, colours: Floats) -> Self:
        used, faces = np.unique(faces, return_inverse=True)
        points = points[used] - points[used].min(axis=0)
        return cls(
            points=np.rint(points * 4095 / points.max()).astype("<u2").tobytes(),
            faces=faces.astype("<u2").tobytes(),
            colours=np.rint(colours).astype(np.uint8).tobytes(),
        )

    def _unpacked(self) -> tuple[Floats, Ints, Floats]:
        return (
            np.frombuffer(self.points, "<u2").reshape(-1, 3).astype(np.float64),
            np.frombuffer(self.faces, "<u2").reshape(-1, 3).astype(np.int64),
            np.frombuffer(self.colours, np.uint8).reshape(-1, 3).astype(np.float64),
        )

    @model_validator(mode="after")
    def _whole(self) -> Self:
        if len(self.points) % 6 or len(self.faces) % 6 or len(self.faces) != 2 * len(self.colours):
            raise ValueError("the mesh is cut short")
        points, faces, _ = self._unpacked()
        if faces.max() >= len(points) or not facing(points[faces])[1].any():
            raise ValueError("the mesh's faces do not fit its points")
        return self

    def solid(self) -> Solid:
        return Solid(*self._unpacked())


class MeshState(Posed):
    shape: Mesh
    asset: Asset


class MeshSettings(RotationSettings, AssetSettings):
    pass


@lru_cache(maxsize=1024)
def _prepared(path: Path, changed: int) -> tuple[Mesh, str]:
    """With the file's hash. `changed` keeps an edited file out of the cache."""
    triangles, colours, missing = read_surface(path)
    try:
        mesh = Mesh.pack(*thinned(triangles, colours))
    except ValueError:
        raise UnusableMeshError("has parts too thin or far apart to draw; replace it") from None
    rng = Random(0)
    if all(ambiguous(solid_of(mesh), random_turn(rng).as_matrix()) for _ in range(_VIEWS)):
        raise UnusableMeshError("is too symmetric or slender to show its pose; replace it")
    if missing:
        message = f"{path} is drawn without {', '.join(missing[:3])}; put that in its folder."
        warnings.warn(message, stacklevel=1)
    return mesh, file_digest(path)


class MeshRotation(RotationWorld[MeshSettings, MeshState]):
    state_type = MeshState
    presets: ClassVar[Mapping[str, Settings]] = {
        "easy": MeshSettings(tolerance=15),
        "hard": MeshSettings(tolerance=5, max_steps=30),
    }
    noun = "object"

    def __init__(self, settings: MeshSettings) -> None:
        super().__init__(settings)
        self._pick = Picker(self.skipped)

    def draw(self, rng: Random) -> MeshState | None:
        if self.settings.assets is None:
            mesh = Mesh.pack(*compose(rng))
            asset = Asset(id=bytes_digest(mesh.points + mesh.faces + mesh.colours))
        elif found := self._pick(rng, asset_files(self.settings, SUFFIXES), Path, self._read):
            mesh, asset = found
        else:
            return None
        pose, target = draw_poses(rng)
        if ambiguous(solid_of(mesh), matrix(target)):
            return None
        return MeshState(shape=mesh, pose=pose, target=target, asset=asset)

    def _read(self, path: Path) -> tuple[Mesh, Asset]:
        try:
            mesh, file_hash = _prepared(path, path.stat().st_mtime_ns)
        except UnusableMeshError as error:
            raise RowError("broken_media", str(error)) from None
        return mesh, Asset(id=file_hash, name=path.name, license=self.settings.license)

    def asset(self, state: MeshState) -> Asset:
        return state.asset
