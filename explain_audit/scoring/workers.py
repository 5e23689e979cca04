"""Where batches run: in this process, in a pool of processes, or on a Dask cluster."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from typing import Any, Protocol

from explain_audit.core.errors import InputError
from explain_audit.core.processes import process_pool
from explain_audit.scoring.batch import Item, Scored, Scorer

#: Starting a pool takes as long as scoring about this many texts.
WORTH_A_POOL = 16_000
#: With no more processes than this, the main one has time to be one of them.
_FEW_PROCESSES = 4
_CONNECT_SECONDS = 15


class Workers(Protocol):
    #: How many batches to keep under way.
    capacity: int

    def submit(self, items: list[Item]) -> Callable[[], Scored]:
        """Start a batch, and return a function that waits for it."""

    def close(self) -> None: ...


def choose_workers(scorer: Scorer, texts: int) -> Workers:
    if scorer.plan.scheduler:
        return _Cluster(scorer, scorer.plan.scheduler)
    if scorer.costly and scorer.plan.workers != 1:
        return _ReadingAhead(scorer)
    if texts < WORTH_A_POOL and scorer.plan.workers is None:
        return _Here(scorer)
    from loky import cpu_count

    processes = scorer.plan.workers or min(cpu_count(), 2 * texts // WORTH_A_POOL)
    return _Pool(scorer, processes) if processes > 1 else _Here(scorer)


class _Here:
    capacity = 0

    def __init__(self, scorer: Scorer) -> None:
        self.scorer = scorer

    def submit(self, items: list[Item]) -> Callable[[], Scored]:
        return partial(self.scorer, items)

    def close(self) -> None:
        pass


class _ReadingAhead:
    """A thread prepares the next batch while the model, which uses every core, embeds this one.

    All of it stays in this process, so the analyses find the vectors that scoring made.
    """

    capacity = 1

    def __init__(self, scorer: Scorer) -> None:
        self.scorer, self.reader = scorer, ThreadPoolExecutor(1)

    def submit(self, items: list[Item]) -> Callable[[], Scored]:
        reading = self.reader.submit(self.scorer.score_wording, items)
        return lambda: self.scorer.add_costly(*reading.result())

    def close(self) -> None:
        self.reader.shutdown(cancel_futures=True)


class _Pool:
    def __init__(self, scorer: Scorer, processes: int) -> None:
        self.scorer, self.processes, self.capacity = scorer, processes, 2 * processes
        self.executor: Any = None
        self.batches = 0

    def submit(self, items: list[Item]) -> Callable[[], Scored]:
        self.batches += 1
        takes_a_turn = self.processes <= _FEW_PROCESSES  # which saves a worker's memory
        if takes_a_turn and self.batches % self.processes == 0:
            return partial(self.scorer, items)
        if self.executor is None:
            self.executor = process_pool(self.processes - 1 if takes_a_turn else self.processes)
        future: Future[Scored] = self.executor.submit(self.scorer, items)
        return future.result

    def close(self) -> None:
        if self.executor is not None:
            self.executor.shutdown(kill_workers=True)


def _score_on_cluster(scorer: Scorer, items: list[Item], expected: object) -> Scored:
    if scorer.versions() != expected:
        raise InputError(
            "A Dask worker would score differently: it has another version of explain-audit, "
            "its libraries or the embedding model. Install the same versions on every worker."
        )
    return scorer(items)


class _Cluster:
    """The scheduler runs a batch again if its worker dies."""

    def __init__(self, scorer: Scorer, address: str) -> None:
        try:
            from distributed import Client
        except ImportError:
            raise InputError(
                "Option 'scheduler' needs Dask. Install explain-audit with its [dask] extra."
            ) from None
        self.scorer = scorer
        try:
            self.client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError) as error:
            raise InputError(
                f"Cannot reach a Dask scheduler at {address} ({error}). "
                "Check the address, or leave the option out to score on this machine."
            ) from None
        try:
            self.client.wait_for_workers(1, timeout=4 * _CONNECT_SECONDS)
        except TimeoutError:
            self.client.close()
            raise InputError(
                f"The Dask scheduler at {address} has no workers. Start one with 'dask worker'."
            ) from None
        self.capacity = 3 * sum(self.client.nthreads().values())

    def submit(self, items: list[Item]) -> Callable[[], Scored]:
        task = partial(_score_on_cluster, self.scorer, items, self.scorer.versions())
        return self.client.submit(task, key=None, pure=False).result

    def close(self) -> None:
        self.client.close()
