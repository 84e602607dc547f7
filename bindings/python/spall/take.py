"""Recordings of a world, and their files."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal, Unpack

from . import _core, options
from ._arguments import FilePath, suffix_of, to_json
from .errors import BadInputError, engine_warnings


class Take:
    """Every step of a world since `World.record`, until that world is restored or resumed.

    It can be written any number of times. Keys replace those of the scene's own "delivery".
    """

    def __init__(self, native: _core.Recording, delivery: Mapping[str, Any]) -> None:
        self._native = native
        self._delivery = delivery

    def encode(self, form: Literal["glb", "skinned", "usdz", "csv"] = "glb", **keys: Unpack[options.Delivery]) -> bytes:
        if form not in ("glb", "skinned", "usdz", "csv"):
            raise BadInputError(f'the form must be "glb", "skinned", "usdz" or "csv", not {form!r}')
        return self._files(form, "take", keys)[0][1]

    def save(self, path: FilePath, *, skinned: bool = False, **keys: Unpack[options.Delivery]) -> None:
        """Writes a .glb, a .usdz, a .usda with its textures, or the timed points as a .csv."""
        suffix = suffix_of(path, ".glb") if skinned else suffix_of(path, ".glb", ".usdz", ".usda", ".csv")
        _write(Path(path).parent, self._files("skinned" if skinned else suffix[1:], Path(path).name, keys))

    def save_vat(self, folder: FilePath, **keys: Unpack[options.Delivery]) -> None:
        """Writes vertex animation textures, their mesh and their description."""
        files = self._files("vat", "", keys)
        Path(folder).mkdir(parents=True, exist_ok=True)
        _write(Path(folder), files)

    def _files(self, form: str, name: str, keys: Mapping[str, object]) -> list[tuple[Path, bytes]]:
        with engine_warnings():
            return self._native.encode(form, name, to_json({"delivery": {**self._delivery, **keys}}))


def _write(folder: Path, files: list[tuple[Path, bytes]]) -> None:
    for name, contents in files:
        if len(name.parts) > 1:
            (folder / name.parent).mkdir(exist_ok=True)
        _core.save_file(folder / name, contents)
