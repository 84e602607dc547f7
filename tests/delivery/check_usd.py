"""Opens what `spall` delivers with OpenUSD itself. `./dev test --usd` runs it, with the program's path."""

import base64
import json
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

from pxr import Gf, Usd, UsdGeom, UsdShade

SPALL = sys.argv.pop(1)
SCENE = Path(__file__).with_name("shot.json")
PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="


class Delivery(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def run_spall(self, *arguments):
        return subprocess.run([SPALL, *map(str, arguments)], cwd=self.folder, check=True, stdout=subprocess.PIPE).stdout

    def deliver(self, name, *arguments):
        self.run_spall(*arguments, "-o", name)
        checker = Path(sys.executable).with_name("usdchecker")
        checked = subprocess.run([checker, "--strict", name], cwd=self.folder, capture_output=True, text=True)
        self.assertEqual(checked.returncode, 0, checked.stdout + checked.stderr)
        return Usd.Stage.Open(str(self.folder / name))

    def test_motion_hierarchy_and_materials(self):
        for name, retiming, frames_a_step in [("a b@.usda", [], 1), ("shot.usdz", ["--speed", 0.2, "--frame-rate", 24], 2)]:
            stage = self.deliver(name, "run", SCENE, "--steps", 40, *retiming)
            self.assertEqual(stage.GetEndTimeCode(), 40 * frames_a_step)
            meshes = {prim.GetDisplayName(): UsdGeom.Mesh(prim) for prim in stage.Traverse() if prim.IsA(UsdGeom.Mesh)}
            for step in [0, 7, 23, 40]:
                bodies = json.loads(self.run_spall("run", SCENE, "--steps", step, "--report", "-", "-q"))["bodies"]
                time = step * frames_a_step
                self.assertEqual(meshes["ice"].ComputeVisibility(time) != "invisible", "ice" in bodies)
                for body, state in bodies.items():
                    matrix = meshes[body].ComputeLocalToWorldTransform(time)
                    turn = Gf.Quatd(state["rotation"][3], *state["rotation"][:3])
                    for point in map(Gf.Vec3d, meshes[body].GetPointsAttr().Get(time)):
                        wanted = turn.Transform(point) + Gf.Vec3d(*state["position"])
                        self.assertLess((matrix.Transform(point) - wanted).GetLength(), 0.001)
            brick = stage.GetPrimAtPath("/shot/wall/brick")
            material, _ = UsdShade.MaterialBindingAPI(brick).ComputeBoundMaterial()
            texture = material.ComputeSurfaceSource()[0].GetInput("diffuseColor").GetConnectedSource()[0]
            self.assertTrue(texture.GetInput("file").Get().resolvedPath)
            self.assertTrue(stage.GetPrimAtPath("/shot/rope/link_0"))
            times = stage.GetPrimAtPath("/shot/points/breaks").GetAttribute("primvars:time").Get()
            self.assertLessEqual(max(times), stage.GetEndTimeCode() / stage.GetTimeCodesPerSecond() + 1e-6)

    def test_a_cut_model_with_maps(self):
        (self.folder / "map.png").write_bytes(base64.b64decode(PIXEL))
        (self.folder / "m.mtl").write_text("newmtl 1st coat\nmap_Kd -s 2 3 1 -o 0.25 0.5 0 map.png\nnorm map.png\nKe 1 0 0\nd 0.5\n")
        (self.folder / "m.obj").write_text("mtllib m.mtl\nusemtl 1st coat\nv 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nvt 0 0\nvt 1 0\nvt 0 1\n"
                                           "f 1/1 3/2 2/3\nf 1/1 2/2 4/3\nf 1/1 4/2 3/3\nf 2/1 3/2 4/3\n")
        stage = self.deliver("m.usdz", "smash", "m.obj", "--pieces", 4, "--steps", 30, "--whole")
        # An MTL, like USD, has t run up the image, so its figures come through two flips unchanged.
        placing = UsdShade.Shader(stage.GetPrimAtPath("/shot/materials/_1st_coat/diffuseColor_placing"))
        self.assertEqual(placing.GetInput("scale").Get(), Gf.Vec2f(2, 3))
        self.assertEqual(placing.GetInput("translation").Get(), Gf.Vec2f(0.25, 0.5))
        self.assertEqual(len(UsdGeom.Subset.GetAllGeomSubsets(UsdGeom.Mesh(stage.GetPrimAtPath("/shot/model/piece_0")))), 2)

    def test_a_vehicle_dents(self):
        stage = self.deliver("car.usda", "run", "crash-test", "--steps", 40, "--frame-rate", 6)
        body = UsdGeom.Mesh(stage.GetPrimAtPath("/shot/car/vehicle_0_body"))
        before, after = (Gf.Range3f(*body.GetExtentAttr().Get(time)).GetSize()[2] for time in (0, 4))
        self.assertGreater(before - after, 0.2)


unittest.main()
