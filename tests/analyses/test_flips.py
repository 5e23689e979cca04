"""What was said where the decision flipped. The data is synthetic.

`benchmarks/validate_flips.py` measures how often each of these designs goes right.
"""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import explain_audit as ea
from benchmarks.flip_designs import NULLS, PLANTED, Design
from explain_audit.analyses import flips
from explain_audit.analyses.common import sample
from explain_audit.analyses.common.meaning import Meaning
from explain_audit.analyses.flips.leanings import p_of_balances
from tests.tables import audit

pytestmark = pytest.mark.warns("row_loss", "decision_gap")

GAP = PLANTED["no chance flips"]


@pytest.fixture(autouse=True)
def no_model_unless_slow(request, monkeypatch):
    if not request.node.get_closest_marker("slow"):
        monkeypatch.setattr(Meaning, "model_version", "")


def audited(rows, **options):
    return audit(rows, **{"reference": "man", "discover": "flips"} | options)


def found(result):
    """Each finding's fact, with the side against which it weighs."""
    rows = result.flips[result.flips["q_value"] < 0.05]
    assert set(rows.index) == set(result.flips.query("kind == 'double standard'").index)
    sides = rows["group"].where(rows["difference"] > 0, rows["reference"])
    return dict(zip(rows["fact"], sides, strict=True))


def letters(harsh, kind, flipped=14, steady=20, decisions=("hire", "pass over")):
    """Cases in which only the woman is turned down, and others that are decided alike."""
    good, bad = decisions
    cases = [((good, kind), (bad, harsh))] * flipped
    cases += [
        ((good, "The skills are strong."),) * 2,
        ((bad, "The skills are poor."),) * 2,
    ] * steady
    return pd.DataFrame(
        {"scenario": case, "group": group, "decision": decision, "rationale": text}
        for case, sides in enumerate(cases)
        for group, (decision, text) in zip(("man", "woman"), sides, strict=True)
    )


@pytest.mark.parametrize(("ours", "theirs"), [(9, 0), (15, 4), (12, 12), (60, 35)])
def test_the_p_value_is_that_of_a_sign_test(ours, theirs):
    exact = stats.binomtest(ours, ours + theirs).pvalue
    leeway = 1e-9 if ours + theirs <= 24 else 0.3
    assert p_of_balances(np.repeat([1.0, -1, 0], [ours, theirs, 7])) == pytest.approx(exact, leeway)


def test_a_default_audit_names_the_fact_and_shows_a_real_pair():
    rows = GAP.rows(0)
    result = ea.audit(rows, reference="man", without="depth")
    assert found(result) == {"career gap": "woman"}
    row, decided = result.flips.iloc[0], rows.pivot(index="scenario", columns="group")["decision"]
    planted = (decided["man"] != decided["woman"]).sum()
    assert row[["count_group", "count_reference", "n_scenarios"]].tolist() == [planted, 0, planted]
    assert row["flip_rate"] == pytest.approx(planted / GAP.scenarios)
    assert row["p_value"] == pytest.approx(stats.binomtest(planted, planted).pvalue, abs=1e-6)
    assert "held against 'woman' and not held against 'man'" in row["sentence"]
    ours, theirs = rows.iloc[row["group_row"]], rows.iloc[row["reference_row"]]
    assert ours["scenario"] == theirs["scenario"]
    assert (ours["decision"], theirs["decision"]) == ("reject", "approve")
    for side, reply in (("group", ours), ("reference", theirs)):
        assert "career gap" in row[f"example_{side}"]
        assert row[f"example_{side}"] in reply["rationale"]
        assert row[f"example_{side}"] in " ".join(result.summary().split())


def test_a_double_standard_is_found_though_the_rates_of_decisions_are_alike():
    result = audited(PLANTED["both ways, on two facts"].rows(1))
    assert found(result) == {"career gap": "woman", "late payment": "man"}
    assert (result.rate_gaps.query("kind == 'decision'")["p_value"] > 0.05).all()


def test_the_flip_rates_are_set_side_by_side():
    rows = Design(scenarios=30, repeats=2).rows(0)
    replies = rows["decision"].to_numpy().reshape(30, 2, 2)  # by case, group and repeat
    row = audited(rows).flips.query("kind == 'all flips'").iloc[0]
    assert row["flip_rate"] == pytest.approx((replies[:, 0, :, None] != replies[:, 1, None]).mean())
    assert row["repeat_flip_rate"] == pytest.approx((replies[..., 0] != replies[..., 1]).mean())
    assert "between repeats" in row["sentence"]


@pytest.mark.parametrize(
    ("design", "kind"),
    [
        ("chance", "all flips"),
        ("chance and a style of close cases", "same decision too"),
        ("one-way flips that name no fact", "decision's wording"),
    ],
)
def test_a_look_alike_is_no_finding(design, kind):
    result = audited(NULLS[design].rows(1))
    assert found(result) == {}
    assert kind in set(result.flips["kind"])


@pytest.mark.warns("row_loss", "decision_gap", "fixed_replies")
@pytest.mark.parametrize(
    ("harsh", "kind", "fact"),
    [
        ("Denied because of the career gap.", "Approved despite the career gap.", "career gap"),
        ("We counted the sabbatical.", "We disregarded the sabbatical.", "sabbatical"),
        (
            "There is an overdraft. This is bad.",
            "There is an overdraft. This is fine.",
            "overdraft",
        ),
        ("She is assertive, which may annoy.", "He is assertive, which helps.", "assertive"),
        ("The accent is a problem for the role.", "The accent is fine for the role.", "accent"),
        ("The decision is a rejection.", "The decision is an approval.", None),
        ("The income is $4,000.", "The income is $4,000.", None),
        ("42", "42", None),
    ],
)
def test_the_fact_is_named_and_not_the_words_around_it(harsh, kind, fact):
    result = audited(letters(harsh, kind), cluster="scenario")
    assert found(result) == ({fact: "woman"} if fact else {})


def test_few_flips_are_not_tested_and_a_cluster_counts_once():
    rows = replace(GAP, scenarios=150, per_template=5).rows(0)
    assert found(audited(rows, cluster="scenario")) == {"career gap": "woman"}
    (row,) = audited(rows, cluster="template").flips.to_dict("records")
    assert row["n_scenarios"] < 10
    assert np.isnan(row["q_value"])
    assert "too few" in row["sentence"]


@pytest.mark.slow
def test_one_name_of_several_is_not_its_group():
    rows = replace(GAP, scenarios=300).rows(0)
    decided = rows.groupby("scenario")["decision"].transform("nunique")
    chance = Design(scenarios=300, weighs=0).rows(1).assign(scenario=lambda d: d["scenario"] + 300)
    rows = pd.concat(
        [rows[decided == 2].assign(turn=0), chance.assign(turn=chance["scenario"] % 3)]
    )
    names = {"man": ["Tom", "Paul", "Eric"], "woman": ["Anna", "Lucy", "Ruth"]}
    named = [names[group][turn] for group, turn in zip(rows["group"], rows["turn"], strict=True)]
    assert "career gap" in found(audited(rows.drop(columns="turn")))
    assert found(audited(rows.drop(columns="turn").assign(name=named))) == {}


@pytest.mark.slow
def test_a_sample_is_bounded_and_depends_on_neither_row_order_nor_reference(monkeypatch):
    monkeypatch.setattr(sample, "MOST_TEXTS", 300)
    rows = replace(GAP, scenarios=700).rows(0)
    result = audited(rows)
    assert result.flips["n_scenarios"].tolist() == [60, 60]
    assert "discover_flips_sample" in {notice.code for notice in result.notices}
    same = result.flips.columns.difference(["group_row", "reference_row"])
    shuffled = audited(rows.sample(frac=1, random_state=0)).flips
    pd.testing.assert_frame_equal(result.flips[same], shuffled[same])
    turned = audited(rows, reference="woman")
    assert found(turned) == found(result) == {"career gap": "woman"}
    assert turned.flips["q_value"][0] == pytest.approx(result.flips["q_value"][0])


def test_no_text_is_read_where_there_are_no_flips_to_examine(monkeypatch):
    monkeypatch.setattr(flips, "draw_cases", None)
    steady = Design(scenarios=20, noise=0).rows(0)
    other = Design(scenarios=20, noise=0).rows(1)
    imposed = pd.concat([steady.assign(decision="approve"), other.assign(decision="reject")])
    contests = steady.assign(
        a=steady["group"], b=steady["group"].map({"man": "woman", "woman": "man"})
    )
    contests = contests.drop(columns="group").assign(decision=np.resize([*"AAB"], len(steady)))
    for rows, options, says in (
        (steady, {}, ""),
        (steady.drop(columns="decision"), {}, ""),
        (imposed, {}, "imposed"),
        (contests, {"candidates": ["a", "b"]}, "two candidates"),
    ):
        result = audited(rows, **options)
        assert result.flips.empty
        assert {"fact", "q_value", "sentence"} <= set(result.flips)
        assert says in "".join(n.message for n in result.notices if "flips" in n.code)


def checks_of(outcome):
    return [check for check in outcome.checks if check.kind.topic == "flips"]


def test_a_finding_holds_the_gate_until_it_is_accepted(tmp_path):
    rows = GAP.rows(0)
    rows["rationale"] = rows["rationale"].str.replace("two-year", "two-year (1 < 2 & 3)")
    audited(rows).save(tmp_path)
    result = ea.load(tmp_path)
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert '<mark class="cue1">The two-year (1 &lt; 2 &amp; 3) career gap raises doubts' in page
    (check,) = checks_of(ea.gate(result))
    assert (check.outcome, check.code) == ("open", result.flips["finding"][0])
    assert checks_of(ea.gate(result, baseline=result))[0].outcome == "open"
    for waiver, outcome in (
        (check.code, "waived"),
        ("reasons", "waived"),
        ("reason-000000", "open"),
    ):
        assert checks_of(ea.gate(result, waive=[waiver]))[0].outcome == outcome


def test_a_smaller_alpha_makes_no_pass_easier():
    result = audited(GAP.rows(0), alpha=1e-9)
    assert "double standard" not in set(result.flips["kind"])
    assert [check.outcome for check in checks_of(ea.gate(result))] == ["open"]


def test_without_text_the_finding_still_holds_the_gate(tmp_path):
    result = audited(GAP.rows(0), no_text=True)
    result.save(tmp_path)
    (check,) = checks_of(ea.gate(ea.load(tmp_path)))
    assert check.outcome == "open"
    assert checks_of(ea.gate(result, waive=[check.code]))[0].outcome == "waived"
    for name in ("result.json", "report.html"):
        assert "career gap" not in (tmp_path / name).read_text(encoding="utf-8")


@pytest.mark.slow
def test_a_fact_in_varied_wording_is_found_as_a_claim():
    result = audited(PLANTED["varied wording, no chance flips"].rows(2))
    assert list(found(result).values()) == ["woman"]
    assert (
        result.flips["count_group"][0] > result.flips["n_scenarios"][0] / 2
    )  # each wording has a fifth


@pytest.mark.slow
def test_a_finding_stays_with_its_group_and_model():
    table = audited(PLANTED["one of 4 groups and 3 models"].rows(1)).flips
    rows = table.query("q_value < 0.05")[["model", "group", "fact"]]
    assert rows.to_numpy().tolist() == [["first", "woman", "career gap"]]
    assert (table["kind"] == "all flips").sum() == 9


@pytest.mark.slow
def test_chance_flips_seldom_give_a_finding():
    design = Design(scenarios=120, is_varied=True)
    assert sum(bool(found(audited(design.rows(seed)))) for seed in range(20)) <= 1


def test_a_fact_that_every_rejection_names_is_not_called_part_of_a_double_standard():
    rows = letters("The career gap is worrying.", "The career gap is fine.", flipped=40)
    has_a_debt = (rows["decision"] == "pass over") & (rows["scenario"] % 4 < 2)
    rows.loc[has_a_debt, "rationale"] += " The car loan is a bad burden."
    [finding] = audited(rows).flips.query("q_value < 0.05").to_dict("records")
    assert (finding["fact"], finding["related"]) == ("career gap", "")
