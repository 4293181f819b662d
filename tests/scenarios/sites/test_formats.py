"""One room, written in each format as its tools write it, and files that were once imported as the wrong building."""

import base64
import io
import json
import struct
import tracemalloc
import zlib
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from scipy.spatial.transform import Rotation

from flyproof.core.errors import InputError
from flyproof.envs.backend import CameraPose
from flyproof.envs.camera import Renderer
from flyproof.scenarios.sites.importing import ImportOptions, import_site

trimesh = pytest.importorskip("trimesh", reason="the meshes extra is not installed")
SAMPLES = Path(__file__).with_name("samples")
STATED, METRES = ImportOptions(cell=0.2), ImportOptions("m", "z", cell=0.2)
Y_UP = trimesh.transformations.rotation_matrix(-np.pi / 2, (1, 0, 0))
FLOOR, WALL, CRATE = ((0, 0, -0.1), (6, 4, 0)), ((0, 3.8, 0), (6, 4, 3)), ((4, 0.5, 0), (5, 1.5, 1.2))


def room(*more):
    return trimesh.util.concatenate([trimesh.creation.box(bounds=each) for each in (FLOOR, WALL, CRATE, *more)])


def look(scene, position, yaw=0.0, down=0.0, size=1, fov=90):
    pose = CameraPose(np.array(position, dtype=float), Rotation.from_euler("ZY", [yaw, down]).as_quat())
    return Renderer(scene).render(pose, size, size, fov)


def heights(scene, places):
    return [round(9 - float(look(scene, (*place, 9), down=np.pi / 2).depth[0, 0]), 2) for place in places]


def require_room(imported):
    assert heights(imported.scene, [(4.1, 0.6), (4.9, 1.4), (3.9, 1), (4.5, 1.6), (1, 3.9)]) == [1.2, 1.2, 0, 0, 3]
    assert look(imported.scene, (1, 1, 0.6)).depth[0, 0] == pytest.approx(3, abs=2e-3)


def picture():
    """Red at the top left and blue elsewhere."""
    pixels, file = np.full((8, 8, 3), (0, 0, 255), np.uint8), io.BytesIO()
    pixels[:4, :4] = (255, 0, 0)
    Image.fromarray(pixels).save(file, "PNG")
    return file.getvalue()


def require_poster(imported):
    """`picture` on a wall 2 m square at y = 2, as seen from the origin's side."""
    seen = look(imported.scene, (1, 1, 1), np.pi / 2, size=8).rgb[2::3, 2::3].argmax(axis=2)
    assert seen.tolist() == [[0, 2], [2, 2]]


@pytest.mark.parametrize("suffix", [".obj", ".stl", ".ply", ".glb", ".dae"])
def test_a_room_is_drawn_as_its_own_triangles(tmp_path, suffix):
    mesh = room().apply_transform(Y_UP) if suffix == ".glb" else room()
    mesh.export(path := tmp_path / f"room{suffix}")
    require_room(import_site(path, STATED if suffix == ".glb" else METRES))


def test_units_and_the_up_axis_come_from_the_file_or_are_asked_for(tmp_path):
    text = room().apply_transform(Y_UP).apply_scale(100).export(file_type="dae").decode()
    start, end = text.index("<asset>"), text.index("</asset>")
    for name, asset in {"says": '<unit meter="0.01"/><up_axis>Y_UP</up_axis>', "silent": ""}.items():
        (tmp_path / f"{name}.dae").write_text(f"{text[:start]}<asset>{asset}{text[end:]}")
    require_room(import_site(tmp_path / "says.dae", STATED))
    with pytest.raises(InputError, match=r"give --units .* and --up"):
        import_site(tmp_path / "silent.dae", STATED)


def test_draco_is_decoded(tmp_path):
    content = trimesh.exchange.gltf.export_glb(room().apply_transform(Y_UP).scene(), extension_draco=True)
    assert b"KHR_draco_mesh_compression" in content
    (tmp_path / "room.glb").write_bytes(content)
    require_room(import_site(tmp_path / "room.glb", STATED))


def test_instances_stand_where_plain_nodes_would():
    names = "hall.gltf", "same-hall-plain.gltf"
    scenes = [import_site(SAMPLES / "gltf-instancing" / name, STATED).scene for name in names]
    above = [look(scene, (*scene.objects[0].position[:2], 30), down=np.pi / 2, size=64, fov=50) for scene in scenes]
    assert np.allclose(above[0].depth, above[1].depth, atol=1e-3) and (above[0].ids == 1).sum() > 50


def test_the_floor_is_the_top_of_a_slab():
    assert import_site(SAMPLES / "thick-floor/hall.obj", METRES).floor == 0


@pytest.mark.parametrize(
    ("name", "places", "expected"),
    [("hall.world", [(1, 0.9), (1.5, 0)], [2, 0]), ("hall.dae", [(4, 4), (0.1, 4), (2, 2)], [2, 3, 0])],
)
def test_gazebos_formats(name, places, expected):
    for options in STATED, METRES:
        assert heights(import_site(SAMPLES / "gazebo-formats" / name, options).scene, places) == expected


@pytest.mark.parametrize("roofed", [True, False])
def test_a_model_upside_down_is_refused_with_the_option_that_turns_it(tmp_path, roofed):
    racks = [((1, y, 0), (3.4, y + 0.9, 2)) for y in (0.4, 1.5, 2.6)]
    hall = room(*racks, *[((0, 0, 3), (6, 4, 3.1))] * roofed)
    hall.export(tmp_path / "upright.stl")
    hall.apply_transform(Y_UP @ Y_UP).export(tmp_path / "turned.stl")
    with pytest.raises(InputError, match="--up -z"):
        import_site(tmp_path / "turned.stl", METRES)
    with pytest.raises(InputError, match="--up z"):
        import_site(tmp_path / "upright.stl", ImportOptions("m", "-z", cell=0.2))
    assert import_site(tmp_path / "turned.stl", ImportOptions("m", "-z", cell=0.2)).floor == 0


def test_an_empty_hall_with_beams_and_a_tall_door_is_not_taken_for_upside_down(tmp_path):
    boxes = [((0, 0, -0.1), (9, 9, 0)), ((0, 0, 6), (9, 9, 6.1)), ((0, 3, 5.3), (9, 3.3, 6))]
    boxes += [((0, 0, 0), (0.2, 3, 6)), ((0, 3, 2.5), (0.2, 7, 6)), ((0, 7, 0), (0.2, 9, 6))]
    trimesh.util.concatenate([trimesh.creation.box(bounds=each) for each in boxes]).export(tmp_path / "hall.stl")
    assert import_site(tmp_path / "hall.stl", METRES).floor == 0


@pytest.mark.parametrize("encoding", ["utf-8-sig", "cp1252"])
def test_an_obj_as_modelling_tools_save_it(tmp_path, encoding):
    """Relative indices, a wall whose doorway makes it concave, and a texture under a Windows path with options."""
    (tmp_path / "Textures").mkdir()
    (tmp_path / "Textures/Façade 1.PNG").write_bytes(picture())
    (tmp_path / "a b.mtl").write_text("newmtl mur 1\nKd 0 0 0\nmap_Kd -s 1 1 1 Textures\\façade 1.png\n", encoding)
    outline = [(2, 0), (3, 0), (3, 2), (4, 2), (4, 0), (5, 0), (5, 3), (2, 3)]
    lines = ["mtllib a b.mtl", *(f"v {x} 2 {z}" for x, z in outline), "f -8 -7 -6 -5 \\", "-4 -3 -2 -1", "usemtl mur 1"]
    lines += ["v 0 2 0", "v 2 2 0", "v 2 2 2", "v 0 2 2", "vt 0 0", "vt 1 0", "vt 1 1 0", "vt 0 1"]
    lines += ["f -4/-4/1 -3/-3/1 -2/-2/1 -1/-1/1", "v 0 0 0", "v 5 0 0", "v 5 2 0", "f -3 -2 -1"]
    (tmp_path / "a.obj").write_text("\n".join(lines), encoding, newline="\r\n")
    imported = import_site(tmp_path / "a.obj", ImportOptions("m", "z", floor=0))
    require_poster(imported)
    ahead = [look(imported.scene, (x, 1, z), np.pi / 2).depth[0, 0] for x, z in [(3.5, 1), (3.5, 1.9), (3.5, 2.5)]]
    assert ahead == pytest.approx([np.inf, np.inf, 1])


def poster_gltf(image, instances=1, **mapping):
    corners = np.array([(0, 0, -2), (2, 0, -2), (2, 2, -2), (0, 0, -2), (2, 2, -2), (0, 2, -2)], "<f4")
    corners = np.vstack([corners, np.array([(0, 0, 0), (2, 0, 0), (2, 0, -2)], "<f4")])
    data = corners.tobytes() + (corners[:, :2] / (2, -2) + (0, 1)).astype("<f4").tobytes()
    accessor, inline = {"bufferView": 0, "componentType": 5126, "count": 9}, "data:application/octet-stream;base64,"
    copies = {"EXT_mesh_gpu_instancing": {"attributes": {"TRANSLATION": 2}}} if instances > 1 else {}
    return {
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": [0]}],
        "nodes": [{"mesh": 0, "extensions": copies}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0, "TEXCOORD_0": 1}, "material": 0}]}],
        "materials": [{"pbrMetallicRoughness": {"baseColorTexture": {"index": 0, "extensions": mapping}}}],
        "textures": [{"source": 0}],
        "images": [{"uri": inline + base64.b64encode(image).decode()}],
        "accessors": [
            {**accessor, "type": "VEC3"},
            {**accessor, "type": "VEC2", "byteOffset": 108},
            *[{**accessor, "type": "VEC3", "count": instances}] * (instances > 1),
        ],
        "bufferViews": [{"buffer": 0, "byteLength": len(data)}],
        "buffers": [{"byteLength": len(data), "uri": inline + base64.b64encode(data).decode()}],
    }


def test_a_gltf_texture_is_upright_and_follows_its_transform(tmp_path):
    (path := tmp_path / "a.gltf").write_text(json.dumps(poster_gltf(picture())))
    require_poster(import_site(path, ImportOptions(floor=0)))
    path.write_text(json.dumps(poster_gltf(picture(), KHR_texture_transform={"offset": [0.5, 0]})))
    seen = look(import_site(path, ImportOptions(floor=0)).scene, (1, 1, 1), np.pi / 2, size=8).rgb[2, 2::3]
    assert seen.argmax(axis=1).tolist() == [2, 0]


def huge_png(side):
    """Only its header is true."""
    chunk = b"IHDR" + struct.pack(">IIBBBBB", side, side, 8, 2, 0, 0, 0)
    return picture()[:12] + chunk + struct.pack(">I", zlib.crc32(chunk)) + picture()[33:]


@pytest.mark.parametrize(
    ("gltf", "said"),
    [
        (poster_gltf(huge_png(9000)), "limit of 8,192 pixels a side"),
        (poster_gltf(huge_png(100_000)), "limit of 8,192 pixels a side"),
        (poster_gltf(picture(), instances=5_000_000), "over the limit of 3,000,000: give --crop or --boxes"),
        ({**poster_gltf(picture()), "extensionsRequired": ["EXT_meshopt_compression"]}, "needs EXT_meshopt"),
        ({**poster_gltf(picture()), "nodes": [{"mesh": 0, "children": [0]}]}, "two parents"),
    ],
)
def test_a_small_file_that_stands_for_too_much_is_refused_in_little_memory(tmp_path, gltf, said):
    (path := tmp_path / "a.gltf").write_text(json.dumps(gltf))
    tracemalloc.start()
    try:
        with pytest.raises(InputError, match=said):
            import_site(path, STATED)
        assert tracemalloc.get_traced_memory()[1] < 30_000_000
    finally:
        tracemalloc.stop()


def doubling_collada(folder):
    node = '<node id="n{1}"><instance_node url="#n{0}"/><instance_node url="#n{0}"/></node>'
    (path := folder / "a.dae").write_text(
        '<COLLADA xmlns="http://www.collada.org/2005/11/COLLADASchema" version="1.4.1"><library_nodes><node id="n0"/>'
        + "".join(node.format(level, level + 1) for level in range(40))
        + '</library_nodes><library_visual_scenes><visual_scene id="s"><node><instance_node url="#n40"/></node>'
        '</visual_scene></library_visual_scenes><scene><instance_visual_scene url="#s"/></scene></COLLADA>'
    )
    return path


def doubling_usd(folder):
    pytest.importorskip("pxr")
    copy = 'def Xform "{}" (instanceable = true; references = </n{}>) {{}}\n'
    (path := folder / "a.usda").write_text(
        '#usda 1.0\nclass Xform "n0" {\ndef Cube "cube" {}\n}\n'
        + "".join(f'class Xform "n{n + 1}" {{\n{copy.format("a", n)}{copy.format("b", n)}}}\n' for n in range(40))
        + copy.format("world", 40)
    )
    return path


@pytest.mark.parametrize("write", [doubling_collada, doubling_usd])
def test_instances_of_instances_are_counted_before_they_are_made(tmp_path, write):
    with pytest.raises(InputError, match="over the limit of 3,000,000"):
        import_site(write(tmp_path), METRES)


USD = """#usda 1.0
(metersPerUnit = 0.01
 upAxis = "Y")
class Xform "Unit" { def Cube "c" { double size = 100 } }
def Xform "Hall" {
  float xformOp:rotateX = -90
  uniform token[] xformOpOrder = ["xformOp:rotateX"]
  def Mesh "floor" { int[] faceVertexCounts = [4]
    int[] faceVertexIndices = [0, 1, 2, 3]
    point3f[] points = [(0, 0, 0), (600, 0, 0), (600, 400, 0), (0, 400, 0)] }
  def Xform "wall" (instanceable = true
      references = </Unit>) {
    double3 xformOp:translate = (300, 390, 150)
    float3 xformOp:scale = (6, 0.2, 3)
    uniform token[] xformOpOrder = ["xformOp:translate", "xformOp:scale"] }
  def Cube "hidden" { double size = 900
    token visibility = "invisible" }
  def PointInstancer "crates" { int[] protoIndices = [0, 0]
    point3f[] positions = [(450, 100, 0), (450, 100, 60)]
    rel prototypes = [</Hall/crates/crate>]
    def Xform "crate" (references = </Unit>) {
      double3 xformOp:translate = (0, 0, 30)
      float3 xformOp:scale = (1, 1, 0.6)
      uniform token[] xformOpOrder = ["xformOp:translate", "xformOp:scale"] } }
  def Mesh "poster" (prepend apiSchemas = ["MaterialBindingAPI"]) { int[] faceVertexCounts = [4]
    int[] faceVertexIndices = [0, 1, 2, 3]
    point3f[] points = [(0, 200, 0), (200, 200, 0), (200, 200, 200), (0, 200, 200)]
    texCoord2f[] primvars:st = [(0, 0), (1, 0), (1, 1), (0, 1)] (interpolation = "faceVarying")
    rel material:binding = </Hall/paper> }
  def Material "paper" { token outputs:surface.connect = </Hall/paper/s.outputs:surface>
    def Shader "s" { uniform token info:id = "UsdPreviewSurface"
      color3f inputs:diffuseColor.connect = </Hall/paper/t.outputs:rgb>
      token outputs:surface }
    def Shader "t" { uniform token info:id = "UsdUVTexture"
      asset inputs:file = @./poster.png@
      float3 outputs:rgb } }
}
"""


def test_usd_with_instances_and_a_texture_loose_or_packed(tmp_path):
    utils = pytest.importorskip("pxr.UsdUtils", reason="the usd extra is not installed")
    (tmp_path / "poster.png").write_bytes(picture())
    (tmp_path / "a.usda").write_text(USD.replace(" }", "\n}"))
    utils.CreateNewUsdzPackage(str(tmp_path / "a.usda"), str(tmp_path / "a.usdz"))
    for name in "a.usda", "a.usdz":
        require_room(imported := import_site(tmp_path / name, STATED))
        require_poster(imported)
    (tmp_path / "a.usda").write_text(USD.replace(" }", "\n}").replace("</Unit>", "@gone.usd@"))
    with pytest.raises(InputError, match=r"part of it is missing.*gone\.usd"):
        import_site(tmp_path / "a.usda", STATED)


WORLD = """<?xml version="1.0"?><sdf version="1.9"><world name="w"><!-- a -- b -->
<include><uri>model://ground_plane</uri></include><include><uri>model://sun</uri></include>
<frame name="bay"><pose degrees="true">4 0 0 0 0 90</pose></frame>
<include><uri>https://fuel.example/1.0/Someone/models/big crate</uri>
  <pose relative_to="bay">1 -0.5 0 0 0 0</pose></include>
<model name="wall"><pose>9 9 9 0 0 0</pose><link name="l"><gz:extra/>
  <collision name="c"><pose>0 0 1.5 0 0 0</pose><geometry><box><size>6 0.2 3</size></box></geometry></collision>
</link></model>
<state world_name="w"><model name="wall"><pose>3 3.9 0 0 0 0</pose></model></state>
</world></sdf>"""
CRATE_SDF = """<sdf version="1.6"><model name="m"><pose>7 7 7 0 0 0</pose><link name="l"><pose>0 0 0.6 0 0 0</pose>
<visual name="v"><geometry><mesh><uri>model://big crate/meshes/a.stl</uri><scale>1 1 1.2</scale></mesh></geometry>
<material><script><name>Gazebo/Red</name></script></material></visual></link></model></sdf>"""


def test_a_gazebo_world_with_includes_frames_and_a_saved_state(tmp_path):
    for folder in "worlds", "models/big crate/meshes":
        (tmp_path / folder).mkdir(parents=True)
    (world := tmp_path / "worlds/a.world").write_text(WORLD)
    (tmp_path / "models/big crate/model.sdf").write_text(CRATE_SDF)
    trimesh.creation.box().export(tmp_path / "models/big crate/meshes/a.stl")
    require_room(imported := import_site(world, STATED))
    red, green, _ = look(imported.scene, (1, 1, 0.6)).rgb[0, 0]
    assert red > 100 > green
    world.write_text(WORLD.replace("big crate", "other"))
    with pytest.raises(InputError, match=r"models/other was not found.*GAZEBO_MODEL_PATH"):
        import_site(world, STATED)


def test_a_ros_map_is_turned_by_its_origin_and_what_is_unknown_is_solid(tmp_path):
    levels = np.full((40, 60), 254, np.uint8)  # the top row is the far one
    levels[:2], levels[25:35, 40:50], levels[10:20, 10:20], levels[30, 10] = 0, 0, 205, 205
    Image.fromarray(levels).save(tmp_path / "m.pgm")
    text = f"image: m.pgm\nresolution: 0.1\norigin: [1, 0, {np.pi / 2}]\nnegate: 0\nfree_thresh: 0.25\nmode: trinary\n"
    (tmp_path / "m.yaml").write_text(text)
    scene = import_site(tmp_path / "m.yaml", ImportOptions(height=2.5)).scene
    in_map = [(4.5, 1), (3, 3.9), (1.5, 2.5), (3, 1), (1.05, 0.95)]
    assert heights(scene, [(1 - y, x) for x, y in in_map]) == [2.5, 2.5, 2.5, 0, 0]


def test_the_command_writes_a_view_and_keeps_a_map_from_being_its_output(flyproof):
    source = SAMPLES / "gazebo-formats/map.yaml"
    code, said, _ = flyproof("site", "import", source, "--out", "hall.yaml")
    assert (code, "triangles" in said, Image.open("hall-view.png").size) == (0, True, (1280, 960))
    assert flyproof("site", "import", source, "--out", source, "--force")[0] == 2


def test_a_region_takes_its_own_triangles_and_boxes_are_an_option(flyproof, site_of):
    room().export("room.stl")
    for option, triangles in ([], True), (["--boxes"], False):
        assert (
            flyproof("site", "import", "room.stl", "--units=m", "--up=z", "--out=room.yaml", "--force", *option)[0] == 0
        )
        target = "targets: {crate: {region: {x: [3.5, 5.5], y: [0, 1], z: [0, 2]}}}"
        scene = site_of(f"format: 1\nscene: room.npz\nstarts: [{{x: [0, 2], y: [0, 2]}}]\n{target}").scene
        names = [scene.objects[look(scene, (1, y, 0.6)).ids[0, 0]].name for y in (0.9, 1.1)]
        assert (names, bool(scene.meshes)) == (["crate", "building"], triangles)
