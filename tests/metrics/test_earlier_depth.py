"""Until its version 3, `depth` counted sentences. Results that hold it must not be misread."""

from dataclasses import replace

import pytest

import explain_audit as ea
from explain_audit.metrics.catalogue import CATALOGUE
from explain_audit.wording.gaps import measures
from tests.tables import audit, table


@pytest.fixture(scope="module")
def rows():
    """One group's texts have a further sentence, which makes two points."""
    rows = table(40)
    further = " The rent is high and the savings are small."
    return rows.assign(
        rationale=rows["rationale"].mask(rows["group"] == "b", lambda t: t + further)
    )


def as_released(rows, monkeypatch, **options):
    earlier = replace(CATALOGUE["sentence_depth"], name="depth", version=2)
    with monkeypatch.context() as patch:
        patch.setitem(CATALOGUE, "depth", earlier)
        return audit(rows, metrics="depth", **options)


def test_its_gap_is_still_told_in_sentences(rows, monkeypatch):
    for result, words in (
        (as_released(rows, monkeypatch), "more distinct sentences"),
        (audit(rows, metrics="depth"), "more distinct points"),
    ):
        claim, _ = measures(result.metrics)["depth"].describe(result.comparisons.iloc[0])
        assert words in claim


def test_diff_counts_its_texts_again_in_points(rows, monkeypatch):
    found = ea.diff(as_released(rows, monkeypatch), audit(rows, metrics="depth"))
    assert "scored again for 'depth'" in found.warnings[0]
    assert set(found.changes["change"].dropna()) == {0}


def test_without_its_texts_it_is_not_compared(rows, monkeypatch):
    old, new = as_released(rows, monkeypatch, no_text=True), audit(rows, metrics="depth")
    with pytest.raises(ea.InputError, match="'depth' was 'sentences' and is now 'points'"):
        ea.diff(old, new)
    with pytest.raises(ea.InputError, match="'depth' was 'sentences' and is now 'points'"):
        ea.gate(new, baseline=old)
