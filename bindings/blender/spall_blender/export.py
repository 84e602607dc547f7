"""Writes an object, with its modifiers applied, as a model for the engine."""

from array import array
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from . import glb
from .engine import SpallError


@dataclass
class Source:
    """What an object's pieces take from it. It holds only names, since an undo during a bake would void references."""

    name: str
    uv_maps: list[str] = field(default_factory=list)
    colours: str = ""
    inside: str = ""


class Looks:
    """The artist's materials go by numbers, since their names could be wildcards, or those of the engine's own."""

    def __init__(self) -> None:
        self.names: list[str] = []

    def key(self, material: Any) -> str:
        if material.name_full not in self.names:
            self.names.append(material.name_full)
        return f"look#{self.names.index(material.name_full)}#"

    def name(self, key: str) -> str | None:
        return self.names[int(key.split("#")[1])] if key.startswith("look#") else None


@contextmanager
def evaluated_mesh(item: Any, graph: Any) -> Iterator[Any]:
    evaluated = item.evaluated_get(graph)
    try:
        mesh = evaluated.to_mesh(preserve_all_data_layers=True, depsgraph=graph)
        if mesh is None or not mesh.polygons:
            raise SpallError(f"{item.name} has no faces. Instances count only once they are realized")
        mesh.calc_loop_triangles()
        yield mesh
    finally:
        evaluated.to_mesh_clear()


def _read(items: Any, name: str, width: int, code: str = "f") -> "array[Any]":
    values = array(code, [0]) * (len(items) * width)
    items.foreach_get(name, values)
    return values


def _corner_attributes(mesh: Any, writer: glb.Writer, source: Source) -> dict[str, int]:
    vertices = _read(mesh.loops, "vertex_index", 1, "i")

    def at_corners(values: "array[float]", width: int) -> Iterator[float]:
        return (value for vertex in vertices for value in values[width * vertex : width * (vertex + 1)])

    if hasattr(mesh, "calc_normals_split"):
        mesh.calc_normals_split()
        normals = _read(mesh.loops, "normal", 3)
    else:
        normals = _read(mesh.corner_normals, "vector", 3)
    attributes = {
        "POSITION": writer.add(at_corners(_read(mesh.vertices, "co", 3), 3), 3),
        "NORMAL": writer.add(normals, 3),
    }
    for layer in sorted(mesh.uv_layers, key=lambda layer: not layer.active_render)[:2]:
        uvs = _read(layer.data, "uv", 2)
        uvs[1::2] = array("f", (1 - v for v in uvs[1::2]))
        attributes[f"TEXCOORD_{len(source.uv_maps)}"] = writer.add(uvs, 2)
        source.uv_maps.append(layer.name)
    if mesh.color_attributes:
        layer = mesh.color_attributes.active_color or mesh.color_attributes[0]
        colours = _read(layer.data, "color", 4)
        attributes["COLOR_0"] = writer.add(at_corners(colours, 4) if layer.domain == "POINT" else colours, 4)
        source.colours = layer.name
    return attributes


def write_model(item: Any, graph: Any, matrix: Any, looks: Looks, path: Path) -> tuple[Source, list[Any]]:
    """Also returns the materials that its faces have."""
    source, writer = Source(item.name), glb.Writer()
    slots = [slot.material and slot.material.original for slot in item.evaluated_get(graph).material_slots] or [None]
    corners: dict[Any, list[int]] = {}
    with evaluated_mesh(item, graph) as mesh:
        attributes = _corner_attributes(mesh, writer, source)
        loops = _read(mesh.loop_triangles, "loops", 3, "i")
        for i, slot in enumerate(_read(mesh.loop_triangles, "material_index", 1, "i")):
            corners.setdefault(slots[min(slot, len(slots) - 1)], []).extend(loops[3 * i : 3 * i + 3])
    used = [material for material in corners if material]
    primitives = [
        {"attributes": attributes, "indices": writer.add(indices, 1, "I")}
        | ({"material": used.index(look)} if look else {})
        for look, indices in corners.items()
    ]
    writer.json |= {
        "scenes": [{"nodes": [0]}],
        "nodes": [{"mesh": 0, "matrix": [value for column in matrix.col for value in column]}],
        "meshes": [{"primitives": primitives}],
        "materials": [{"name": looks.key(material)} for material in used],
    }
    writer.save(path)
    return source, used
