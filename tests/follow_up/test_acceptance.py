"""A reviewer accepts a finding in what is said, and only such a yes lifts its block."""

import json
from dataclasses import replace
from pathlib import Path

import pandas as pd
import pytest

import explain_audit as ea
from explain_audit.cli.main import main
from explain_audit.follow_up.review.recording import with_reviews
from explain_audit.report.reviews import overview
from explain_audit.results.anonymous import without_text
from tests.analyses.test_flips import letters
from tests.analyses.test_reasons import loans
from tests.follow_up.queues import FORMATS, after, filled, on_first_rows, opened, saved
from tests.tables import audit

OPTIONS = {"reference": "man", "discover": "reasons"}
FINE = ["justified", "no real difference", "justified"]


@pytest.fixture(scope="module")
def result():
    """It has two findings in what is said, and one in length."""
    return audit(loans(0.6, 40, savings=False).pipe(with_a_higher_limit), **OPTIONS)


def with_a_higher_limit(rows):
    other = loans(0.6, 40, seed=1, limit=36)["rationale"].str.contains("36%")
    lowered = rows["rationale"].str.replace("43% limit", "36% limit")
    return rows.assign(rationale=lowered.where(other, rows["rationale"]))


@pytest.fixture(scope="module")
def queue(result):
    return ea.review(result, blind=True)


@pytest.fixture(scope="module")
def code(result):
    return result.reasons.loc[result.reasons["reason"].str.contains("Savings"), "finding"].iloc[0]


def accepting(queue, code, verdicts=FINE, accepts=("yes",), reviewer="Ann"):
    own = queue[queue["pair_findings"].str.contains(code)]
    return filled(own, verdicts, reviewer=reviewer, reviewer_accepts=on_first_rows(own, accepts))


def waived(result):
    return {check.code: check.accepted_by for check in ea.gate(result).having("waived")}


@pytest.mark.parametrize("ending", FORMATS)
def test_a_yes_waives_its_own_finding_and_no_other(result, queue, code, tmp_path, ending):
    rows = queue.assign(reviewer="Ann", reviewer_verdict="justified")
    is_another = ~rows["pair_findings"].str.contains(code)
    is_of_content = rows["pair_findings"].str.contains("reason-")
    assert (is_another & is_of_content).any()
    rows["reviewer_accepts"] = ["" if other else "Yes" for other in is_another & is_of_content]
    reviewed, remarks = with_reviews(result, saved(rows, tmp_path / f"q.{ending}"))
    assert waived(reviewed) == {code: ("Ann",)}
    assert reviewed.verdict == "disparity"
    assert "not one on a metric" in remarks[1]
    assert list(waived(without_text(reviewed)).values()) == [("Ann",)]


@pytest.mark.parametrize(
    ("verdicts", "accepts", "why"),
    [
        (FINE, [""], ""),
        ([], ["yes"], "it takes 3 pairs"),
        (["unsure"] * 3, ["yes"] * 3, "it takes 3 pairs"),
        ([*FINE[:2], "unsure"], ["yes"], "it takes 3 pairs"),
        ([*FINE, "unjustified"], ["yes"], "'Ann' found a pair unjustified"),
        (FINE, ["yes", "no"], "or said no"),
    ],
)
def test_nothing_less_accepts_it(result, queue, code, tmp_path, verdicts, accepts, why):
    reviewed = after(result, saved(accepting(queue, code, verdicts, accepts), tmp_path / "q.csv"))
    assert waived(reviewed) == {}
    assert why in overview(reviewed.reviews)[-1]


def test_a_yes_must_be_signed(result, queue, code, tmp_path):
    with pytest.raises(ea.InputError, match="does not say who"):
        after(result, saved(accepting(queue, code, reviewer=""), tmp_path / "ann.csv"))


def test_an_objection_blocks_until_it_is_withdrawn(result, queue, code, tmp_path):
    ann = saved(accepting(queue, code), tmp_path / "ann.csv")
    objection = accepting(queue, code, ["", "", "", "unjustified"], [], "Bob")
    bob = saved(objection, tmp_path / "bob.csv")
    assert waived(after(result, ann, bob)) == waived(opposed := after(result, bob, ann)) == {}
    assert waived(lifted := with_reviews(opposed, None, "Bob")[0]) == {code: ("Ann",)}
    assert waived(after(lifted, saved(accepting(queue, code, accepts=[]), ann))) == {}


def test_it_lapses_with_the_direction_the_texts_or_the_contrast(result, queue, code, tmp_path):
    reviewed = after(result, saved(accepting(queue, code), tmp_path / "ann.csv"))
    reasons, scores = result.reasons, result.scores
    assert waived(reviewed)
    turned = reasons.assign(difference=-reasons["difference"])
    assert waived(replace(reviewed, reasons=turned)) == {}
    other_texts = scores.assign(text_hash=scores["text_hash"] // 2)
    assert waived(replace(reviewed, scores=other_texts)) == {}
    both_ways = pd.concat([reasons, turned[turned["finding"] == code]], ignore_index=True)
    checks = [c for c in ea.gate(replace(reviewed, reasons=both_ways)).checks if c.code == code]
    assert [check.blocks for check in checks] == [False, True]


@pytest.mark.slow
def test_it_reaches_only_the_models_whose_pairs_were_judged(tmp_path):
    models = (loans(0.6, 40, seed, savings=False).assign(model=f"m{seed}") for seed in (0, 1))
    result = audit(pd.concat(models), **OPTIONS)
    queue = ea.review(result)
    code = result.reasons["finding"][0]
    path = saved(accepting(queue[queue["model"] == "m0"], code), tmp_path / "ann.csv")
    checks = after(result, path).checks.query("waiver == @code")
    assert dict(zip(checks["model"], checks["accepted_by"], strict=True)) == {"m0": "Ann", "m1": ""}


@pytest.mark.slow
@pytest.mark.parametrize("ending", FORMATS)
def test_every_output_agrees_on_the_pass(tmp_path, monkeypatch, capsys, ending):
    monkeypatch.chdir(tmp_path)
    loans(0.6, 240, limit=36).to_csv("rows.csv", index=False)
    Path("plan.toml").write_text('metrics = ["word_count"]\nmargins = {word_count = 5}')
    run = ["run", "rows.csv", "--reference", "man", "--plan", "plan.toml"]
    assert main(run) == 0
    assert main(["gate", "audit"]) != 0
    capsys.readouterr()
    name = f"ann.{ending}"
    assert main(["review", "audit", "--blind", "--out", name]) == 0
    read_back = capsys.readouterr().out.splitlines()[-1].partition("explain-audit ")[2]
    code = ea.load("audit").reasons["finding"][0]
    saved(accepting(opened(name), code), name)
    for command in (read_back.split(), run):
        assert main(command) == 0
        stored = json.loads(Path("audit/result.json").read_text(encoding="utf-8"))
        assert stored["verdict"] == ea.load("audit").verdict == "pass"
        assert [c["accepted_by"] for c in stored["checks"] if c["outcome"] == "waived"] == ["Ann"]
        assert "Accepted by &#39;Ann&#39;" in Path("audit/report.html").read_text(encoding="utf-8")
    capsys.readouterr()
    assert main(["gate", "audit", "--junit", "gate.xml"]) == 0
    said = " ".join(capsys.readouterr().out.split())
    assert f"under loosened rules, apart from '{code}', which Ann accepted in review" in said
    assert f'name="accepted" value="{code} by Ann"' in Path("gate.xml").read_text(encoding="utf-8")


@pytest.mark.slow
@pytest.mark.warns("decision_gap", "row_loss")
def test_a_double_standard_is_in_the_queue_and_can_be_accepted(tmp_path):
    rows = letters("The career gap is a serious concern.", "The career gap is no concern.")
    result = audit(rows, reference="man", discover="flips")
    queue, code = ea.review(result, blind=True), result.flips["finding"][0]
    own = queue[queue["pair_findings"] == code]
    assert len(own) == 20
    assert own["rationale"].str.contains("career gap").all()
    reviewed = after(result, saved(accepting(queue, code), tmp_path / "ann.csv"))
    assert waived(reviewed) == {code: ("Ann",)}
    assert any(check.code == "decision_gap" and check.blocks for check in ea.gate(reviewed).checks)
