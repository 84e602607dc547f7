"""Scenes as dicts."""

import json
from typing import Any

from . import _core
from ._arguments import FilePath
from .errors import BadInputError


def read_scene(path: FilePath) -> dict[str, Any]:
    """A scene file as a dict, to change and give to `World` with the file's folder. It may have comments."""
    scene = json.loads(_core.read_json(path))
    if not isinstance(scene, dict):
        raise BadInputError(f"{path}: a scene must be a JSON object")
    return scene
