import io
import json
import shutil
import threading
from http.server import HTTPServer, SimpleHTTPRequestHandler
from random import Random

import numpy as np
import pytest
import trimesh
from PIL import Image
from scipy.spatial.transform import Rotation

from benchloom.core.errors import InputError
from benchloom.core.hashing import file_digest
from benchloom.schemas.simulated.key import Start
from benchloom.worlds.actions import STOP, Action
from benchloom.worlds.catalogue import open_world
from benchloom.worlds.episode import replay
from benchloom.worlds.solids import mesh_files
from benchloom.worlds.solids.cube import Chain, hides_a_cube, symmetric, touches_itself
from benchloom.worlds.solids.mesh import ambiguous, compose
from benchloom.worlds.solids.mesh_files import UnusableMeshError, read_surface
from benchloom.worlds.solids.raster import VIEW, Solid, facing, nearest_faces
from benchloom.worlds.solids.rotation import matrix, random_turn
from benchloom.worlds.solids.thinning import FACES, thinned
from benchloom.worlds.solving import solve
from benchloom.worlds.starts import draw_start, open_start, saved_start

CUBE, MESH = "mental_rotation_3d_cube", "mental_rotation_3d_objaverse"
UPRIGHT = (0.0, 0.0, 0.0, 1.0)
RED = (250, 10, 10)
TRIANGLE = "v 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nvt 1 0\nvt 0 1\nusemtl paint\nf 1/1 2/2 3/3\n"


def toy(seed=0):
    points, faces, colours = compose(Random(seed))
    return trimesh.Trimesh(points, faces, face_colors=colours.astype(np.uint8), process=False)


def painted_box(image):
    box = trimesh.creation.box()
    box.visual = trimesh.visual.TextureVisuals(box.vertices[:, :2] * 0.98 + 0.5, image=image)
    return box


def from_folder(folder, **changes):
    return open_world(MESH, "easy", {"assets": str(folder), **changes})


def upright(world):
    return draw_start(world, 0).model_copy(update={"pose": UPRIGHT, "target": UPRIGHT})


@pytest.mark.parametrize("frame", ["world", "object"])
@pytest.mark.parametrize("split", ["equal", "random"])
def test_every_strategy_ends_on_the_target(frame, split):
    world = open_world(CUBE, "hard", {"frame": frame, "split": split, "parts": 4})
    lengths = {"by-axis": 4, "axis-angle": 5, "rotate-then-solve": 16}
    for seed in range(4):
        start = draw_start(world, seed)
        assert replay(world, start, [STOP.text]).reward == 0
        for strategy, length in lengths.items():
            plan = solve(world, start, Random(seed), strategy)
            assert len(plan) == length
            assert world.distance(replay(world, start, [a.text for a in plan]).state) < 0.2


def test_rotate_then_solve_shows_four_sides_before_each_correction():
    world = open_world(CUBE, "easy")
    plan = [a.payload for a in world.plan(draw_start(world, 0), "rotate-then-solve", Random(0))]
    for axis, unit in enumerate(np.eye(3)):
        *turns, correction = plan[5 * axis : 5 * axis + 5]
        assert turns == [(90 * unit).tolist()] * 4
        assert np.flatnonzero(correction).tolist() == [axis]


def test_axis_angle_closes_the_gap_in_equal_parts():
    world = open_world(CUBE, "easy")
    start = draw_start(world, 0)
    steps = replay(world, start, [a.text for a in world.plan(start, "axis-angle", Random(0))]).steps
    left = [world.distance(step.state) / world.distance(start) for step in steps]
    assert left == pytest.approx([2 / 3, 1 / 3, 0], abs=0.01)


@pytest.mark.parametrize(
    ("frame", "turns", "x_goes_to"),
    [
        ("world", [(90, 0, 0)], (0, 1, 0)),
        ("world", [(0, 90, 0)], (0, 0, -1)),
        ("world", [(90, 0, 90)], (0, 0, 1)),
        ("world", [(90, 0, 0), (0, 0, 90)], (0, 0, 1)),
        ("object", [(90, 0, 0), (0, 0, 90)], (0, 1, 0)),
    ],
)
def test_turns_are_anticlockwise_about_z_then_y_then_x(frame, turns, x_goes_to):
    world = open_world(CUBE, "easy", {"frame": frame})
    state = upright(world)
    for turn in turns:
        state = world.apply(state, Action("rotate", turn))
    assert matrix(state.pose)[:, 0] == pytest.approx(x_goes_to, abs=1e-6)


@pytest.mark.parametrize(
    ("task", "setting", "degrees"),
    [(CUBE, "easy", 10), (CUBE, "hard", 10), (MESH, "easy", 15), (MESH, "hard", 5)],
)
def test_the_tolerance_is_inclusive_and_stated(task, setting, degrees):
    world = open_world(task, setting)
    state = upright(world)
    assert world.solved(world.apply(state, Action("rotate", (0, degrees, 0))))
    assert not world.solved(world.apply(state, Action("rotate", (0, degrees + 0.1, 0))))
    assert f"within {degrees} degrees" in world.instruction(state, False)


@pytest.mark.parametrize(("setting", "segments"), [("easy", 4), ("hard", 6)])
def test_a_chain_has_its_segments_at_right_angles(setting, segments):
    world = open_world(CUBE, setting)
    for seed in range(10):
        steps = np.diff(draw_start(world, seed).shape.cubes, axis=0)
        runs = np.split(steps, np.flatnonzero(np.diff(steps, axis=0).any(axis=1)) + 1)
        assert len(runs) == segments
        assert all(1 <= len(run) <= 4 for run in runs)
        assert not any(runs[at][0] @ runs[at + 1][0] for at in range(segments - 1))


def test_chains_that_are_symmetric_closed_or_partly_hidden_are_recognised():
    twisted = [(0, 0, 0), (1, 0, 0), (1, 1, 0), (1, 1, 1)]
    assert symmetric(twisted)
    assert not symmetric([*twisted, (1, 1, 2)])
    assert not touches_itself(twisted)
    assert touches_itself([(0, 0, 0), (1, 0, 0), (1, 1, 0), (0, 1, 0)])
    rod = Chain(cubes=[(0, 0, 0), (0, 0, 1), (0, 0, 2)])
    assert hides_a_cube(rod, VIEW.T)
    assert not hides_a_cube(rod, np.eye(3))


def test_the_nearer_face_shows_and_x_is_to_the_lower_left():
    square = np.array([(-1, -1, 0), (1, -1, 0), (0, 1, 0)], float)
    points = np.vstack([square, np.add(square / 2, (0, 0, 0.5))])
    solid = Solid(points, np.arange(6).reshape(2, 3), np.zeros((2, 3)))
    assert nearest_faces(solid, VIEW.T, 32)[0][[16, 0], [16, 0]].tolist() == [1, 2]
    assert nearest_faces(solid, VIEW.T * (-1, 1, -1), 32)[0][16, 16] == 0
    assert np.sign(VIEW[:2].round(6)).T.tolist() == [[-1, -1], [1, -1], [0, 1]]


def test_leaving_out_a_chains_back_changes_no_pixel():
    state = draw_start(open_world(CUBE, "hard"), 0)
    closed, whole = state.shape.solid(), state.shape.solid()
    whole.closed = False
    for pose in map(matrix, (state.pose, state.target)):
        assert np.array_equal(*(nearest_faces(solid, pose, 99)[0] for solid in (closed, whole)))


def test_both_panels_are_the_same_at_the_target_only():
    world = open_world(MESH, "hard")
    state = upright(world)
    for turn, same in (((0, 0, 0), True), ((6, 0, 0), False)):
        pixels = np.array(world.render(world.apply(state, Action("rotate", turn))))[26:170]
        assert np.array_equal(pixels[:, 10:246], pixels[:, 266:502]) == same


@pytest.mark.parametrize(
    "mesh",
    [
        trimesh.creation.box(),
        trimesh.creation.box((1, 2, 3)),
        trimesh.creation.icosphere(2),
        trimesh.creation.cone(1, 2),
        trimesh.creation.cone(1, 2, sections=5),
        trimesh.creation.torus(2, 0.5, 16, 8),
    ],
    ids=["cube", "brick", "ball", "cone", "pyramid", "ring"],
)
def test_symmetric_meshes_are_ambiguous_from_every_side(mesh):
    rng = Random(0)
    points = Rotation.from_rotvec((0.3, 0.5, 0.9)).apply(np.array(mesh.vertices))
    solid = Solid(points, np.array(mesh.faces), np.full((len(mesh.faces), 3), 200.0))
    assert all(ambiguous(solid, random_turn(rng).as_matrix()) for _ in range(5))


def test_thinning_keeps_the_shape_and_its_colours():
    triangles = (trimesh.creation.icosphere(4).triangles + 1) / 2
    upper = triangles[:, :, 2].mean(axis=1, keepdims=True) > 0.5
    points, faces, colours = thinned(triangles, np.where(upper, RED, (0, 0, 0)).astype(float))
    assert FACES / 2 < len(faces) <= FACES
    assert facing(points[faces])[1].sum() == pytest.approx(np.pi, rel=0.03)
    heights = points[faces][:, :, 2].mean(axis=1)
    assert np.allclose(colours[heights > 0.6], RED)
    assert not colours[heights < 0.4].any()


@pytest.mark.parametrize("suffix", ["glb", "obj", "off", "ply", "STL"])
def test_a_users_mesh_plays_on_without_its_file(tmp_path, suffix):
    path = tmp_path / "meshes" / "deeper" / f"toy.{suffix}"
    path.parent.mkdir(parents=True)
    toy().export(path, suffix.lower())
    world = from_folder(tmp_path / "meshes", license="cc-by-4.0")
    start = draw_start(world, 0)
    assert tuple(dict(world.asset(start)).values()) == (file_digest(path), path.name, "cc-by-4.0")
    stored = saved_start(MESH, "easy", world, start).model_dump_json()
    assert str(tmp_path) not in stored
    shutil.rmtree(tmp_path / "meshes")
    world, state = open_start(Start.model_validate_json(stored))
    assert state == start
    assert solve(world, state, Random(0))
    coloured = np.ptp(np.array(world.render(state))[:170], axis=2).max() > 60
    assert coloured == (suffix not in ("off", "STL"))


@pytest.mark.parametrize("suffix", ["glb", "gltf", "obj"])
def test_textures_colour_the_faces_that_they_cover(tmp_path, suffix):
    image = Image.new("RGB", (64, 64), (10, 10, 250))
    image.paste(RED, (0, 0, 64, 32))
    box = painted_box(image)
    box.visual.material.diffuse = np.array([255] * 4, np.uint8)
    box.export(tmp_path / f"box.{suffix}")
    triangles, colours, missing = read_surface(tmp_path / f"box.{suffix}")
    y = triangles[:, :, 1].mean(axis=1)
    assert np.allclose(colours[y > 0.7], RED, atol=2)
    assert np.allclose(colours[y < 0.3], (10, 10, 250), atol=2)
    assert not missing


def test_shares_have_no_mesh_in_common(tmp_path):
    for seed in range(4):
        toy(seed).export(tmp_path / f"{seed}.ply")
    worlds = [from_folder(tmp_path, share=share) for share in ((0, 0.5), (0.5, 1))]
    one, other = ({draw_start(w, seed).asset.name for seed in range(6)} for w in worlds)
    assert (len(one), len(other), one & other) == (2, 2, set())


def test_a_bad_file_is_skipped_with_a_warning(tmp_path):
    toy().export(tmp_path / "toy.ply")
    (tmp_path / "broken.glb").write_bytes(b"not a mesh")
    world = from_folder(tmp_path)
    with pytest.warns(UserWarning, match=r"broken\.glb cannot be read") as heard:
        assert {draw_start(world, seed).asset.name for seed in range(5)} == {"toy.ply"}
    assert len(heard) == 1


@pytest.mark.parametrize(
    ("name", "content", "fault"),
    [
        ("notes.txt", "", r"has no \.glb, "),
        ("a.glb", "", r"a\.glb cannot be read"),
        ("a.gltf", "{}", r"a\.gltf has no surface"),
        ("a.stl", "solid nothing", r"a\.stl has no surface"),
        ("a.obj", "v 0 0 0\nv 1 1 1\n", r"a\.obj has no surface"),
        ("a.obj", "v 0 0 0\nv 1 0 0\nv 2 0 0\nf 1 2 3\n", "has no surface"),
        ("a.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 9\n", "cannot be read"),
        ("a.obj", "v 0 0 0\nv 1 0 0\nv 0 nan 0\nf 1 2 3\n", "corners that are not numbers"),
        ("a.off", trimesh.creation.box().export(file_type="off"), r"a\.off is too symmetric"),
    ],
    ids=range(9),
)
def test_a_folder_with_nothing_usable_says_why(tmp_path, name, content, fault):
    (tmp_path / name).write_text(content)
    with pytest.raises(InputError, match=fault):
        draw_start(from_folder(tmp_path), 0)


@pytest.mark.parametrize(("limit", "fault"), [("MOST_BYTES", "64 MiB"), ("MOST_FACES", "million")])
def test_a_mesh_past_a_limit_is_refused(tmp_path, monkeypatch, limit, fault):
    toy().export(tmp_path / "toy.ply")
    monkeypatch.setattr(mesh_files, limit, 10)
    with pytest.raises(UnusableMeshError, match=fault):
        read_surface(tmp_path / "toy.ply")


@pytest.fixture
def served(tmp_path):
    """The address of a server of `tmp_path`, and the requests that it got."""
    requests = []

    class Handler(SimpleHTTPRequestHandler):
        def log_message(self, *message):
            requests.append(message)

    with HTTPServer(("127.0.0.1", 0), lambda *a: Handler(*a, directory=tmp_path)) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield f"http://127.0.0.1:{server.server_port}", requests
        server.shutdown()


def naming_a_texture(folder, suffix, name):
    path = folder / f"mesh.{suffix}"
    if suffix == "obj":
        (folder / "mesh.mtl").write_text(f"newmtl paint\nmap_Kd {name}\n")
        path.write_text(f"mtllib mesh.mtl\n{TRIANGLE}")
    elif suffix == "ply":
        head = "".join(f"property float {axis}\n" for axis in "xyzst")
        path.write_text(
            f"ply\nformat ascii 1.0\ncomment TextureFile {name}\nelement vertex 3\n{head}"
            "element face 1\nproperty list uchar int vertex_indices\nend_header\n"
            "0 0 0 0 0\n1 0 0 1 0\n0 1 0 0 1\n3 0 1 2\n"
        )
    else:
        painted_box(Image.new("RGB", (8, 8))).export(path)
        tree = json.loads(path.read_text())
        del tree["materials"][0]["pbrMetallicRoughness"]["baseColorFactor"]
        path.write_text(json.dumps(tree | {"images": [{"uri": name}]}))
    return path


@pytest.mark.parametrize("suffix", ["obj", "ply", "gltf"])
def test_a_mesh_reads_nothing_outside_its_folder(tmp_path, served, suffix):
    (address, requests), folder = served, tmp_path / "meshes"
    folder.mkdir()
    outside = tmp_path / "outside.png"
    for path in (outside, folder / "own one.png"):
        Image.new("RGB", (8, 8), RED).save(path)
    (folder / "link.png").symlink_to(outside)
    for name in ("own one.png", "own%20one.png", "C:\\art\\own one.png"):
        assert np.allclose(read_surface(naming_a_texture(folder, suffix, name)).colours, RED), name
    escapes = ["../outside.png", "..%2Foutside.png", "link.png", str(outside), outside.as_uri()]
    for name in [*escapes, f"{address}/outside.png"]:
        surface = read_surface(naming_a_texture(folder, suffix, name))
        assert not np.allclose(surface.colours, RED), name
        assert surface.missing, name
    assert not requests


@pytest.mark.parametrize("suffix", ["obj", "ply", "gltf"])
def test_a_postscript_texture_is_never_run(tmp_path, monkeypatch, suffix):
    runs, data = [], io.BytesIO()
    monkeypatch.setattr("PIL.EpsImagePlugin.Ghostscript", lambda *a, **k: runs.append(a))
    Image.new("RGB", (8, 8)).save(data, "EPS")
    (tmp_path / "paint.png").write_bytes(data.getvalue())
    with pytest.raises(UnusableMeshError, match="has a texture that is none of"):
        read_surface(naming_a_texture(tmp_path, suffix, "paint.png"))
    assert not runs


@pytest.mark.parametrize(
    ("task", "change", "fault"),
    [
        (CUBE, {"pose": [0, 0, 0, 2]}, "length 1"),
        (CUBE, {"shape": {"cubes": [[0, 0, 0], [2, 0, 0]]}}, "beside the one before"),
        (MESH, {"shape": {"points": "", "faces": "AAAAAAAA", "colours": "AAAA"}}, "do not fit"),
    ],
)
def test_a_damaged_state_is_refused(task, change, fault):
    world = open_world(task, "easy")
    saved = saved_start(task, "easy", world, draw_start(world, 0))
    with pytest.raises(InputError, match=fault):
        open_start(saved.model_copy(update={"state": saved.state | change}))
