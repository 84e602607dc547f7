"""Pieces and the bonds between them."""

import os
from collections.abc import Callable
from functools import cached_property
from typing import Unpack

import numpy as np
from numpy.typing import ArrayLike

from . import _core, options
from ._arguments import FilePath, Geometry, frozen, integers, reading, suffix_of, to_json
from .errors import BadInputError, engine_warnings
from .mesh import Mesh, load_model
from .picture import Framing, Picture, take_picture
from .tables import Patches, Pieces


class Asset(Geometry):
    """What `fracture`, `structure` and `load_asset` make. It never changes, and any number of worlds can share it."""

    def __init__(self, native: _core.Geometry) -> None:
        self._native = native

    @cached_property
    def pieces(self) -> Pieces:
        return Pieces(names=tuple(self._native.piece_names()), **frozen(self._native.pieces()))

    @cached_property
    def bonds(self) -> Patches:
        return Patches(**frozen(self._native.patches()))

    @property
    def repairs(self) -> str:
        """What had to be mended in the mesh before it could be cut."""
        return self._native.repairs

    def mesh(self, pieces: ArrayLike | None = None) -> Mesh:
        """The pieces with these indices, or all of them, where they lie in the asset."""
        return Mesh._of(
            self._native.merge(integers(np.arange(len(self.pieces)) if pieces is None else pieces, "pieces"))
        )

    def to_glb(self) -> bytes:
        return self._native.encode()

    def save(self, path: FilePath) -> None:
        """Writes a fractured GLB, atomically."""
        suffix_of(path, ".glb")
        _core.save_file(path, self.to_glb())

    def picture(self, **framing: Unpack[Framing]) -> Picture:
        return take_picture(self._native.draw, False, **framing)

    def __reduce__(self) -> tuple[Callable[[bytes, str], "Asset"], tuple[bytes, str]]:
        return _unpack, (self._native.pack(), self.repairs)

    def __repr__(self) -> str:
        return f"<spall.Asset of {len(self.pieces)} pieces and {len(self.bonds)} bonds>"


def _unpack(packed: bytes, repairs: str) -> Asset:
    return Asset(_core.Geometry.unpack(np.frombuffer(packed, np.uint8), repairs))


def fracture(
    model: Mesh | FilePath,
    /,
    *,
    threads: int = 0,
    progress: Callable[[float], object] | None = None,
    **keys: Unpack[options.Model],
) -> Asset:
    """Cuts a mesh or a model's file, by the keys that say how a scene's model is cut, and `fixed`.

    It uses a thread for each core unless told otherwise. `progress` hears the share done, and can stop it by raising.
    """
    if not isinstance(model, Mesh | str | os.PathLike):
        raise BadInputError(f"only a Mesh or a file can be cut, not a {type(model).__name__}")
    mesh = model if isinstance(model, Mesh) else load_model(model)
    with engine_warnings():
        return Asset(mesh._native.cut(to_json(keys), reading(threads, progress=progress)))


def structure(kind: str, /, **keys: Unpack[options.Structure]) -> Asset:
    """A "barn", a "water-tower", a "brick-wall" or a "chimney". `World.add` places it."""
    if placing := keys.keys() & options.PLACING:
        raise BadInputError(f"{min(placing)}: give it to World.add, since an asset has no place of its own")
    return Asset(_core.Geometry.structure(to_json({**keys, "kind": kind})))


def load_asset(path: FilePath) -> Asset:
    """Reads a fractured GLB, with no cutting."""
    return Asset(_core.Geometry.load_asset(path))
