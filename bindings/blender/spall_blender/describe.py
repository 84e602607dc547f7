"""Writes Blender's scene as a scene file, which is all that the engine knows of it."""

import json
import math
import re
from collections import Counter
from itertools import product
from pathlib import Path
from typing import Any

from mathutils import Matrix, Vector

from .axes import Axes, pose_keys
from .engine import SpallError
from .export import Looks, Source, write_model
from .settings import suits

FOCUSED_PATTERNS = ("radial", "directional", "shatter")
TIMED_ACTIONS = ("break", "remove", "weaken")
_LEAST_STEPS_A_SECOND = 60

Entry = dict[str, Any]


class Description:
    def __init__(self, context: Any, folder: Path, bakes: bool) -> None:
        scene = context.scene
        self.file = folder / "scene.json"
        self.axes, self.looks = Axes(scene), Looks()
        self.first_frame: int = scene.frame_start
        self.frames: int = scene.frame_end - scene.frame_start if bakes else 0
        self.frame_rate: float = scene.render.fps / scene.render.fps_base
        self.sources: dict[str, Source] = {}
        self._sections: dict[str, list[Entry]] = {"models": [], "events": []}
        self._names: dict[str, str] = {}
        """The object behind each place in the file, such as `events[2]`."""
        self._notes: list[str] = []
        self._regions: set[str] = set()

        frame, subframe = scene.frame_current, scene.frame_subframe
        try:
            self._describe_objects(context)
        finally:
            scene.frame_set(frame, subframe=subframe)
        settings = {
            "gravity": self.axes.vector(scene.gravity) if scene.use_gravity else [0, 0, 0],
            "ground": scene.spall.ground,
            "effort": scene.spall.effort,
            # Each frame then falls on a step.
            "dt": 1 / (self.frame_rate * math.ceil(_LEAST_STEPS_A_SECOND / self.frame_rate - 0.01)),
        }
        more = _more_keys(scene)
        if "delivery" in more:
            raise SpallError(f'{scene.name}: More Keys cannot have a "delivery", since the timeline decides that')
        for key, entries in self._sections.items():
            own = more.get(key, [])
            more[key] = entries + own if isinstance(own, list) else own
        # Blender blends a quaternion's four numbers, which is true only from one frame to the next.
        delivery = {"frame_rate": self.frame_rate, "tolerance": 0}
        self.file.write_text(json.dumps({**settings, **more, "delivery": delivery}), encoding="utf-8")

    def source_of(self, parent: str, node: str) -> Source | None:
        """That of a node of the engine's GLB. A collider has none, since its own object goes on showing."""
        key = parent.removesuffix("_pieces")
        if key in self.sources:
            return self.sources[key]
        if key.startswith("collider ") or node.startswith("collider "):
            return None
        return self.sources.get(node, Source(parent))

    def reworded(self, message: str) -> str:
        """Names the artist's objects in place of entries of the file."""
        message = re.sub(r"scene\.json(:\d+:\d+)?: |model \d+\.glb: ", "", message)
        return re.sub(
            r"\b(models|events)\[\d+\](\.(pin|protect|detail)\[\d+\])?\.?", self._name_place, message
        ).replace(": : ", ": ")

    def _name_place(self, place: re.Match[str]) -> str:
        name = self._names.get(place[0].rstrip("."))
        return f"{name}: " if name else place[0]

    def warnings(self, messages: list[str]) -> list[str]:
        """A region has an entry for each breakable object, and has no effect only if none of them has."""
        counts = Counter(map(self.reworded, messages))
        places = Counter(name for name in self._names.values() if name in self._regions)
        needed = {
            text: max((n for name, n in places.items() if text.startswith(f"{name}: ")), default=1) for text in counts
        }
        return self._notes + [text for text, count in counts.items() if count >= needed[text]]

    def _describe_objects(self, context: Any) -> None:
        scene = context.scene
        context.view_layer.update()
        pieces = {piece.object for piece in scene.spall.pieces}
        roles: dict[str, list[Any]] = {"BREAKABLE": [], "COLLIDER": [], "REGION": [], "CHARGE": []}
        for item in sorted(context.view_layer.objects, key=lambda item: item.name):
            role = item.spall.role
            if role == "NONE" or item in pieces:
                continue
            if not suits(role, item):
                raise SpallError(f"{item.name}: an object of type {item.type.lower()} cannot be a {role.lower()}")
            if item.hide_viewport:
                self._notes.append(f"{item.name}: left out, since it is disabled in viewports")
            else:
                roles[role].append(item)
        if not roles["BREAKABLE"]:
            raise SpallError("Nothing is breakable yet: select objects, and press Breakable")
        self._regions = {item.name for item in roles["REGION"]}

        followed = roles["COLLIDER"] + [item for item in roles["BREAKABLE"] if item.spall.hold]
        tracks: dict[Any, list[Any]] = {item: [] for item in followed}
        for frame in range(self.frames + 1 if followed else 0):
            scene.frame_set(self.first_frame + frame)
            graph = context.evaluated_depsgraph_get()
            for item, track in tracks.items():
                track.append(self._matrix(item, graph))

        scene.frame_set(self.first_frame)
        graph = context.evaluated_depsgraph_get()
        for item in roles["BREAKABLE"]:
            regions = [region for region in roles["REGION"] if region.spall.target in (None, item)]
            self._add_breakable(item, graph, regions, tracks.get(item, []))
        for item in roles["COLLIDER"]:
            self._add_collider(item, graph, tracks[item])
        timed = roles["CHARGE"] + [item for item in roles["REGION"] if item.spall.action in TIMED_ACTIONS]
        for item in timed if self.frames else ():
            if not self.first_frame <= item.spall.frame < self.first_frame + self.frames:
                self._notes.append(f"{item.name}: has no effect: frame {item.spall.frame} is not within the bake")
                continue
            scene.frame_set(item.spall.frame)
            self._add_event(item, context.evaluated_depsgraph_get())

    def _matrix(self, item: Any, graph: Any) -> Any:
        return self.axes.to_spall @ item.evaluated_get(graph).matrix_world

    def _time(self, frame: int) -> float:
        return max(frame - self.first_frame, 0) / self.frame_rate

    def _add(self, section: str, item: Any, entry: Entry) -> None:
        self._names[f"{section}[{len(self._sections[section])}]"] = item.name
        self._sections[section].append(entry)

    def _add_model(self, item: Any, graph: Any, track: list[Any], entry: Entry) -> tuple[Source, list[Any], Any]:
        """Also returns the matrix from Blender's world, in Spall's axes, into the model's file."""
        matrix, into_file = self._matrix(item, graph), Matrix()
        if any(later != matrix for later in track):
            if any((later.to_scale() - matrix.to_scale()).length > 1e-3 * matrix.to_scale().length for later in track):
                self._notes.append(f"{item.name}: its changes of scale are not followed")
            keys = [{"time": frame / self.frame_rate, **pose_keys(later)} for frame, later in enumerate(track)]
            entry |= {**pose_keys(matrix), "animation": {"keys": keys}}
            into_file = Matrix.LocRotScale(*matrix.decompose()[:2], None).inverted()
        entry["file"] = f"model {len(self._sections['models'])}.glb"
        self._add("models", item, entry)
        return *write_model(item, graph, into_file @ matrix, self.looks, self.file.with_name(entry["file"])), into_file

    def _add_breakable(self, item: Any, graph: Any, regions: list[Any], track: list[Any]) -> None:
        own, name = item.spall, f"model {len(self.sources)}"
        entry: Entry = {"name": name, "roughness": own.roughness * self.axes.metres}
        entry |= {key: getattr(own, key) for key in ("material", "pieces", "seed", "fill")}
        entry |= {key: True for key in ("fixed", "standing_strength", "hold") if getattr(own, key)}
        source, looks, into_file = self._add_model(item, graph, track, entry)
        source.inside = own.inside.name_full if own.inside else ""
        self.sources[name] = source

        if own.pattern != "automatic":
            entry["pattern"] = own.pattern
        if own.focus and own.pattern in FOCUSED_PATTERNS:
            entry["impact"] = list(into_file @ self._matrix(own.focus, graph).translation)
        if made_of := {
            self.looks.key(look): look.spall.material for look in looks if look.spall.material != "as_object"
        }:
            entry["materials"] = made_of
        if own.hold and self.frames:
            self._add("events", item, {"time": self._time(own.frame), "release": name})
        if any(own.velocity) and not own.hold:
            entry["velocity"] = self.axes.vector(own.velocity)
        for region in regions:
            if (action := region.spall.action) not in TIMED_ACTIONS:
                zones = entry.setdefault(action, [])
                self._names[f"models[{len(self._sections['models']) - 1}].{action}[{len(zones)}]"] = region.name
                count = {"pieces": region.spall.pieces} if action == "detail" else {}
                zones.append(self._shape(region, graph) | count | _more_keys(region))
        entry |= _more_keys(item)

    def _add_collider(self, item: Any, graph: Any, track: list[Any]) -> None:
        entry = {"name": f"collider {len(self._names)}", "collider": True, "material": item.spall.material}
        self._add_model(item, graph, track, entry)
        entry |= _more_keys(item)

    def _add_event(self, item: Any, graph: Any) -> None:
        own, time = item.spall, self._time(item.spall.frame)
        if own.role == "CHARGE":
            charge = {"position": list(self._matrix(item, graph).translation), "tnt": own.tnt}
            self._add("events", item, {"time": time, "explode": charge | _more_keys(item)})
            return
        cue = {"in": self._shape(item, graph)} | ({"factor": own.strength} if own.action == "weaken" else {})
        # Each object is named, since a cue for everything would take the colliders too.
        for name, source in self.sources.items():
            if own.target is None or own.target.name == source.name:
                self._add("events", item, {"time": time, own.action: {"of": name, **cue, **_more_keys(item)}})

    def _shape(self, empty: Any, graph: Any) -> Entry:
        """What the empty shows: a sphere, or else a box. A hull stands for one that is stretched out of true."""
        matrix = self._matrix(empty, graph) @ Matrix.Scale(empty.empty_display_size, 4)
        sides = [column.xyz for column in matrix.col[:3]]
        lengths = [side.length for side in sides]
        if min(lengths) == 0:
            raise SpallError(f"{empty.name}: a region must not be flat")
        is_square = all(abs(sides[i].dot(sides[i - 1])) < 1e-4 * lengths[i] * lengths[i - 1] for i in range(3))
        if empty.empty_display_type != "SPHERE":
            if is_square:
                return {"box": [2 * length for length in lengths], **pose_keys(matrix)}
            return {"hull": [list(matrix @ Vector(corner)) for corner in product((-1, 1), repeat=3)]}
        if is_square and max(lengths) < 1.001 * min(lengths):
            return {"sphere": lengths[0], "position": list(matrix.translation)}
        lattice = (Vector(point) for point in product(range(-2, 3), repeat=3) if 2 in map(abs, point))
        return {"hull": [list(matrix @ point.normalized()) for point in lattice]}


def _more_keys(owner: Any) -> Entry:
    try:
        keys = json.loads(owner.spall.more.strip() or "{}")
    except ValueError as error:
        raise SpallError(f"{owner.name}: More Keys is not JSON: {error}") from None
    if not isinstance(keys, dict):
        raise SpallError(f'{owner.name}: More Keys must be a JSON object, such as {{"seed": 2}}')
    return keys
