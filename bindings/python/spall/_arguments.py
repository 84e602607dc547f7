"""Turns arguments into what the engine takes: JSON for options, and contiguous arrays for the rest."""

import json
import keyword
import math
import os
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from . import _core
from .errors import BadInputError

FilePath: TypeAlias = str | os.PathLike[str]
Floats: TypeAlias = NDArray[np.float64]
Integers: TypeAlias = NDArray[np.int64]
Flags: TypeAlias = NDArray[np.bool_]

_DEEPEST = 64


class Geometry:
    """A mesh or an asset, which can stand in a scene where the name of a file would."""

    _native: _core.Geometry


def to_json(value: object, geometries: dict[str, _core.Geometry] | None = None) -> str:
    """Meshes and assets go into `geometries`, under the names that the text has for them. None is left out."""
    names: dict[int, str] = {}

    def plain(item: object, place: str, depth: int) -> object:
        if depth > _DEEPEST:
            raise BadInputError(f"{place[:80]}: nested more than {_DEEPEST} levels deep")
        if isinstance(item, np.ndarray | np.generic):
            item = item.tolist()
        if isinstance(item, float) and not math.isfinite(item):
            raise BadInputError(f"{place}: must be finite, not {item}")
        if item is None or isinstance(item, str | int | float):
            return item
        if isinstance(item, Mapping):
            given = {str(key): each for key, each in item.items() if each is not None}
            return {key: plain(each, f"{place}.{key}".lstrip("."), depth + 1) for key, each in given.items()}
        if isinstance(item, list | tuple | range):
            return [plain(each, f"{place}[{i}]", depth + 1) for i, each in enumerate(item)]
        if isinstance(item, os.PathLike):
            return os.fspath(item)
        if isinstance(item, Geometry) and geometries is not None:
            name = names.setdefault(id(item), f"<{type(item).__name__.lower()} {len(names) + 1}>")
            geometries[name] = item._native
            return name
        raise BadInputError(f"{place.removeprefix('item.')}: a scene has no place for a {type(item).__name__}")

    return json.dumps(plain(value, "", 0))


def keys_of(options: Mapping[str, object]) -> dict[str, object]:
    """Spells `from_` and `break_` as a scene does."""
    return {key[:-1] if key.endswith("_") and keyword.iskeyword(key[:-1]) else key: v for key, v in options.items()}


def numbers(values: ArrayLike, name: str, dtype: DTypeLike = np.float64) -> NDArray[Any]:
    try:
        array = np.asarray(values)
    except ValueError as error:
        raise BadInputError(f"{name}: {error}") from None
    whole = np.issubdtype(dtype, np.integer)
    if array.size and array.dtype.kind not in ("iu" if whole else "iuf"):
        raise BadInputError(f"{name} must be {'integers' if whole else 'numbers'}, not {array.dtype}")
    array = array.astype(dtype, order="C", copy=False)
    if not np.isfinite(array).all():
        raise BadInputError(f"{name} must be finite")
    return array


def integers(values: ArrayLike, name: str) -> Integers:
    return numbers(values, name, np.int64).reshape(-1)


def rows(values: ArrayLike, name: str, count: int | None = None, width: int = 3, dtype: DTypeLike = np.float64) -> Any:
    """Rows of `width` numbers. With a `count`, one row may stand for them all."""
    array = numbers(values, name, dtype)
    if array.shape == (0,):
        array = array.reshape(0, width)
    if array.shape == (width,):
        return np.tile(array, (1 if count is None else count, 1))
    if array.ndim != 2 or array.shape[1] != width or count not in (None, len(array)):
        raise BadInputError(
            f"{name} must have the shape ({'n' if count is None else count}, {width}), not {array.shape}"
        )
    return array


def reading(
    threads: int = 1,
    allow_outside_files: bool = False,
    progress: Callable[[float], object] | None = None,
    on_read: Callable[[Path], object] | None = None,
) -> _core.Reading:
    if not 0 <= threads <= 1024:
        raise BadInputError(f"threads must be from 0 to 1024, not {threads}")

    # The engine always calls these, since running any Python lets Ctrl-C through.
    def reached(share: float) -> None:
        if progress:
            progress(share)

    def opened(path: FilePath) -> None:
        if on_read:
            on_read(Path(path))

    return _core.Reading(bool(allow_outside_files), threads, reached, opened)


def suffix_of(path: FilePath, *known: str) -> str:
    suffix = Path(path).suffix.lower()
    if suffix not in known:
        raise BadInputError(f"{os.fspath(path)}: the name must end in {' or '.join(known)}")
    return suffix


def frozen(arrays: dict[str, Any]) -> dict[str, Any]:
    """Copies that are kept must not seem to change the engine's own."""
    for array in arrays.values():
        array.flags.writeable = False
    return arrays
