"""Comparisons made on another core are those made here, and an audit can do without it."""

import multiprocessing
import os
import subprocess
import sys
import threading

import loky
import pandas as pd
import psutil
import pytest

from explain_audit.compare import apart
from explain_audit.core import processes
from explain_audit.results.result import TABLES
from tests.analyses.test_reasons import audit, loans


@pytest.fixture
def two_cores(monkeypatch):
    monkeypatch.setattr(loky, "cpu_count", lambda: 2)


@pytest.fixture
def pools(two_cores, monkeypatch):
    """Those that were started. Every audit is taken to be large enough for one."""
    started, start = [], processes.process_pool
    monkeypatch.setattr(apart, "WORTH_A_PROCESS", 1)
    monkeypatch.setattr(processes, "process_pool", lambda n: started.append(n) or start(n))
    return started


def test_the_result_is_the_same_from_another_process(pools):
    lock = threading.Lock()  # which cannot be pickled

    def letters(text):
        return len(text) + lock.locked()

    data, metrics = loans(word="unsatisfactory"), ["grade_level", letters]
    here = audit(data, metrics=metrics, workers=1)
    assert not pools
    there = audit(data, metrics=metrics)
    assert pools == [1]
    assert "reason" in set(there.notes["code"])
    for name in TABLES:
        pd.testing.assert_frame_equal(getattr(there, name), getattr(here, name))
    assert there.notices == here.notices


def test_the_process_ends_with_its_block(two_cores):
    with processes.meanwhile(os.getpid) as wait:
        worker = wait()
    assert worker != os.getpid()
    assert not psutil.pid_exists(worker)


def test_a_daemon_does_the_work_itself(two_cores, monkeypatch):
    monkeypatch.setattr(type(multiprocessing.current_process()), "daemon", True)
    with processes.meanwhile(os.getpid) as wait:
        assert wait() == os.getpid()


def test_so_does_a_process_that_can_start_no_other(two_cores, monkeypatch):
    def refuse(*args, **options):
        raise OSError(38, "Function not implemented")

    monkeypatch.setattr(loky, "ProcessPoolExecutor", refuse)
    with processes.meanwhile(os.getpid) as wait:
        assert wait() == os.getpid()


def test_a_worker_with_a_progress_bar_leaves_nothing_behind():
    script = (
        "from explain_audit.core.processes import meanwhile\n"
        "from explain_audit.core.progress import progress_bar\n"
        "with meanwhile(lambda: progress_bar('Counting', 1).close()) as wait: wait()"
    )
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
