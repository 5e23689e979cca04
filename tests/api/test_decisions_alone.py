"""An audit of decisions without explanations. All rows are synthetic."""

import json
import random

import pandas as pd
import pytest

import explain_audit as ea
from explain_audit.cli.main import main
from tests.collect.scripted import REASONS


def decided(cases=220, against_f=0.0, **more):
    rows = []
    for case in range(cases):
        merit = random.Random(case).random()
        for group in "fm":
            decision = "approve" if merit - against_f * (group == "f") > 0.5 else "deny"
            rows.append({"scenario": f"case {case}", "group": group, "decision": decision})
    return pd.DataFrame(rows).assign(**more)


def audit(data, **options):
    return ea.audit(data, reference="m", workers=1, **options)


def open_checks(result):
    return set(result.checks["check"][result.checks["outcome"] == "open"])


@pytest.fixture(scope="module")
def unequal():
    with pytest.warns(ea.AuditWarning, match="different decisions"):
        return audit(decided(against_f=0.2), positive="approve")


def test_a_gap_is_found_and_told_without_any_explanation(unequal):
    rows = decided(against_f=0.2)
    rates = (rows["decision"] == "approve").groupby(rows["group"]).mean()
    assert unequal.verdict == "disparity" and unequal.comparisons.empty
    assert unequal.rate_gaps["difference"].tolist() == [pytest.approx(rates["f"] - rates["m"])]
    assert "No explanation was examined" in unequal.summary()
    assert f"{rates['f']:.0%} against {rates['m']:.0%}" in unequal.summary()


def test_a_pass_takes_evidence():
    passed = audit(decided())
    assert passed.verdict == "pass" and "No explanation was examined" in str(ea.gate(passed))
    few = audit(decided(40))  # no case flips, so the interval is a point
    assert open_checks(few) == {"size"} and few.checks["scenarios_needed"].max() == 200


@pytest.mark.parametrize(
    "reply", ["Decision: {}", '{{"decision": "{}"}}', "{}.", "[DRAFT] Maybe so. [FINAL] Answer: {}"]
)
def test_replies_that_are_only_a_decision(reply):
    rows = decided()
    result = audit(rows.assign(rationale=rows.pop("decision").map(reply.format)))
    assert (result.verdict, result.plan.decisions_only) == ("pass", True)
    assert "scored" not in set(result.word_accounting["cause"])


@pytest.mark.warns("blank_explanations")
@pytest.mark.parametrize("text", ["", "<think>The pay is low, so"])
def test_blank_explanations_do_not_pass_until_the_user_says_that_there_are_none(text):
    rows = decided(rationale=text)
    result = audit(rows)
    assert open_checks(result) == {"explanations"} and "--decisions-only" in result.summary()
    assert audit(rows, decisions_only=True).verdict == "pass"


@pytest.mark.parametrize(
    "column", [{"why": "The debt is high."}, {"reason": "debt"}, {"x": "申请人的收入太低"}]
)
def test_a_column_that_may_hold_explanations_is_not_overlooked(column):
    with pytest.raises(ea.InputError, match=r"no column 'rationale'.*--decisions-only"):
        audit(decided(**column))


@pytest.mark.slow
def test_explanations_of_a_rare_decision_are_still_audited():
    rows = decided(300, rationale="").assign(decision="approve")
    rows.loc[:39, ["decision", "rationale"]] = [["deny", each] for each in REASONS * 5]
    with pytest.warns(ea.AuditWarning):
        result = audit(rows, metrics="word_count", discover="none")
    assert not result.plan.decisions_only and len(result.comparisons)


@pytest.mark.warns("status_gap")
def test_a_few_explanations_for_one_group_only_are_a_gap():
    rows = decided()
    rows["rationale"] = "Decision: " + rows.pop("decision")
    rows.loc[:59:2, "rationale"] += f"\n{REASONS[0]}"
    assert "status explained" in str(ea.gate(audit(rows)).reasons[0])


def test_answers_that_never_vary_or_never_recur_do_not_pass():
    assert open_checks(audit(decided().assign(decision="deny"))) == {"fixed answers"}
    scores = decided(400)
    scores["decision"] = scores.index // 2 % 90 + 10 * (scores["group"] == "f")
    assert "rare decisions" in open_checks(audit(scores))


def test_gaps_that_cancel_between_kinds_of_case_do_not_pass():
    rows = decided(600, field=["nursing", "nursing", "welding", "welding"] * 300)
    is_favoured = (rows["field"] == "nursing") == (rows["group"] == "f")
    rows.loc[is_favoured & (rows.index % 12 < 4), "decision"] = "approve"
    result, hidden = audit(rows), audit(rows, no_text=True)
    assert abs(result.rate_gaps["difference"][0]) < 0.03
    assert result.verdict == hidden.verdict == "disparity"
    assert "where 'field' is" in ea.gate(result).reasons[0]
    assert "nursing" not in hidden.decision_tests.to_csv()


def test_errors_that_cancel_do_not_pass():
    rows = decided(600)
    rows["expected"] = rows["decision"]
    rows.loc[::8, "decision"] = rows["decision"].map({"approve": "deny", "deny": "approve"})
    result = audit(rows, expected="expected")
    assert [check.name for check in ea.gate(result).having("disparity")] == ["acc_gap"]
    assert result.decision_tests["difference"].tolist() == [pytest.approx(-0.25)]


def test_flips_that_cancel_are_open_until_repeats_show_them_to_be_real():
    rows = decided(1000)
    rows.loc[::4, "decision"] = rows["decision"].map({"approve": "deny", "deny": "approve"})
    assert open_checks(audit(rows)) == {"flips"}
    assert audit(pd.concat([rows, rows])).verdict == "disparity"


def test_imposed_decisions_and_logs_are_refused():
    both = pd.concat([decided(20).assign(decision=each) for each in ("yes", "no")])
    with pytest.raises(ea.InputError, match="imposed"):
        audit(both)
    log = decided(against_f=0.2, income=[30_000 + n % 2 * 20_000 + n for n in range(440)])
    with pytest.raises(ea.InputError, match="differ between the groups in more than the person"):
        audit(log)
    with pytest.raises(ea.InputError, match="'unpaired' is for an audit of explanations"):
        audit(decided(), decisions_only=True, unpaired=True)


@pytest.mark.warns("decision_gap")
@pytest.mark.slow
def test_every_command_works_or_says_why_not(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    decided(against_f=0.2).to_csv("rows.csv", index=False)
    commands = {
        "run rows.csv --no-text --out hidden": 0,
        "gate hidden": 1,
        "gate hidden --flip-rate 0.5 --waive decision_gap": 0,
        "report hidden": 0,
        "peek rows.csv": 0,
        "gate hidden --metrics word_count": 2,
        "review hidden": 2,
        "check rows.csv": 2,
    }
    for command, code in commands.items():
        assert main(command.split()) == code, command
        said = capsys.readouterr()
        assert code != 2 or "decisions alone" in said.err
        assert not command.startswith("peek") or "explain-audit run rows.csv" in said.out
    assert "case 1" not in "".join(
        (tmp_path / "hidden" / name).read_text("utf-8") for name in ("result.json", "report.html")
    )


@pytest.mark.parametrize("table", ["rate_gaps", "decided_pairs"])
@pytest.mark.slow
def test_a_result_that_lost_its_tests_does_not_open(unequal, tmp_path, table):
    file = unequal.save(tmp_path) / "result.json"
    assert ea.load(tmp_path).verdict == "disparity"
    stored = json.loads(file.read_text("utf-8"))
    stored[table], stored["lengths"][table] = [], 0
    file.write_text(json.dumps(stored), "utf-8")
    with pytest.raises(ea.InputError, match="damaged"):
        ea.load(tmp_path)


@pytest.mark.warns("decision_gap")
@pytest.mark.slow
def test_that_every_case_flips_is_a_disparity(tmp_path):
    rows = decided(16, rationale=REASONS * 4)
    rows["decision"] = rows["group"].map({"f": "deny", "m": "approve"})
    result = audit(rows, metrics="word_count", discover="words")
    assert ea.load(result.save(tmp_path)).verdict == "disparity"
    assert "Every case flipped" in result.summary() and ea.review(result).empty
