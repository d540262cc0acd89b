"""Folds on a Dask cluster."""

import threading
import time
from collections.abc import Generator, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager
from itertools import chain
from typing import Any

from distributed import Client, KilledWorker, SchedulerPlugin, WorkerPlugin, as_completed, get_worker

from loo_advisor.core.errors import AdvisorError
from loo_advisor.evaluate.fitting.execution.work import FoldResult, Work, unpickled
from loo_advisor.evaluate.models.user_code import describe_failure

CONNECT_SECONDS = 10
"""A scheduler that is up answers at once; this leaves time for one that is still starting."""
WORKERLESS_SECONDS = 60
"""Time for workers to start, or for Dask to restart the only one."""
POLL_SECONDS = 0.1
BATCH_SECONDS = 0.25
"""Dask spends a few milliseconds on each task, so cheap folds travel in batches that take about this long."""
FEWEST_BATCHES = 50
"""Enough to keep workers evenly busy, and to lose little, if folds take longer than expected."""

_LOADING = threading.Lock()


@contextmanager
def connected(address: str) -> Iterator[Any]:
    try:
        client: Any = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)  # type: ignore[no-untyped-call]
    except Exception as error:
        raise AdvisorError(
            f"Cannot reach a Dask scheduler at {address}: {describe_failure(error)}. "
            "Start one with `dask scheduler`, and give the address that it prints."
        ) from error
    try:
        yield client
    finally:
        client.close()


class SharedWork(WorkerPlugin):
    """The pickled work, data included. Dask sends a plugin once to each worker, those that join later too."""

    def __init__(self, payload: bytes) -> None:
        self.payload = payload
        self._work: Work | None = None

    def load(self) -> Work:
        with _LOADING:
            self._work = self._work or unpickled(self.payload)
        return self._work


class Cleanup(SchedulerPlugin):
    """Takes a client's work off the cluster when it leaves, even if it was killed."""

    def __init__(self, client_id: str) -> None:
        self.name = client_id

    def remove_client(self, scheduler: Any, client: str) -> None:
        if client == self.name:
            scheduler.remove_plugin(self.name)
            scheduler.loop.add_callback(scheduler.unregister_worker_plugin, None, self.name)


def _run_batch(folds: Sequence[int], client_id: str) -> list[FoldResult]:
    shared: Any = get_worker().plugins[client_id]
    return [shared.load().run_among_others(fold) for fold in folds]


def run_on_cluster(
    work: Work, folds: Sequence[int], client: Any, fold_seconds: float
) -> Generator[FoldResult, None, None]:
    size = max(int(min(BATCH_SECONDS / max(fold_seconds, 1e-6), len(folds) / FEWEST_BATCHES)), 1)
    try:
        yield from _results(work, [folds[first : first + size] for first in range(0, len(folds), size)], client)
    except AdvisorError:
        raise
    except KilledWorker as error:
        raise AdvisorError(
            f"One Dask worker after another died on the same fold ({work.label}): the model crashed or memory ran out."
        ) from error
    except (OSError, CancelledError) as error:
        raise AdvisorError(
            f"The Dask scheduler was lost ({work.label}). With --resume DIR, a run keeps its finished folds."
        ) from error
    except Exception as error:
        raise AdvisorError(
            f"The Dask cluster could not run the folds: {describe_failure(error)}. "
            "The scheduler and every worker need the same Python, loo-advisor and scikit-learn as this machine."
        ) from error


def _results(work: Work, batches: Sequence[Sequence[int]], client: Any) -> Iterator[FoldResult]:
    shared = SharedWork(work.pickled())
    client.register_plugin(Cleanup(client.id))
    client.register_plugin(shared, name=client.id)  # replaces the work of this client's last score
    futures = client.map(_run_batch, batches, client_id=client.id, pure=False)
    finished: Any = as_completed(futures, loop=client.loop)  # type: ignore[no-untyped-call]
    try:
        while not finished.is_empty():
            if not finished.has_ready():
                _require_a_worker(client)
                time.sleep(POLL_SECONDS)
            yield from chain.from_iterable(client.gather(finished.next_batch(block=False)))
    finally:
        for future in futures:
            future.release()


def _require_a_worker(client: Any) -> None:
    """Left alone, Dask would wait for ever."""
    if client.status != "running":
        raise ConnectionError
    try:
        if not client.nthreads():  # one that has paused for lack of memory counts
            client.wait_for_workers(1, timeout=WORKERLESS_SECONDS)
    except TimeoutError:
        raise AdvisorError(
            f"The Dask scheduler has had no workers for {WORKERLESS_SECONDS} s. "
            f"Start some with `dask worker {client.scheduler.address}`."
        ) from None
