"""Spall, a destruction engine. Options are the keys of its scene files, in SI units with y up."""

from ._core import Snapshot, version
from .asset import Asset, fracture, load_asset, structure
from .errors import BadInputError, Error, SpallWarning, UnavailableError
from .mesh import Mesh, load_model
from .picture import Picture
from .scene import read_scene
from .stress import StressSolver
from .take import Take
from .world import World

__version__ = version()
__all__ = [
    "Asset",
    "BadInputError",
    "Error",
    "Mesh",
    "Picture",
    "Snapshot",
    "SpallWarning",
    "StressSolver",
    "Take",
    "UnavailableError",
    "World",
    "fracture",
    "load_asset",
    "load_model",
    "read_scene",
    "structure",
]
