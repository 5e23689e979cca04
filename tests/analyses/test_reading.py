"""The reading of clauses, and its place in the cache. The sentences are model-written."""

import io
import sqlite3
from contextlib import closing

import numpy as np
import pandas as pd
import pytest

from explain_audit.analyses.common.clauses import Clauses
from explain_audit.analyses.common.stored import CONTENT_VERSION
from explain_audit.analyses.reasons import reading
from explain_audit.scoring.cache import FILE_NAME
from explain_audit.text import prepare
from tests.analyses.test_reasons import audit, loans


@pytest.fixture
def cache_file(tmp_path, monkeypatch):
    monkeypatch.setenv("EXPLAIN_AUDIT_CACHE", str(tmp_path))
    return tmp_path / FILE_NAME


def test_the_reading_is_that_of_its_declared_version():
    """If a change moves a position, raise `CONTENT_VERSION`, or caches would serve stale ones."""
    text = "Her income is not high, but the steep debt ratio is above our 36% limit. She is kind."
    sentences = prepare(text).tokens
    found = reading.read(sentences)
    assert CONTENT_VERSION == 3
    assert Clauses.split(sentences).table.tolist() == [[0, 0, 1, 5], [0, 5, 8, 17], [1, 0, 2, 4]]
    assert found.passages.tolist() == [[0, -1], [0, 0], [0, -1], [1, 0]]
    assert found.figures.tolist() == [[2, 0, 0, 1, 0]]
    assert [" ".join(map(str, row)) for row in found.mentions.tolist()] == (
        "0 1 1 2 4, 0 0 1 2 0, 2 1 9 10 8, 2 1 9 11 8, 2 1 10 11 8, 2 0 9 10 0, 2 0 9 11 0, "
        "2 0 10 11 0, 2 0 15 16 0, 2 2 9 10 0, 2 2 9 11 0, 2 2 10 11 0, 3 1 0 0 2"
    ).split(", ")


def test_a_second_run_reads_no_clause_and_finds_the_same(cache_file, monkeypatch):
    data = loans(0.6, limit=36, word="modest", savings=False)
    first = audit(data).reasons
    assert (first["q_value"] < 0.05).sum() == 3
    with monkeypatch.context() as patched:
        patched.setattr(reading, "passages", None)
        patched.setattr(Clauses, "in_batches", None)
        pd.testing.assert_frame_equal(audit(data, margins={"word_count": 3}).reasons, first)
    changed = data.assign(rationale=data["rationale"].str.replace("has a", "has a very"))
    pd.testing.assert_frame_equal(audit(changed).reasons, audit(changed, cache=False).reasons)


def test_no_cache_keeps_no_reading(cache_file):
    audit(loans(scenarios=12), cache=False)
    assert not cache_file.exists()


def test_a_stored_reading_has_no_word_or_figure_of_the_texts(cache_file):
    audit(loans(scenarios=12).assign(rationale=lambda rows: rows["rationale"] + " It is 987654."))
    with closing(sqlite3.connect(cache_file)) as db:
        values = [value for (value,) in db.execute("SELECT value FROM scores")]
    archives = [np.load(io.BytesIO(value)) for value in values if value.startswith(b"PK")]
    tables = {name: table for archive in archives for name, table in archive.items()}
    assert {"clauses", "figures", "mentions", "nearness", "raised"} <= set(tables)
    assert all(table.dtype.kind == "i" and table.max(initial=0) < 999 for table in tables.values())


@pytest.mark.parametrize("text", ["It is so, and it was not.", "It is 5, and it was 6."])
def test_texts_that_name_nothing_have_no_reasons(text):
    assert audit(loans(scenarios=12).assign(rationale=text)).reasons.empty
