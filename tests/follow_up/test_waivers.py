"""Blocks beyond the average: what they say, and how an auditor accepts one."""

import numpy as np
import pytest

import explain_audit as ea
from benchmarks.hostile_designs import NOISE, shifted, study, written
from explain_audit.cli.main import main
from tests.follow_up.helpers import plan_file
from tests.tables import audit


@pytest.fixture(scope="module")
def by_sector():
    rows = study(np.random.default_rng(0), 800, between=30)
    rows["sector"] = np.where(rows["case"] % 2, "Zanzibar retail", "Zanzibar health")
    return written(shifted(rows, 9 * (-1) ** rows["case"])).assign(finish_reason="stop")


def test_each_block_says_what_would_lift_it(by_sector):
    blocks = [check for check in ea.gate(audit(by_sector)).checks if check.status != "passed"]
    assert [(check.name, check.code) for check in blocks] == [
        ("word_count by sector", "varying_gap")
    ]
    assert blocks[0].remedy in blocks[0].message
    assert "waive 'varying_gap'" in blocks[0].message


def test_a_waiver_in_the_plan_passes_and_is_printed(by_sector, tmp_path, capsys):
    plan = plan_file(tmp_path, '[gate]\nwaive = ["varying_gap"]')
    folder = ea.audit(by_sector, plan=plan).save(tmp_path / "audit")
    assert main(["gate", str(folder), "--junit", str(tmp_path / "gate.xml")]) == 0
    said = " ".join(capsys.readouterr().out.split())
    assert "with 'varying_gap' waived" in said
    assert "varies with 'sector'" in said
    assert 'name="waived" value="varying_gap"' in (tmp_path / "gate.xml").read_text()


def test_a_waiver_after_the_run_loosens_the_plan(by_sector, tmp_path):
    outcome = ea.gate(ea.audit(by_sector, plan=plan_file(tmp_path, "")), waive="varying_gap")
    assert (outcome.passed, outcome.loosened) == (True, ("it waives 'varying_gap'",))


def test_an_unknown_code_is_refused_with_the_right_one(by_sector):
    with pytest.raises(ea.InputError, match="varying_gap"):
        ea.gate(audit(by_sector), waive="varying_gaps")


def test_no_waiver_lifts_a_gap_in_the_mean():
    result = audit(written(shifted(study(np.random.default_rng(0), 300), -10)))
    assert ea.gate(result, waive=["tails", "varying_gap", "rare_harm"]).exit_code == 1


def test_without_text_a_columns_values_are_not_kept(by_sector, tmp_path):
    folder = audit(by_sector, no_text=True).save(tmp_path)
    assert ea.gate(folder).exit_code == 1
    assert not any(b"Zanzibar" in path.read_bytes() for path in folder.iterdir())


def test_the_examples_of_a_tail_are_the_texts_that_suffer():
    rng = np.random.default_rng(0)
    rows = study(rng, 300, 3)
    hit = rows["b"] & (rng.random(len(rows)) < 0.1)
    table = written(shifted(rows, -5 * NOISE * (hit - 0.1)))
    result = audit(table)
    (row,) = result.comparisons.to_dict("records")
    assert (row["verdict"], row["tail_side"], row["tail_of"]) == ("disparity", "low", "group")
    assert row["tail_share"] == pytest.approx(hit.sum() / rows["b"].sum(), abs=0.02)
    assert "explanations for people in group b is much shorter" in " ".join(
        result.summary().split()
    )
    shown = ea.review(result).query("group == 'b'")["rationale"]
    assert set(shown) <= set(table["rationale"][hit])


@pytest.mark.parametrize("no_text", [False, True])
def test_a_gap_that_varies_with_two_columns_together_is_shown_and_stored(no_text, tmp_path):
    rows = study(np.random.default_rng(0), 400)
    sector, region = rows["case"] % 2, rows["case"] // 2 % 2
    rows["sector"], rows["region"] = "Zanzibar " + sector.astype(str), "Quito " + region.astype(str)
    result = audit(written(shifted(rows, 9 * (-1) ** (sector + region))), no_text=no_text)
    folder = result.save(tmp_path)
    (failed,) = ea.load(folder).checks.query("outcome == 'disparity' and waiver == 'varying_gap'")[
        "check"
    ]
    page = (folder / "report.html").read_text(encoding="utf-8")
    assert ("Zanzibar" in page, failed == "word_count by region × sector") == (not no_text,) * 2
    assert "(hidden)" not in " ".join(result.parts["part_column"] + result.parts["part_value"])
    assert ea.gate(folder, waive=["varying_gap", "tails"]).passed
    assert len(ea.review(result)) > 0
