"""Work in other processes."""

import os
import signal
import threading
import time
from typing import Any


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
