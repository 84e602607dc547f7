"""Runs inside Blender: installs the zip that is named after `--`, and uses it as an artist's script would."""

import importlib
import math
import os
import sys
import tempfile
import time
import unittest
from pathlib import Path
from types import SimpleNamespace
from unittest import mock

import bmesh
import bpy
from mathutils import Vector

ZIP, *WORDS = sys.argv[sys.argv.index("--") + 1 :]


def install():
    if bpy.app.version >= (4, 2):
        bpy.ops.extensions.package_install_files(filepath=ZIP, repo="user_default", enable_on_install=True)
        return importlib.import_module("bl_ext.user_default.spall_blender")
    bpy.ops.preferences.addon_install(filepath=ZIP)
    bpy.ops.preferences.addon_enable(module="spall_blender")
    return importlib.import_module("spall_blender")


addon = install()


def scene():
    return bpy.context.scene


def box(name, size, location, role="BREAKABLE", **settings):
    bpy.ops.mesh.primitive_cube_add(size=1, location=location)
    item = bpy.context.object
    item.name, item.scale = name, size
    bpy.ops.spall.assign(role=role)
    for key, value in settings.items():
        setattr(item.spall, key, value)
    return item


def empty(role, location, scale=(1, 1, 1), **settings):
    bpy.ops.spall.add(role=role)
    item = bpy.context.object
    item.location, item.scale = location, scale
    for key, value in settings.items():
        setattr(item.spall, key, value)
    return item


def pieces(source=None):
    return [entry.object for entry in scene().spall.pieces if source in (None, entry.object["spall_source"])]


def places(frame, source=None):
    scene().frame_set(frame)
    return [piece.matrix_world.translation.copy() for piece in pieces(source)]


def volume(piece):
    mesh = bmesh.new()
    mesh.from_mesh(piece.data)
    assert all(edge.is_manifold for edge in mesh.edges)
    return mesh.calc_volume(signed=True)


def everything():
    """All of the file that a bake could touch."""
    objects = {
        item.name: (
            [tuple(row) for row in item.matrix_basis],
            (item.hide_get(), item.hide_render, item.hide_viewport, tuple(item.color)),
            [modifier.name for modifier in item.modifiers],
            [tuple(vertex.co) for vertex in item.data.vertices] if item.type == "MESH" else None,
        )
        for item in bpy.data.objects
    }
    return objects, [sorted(kind.keys()) for kind in (bpy.data.meshes, bpy.data.actions, bpy.data.collections)]


def engines():
    children = " ".join(path.read_text() for path in Path(f"/proc/{os.getpid()}/task").glob("*/children"))
    return [child for child in children.split() if Path(f"/proc/{child}/comm").read_text().startswith("spall")]


class Modal:
    """Blender delivers no events without a window, so this stands in for its loop."""

    def __init__(self):
        self.operator = type("Bake", (addon.operators._Working,), {"bakes": True, "report": mock.Mock()})()
        self.context = mock.Mock(wraps=bpy.context, window_manager=mock.Mock(), workspace=mock.Mock(), screen=None)
        self.context.configure_mock(scene=scene(), view_layer=bpy.context.view_layer, mode="OBJECT")
        assert self.operator.invoke(self.context, None) == {"RUNNING_MODAL"}

    def send(self, kind):
        time.sleep(0.01)
        return self.operator.modal(self.context, SimpleNamespace(type=kind, value="PRESS"))

    def status(self):
        return self.context.workspace.status_text_set.call_args[0][0]


class AddOn(unittest.TestCase):
    def setUp(self):
        bpy.ops.wm.read_homefile(use_empty=True)
        scene().frame_start, scene().frame_end, scene().render.fps = 1, 13, 24

    def test_pieces_fill_the_object_as_it_is_seen(self):
        wall = box('Mur "é" *', (-2, 0.5, 1), (3, 4, 1), pieces=20)
        wall.rotation_euler.z = math.pi / 2
        wall.modifiers.new("Taller", "ARRAY").relative_offset_displace = (0, 0, 1)
        wall.data.materials.append(paint := bpy.data.materials.new("Paint?"))
        wall.data.uv_layers[0].name = "Own"
        wall.spall.inside = core = bpy.data.materials.new("Core")
        bpy.ops.spall.fracture()
        bpy.context.view_layer.update()
        self.assertAlmostEqual(sum(map(volume, pieces())), 2, 4)
        corners = [piece.matrix_world @ vertex.co for piece in pieces() for vertex in piece.data.vertices]
        for axis, (low, high) in enumerate([(2.75, 3.25), (3, 5), (0.5, 2.5)]):
            self.assertAlmostEqual(min(corner[axis] for corner in corners), low, 4)
            self.assertAlmostEqual(max(corner[axis] for corner in corners), high, 4)
        faces = [
            (piece.data.materials[face.material_index], face.area) for piece in pieces() for face in piece.data.polygons
        ]
        self.assertEqual({look for look, _ in faces}, {paint, core})
        self.assertAlmostEqual(sum(area for look, area in faces if look == paint), 12, 3)
        self.assertTrue(all(piece.data.uv_layers[0].name == "Own" for piece in pieces()))

    def test_the_guides_script(self):
        guide = (Path(__file__).parents[3] / "docs" / "blender.md").read_text(encoding="utf-8")
        exec(guide.split("```python")[1].split("```")[0], {})
        self.assertGreater(max(place.y for place in places(12)), 0.5)

    def test_a_fall_follows_the_scenes_units_gravity_and_frames(self):
        scene().unit_settings.scale_length, scene().gravity = 0.01, (0, 0, -400)
        scene().frame_start, scene().frame_end, scene().render.fps = 101, 131, 30
        box("Stone", (50, 50, 50), (0, 0, 1000), pieces=1, velocity=(100, 200, 0))
        bpy.ops.spall.bake()
        self.assertLess((places(131)[0] - Vector((100, 200, 800))).length, 1)
        self.assertLess((places(116)[0] - Vector((50, 100, 950))).length, 1)

    def test_loads_are_those_of_beam_theory(self):
        material = '"material": {"base": "concrete", "density": 2000, "tensile_strength": 1e6}'
        seeds = [[x, 2, 0] for x in (-0.25, 0.25, 0.75, 1.25, 1.75)]
        box("Beam", (2.5, 0.2, 0.4), (0.75, 0, 2), more=f'{{{material}, "seeds": {seeds}}}')
        empty("REGION", (-0.25, 0, 2), (0.4, 1, 1), action="pin")
        bpy.ops.spall.fracture()
        ordered = sorted(pieces(), key=lambda piece: piece.location.x)[1:]
        for piece, overhang in zip(ordered, (2, 1.5, 1, 0.5), strict=True):
            self.assertAlmostEqual(piece["spall_load"] / (3 * 2000 * 9.81 * overhang**2 / 0.4 / 1e6), 1, delta=0.03)
        self.assertGreater(ordered[0].color[0], ordered[-1].color[0] + 0.3)

    def test_a_charge_goes_off_at_its_frame(self):
        box("Wall", (1, 0.15, 1), (0, 0, 0.5), pieces=15, material="brick", fixed=True)
        empty("CHARGE", (0, -0.4, 0.6), tnt=3, frame=6)
        bpy.ops.spall.bake()
        self.assertLess(max((a - b).length for a, b in zip(places(1), places(6), strict=True)), 1e-3)
        self.assertGreater(max(place.y for place in places(8)), 0.1)

    def test_a_region_removes_what_it_holds_and_spares_colliders(self):
        box("Wall", (2, 0.3, 1), (0, 0, 1.5), pieces=20, standing_strength=True)
        box("Other", (1, 1, 1), (9, 0, 0.5), pieces=2)
        box("Table", (3, 1, 1), (0, 0, 0.5), role="COLLIDER")
        empty("REGION", (1.5, 0, 1), (2, 4, 4), action="remove", frame=4)
        bpy.ops.spall.bake()
        held = [place.x > 0.5 for place in places(4, "Wall")]
        self.assertTrue(any(held) and all(piece.scale.x == 1 for piece in pieces()))
        left = places(13, "Wall")
        self.assertEqual([piece.scale.x == 0 for piece in pieces("Wall")], held)
        self.assertGreater(min(place.z for place in left), 1)
        self.assertEqual(scene().spall.warnings, "")
        self.assertEqual({piece["spall_source"] for piece in pieces()}, {"Wall", "Other"})

    def test_regions_refine_protect_weaken_and_break(self):
        box("Wall", (2, 0.3, 1), (0, 0, 0.5), pieces=10, fixed=True)
        region = empty("REGION", (0.5, 0, 0.5), (1, 1.2, 1), action="detail", pieces=40)
        region.empty_display_type = "SPHERE"
        bpy.ops.spall.fracture()
        self.assertGreater(sum(piece.location.x > 0 for piece in pieces()), 0.75 * len(pieces()))

        def broken(**settings):
            for key, value in settings.items():
                setattr(region.spall, key, value)
            bpy.ops.spall.bake()
            return int(scene().spall.summary.split(", ")[1].split()[0])

        region.empty_display_type, region.scale, scene().frame_end = "CUBE", (9, 9, 9), 4
        scene().gravity = (0, 30, -9.81)
        self.assertEqual(broken(action="weaken", strength=0.9), 0)
        self.assertGreater(broken(strength=0.0001), 0)
        self.assertGreater(broken(action="break"), 10)
        empty("REGION", (0, 0, 0), (9, 9, 9), action="protect")
        self.assertEqual(broken(), 0)
        self.assertIn("Region: break: has no effect", scene().spall.warnings)

    def test_an_animated_collider_pushes_by_its_parents_keys(self):
        box("Crate", (0.5, 0.5, 0.5), (0, 0, 0.25), pieces=1, material="wood")
        ram = box("Ram", (0.2, 1, 0.4), (-0.5, 0, 0.25), role="COLLIDER")
        bpy.ops.object.empty_add(location=(0, 0, 0))
        ram.parent = rig = bpy.context.object
        scene().frame_end = 25
        for frame, x in ((1, 0), (25, 1)):
            rig.location.x = x
            rig.keyframe_insert("location", frame=frame)
        bpy.ops.spall.bake()
        self.assertAlmostEqual(places(4)[0].x, 0, 3)
        self.assertAlmostEqual(places(25)[0].x, 0.85, delta=0.03)

    def test_a_held_object_follows_its_keys_until_its_frame(self):
        stone = box("Stone", (0.2, 0.2, 0.2), (0, 0, 5), pieces=3, hold=True, frame=7)
        stone.rotation_euler.z = 1
        for frame, x in ((1, 0), (5, 2)):
            stone.location.x = x
            stone.keyframe_insert("location", frame=frame)
        bpy.ops.spall.fracture()
        bpy.ops.spall.bake()
        for start, held, end in zip(places(1), places(7), places(13), strict=True):
            self.assertLess((start - Vector((0, 0, 5))).length, 0.2)
            self.assertLess((held - start - Vector((2, 0, 0))).length, 1e-3)
            self.assertAlmostEqual(held.z - end.z, 9.81 / 32, delta=0.01)

    def test_a_material_says_what_its_faces_are_made_of(self):
        pair = box("Pair", (1, 1, 1), (0, 0, 0.5), pieces=10, material="brick")
        pair.modifiers.new("Twice", "ARRAY").relative_offset_displace = (2, 0, 0)
        bpy.ops.object.modifier_apply(modifier="Twice")
        pair.data.materials.append(None)
        pair.data.materials.append(pane := bpy.data.materials.new("Pane"))
        pane.spall.material = "wood"
        for face in pair.data.polygons:
            face.material_index = face.center.x > 1
        bpy.ops.spall.fracture()
        for piece in pieces():
            names = {look.name for look in piece.data.materials}
            self.assertLessEqual(
                names, {"Pane", "wood_interior"} if piece.location.x > 1 else {"brick", "brick_interior"}
            )
        self.assertIn("wood_interior", bpy.data.materials)

    def test_one_undo_takes_a_bake_back(self):
        box("Stone", (1, 1, 1), (0, 0, 2), pieces=5)
        before, materials = everything(), len(bpy.data.materials)
        bpy.ops.ed.undo_push(message="Set up")
        bpy.ops.spall.bake("EXEC_DEFAULT", True)
        self.assertTrue(bpy.data.objects["Stone"].hide_render and pieces())
        bpy.ops.ed.undo()
        self.assertEqual((everything(), len(bpy.data.materials)), (before, materials))
        bpy.ops.ed.redo()
        self.assertLess(places(13)[0].z, places(1)[0].z - 1)

    def test_clear_leaves_the_artists_objects_as_they_were(self):
        box("Stone", (1, 1, 1), (0, 0, 2), pieces=5).modifiers.new("Edges", "BEVEL")
        box("Proxy", (1, 1, 1), (3, 0, 2), pieces=2).hide_render = True
        scene().frame_set(9)
        before = everything()
        bpy.ops.spall.bake()
        count = len(bpy.data.objects), len(bpy.data.materials)
        bpy.ops.spall.bake()
        self.assertEqual((len(bpy.data.objects), len(bpy.data.materials), scene().frame_current), (*count, 9))
        file = os.path.join(tempfile.gettempdir(), "shot.blend")
        bpy.ops.wm.save_as_mainfile(filepath=file)
        bpy.ops.wm.open_mainfile(filepath=file)
        self.assertTrue(all(image.size[0] > 1 for image in bpy.data.images) and len(bpy.data.images))
        bpy.ops.spall.clear()
        self.assertEqual(everything(), before)

        bpy.ops.spall.fracture()
        scene().spall.collection.objects.link(copy := pieces()[0].copy())
        bpy.ops.spall.clear()
        self.assertTrue(copy.name in scene().objects and copy.data.polygons)

    def test_a_failure_names_the_object_and_keeps_the_last_result(self):
        stone = box("Stone", (1, 1, 1), (0, 0, 0.5), pieces=5)
        bpy.ops.spall.fracture()
        before = everything()
        for more, message in (('{"peices": 3}', 'Stone: peices.*"pieces"'), ("{", "Stone: More Keys is not JSON")):
            stone.spall.more = more
            with self.assertRaisesRegex(RuntimeError, message):
                bpy.ops.spall.bake()
        self.assertEqual(everything(), before)

    def test_a_bake_shows_progress_and_is_cancelled(self):
        box("Stone", (1, 1, 1), (0, 0, 2), pieces=5)
        scene().frame_end = 1_000_000
        before = everything()
        for cancel in (lambda bake: bake.send("ESC"), lambda bake: bpy.ops.spall.cancel() and bake.send("TIMER")):
            modal = Modal()
            while modal.send("TIMER") == {"PASS_THROUGH"} and "Simulating" not in modal.status():
                pass
            self.assertTrue(engines() and not bpy.ops.spall.bake.poll())
            self.assertEqual(cancel(modal), {"CANCELLED"})
            self.assertEqual((everything(), engines(), modal.status()), (before, [], None))
            self.assertEqual(list(Path(tempfile.gettempdir()).glob("spall-*")), [])
        scene().frame_end = 5
        modal = Modal()
        while (outcome := modal.send("TIMER")) == {"PASS_THROUGH"}:
            pass
        self.assertTrue(outcome == {"FINISHED"} and pieces())


if not unittest.main(argv=["test_addon", *WORDS], exit=False).result.wasSuccessful():
    raise RuntimeError("the add-on's tests failed")
