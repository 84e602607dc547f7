"""The materials of pieces: the artist's own, or one of the engine's looks where there was none."""

from typing import Any

import bpy

from . import glb
from .export import Looks


class Materials:
    def __init__(self, file: glb.Reader, looks: Looks) -> None:
        self._file, self._looks = file, looks
        self._own = {material.name_full: material for material in bpy.data.materials}
        # Those of an earlier bake are used again, so that what the artist did to them lasts.
        self._made = {material["spall_look"]: material for material in bpy.data.materials if "spall_look" in material}

    def named(self, name: str) -> Any:
        return self._own.get(name)

    def of(self, index: int, uv_maps: list[str]) -> Any:
        look = self._file.json["materials"][index]
        if (name := self._looks.name(look["name"])) is not None:
            return self.named(name)
        texture = look.get("pbrMetallicRoughness", {}).get("baseColorTexture")
        uv_map = uv_maps[texture.get("texCoord", 0)] if texture else ""
        key = f"{look['name']} {uv_map}"
        if key not in self._made:
            self._made[key] = self._make(look, uv_map)
            self._made[key]["spall_look"] = key
        return self._made[key]

    def _make(self, look: dict[str, Any], uv_map: str) -> Any:
        surface = look.get("pbrMetallicRoughness", {})
        material = bpy.data.materials.new(look["name"])
        if not material.node_tree:
            material.use_nodes = True
        shader = next(node for node in material.node_tree.nodes if node.type == "BSDF_PRINCIPLED")
        colour = material.diffuse_color = surface.get("baseColorFactor", (1, 1, 1, 1))
        shader.inputs["Base Color"].default_value = colour
        shader.inputs["Metallic"].default_value = surface.get("metallicFactor", 1)
        shader.inputs["Roughness"].default_value = surface.get("roughnessFactor", 1)
        if clear := look.get("extensions", {}).get("KHR_materials_transmission"):
            transmission = shader.inputs.get("Transmission Weight") or shader.inputs["Transmission"]
            transmission.default_value = clear.get("transmissionFactor", 0)
        if texture := surface.get("baseColorTexture"):
            self._add_texture(material.node_tree, shader, texture, uv_map)
        return material

    def _add_texture(self, tree: Any, shader: Any, texture: dict[str, Any], uv_map: str) -> None:
        kinds = ("UVMap", "Mapping", "TexImage", "VectorMath")
        uvs, mapping, picture, tint = chain = [tree.nodes.new("ShaderNode" + kind) for kind in kinds]
        for i, (node, following) in enumerate(zip(chain, [*chain[1:], shader], strict=True)):
            node.location = (shader.location.x - 300 * (len(chain) - i), shader.location.y)
            tree.links.new(node.outputs[0], following.inputs[0])
        uvs.uv_map = uv_map
        across, up = texture.get("extensions", {}).get("KHR_texture_transform", {}).get("scale", (1, 1))
        mapping.inputs["Scale"].default_value = (across, up, 1)
        mapping.inputs["Location"].default_value = (0, 1 - up, 0)
        tint.operation = "MULTIPLY"
        tint.inputs[1].default_value = shader.inputs["Base Color"].default_value[:3]

        image = self._file.json["images"][self._file.json["textures"][texture["index"]]["source"]]
        encoded = bytes(self._file.view(image["bufferView"]))
        picture.image = bpy.data.images.new(image.get("name", "Spall"), 1, 1)
        picture.image.pack(data=encoded, data_len=len(encoded))
        picture.image.source = "FILE"
