"""Makes a piece's mesh from the engine's."""

from itertools import chain
from typing import Any

import bpy

from . import glb
from .axes import Axes
from .export import Source
from .materials import Materials


def make_mesh(file: glb.Reader, index: int, source: Source, materials: Materials, axes: Axes) -> Any:
    uv_maps = [*source.uv_maps, *["Spall UV", "Spall Pattern"][len(source.uv_maps) :]]
    # glTF splits a vertex at every seam, and modifiers want a piece closed.
    vertices: dict[tuple[float, ...], int] = {}
    faces: dict[frozenset[int], list[int]] = {}
    looks: list[Any] = []
    slots: list[int] = []
    inside: list[bool] = []
    corners: dict[str, list[tuple[float, ...]]] = {}
    primitives = file.json["meshes"][index]["primitives"]
    fillers = {"NORMAL": (0, 0, 0), "TEXCOORD_0": (0, 0), "TEXCOORD_1": (0, 0), "COLOR_0": (1, 1, 1, 1)}
    wanted = [name for name in fillers if any(name in primitive["attributes"] for primitive in primitives)]

    for primitive in primitives:
        attributes = primitive["attributes"]
        welded = [vertices.setdefault(point, len(vertices)) for point in file.rows(attributes["POSITION"])]
        indices = [i for (i,) in file.rows(primitive["indices"])]
        kept: list[int] = []
        for triangle in zip(indices[0::3], indices[1::3], indices[2::3], strict=True):
            face = [welded[i] for i in triangle]
            if len(key := frozenset(face)) == 3 and faces.setdefault(key, face) is face:
                kept += triangle
        for name in wanted:
            values = file.rows(attributes[name]) if name in attributes else [fillers[name]] * len(welded)
            corners.setdefault(name, []).extend(values[i] for i in kept)
        is_inside = bool(primitive.get("extras", {}).get("interior"))
        look = (is_inside and materials.named(source.inside)) or materials.of(primitive["material"], uv_maps)
        if look not in looks:
            looks.append(look)
        slots += [looks.index(look)] * (len(kept) // 3)
        inside += [is_inside] * (len(kept) // 3)

    mesh = bpy.data.meshes.new(source.name)
    mesh.from_pydata([axes.back(point) for point in vertices], [], list(faces.values()))
    for look in looks:
        mesh.materials.append(look)
    mesh.polygons.foreach_set("material_index", slots)
    mesh.attributes.new("spall_inside", "BOOLEAN", "FACE").data.foreach_set("value", inside)
    for number, name in enumerate(uv_maps):
        if uvs := corners.get(f"TEXCOORD_{number}"):
            mesh.uv_layers.new(name=name).data.foreach_set("uv", [value for u, v in uvs for value in (u, 1 - v)])
    if colours := corners.get("COLOR_0"):
        layer = mesh.color_attributes.new(source.colours or "Color", "FLOAT_COLOR", "CORNER")
        layer.data.foreach_set("color", list(chain.from_iterable((*colour, 1)[:4] for colour in colours)))
    if normals := corners.get("NORMAL"):
        mesh.polygons.foreach_set("use_smooth", [True] * len(faces))
        if hasattr(mesh, "use_auto_smooth"):
            mesh.use_auto_smooth = True
        mesh.normals_split_custom_set([(x, -z, y) for x, y, z in normals])
    return mesh
