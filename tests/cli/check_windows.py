"""check_windows.py [WINE] SPALL.EXE: what only Windows can get wrong: arguments, standard output and encodings."""
import json
import subprocess
import sys
import tempfile
from pathlib import Path

CORNER = "v 0 0 0\r\nv 0.5 0 0\r\nv 0 0.5 0\r\nv 0 0 0.5\r\nf 1 3 2\r\nf 1 2 4\r\nf 1 4 3\r\nf 2 3 4\r\n"

with tempfile.TemporaryDirectory() as folder:
    def spall(*arguments):
        return subprocess.run([*sys.argv[1:], *arguments], cwd=folder, check=True, stdout=subprocess.PIPE).stdout

    Path(folder, "угол 角.obj").write_text(CORNER)
    written = Path(folder, "осколки 片.glb")
    written.write_text("to be replaced")
    assert written.name.encode() in spall("smash", "угол 角.obj", "--pieces", "10", "--steps", "20", "-o", written.name)
    piped = spall("smash", "угол 角.obj", "--pieces", "10", "--steps", "20", "-o", "-")
    assert b"\n" in piped and piped == written.read_bytes()
    assert not list(Path(folder).glob(".spall*"))

    for encoding in ["utf-8-sig", "utf-16", "utf-16-be", "utf-32", "cp1252"]:
        name = "café €" if encoding == "cp1252" else "café 角 \U0001F9F1"
        scene = json.dumps({"bodies": [{"name": name, "sphere": 1, "position": [0, 2, 0]}]}, ensure_ascii=False)
        Path(folder, "scene.json").write_bytes(scene.encode(encoding))
        assert name in json.loads(spall("run", "scene.json", "--steps", "1", "--report", "-"))["bodies"], encoding
print("The program takes any name, pipes a GLB, and reads each encoding.")
