import json
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from conftest import box, write_box

import spall

G = 9.81
SHOT = {
    "materials": {"weak": {"base": "concrete", "tensile_strength": 2e5}},
    "models": [{"name": "block", "file": "block.obj", "pieces": 12, "material": "weak"}],
    "events": [{"step": 2, "fire": {"from": [0, 0.6, 1.5], "velocity": [0, 0, -30]}}],
    "delivery": {"frame_rate": 24},
}


@pytest.fixture
def shot(tmp_path):
    write_box(tmp_path / "block.obj", (0.6, 1, 0.3))
    (tmp_path / "shot.json").write_text("\ufeff// A comment\r\n" + json.dumps(SHOT), encoding="utf-8")
    return tmp_path / "shot.json"


def test_bodies_fly_as_they_are_pushed():
    world = spall.World(ground=False)
    balls = [world.add_body(sphere=0.1, mass=mass, position=[mass, 0, 0]) for mass in (1, 2, 4)]
    world.apply_impulses(balls, [0, 0, 8])
    world.step(30)
    state = world.bodies(balls)
    assert state.velocities == pytest.approx(np.array([[0, -G / 2, 8 / mass] for mass in (1, 2, 4)]), 1e-4, 1e-6)
    assert state.positions[:, 1] == pytest.approx(-G / 8, 0.01)
    world.set_poses(balls[0], [9, 9, 9])
    world.set_velocities(balls, [0, 0, 0])
    world.apply_forces(balls, state.masses[:, None] * [0, G, 0])
    world.step()
    assert world.bodies(balls[0]).positions[0] == pytest.approx([9, 9, 9], 1e-4)


def test_a_cantilevers_root_bears_its_weight_and_moment():
    world = spall.World(ground=False, materials={"light": {"base": "steel", "density": 1000}})
    wall = world.add_body(box=[1, 1, 1], position=[-0.5, 0, 0], fixed=True)
    beam = [world.add_body(box=[0.5, 0.2, 0.2], position=[0.25 + i / 2, 0, 0], material="light") for i in range(4)]
    root = world.add_bond(wall, beam[0])
    assert len(world.auto_bond(beam)) == 3
    world.step(5)
    loads = world.bonds(wall)
    assert loads.ids.tolist() == [root] and loads.bodies.tolist() == [[wall, beam[0]]]
    assert loads.forces[0, 1] == pytest.approx(-80 * G, 1e-3) and loads.torques[0, 2] == pytest.approx(-80 * G, 1e-3)
    world.break_bonds(root)
    assert world.step().breaks.bonds.tolist() == [root]


def test_a_hinge_holds_its_load_and_follows_its_motor():
    world = spall.World(ground=False)
    wheel = world.add_body(sphere=0.2, mass=10)
    hinge = world.add_joint(wheel, kind="hinge", anchor=[0, 0, 0], axis=[0, 0, 1])
    world.set_motor(hinge, speed=2, max_force=1000)
    world.step(20)
    assert world.joints().forces[0, 1] == pytest.approx(10 * G, 1e-2)
    assert abs(world.bodies().angular_velocities[0, 2]) == pytest.approx(2, 1e-2)
    world.remove(hinge)
    assert len(world.joints()) == 0


def test_the_stress_solver_carries_a_columns_weight():
    seeds = [[0, y, 0] for y in (0.5, 1.5, 2.5)]
    column = spall.fracture(box((1, 3, 1)), seeds=seeds, fixed=True, material="concrete")
    solver = spall.StressSolver(column)
    assert len(solver.step()) == 0 and solver.is_settled
    weight = column.pieces.masses[0] * G
    assert sorted(abs(solver.loads().forces[:, 1])) == pytest.approx([weight, 2 * weight], 1e-3)
    top = column.pieces.positions[:, 1].argmax()
    assert len(solver.step(top, [4e5, 0, 0], [0, 3, 0])) == 1
    islands = solver.islands()
    assert islands.of_piece[top] == islands.ids[~islands.anchored].item()


def test_queries_and_rounds():
    world = spall.World()
    plank = world.add_body(box=[2, 2, 0.02], position=[0, 1, 0], fixed=True, material="wood")
    hits = world.raycast([0, 1, 5], [[0, 0, -1], [0, -1, 0], [0, 1, 0]])
    assert hits.bodies.tolist() == [plank, world.ground, 0]
    assert hits.distances == pytest.approx([4.99, 1, np.inf])
    assert world.overlap(sphere=0.1, position=[0, 1, 0]).tolist() == [plank]
    passages = world.shoot(from_=[0, 1, 5])
    assert passages.bodies.tolist() == [plank] and 0 < passages.exit_speeds[0] < passages.entry_speeds[0]


def test_a_scene_plays_and_goes_out_as_by_the_program(shot, command, tmp_path):
    command("run", shot, "--steps", 20, "-o", "a.glb", "--report", "a.json", "--points", "a.csv", "--vat", "a")
    command("run", shot, "--steps", 20, "-o", "a.usdz", "--speed", 0.5, "--save", "a.save")
    command("run", shot, "--steps", 20, "-o", "skin.glb", "--skinned")
    world = spall.World(shot)
    take = world.record()
    events = world.step(20)
    report = json.loads((tmp_path / "a.json").read_text())
    assert world.report()["state_hash"] == report["state_hash"]
    assert len(events.breaks) >= report["bonds_broken"] > 0 and set(events.breaks.materials) == {"concrete"}
    take.save(tmp_path / "b.glb")
    take.save(tmp_path / "b.csv")
    take.save(tmp_path / "b.usdz", speed=0.5)
    take.save_vat(tmp_path / "b")
    for name in (".glb", ".csv", ".usdz", "/position.exr", "/mesh.glb"):
        assert (tmp_path / f"a{name}").read_bytes() == (tmp_path / f"b{name}").read_bytes()
    assert take.encode("skinned") == (tmp_path / "skin.glb").read_bytes()
    take.save(tmp_path / "b.usda")
    assert any((tmp_path / "b_textures").iterdir())

    resumed = spall.World(shot)
    assert resumed.resume((tmp_path / "a.save").read_bytes()) and resumed.steps == 20
    assert resumed.report()["state_hash"] == report["state_hash"]


def test_a_dict_with_arrays_and_live_calls_equals_the_file(shot):
    expected = spall.World(shot)
    expected.step(10)
    scene = spall.read_scene(shot)
    scene["models"][0]["file"] = box((0.6, 1, 0.3))
    world = spall.World(scene, events=[], threads=3)
    world.step()
    before = world.snapshot()
    for fire in (world.fire, lambda **ball: world.act(fire={"from": ball["from_"], "velocity": ball["velocity"]})):
        world.restore(before)
        fire(from_=np.array([0, 0.6, 1.5]), velocity=(0, 0, -30))
        world.step(9)
        assert world.report()["state_hash"] == expected.report()["state_hash"]


def test_names_lead_to_bodies(shot):
    world = spall.World(shot)
    pieces = world.find("block")
    world.act(remove="block/3")
    assert world.contains(pieces).tolist() == [i != 3 for i in range(len(pieces))]
    with pytest.warns(spall.SpallWarning, match="already gone"):
        world.act(remove="block/3")
    with pytest.raises(spall.BadInputError, match='"block"'):
        world.find("blok")


def test_regions_and_buildings_are_directed_live():
    world = spall.World(buildings=[{"name": "shed", "parts": [{"key": "post", "box": [1, 1, 1], "anchor": True}]}])
    assert len(world.find("shed/post")) > 0
    near, far = (world.add_body(sphere=0.1, position=[x, 9, 0]) for x in (5, 8))
    world.act(remove={"in": {"sphere": 1, "position": [5, 9, 0]}})
    assert world.contains([near, far]).tolist() == [False, True]
    for attempt in (lambda: world.act(wind={"velocity": [9, 0, 0]}), lambda: world.add_body(sphere=1, hold=True)):
        with pytest.raises(spall.BadInputError, match="scene"):
            attempt()


def test_an_asset_is_placed_and_sized():
    world = spall.World()
    asset = spall.fracture(box(), pieces=5)
    pieces = world.add(asset, size=2, position=[5, 0, 0])
    assert world.bodies(pieces).masses == pytest.approx(8 * asset.pieces.masses)
    assert world.mesh().positions.max(axis=0) == pytest.approx([6, 2, 1], abs=1e-5)


def test_bad_calls_change_nothing():
    world = spall.World()
    a, b = (world.add_body(box=[1, 1, 1], position=[x, 0.5, 0]) for x in (0, 1))
    bond = world.add_bond(a, b)
    gone = world.add_body(sphere=1, position=[9, 9, 9])
    world.remove(gone)
    before = world.save()
    for attempt, message in [
        (lambda: world.apply_impulses([a, gone], [1e3, 0, 0]), "removed"),
        (lambda: world.remove([a, bond]), "not the id of a body"),
        (lambda: world.bodies([0]), "not the id of a body"),
        (lambda: world.set_velocities([a, b], [[1, 0, 0], [np.inf, 0, 0]]), "finite"),
        (lambda: world.set_velocities([a, b], np.zeros((3, 3))), r"shape \(2, 3\)"),
        (lambda: world.add_body(box=[1, 1, 1], material="stome"), '"stone"'),
        (lambda: world.act(explod={}), '^explod.*"explode"'),
        (lambda: world.resume(b"nonsense"), "save"),
        (lambda: world.step(0), "from 1 to"),
    ]:
        with pytest.raises(spall.BadInputError, match=message):
            attempt()
    assert world.save() == before


def test_threads_that_share_a_world_take_turns():
    def play(world, steps):
        for _ in range(steps):
            world.step()
            world.bodies()

    shared, alone = (spall.World(bodies=[{"box": [1, 1, 1], "position": [0, y, 0]} for y in (1, 3)]) for _ in range(2))
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(play, [shared] * 4, [25] * 4))
    play(alone, 100)
    assert shared.report()["state_hash"] == alone.report()["state_hash"]


def test_a_picture_shows_what_is_there(tmp_path):
    from PIL import Image

    world = spall.World(models=[{"file": box(), "pieces": 4, "fixed": True}])
    world.step()
    picture = world.picture(size=(64, 48), loads=True, camera=[0, 0.5, 4], look_at=[0, 0.5, 0])
    red, _, blue, _ = picture.pixels[24, 32].astype(int)
    assert blue > red + 60 and picture.pixels.shape == (48, 64, 4)
    world.remove(world.bodies().ids)
    red, _, blue, _ = world.picture(size=(64, 48), loads=True, camera=[0, 0.5, 4], look_at=[0, 0.5, 0]).pixels[24, 32]
    assert blue < int(red) + 60
    picture.save(tmp_path / "loads.png")
    assert (np.asarray(Image.open(tmp_path / "loads.png")) == np.asarray(picture)[:, :, :3]).all()
