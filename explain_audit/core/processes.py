"""Work in other processes."""

import multiprocessing
import os
import signal
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import Any, TypeVar

T = TypeVar("T")


def process_pool(processes: int) -> Any:
    """loky's executor, whose workers need no `if __name__ == "__main__"` in a user's script."""
    from loky import ProcessPoolExecutor

    return ProcessPoolExecutor(processes, initializer=_start_worker, initargs=(os.getpid(),))


def _start_worker(parent: int) -> None:
    """Make a worker end with its parent even if that is killed, and leave Ctrl-C to it."""
    from tqdm import tqdm

    def follow_parent() -> None:
        while os.getppid() == parent:
            time.sleep(1)
        os._exit(1)

    tqdm.set_lock(threading.RLock())  # its own is a semaphore, which a stopped worker would leak
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if os.name == "posix":
        threading.Thread(target=follow_parent, daemon=True).start()


@contextmanager
def meanwhile(work: Callable[[], T]) -> Iterator[Callable[[], T]]:
    """Start `work` on another core, and give a function that waits for its value.

    Where there is none, or this process may start no other, that function is `work` itself.
    """
    from loky import cpu_count

    with ExitStack() as stack:
        if cpu_count() > 1 and not multiprocessing.current_process().daemon:
            with suppress(OSError, NotImplementedError):  # as in a sandbox without semaphores
                pool = process_pool(1)
                stack.callback(pool.shutdown, kill_workers=True)
                work = pool.submit(work).result
        yield work
