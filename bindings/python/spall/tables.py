"""Results as columns, with a row for each thing. Vectors are rows of x, y, z, and rotations of x, y, z, w."""

from dataclasses import dataclass, fields

import numpy as np
from numpy.typing import NDArray

from ._arguments import Flags, Floats, Integers


@dataclass(frozen=True, eq=False)
class Table:
    def __len__(self) -> int:
        return len(getattr(self, fields(self)[0].name))


@dataclass(frozen=True, eq=False)
class Pieces(Table):
    positions: Floats
    rotations: Floats
    masses: Floats
    densities: Floats
    fixed: Flags
    names: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class Patches(Table):
    """The bonds of an asset."""

    pieces: Integers
    """Two indices to a row."""
    areas: Floats
    centroids: Floats
    normals: Floats


@dataclass(frozen=True, eq=False)
class Bodies(Table):
    ids: Integers
    positions: Floats
    rotations: Floats
    velocities: Floats
    angular_velocities: Floats
    masses: Floats
    asleep: Flags
    utilisations: Floats
    """The highest among each one's intact bonds."""


@dataclass(frozen=True, eq=False)
class Loads(Table):
    """What each bond or joint exerts on its first body, in world axes."""

    forces: Floats
    torques: Floats
    """About `points`."""
    points: Floats
    utilisations: Floats
    """Load over capacity: it breaks or yields at 1."""
    bends: Floats
    broken: Flags


@dataclass(frozen=True, eq=False)
class Links(Loads):
    """The bonds or the joints of a world."""

    ids: Integers
    bodies: Integers
    """Two ids to a row. The second is 0 for a joint to the world."""


@dataclass(frozen=True, eq=False)
class Islands(Table):
    ids: Integers
    anchored: Flags
    masses: Floats
    centres: Floats
    """Of mass, in the asset's frame."""
    of_piece: Integers
    """For each piece, the id of its island, or 0 if it was removed."""


@dataclass(frozen=True, eq=False)
class RayHits(Table):
    bodies: Integers
    """0 for a ray that hit nothing, whose distance is infinite."""
    points: Floats
    normals: Floats
    distances: Floats


@dataclass(frozen=True, eq=False)
class Passages(Table):
    """The way of a round through each body, in the order of its flight."""

    bodies: Integers
    entries: Floats
    exits: Floats
    entry_speeds: Floats
    exit_speeds: Floats


@dataclass(frozen=True, eq=False)
class Happenings(Table):
    steps: Integers
    points: Floats
    materials: NDArray[np.str_]
    """Kinds, such as "brick"."""
    bodies: Integers
    """Two ids to a row for breaks and hits, and otherwise one."""


@dataclass(frozen=True, eq=False)
class Breaks(Happenings):
    bonds: Integers
    sizes: Floats
    forces: Floats


@dataclass(frozen=True, eq=False)
class Hits(Happenings):
    normals: Floats
    speeds: Floats
    impulses: Floats


@dataclass(frozen=True, eq=False)
class Fractures(Happenings):
    """Destructible bodies that were replaced by their pieces."""

    energies: Floats


@dataclass(frozen=True, eq=False)
class Crushes(Happenings):
    """Pieces that were crushed through, and removed."""

    masses: Floats


@dataclass(frozen=True, eq=False)
class Events:
    """What happened in one call of `World.step`, and through your own calls since the one before."""

    breaks: Breaks
    hits: Hits
    fractures: Fractures
    crushes: Crushes
    added: Integers
    removed: Integers
    broken_joints: Integers
    failed: Integers
    """Bodies whose motion went wrong, and which were put back at rest."""
