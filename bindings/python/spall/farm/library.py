"""Cutting every model of a library."""

import json
import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Unpack

import numpy as np
from PIL import Image

from .. import _core, options
from .._arguments import FilePath, to_json
from ..asset import fracture
from ..errors import BadInputError, collected_warnings
from ..mesh import Mesh, load_model
from .job import TILE, Job, Reader, Row, unique_names
from .results import Results
from .runner import Farm
from .sketch import sketch

_APART = 0.25


@dataclass(frozen=True, kw_only=True)
class Cut(Job):
    keys: str

    def heading(self) -> Row:
        return {"source": str(self.source)}

    def caption(self, row: Row) -> str:
        return f"{row['pieces']} pieces, {row['mass']:{',.0f' if row['mass'] >= 100 else '.3g'}} kg"

    def work(self, on_read: Reader) -> tuple[bytes, Row, Image.Image]:
        mesh = load_model(self.source, allow_outside_files=self.allow_outside_files, on_read=on_read)
        asset = fracture(mesh, threads=1, **json.loads(self.keys))
        pieces = asset.pieces
        figures = {
            "triangles": len(mesh.triangles),
            "pieces": len(pieces),
            "bonds": len(asset.bonds),
            "volume": float((pieces.masses / pieces.densities).sum()),
            "mass": float(pieces.masses.sum()),
            "repairs": asset.repairs,
        }
        if self.render:
            return asset.to_glb(), figures, Image.fromarray(asset.picture(size=TILE, explode=_APART).pixels)
        whole, shifts = asset.mesh(), _APART * (pieces.positions - pieces.positions.mean(axis=0))
        return asset.to_glb(), figures, sketch(whole, whole.positions, 1.1 + _APART, shifts)


def cut_library(
    models: FilePath | Iterable[FilePath], output: FilePath, /, farm: Farm | None = None, **keys: Unpack[options.Model]
) -> Results:
    """Cuts files, and all models in and below folders, into fractured GLBs in `output`. Keys are as for `fracture`."""
    farm = farm or Farm()
    _check(keys)
    given = [Path(models)] if isinstance(models, str | os.PathLike) else [Path(model) for model in models]
    stems = dict(found for path in given for found in _find(path.absolute(), Path(output).resolve()))
    if not stems:
        raise BadInputError(f"there are no models in {', '.join(map(str, given)) or 'an empty list'}")
    text = to_json(dict(sorted(keys.items())))
    jobs = [
        Cut(name=name, source=source, keys=text, render=farm.render, allow_outside_files=farm.allow_outside_files)
        for source, name in zip(stems, unique_names(stems.values(), ".glb"), strict=True)
    ]
    return farm.run(jobs, Path(output))


class _OptionsAreSoundError(Exception):
    pass


def _check(keys: options.Model) -> None:
    """A misspelt option is refused once, and not by every job. The cut is stopped as it starts."""

    def stop(share: float) -> None:
        raise _OptionsAreSoundError

    corner = Mesh(np.eye(4, 3), [[0, 1, 2], [0, 3, 1], [0, 2, 3], [1, 3, 2]])
    try:
        with collected_warnings():
            fracture(corner, threads=1, progress=stop, **keys)
    except _OptionsAreSoundError:
        pass


def _find(path: Path, output: Path) -> Iterator[tuple[Path, str]]:
    """Each model, and its output's name less the suffix."""
    if not path.is_dir():
        yield path, path.stem
        return
    if path.resolve() == output:
        raise BadInputError(f"{path}: the output needs a folder other than that of the models")

    def refuse(error: OSError) -> None:
        raise BadInputError(f"{error.filename}: cannot be read: {error.strerror}")

    seen = {output, path.resolve()}
    for folder, below, files in os.walk(path, onerror=refuse, followlinks=True):
        names, below[:] = sorted(below), []
        for name in names:
            if not name.startswith(".") and (real := Path(folder, name).resolve()) not in seen:
                seen.add(real)
                below.append(name)
        for model in (Path(folder, name) for name in sorted(files) if not name.startswith(".")):
            if _core.is_model_name(model):
                yield model, model.relative_to(path).with_suffix("").as_posix()
