"""With `no_text`, no output holds a person's name."""

import re

import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import explain_audit as ea
from explain_audit import report
from explain_audit.cli.main import main
from tests.results import outputs
from tests.tables import audit, table

PEOPLE = {"a": ["Thaddeus O'Quill", "Bram Vexley"], "b": ["Zoë Nkemelu", "Ifeoma Adeyinka"]}
SECRET = re.compile(
    "(?i)thaddeus|quill|bram|vexley|zoë|zo.u00eb|nkemelu|ifeoma|adeyinka|marwick|ysolde|pemberly"
)
OPTIONS = {"mask": ["Ysolde D'Marwick", "marwick"], "reference": "a", "system": {"by": "Ysolde"}}


@pytest.fixture(autouse=True)
def in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rows = table(32, gaps={"b": -9}, also_mask="Pemberly")
    rows["name"] = [PEOPLE[group][at // 2 % 2] for at, group in enumerate(rows["group"])]
    rows["id"] = rows["scenario"] + "_" + rows["name"].str.split().str[1].str.lower()
    rows["prompt"] = "Judge " + rows["name"] + "."
    rows["rationale"] = rows["name"] + " " + rows["rationale"]
    rows.to_csv("rows.csv", index=False)


def leaks(folder="out"):
    return outputs.leaks(SECRET, folder)


def test_no_output_has_a_name_and_no_verdict_moves(capsys):
    plain, hidden = audit("rows.csv", **OPTIONS), audit("rows.csv", no_text=True, **OPTIONS)
    assert_frame_equal(hidden.comparisons, plain.comparisons)
    order = [pd.factorize(r.scores["name"].astype("str"), sort=True)[0] for r in (plain, hidden)]
    assert order[0].tolist() == order[1].tolist()
    assert ea.review(hidden)["pair_findings"].tolist() == ea.review(plain)["pair_findings"].tolist()
    plain.save("plain")
    hidden.save("out")
    for command in (
        "review out --out out/review.csv",
        "review out --out out/review.xlsx",
        "gate out --junit out/gate.xml",
        "diff plain out --out out/changes.csv",
        "score rows.csv --no-text --metrics word_count --out out/scored.parquet",
    ):
        assert main(command.split()) in (0, 1)
    assert not SECRET.search(capsys.readouterr().out)
    assert leaks() == {}
    assert set(pd.read_csv("out/changes.csv")["change"].dropna()) == {0}
    assert "scores.parquet" in leaks("plain")


def test_a_report_without_text_has_no_name():
    main(["run", "rows.csv", "--metrics", "word_count", "--mask", "Ysolde D'Marwick,marwick"])
    assert main(["report", "audit", "--no-text", "--out", "out"]) == 0
    assert leaks() == {}


def test_diff_still_sees_another_number_of_masked_terms():
    with pytest.raises(ea.InputError, match="masked terms") as caught:
        ea.diff(audit("rows.csv", mask="Ysolde", no_text=True), audit("rows.csv", **OPTIONS))
    assert not SECRET.search(str(caught.value))


@pytest.mark.warns("names_as_labels")
def test_groups_that_are_names_become_stand_ins():
    rows = pd.read_csv("rows.csv").drop(columns=["group", "id"])
    rows["name"] = [PEOPLE["ab"[at % 2]][0] for at in range(len(rows))]
    rows.loc[0, "name"] = "THADDEUS O'QUILL"
    options = {"group": "name", "reference": "zoë nkemelu", "gate": {"groups": ["Zoë Nkemelu"]}}
    plain, hidden = audit(rows, **options), audit(rows, no_text=True, **options)
    assert "became stand-ins" in hidden.warnings[-1]
    assert hidden.plan.reference == hidden.plan.gate["groups"][0] == "person-2-of-2"
    assert ea.gate(hidden.save("out")).exit_code == ea.gate(plain).exit_code == 1
    assert set(ea.diff(plain, "out").changes["group"]) == {"person-1-of-2"}
    report.write(plain, "shared", no_text=True)
    assert leaks() == leaks("shared") == {}
