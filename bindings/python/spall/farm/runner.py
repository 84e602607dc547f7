"""Where jobs run, and the run itself."""

import uuid
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tqdm import tqdm

from ..errors import BadInputError, UnavailableError
from .job import Job, Outcome, perform
from .ledger import Ledger
from .results import Results, write_results

_RESUME = "What is finished is kept: run it again to go on"


@dataclass(frozen=True, kw_only=True)
class Farm:
    scheduler: str | None = None
    """The address of a Dask scheduler, whose workers see the inputs under the same paths."""
    workers: int | None = None
    """Without a scheduler, the number of local processes: one for each core unless given. 0 works in this process."""
    progress: bool = True
    render: bool = False
    """Draws the contact sheet with Spall's renderer, for which each worker needs a Vulkan driver."""
    allow_outside_files: bool = False

    def __post_init__(self) -> None:
        if self.workers is not None and self.scheduler is not None:
            raise BadInputError("give either a scheduler or a number of local workers")
        if self.workers is not None and not 0 <= self.workers <= 1024:
            raise BadInputError(f"the number of workers must be from 0 to 1024, not {self.workers}")

    def run(self, jobs: Sequence[Job], output: Path) -> Results:
        ledger = Ledger(output, jobs)
        rows = {job.name: row for job in jobs if (row := ledger.finished(job))}
        reused, failed = len(rows), 0
        with (
            tqdm(total=len(jobs), initial=reused, unit="file", disable=not self.progress) as bar,
            closing(self._outcomes([job for job in jobs if job.name not in rows], bar)) as outcomes,
        ):
            for job, outcome in outcomes:
                rows[job.name] = ledger.keep(job, outcome)
                failed += bool(rows[job.name]["error"])
                bar.set_postfix_str(f"{failed} failed" if failed else "", refresh=False)
                bar.update()
        return write_results(jobs, [rows[job.name] for job in jobs], ledger, reused)

    def _outcomes(self, jobs: list[Job], bar: Any) -> Generator[tuple[Job, Outcome], None, None]:
        if self.workers == 0 or not jobs:
            yield from ((job, perform(job)) for job in jobs)
            return
        with self._client(len(jobs)) as client:
            if not client.nthreads():
                bar.set_postfix_str("waiting for a worker")
            suspects = []
            for job, outcome in _share_out(client, jobs):
                if outcome:
                    yield job, outcome
                else:
                    suspects.append(job)
            # Dask blames all that a worker held when it died, so each gets another try by itself.
            for suspect in suspects:
                for job, outcome in _share_out(client, [suspect]):
                    yield job, outcome or job.failure("every worker that took it died, perhaps for lack of memory")

    @contextmanager
    def _client(self, job_count: int) -> Iterator[Any]:
        import distributed
        from dask.system import CPU_COUNT

        if self.scheduler is not None:
            try:
                client = distributed.Client(self.scheduler, set_as_default=False)
            except (OSError, ValueError) as error:
                raise UnavailableError(f"no Dask scheduler answers at {self.scheduler}: {error}") from None
            with client:
                yield client
            return
        # Dask cannot spill the engine's memory, so under a limit a worker would only pause for good.
        cluster = distributed.LocalCluster(
            n_workers=min(self.workers or CPU_COUNT, job_count),
            threads_per_worker=1,
            memory_limit=0,
            # Ctrl-C reaches them too, and it is for this process to end them.
            preload=["import signal\nsignal.signal(signal.SIGINT, signal.SIG_IGN)\n"],
            host="127.0.0.1",
            dashboard_address="127.0.0.1:0",
            scheduler_kwargs={"dashboard": False},
        )
        with cluster, distributed.Client(cluster, set_as_default=False) as client:
            yield client


def _share_out(client: Any, jobs: list[Job]) -> Iterator[tuple[Job, Outcome | None]]:
    """In the order in which they end. There is no outcome for one whose workers kept dying."""
    from distributed import KilledWorker, as_completed

    # Keys of their own keep a scheduler from answering with what it holds from before a file was changed.
    keys = {f"spall-{uuid.uuid4().hex}": job for job in jobs}
    for future in as_completed(client.map(perform, jobs, key=list(keys)), loop=client.loop):
        job = keys[future.key]
        try:
            outcome = future.result()
        except KilledWorker:
            outcome = None
        except Exception as error:
            if future.status != "error":
                raise UnavailableError(f"the scheduler was lost, or it cancelled the run. {_RESUME}") from error
            outcome = job.failure(f"{type(error).__name__}: {error}")
        future.release()
        yield job, outcome
