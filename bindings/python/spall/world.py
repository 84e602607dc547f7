"""The simulation."""

import copy
import json
import operator
import os
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, Literal, Unpack

import numpy as np
from numpy.typing import ArrayLike

from . import _core, options
from ._arguments import FilePath, Flags, Integers, integers, keys_of, reading, rows, to_json
from .asset import Asset
from .errors import BadInputError, engine_warnings, warn
from .mesh import Mesh
from .picture import Framing, Picture, take_picture
from .scene import read_scene
from .tables import Bodies, Breaks, Crushes, Events, Fractures, Hits, Links, Passages, RayHits
from .take import Take

MOST_STEPS = 10**9
_KINDS = np.array(_core.material_kinds())


class World:
    """Plays a scene: a file, the name of a built-in one, a dict, or the keys given here, which replace the others.

    In a dict a model's "file" may be a Mesh or an Asset, and other files are relative to `folder`. `threads=0` takes
    one for each core, with the same results. `progress` hears how far the cutting of each model is, and `on_read` of
    each file that is opened.

    Bodies, bonds and joints go by integer ids. Methods take one id or many, and one vector or a row for each.
    """

    def __init__(
        self,
        scene: Mapping[str, Any] | FilePath | None = None,
        /,
        *,
        folder: FilePath | None = None,
        threads: int = 0,
        backend: Literal["cpu", "gpu"] = "cpu",
        allow_outside_files: bool = False,
        progress: Callable[[float], object] | None = None,
        on_read: Callable[[Path], object] | None = None,
        **keys: Unpack[options.Scene],
    ) -> None:
        if backend not in ("cpu", "gpu"):
            raise BadInputError(f'the backend must be "cpu" or "gpu", not {backend!r}')
        how = reading(threads, allow_outside_files, progress, on_read)
        self._threads = threads
        given: dict[str, _core.Geometry] = {}
        with engine_warnings():
            if isinstance(scene, str | os.PathLike):
                if folder is not None:
                    raise BadInputError("folder: a scene file's own files are relative to itself")
                folder = Path(scene).parent
            if isinstance(scene, str | os.PathLike) and not keys:
                self._native = _core.Stage.open("", given, scene, how, backend == "gpu")
                described = read_scene(scene) if Path(scene).is_file() else {}
            else:
                described = {**(read_scene(scene) if isinstance(scene, str | os.PathLike) else scene or {}), **keys}
                self._native = _core.Stage.open(to_json(described, given), given, folder or "", how, backend == "gpu")
        self._folder = Path(folder or "").absolute()
        self._materials = copy.deepcopy(described.get("materials"))
        self._delivery = copy.deepcopy(described.get("delivery") or {})

    # Adding

    def add(self, model: Asset | Mesh | FilePath, /, **keys: Unpack[options.Model]) -> Integers:
        """Places an asset, or cuts and places a model, as a scene's "models" do. Returns the ids of its pieces."""
        return self._add("models", {**keys, "file": model}, 1 if isinstance(model, Asset) else self._threads)

    def add_body(self, **keys: Unpack[options.Body]) -> int:
        return int(self._add("bodies", keys, 1)[0])

    def add_bond(self, a: int, b: int, /, **keys: Unpack[options.Bond]) -> int:
        """Joins two bodies across the face that they share."""
        return self._native.add_bond(operator.index(a), operator.index(b), self._request(keys))

    def auto_bond(self, bodies: ArrayLike) -> Integers:
        """Bonds every two of them that share a face."""
        return _ids(self._native.auto_bond(integers(bodies, "bodies")))

    def add_joint(self, a: int, b: int = 0, /, **keys: Unpack[options.Joint]) -> int:
        """Without `b`, the other side is the world."""
        with engine_warnings():
            return self._native.add_joint(operator.index(a), operator.index(b), self._request(keys))

    def _add(self, section: str, keys: Mapping[str, object], threads: int) -> Integers:
        if "name" in keys:
            raise BadInputError(
                "name: only what is in the scene from the start has a name; keep the id that is returned"
            )
        given: dict[str, _core.Geometry] = {}
        text = to_json({"materials": self._materials, section: [keys]}, given)
        with engine_warnings():
            return _ids(self._native.add(text, given, reading(threads)))

    def _request(self, item: Mapping[str, object] | list[object]) -> str:
        return to_json({"materials": self._materials, "item": keys_of(item) if isinstance(item, Mapping) else item})

    # Acting

    def act(self, **actions: Unpack[options.Actions]) -> None:
        """Carries out now what an event of the scene could, as in `act(remove="barn/post")`."""
        if not actions or actions.keys() & {"step", "time"}:
            raise BadInputError("act takes one or more actions, and no step or time: they happen now")
        with engine_warnings():
            self._native.act(self._request([{"step": 1, **keys_of(actions)}]), self._folder)

    def fire(self, **keys: Unpack[options.Fire]) -> int:
        """Returns the id of the ball."""
        return self._native.fire(self._request(keys))

    def shoot(self, **keys: Unpack[options.Shoot]) -> Passages:
        """Sends a round through all that lies on its line, at once."""
        with engine_warnings():
            return Passages(**self._native.shoot(self._request(keys)))

    def explode(self, **keys: Unpack[options.Explode]) -> None:
        self.act(explode=keys)

    def remove(self, ids: ArrayLike) -> None:
        """Takes bodies, or bonds, or joints."""
        self._native.remove(integers(ids, "ids"))

    def break_bonds(self, bonds: ArrayLike) -> None:
        self._native.break_bonds(integers(bonds, "bonds"))

    def set_motor(self, joint: int, /, **keys: Unpack[options.Motor]) -> None:
        self._native.set_motor(operator.index(joint), self._request(keys))

    def set_poses(self, bodies: ArrayLike, positions: ArrayLike, rotations: ArrayLike | None = None) -> None:
        """Without `rotations`, they keep their own."""
        ids = integers(bodies, "bodies")
        turns = self.bodies(ids).rotations if rotations is None else rows(rotations, "rotations", len(ids), 4)
        self._native.set_poses(ids, rows(positions, "positions", len(ids)), turns)

    def set_velocities(
        self, bodies: ArrayLike, velocities: ArrayLike, angular_velocities: ArrayLike = (0, 0, 0)
    ) -> None:
        ids = integers(bodies, "bodies")
        spins = rows(angular_velocities, "angular_velocities", len(ids))
        self._native.set_velocities(ids, rows(velocities, "velocities", len(ids)), spins)

    def apply_impulses(self, bodies: ArrayLike, impulses: ArrayLike, points: ArrayLike | None = None) -> None:
        """At `points`, or else at each centre of mass."""
        self._push(bodies, impulses, points, "impulses")

    def apply_forces(self, bodies: ArrayLike, forces: ArrayLike, points: ArrayLike | None = None) -> None:
        """They act during the next step only."""
        self._push(bodies, forces, points, "forces")

    def _push(self, bodies: ArrayLike, pushes: ArrayLike, points: ArrayLike | None, name: str) -> None:
        ids = integers(bodies, "bodies")
        places = rows((), "points") if points is None else rows(points, "points", len(ids))
        self._native.push(ids, rows(pushes, name, len(ids)), places, name == "impulses")

    # Stepping

    def step(self, count: int = 1, *, progress: Callable[[float], object] | None = None) -> Events:
        """Takes `count` steps of `dt`. `progress` hears the share done, about ten times a second."""
        if not 1 <= operator.index(count) <= MOST_STEPS:
            raise BadInputError(f"the number of steps must be from 1 to {MOST_STEPS:,}, not {count}")
        parts, done = [], 0
        with engine_warnings():
            while done < count:
                taken, tables = self._native.advance(count - done)
                parts.append(tables)
                done += taken
                if progress:
                    progress(done / count)
        events = _events(parts)
        if len(events.failed):
            warn(f"the run is not to be trusted: a body's motion went wrong {len(events.failed)} times")
        return events

    @property
    def dt(self) -> float:
        return self._native.dt()

    @property
    def steps(self) -> int:
        """How many have been taken."""
        return self._native.steps()

    def record(self) -> Take:
        """Starts a take, which grows with each step for as long as it is kept."""
        return Take(_core.Recording.start(self._native), self._delivery)

    def snapshot(self) -> _core.Snapshot:
        return self._native.snapshot()

    def restore(self, snapshot: _core.Snapshot) -> None:
        self._native.restore(snapshot)

    def save(self) -> bytes:
        """The whole state, as `spall run --save` writes it."""
        return self._native.save()

    def resume(self, save: bytes) -> bool:
        """Goes on from a save of the same scene. Returns whether it does so bit for bit."""
        with engine_warnings():
            return self._native.resume(np.frombuffer(save, np.uint8))

    # Asking

    @property
    def ground(self) -> int:
        """The ground's id, or 0 in a world without one."""
        return self._native.ground()

    def find(self, name: str) -> Integers:
        """The bodies that are left of a scene's body, model, structure or building, or of `NAME/PIECE`."""
        return _ids(self._native.find(to_json(name)))

    def contains(self, ids: ArrayLike) -> Flags:
        """For each id, whether it is still there. Pieces that are crushed through are not."""
        found: Flags = self._native.contains(integers(ids, "ids"))["found"]
        return found

    def bodies(self, ids: ArrayLike | None = None) -> Bodies:
        """The states of these, or of all but the ground."""
        return Bodies(**self._native.bodies(self._chosen(ids)))

    def bonds(self, bodies: ArrayLike | None = None) -> Links:
        """The loads in the bonds of these bodies, or of all."""
        return Links(**self._native.bonds(self._chosen(bodies)))

    def joints(self) -> Links:
        return Links(**self._native.joints())

    def raycast(
        self, origins: ArrayLike, directions: ArrayLike, *, max_distance: float = np.inf, mask: int = 0xFFFFFFFF
    ) -> RayHits:
        counts = [len(rows(origins, "origins")), len(rows(directions, "directions"))]
        count = max(counts) if all(counts) else 0
        starts, ways = rows(origins, "origins", count), rows(directions, "directions", count)
        if not max_distance >= 0:
            raise BadInputError(f"max_distance must be 0 or more, not {max_distance}")
        return RayHits(**self._native.raycast(starts, ways, max_distance, mask))

    def overlap(self, **keys: Unpack[options.Body]) -> Integers:
        """The bodies that touch a shape, which is given as a body's is, with `position`, `rotation` and `mask`."""
        return _ids(self._native.overlap(to_json(keys)))

    def mesh(self, bodies: ArrayLike | None = None) -> Mesh:
        """These bodies where they are now, as one mesh; or all of them, and then the vehicles' parts."""
        return Mesh._of(self._native.merge(self._chosen(bodies), bodies is None))

    def picture(self, *, loads: bool = False, **framing: Unpack[Framing]) -> Picture:
        """Frames what there was before the first step. `loads` colours pieces from blue to red, at which bonds fail."""
        return take_picture(self._native.draw, loads, **framing)

    def report(self) -> dict[str, Any]:
        """What `spall run --report` writes."""
        report: dict[str, Any] = json.loads(self._native.report())
        return report

    def _chosen(self, bodies: ArrayLike | None) -> Integers:
        return _ids(self._native.all_bodies()) if bodies is None else integers(bodies, "bodies")


def _ids(table: dict[str, Any]) -> Integers:
    ids: Integers = table["ids"]
    return ids


def _events(parts: list[dict[str, dict[str, Any]]]) -> Events:
    tables = parts[0]
    for name, table in tables.items():
        if len(parts) > 1:
            table.update({column: np.concatenate([part[name][column] for part in parts]) for column in table})
        if "materials" in table:
            table["materials"] = _KINDS[table["materials"]]
    return Events(
        Breaks(**tables["breaks"]),
        Hits(**tables["hits"]),
        Fractures(**tables["fractures"]),
        Crushes(**tables["crushes"]),
        **tables["ids"],
    )
