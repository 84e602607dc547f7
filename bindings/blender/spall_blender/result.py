"""Puts pieces in the place of the artist's objects, and takes them away again."""

from collections.abc import Callable, Iterable
from typing import Any

import bpy

from . import glb
from .describe import Description
from .keys import CONSTANT, LINEAR, animate
from .materials import Materials
from .meshes import make_mesh

# Those of Spall's own load view, from no load to failure.
_LOAD_COLOURS = ((0.03, 0.1, 0.5), (0.02, 0.42, 0.55), (0.12, 0.55, 0.1), (0.85, 0.62, 0.03), (0.8, 0.03, 0.02))

Loads = dict[int, list[tuple[int, float]]]


def load_colour(load: float) -> tuple[float, ...]:
    """The scale is the cube root, since most loads are slight."""
    place = min(load, 1) ** (1 / 3) * (len(_LOAD_COLOURS) - 1)
    stop = min(int(place), len(_LOAD_COLOURS) - 2)
    return (*(a + (b - a) * (place - stop) for a, b in zip(*_LOAD_COLOURS[stop : stop + 2], strict=True)), 1)


def make_pieces(file: glb.Reader, shot: Description, loads: Loads, progress: Callable[[float], None]) -> list[Any]:
    """They are in no collection yet. If it fails, it leaves none."""
    nodes = file.json.get("nodes", [])
    channels: dict[int, dict[str, Any]] = {}
    for clip in file.json.get("animations", ()):
        for channel in clip["channels"]:
            target = channel["target"]
            channels.setdefault(target["node"], {})[target["path"]] = clip["samplers"][channel["sampler"]]
    materials = Materials(file, shot.looks)
    pieces: list[Any] = []
    try:
        for parent in nodes:
            for index in parent.get("children", ()):
                node = nodes[index]
                if not (source := shot.source_of(parent["name"], node["name"])):
                    continue
                mesh = make_mesh(file, node["mesh"], source, materials, shot.axes)
                pieces.append(bpy.data.objects.new(f"{source.name[:40]}/{node['name'].rpartition('/')[2]}", mesh))
                mesh.name, pieces[-1]["spall_source"] = pieces[-1].name, source.name
                _move(pieces[-1], file, channels[index], shot)
                _show_loads(pieces[-1], loads.get(node["extras"].get("piece"), [(0, 0)]), shot.first_frame)
                progress(len(pieces) / len(nodes))
    except BaseException:
        _delete(pieces)
        raise
    return pieces


def _move(piece: Any, file: glb.Reader, channels: dict[str, Any], shot: Description) -> None:
    piece.rotation_mode = "QUATERNION"
    paths: dict[str, tuple[str, Callable[[Any], Any], int]] = {
        "translation": ("location", shot.axes.back, LINEAR),
        "rotation": ("rotation_quaternion", shot.axes.turn_back, LINEAR),
        "scale": ("scale", tuple, CONSTANT),
    }
    for name, (path, convert, blend) in paths.items():
        if sampler := channels.get(name):
            frames = [shot.first_frame + round(time * shot.frame_rate) for (time,) in file.rows(sampler["input"])]
            animate(piece, path, frames, [convert(value) for value in file.rows(sampler["output"])], blend)


def _show_loads(piece: Any, loads: list[tuple[int, float]], first_frame: int) -> None:
    piece["spall_load"] = loads[0][1]
    frames = [first_frame + frame for frame, _ in loads]
    animate(piece, "color", frames, [load_colour(load) for _, load in loads], CONSTANT)


def put_in_place(scene: Any, layer: Any, pieces: list[Any], originals: Iterable[Any]) -> None:
    clear(scene)
    collection = scene.spall.collection = bpy.data.collections.new("Spall")
    for piece in pieces:
        collection.objects.link(piece)
        scene.spall.pieces.add().object = piece
    scene.collection.children.link(collection)
    for item in originals:
        own = item.spall
        own.is_replaced, own.was_unrendered, item.hide_render = True, item.hide_render, True
        if layer.objects.get(item.name) == item:
            own.was_hidden = item.hide_get(view_layer=layer)
            item.hide_set(True, view_layer=layer)


def clear(scene: Any) -> None:
    settings = scene.spall
    pieces = [piece.object for piece in settings.pieces if piece.object]
    settings.pieces.clear()
    _delete(pieces)
    collection, settings.collection = settings.collection, None
    if collection and not (collection.objects or collection.children):
        bpy.data.collections.remove(collection)
    settings.summary = settings.warnings = ""
    for item in [item for item in scene.objects if item.spall.is_replaced]:
        item.spall.is_replaced, item.hide_render = False, item.spall.was_unrendered
        for layer in scene.view_layers:
            layer.update()
            if layer.objects.get(item.name) == item and not item.spall.was_hidden:
                item.hide_set(False, view_layer=layer)


def _delete(pieces: list[Any]) -> None:
    doomed = set(pieces)
    for item in bpy.data.objects:
        if item.parent in doomed and item not in doomed:
            place, item.parent = item.matrix_world.copy(), None
            item.matrix_world = place
    parts = {part for piece in pieces for part in (piece.data, piece.animation_data and piece.animation_data.action)}
    bpy.data.batch_remove(pieces)
    bpy.data.batch_remove([part for part in parts if part and part.users == 0])
