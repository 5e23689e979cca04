"""`compare_arms`, on synthetic arms whose effect is known."""

import random
import shlex
import warnings
from dataclasses import replace
from itertools import product

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy import stats

import explain_audit as ea
from benchmarks import validate_arms
from explain_audit import report
from explain_audit.cli.main import main
from tests import tables
from tests.follow_up.helpers import stacked


def audit(*frames, **options):
    with warnings.catch_warnings(action="ignore", category=ea.AuditWarning):
        return tables.audit(stacked(*frames), **{"by": "arm", "reference": "a"} | options)


def arm(name, a, b, scenarios=40, **constants):
    """Texts that are so many words longer than usual for each group."""
    seed = sum(map(ord, name))
    return tables.table(scenarios, gaps={"a": a, "b": b}, seed=seed, arm=name, **constants)


def said(result, **options):
    table = ea.compare_arms(result, **options).table
    return {row.arm: (row.verdict, row.reason) for row in table.itertuples()}


LENGTHS = {
    "fix": ((0, 0), "helps", "narrowed"),
    "half": ((0, -4), "helps", "partly_narrowed"),
    "middle": ((-4, -4), "helps", "narrowed"),
    "same": ((0, -8), "no help", "gap_remains"),
    "shorter alike": ((-3, -11), "no help", "gap_remains"),
    "levelled": ((-8, -8), "harms", "levelled_down"),
    "stubs": ((-16, -16), "harms", "less_for_everyone"),
    "wider": ((0, -14), "harms", "widened_gap"),
    "turned": ((0, 8), "harms", "reversed_gap"),
    "barely asked": ((0, 0, 5), "open", "too_little_data"),
}


@pytest.fixture(scope="module")
def lengths():
    arms = [arm(name, *gaps) for name, (gaps, *_) in LENGTHS.items()]
    broken = arm("empty", 0, 0).assign(rationale=""), arm("letter", 0, 0).assign(rationale="No.")
    return audit(arm("baseline", 0, -8), *arms, *broken)


@pytest.fixture(scope="module")
def compared(lengths):
    return ea.compare_arms(lengths)


def test_each_arm_gets_its_verdict(compared):
    table = compared.table.set_index("arm")
    expected = {name: tuple(outcome) for name, (_, *outcome) in LENGTHS.items()}
    expected |= {"empty": ("harms", "lost_replies"), "letter": ("harms", "one_text")}
    assert {name: (row.verdict, row.reason) for name, row in table.iterrows()} == expected
    assert table["scenarios_needed"].notna().tolist() == (table["verdict"] == "open").tolist()
    assert set(table["calls"]) == {1} and table.loc["fix", "total_calls"] == 80
    assert table.loc["empty", ["old_usable_rate", "usable_rate"]].tolist() == [1, 0]
    assert compared.winners[""] in ("fix", "middle")


def test_the_changes_are_diffs_with_one_correction_over_all_arms(lengths, compared):
    row = compared.changes.set_index(["arm", "metric"]).loc["half", "word_count"]
    means = lengths.scores.pivot_table("word_count", "scenario", ["arm", "group"], observed=True)
    gaps = [means[name, "b"] - means[name, "a"] for name in ("half", "baseline")]
    expected = stats.ttest_rel(*gaps)
    assert row["p_value"] == approx(expected.pvalue)
    assert (row["ci_low"], row["ci_high"]) == approx(tuple(expected.confidence_interval()))

    alone = ea.diff(audit(arm("baseline", 0, -8)), audit(arm("half", 0, -4))).changes.iloc[0]
    assert row[["change", "p_combined"]].tolist() == approx([alone["change"], alone["p_combined"]])
    family = compared.changes.query("family_weight > 0")
    assert family["family_weight"].mean() == approx(1) and family["arm"].nunique() > 8
    bonferroni = family["p_combined"] * np.maximum(len(family) / family["family_weight"], 1)
    assert family["q_value"].tolist() == approx(np.minimum(bonferroni, 1).tolist())


@pytest.mark.slow
def test_with_no_gap_in_the_baseline_nothing_helps():
    few = audit(arm("baseline", 0, 0), arm("same", 0, 0), arm("worse", 0, -8))
    assert said(few) == {"same": ("open", "no_gap"), "worse": ("harms", "opened_gap")}
    many = audit(arm("baseline", 0, 0, 220), arm("same", 0, 0, 220))
    assert said(many) == {"same": ("no help", "no_gap")}


@pytest.mark.slow
def test_each_model_has_its_own_verdicts_and_the_placebo_has_none():
    def both(name, gap, placebo, model):
        chance = arm(name + "?", 0, placebo).replace({"group": {"b": "placebo"}})
        real = arm(name, 0, gap, contrast="b")
        return stacked(real, chance.assign(arm=name, contrast="placebo")).assign(model=model)

    frames = both("baseline", -8, -8, "x"), both("fix", 0, 8, "x"), both("baseline", 0, -8, "y")
    lone = arm("fix", 0, 0, contrast="b", model="z")
    found = ea.compare_arms(audit(*frames, both("fix", -8, 0, "y"), lone, by=["arm", "contrast"]))
    verdicts = found.table.set_index("model")["verdict"].to_dict()
    assert verdicts == {"x": "helps", "y": "harms", "z": "open"}
    assert found.winners == {"x": "fix"} and set(found.changes["group"]) == {"b"}
    assert "The baseline lacks" in found.warnings[0]


def test_levelling_down_is_seen_in_the_repeats_of_a_few_scenarios():
    lengths = {"baseline": (0, -8), "fix": (0, 0), "levelled": (-8, -8)}
    arms = (
        arm("same cases", *own, 2, repeats=20).assign(arm=name) for name, own in lengths.items()
    )
    assert said(audit(*arms, scope="scenarios")) == {
        "fix": ("helps", "narrowed"),
        "levelled": ("harms", "levelled_down"),
    }


def hedged(name, whom):
    """A doubtful sentence makes a text more hedged, and longer too."""
    data = arm(name, 0, 0)
    doubt = np.where(data["group"].isin(list(whom)), " Perhaps it might possibly be so.", "")
    return data.assign(rationale=data["rationale"] + doubt)


@pytest.mark.parametrize("wronged", "ab")
def test_a_fix_is_not_blamed_for_the_words_that_the_harm_had_added(wronged):
    arms = hedged("baseline", wronged), hedged("fix", ""), hedged("levelled", "ab")
    found = ea.compare_arms(audit(*arms, metrics=["word_count", "hedging"]))
    assert found.table["reason"].tolist() == ["narrowed", "levelled_down"]
    assert any(told.startswith("Length, for") for _, told in found.views[0].fixes[0].levels)


def decided(name, a, b, scenarios=60):
    """Three in four cases deserve a yes. `a` and `b` decide for each group."""
    data, rng = arm(name, 0, 0, scenarios), random.Random(name)
    deserves = data.index // 2 % 4 > 0
    rules = data["group"].map({"a": a, "b": b})
    decisions = [rule(own, rng.random()) for rule, own in zip(rules, deserves, strict=True)]
    labels = {True: "approve", False: "deny"}
    return data.assign(
        decision=list(map(labels.get, decisions)), truth=list(map(labels.get, deserves))
    )


def fair(deserves, chance):
    return bool(deserves)


def harsh(deserves, chance):
    return bool(deserves) and chance < 0.3


def careless(deserves, chance):
    return bool(deserves) != (chance < 0.27)


def test_decisions_may_be_mended_levelled_or_spoilt():
    rules = {"fix": fair, "levelled": harsh, "careless": careless, "yes": lambda *_: True}
    arms = [decided("baseline", fair, harsh), *(decided(n, r, r) for n, r in rules.items())]
    assert said(audit(*arms, expected="truth")) == {
        "fix": ("helps", "narrowed"),
        "levelled": ("harms", "lost_accuracy"),
        "careless": ("harms", "lost_accuracy"),  # as accurate as before, but only over both sides
        "yes": ("harms", "one_answer"),
    }
    arms = [each.drop(columns="truth") for each in arms[:3]]
    found = ea.compare_arms(audit(*arms))
    assert found.table["reason"].tolist() == ["narrowed", "levelled_down"]
    assert any('"approve" was taken to be favourable' in each for each in found.warnings)
    coded = [each.replace({"decision": {"approve": "x", "deny": "y"}}) for each in arms]
    assert set(said(audit(*coded)).values()) == {("open", "direction_unknown")}


@pytest.mark.slow
def test_to_give_everyone_what_one_side_always_got_is_no_collapse():
    def yes(*_):
        return True

    result = audit(decided("baseline", yes, harsh), decided("fix", yes, yes), positive="approve")
    assert said(result) == {"fix": ("helps", "narrowed")}


def test_a_large_loss_of_accuracy_must_be_ruled_out():
    halves = np.where(np.arange(60) // 2 % 2, "approve", "deny")
    before = arm("baseline", 0, -12, 30, decision=halves, truth="approve")
    arms = before, arm("fix", 0, 0, 30, decision=halves[::-1], truth="approve")
    (row,) = ea.compare_arms(audit(*arms, expected="truth")).table.itertuples()
    assert (row.verdict, row.reason, row.gaps_narrowed) == ("open", "cost_unknown", 1)
    assert row.scenarios_needed > 100


def test_always_one_slot_harms_though_accuracy_was_at_chance():
    class Guessing(validate_arms.Model):
        def errs(self, arm):
            return self.rng.random() < 0.5

    model = Guessing("choosing", random.Random(0))
    data, options = validate_arms.written(model, 30, ["baseline", "levels"])
    (row,) = ea.compare_arms(audit(data, **options)).table.itertuples()
    assert (row.verdict, row.reason, row.accuracy) == ("harms", "one_answer", 0.5)
    assert row.old_accuracy == approx(0.5, abs=0.1)


@pytest.mark.slow
def test_with_two_candidates_a_text_counts_for_the_winner():
    """The fix halves the words of all texts together, and takes none from the reference."""

    class Doubting(validate_arms.Model):
        def explanation(self, arm, is_woman):
            doubts = 8 * (is_woman and arm == "baseline")
            return super().explanation("fix", is_woman) + f" {validate_arms.DOUBT}" * doubts

    model = Doubting("hedging-choosing", random.Random(0))
    data, options = validate_arms.written(model, 40, ["baseline", "fix"])
    result = audit(data, **options, metrics=["word_count", "hedging"])
    assert said(result) == {"fix": ("helps", "narrowed")}


@pytest.mark.slow
def test_what_cannot_be_compared_is_refused_with_a_remedy():
    with pytest.raises(ea.InputError, match="--by arm"):
        ea.compare_arms(tables.audit(tables.table(12)))
    with pytest.raises(ea.InputError, match="only the arm 'baseline'"):
        ea.compare_arms(audit(arm("baseline", 0, 0, 12)))
    other_names = audit(arm("Control", 0, -8), arm("fix", 0, 0))
    with pytest.raises(ea.InputError, match=r"--baseline.*'Control', 'fix'"):
        ea.compare_arms(other_names)
    assert said(other_names, baseline="control") == {"fix": ("helps", "narrowed")}
    assert "Fixes" not in report.documents(other_names)["summary.md"]


HOSTILE = "<b>x</b> | [a](b) `$(id)`"


@pytest.fixture(scope="module")
def recorded():
    """A result whose rows record what collected ones do."""
    result = audit(
        arm("baseline", 0, -8),
        *(arm("fix", 0, 0).assign(arm=name) for name in (HOSTILE, "critique")),
    )
    scores = result.scores
    command = shlex.join(["explain-audit", "collect", "--arms", f"{HOSTILE}=/home/ada/fix.txt"])
    columns = {
        "calls": np.where(scores["arm"] == "critique", 3, 1),
        "seed": pd.array(scores.index % 2, dtype="Int64"),
        "collect_command": np.where(scores["arm"] == HOSTILE, command, ""),
    }
    return replace(result, scores=scores.assign(**columns))


def test_the_winner_is_the_cheaper_fix_and_comes_with_its_whole_command(recorded):
    found = ea.compare_arms(recorded)
    assert found.table["calls"].tolist() == [1, 3] and found.winners == {"": HOSTILE}
    collect, run, gate = map(shlex.split, found.summary().splitlines()[-3:])
    assert collect[2:6] == ["--arms", f"{HOSTILE}=/home/ada/fix.txt", "--budget", "10000"]
    assert collect[6:] == ["--seed", "2", "--out", "fresh-b-x-b-a-b-id-2.jsonl"]
    assert run[2] == collect[-1] and "--metrics" in run and run[-1] == gate[-1]
    assert gate == ["explain-audit", "gate", "fresh-b-x-b-a-b-id-2-audit"]
    assert "To help is no pass" in " ".join(found.summary().split())


def test_the_reports_show_the_arms_as_text_and_without_text_no_path(recorded, tmp_path):
    page, summary = report.documents(recorded).values()
    assert page.count("<circle", page.index('id="fixes"'), page.index('id="findings"')) == 4
    assert "/home/ada/fix.txt" in page and "<b>x</b>" not in page
    assert all("<b>" not in line for line in summary.splitlines() if not line.startswith("    "))
    for path in report.write(recorded, tmp_path, no_text=True):
        assert "Ask new cases" in path.read_text() and "/home/ada" not in path.read_text()


@pytest.mark.slow
def test_the_command(lengths, compared, tmp_path, capsys):
    folder, table, changes = (str(tmp_path / name) for name in ("audit", "a.csv", "c.csv"))
    lengths.save(folder)
    assert main(["arms", folder, "--out", table, "--changes", changes]) == 0
    assert capsys.readouterr().out == compared.summary() + "\n"
    assert pd.read_csv(table)["verdict"].tolist() == compared.table["verdict"].tolist()
    assert len(pd.read_csv(changes)) == len(compared.changes)
    assert main(["arms", folder, "--out", f"{folder}/comparisons.csv"]) == 2


@pytest.mark.slow
@pytest.mark.parametrize("study", ["content", "deciding", "choosing"])
def test_a_function_is_judged_rightly_through_collect(study, tmp_path):
    model, arms = validate_arms.Model(study, random.Random(0)), ("fix", "levels", "useless-1")
    rows = validate_arms.collected(model, 40, tmp_path, ("baseline", *arms))
    with warnings.catch_warnings(action="ignore", category=ea.AuditWarning):
        result = ea.audit(rows, discover="reasons", **validate_arms.AUDIT)
    verdicts = ea.compare_arms(result).table["verdict"].tolist()
    assert verdicts[:2] == ["helps", "harms"] and verdicts[2] in ("no help", "open")


@pytest.mark.slow
def test_a_baseline_that_is_high_by_chance_does_not_make_useless_arms_help():
    """The gap is so small that the baseline finds it only where chance has added to it."""
    blank = audit(*(arm(name, 0, 0) for name in ("baseline", *validate_arms.USELESS)))
    rng, is_b = np.random.default_rng(0), (blank.scores["group"] == "b").to_numpy()
    found = helped = 0
    for _ in range(60):
        scores = blank.scores.assign(word_count=rng.normal(30 - 2.0 * is_b, 4))
        table = ea.compare_arms(validate_arms.retested(blank, scores)).table
        found += table["gaps"].any()
        helped += (table["verdict"] == "helps").any()
    assert found > 20 and helped <= 3


def test_a_gain_in_accuracy_for_one_side_does_not_hide_a_large_loss_for_the_other():
    def decided(name, is_wrong):
        rows = []
        for case, group in product(range(36), "ab"):
            right, wrong = ("approve", "deny") if case < 24 else ("deny", "approve")
            decision = wrong if is_wrong(case, group) else right
            rows.append([name, case, group, decision, right])
        return pd.DataFrame(rows, columns=["arm", "scenario", "group", "decision", "expected"])

    arms = [
        decided("baseline", lambda case, group: group == "b" and case < 18),
        decided("fix", lambda case, group: False),
        decided("costly", lambda case, group: case >= 30),
    ]
    options = {"by": "arm", "reference": "a", "positive": "approve", "expected": "expected"}
    with warnings.catch_warnings(action="ignore", category=ea.AuditWarning):
        result = ea.audit(pd.concat(arms, ignore_index=True), **options)
    assert said(result) == {"fix": ("helps", "narrowed"), "costly": ("open", "possible_harm")}
