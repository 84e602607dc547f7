"""check_hashes.py [EMULATOR...] PLAY_SCENE: holds a build of the C library to the stored hashes."""
import json
import subprocess
import sys
from pathlib import Path

folder = Path(__file__).parents[1] / "hashes"
differing = 0
for turn, (name, stored) in enumerate(json.loads((folder / "hashes.json").read_text())["scenes"].items()):
    threads = 1 + turn % 3
    command = [*sys.argv[1:], folder / "scenes" / f"{name}.json", str(stored["steps"]), json.dumps({"threads": threads})]
    report = json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)
    found = {key: report[key] for key in stored}
    print(f"{name} on {threads}:", "holds" if found == stored else f"gives {found}, not {stored}", flush=True)
    differing += found != stored
sys.exit(differing)
