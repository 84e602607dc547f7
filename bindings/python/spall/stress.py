"""True loads without a world."""

from threading import Lock
from typing import Any, TypedDict, Unpack

from numpy.typing import ArrayLike

from . import _core
from ._arguments import Integers, integers, rows, to_json
from .asset import Asset
from .errors import BadInputError
from .tables import Islands, Loads


class Motions(TypedDict):
    """Where your own engine has taken some free islands. Poses are those of the asset's frame."""

    islands: ArrayLike
    positions: ArrayLike
    rotations: ArrayLike
    velocities: ArrayLike
    angular_velocities: ArrayLike


class StressOptions(TypedDict, total=False):
    position: ArrayLike
    rotation: ArrayLike
    gravity: ArrayLike
    standing_strength: bool | dict[str, Any]
    budget: int
    effort: float


_STILL = Motions(islands=(), positions=(), rotations=(), velocities=(), angular_velocities=())


class StressSolver:
    """The static loads in an asset, and what breaks under them. Pieces and bonds go by their indices in the asset."""

    def __init__(self, asset: Asset, /, **keys: Unpack[StressOptions]) -> None:
        if not isinstance(asset, Asset):
            raise BadInputError(f"loads are found in an Asset, not in a {type(asset).__name__}")
        self._native = _core.StressSolver.create(asset._native, to_json(keys))
        self._asset = asset
        self._lock = Lock()

    def step(
        self,
        pieces: ArrayLike = (),
        forces: ArrayLike = (),
        points: ArrayLike | None = None,
        *,
        motions: Motions = _STILL,
    ) -> Integers:
        """Solves for gravity and for `forces` on `pieces` at `points` of the world. Returns the bonds that broke."""
        islands, pushed = integers(motions["islands"], "islands"), integers(pieces, "pieces")
        if len(pushed) and points is None:
            raise BadInputError("forces need the points at which they act")
        moved = (
            rows(motions["positions"], "positions", len(islands)),
            rows(motions["rotations"], "rotations", len(islands), 4),
            rows(motions["velocities"], "velocities", len(islands)),
            rows(motions["angular_velocities"], "angular_velocities", len(islands)),
        )
        pushes = rows(forces, "forces", len(pushed)), rows(() if points is None else points, "points", len(pushed))
        with self._lock:
            broken: Integers = self._native.step(islands, *moved, pushed, *pushes)["bonds"]
        return broken

    @property
    def is_settled(self) -> bool:
        """False while some loads wait for another step."""
        with self._lock:
            return self._native.is_settled()

    def loads(self) -> Loads:
        with self._lock:
            return Loads(**self._native.loads())

    def islands(self) -> Islands:
        with self._lock:
            return Islands(**self._native.islands(len(self._asset.pieces)))

    def break_bonds(self, bonds: ArrayLike) -> None:
        """The islands follow this and `remove_pieces` in the next step."""
        with self._lock:
            self._native.break_bonds(integers(bonds, "bonds"))

    def remove_pieces(self, pieces: ArrayLike) -> None:
        with self._lock:
            self._native.remove_pieces(integers(pieces, "pieces"))
