"""Pictures from Spall's own renderer."""

from collections.abc import Callable
from typing import Any, TypedDict

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._arguments import FilePath, rows, suffix_of
from .errors import BadInputError, engine_warnings


class Framing(TypedDict, total=False):
    size: tuple[int, int]
    """Width and height, 1280 by 720 unless given."""
    orbit: tuple[float, float]
    """Degrees round from +z, and up from the level."""
    zoom: float
    camera: ArrayLike
    look_at: ArrayLike
    explode: float
    """Draws the pieces apart, by this share of their distance from the middle of the base."""


class Picture:
    """A notebook shows it, and `numpy.asarray` gives its pixels."""

    def __init__(self, pixels: NDArray[np.uint8]) -> None:
        self.pixels = pixels
        """Rows of RGBA, from the top."""

    def save(self, path: FilePath) -> None:
        """Writes a PNG or a JPEG, atomically."""
        as_jpeg = suffix_of(path, ".png", ".jpg", ".jpeg") != ".png"
        _core.save_file(path, _core.encode_picture(self.pixels, as_jpeg))

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        return self.pixels.astype(dtype or np.uint8, copy=bool(copy))

    def _repr_png_(self) -> bytes:
        return _core.encode_picture(self.pixels, False)


def take_picture(
    draw: Callable[[_core.Framing], dict[str, Any]],
    loads: bool,
    /,
    size: tuple[int, int] = (1280, 720),
    orbit: tuple[float, float] | None = None,
    zoom: float = 1,
    camera: ArrayLike | None = None,
    look_at: ArrayLike | None = None,
    explode: float = 0,
) -> Picture:
    width, height = size
    if not (1 <= width <= 16384 and 1 <= height <= 16384):
        raise BadInputError(f"size: a picture has 1 to 16,384 pixels a side, not {width} by {height}")
    if not (0 < zoom < np.inf and 0 <= explode < np.inf):
        raise BadInputError("zoom must be above 0, and explode must be 0 or more")

    def point(value: ArrayLike | None, name: str, count: int = 3) -> Any:
        return None if value is None else rows(value, name, 1, count)[0].tolist()

    places = point(camera, "camera"), point(look_at, "look_at")
    with engine_warnings():
        drawn = draw(_core.Framing(width, height, point(orbit, "orbit", 2), zoom, *places, explode, bool(loads)))
    return Picture(drawn["pixels"].reshape(height, width, 4))
