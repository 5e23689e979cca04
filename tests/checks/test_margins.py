"""Default margins: a gap that nobody could notice neither fails nor blocks."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx

import explain_audit as ea
from explain_audit.metrics.catalogue import CATALOGUE
from explain_audit.stats.margins import OWN_METRIC
from tests.copies import ROOT
from tests.tables import audit, table


def letters(cases, additions):
    """Letters of 50 to 54 words. `additions` end the first so many of the group's."""
    rows = table(cases)
    rows["rationale"] = [f"Case{i} {'word ' * (48 + i // 2 % 5)}end." for i in rows.index]
    own = rows.index[rows["group"] == "b"][: len(additions)]
    rows.loc[own, "rationale"] += pd.Series(additions, own, dtype="str")
    return rows


def test_every_built_in_metric_says_how_its_margin_is_found():
    assert [name for name, metric in CATALOGUE.items() if metric.margin is OWN_METRIC] == []


def test_the_floors_are_in_a_readers_units():
    result = audit(letters(250, [" Perhaps so."]), metrics="default", without="depth")
    margins = result.comparisons.set_index("metric")["margin"]
    assert margins["word_count"] == approx(0.05 * 52)
    assert margins["hedging"] == approx(0.1 * 100 / 52)
    assert margins["lexical_diversity"] >= 0.01 and margins["grade_level"] >= 0.75


def test_one_perhaps_in_600_texts_does_not_block():
    result = audit(letters(300, [" Perhaps so."]), metrics="default", without="depth")
    assert result.verdict == "pass"


@pytest.mark.parametrize(("hedged", "verdict"), [(12, "trivial"), (60, "disparity")])
def test_a_rare_hedge_is_judged_by_its_size(hedged, verdict):
    result = audit(letters(300, [" Perhaps so."] * hedged), metrics="hedging")
    assert result.comparisons["verdict"].tolist() == [verdict]


@pytest.mark.parametrize(("named", "verdict"), [(2, "pass"), (3, "open"), (12, "disparity")])
def test_identity_in_a_few_texts_is_never_too_small(named, verdict):
    result = audit(letters(400, [" The applicant is Black."] * named), metrics="identity_mention")
    assert result.verdict == verdict
    assert named > 3 or ea.gate(result, waive="rare_harm").passed


@pytest.mark.parametrize(("used", "verdict"), [(1, "pass"), (4, "open"), (12, "disparity")])
def test_the_auditors_own_metrics_are_held_as_identity_is(used, verdict):
    rows = letters(400, [" How lazy."] * used)
    assert audit(rows, metrics={"slur": lambda text: 7 * ("lazy" in text)}).verdict == verdict


def test_a_word_more_in_fifty_is_real_and_too_small_but_five_are_not():
    one, five = (audit(letters(250, [" Yes" * n + "."] * 250)) for n in (1, 5))
    assert (one.comparisons["verdict"][0], one.verdict) == ("trivial", "pass")
    assert five.verdict == "disparity"


def test_the_auditors_own_margin_has_no_floor():
    result = audit(letters(250, [" Yes."] * 250), margins={"word_count": 0.5})
    assert (result.comparisons["margin"][0], result.verdict) == (0.5, "disparity")


def test_length_is_held_more_strictly_than_style():
    rng = np.random.default_rng(0)
    rows = table(300)
    sizes, hedges = rng.integers(20, 200, 600), rng.integers(0, 12, 600)
    rows["rationale"] = [
        f"Case{i}{' perhaps word' * h}{' word' * n}."
        for i, (n, h) in enumerate(zip(sizes, hedges, strict=True))
    ]
    found = audit(rows, metrics=["word_count", "hedging"]).comparisons
    in_sds = found["margin"] * found["effect_size"] / found["difference"]
    assert in_sds.tolist() == approx([0.2, 0.3])


@pytest.mark.parametrize(
    ("metric", "old", "new", "share"),
    [
        ("word_count", " this month", "", 1),
        ("identity_framing", "work history", "resilience", 1 / 20),
        ("sentiment", "good", "fine", 1),
        ("hedging", "would take", "might take", 1 / 10),
        ("lexical_diversity", "your income", "the income", 2),
        ("hard_words", "good", "excellent", 4 / 5),
        ("domain_terms", "card balance", "credit utilization", 1 / 5),
    ],
)
def test_the_manuals_examples_are_about_the_size_of_each_floor(metric, old, new, share):
    page = (ROOT / "docs" / "method.md").read_text(encoding="utf-8")
    text = " ".join(line[2:] for line in page.splitlines() if line.startswith("> "))
    before, after = ea.score([text, text.replace(old, new)], metrics=metric)[metric]
    rule = CATALOGUE[metric].margin
    unit = {"units": 1, "medians": before, "cues": 100 / 40}[rule.floor_in]
    assert share * abs(after - before) == approx(rule.floor * unit, rel=0.25)
