#!/usr/bin/env python3
"""Fracture the sample models beside the project, and judge each result with their own checker.

    check_samples.py SPALL [--all]

Each model gets one pattern and one number of pieces, in turn; with --all, every pattern at every number.
Fracturing must stay under 1 GB, and one that hangs is ended after two minutes of processor time.
"""

import itertools
import json
import os
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

PATTERNS = ["uniform", "radial", "directional", "shatter", "slice-grid", "poisson"]
COUNTS = [10, 100, 1000]
SKIPPED = 77
MOST_MEGABYTES = 1000
MOST_SECONDS = 120
SAMPLES = Path(__file__).resolve().parents[3] / "shared"


def runs_within_limits(command: list[str]) -> bool:
    def limit_time() -> None:
        resource.setrlimit(resource.RLIMIT_CPU, (MOST_SECONDS, MOST_SECONDS))

    with subprocess.Popen(command, preexec_fn=limit_time) as process:
        _, status, usage = os.wait4(process.pid, 0)
    megabytes = usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
    print(f"{usage.ru_utime + usage.ru_stime:.2f} s {megabytes:.0f} MB", end=" ", flush=True)
    return status == 0 and megabytes < MOST_MEGABYTES


def is_sound(spall: str, name: str, file: str, pattern: str, count: int) -> bool:
    print(f"{pattern} {count}", end=" ", flush=True)
    with tempfile.TemporaryDirectory() as folder:
        pieces = str(Path(folder) / "pieces.glb")
        options = ["--pattern", pattern, "--pieces", str(count), "--threads", "1", "--quiet"]
        if not runs_within_limits([spall, "fracture", str(SAMPLES / "meshes" / file), "-o", pieces, *options]):
            print(f"{name}: failed, or went past a limit", flush=True)
            return False
        check = [sys.executable, SAMPLES / "tools/check_pieces.py", pieces, name]
        return subprocess.run(check, check=False).returncode == 0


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
