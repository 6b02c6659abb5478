"""Read a mesh file as coloured triangles, with nothing from outside its folder."""

import codecs
import io
import warnings
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple
from urllib.parse import unquote

import numpy as np
import trimesh

from ...core import limits
from ...core.errors import excerpt
from .raster import Floats, facing
from .thinning import FACES

SUFFIXES = (".glb", ".gltf", ".obj", ".off", ".ply", ".stl")
# Of a mesh together with the files that it names.
MOST_BYTES = 64 * limits.MEBIBYTE
MOST_FACES = 1_000_000
_TEXTURES = ("JPEG", "PNG", "WEBP", "BMP", "TGA", "TIFF", "GIF")
_PLAIN = (205.0, 210.0, 220.0)
# Where in a triangle its colour is sampled.
_SAMPLES = np.array([(2, 2, 2), (4, 1, 1), (1, 4, 1), (1, 1, 4)]) / 6
# A triangle's four quarters, as weights of its corners.
_QUARTERS = (np.eye(3)[:, None] + np.eye(3)) / 2
_QUARTERS = np.concatenate([_QUARTERS, [(1 - np.eye(3)) / 2]])


class UnusableMeshError(Exception):
    """The message follows the file's name."""


class Surface(NamedTuple):
    # Within the unit cube.
    triangles: Floats
    colours: Floats
    # The materials and textures that the file names, and that were not read.
    missing: list[str]


class _Folder:
    """What trimesh calls a resolver: its only way to the files that a mesh names."""

    def __init__(self, folder: Path) -> None:
        self.folder, self.bytes = folder.resolve(), 0
        self.missing: list[str] = []

    def read(self, path: Path) -> bytes:
        self.bytes += path.stat().st_size
        self.require_small()
        return path.read_bytes().removeprefix(codecs.BOM_UTF8)

    def require_small(self) -> None:
        if self.bytes > MOST_BYTES:
            raise UnusableMeshError("is larger than 64 MiB with its textures; simplify it")

    def get(self, name: str) -> bytes:
        """Exporters write Windows paths, escaped paths and paths on the artist's machine."""
        written = name.strip().replace("\\", "/")
        for form in (written, unquote(written), PurePosixPath(written).name):
            path = (self.folder / form).resolve()
            if path.is_relative_to(self.folder) and path.is_file():
                return self.read(path)
        self.missing.append(excerpt(name))
        raise FileNotFoundError(f"{excerpt(name)} is not in its folder")

    __getitem__ = get


def read_surface(path: Path) -> Surface:
    folder = _Folder(path.parent)
    try:
        with warnings.catch_warnings(action="ignore"):
            data, kind = io.BytesIO(folder.read(path)), path.suffix[1:].lower()
            scene = trimesh.load_scene(data, kind, resolver=folder, process=False)
            # trimesh carries on after any failure to read a texture.
            folder.require_small()
            triangles, colours = _flattened(scene)
    except UnusableMeshError:
        raise
    except Exception as error:  # each of trimesh's readers has its own errors
        cause = excerpt(str(error), 100)
        raise UnusableMeshError(f"cannot be read ({cause}); export it again") from None
    if not np.isfinite(triangles).all():
        raise UnusableMeshError("has corners that are not numbers; export it again")
    drawn = facing(triangles)[1] > 0
    if not drawn.any():
        raise UnusableMeshError("has no surface; export it as triangles, without compression")
    triangles = triangles[drawn] - triangles[drawn].min(axis=(0, 1))
    return Surface(triangles / triangles.max(), colours[drawn], folder.missing)


def _flattened(scene: Any) -> tuple[Floats, Floats]:
    nodes = (scene.graph[node] for node in scene.graph.nodes_geometry)
    placed = [(place, scene.geometry[name]) for place, name in nodes]
    placed = [(place, mesh) for place, mesh in placed if len(getattr(mesh, "faces", ()))]
    count = sum(len(mesh.faces) for _, mesh in placed)
    if count > MOST_FACES:
        raise UnusableMeshError("has more than a million faces; simplify it")
    triangles, colours = [np.zeros((0, 3, 3))], [np.zeros((0, 3))]
    for place, mesh in placed:
        # A face has one colour, so large ones are cut up to show their texture.
        pieces = np.eye(3)[None]
        while _texture(mesh) is not None and 4 * len(pieces) * count <= FACES:
            pieces = (_QUARTERS[:, None] @ pieces).reshape(-1, 3, 3)
        corners = trimesh.transform_points(mesh.vertices, place)[mesh.faces]
        triangles.append((pieces @ corners[:, None]).reshape(-1, 3, 3))
        colours.append(_colours(mesh, pieces))
    return np.concatenate(triangles), np.concatenate(colours)


def _texture(mesh: Any) -> Any:
    if getattr(mesh.visual, "uv", None) is None:
        return None
    material = mesh.visual.material
    image = getattr(material, "baseColorTexture", None) or getattr(material, "image", None)
    # trimesh makes up a tiny one for a mesh that has no material.
    if image is None or (image.format is None and image.width <= 2):
        return None
    if image.format not in (None, *_TEXTURES):
        raise UnusableMeshError(f"has a texture that is none of {', '.join(_TEXTURES)}; convert it")
    if image.width * image.height > limits.PICTURE_PIXELS:
        raise UnusableMeshError("has a texture of more than 80 million pixels; scale it down")
    return image


def _colours(mesh: Any, pieces: Floats) -> Floats:
    visual = mesh.visual
    material = getattr(visual, "material", None)
    factor = getattr(material, "baseColorFactor", None)
    if (image := _texture(mesh)) is not None:
        places = (_SAMPLES @ pieces @ visual.uv[mesh.faces][:, None]).reshape(-1, 2)
        samples = trimesh.visual.uv_to_color(places, image)[:, :3].reshape(-1, len(_SAMPLES), 3)
        return np.asarray(samples.mean(axis=1) * (1 if factor is None else factor[:3] / 255))
    if visual.kind in ("face", "vertex"):
        colours = visual.face_colors[:, :3]
    elif (painted := getattr(visual, "vertex_attributes", {}).get("color")) is not None:
        colours = trimesh.visual.to_rgba(painted)[mesh.faces, :3].mean(axis=1)
    else:
        own = getattr(material, "diffuse", factor)
        colours = np.tile(_PLAIN if own is None else own[:3], (len(mesh.faces), 1))
    return np.repeat(colours, len(pieces), axis=0).astype(np.float64)
