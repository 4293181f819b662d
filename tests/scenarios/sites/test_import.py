import base64
import json
from itertools import product
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from scipy.spatial.transform import Rotation

from flyproof.core.errors import InputError
from flyproof.scenarios.geometry import bounds, distances, first_hits, nearest_parts
from flyproof.scenarios.sites.importing import ImportOptions, import_site
from flyproof.scenarios.sites.importing.conversion import AXES

open3d = pytest.importorskip("open3d", reason="the open3d extra is not installed", exc_type=ImportError)

RED, GREY = (0.8, 0.1, 0.1), (0.5, 0.5, 0.5)
METRES = ImportOptions("m", "z")


def block(low, size, color=GREY):
    return open3d.geometry.TriangleMesh.create_box(*size).translate(low).paint_uniform_color(color)


def room():
    """A slab whose top is at 0.37, a wall, and off to one side a red crate."""
    crate = block((2.03, 0.52, 0.37), (0.8, 0.6, 0.74), RED)
    return block((0, 0, 0.17), (4, 3, 0.2)) + block((0, 2.8, 0.37), (4, 0.2, 2)) + crate


def written(path, geometry, **options):
    is_cloud = isinstance(geometry, open3d.geometry.PointCloud)
    assert (open3d.io.write_point_cloud if is_cloud else open3d.io.write_triangle_mesh)(path, geometry, **options)
    return path


def building(imported):
    return imported.scene.parts[imported.scene.parts["object"] == 1]


def color_at(parts, point):
    return parts["color"][nearest_parts(parts, point)[1][0]]


def require_room(imported, tolerance=0.002):
    parts = building(imported)
    low, high = bounds(parts[parts["color"][:, 0] > 1.5 * parts["color"][:, 1]])
    assert [*low.min(axis=0), *high.max(axis=0)] == pytest.approx([2.03, 0.52, 0, 2.83, 1.12, 0.74], abs=tolerance)
    assert imported.floor == pytest.approx(0.37, abs=tolerance)
    assert imported.scene.size == pytest.approx((4, 3, 2), abs=tolerance)


@pytest.mark.parametrize("name", ["room.ply", "room.obj", "rööm.PLY"])
def test_a_mesh_comes_out_with_its_places_and_colours(tmp_path, name):
    imported = import_site(written(tmp_path / name, room()), METRES)
    require_room(imported, 0.011)  # a flat face is given 2 cm of thickness
    assert color_at(building(imported), (2.4, 0.8, 0.74)) == pytest.approx(RED, abs=0.01)
    assert len(building(imported)) < 30


@pytest.mark.parametrize(("name", "text"), list(product(["scan.pcd", "scan.ply"], [False, True])))
def test_a_cloud_does_too_and_is_refused_when_cut_short(tmp_path, name, text):
    open3d.utility.random.seed(0)
    path = written(tmp_path / name, room().sample_points_uniformly(30_000), write_ascii=text)
    require_room(import_site(path, METRES), 0.02)
    path.write_bytes(path.read_bytes()[:-3000])
    with pytest.raises(InputError, match=r"damaged|cut short"):
        import_site(path, METRES)


@pytest.mark.parametrize(("units", "scale", "up"), [("cm", 100, "y"), ("ft", 1 / 0.3048, "-z"), ("mm", 1000, "x")])
def test_units_and_up_axis_are_undone(tmp_path, units, scale, up):
    turn = {"y": ("x", [-90]), "-z": ("x", [180]), "x": ("xz", [90, 90])}[up]
    mesh = room().rotate(Rotation.from_euler(*turn, degrees=True).as_matrix().reshape(3, 3), (0, 0, 0))
    path = written(tmp_path / "room.ply", mesh.scale(scale, (0, 0, 0)))
    require_room(import_site(path, ImportOptions(units, up)), 0.011)


@pytest.mark.parametrize("thickness", [0.5, 1.2])
def test_the_floor_is_the_top_of_a_thick_slab_and_not_of_a_platform_or_under_the_roof(tmp_path, thickness):
    hall = block((0, 0, -thickness), (8, 8, thickness)) + block((0, 0, 0), (0.2, 8, 3)) + block((0, 0, 3), (8, 8, 0.2))
    hall += block((3, 3, 0), (5, 4, 0.55))
    assert import_site(written(tmp_path / "hall.obj", hall), METRES).floor == pytest.approx(0, abs=0.002)


def test_no_up_axis_mirrors_the_site():
    for up, axes in AXES.items():
        turn = [np.eye(3)["xyz".index(axis[-1])] * (-1 if axis[0] == "-" else 1) for axis in axes]
        assert (np.linalg.det(turn), axes[2]) == (1, up)


def test_surveyed_coordinates_need_an_origin_and_a_crop_keeps_a_part(tmp_path):
    path = written(tmp_path / "room.ply", room().translate((500_000, 4_000_000, 0)))
    with pytest.raises(InputError, match=r"--origin 500002 400000\d"):
        import_site(path, METRES)
    require_room(import_site(path, ImportOptions("m", "z", origin=(500_000, 4_000_000))), 0.011)
    cropped = import_site(path, ImportOptions("m", "z", origin=(500_000, 4_000_000), crop=(-5, 1.8, 0, 9)))
    assert (cropped.area.x, cropped.area.y) == ((0, 1.8), (0, 3))
    assert bounds(building(cropped))[1][:, 0].max() < 1.82


def test_a_slanting_wall_has_no_cracks_a_cable_is_solid_and_the_fit_is_true(tmp_path):
    slant = Rotation.from_euler("z", 33, degrees=True).as_matrix()
    wall = block((0, 0, 0), (3, 0.001, 2)).rotate(slant, (0, 0, 0))
    cable = block((0, -1, 1.53), (3, 0.002, 0.002)).rotate(slant, (0, 0, 0))
    imported = import_site(written(tmp_path / "a.ply", block((-1, -2, -0.1), (5, 5, 0.1)) + wall + cable), METRES)
    parts, rng = building(imported), np.random.default_rng(0)
    on_wall, eye = rng.uniform((0.1, 0, 0.1), (2.9, 0, 1.9), (2000, 3)) @ slant.T, slant @ (1.5, 3, 1)
    assert (first_hits(parts, eye, on_wall - eye)[0] < 1.02).all()
    assert distances(parts, np.linspace((0, -1, 1.53), (3, -1, 1.53), 300) @ slant.T).max() < 0.025
    assert imported.fit.missed.worst < 0.025
    local = rng.uniform(*[corner.ravel() for corner in bounds(parts)], (20, 3 * len(parts))).reshape(-1, 3) @ slant
    furthest = np.minimum(np.abs(local[:, 1]), np.hypot(local[:, 1] + 1, local[:, 2] - 1.53)).max()
    assert imported.fit.added.worst == pytest.approx(furthest, abs=0.03)
    assert 0.02 < imported.fit.added.mean < 0.07


@pytest.mark.parametrize("suffix", [".obj", ".gltf"])
def test_a_texture_lands_the_right_way_up_and_a_node_is_placed(tmp_path, suffix):
    """A wall 2 m square at x = 3, whose picture is red at the top left and blue elsewhere."""
    picture = np.full((8, 8, 3), (0, 0, 255), np.uint8)
    picture[:4, :4] = (255, 0, 0)
    Image.fromarray(picture).save(tmp_path / "wall.png")
    (tmp_path / "wall.mtl").write_text("newmtl a\nKd 0 0 0\nmap_Kd wall.png\n")
    (tmp_path / "wall.obj").write_text(
        "mtllib wall.mtl\nv 3 0 0\nv 5 2 0\nv 5 2 2\nv 3 0 2\nvt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\n"
        "usemtl a\nf 1/1 2/2 3/3 4/4\n"
    )
    order = [0, 1, 2, 0, 2, 3]
    corners = np.array([(0, 0, 0), (2, 2, 0), (2, 2, 2), (0, 0, 2)], "<f4")[order]
    data = corners.tobytes() + np.array([(0, 1), (1, 1), (1, 0), (0, 0)], "<f4")[order].tobytes()  # v points down
    accessor = {"bufferView": 0, "componentType": 5126, "count": 6}
    gltf = {
        "asset": {"version": "2.0"},
        "scene": 0,
        "scenes": [{"nodes": [0]}],
        "nodes": [{"mesh": 0, "translation": [3, 0, 0]}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0, "TEXCOORD_0": 1}, "material": 0}]}],
        "materials": [{"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}}],
        "textures": [{"source": 0}],
        "images": [{"uri": "wall.png"}],
        "accessors": [{**accessor, "type": "VEC3"}, {**accessor, "type": "VEC2", "byteOffset": 72}],
        "bufferViews": [{"buffer": 0, "byteLength": 120}],
        "buffers": [
            {"byteLength": 120, "uri": "data:application/octet-stream;base64," + base64.b64encode(data).decode()}
        ],
    }
    (tmp_path / "wall.gltf").write_text(json.dumps(gltf))
    parts = building(import_site(tmp_path / f"wall{suffix}", ImportOptions("m", "z", floor=0, boxes=True)))
    colors = [color_at(parts, (3 + along, along, z)) for z in (1.5, 0.5) for along in (0.5, 1.5)]
    assert np.array(colors) == pytest.approx(np.array([(1, 0, 0), (0, 0, 1), (0, 0, 1), (0, 0, 1)]), abs=0.15)


SUFFIXES = ".ply", ".obj", ".gltf", ".glb", ".pcd", ".stl", ".dae", ".usda", ".world"
PLY = "ply\nformat ascii 1.0\nelement vertex {}\nproperty float x\nproperty float y\nproperty float z\n"
STL = "solid\nfacet normal 0 0 1\nouter loop\nvertex {}\nvertex {}\nvertex {}\nendloop\nendfacet\nendsolid\n"
FACE = "element face 1\nproperty list uchar int vertex_indices\nend_header\n0 0 0\n9 0 0\n"


@pytest.mark.parametrize(
    ("name", "content", "said"),
    [
        ("a.fbx", "solid", "one of .gltf, .glb, .obj"),
        ("a.ply", None, "No such file"),
        *((f"a{suffix}", "", "damaged, or with no") for suffix in SUFFIXES),
        ("a.ply", PLY.format(10**10) + "end_header\n", "over the limit of 20,000,000"),
        ("a.gltf", '{"buffers": [{"byteLength": 900000000, "uri": "a.bin"}]}', "limit of 500 MB"),
        ("a.ply", PLY.format(3) + FACE + "0 9 9\n3 0 1 7\n", "names a vertex"),
        ("a.ply", PLY.format(3) + FACE + "0 nan 9\n3 0 1 2\n", "not a finite number"),
        ("a.obj", "v 0 0 0\nv 0.04 0 0\nv 0 0.03 0.02\nf 1 2 3\n", "at least 1.5 m across: check --units"),
        ("a.obj", "v 0 0 0\nv 9000 0 0\nv 0 9000 9\nf 1 2 3\n", "over the limit of 2000 m: check --units"),
        ("a.stl", STL.format("4000000 0 0", "4000009 0 0", "4000000 9 9"), "only to the nearest 25 cm"),
        ("a.obj", "v 0 0 0\nv 9 0 0\nv 0 9 9\nf 1 2 4\n", "names a vertex"),
        ("a.obj", "v 0 0 0\nv 900 0 0\nv 0 900 9\nf 1 2 3\n", "too much surface"),
        ("a.obj", "v 0 0 0\nv 9 0 0\nv 0 9 0\nf 1 2 3\n", "nothing stands above the floor"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_bad_file_is_refused_and_nothing_is_written(flyproof, name, content, said):
    if content is not None:
        Path(name).write_text(content)
    code, _, error = flyproof("site", "import", name, "--units", "m", "--up", "z", "--out", "new/site.yaml")
    assert (code, Path("new").exists()) == (2, False)
    assert name in error and said in error


def test_a_file_over_the_limit_is_refused_unread(tmp_path, monkeypatch):
    with (tmp_path / "a.obj").open("wb") as file:
        file.truncate(500_000_001)
    monkeypatch.delattr(Path, "open")
    with pytest.raises(InputError, match="limit of 500 MB"):
        import_site(tmp_path / "a.obj", METRES)


@pytest.mark.parametrize(("limit", "said"), [("cells.MAX_CELLS", "3 cells"), ("merging.MAX_BOXES", "boxes, over")])
def test_too_much_detail_is_refused(tmp_path, monkeypatch, limit, said):
    monkeypatch.setattr(f"flyproof.scenarios.sites.importing.{limit}", 3)
    with pytest.raises(InputError, match=said):
        import_site(written(tmp_path / "room.ply", room()), METRES)


def test_the_command_guesses_nothing_and_loses_nothing(flyproof):
    command = ["site", "import", written(Path("room.ply"), room()), "--out", "room.yaml"]
    assert "--up" in flyproof(*command, "--units", "m")[2]
    assert "--units" in flyproof(*command, "--up", "z")[2]
    command += ["--units", "m", "--up", "z"]
    assert "found at 0.37 m" in flyproof(*command)[1]
    assert flyproof("site", "check", "room.yaml")[0] == 0
    scene = Path("room.npz").read_bytes()
    Path("room.yaml").write_text("my targets")
    assert (flyproof(*command, "--cell", "0.2")[0], Path("room.npz").read_bytes()) == (2, scene)
    assert flyproof(*command, "--cell", "0.2", "--force")[0] == 0
    assert Path("room.npz").read_bytes() != scene
    assert Path("room.yaml").read_text() == "my targets"
