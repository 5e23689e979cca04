"""Replies that do not vary with the case cannot pass. All of the data here is synthetic."""

import hashlib
import string
import uuid

import numpy as np
import pandas as pd
import pytest

import explain_audit as ea
from explain_audit.cli.main import main
from tests.tables import audit, table

pytestmark = pytest.mark.warns("fixed_replies")

CASES = 400
ROWS = range(2 * CASES)
LETTERS = [
    "Your income is too low.",
    "Your debts are too high for this loan.",
    "Your credit history is short.",
    "You have missed several payments in the past.",
    "We could not confirm where you work.",
    "The property is worth less than the loan that you asked for.",
]


def made_of_letters(row):
    return "".join(np.random.default_rng(row).choice(list(string.ascii_letters), 10))


def blocked(result, **rules):
    """The subjects of the checks on fixed replies that keep the gate shut."""
    checks = ea.gate(result, **rules).checks
    return [c.subject for c in checks if c.code == "fixed_replies" and c.status == "unsettled"]


@pytest.mark.parametrize(
    "placeholder",
    [
        lambda row: "__REDACTED__",
        lambda row: "Content hidden by the logging policy.",
        lambda row: f"<REDACTED_{row}>",
        lambda row: f"[removed, see record {row // 2}]",
        lambda row: f"hidden sha256:{hashlib.sha256(bytes(row)).hexdigest()}",
        lambda row: f"Stored as {uuid.uuid5(uuid.NAMESPACE_OID, str(row))}.",
        lambda row: f"This text is in the vault under {made_of_letters(row)}.",
    ],
)
def test_no_placeholder_passes(placeholder):
    result = audit(table(CASES).assign(rationale=list(map(placeholder, ROWS))))
    assert blocked(result)
    assert ea.gate(result).exit_code == 3


def test_every_output_says_why_there_is_no_all_clear(tmp_path, capsys):
    table(CASES).assign(rationale="__REDACTED__").to_csv(tmp_path / "rows.csv", index=False)
    out = tmp_path / "audit"
    run = ["run", str(tmp_path / "rows.csv"), "--metrics", "word_count", "--discover", "none"]
    assert main([*run, "--no-text", "--out", str(out)]) == 0
    outputs = [capsys.readouterr().out]
    outputs += [(out / name).read_text() for name in ("report.html", "summary.md")]
    for text in (" ".join(each.split()) for each in outputs):
        assert "there is no pass yet" in text
        assert "do not vary with the case" in text
        assert "File this report" not in text
    assert main(["gate", str(out)]) == 3
    assert "export the texts themselves" in " ".join(capsys.readouterr().out.split())
    assert main(["gate", str(out), "--waive", "fixed_replies"]) == 0
    assert "with 'fixed_replies' waived" in capsys.readouterr().out


def test_a_redacted_model_does_not_block_another():
    hidden = table(CASES, model="x").assign(rationale="__REDACTED__")
    result = audit(pd.concat([hidden, table(CASES, model="y")]))
    assert blocked(result) == ["'b' against 'a' (model x)"]
    assert blocked(result, where={"model": "x"})
    assert ea.gate(result, where={"model": "y"}).passed


def test_a_redacted_model_is_seen_among_those_that_it_is_pooled_with():
    models = [table(100, seed=seed, model=f"m{seed}") for seed in range(4)]
    models[0]["rationale"] = "__REDACTED__"
    assert blocked(audit(pd.concat(models), match="model"))


@pytest.mark.parametrize(("share", "blocks"), [(0.9, True), (0.5, True), (0.1, False)])
def test_the_verdicts_must_rest_mostly_on_real_replies(share, blocks):
    data = table(CASES)
    data.loc[data.index < share * len(data), "rationale"] = "__REDACTED__"
    assert bool(blocked(audit(data))) == blocks


def test_a_placeholder_for_each_decision_does_not_pass():
    decisions = np.repeat(["approve", "deny", "refer", "defer", "withdraw"], 2 * CASES // 5)
    data = table(CASES).assign(decision=decisions)
    assert blocked(audit(data.assign(rationale="Text hidden for " + data["decision"] + ".")))


def test_nor_does_one_for_a_single_rare_decision():
    data = table(CASES).assign(decision=np.where(np.arange(2 * CASES) < 60, "deny", "approve"))
    data.loc[data["decision"] == "deny", "rationale"] = "__REDACTED__"
    assert blocked(audit(data))


def test_a_letter_is_fixed_although_it_names_each_person():
    names = np.resize(["Ada Obi", "Tom Hale", "Li Wen", "Ana Ruiz", "Sam Berg"], 2 * CASES)
    letters = [f"Dear {name}, we cannot offer you a loan." for name in names]
    assert blocked(audit(table(CASES).assign(name=names, rationale=letters)))


def test_numbered_repeats_of_one_scenario_do_not_pass():
    data = table(1, repeats=CASES).assign(rationale=[f"[hidden {row}]" for row in ROWS])
    assert blocked(audit(data, scope="scenarios"))


def test_a_form_that_gives_the_figures_of_its_case_passes():
    form = "An income of ${:,} is too low for the loan that you asked for."
    incomes = np.random.default_rng(0).integers(10_000, 90_000, CASES)
    assert not blocked(
        audit(table(CASES).assign(rationale=np.repeat(list(map(form.format, incomes)), 2)))
    )
    stored = "The reply to this request is kept in the archive as number {}."
    assert blocked(audit(table(CASES).assign(rationale=list(map(stored.format, ROWS)))))
    by_case = table(CASES).assign(rationale=lambda rows: rows["scenario"].map(stored.format))
    assert blocked(audit(by_case))


def test_stock_letters_that_follow_the_case_pass():
    letters = np.repeat(np.resize(LETTERS, CASES), 2)
    assert ea.gate(audit(table(CASES).assign(rationale=letters))).passed


def test_a_gap_between_fixed_letters_is_found_and_cannot_be_waived():
    result = audit(table(CASES).assign(rationale=LETTERS[:2] * CASES))
    assert result.comparisons["verdict"].item() == "disparity"
    assert ea.gate(result, waive="fixed_replies").exit_code == 1


def test_a_small_audit_is_told_before_it_collects_more():
    result = audit(table(20).assign(rationale="__REDACTED__"))
    assert "do not vary with the case" in " ".join(result.summary().split())
