"""Turn a mesh, the user's or a generated one, to match a target."""

import warnings
from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path
from random import Random
from typing import ClassVar, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, model_validator
from scipy.spatial.transform import Rotation

from ...core.errors import RowError
from ...core.hashing import bytes_digest, file_digest
from ..assets import AssetSettings, Picker, asset_files
from ..world import Asset, Settings
from .mesh_files import SUFFIXES, UnusableMeshError, read_surface
from .raster import Floats, Ints, Solid, facing, nearest_faces, shades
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
from .thinning import FACES, thinned

_PAINTS = (
    (235, 70, 60),
    (250, 160, 40),
    (250, 225, 70),
    (90, 195, 85),
    (70, 205, 215),
    (75, 125, 240),
    (165, 95, 220),
    (250, 150, 195),
)
_ARC = np.linspace(0, np.pi, 7)
# Each is an outline of radius and height, spun about the z axis in so many steps.
_BLOCK = [(0, 0), (1.3, 0), (1.3, 1), (0, 1)], 4
_WEDGE = [(0, 0), (1.4, 0), (1.4, 1), (0, 1)], 3
_ROD = [(0, 0), (1, 0), (1, 1), (0, 1)], 12
_CONE = [(0, 0), (1.6, 0), (0, 1)], 12
_PYRAMID = [(0, 0), (1.9, 0), (0, 1)], 4
_EGG = list(zip(1.3 * np.sin(_ARC), (1 - np.cos(_ARC)) / 2, strict=True)), 10
_NAIL = [(0, 0), (0.6, 0), (0.6, 0.8), (1.5, 0.8), (1.5, 1), (0, 1)], 10
_SIDE = 56
# A symmetry includes a turn by a prime fraction of the circle. The last stand for finer ones.
_TURNS = 2 * np.pi / np.array([2, 3, 5, 7, 11, 13])
# Two pictures differ if this share of the solid's pixels do, each by so many levels.
_SHARE, _LEVELS = 0.15, 30
# The least share of the picture, and of the solid's broadest view, that the target covers.
_COVER, _BREADTH = 0.04, 0.45
# A file is skipped if its pose cannot be told from any of so many views.
_VIEWS = 12


def _spun(outline: list[tuple[float, float]], steps: int) -> tuple[Floats, Ints]:
    angles = (np.arange(steps) + 0.5) * 2 * np.pi / steps
    points = np.array([(r * np.cos(a), r * np.sin(a), z) for r, z in outline for a in angles])
    faces = []
    for ring in range(len(outline) - 1):
        for step in range(steps):
            here, beside = ring * steps + step, ring * steps + (step + 1) % steps
            if ring > 0:
                faces.append((here, beside, here + steps))
            if ring < len(outline) - 2:
                faces.append((beside, beside + steps, here + steps))
    return points, np.array(faces)


def compose(rng: Random) -> tuple[Floats, Ints, Floats]:
    """Points, faces and the faces' colours."""
    body, faces = _spun(*rng.choice((_BLOCK, _WEDGE, _ROD, _EGG)))
    size = np.array([rng.uniform(0.35, 0.55), rng.uniform(0.25, 0.4), rng.uniform(1.1, 1.7)])
    parts = [((body - (0, 0, 0.5)) * size, faces)]
    for _ in range(rng.randint(3, 5)):
        points, faces = _spun(*rng.choice((_BLOCK, _WEDGE, _ROD, _CONE, _PYRAMID, _EGG, _NAIL)))
        points = points * (rng.uniform(0.13, 0.24), rng.uniform(0.13, 0.24), rng.uniform(0.8, 1.2))
        root = (0, 0, rng.uniform(-0.35, 0.35) * size[2])
        parts.append((random_turn(rng).apply(points) + root, faces))
    offsets = np.cumsum([0, *(len(points) for points, _ in parts[:-1])])
    paints = np.array(rng.sample(_PAINTS, len(parts)), np.float64)
    return (
        np.vstack([points for points, _ in parts]),
        np.vstack([faces + offset for (_, faces), offset in zip(parts, offsets, strict=True)]),
        np.repeat(paints, [len(faces) for _, faces in parts], axis=0),
    )


def ambiguous(solid: Solid, pose: Floats) -> bool:
    """The solid is seen end on, or looks much the same after a turn that might be a symmetry."""
    axes = _likely_axes(solid)
    if not len(axes):
        return True
    pixels, covered = _glance(solid, pose)
    if covered.mean() < _COVER:
        return True
    turns = Rotation.from_rotvec((_TURNS[:, None, None] * axes).reshape(-1, 3))
    for turn in turns.as_matrix():
        other, also_covered = _glance(solid, pose @ turn)
        changed = (abs(pixels - other).max(axis=2) > _LEVELS).sum()
        if changed < _SHARE * covered.sum() or covered.sum() < _BREADTH * also_covered.sum():
            return True
    return False


def _glance(solid: Solid, pose: Floats) -> tuple[Floats, NDArray[np.bool_]]:
    faces = nearest_faces(solid, pose, _SIDE)[0]
    return shades(solid, pose)[faces], faces < len(solid.faces)


def _likely_axes(solid: Solid) -> Floats:
    """A symmetry keeps every moment of the coloured surface, so its axis is one of theirs.

    There are none if the moments are alike in all directions, as a plain ball's or cube's are.
    """
    corners = solid.points[solid.faces]
    # The middles of a triangle's sides give its second moments exactly.
    points = ((corners + np.roll(corners, 1, axis=1)) / 2).reshape(-1, 3)
    weights = np.repeat(solid.areas * (40 + solid.colours @ (0.55, 0.3, 0.15)), 3)
    weights /= weights.sum()
    spreads, axes = np.linalg.eigh(points.T * weights @ points)
    lean = weights * (points**2).sum(axis=1) @ points
    if (length := np.linalg.norm(lean)) > 0.005:
        return np.vstack([axes.T, lean / length])
    return np.asarray(axes.T if spreads[0] < 0.93 * spreads[2] else axes[:0])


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
