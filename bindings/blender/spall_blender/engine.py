"""Runs the engine, which is a program beside this file; see bake.cpp."""

import json
import os
import subprocess
import threading
from pathlib import Path
from typing import Any

_FOLDER = Path(__file__).parent / "engine"


class SpallError(Exception):
    """Something that the artist should be told, with no traceback."""


def choices() -> dict[str, list[str]]:
    """The names of the materials, the patterns and the fills."""
    names: dict[str, list[str]] = json.loads((_FOLDER / "choices.json").read_text(encoding="utf-8"))
    return names


class Run:
    def __init__(self, scene: Path, frames: int, output: Path) -> None:
        self.stage, self.share = "Starting", 0.0
        self.warnings: list[str] = []
        self.loads: dict[int, list[tuple[int, float]]] = {}
        """For each piece, the frames at which its load changed, and to what."""
        self.bonds = self.broken = 0
        self._error = ""
        program = _FOLDER / "spall-bake"
        try:
            # Blender unpacks a zip without its files' modes.
            if not os.access(program, os.X_OK):
                program.chmod(0o755)
            self._process = subprocess.Popen(
                [program, scene.name, str(frames), output],
                cwd=scene.parent,
                # Blender's own libraries must not take the place of the engine's.
                env={name: value for name, value in os.environ.items() if name != "LD_LIBRARY_PATH"},
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
            )
        except OSError as error:
            raise SpallError(f"The engine does not start. Is this zip for another system? {error}") from None
        self._listener = threading.Thread(target=self._listen, daemon=True)
        self._listener.start()

    def wait(self, seconds: float) -> bool:
        """Whether it has ended. Raises if it failed."""
        self._listener.join(seconds)
        if self._listener.is_alive():
            return False
        if self._process.returncode != 0:
            raise SpallError(self._error or f"The engine ended with status {self._process.returncode}")
        return True

    def stop(self) -> None:
        self._process.kill()
        self._listener.join()

    def _listen(self) -> None:
        with self._process as process:
            for line in process.stdout or ():
                text = line.decode(errors="replace").strip()
                self._hear(json.loads(text) if text.startswith("{") and text.endswith("}") else {"error": text})

    def _hear(self, message: dict[str, Any]) -> None:
        self.stage, self.share = message.get("stage", self.stage), message.get("share", self.share)
        self.bonds, self.broken = message.get("bonds", self.bonds), message.get("broken", self.broken)
        self._error = message.get("error", self._error)
        if "warning" in message and message["warning"] not in self.warnings:
            self.warnings.append(message["warning"])
        for piece, load in zip(message.get("pieces", ()), message.get("loads", ()), strict=True):
            self.loads.setdefault(piece, []).append((message["frame"], load or 0.0))
