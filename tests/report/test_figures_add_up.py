"""Each percentage and difference in a finding follows from the numbers that stand beside it."""

import re
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import explain_audit as ea
from benchmarks.validate_audit import CARE
from explain_audit.wording.gaps import measures
from tests import tables

NUMBER = r"[-+]?\d[\d,]*(?:\.\d+)?"
COUNTED = rf"({NUMBER})% \(({NUMBER}) of ({NUMBER})\)"
LEVELS = rf"({NUMBER})%?(?: \(\S+ of \S+\))? against \D?({NUMBER})"


def exact(written):
    return Decimal(written.replace(",", ""))


def is_rounded(written, value):
    step = Decimal(1).scaleb(exact(written).as_tuple().exponent)
    return abs(exact(written) - value) <= step / 2


def recompute(sentence):
    """Check a sentence against itself, and say how many figures that covered."""
    sentence = re.sub(r'"[^"]*"|per 100|about 1 in \d+', "", sentence, flags=re.I)
    checked = 0
    for share, yes, texts in re.findall(COUNTED, sentence):
        assert is_rounded(share, 100 * exact(yes) / exact(texts)), sentence
        checked += 1
    if not (levels := re.search(LEVELS, sentence)):
        return checked
    ours, theirs = map(exact, levels.groups())
    rest = re.sub(rf"\({NUMBER} of {NUMBER}\)", "", sentence.replace(levels[0], "against "))
    gap, *others = re.findall(NUMBER, rest) or ["0"]
    assert abs(exact(gap)) == abs(ours - theirs), sentence
    says_less = re.search(r"\b(shorter|fewer|less|lower|easier|smaller)\b|gap of -", rest)
    assert bool(says_less) == (ours < theirs), sentence
    for relative in others:
        assert is_rounded(relative, 100 * abs(ours - theirs) / theirs), sentence
    return checked + 1 + len(others)


def recompute_page(page):
    sentences = [each.text for each in page.all(class_="predicate")]
    checked = list(map(recompute, sentences))
    assert all(n or s.startswith("Where ") for n, s in zip(checked, sentences, strict=True))
    for line in page.all("li", data_finding=True):  # the picture is of the same gap
        sentence, label = line.one(class_="predicate").text, line.all("text")[0].text
        assert label.lstrip("+-") in sentence or "about 1 in" in sentence.lower()
    return sum(checked)


@pytest.mark.parametrize(
    "wrong",
    [
        "They name it 7.2 percentage points more often: 12.6% (179 of 1,224) against 5.4%.",
        "They are 5.8 words (6%) shorter: 95.8 against 101.5.",
        "They are 5.7 words (7%) shorter: 95.8 against 101.5.",
        "They are 5.7 words (6%) longer: 95.8 against 101.5.",
    ],
)
def test_the_check_catches_a_wrong_figure(wrong):
    with pytest.raises(AssertionError):
        recompute(wrong)


def test_every_finding_on_the_page(page):
    assert recompute_page(page) > 30


def test_counts_are_not_printed_beside_an_average_that_they_would_contradict(render):
    """Ten scenarios have ten repeats and the pronoun, and thirty have one repeat and none."""
    data = pd.concat([tables.table(10, repeats=10), tables.table(40).iloc[20:]], ignore_index=True)
    data["rationale"] += [f" Case {n}." for n in range(len(data))]
    data.loc[(data["group"] == "b") & (data.index < 200), "rationale"] += " She agrees."
    page = render(tables.audit(data, metrics=["pronoun_use"]))
    assert "25% against 0%" in page.one(id="findings").text and "100 of 130" not in page.text
    assert recompute_page(page)


@pytest.mark.warns("cut_off")
def test_every_finding_on_the_care_summaries(shared, render):
    options = CARE | {"without": "depth", "discover": "none", "where": {"model": "gemma"}}
    assert recompute_page(render(ea.audit(shared / "care" / "summaries.jsonl", **options))) > 6


@given(
    st.sampled_from(["word_count", "hedging", "pronoun_use", "sentiment"]),
    st.floats(0.001, 0.999),
    st.floats(0.001, 0.999),
    st.floats(0.1, 0.9),
)
def test_any_two_levels_give_the_gap_that_is_printed(result, metric, ours, theirs, spread):
    scale = {"word_count": 900, "hedging": 5}.get(metric, 1)
    ours, theirs = scale * ours, scale * theirs
    gap = ours - theirs
    if abs(gap) > 1e-4:
        low, high = np.sort([gap * (1 - spread), gap * (1 + spread)])
        row = {"mean_group": ours, "mean_reference": theirs, "difference": gap}
        row |= {"ci_low": low, "ci_high": high}
        measure = measures(result.metrics)[metric]
        assert recompute(f"{measure.claim(row)}: {measure.figures(row).levels(ours, theirs)}")
