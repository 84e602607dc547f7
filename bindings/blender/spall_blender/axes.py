"""Blender has z up and units of its own, and Spall has y up and metres."""

from collections.abc import Sequence
from typing import Any

from mathutils import Matrix, Vector

_Y_UP = Matrix(((1, 0, 0, 0), (0, 0, 1, 0), (0, -1, 0, 0), (0, 0, 0, 1)))


class Axes:
    def __init__(self, scene: Any) -> None:
        units = scene.unit_settings
        self.metres: float = 1.0 if units.system == "NONE" else units.scale_length
        self.to_spall = Matrix.Scale(self.metres, 4) @ _Y_UP

    def vector(self, in_blender: Sequence[float]) -> list[float]:
        return list(self.to_spall @ Vector(in_blender))

    def back(self, in_spall: Sequence[float]) -> tuple[float, float, float]:
        x, y, z = in_spall
        return x / self.metres, -z / self.metres, y / self.metres

    @staticmethod
    def turn_back(xyzw: Sequence[float]) -> tuple[float, float, float, float]:
        x, y, z, w = xyzw
        return w, x, -z, y


def pose_keys(matrix: Any) -> dict[str, list[float]]:
    """The "position" and "rotation" of a matrix in Spall's axes."""
    w, x, y, z = matrix.decompose()[1].normalized()
    return {"position": list(matrix.translation), "rotation": [x, y, z, w]}
