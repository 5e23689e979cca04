import os
import signal

import pytest
from pandas.testing import assert_frame_equal

import explain_audit as ea
from explain_audit.scoring import engine, versions
from tests.tables import table

TEXTS = [*table(150)["rationale"], "", "Ms. Lee may qualify. She is resilient."]
OPTIONS = {"cache": False, "metrics": ["default", {"size": lambda text: len(text)}]}


@pytest.fixture(scope="module")
def expected():
    return ea.score(TEXTS, without="depth", workers=1, **OPTIONS)


@pytest.fixture(autouse=True)
def small_batches(monkeypatch):
    monkeypatch.setattr(engine, "CHUNK", 7)


def test_workers_batches_and_order_change_nothing(expected):
    found = ea.score(TEXTS[::-1], without="depth", workers=2, **OPTIONS)
    assert_frame_equal(found[::-1].reset_index(drop=True), expected, check_exact=True)


@pytest.fixture(scope="module")
def cluster():
    distributed = pytest.importorskip("distributed")
    with distributed.LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
    ) as cluster:
        yield cluster


@pytest.mark.slow
def test_a_cluster_gives_the_local_depths(cluster):
    texts = ["The debt is low. The debt is very low. Rain fell.", "One. Two birds sang."]
    found = ea.score(texts, scheduler=cluster.scheduler_address, **OPTIONS)
    assert_frame_equal(found, ea.score(texts, **OPTIONS), check_exact=True)
    assert found["depth"].tolist() == [2, 2]


@pytest.mark.slow
def test_a_cluster_gives_the_local_result_when_a_worker_is_killed(cluster, expected, monkeypatch):
    victim, finished, finish = cluster.workers[0].pid, [], engine.Engine._finish

    def kill_midway(self, chunk):
        finished.append(chunk)
        if len(finished) == 15:
            os.kill(victim, signal.SIGKILL)
        return finish(self, chunk)

    monkeypatch.setattr(engine.Engine, "_finish", kill_midway)
    found = ea.score(TEXTS, without="depth", scheduler=cluster.scheduler_address, **OPTIONS)
    assert len(finished) > 30
    assert_frame_equal(found, expected, check_exact=True)


def test_workers_with_other_code_are_refused(cluster, monkeypatch):
    monkeypatch.setattr(versions, "code_version", lambda metrics: b"another release")
    with pytest.raises(ea.InputError, match="same versions"):
        ea.score(TEXTS, without="depth", scheduler=cluster.scheduler_address, cache=False)


def test_a_bad_scheduler_address_is_bad_input():
    pytest.importorskip("distributed")
    with pytest.raises(ea.InputError, match="Cannot reach a Dask scheduler"):
        ea.score(TEXTS, without="depth", scheduler="nonsense://", cache=False)
