"""Triangle meshes, from arrays or from files."""

from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._arguments import FilePath, Flags, Floats, Geometry, Integers, frozen, integers, numbers, reading, rows
from .errors import BadInputError, engine_warnings


class Mesh(Geometry):
    """Triangles, anticlockwise from outside, in metres with y up. It never changes.

    `normals`, `uvs` and linear RGB or RGBA `colours` have a row for each position. `surfaces` has an index into
    `surface_names` for each triangle.
    """

    def __init__(
        self,
        positions: ArrayLike,
        triangles: ArrayLike,
        *,
        normals: ArrayLike | None = None,
        uvs: ArrayLike | None = None,
        colours: ArrayLike | None = None,
        surfaces: ArrayLike | None = None,
        surface_names: Sequence[str] = (),
    ) -> None:
        points, corners = rows(positions, "positions"), rows(triangles, "triangles", dtype=np.int64)

        def attribute(values: ArrayLike | None, name: str, width: int) -> Any:
            absent = values is None or numbers(values, name).size == 0
            return rows(
                [] if values is None or absent else values, name, 0 if absent else len(points), width, np.float32
            )

        if colours is not None and (given := numbers(colours, "colours")).shape[-1:] == (3,):
            colours = np.insert(given, 3, 1, axis=-1)
        looks = np.zeros(len(corners), np.int64) if surfaces is None else integers(surfaces, "surfaces")
        if len(looks) != len(corners):
            raise BadInputError(f"there are {len(corners)} triangles, and {len(looks)} surfaces")
        if looks.any() and not surface_names:
            raise BadInputError("surfaces are indices into surface_names, which is empty")
        attributes = attribute(normals, "normals", 3), attribute(uvs, "uvs", 2), attribute(colours, "colours", 4)
        self._native = _core.Geometry.from_arrays(points, corners, *attributes, looks, list(surface_names))

    @classmethod
    def _of(cls, native: _core.Geometry) -> Self:
        mesh = cls.__new__(cls)
        mesh._native = native
        return mesh

    @cached_property
    def _arrays(self) -> dict[str, NDArray[Any]]:
        return frozen(self._native.mesh_arrays())

    @property
    def positions(self) -> Floats:
        return self._arrays["positions"]

    @property
    def triangles(self) -> Integers:
        return self._arrays["triangles"]

    @property
    def normals(self) -> NDArray[np.float32]:
        """This, `uvs` and `colours` have no rows if the mesh has none."""
        return self._arrays["normals"]

    @property
    def uvs(self) -> NDArray[np.float32]:
        return self._arrays["uvs"]

    @property
    def colours(self) -> NDArray[np.float32]:
        return self._arrays["colours"]

    @property
    def surfaces(self) -> Integers:
        return self._arrays["surfaces"]

    @property
    def surface_names(self) -> list[str]:
        return self._native.surface_names()

    @property
    def interior(self) -> Flags:
        """For each triangle, whether a cut made it."""
        return self._arrays["interior"]

    @property
    def parts(self) -> Integers:
        """In the mesh of an asset or a world, which of the pieces or bodies asked for each triangle is from."""
        return self._arrays["parts"]

    def __repr__(self) -> str:
        return f"<spall.Mesh of {len(self.triangles)} triangles>"


def load_model(
    path: FilePath, *, allow_outside_files: bool = False, on_read: Callable[[Path], object] | None = None
) -> Mesh:
    """Reads glTF, GLB, OBJ, STL, PLY or FBX, with its materials. `on_read` hears of each file as it is opened."""
    with engine_warnings():
        return Mesh._of(_core.Geometry.load_model(path, reading(1, allow_outside_files, on_read=on_read)))
