import csv
import json
import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import dask
import numpy as np
import pytest
from conftest import write_box
from distributed import Client, Event
from PIL import Image

import spall
from spall.farm import Farm, cut_library, run_wedge
from spall.farm.library import Cut
from spall.farm.sketch import BACKGROUND

ALONE = Farm(workers=0, progress=False)
SHOT = {
    "models": [{"name": "block", "file": "kit/box0.obj", "pieces": 8, "material": "mortar"}],
    "events": [{"step": 2, "fire": {"from": [0, 0.6, 1], "velocity": [0, 0, -5]}}],
}
VARY = {"events.0.fire.velocity.2": [-0.1, -40], "models.block.seed": [1, 2]}


@pytest.fixture
def kit(tmp_path):
    for i in range(6):
        write_box(tmp_path / "kit" / f"box{i}.obj", (1, 1 + i, 0.3))
    write_box(tmp_path / "kit" / "deep" / "box0.obj")
    (tmp_path / "kit" / "=broken.obj").write_text("f 1 2 3")
    (tmp_path / "kit" / "notes.txt").write_text("not a model")
    (tmp_path / "shot.json").write_text(json.dumps(SHOT))
    return tmp_path / "kit"


def contents(folder):
    """All that a run leaves for people, but for how long it took."""
    files = {path.relative_to(folder): path.read_bytes() for path in [*folder.rglob("*.glb"), folder / "sheet.png"]}
    with open(folder / "table.csv", encoding="utf-8-sig", newline="") as table:
        return files, [row | {"seconds": None} for row in csv.DictReader(table)]


def test_a_library_is_cut_past_a_bad_file(kit, tmp_path):
    results = cut_library(kit, kit / "cut", ALONE, pieces=9)
    assert [row["output"] for row in results.failed] == ["=broken.glb"] and "line 1" in results.failed[0]["error"]
    assert [row["volume"] for row in results.rows[1:]] == pytest.approx([0.3 * (1 + i) for i in range(6)] + [1])
    assert (kit / "cut/deep/box0.glb").read_bytes() == spall.fracture(kit / "deep/box0.obj", pieces=9).to_glb()
    assert contents(kit / "cut")[1][0]["output"] == "'=broken.glb"
    sheet = np.asarray(Image.open(results.sheets[0]))
    middles = [tuple(sheet[126 + 284 * (i // 3), 166 + 326 * (i % 3)]) for i in range(8)]
    assert BACKGROUND not in middles and len(set(middles)) > 4


def test_only_what_has_changed_is_done_again(kit, tmp_path):
    out = tmp_path / "cut"
    write_box(kit / "box3.obj", head="mtllib paint.mtl\nusemtl paint\n")
    (kit / "paint.mtl").write_text("newmtl paint\nKd 1 0 0")
    cut_library(kit, out, ALONE, pieces=9)
    assert cut_library(kit, out, ALONE, pieces=9).reused == 7
    write_box(kit / "box1.obj", (2, 2, 2))
    (out / "box2.glb").write_bytes(b"spoilt")
    (kit / "paint.mtl").write_text("newmtl paint\nKd 0 0 0.5")
    write_box(kit / "=broken.obj")
    assert cut_library(kit, out, ALONE, pieces=9).reused == 4
    cut_library(kit, tmp_path / "afresh", ALONE, pieces=9)
    assert contents(out) == contents(tmp_path / "afresh")
    assert cut_library(kit, out, ALONE, pieces=10).reused == 0


def test_a_run_that_was_stopped_goes_on(kit, tmp_path, monkeypatch):
    def stop_at_the_fourth(job):
        if job.name == "box3.glb":
            raise KeyboardInterrupt
        return spall.farm.job.perform(job)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(spall.farm.runner, "perform", stop_at_the_fourth)
        cut_library(kit, tmp_path / "cut", ALONE, pieces=9)
    results = cut_library(kit, tmp_path / "cut", ALONE, pieces=9)
    assert results.reused == 3 and len(results.rows) == 8


def test_no_input_is_replaced(kit, tmp_path):
    spall.fracture(kit / "box0.obj", pieces=2).save(kit / "old.glb")
    before = (kit / "old.glb").read_bytes()
    for models in (kit, kit / "old.glb"):
        with pytest.raises(spall.BadInputError):
            cut_library(models, kit, ALONE)
    (kit / "old.glb").rename(kit / "dt=0.01.glb")
    results = run_wedge({"models": [{"file": kit / "dt=0.01.glb"}]}, kit, {"dt": [0.01]}, steps=1, farm=ALONE)
    assert "will not replace" in results.failed[0]["error"] and (kit / "dt=0.01.glb").read_bytes() == before


def test_mistakes_are_refused_before_any_work(kit, tmp_path):
    with pytest.raises(spall.BadInputError, match='"pieces"'):
        cut_library(kit, tmp_path / "out", peices=3)
    for vary in ({"events.1.step": [1]}, {"models.blok.seed": [1]}, {"dt": []}, {"dt": 1}, {"dt": range(10**9)}):
        with pytest.raises(spall.BadInputError):
            run_wedge(tmp_path / "shot.json", tmp_path / "out", vary)
    assert not (tmp_path / "out").exists()


def test_the_command_wedges_on_local_processes(kit, tmp_path):
    vary = ["--vary", "events.0.fire.velocity.2=-0.1,-40", "--vary", "models.block.seed=1,2"]
    words = ["spall-farm", "wedge", "shot.json", "-o", "local", "--steps", "12", "--workers", "2", *vary]
    done = subprocess.run(words, cwd=tmp_path, capture_output=True, text=True, check=True)
    assert "4/4" in done.stderr and "velocity=-40_seed=2.glb" in done.stdout
    alone = run_wedge(tmp_path / "shot.json", tmp_path / "alone", VARY, steps=12, farm=ALONE)
    assert contents(tmp_path / "local") == contents(tmp_path / "alone")
    assert [row["bonds_broken"] > 0 for row in alone.rows] == [False, False, True, True]
    world = spall.World(
        tmp_path / "shot.json", events=[{"step": 2, "fire": {"from": [0, 0.6, 1], "velocity": [0, 0, -40]}}]
    )
    world.step(12)
    assert alone.rows[2]["state_hash"] == world.report()["state_hash"]


class Deadly(Cut):
    def work(self, on_read):
        os._exit(1)


def test_a_job_that_ends_its_workers_takes_no_other_with_it(kit, tmp_path):
    given = {"source": kit / "box0.obj", "keys": "{}", "render": False, "allow_outside_files": False}
    jobs = [Deadly(name="a.glb", **given), Cut(name="b.glb", **given), Cut(name="c.glb", **given)]
    with dask.config.set({"distributed.scheduler.allowed-failures": 0}):
        results = Farm(workers=1, progress=False).run(jobs, tmp_path / "cut")
    assert ["died" in row["error"] for row in results.rows] == [True, False, False] and len(results.failed) == 1


@pytest.fixture
def cluster(tmp_path):
    """A scheduler and two workers, each a process of its own, on loopback."""
    file = tmp_path / "scheduler.json"
    shared = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0", "--scheduler-file", file]
    worker = [sys.executable, "-m", "distributed.cli.dask_worker", "--nthreads", "1", "--no-nanny", *shared]
    commands = [[sys.executable, "-m", "distributed.cli.dask_scheduler", "--port", "0", *shared]]
    commands += [[*worker, "--name", name] for name in ("steady", "doomed")]
    processes = [subprocess.Popen(command, cwd=tmp_path) for command in commands]
    try:
        with Client(scheduler_file=file, timeout=120) as client:
            client.wait_for_workers(2, timeout=120)
            yield client, processes[2]
    finally:
        for process in processes:
            process.kill()
            process.wait()


def test_a_worker_that_is_ended_mid_run_costs_no_result(kit, tmp_path, cluster):
    def stall_in_the_second_cut(dask_worker):
        """The other worker waits, so that this one is sure to get two."""
        import spall.farm.library as library

        cuts, usual = [], library.fracture

        def fracture(*arguments, **keys):
            cuts.append(True)
            if dask_worker.name == "steady":
                Event("stalled").wait(120)
            elif len(cuts) == 2:
                Event("stalled").set()
                time.sleep(600)
            return usual(*arguments, **keys)

        library.fracture = fracture

    client, doomed = cluster
    client.run(stall_in_the_second_cut)
    farm = Farm(scheduler=client.scheduler.address, progress=False)
    with ThreadPoolExecutor() as pool:
        run = pool.submit(cut_library, kit, tmp_path / "farmed", farm, pieces=9)
        stalled = Event("stalled", client).wait(120)
        was_running = not run.done()
        doomed.kill()
        assert stalled and was_running and len(run.result().failed) == 1
    cut_library(kit, tmp_path / "alone", ALONE, pieces=9)
    assert contents(tmp_path / "farmed") == contents(tmp_path / "alone")
