"""As much of glTF as passes between the add-on and its engine.

Blender's own importer would copy the artist's materials, and the Blenders that Debian packs can lack its NumPy.
"""

import json
import struct
from array import array
from collections.abc import Iterable
from pathlib import Path
from typing import Any

_CODES = {5121: "B", 5123: "H", 5125: "I", 5126: "f"}
_TYPES = ("SCALAR", "VEC2", "VEC3", "VEC4")


class Writer:
    def __init__(self) -> None:
        self.json: dict[str, Any] = {"asset": {"version": "2.0"}, "accessors": [], "bufferViews": []}
        self._bytes = bytearray()

    def add(self, values: Iterable[Any], width: int, code: str = "f") -> int:
        """Returns the number of the new accessor."""
        data = array(code, values)
        views = self.json["bufferViews"]
        kind = next(number for number, known in _CODES.items() if known == code)
        self.json["accessors"].append(
            {"bufferView": len(views), "componentType": kind, "count": len(data) // width, "type": _TYPES[width - 1]}
        )
        views.append({"buffer": 0, "byteOffset": len(self._bytes), "byteLength": len(data) * data.itemsize})
        self._bytes += data.tobytes()
        return len(views) - 1

    def save(self, path: Path) -> None:
        text = json.dumps({**self.json, "buffers": [{"byteLength": len(self._bytes)}]}).encode()
        text += b" " * (-len(text) % 4)
        head = struct.pack("<4sIII4s", b"glTF", 2, 28 + len(text) + len(self._bytes), len(text), b"JSON")
        path.write_bytes(head + text + struct.pack("<I4s", len(self._bytes), b"BIN") + self._bytes)


class Reader:
    def __init__(self, path: Path) -> None:
        contents = path.read_bytes()
        end = 20 + struct.unpack_from("<I", contents, 12)[0]
        self.json: dict[str, Any] = json.loads(contents[20:end])
        self._bytes = memoryview(contents)[end + 8 :]

    def view(self, index: int) -> memoryview:
        view = self.json["bufferViews"][index]
        return self._bytes[view.get("byteOffset", 0) :][: view["byteLength"]]

    def rows(self, index: int) -> list[tuple[Any, ...]]:
        accessor = self.json["accessors"][index]
        row = struct.Struct(f"<{_TYPES.index(accessor['type']) + 1}{_CODES[accessor['componentType']]}")
        stride = self.json["bufferViews"][accessor["bufferView"]].get("byteStride", row.size)
        view, first = self.view(accessor["bufferView"]), accessor.get("byteOffset", 0)
        return [row.unpack_from(view, first + i * stride) for i in range(accessor["count"])]
