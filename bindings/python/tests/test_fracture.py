import pickle
import threading

import numpy as np
import pytest
from conftest import CORNERS, TRIANGLES, box, write_box

import spall


def volume(mesh):
    a, b, c = mesh.positions[mesh.triangles].transpose(1, 0, 2)
    return np.einsum("ij,ij", a, np.cross(b, c)) / 6


@pytest.mark.parametrize("seed", range(5))
def test_pieces_fill_the_box(seed):
    random = np.random.default_rng(seed)
    size = random.uniform(0.2, 3, 3)
    asset = spall.fracture(box(size), pieces=random.integers(2, 40), seed=seed, material={"density": 1000})
    assert asset.pieces.masses.sum() == pytest.approx(1000 * size.prod())
    assert np.average(asset.pieces.positions, 0, asset.pieces.masses) == pytest.approx([0, size[1] / 2, 0], abs=1e-6)
    assert [volume(asset.mesh(i)) for i in range(len(asset.pieces))] == pytest.approx(asset.pieces.masses / 1000, 1e-4)
    whole = asset.mesh()
    a, b, c = whole.positions[whole.triangles[whole.interior]].transpose(1, 0, 2)
    assert np.linalg.norm(np.cross(b - a, c - a), axis=1).sum() / 4 == pytest.approx(asset.bonds.areas.sum(), 1e-3)


def test_arrays_of_any_type_and_layout_go_in_and_come_out():
    strided = np.asfortranarray(CORNERS.astype(np.float32))
    looks = {"surfaces": np.arange(12) // 6, "surface_names": ["a", "b"]}
    mesh = spall.Mesh(strided, TRIANGLES.astype(np.uint16), uvs=CORNERS[:, :2], colours=[1, 0, 0], **looks)
    assert (mesh.positions == CORNERS).all() and (mesh.triangles == TRIANGLES).all()
    cut = spall.fracture(mesh, seeds=np.array([[0, 0.25, 0], [0, 0.75, 0]])).mesh()
    outside = np.unique(cut.triangles[~cut.interior])
    assert cut.uvs[outside] == pytest.approx(cut.positions[outside, :2], abs=1e-6)
    assert (cut.colours[outside] == [1, 0, 0, 1]).all()
    assert {cut.surface_names[i] for i in cut.surfaces[~cut.interior]} == {"a", "b"}


def test_a_file_is_cut_as_the_program_cuts_it(tmp_path, command):
    model = write_box(tmp_path / "caisse é.obj")
    command("fracture", model, "--pieces", 12, "--pattern", "radial", "--material", "wood", "-o", "theirs.glb")
    asset = spall.fracture(model, pieces=12, pattern="radial", material="wood", threads=3)
    asset.save(tmp_path / "ours.glb")
    assert (tmp_path / "ours.glb").read_bytes() == (tmp_path / "theirs.glb").read_bytes()
    assert spall.load_asset(tmp_path / "ours.glb").pieces.masses == pytest.approx(asset.pieces.masses)
    assert pickle.loads(pickle.dumps(asset)).to_glb() == asset.to_glb()


@pytest.mark.parametrize(
    ("attempt", "message"),
    [
        (lambda: spall.fracture(box(), peices=3), '^peices.*"pieces"'),
        (lambda: spall.fracture(box(), pieces=10**6), "^pieces: .*100000"),
        (lambda: spall.fracture(box(), impact=[0, np.nan, 0]), r"impact\[1\]: must be finite"),
        (lambda: spall.fracture(box(), material={1, 2}), "material: .* set"),
        (lambda: spall.fracture("absent.obj"), "absent.obj"),
        (lambda: spall.Mesh(CORNERS, TRIANGLES + 1), "8 is not an index into 8 positions"),
        (lambda: spall.Mesh(CORNERS, TRIANGLES - 1), "-1 is not an index"),
        (lambda: spall.Mesh(CORNERS, TRIANGLES + 0.5), "triangles must be integers"),
        (lambda: spall.Mesh(CORNERS[:, :2], TRIANGLES), r"positions must have the shape \(n, 3\)"),
        (lambda: spall.Mesh(CORNERS, TRIANGLES, uvs=np.zeros((3, 2))), r"uvs must have the shape \(8, 2\)"),
        (lambda: spall.fracture(box(), pieces=2).mesh(2), "2 is not an index"),
        (lambda: spall.fracture(box(), pieces=2).save("cut.obj"), "must end in .glb"),
        (lambda: spall.structure("barn", position=[1, 0, 0]), "World.add"),
    ],
)
def test_bad_input_names_its_cause(attempt, message):
    with pytest.raises(spall.BadInputError, match=message):
        attempt()


def test_a_warning_points_at_the_callers_line():
    with pytest.warns(spall.SpallWarning, match="^impact: has no effect") as caught:
        spall.fracture(box(), pieces=2, impact=[0, 0, 0])
    assert [warning.filename for warning in caught] == [__file__]


def test_what_progress_raises_comes_through():
    def interrupt(share):
        if share > 0:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        spall.World(models=[{"file": box(), "pieces": 5}], progress=interrupt)


@pytest.mark.parametrize("call", ["cut", "step"])
def test_other_threads_run_meanwhile(call, never_switching):
    """With no forced switches, a thread can only run while the engine has let go of the interpreter's lock."""
    world = spall.World("brick-wall", threads=1)
    mesh = box()
    work = {"cut": lambda: spall.fracture(mesh, threads=1), "step": world.step}
    go, ran = threading.Event(), []
    thread = threading.Thread(target=lambda: go.wait() and ran.append(True))
    thread.start()
    go.set()
    for _ in range(1000):
        work[call]()
        if ran:
            break
    assert ran
    thread.join()
