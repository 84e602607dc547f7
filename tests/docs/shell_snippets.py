"""shell_snippets.py SPALL PAGE: runs the page's `spall` commands, in a folder that holds the files that they name.

Commands that install or build are CI's own stages, so a line for ./dev need only name one of its commands.
"""
import base64
import json
import os
import re
import struct
import subprocess
import sys
import tempfile
from pathlib import Path

CORNERS = [(x, y, z) for x in (-0.1, 0.1) for y in (0, 0.3) for z in (-0.1, 0.1)]
QUADS = [(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)]


def obj():
    lines = ["v %g %g %g" % corner for corner in CORNERS] + ["f %d %d %d %d" % tuple(i + 1 for i in q) for q in QUADS]
    return "\n".join(lines).encode()


def gltf():
    points = [CORNERS[i] for a, b, c, d in QUADS for i in (a, b, c, a, c, d)]
    data = b"".join(struct.pack("<3f", *point) for point in points)
    return json.dumps({
        "asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}], "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "count": len(points), "type": "VEC3"}],
        "bufferViews": [{"buffer": 0, "byteLength": len(data)}],
        "buffers": [{"byteLength": len(data), "uri": "data:application/octet-stream;base64," + base64.b64encode(data).decode()}],
    }).encode()


def glb():
    text = gltf() + b" " * (-len(gltf()) % 4)
    return struct.pack("<4sIII4s", b"glTF", 2, 20 + len(text), len(text), b"JSON") + text


def fbx():
    points = ",".join(str(100 * value) for corner in CORNERS for value in corner)
    corners = ",".join(str(i) for a, b, c, d in QUADS for i in (a, b, c, -1 - d))
    return ('FBXHeaderExtension: {\nFBXVersion: 7400\n}\nObjects: {\nModel: 1, "Model::Box", "Mesh" {\n}\n'
            'Geometry: 2, "Geometry::", "Mesh" {\nVertices: *24 {\na: %s\n}\nPolygonVertexIndex: *24 {\na: %s\n}\n}\n}\n'
            'Connections: {\nC: "OO",1,0\nC: "OO",2,1\n}\n' % (points, corners)).encode()


def main(spall, page):
    text = page.read_text(encoding="utf-8")
    dev = (Path(__file__).parents[2] / "dev").read_text()
    with tempfile.TemporaryDirectory() as folder:
        for language, code in re.findall(r"^```(sh|json)\n(.*?)^```", text, re.M | re.S):
            if language == "json":
                Path(folder, "scene.json").write_text(code)
                continue
            for line in code.splitlines():
                line = re.sub(r"^(build/)?spall ", '"$SPALL" ', line)
                for command in re.findall(r"\./dev (\w+)", line):
                    assert re.search(r"^  %s\b" % command, dev, re.M), "./dev has no command " + command
                if not line.startswith(('"$SPALL"', "echo ")):
                    continue
                if model := re.search(r"(?:smash|fracture) (\S+\.(obj|gltf|glb|fbx))", line):
                    path = Path(folder, model[1].replace("*", "box"))
                    path.parent.mkdir(exist_ok=True)
                    path.write_bytes({"obj": obj, "gltf": gltf, "glb": glb, "fbx": fbx}[model[2]]())
                # The viewer's tests open windows and draw. Here it is enough that the scene plays.
                line = re.sub(r" view (\S+)", r" run \1 --steps 1", re.sub(r" --png \S+", "", line))
                print(line, flush=True)
                subprocess.run(["bash", "-c", line], cwd=folder, env={**os.environ, "SPALL": spall}, check=True)


main(sys.argv[1], Path(sys.argv[2]))
