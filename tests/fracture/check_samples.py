#!/usr/bin/env python3
"""Fracture the sample models beside the project, and judge each result with their own checker.

    check_samples.py SPALL [--all]

Each model gets one pattern and one number of pieces, in turn; with --all, every pattern at every number.
"""

import itertools
import json
import subprocess
import sys
import tempfile
from pathlib import Path

PATTERNS = ["uniform", "radial", "directional", "shatter", "slice-grid", "poisson"]
COUNTS = [10, 100, 1000]
SKIPPED = 77
SAMPLES = Path(__file__).resolve().parents[3] / "shared"


def is_sound(spall: str, name: str, file: str, pattern: str, count: int) -> bool:
    print(f"{pattern} {count}", end=" ", flush=True)
    with tempfile.TemporaryDirectory() as folder:
        pieces = Path(folder) / "pieces.glb"
        options = ["--pattern", pattern, "--pieces", str(count), "--threads", "1", "--quiet"]
        commands = [
            [spall, "fracture", SAMPLES / "meshes" / file, "-o", pieces, *options],
            [sys.executable, SAMPLES / "tools/check_pieces.py", pieces, name],
        ]
        return all(subprocess.run(command, check=False).returncode == 0 for command in commands)


def main() -> int:
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    figures = SAMPLES / "meshes/expected.json"
    if not figures.exists():
        print("Skipped: the sample models are not there.")
        return SKIPPED
    failures = 0
    for index, (name, model) in enumerate(sorted(json.loads(figures.read_text()).items())):
        in_turn = [(PATTERNS[index % len(PATTERNS)], COUNTS[(index + index // len(PATTERNS)) % len(COUNTS)])]
        for pattern, count in itertools.product(PATTERNS, COUNTS) if "--all" in sys.argv else in_turn:
            failures += not is_sound(sys.argv[1], name, model["file"], pattern, count)
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
