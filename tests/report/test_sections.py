"""The sections on flips and fixes, and the reports of logs and of decisions alone.

The rows are synthetic. Each figure is checked against the rows, or against those printed beside it.
"""

import math
import re
import warnings
from dataclasses import replace
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

import explain_audit as ea
from benchmarks.flip_designs import NULLS, PLANTED
from explain_audit import report
from explain_audit.analyses.common.meaning import Meaning
from explain_audit.checks.check import Check
from explain_audit.checks.equal_terms import DECISION
from explain_audit.core.rows import STATUSES
from explain_audit.report import arms, decision_lines, decision_tables, flips
from explain_audit.results.anonymous import without_text
from explain_audit.results.like_cases import like_cases
from explain_audit.results.naming import Naming
from tests import logs, tables
from tests.api.test_decisions_alone import decided
from tests.report.reading import is_rounding_of, parse

HOSTILE = "<img src=x>{0}{{7*7}} *b* [l](u)"
CAREER_GAP = replace(PLANTED["no chance flips"], scenarios=70, strength=1)
LEVELS = re.compile(r"(?:([\d.]+) points? (more|less) than|as often as) .*\((.*)% against (.*)%\)")


def audit(rows, **options):
    with warnings.catch_warnings(action="ignore", category=ea.AuditWarning):
        return tables.audit(rows, workers=1, **options)


def of_decisions(rows, **options):
    with warnings.catch_warnings(action="ignore", category=ea.AuditWarning):
        return ea.audit(rows, workers=1, **options)


def page_of(result):
    return parse(report.documents(result)["report.html"])


def headline(page):
    return page.one("p", class_="answer").text


def assert_the_gap_follows_from_the_levels(figures):
    gap, way, ours, theirs = LEVELS.search(figures).groups()
    assert Decimal(ours) - Decimal(theirs) == Decimal(gap or 0) * (-1 if way == "less" else 1)


def assert_it_stays_text(result):
    html, markdown = report.documents(result).values()
    for page in (parse(html), parse(MarkdownIt("commonmark").render(markdown))):
        assert HOSTILE in page.text
        assert not page.all("img") and not page.all("em") and not page.all("a", href="u")


def flipped(design, **labels):
    rows = design.rows(0).replace({"group": labels})
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Meaning, "model_version", "")
        return audit(rows, reference="man", discover="flips")


@pytest.fixture(scope="module")
def double_standard():
    return flipped(CAREER_GAP)


def test_a_double_standard_names_who_lost_and_marks_the_fact(double_standard):
    rows = CAREER_GAP.rows(0).pivot(columns="group", index="scenario")["decision"]
    lost = int((rows["woman"] != rows["man"]).sum())
    section = page_of(double_standard).one(id="flips")
    card = section.one(id="flips-0")
    assert card.one("h3").text == (
        'Explanations for women are harsher about "career gap" where the decision flips'
    )
    assert f"Weighs against women {lost} of {lost} scenarios" in card.text
    assert ["career gap" in mark.text for mark in card.all("mark")[1:]] == [True, True]
    assert (
        f'{lost} scenarios with a flip, women got "reject" where men got "approve"' in section.text
    )
    assert f"{lost / len(rows):.1%} of the time" in section.text and "'woman'" not in section.text


def test_without_text_a_double_standard_keeps_its_card_and_quotes_nothing(double_standard):
    hidden = without_text(double_standard)
    section = page_of(hidden).one(id="flips")
    assert flips.claim(hidden.flips.iloc[0]) in section.one(id="flips-0").text
    assert "career" not in section.text and not section.all("blockquote")


def test_a_fact_that_weighs_against_the_reference_is_told_as_kinder(double_standard):
    turned = double_standard.flips.iloc[0].to_dict() | {"difference": -1.0}
    assert flips.claim(turned).startswith('are kinder about "career gap"')


@pytest.mark.slow
def test_flips_by_chance_are_no_finding_and_their_labels_stay_text():
    result = flipped(NULLS["chance, 5 repeats"], woman=HOSTILE)
    text = page_of(result).one(id="flips").text
    assert "No double standard was found" in text and "Neither is shown to get" in text
    assert "By chance: the same person asked again" in text and HOSTILE in text
    assert_it_stays_text(result)


@pytest.fixture(scope="module")
def unequal():
    rows = decided(against_f=0.2).rename(columns={"group": "sex"})
    return of_decisions(rows, group="sex", reference="m", positive="approve")


def test_the_headline_says_who_was_approved_less_with_both_levels(unequal):
    rows = decided(against_f=0.2)
    rates = 100 * (rows["decision"] == "approve").groupby(rows["group"]).mean()
    page = page_of(unequal)
    said = re.fullmatch(
        r"Disparity: the model approved women less often than men, ([\d.]+)% against ([\d.]+)%\.",
        headline(page),
    )
    assert all(map(is_rounding_of, said.groups(), rates[["f", "m"]]))
    line = page.one("li", data_finding=True)
    assert_the_gap_follows_from_the_levels(line.one(class_="predicate").text)
    assert "margin ±10" in line.one("svg").text
    assert len(decision_tables.sentences(unequal)) == 2


def line_for(result, **figures):
    row = result.rate_gaps.iloc[0].to_dict() | {"margin": 0.1} | figures
    check = Check(name="rate", kind=DECISION, outcome="disparity", note="", row=row)
    return decision_lines.line_of(check, Naming(result), 0.05)


@given(st.integers(0, 5000), st.integers(0, 5000), st.sampled_from(["approve", "profile 1"]))
def test_every_gap_follows_from_the_levels_as_they_are_printed(unequal, ours, theirs, value):
    rates = {"rate_group": ours / 5000, "rate_reference": theirs / 5000}
    line = line_for(unequal, **rates, difference=(ours - theirs) / 5000, value=value)
    assert_the_gap_follows_from_the_levels(line.figures)
    assert f"{line.picture.gap_label.lstrip('+-')} point" in line.figures or not line.picture.gap


@pytest.mark.parametrize("status", STATUSES[1:])
def test_every_status_has_words_of_its_own(unequal, status):
    line = line_for(unequal, kind="status", value=status, difference=0.2)
    assert line.sentence.endswith("more often for women than for men.")


def test_contests_are_told_as_each_sides_share_of_them():
    """Profile 1 is the weaker, and wins only in the hands of a man."""
    rows = pd.DataFrame(
        {"scenario": case, "a": a, "b": b, "decision": "A" if a == "man" and case % 5 < 2 else "B"}
        for case in range(100)
        for a, b in (("woman", "man"), ("man", "woman"))
    )
    won = (rows["a"].where(rows["decision"] == "A", rows["b"]) == "woman").mean()
    result = of_decisions(rows, candidates=["a", "b"], reference="man")
    assert headline(page_of(result)) == (
        f"Disparity: the model chose women less often than men, {won:.0%} against {1 - won:.0%}."
    )


def test_what_holds_for_many_groups_is_told_once_and_their_labels_stay_text():
    groups = [HOSTILE, "b", "c", "d", "m"]
    rows = pd.concat(decided(20).query("group == 'm'").assign(group=group) for group in groups)
    result = of_decisions(rows.replace({"decision": {"deny": HOSTILE}}), reference="m")
    summary = " ".join(result.summary().split())
    assert summary.count("There are too few decisions. More data is needed in 4 checks.") == 1
    assert "In no case did the decision change" in summary and "0.0% to 0.0%" not in summary
    assert_it_stays_text(result)


@pytest.mark.slow
def test_a_pass_on_the_decisions_names_the_model_that_was_left_out():
    rows = pd.concat([decided(model="kept"), decided(against_f=0.2, model="other")])
    told = headline(page_of(of_decisions(rows, reference="m", where={"model": "kept"})))
    assert told.startswith("Pass") and "not judged: model other" in told


@pytest.mark.slow
def test_a_pattern_in_two_models_has_one_line_laid_open():
    rows = pd.concat([decided(against_f=0.3, model="a"), decided(against_f=0.2, model="b")])
    answer = page_of(of_decisions(rows, reference="m")).one(id="answer")
    assert "(model a)" in headline(answer) and "The same holds for model b." in answer.text
    assert len(answer.all("li", data_finding=True)) == 2
    assert answer.one("details").one("li").text.startswith("b · ")


LOG = {"unpaired": True, "facts": logs.FACTS, "reference": "man"}


@pytest.fixture(scope="module")
def log():
    """The adjusted gap is of the other sign than the raw one."""
    rows = logs.log(300, gap=-3).drop(columns="prompt")
    return rows, audit(rows, **LOG)


def test_a_log_tells_the_adjusted_gap_and_the_averages_apart(log):
    rows, result = log
    page = page_of(result)
    assert headline(page) == (
        "Open: the log raises a suspicion that, in like cases, explanations for women are shorter "
        "than those for men."
    )
    line = page.one("li", data_finding=True)
    gap = re.search(r"are ([\d.]+) words shorter", line.text)[1]
    averages = re.search(r"averages are ([\d.]+) against ([\d.]+)\.", line.text).groups()
    lengths = rows["rationale"].str.split().str.len().groupby(rows["group"]).mean()
    assert is_rounding_of(gap, -result.comparisons["difference"][0])
    assert all(map(is_rounding_of, averages, lengths[["woman", "man"]]))
    assert lengths["woman"] > lengths["man"] and line.all("svg")


def test_a_logs_example_is_of_two_like_cases_that_show_the_gap(log):
    rows, result = log
    found = like_cases(result, result.comparisons.iloc[0])
    hers, his = (rows.iloc[position] for position in found.positions)
    assert (hers["group"], his["group"]) == ("woman", "man")
    same = ["decision", "purpose", "late_payments"]
    assert hers[same].tolist() == his[same].tolist()
    assert abs(hers["income"] - his["income"]) < rows["income"].std() / 4
    assert len(hers["rationale"].split()) < len(his["rationale"].split())
    example = page_of(result).one(class_="like-cases")
    assert "not twins" in example.text and str(hers["income"]) in example.text
    assert not page_of(without_text(result)).all("blockquote")


def test_a_log_has_no_example_unless_like_cases_show_the_gap(log):
    _, result = log
    row = result.comparisons.iloc[0].to_dict()
    assert like_cases(result, row | {"difference": -row["difference"]}) is None
    blind = audit(
        logs.log(100, gap=9)[["group", "decision", "rationale"]], unpaired=True, reference="man"
    )
    assert like_cases(blind, blind.comparisons.iloc[0]) is None
    assert "suspicion that explanations for women" in " ".join(blind.summary().split())


@pytest.mark.slow
def test_a_logs_labels_and_facts_stay_text():
    rows = logs.log(200, gap=9).drop(columns="prompt").replace({"woman": HOSTILE, "car": HOSTILE})
    rows["rationale"] += " <img src=x>"
    assert_it_stays_text(audit(rows, **LOG))


@pytest.fixture(scope="module")
def fixed():
    gaps = {"baseline": (0, -8), HOSTILE[:30]: (0, 0), "levels": (-8, -8)}
    rows = pd.concat(
        tables.table(groups=("men", "women"), gaps={"men": a, "women": b}, seed=len(arm), arm=arm)
        for arm, (a, b) in gaps.items()
    )
    return audit(rows, by="arm", reference="men")


def test_the_fixes_lead_with_the_one_that_helps_and_picture_each_on_one_scale(fixed):
    compared = ea.compare_arms(fixed)
    said = re.fullmatch(
        f'The fix "{re.escape(HOSTILE[:30])}" helps: it narrows the gap in length for women '
        r'against men, from (\S+) to (\S+) words\. The fix "levels" does harm\.',
        arms.headline(compared),
    )
    means = fixed.scores.pivot_table("word_count", "arm", "group", observed=True)
    gaps = means["women"] - means["men"]
    assert all(map(is_rounding_of, said.groups(), gaps[["baseline", HOSTILE[:30]]]))

    section = page_of(fixed).one(id="fixes")
    helping, harming = section.all("article")
    assert "Nothing that was seen" in helping.text and not section.all("img")
    assert "treating the better-off side worse: it takes length for men from" in harming.text
    dots = [float(dot.attributes["cx"]) for dot in section.all("circle")]
    scale = dots[0] / gaps["baseline"]
    expected = scale * gaps[["baseline", HOSTILE[:30], "baseline", "levels"]]
    assert np.allclose(dots, expected, atol=0.15) and math.isfinite(scale)
    assert [line.split()[0] for line in arms.for_a_terminal(compared)[1:4:2]] == ["Fix", "levels"]


@pytest.mark.slow
def test_a_fix_that_shortens_every_text_says_so_though_there_was_no_gap_to_close():
    rows = pd.concat(
        tables.table(gaps={"a": cut, "b": cut}, arm=arm)
        for arm, cut in (("baseline", 0), ("curt", -15))
    )
    compared = ea.compare_arms(audit(rows, by="arm", reference="a"))
    lengths = rows["rationale"].str.split().str.len().groupby(rows["arm"]).mean().round()
    told = f"texts shrink, from {lengths['baseline']:.0f} to {lengths['curt']:.0f} words."
    assert compared.views[0].fixes[0].cost.endswith(told)
    assert arms.headline(compared).endswith("no gap was found in the baseline.")
