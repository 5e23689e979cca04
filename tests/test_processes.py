"""The pool of worker processes."""

import subprocess
import sys


def test_a_worker_with_a_progress_bar_leaves_nothing_behind():
    script = (
        "from explain_audit.core.processes import process_pool\n"
        "from explain_audit.core.progress import progress_bar\n"
        "pool = process_pool(1)\n"
        "pool.submit(lambda: progress_bar('Counting', 1).close()).result()\n"
        "pool.shutdown(kill_workers=True)"
    )
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
