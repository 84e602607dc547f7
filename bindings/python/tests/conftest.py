import os
import subprocess
import sys

import numpy as np
import pytest

import spall

CORNERS = np.array([(x, y, z) for x in (-0.5, 0.5) for y in (0, 1) for z in (-0.5, 0.5)])
QUADS = [(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)]
TRIANGLES = np.array([triangle for a, b, c, d in QUADS for triangle in ((a, b, c), (a, c, d))])


def box(size=(1, 1, 1)):
    """It stands on the ground at the origin."""
    return spall.Mesh(CORNERS * size, TRIANGLES)


def write_box(path, size=(1, 1, 1), head=""):
    lines = [f"v {x} {y} {z}" for x, y, z in CORNERS * size] + [f"f {a} {b} {c}" for a, b, c in TRIANGLES + 1]
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(head + "\n".join(lines))
    return path


@pytest.fixture
def command(tmp_path):
    """Runs the `spall` program, which the package must agree with."""
    return lambda *words: subprocess.run([os.environ["SPALL"], *map(str, words), "-q"], cwd=tmp_path, check=True)


@pytest.fixture
def never_switching():
    usual = sys.getswitchinterval()
    sys.setswitchinterval(1000)
    yield
    sys.setswitchinterval(usual)
