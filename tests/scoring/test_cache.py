import sqlite3
from concurrent.futures import ThreadPoolExecutor

import pytest
from pandas.testing import assert_frame_equal

import explain_audit as ea
from explain_audit.metrics import elaboration
from explain_audit.scoring import batch, cache, engine

TEXTS = [f"Zebrafish case {i} may be good. " * (1 + i % 3) for i in range(100)]


@pytest.fixture
def file(tmp_path, monkeypatch):
    monkeypatch.setenv("EXPLAIN_AUDIT_CACHE", str(tmp_path))
    return tmp_path / cache.FILE_NAME


@pytest.fixture
def prepared(monkeypatch):
    """The texts that were really scored."""
    seen, original = [], batch.prepare
    monkeypatch.setattr(
        batch, "prepare", lambda text, *a, **k: seen.append(text) or original(text, *a, **k)
    )
    return seen


def score(texts=TEXTS, **options):
    return ea.score(texts, **{"without": "depth"} | options)


def test_a_second_run_scores_nothing_and_the_cache_holds_no_text(file, prepared):
    first = score(TEXTS * 2)
    assert_frame_equal(score(TEXTS * 2), first, check_exact=True)
    assert len(prepared) == len(TEXTS)
    assert not any(b"ebrafish" in path.read_bytes() for path in file.parent.iterdir())


@pytest.mark.parametrize(
    "change",
    [{"names": "Zebrafish"}, {"mask": "good"}, {"lexicons": {"hedging": ["case", "be"]}}],
)
def test_a_changed_setting_is_not_answered_from_the_cache(file, change):
    before = score()
    assert_frame_equal(score(**change), score(cache=False, **change))
    assert not score(**change).equals(before)


def test_a_new_lexicon_keeps_the_depths_and_a_new_threshold_does_not(file, monkeypatch):
    calls, original = [], elaboration.count_distinct
    monkeypatch.setattr(
        elaboration, "count_distinct", lambda *args: calls.append(1) or original(*args)
    )
    ea.score(TEXTS[:3])
    ea.score(TEXTS[:3], lexicons={"mine": ["case"]})
    assert len(calls) == 1
    ea.score(TEXTS[:3], depth_threshold=0.9)
    assert len(calls) == 2


def test_it_can_be_turned_off(file):
    score(cache=False)
    assert not file.exists()


def test_a_killed_run_resumes(file, prepared, monkeypatch):
    monkeypatch.setattr(engine, "CHUNK", 10)
    monkeypatch.setattr(cache, "_SECONDS_BETWEEN_WRITES", -1)
    with monkeypatch.context() as dying:
        dying.setattr(cache.ScoreCache, "close", lambda self: None)  # a kill cleans nothing up
        spy = batch.prepare
        dying.setattr(
            batch, "prepare", lambda *a, **k: spy(*a, **k) if len(prepared) < 65 else 1 / 0
        )
        with pytest.raises(ZeroDivisionError):
            score()
    prepared.clear()
    resumed = score()
    assert prepared == [text.strip() for text in TEXTS[60:]]
    assert_frame_equal(resumed, score(cache=False))


def overwrite_values(file):
    with sqlite3.connect(file) as db:
        db.execute("UPDATE scores SET value = zeroblob(length(value)) WHERE rowid % 2")
        db.execute("UPDATE scores SET value = 'text' WHERE rowid % 10 = 0")
    db.close()


@pytest.mark.parametrize(
    "damage",
    [
        lambda file: file.write_bytes(b"not a database" * 500),
        lambda file: file.write_bytes(file.read_bytes()[:9000]),
        lambda file: file.write_bytes(file.read_bytes()[:4200].ljust(file.stat().st_size, b"\7")),
        overwrite_values,
    ],
)
def test_a_damaged_cache_is_rebuilt(file, prepared, damage):
    expected = score()
    damage(file)
    assert_frame_equal(score(), expected)
    prepared.clear()
    assert_frame_equal(score(), expected)
    assert not prepared


def test_a_cache_that_cannot_be_written_does_not_stop_the_run(file, monkeypatch, capsys):
    file.write_text("a file where a folder should be")
    monkeypatch.setenv("EXPLAIN_AUDIT_CACHE", str(file))
    assert_frame_equal(score(), score(cache=False))
    assert "going on without it" in capsys.readouterr().err


def test_runs_can_share_it(file, monkeypatch):
    monkeypatch.setattr(cache, "_SECONDS_BETWEEN_WRITES", -1)

    def fill(run):
        store = cache.ScoreCache(file.parent)
        for i in range(100):
            store.put([(b"%d %d" % (run, i), [run, i]), (b"shared %d" % i, [i])])
        store.close()

    cache.ScoreCache(file.parent).get([b"create it"])
    with ThreadPoolExecutor() as pool:
        list(pool.map(fill, range(4)))
    found = cache.ScoreCache(file.parent).get([b"%d 99" % run for run in range(4)])
    assert [list(values) for values in found.values()] == [[run, 99] for run in range(4)]
