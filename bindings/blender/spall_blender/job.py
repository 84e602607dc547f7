"""One fracture or bake, from Blender's objects to their pieces. It changes nothing until `finish`."""

import tempfile
from pathlib import Path
from typing import Any

import bpy

from . import glb, result
from .describe import Description
from .engine import Run, SpallError


class Job:
    def __init__(self, context: Any, bakes: bool) -> None:
        self._scene, self._layer = context.scene.name_full, context.view_layer.name
        self._bakes = bakes
        self._folder = tempfile.TemporaryDirectory(prefix="spall-")
        folder = Path(self._folder.name)
        try:
            self._shot = Description(context, folder, bakes)
            self._run = Run(self._shot.file, self._shot.frames, folder / "shot.glb")
        except BaseException:
            self._folder.cleanup()
            raise

    @property
    def progress(self) -> tuple[str, float]:
        return self._run.stage, self._run.share

    def wait(self, seconds: float) -> bool:
        try:
            return self._run.wait(seconds)
        except SpallError as error:
            raise SpallError(self._shot.reworded(str(error))) from None

    def finish(self, context: Any) -> tuple[str, list[str]]:
        """Returns a summary and the warnings."""
        scene = next((scene for scene in bpy.data.scenes if scene.name_full == self._scene), None)
        names = [source.name for source in self._shot.sources.values()]
        if scene is None or any(name not in scene.objects for name in names):
            raise SpallError("The scene or one of its breakable objects was renamed or deleted meanwhile")
        file = glb.Reader(Path(self._folder.name, "shot.glb"))
        manager = context.window_manager
        manager.progress_begin(0, 1)
        try:
            pieces = result.make_pieces(file, self._shot, self._run.loads, manager.progress_update)
        finally:
            manager.progress_end()
        layer = scene.view_layers.get(self._layer) or scene.view_layers[0]
        result.put_in_place(scene, layer, pieces, [scene.objects[name] for name in names])

        if self._bakes:
            summary = f"{self._run.broken} of {self._run.bonds} bonds broke"
        else:
            summary = f"worst load {max((piece['spall_load'] for piece in pieces), default=0):.1%}"
        count = "1 piece" if len(pieces) == 1 else f"{len(pieces)} pieces"
        warnings = self._shot.warnings(self._run.warnings)
        scene.spall.summary, scene.spall.warnings = f"{count}, {summary}", "\n".join(warnings)
        return scene.spall.summary, warnings

    def close(self) -> None:
        self._run.stop()
        self._folder.cleanup()
