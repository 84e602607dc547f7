"""Keyframes, written a curve at a time."""

from collections.abc import Sequence
from typing import Any

import bpy

CONSTANT, LINEAR = 0, 1


def animate(item: Any, path: str, frames: Sequence[float], values: Sequence[Sequence[float]], blend: int) -> None:
    """Gives the property its first value, and keys only if it changes."""
    setattr(item, path, values[0])
    if all(value == values[0] for value in values):
        return
    if not item.animation_data:
        item.animation_data_create().action = bpy.data.actions.new(item.name)
    action = item.animation_data.action
    for index, column in enumerate(zip(*values, strict=True)):
        if hasattr(action, "fcurve_ensure_for_datablock"):
            curve = action.fcurve_ensure_for_datablock(item, path, index=index)
        else:
            curve = action.fcurves.new(path, index=index)
        points = curve.keyframe_points
        points.add(len(frames))
        points.foreach_set("co", [number for key in zip(frames, column, strict=True) for number in key])
        points.foreach_set("interpolation", [blend] * len(frames))
        curve.update()
