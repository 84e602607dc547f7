"""Running a shot with every combination of some values."""

import copy
import itertools
import json
import math
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from PIL import Image

from .._arguments import FilePath, to_json
from ..errors import BadInputError, Error
from ..scene import read_scene
from ..world import MOST_STEPS, World
from .job import TILE, Job, Reader, Row, unique_names
from .results import Results
from .runner import Farm
from .sketch import sketch

_USUAL_STEPS = 600
_MOST_WEDGES = 100_000
_FIGURES = ("piece_count", "bond_count", "bonds_broken", "crushed_count", "awake_count", "peak_speed", "state_hash")


@dataclass(frozen=True, kw_only=True)
class Wedge(Job):
    scene: str
    folder: Path
    values: str
    steps: int | None
    form: Literal["glb", "skinned", "usdz"]

    def heading(self) -> Row:
        values: Row = json.loads(self.values)
        return values

    def caption(self, row: Row) -> str:
        return f"{row['bonds_broken']} of {row['bond_count']} bonds broken"

    def work(self, on_read: Reader) -> tuple[bytes, Row, Image.Image]:
        scene = json.loads(self.scene)
        for path, value in self.heading().items():
            _assign(scene, path, value)
        world = World(
            scene, folder=self.folder, threads=1, allow_outside_files=self.allow_outside_files, on_read=on_read
        )
        framed = None if self.render else world.mesh().positions
        take = world.record()
        seconds = scene.get("duration") or _USUAL_STEPS * world.dt
        for _ in range(self.steps or math.ceil(seconds / world.dt - 1e-6)):
            if len(world.step().failed):
                raise Error(f"the run is not to be trusted: a body's motion went wrong in step {world.steps}")
        report = world.report()
        figures = {key: report[key] for key in _FIGURES} | {"converged": report["solver"]["converged"]}
        if framed is None:
            return take.encode(self.form), figures, Image.fromarray(world.picture(size=TILE).pixels)
        return take.encode(self.form), figures, sketch(world.mesh(), framed, 1.6)


def run_wedge(
    scene: FilePath | Mapping[str, Any],
    output: FilePath,
    /,
    vary: Mapping[str, Iterable[Any]],
    *,
    steps: int | None = None,
    form: Literal["glb", "skinned", "usdz"] = "glb",
    farm: Farm | None = None,
) -> Results:
    """Bakes `scene` into `output` once for each combination of the values in `vary`.

    Its keys are paths in the scene, such as "events.0.explode.tnt". An item of a list goes by its number or its name.
    Without `steps`, each lasts for the scene's "duration", or else for 600.
    """
    farm = farm or Farm()
    if form not in ("glb", "skinned", "usdz"):
        raise BadInputError(f'the form must be "glb", "skinned" or "usdz", not {form!r}')
    if steps is not None and not 1 <= steps <= MOST_STEPS:
        raise BadInputError(f"the number of steps must be from 1 to {MOST_STEPS:,}, not {steps}")
    text = to_json(scene if isinstance(scene, Mapping) else read_scene(scene))
    source = Path.cwd() if isinstance(scene, Mapping) else Path(scene).absolute()
    choices = {path: _listed(path, values) for path, values in vary.items()}
    if not choices or math.prod(map(len, choices.values())) > _MOST_WEDGES:
        raise BadInputError(f"a wedge needs something to vary, in at most {_MOST_WEDGES:,} combinations")
    trial = json.loads(text)
    for path, values in choices.items():
        _assign(trial, path, copy.deepcopy(values[0]))

    combinations = [dict(zip(choices, values, strict=True)) for values in itertools.product(*choices.values())]
    names = unique_names(map(_stem, combinations), ".usdz" if form == "usdz" else ".glb")
    jobs = [
        Wedge(
            name=name,
            source=source,
            scene=text,
            folder=source if isinstance(scene, Mapping) else source.parent,
            values=json.dumps(values),
            steps=steps,
            form=form,
            render=farm.render,
            allow_outside_files=farm.allow_outside_files,
        )
        for name, values in zip(names, combinations, strict=True)
    ]
    return farm.run(jobs, Path(output))


def _listed(path: str, values: object) -> list[Any]:
    if not isinstance(values, Iterable) or isinstance(values, str | Mapping):
        raise BadInputError(f"{path}: give a list of values, not {values!r}")
    listed: list[Any] = json.loads(to_json({path: list(itertools.islice(values, _MOST_WEDGES + 1))}))[path]
    if not listed:
        raise BadInputError(f"{path}: there are no values")
    return listed


def _stem(values: Mapping[str, Any]) -> str:
    """From the values, so that a wedge with more of them keeps what it has baked."""
    words = []
    for path, value in values.items():
        key = next((key for key in reversed(path.split(".")) if not key.isdecimal()), path)
        words.append(f"{key}=" + re.sub(r"[^\w.+-]+", ",", json.dumps(value), flags=re.ASCII).strip(","))
    return re.sub(r"[^\w.,+=-]", "-", "_".join(words), flags=re.ASCII)[:120]


def _assign(scene: dict[str, Any], path: str, value: object) -> None:
    *above, last = path.split(".")
    holder: Any = scene

    def place(key: str) -> str | int:
        if isinstance(holder, dict):
            return key
        if not isinstance(holder, list):
            raise BadInputError(f'{path}: there is nothing called "{key}" in {json.dumps(holder)}')
        names = [item.get("name") if isinstance(item, dict) else None for item in holder]
        if key.isdecimal() and int(key) < len(holder):
            return int(key)
        if key not in names:
            raise BadInputError(f'{path}: no item of that list of {len(holder)} has the name or the number "{key}"')
        return names.index(key)

    for depth, key in enumerate(above):
        if isinstance(holder, dict) and key not in holder:
            # A setting such as "debris.lifetime" may be the first of its object.
            if depth < len(above) - 1 or last.isdecimal():
                raise BadInputError(f'{path}: the scene has no "{key}" there')
            holder[key] = {}
        holder = holder[place(key)]
    holder[place(last)] = value
