"""One output's worth of work, and what a worker sends back."""

import io
import os
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeAlias

from PIL import Image

from .._core import version
from ..errors import Error, collected_warnings

Stamp: TypeAlias = list[int] | None
Row: TypeAlias = dict[str, Any]
Reader: TypeAlias = Callable[[Path], None]

TILE = (320, 240)


def stamp_of(path: Path | str) -> Stamp:
    """Changes when the file does, and costs no reading."""
    try:
        status = os.stat(path)
    except OSError:
        return None
    return [status.st_size, status.st_mtime_ns]


def unique_names(stems: Iterable[str], suffix: str) -> list[str]:
    """Numbers those that a file system which ignores case would take for one."""
    names: dict[str, str] = {}
    for stem in stems:
        name, copy = stem + suffix, 1
        while name.casefold() in names:
            copy += 1
            name = f"{stem}-{copy}{suffix}"
        names[name.casefold()] = name
    return list(names.values())


@dataclass
class Outcome:
    row: Row
    contents: bytes = b""
    """Workers write nothing, so one that is ended leaves no half of a file, and cannot race a later run."""
    tile: bytes = b""
    inputs: dict[str, Stamp] = field(default_factory=dict)


@dataclass(frozen=True, kw_only=True)
class Job(ABC):
    """Its `repr` says all that its output depends on, but for the contents of the files that it reads."""

    name: str
    """Of its output, within the run's folder."""
    source: Path
    render: bool
    allow_outside_files: bool
    release: str = field(default_factory=version)

    @abstractmethod
    def heading(self) -> Row:
        """The columns that tell it from the others."""

    @abstractmethod
    def work(self, on_read: Reader) -> tuple[bytes, Row, Image.Image]:
        """The output, its figures and its picture."""

    @abstractmethod
    def caption(self, row: Row) -> str:
        """The figures that go under its picture."""

    def failure(self, message: str) -> Outcome:
        return Outcome({"output": self.name, **self.heading(), "error": message})


def perform(job: Job) -> Outcome:
    if job.release != version():
        return job.failure(f"the worker has Spall {version()}, and the run was started with {job.release}")
    inputs: dict[str, Stamp] = {}
    start = time.perf_counter()
    try:
        with collected_warnings() as warnings:
            contents, figures, picture = job.work(lambda path: inputs.update({str(path): stamp_of(path)}))
    except (Error, MemoryError) as error:
        return Outcome(job.failure(str(error) or "out of memory").row, inputs=inputs)
    tile = io.BytesIO()
    picture.convert("RGB").save(tile, "PNG")
    notes = {"seconds": round(time.perf_counter() - start, 3), "warnings": "; ".join(dict.fromkeys(warnings))}
    return Outcome(
        {"output": job.name, **job.heading(), **figures, **notes, "error": ""}, contents, tile.getvalue(), inputs
    )
