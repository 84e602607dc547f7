"""The output's folder, and the record of what is finished in it, from which a run that was stopped goes on."""

import hashlib
import json
from collections.abc import Iterable
from pathlib import Path

from .. import _core
from ..errors import BadInputError, Error
from .job import Job, Outcome, Row, stamp_of


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="backslashreplace")).hexdigest()[:32]


class Ledger:
    def __init__(self, folder: Path, jobs: Iterable[Job]) -> None:
        self.folder = folder
        self._inputs: set[Path] = set()
        jobs = list(jobs)
        self._protect(job.source for job in jobs)
        for job in jobs:
            self._check(job.name)
        self._make_folder(folder / ".spall-farm")

    def finished(self, job: Job) -> Row | None:
        """The job's row, if its output is there and nothing that it came from has changed."""
        try:
            record = json.loads(self._record(job).read_bytes())
            self._protect(record["inputs"])
            stamps = {**record["inputs"], self.folder / job.name: record["output"], self.tile(job): record["tile"]}
            is_current = record["job"] == _digest(repr(job)) and all(
                stamp_of(path) == old for path, old in stamps.items()
            )
            return dict(record["row"]) if is_current else None
        except (OSError, ValueError, KeyError, TypeError):
            return None

    def keep(self, job: Job, outcome: Outcome) -> Row:
        self._protect(outcome.inputs)
        if outcome.row["error"]:
            return outcome.row
        try:
            self.write(job.name, outcome.contents)
        except BadInputError as error:
            return job.failure(str(error)).row
        _core.save_file(self.tile(job), outcome.tile)
        stamps = {
            "inputs": outcome.inputs,
            "output": stamp_of(self.folder / job.name),
            "tile": stamp_of(self.tile(job)),
        }
        # The record comes last, so a run that is stopped before it does the job again.
        _core.save_file(
            self._record(job), json.dumps({"job": _digest(repr(job)), "row": outcome.row, **stamps}).encode()
        )
        return outcome.row

    def write(self, name: str, contents: bytes) -> Path:
        path = self._check(name)
        self._make_folder(path.parent)
        _core.save_file(path, contents)
        return path

    def tile(self, job: Job) -> Path:
        return self._record(job).with_suffix(".png")

    def _record(self, job: Job) -> Path:
        return self.folder / ".spall-farm" / f"{_digest(job.name)}.json"

    def _protect(self, inputs: Iterable[Path | str]) -> None:
        self._inputs.update(Path(path).resolve() for path in inputs)

    def _check(self, name: str) -> Path:
        if (self.folder / name).resolve() in self._inputs:
            raise BadInputError(f"{self.folder / name}: the run reads this file, so it will not replace it")
        return self.folder / name

    @staticmethod
    def _make_folder(folder: Path) -> None:
        try:
            folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise Error(f"{folder}: cannot be made: {error.strerror}") from None
