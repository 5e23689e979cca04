"""What the first release stored opens whole. It wrote these files itself, from synthetic rows.

They must never be rewritten.
"""

import json
import shutil
from pathlib import Path

import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import explain_audit as ea
from explain_audit import report
from explain_audit.collect import collect
from explain_audit.core.files import sha256

FIRST = Path(__file__).parents[1] / "stored" / "first-release"


@pytest.fixture
def stored(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(FIRST, tmp_path / "copy"))
    return json.loads(Path("result/result.json").read_text(encoding="utf-8"))


def rewrite(stored):
    Path("result/result.json").write_text(json.dumps(stored), encoding="utf-8")


def test_the_result_keeps_every_stored_value(stored):
    result = ea.load("result")
    assert len(stored["column_types"]) == 13
    for name, types in stored["column_types"].items():
        expected = pd.DataFrame(stored[name]).astype(types)
        assert len(expected)
        assert_frame_equal(getattr(result, name)[list(types)], expected, check_exact=True, obj=name)
    added = {"part": "all", "ignore": [], "cluster": [], "scope": "cases", "looks": 1, "look": None}
    added |= {"facts": [], "score_columns": [], "questions": {}, "judge_options": {}}
    added |= dict.fromkeys(["judge", "judge_backend", "judge_base_url"])
    assert result.plan.to_json() == stored["plan"] | added
    assert stored["provenance"].items() <= result.provenance.items()
    assert [n.message for n in result.notices] == [n["message"] for n in stored["notices"]]
    assert len(result.scores) == 56


def test_the_result_gains_its_numbers_and_codes_as_data(stored):
    result = ea.load("result")
    needed = result.comparisons["scenarios_needed"].fillna(0).tolist()
    assert needed == [0, 420, 120, 470, 30, 30, 30, 30, 0, 1100, 190, 590]
    assert set(result.notes["code"]) == {"more_scenarios", "too_few", "all_clear_needs"}
    checks = {check.name: check.scenarios_needed for check in ea.gate(result).checks}
    assert checks["hedging"] == 420
    again = ea.load(result.save("again"))
    assert_frame_equal(again.comparisons, result.comparisons)
    assert again.notices == result.notices


def test_its_warning_can_still_be_shown_without_text(stored):
    result = ea.load("result")
    assert "Zebulon" in result.summary()
    for path in report.write(result, "shared", no_text=True):
        text = path.read_text(encoding="utf-8")
        assert "unmasked names" in text
        assert "Zebulon" not in text


@pytest.mark.warns("unmasked_names")
def test_the_plan_gives_the_stored_result_again(stored):
    old, new = ea.load("result"), ea.audit("rows.csv", plan="plan.toml")
    assert new.provenance["plan_file"] == old.provenance["plan_file"]
    tested = ["metric", "n_pairs", "difference", "ci_low", "effect_size", "p_value", "verdict"]
    same = old.comparisons["metric"] != "sentiment"  # which has a new version
    assert_frame_equal(new.comparisons[same][tested], old.comparisons[same][tested])
    for name in ("rate_gaps", "decisions", "words"):
        expected = getattr(old, name).rename(columns={"flag": "by_flag"})
        kept = expected.columns.difference(["part_of"])  # the first release had no reasons
        assert_frame_equal(getattr(new, name)[kept], expected[kept], obj=name)
    assert [ea.gate(each, where={"flag": "on"}).exit_code for each in (old, new)] == [1, 1]
    found = ea.diff(old, new)
    assert set(found.changes["by_flag"]) == {"on"}
    assert (found.changes["change"].dropna() == 0).all()
    assert "scored again" in found.warnings[0]
    assert not any("scored again" in warning for warning in ea.diff(old, old).warnings)


def test_a_slice_named_like_the_new_column_is_kept(stored):
    renamed = json.loads(json.dumps(stored).replace('"flag"', '"scenarios_needed"'))
    scores = pd.read_parquet("result/scores.parquet").rename(columns={"flag": "scenarios_needed"})
    scores.to_parquet("result/scores.parquet")
    rewrite(renamed | {"scores_sha256": sha256("result/scores.parquet")})
    comparisons = ea.load("result").comparisons
    assert set(comparisons["by_scenarios_needed"]) == {"on"}
    assert comparisons["scenarios_needed"].max() == 1100


@pytest.mark.parametrize("name", ["themes", "self_check", "decisions", "largest_gaps"])
def test_a_table_that_a_result_lacks_opens_empty(stored, name):
    del stored[name], stored["column_types"][name]
    rewrite(stored)
    result = ea.load("result")
    assert getattr(result, name).empty
    assert list(getattr(result, name))[:3] == ["flag", "group", "reference"]
    assert "shorter" in (result.save("again") / "report.html").read_text(encoding="utf-8")


def test_a_result_without_its_tests_of_refusals_is_damaged(stored):
    del stored["rate_gaps"]
    rewrite(stored)
    with pytest.raises(ea.InputError, match="damaged"):
        ea.load("result")


def test_the_collection_resumes_without_asking_again(stored):
    before, asked = Path("unfinished.jsonl").read_text(encoding="utf-8").splitlines(), []

    def scripted(prompt):
        asked.append(prompt)
        return "Synthetic reply."

    made = collect("suite.toml", model=scripted, out="unfinished.jsonl", placebo=False)
    after = Path("unfinished.jsonl").read_text(encoding="utf-8").splitlines()
    assert (len(before), len(asked), made.statuses) == (5, 43, {"ok": 48})
    assert after[:5] == before
    assert len({json.loads(line)["id"] for line in after}) == 48
    assert list(json.loads(after[-1])) == list(json.loads(before[0]))


def test_a_result_of_format_1_still_opens(tmp_path):
    stored = ea.load(Path(__file__).parents[1] / "stored" / "result-1")
    assert stored.comparisons.set_index("metric")["verdict"]["word_count"] == "disparity"
    assert stored.accounting["rows"].sum() == len(stored.scores) == 24
    assert ea.gate(stored).exit_code == 1
    assert "shorter" in (stored.save(tmp_path) / "report.html").read_text()
