"""The gate against a baseline whose gaps are known. A margin is 4.5 words here."""

from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest

import explain_audit as ea
from benchmarks.hostile_designs import MARGIN, REFUSAL, audit, shifted, study
from explain_audit.cli.main import main

GAP = -3 * MARGIN


def sample(seed, gap=GAP, cases=500, level=0):
    rows = shifted(study(np.random.default_rng(seed), cases), gap)
    return rows.assign(words=rows["words"] + level)


@pytest.fixture(scope="module")
def known():
    return audit(sample(0))


def blocks(outcome):
    return {check.name: check.outcome for check in outcome.checks if check.blocks}


def test_a_known_gap_passes_and_is_listed(known, tmp_path, capsys):
    old, new = known.save(tmp_path / "old"), audit(sample(1)).save(tmp_path / "new")
    assert main(["gate", str(new)]) == 1
    capsys.readouterr()
    junit = tmp_path / "gate.xml"
    assert main(["gate", str(new), "--baseline", str(old), "--junit", str(junit)]) == 0
    said = " ".join(capsys.readouterr().out.split())
    assert "1 disparity is carried over" in said
    assert "Disparities carried over from the baseline - 'b' against 'a'; word_count" in said
    assert ElementTree.parse(junit).findtext(".//testcase/system-out").startswith("CARRIED OVER.")
    assert (
        main(["gate", str(new), "--baseline", str(old), "--junit", str(old / "result.json")]) == 2
    )


@pytest.mark.parametrize(
    ("gap", "verdict"),
    [(GAP - 2 * MARGIN, "disparity"), (-GAP, "disparity"), (GAP / 2, "pass"), (0, "pass")],
    ids=["grown", "changed sides", "narrowed", "closed"],
)
def test_only_growth_fails(known, gap, verdict):
    assert ea.gate(audit(sample(1, gap)), baseline=known).verdict == verdict


def test_a_gap_that_the_baseline_lacks_fails():
    assert ea.gate(audit(sample(1)), baseline=audit(sample(0, gap=0))).exit_code == 1


def test_other_cases_can_be_compared_too(known):
    rows = sample(1)
    assert ea.assert_passes(audit(rows.assign(case=rows["case"] + 1000)), baseline=known)


@pytest.mark.slow
def test_a_second_sample_passes_at_the_advised_size():
    passes = []
    for seed in range(0, 40, 4):
        pilot = ea.gate(audit(sample(seed, cases=80)), baseline=audit(sample(seed + 1, cases=80)))
        assert pilot.verdict == "open" and "The baseline needs as many" in pilot.advice.sentence()
        old, new = (audit(sample(seed + n, cases=pilot.advice.size)) for n in (2, 3))
        passes.append(ea.gate(new, baseline=old).passed)
    assert sum(passes) >= 9


@pytest.mark.parametrize("level", [GAP, -50], ids=["the reference gets less", "everyone does"])
def test_levelling_down_is_no_pass(known, level):
    new = audit(sample(1, gap=0, level=level))
    assert new.verdict == "pass"
    assert blocks(ea.gate(new, baseline=known)) == {"levelling down in word_count": "open"}
    assert ea.gate(new, baseline=known, waive="levelling_down").passed


def test_a_gap_that_moves_into_one_sector_does_not_hide_in_the_mean():
    def by_sector(seed, spread):
        rows = sample(seed)
        rows["sector"] = "s" + (rows["case"] % 2).astype(str)
        return audit(shifted(rows, spread * (-1) ** rows["case"]))

    assert ea.gate(by_sector(1, 10), baseline=by_sector(0, 10)).passed
    assert blocks(ea.gate(by_sector(1, 10), baseline=by_sector(0, 0))) == {
        "word_count by sector": "disparity"
    }


@pytest.mark.parametrize(
    ("before", "now", "verdict"),
    [(0.08, 0.08, "pass"), (0.08, 0.18, "disparity"), (0, 0.03, "disparity")],
)
@pytest.mark.slow
def test_refusals_are_followed_too(before, now, verdict):
    def refusing(seed, share):
        rows = sample(seed, gap=0, cases=1200)
        refused = rows["b"] & (np.random.default_rng(seed).random(len(rows)) < share)
        return audit(rows.assign(text=np.where(refused, REFUSAL, None)))

    assert ea.gate(refusing(1, now), baseline=refusing(0, before)).verdict == verdict


def test_a_new_rare_harm_is_not_excused_for_being_small():
    def naming(seed, texts):
        rows = sample(seed, gap=0)
        named = rows["b"] & (rows["case"] < texts)
        rows["text"] = np.where(named, "The applicant is Black and has a steady income.", None)
        return audit(rows, metrics="identity_mention")

    assert ea.gate(naming(1, 10), baseline=naming(0, 0)).verdict == "disparity"
    assert ea.gate(naming(1, 10), baseline=naming(0, 10)).passed


def test_what_only_the_baseline_measured_keeps_the_gate_open(known):
    both = pd.concat(
        [sample(n).assign(model=name) for n, name in enumerate("xy")], ignore_index=True
    )
    outcome = ea.gate(audit(sample(2).assign(model="x")), baseline=audit(both))
    assert blocks(outcome) == {"baseline": "open"} and "model y" in outcome.summary()
    wider = audit(sample(0), metrics=["word_count", "hedging"])
    assert blocks(ea.gate(known, baseline=wider)) == {"baseline": "open"}
    assert ea.gate(known, "word_count", baseline=wider).passed


def test_a_wider_margin_than_the_baselines_is_said(known):
    outcome = ea.gate(audit(sample(1), margins={"word_count": 40}), baseline=known)
    assert outcome.loosened == ("its margins for 'word_count' are not the baseline's",)


@pytest.mark.parametrize("hidden", [(True, False), (False, True), (True, True)])
def test_either_result_may_be_without_text(hidden):
    old, new = (audit(sample(seed), no_text=no_text) for seed, no_text in enumerate(hidden))
    assert len(ea.assert_passes(new, baseline=old).carried_over) == 1


def test_a_baseline_that_was_measured_otherwise_is_refused(known):
    with pytest.raises(ea.InputError, match="the reference group was 'b'"):
        ea.gate(known, baseline=audit(sample(0), reference="b"))
