"""Follows the guides in an empty folder, and has mypy check their Python against the installed package's types."""

import os
import re
import subprocess
import sys
from pathlib import Path

from conftest import write_box

DOCS = Path(__file__).parents[3] / "docs"


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", (DOCS / page).read_text(encoding="utf-8"), re.M | re.S)


def test_the_python_guide(tmp_path):
    (tmp_path / "guide.py").write_text("\n".join(blocks("python.md", "python")))
    subprocess.run([sys.executable, "-W", "error::UserWarning", "guide.py"], cwd=tmp_path, check=True)
    assert (tmp_path / "pillar.glb").stat().st_size and (tmp_path / "pillar.png").stat().st_size


def test_the_farm_guide(tmp_path):
    write_box(tmp_path / "kit" / "crate.obj")
    (tmp_path / "shot.json").write_text(blocks("farm.md", "json")[0])
    lines = [line for block in blocks("farm.md", "sh") for line in block.splitlines()]
    local = [line for line in lines if line.startswith("spall-farm") and "--scheduler" not in line]
    assert local
    for line in local:
        subprocess.run(f"{line} --workers 0", shell=True, cwd=tmp_path, check=True)


def test_types_accept_the_guides_and_catch_mistakes(tmp_path):
    (tmp_path / "guides.py").write_text("\n".join(blocks("python.md", "python") + blocks("farm.md", "python")))
    (tmp_path / "wrong.py").write_text(
        'import spall\nspall.fracture("a.obj", pattern="round")\nspall.World().step().brakes'
    )
    cache = os.path.relpath(DOCS.parent / "build" / "mypy", tmp_path)
    words = [sys.executable, "-m", "mypy", "--strict", "--cache-dir", cache, "guides.py", "wrong.py"]
    found = subprocess.run(words, cwd=tmp_path, capture_output=True, text=True).stdout
    assert re.findall(r"^(\S+): error", found, re.M) == ["wrong.py:2", "wrong.py:3"], found
